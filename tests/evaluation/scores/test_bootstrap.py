import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

import satsuma as s
from satsuma.comparison.significance import Difference
from tests.benchmarks import error_rates
from tests.evaluation.scores.answers import (
    TWO,
    normal_classes,
    width,
)


@pytest.mark.parametrize("rows", [60, 400, 20_000])
def test_a_given_models_accuracy_has_about_the_binomial_interval(rows):
    data = normal_classes([rows // 2] * 2)
    results = s.test_on_data(s.NaiveLearner(normal_classes([50, 50], seed=1)), data)
    exact = stats.binomtest(round(rows * s.CA(results)[0]), rows).proportion_ci()
    assert width(s.CA, results) == pytest.approx(exact.high - exact.low, rel=0.2)


def test_a_mean_error_has_about_students_interval_and_leans_away_from_zero(mpg):
    results = s.test_on_data(s.MeanLearner(mpg), mpg)
    errors = abs(results.actual - results.predicted[0])
    ((low, high),) = s.MAE.interval(results)
    student = stats.t.interval(0.95, len(errors) - 1, errors.mean(), stats.sem(errors))
    assert high - low == pytest.approx(np.ptp(student), rel=0.2)
    assert high - errors.mean() > errors.mean() - low


def test_the_interval_of_r2_leans_away_from_one(mpg):
    results = s.test_on_data(s.MeanLearner(mpg), mpg)
    (value,) = s.R2(results)
    ((low, high),) = s.R2.interval(results)
    assert value - low > high - value > 0


@pytest.mark.slow
@pytest.mark.parametrize("repeats", [1, 3])
@pytest.mark.parametrize("score", [s.Recall, s.F1, s.AUC, s.AP])
def test_no_mistake_on_ten_rare_rows_is_not_certain(score, repeats):
    results = s.cross_validation([s.NaiveLearner], normal_classes([990, 10], 12), repeats=repeats)
    ((low, high),) = score.interval(results)
    assert score(results) == [1]
    assert 0.3 < low < 0.9
    assert high == 1


def test_no_mistake_on_four_patients_is_less_certain_than_on_their_rows():
    rows = normal_classes([800, 200], 12)
    model = s.NaiveLearner(rows)
    patients = rows.with_groups(np.arange(1000) // 50)
    assert width(s.Recall, s.test_on_data(model, rows)) < 0.03
    assert width(s.Recall, s.test_on_data(model, patients)) > 0.4


def test_a_class_that_is_never_predicted_may_have_some_recall():
    results = s.cross_validation([s.MajorityLearner], normal_classes([95, 5]))
    ((low, high),) = s.Recall.interval(results)
    assert low == 0
    assert 0.3 < high < 0.6


@settings(max_examples=5)
@given(st.sampled_from([1e-9, 0.37, 1e9]), st.sampled_from([s.F1, s.AUC, s.logloss]))
def test_only_the_ratios_of_weights_matter(factor, score):
    data = normal_classes([40, 20])
    weights = np.random.default_rng(0).lognormal(size=60)
    first, second = (
        score.interval(s.cross_validation([s.NaiveLearner], data.with_weights(x), 3))[0]
        for x in (weights, factor * weights)
    )
    assert first == pytest.approx(second)


def test_repeats_and_copies_within_groups_add_no_evidence(heart):
    once = width(s.CA, s.cross_validation([s.NaiveLearner], heart, 5))
    copies = heart.with_groups(np.arange(303))[np.arange(303).repeat(3)]
    for results in (
        s.cross_validation([s.NaiveLearner], heart, 5, repeats=4),
        s.cross_validation([s.NaiveLearner], copies, 5),
    ):
        assert width(s.CA, results) == pytest.approx(once, rel=0.15)


def test_named_folds_count_as_groups(mpg):
    by_origin = s.cross_validation([s.MeanLearner], mpg, "origin")
    assert width(s.MAE, by_origin) > 3 * width(s.MAE, s.cross_validation([s.MeanLearner], mpg, 3))


@pytest.mark.slow
def test_a_users_score_gets_the_interval_of_its_built_in_twin(heart):
    @s.score(higher_is_better=True, bounds=(0, 1))
    def own(tested):
        return metrics.recall_score(tested.actual, tested.probabilities[:, 1] > 0.5)

    results = s.cross_validation([s.NaiveLearner], heart, 3)
    assert own.interval(results)[0] == pytest.approx(s.Recall.interval(results)[0], abs=0.005)


def test_a_total_and_a_score_that_fails_on_some_draws_have_intervals():
    total = s.score(higher_is_better=False)(lambda x: np.sum(x.actual != x.predicted))
    fragile = s.score(higher_is_better=True)(lambda x: x.probabilities[x.actual == 1, 1].max())
    data = normal_classes([100, 100])
    results = s.test_on_data(s.NaiveLearner(data), data)
    assert width(total, results) == pytest.approx(200 * width(s.CA, results), rel=0.01)
    assert 0 < width(fragile, s.test_on_data(s.NaiveLearner(data), data[:102])) < np.inf


def test_an_interval_calls_the_score_fewer_than_200_times():
    calls = []

    @s.score(higher_is_better=True)
    def counted(tested):
        calls.append(1)
        return tested.mean(tested.actual == tested.predicted)

    counted.interval(s.cross_validation([s.NaiveLearner], normal_classes([30] * 40), 3, repeats=2))
    assert len(calls) < 200


@pytest.mark.slow
@pytest.mark.parametrize("name", ["noise", "labels_noise", "weak"])
def test_recall_is_covered_when_it_hangs_on_the_intercept(name):
    setting = error_rates.SETTINGS[name]._replace(rows=100, folds=3, scores=("Recall",), runs=20)
    coverage, _, _, no_interval, _ = error_rates.measure(name, setting)["Recall"]
    assert coverage >= 0.85
    assert not no_interval


def test_other_scores_and_designs_are_tested_by_the_bootstrap(heart):
    rare = heart[(heart.y == 0) | (np.arange(303) < 12)]
    for score, results in (
        (s.F1, s.cross_validation(TWO, heart, 3)),
        (s.AUC.using(pooled=True), s.cross_validation(TWO, heart, 3)),
        (s.AUC, s.cross_validation(TWO, rare)),
        (s.CA, s.proportion_test(TWO, heart, repeats=1)),
        (s.CA, s.cross_validation(TWO, heart, [(range(200), range(200, 303))])),
        (s.logloss, s.learn_and_test_on_test_data(TWO, *s.split(heart))),
    ):
        difference = Difference(results, score, ("naive", "small"))
        found = difference.t_test()
        chances = difference.bayesian_test(rope=0)
        assert found.method == chances.method == "bootstrap t-test"
        assert "bootstrap" in repr(found)
        assert "bootstrap" in repr(chances)
        assert found.difference == pytest.approx(np.subtract(*score(results)))
        assert found.p == pytest.approx(2 * min(chances.better, chances.worse))
        assert Difference(results, score, ("small", "naive")).t_test().p == pytest.approx(found.p)


def test_learners_that_agree_do_not_differ(heart, mpg):
    for learner, data, score in (s.NaiveLearner, heart, s.CA), (s.MeanLearner, mpg, s.MSE):
        results = s.cross_validation({"a": learner, "b": learner}, data, 3)
        found = Difference(results, score, ("a", "b")).t_test()
        assert found.p == 1
        assert found.interval[0] < 0 < found.interval[1]


def test_a_score_that_shows_no_error_has_no_interval(heart, iris, mpg):
    flat = s.cross_validation([s.MeanLearner], mpg[mpg.y == 16], 2)
    one_group = s.test_on_data(s.NaiveLearner(heart), heart.with_groups(np.zeros(303)))
    for score, found, message in (
        (s.MAE, flat, "no spread"),
        (s.CA, one_group, "single row or group"),
        (s.logloss, s.test_on_data(s.MajorityLearner(iris[:50]), iris), "infinite"),
    ):
        with pytest.raises(s.UndefinedScore, match=message):
            score.interval(found)
