import numpy as np
import pytest
from scipy import stats

import satsuma as s
from satsuma.comparison.significance import Difference
from tests.benchmarks import error_rates
from tests.evaluation.scores.answers import (
    TWO,
)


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
    _, false_alarms, power, _, _ = error_rates.selection(folds=10, repeats=5, runs=40)
    assert false_alarms <= 0.125
    assert power >= 0.4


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
