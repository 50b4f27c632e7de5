import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.svm import SVC

import satsuma as s
from satsuma import GetProbabilities
from tests.wrappers.cases import Stretched, copies, with_a_rare_class

NAIVE = s.NaiveLearner()


def test_a_threshold_changes_the_value_and_leaves_the_probabilities(iris):
    values, p = s.ThresholdLearner(NAIVE, "Iris-versicolor", 0.999)(iris)(iris, s.GetBoth)
    assert p.tolist() == NAIVE(iris)(iris, GetProbabilities).tolist()
    expected = np.where(p[:, 1] >= 0.999, 1, np.where(p[:, 0] > p[:, 2], 0, 2))
    assert values.tolist() == np.array(iris.domain.classes)[expected].tolist()


def test_a_threshold_for_a_cost_is_near_the_one_that_theory_gives():
    @s.score(higher_is_better=False)
    def cost(tested):
        return tested.mean((tested.actual != tested.predicted) * (1 + 8 * tested.actual))

    data = copies(20_000, 0)[0].select("x0")
    assert s.ThresholdLearner(NAIVE, score=cost)(data).threshold == pytest.approx(0.1, abs=0.02)


def test_a_score_that_ignores_the_threshold_is_noted():
    data = copies(20_000, 0)[0].select("x0")
    assert "the same at every" in s.ThresholdLearner(NAIVE, score=s.AUC)(data[:50]).note


def test_a_threshold_needs_no_test_of_a_third_class():
    data = with_a_rare_class(np.arange(200) == 7, classes=2)
    assert not s.ThresholdLearner(NAIVE, "other")(data).note


def test_a_threshold_parts_probabilities_that_round_to_one():
    data = copies(600, 0)[0]
    sure = s.ThresholdLearner(lambda x: Stretched(NAIVE(x), "logs", 1e3), "1", score=s.MCC)(data)
    assert sure.threshold == 1
    assert "log odds are at least" in repr(sure)
    assert list(sure(data)) == list(s.ThresholdLearner(NAIVE, "1", score=s.MCC)(data)(data))


@pytest.mark.slow
def test_the_chosen_threshold_is_the_best_one_in_inner_folds(heart):
    model, results = s.ThresholdLearner(NAIVE, "0")(heart), s.cross_validation([NAIVE], heart, 5)
    p, truth = results.probabilities[0][:, 0], results.actual == 0
    assert f1_score(truth, p >= model.threshold) == max(f1_score(truth, p >= x) for x in p)


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (lambda: s.ThresholdLearner(NAIVE, "yess", 0.2), "Did you mean 'yes'"),
        (lambda: s.ThresholdLearner(NAIVE, threshold=20), "from 0 to 1, but it is 20"),
        (lambda: s.ThresholdLearner(NAIVE, threshold=0.2, score=s.F1), "not both"),
        (lambda: s.ThresholdLearner(NAIVE, score=s.RMSE), "score for regression"),
        (lambda: s.ThresholdLearner(s.SklearnLearner(SVC()), threshold=0.2), "CalibratedLearner"),
        (lambda: lambda data: s.ThresholdLearner(NAIVE)(data.with_class("status")), "target="),
    ],
)
def test_a_mistake_is_named(learner, message, titanic):
    with pytest.raises((ValueError, TypeError), match=message):
        learner()(titanic[::10])
