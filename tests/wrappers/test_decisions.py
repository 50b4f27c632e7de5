"""Balancing, calibrating and choosing a threshold."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import f1_score
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_sample_weight

import satsuma as s
from satsuma import GetProbabilities

NAIVE = s.NaiveLearner()
WRAPPERS = pytest.mark.parametrize("wrapper", [s.CalibratedLearner, s.ThresholdLearner])


def test_balancing_weights_training_as_scikit_learn_does_and_not_the_scores(zoo, titanic):
    expected = s.NaiveLearner(zoo, compute_sample_weight("balanced", zoo.y), m=1)
    model = s.BalancedLearner(s.NaiveLearner(m=1))(zoo)
    np.testing.assert_allclose(model(zoo, GetProbabilities), expected(zoo, GetProbabilities))
    results = s.cross_validation([s.BalancedLearner(s.MajorityLearner(), {"yes": 5})], titanic)
    assert set(results.weights) == {1} and s.CA(results) == pytest.approx([711 / 2201], abs=1e-3)
    assert results.probabilities[0][0, 1] == pytest.approx(5 * 711 / (5 * 711 + 1490), abs=1e-3)


def copies(rows, seed):
    """One feature ten times over, so naive Bayes is far too sure; and the true chances."""
    random = np.random.default_rng(seed)
    y = (random.random(rows) < 0.2) * 1
    x = random.normal(size=rows) + y
    return s.Table.from_numpy(x[:, None].repeat(10, 1), y), expit(x - 0.5 + np.log(0.25))


def test_calibration_recovers_the_true_chances_and_keeps_the_order_of_rows():
    (train, _), (test, chances) = copies(4000, 0), copies(500, 1)
    raw, mended = (
        x(train)(test, GetProbabilities)[:, 1] for x in (NAIVE, s.CalibratedLearner(NAIVE))
    )
    assert abs(mended - chances).mean() < 0.02 < 0.15 < abs(raw - chances).mean()
    assert (np.diff(mended[raw.argsort()]) > -1e-12).all()


def test_calibration_reads_weights():
    train, _ = copies(2000, 0)
    weights = 1 + 3 * train.y
    mended = s.CalibratedLearner(NAIVE)(train, weights)(train, GetProbabilities)[:, 1]
    assert np.average(mended, weights=weights) == pytest.approx(
        np.average(train.y, weights=weights), abs=0.01
    )


def test_calibration_copes_with_zeros_many_classes_and_margins(zoo, promoters):
    learners = [s.CalibratedLearner(NAIVE), s.MajorityLearner(), NAIVE]
    mended, baseline, raw = s.logloss(s.cross_validation(learners, zoo, 3))
    assert mended < baseline / 2 and raw == np.inf
    margins = s.CalibratedLearner(s.SklearnLearner(SVC()))
    assert s.logloss(s.cross_validation([margins], promoters, 3))[0] < 0.4


@WRAPPERS
def test_inner_folds_keep_groups_together(wrapper, titanic):
    def watchful(train):
        def model(row, mode):
            tested.append(s.Table([row]).groups[0] in train.groups and len(train) < len(data))
            return "no", [0.5, 0.5]

        return model

    tested, data = [], titanic[::50].with_groups(np.arange(45) % 9)
    wrapper(watchful)(data)
    assert len(tested) >= 45 and not any(tested)


@WRAPPERS
def test_without_inner_folds_the_model_is_the_plain_one_and_says_so(wrapper, titanic):
    model, plain = wrapper(NAIVE)(titanic.with_groups(np.zeros(2201))), NAIVE(titanic)
    assert "too few" in model.note and model.note in " ".join(repr(model).split())
    np.testing.assert_equal(model(titanic, s.GetBoth), plain(titanic, s.GetBoth))


def test_a_threshold_changes_the_value_and_leaves_the_probabilities(iris):
    values, p = s.ThresholdLearner(NAIVE, "Iris-versicolor", 0.999)(iris)(iris, s.GetBoth)
    assert p.tolist() == NAIVE(iris)(iris, GetProbabilities).tolist()
    expected = np.where(p[:, 1] >= 0.999, 1, np.where(p[:, 0] > p[:, 2], 0, 2))
    assert values.tolist() == np.array(iris.domain.classes)[expected].tolist()


def test_the_chosen_threshold_is_the_best_one_in_inner_folds(heart):
    model, results = s.ThresholdLearner(NAIVE, "0")(heart), s.cross_validation([NAIVE], heart, 5)
    p, truth = results.probabilities[0][:, 0], results.actual == 0
    assert f1_score(truth, p >= model.threshold) == max(f1_score(truth, p >= x) for x in p)


def test_a_threshold_for_a_cost_is_near_the_one_that_theory_gives():
    @s.score(higher_is_better=False)
    def cost(tested):
        return tested.mean((tested.actual != tested.predicted) * (1 + 8 * tested.actual))

    data = copies(20_000, 0)[0].select("x0")
    assert s.ThresholdLearner(NAIVE, score=cost)(data).threshold == pytest.approx(0.1, abs=0.02)
    assert "the same at every" in s.ThresholdLearner(NAIVE, score=s.AUC)(data[:50]).note


def test_a_model_needs_only_the_columns_that_its_base_needs(titanic):
    model = s.ThresholdLearner(s.CalibratedLearner(s.BalancedLearner(s.SmallLearner(m=1))))(titanic)
    assert model({"sex": "female"}) == model(["crew", "adult", "female"]) == "yes"


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (lambda: s.BalancedLearner(NAIVE, {"yse": 2}), "Did you mean 'yes'"),
        (lambda: s.BalancedLearner(NAIVE, {"yes": -2}), "weight of 'yes' must be a number"),
        (lambda: s.BalancedLearner(NAIVE, [1, 2]), "dict by class"),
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


def with_a_rare_class(is_rare, classes=1):
    y = np.where(is_rare, "rare", np.array(["no", "other"])[np.arange(200) % classes])
    x = np.random.default_rng(0).normal(size=200) + 3 * is_rare
    return s.Table.from_numpy(x[:, None], y).with_column("site", np.arange(200) // 10)


@WRAPPERS
@pytest.mark.parametrize("classes", [1, 2])
@pytest.mark.parametrize(
    ("rows", "folds"),
    [
        ([7], 5),
        (range(30, 36), "site"),
        ([0, 1], s.ForwardFolds("site", 3)),
        ([198, 199], s.ForwardFolds("site", 3)),
    ],
)
def test_a_class_that_inner_folds_cannot_test_keeps_the_answers(wrapper, rows, folds, classes):
    data = with_a_rare_class(np.isin(range(200), rows), classes)
    target = {"target": "rare"} if wrapper is s.ThresholdLearner else {}
    model = wrapper(NAIVE, folds=folds, **target)(data)
    assert "cannot test 'rare'" in model.note and model.note in " ".join(repr(model).split())
    np.testing.assert_equal(model(data, s.GetBoth), model.classifier(data, s.GetBoth))


@WRAPPERS
def test_a_fold_whose_model_lacks_a_class_is_passed_over(wrapper):
    data = with_a_rare_class(np.isin(range(200), [*range(60, 95), *range(100, 200, 10)]))
    model = wrapper(NAIVE, folds=s.ForwardFolds("site", 3))(data)
    assert not model.note and s.CA(s.test_on_data([model], data))[0] > 0.9


def test_a_threshold_needs_no_test_of_a_third_class():
    data = with_a_rare_class(np.arange(200) == 7, classes=2)
    assert not s.ThresholdLearner(NAIVE, "other")(data).note


class Stretched(s.Classifier):
    def __init__(self, model, kind, scale):
        self.domain, self.model, self.kind, self.scale = model.domain, model, kind, scale

    def _predict(self, data):
        logs = s.predict(self.model, data).log_probabilities
        return s.Prediction(**{self.kind: self.scale * logs})


@WRAPPERS
@pytest.mark.parametrize("kind", ["logs", "margins"])
@pytest.mark.parametrize("scale", [1e-5, 1e6])
def test_the_scale_of_log_odds_or_margins_does_not_matter(wrapper, kind, scale, heart):
    plain = wrapper(NAIVE)(heart)
    model = wrapper(lambda data: Stretched(NAIVE(data), kind, scale))(heart)
    assert list(model(heart)) == list(plain(heart))
    if wrapper is s.CalibratedLearner:
        np.testing.assert_allclose(*(x(heart, GetProbabilities) for x in (model, plain)), atol=1e-5)
    elif kind == "margins":
        assert model.threshold == pytest.approx(scale * logit(plain.threshold))
        assert "margin" in repr(model)


@pytest.mark.parametrize(
    ("wrapper", "score"), [(s.CalibratedLearner, s.logloss), (s.ThresholdLearner, s.F1)]
)
def test_a_model_that_is_nearly_all_intercept_does_as_well_as_its_ranks(wrapper, score):
    train, test = (copies(rows, seed)[0].select("x0") for rows, seed in [(503, 0), (2000, 1)])
    learners = {str(x): wrapper(s.SklearnLearner(RidgeClassifier(x))) for x in (1, 1e7)}
    mild, strong = score(s.learn_and_test_on_test_data(learners, train, test))
    assert strong == pytest.approx(mild, abs=0.015)


def test_a_threshold_parts_probabilities_that_round_to_one():
    data = copies(600, 0)[0]
    sure = s.ThresholdLearner(lambda x: Stretched(NAIVE(x), "logs", 1e3), "1", score=s.MCC)(data)
    assert sure.threshold == 1 and "log odds are at least" in repr(sure)
    assert list(sure(data)) == list(s.ThresholdLearner(NAIVE, "1", score=s.MCC)(data)(data))


def test_calibrating_keeps_the_decisions_of_a_threshold(titanic):
    deciding = s.ThresholdLearner(NAIVE, "yes", 0.2)
    model = s.CalibratedLearner(deciding)(titanic)
    assert list(model(titanic)) == list(deciding(titanic)(titanic))
    plain = s.CalibratedLearner(NAIVE)(titanic)
    np.testing.assert_allclose(model(titanic, GetProbabilities), plain(titanic, GetProbabilities))


def test_a_balanced_model_exports_the_table_of_its_model(titanic):
    model = s.BalancedLearner(s.LogRegLearner(), {"yes": 5})(titanic)
    assert model.to_pandas().equals(model.classifier.to_pandas()) and "'yes' by 5" in repr(model)
