import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import satsuma as s
from satsuma.comparison.significance import Difference
from satsuma.evaluation import make_splits
from satsuma.evaluation.scores.intervals import corrected_estimate
from tests.evaluation.scores.answers import (
    TWO,
    normal_classes,
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("test", "folds"),
    [
        (lambda x: s.cross_validation(TWO, x, 5), 5),
        (lambda x: s.cross_validation(TWO, x, 5, repeats=3), 5),
        (lambda x: s.cross_validation(TWO, x.with_groups(np.arange(300)), 5, repeats=3), 5),
        (lambda x: s.proportion_test(TWO, x, 0.75, repeats=10), 4),
    ],
)
@pytest.mark.parametrize("score", [s.CA, s.AUC, s.Brier_score])
def test_means_over_folds_are_tested_as_by_nadeau_and_bengio_for_one_repeat(
    heart, test, folds, score
):
    found = test(heart[:300])
    gaps = np.subtract(*score.per_fold(found))
    error = gaps.std(ddof=1) * np.sqrt(1 / folds + 1 / (folds - 1))
    t_test = Difference(found, score, ("naive", "small")).t_test(0.9)
    assert t_test.method == "corrected t-test"
    assert t_test.interval == pytest.approx(stats.t.interval(0.9, folds - 1, gaps.mean(), error))


def test_splits_that_test_only_some_rows_each_count(heart):
    found = s.proportion_test(TWO, heart[:300], 0.9, repeats=5)
    gaps = np.subtract(*s.CA.per_fold(found))
    error = gaps.std(ddof=1) * np.sqrt(1 / 5 + 1 / 9)
    t_test = Difference(found, s.CA, ("naive", "small")).t_test()
    assert t_test.interval == pytest.approx(stats.t.interval(0.95, 4, gaps.mean(), error))


@pytest.mark.slow
def test_repeating_the_folds_does_not_make_equal_learners_differ():
    """The usual repeated test finds a difference in over a fifth of such tables."""
    random = np.random.default_rng(0)
    names = [f"x{at}" for at in range(120)]
    domain = s.Domain([s.Discrete(x, ["a", "b"]) for x in names], s.Discrete("y", ["no", "yes"]))
    small = s.SmallLearner(m=3)
    learners = {
        "a": lambda data: small(data.select(*names[:60])),
        "b": lambda data: small(data.select(*names[60:])),
    }
    y = np.arange(100) % 2
    signal = 0.07 * (np.arange(120) % 60 < 12)
    alarms = []
    for _ in range(80):
        X = random.random((100, 120)) < 0.5 + np.outer(2 * y - 1, signal)
        found = s.compare(learners, s.Table.from_numpy(1.0 * X, 1.0 * y, domain), repeats=5)
        alarms.append(found.t_test().p < 0.05)
    assert np.mean(alarms) <= 0.125


@given(st.lists(st.integers(-9, 9), min_size=5, max_size=5, unique=True), st.integers(2, 10))
def test_the_same_differences_in_every_repeat_are_hardly_more_evidence(differences, repeats):
    data = normal_classes([10, 10])
    once = corrected_estimate(np.array(differences), make_splits(data, 5))
    again = corrected_estimate(np.tile(differences, repeats), make_splits(data, 5, repeats=repeats))
    assert again.freedom == once.freedom
    # Only the divisor of the variance differs: 5 r - 1 in place of 4 r.
    expected = once.error_below * np.sqrt(4 * repeats / (5 * repeats - 1))
    assert again.error_below == pytest.approx(expected)


def test_a_design_without_a_method_is_refused(heart):
    naive = [s.NaiveLearner]
    for found in (
        s.leave_one_out(naive, heart),
        s.cross_validation(naive, heart, s.ForwardFolds("age")),
        s.cross_validation(naive, heart, [(range(99), range(99, 200))] * 2),
        s.learning_curve(naive, heart, [1], 2, training=True).training[0],
    ):
        with pytest.raises(s.UndefinedScore, match=r"does not apply to .*\. (Use|Test|Give) "):
            s.CA.interval(found)


@pytest.mark.parametrize(
    "folds",
    [s.ForwardFolds("model_year", 3), [(range(99), range(99, 200)), (range(200), range(200, 300))]],
)
def test_no_message_advises_random_folds_for_data_in_time(mpg, folds):
    found = s.compare([s.MeanLearner, s.KNNLearner], mpg, s.RMSE, folds)
    for printed in found, found.results["auto-mpg"].summary(), found.to_markdown(control=0):
        text = " ".join(str(printed).split())
        assert "does not apply" in text
        assert "10 folds" not in text
        assert "cross_validation" not in text


def test_a_level_is_a_share(heart):
    with pytest.raises(ValueError, match="between 0 and 1"):
        s.CA.interval(s.cross_validation([s.NaiveLearner], heart), 95)
