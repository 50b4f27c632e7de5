"""What calibration and thresholds learn from inner folds."""

import numpy as np
import pytest
from scipy.special import logit
from sklearn.linear_model import RidgeClassifier

import satsuma as s
from satsuma import GetProbabilities
from tests.wrappers.cases import Stretched, copies, with_a_rare_class

NAIVE = s.NaiveLearner()
WRAPPERS = pytest.mark.parametrize("wrapper", [s.CalibratedLearner, s.ThresholdLearner])


@WRAPPERS
def test_inner_folds_keep_groups_together(wrapper, titanic):
    def watchful(train):
        def model(row, mode):
            tested.append(s.Table([row]).groups[0] in train.groups and len(train) < len(data))
            return "no", [0.5, 0.5]

        return model

    tested, data = [], titanic[::50].with_groups(np.arange(45) % 9)
    wrapper(watchful)(data)
    assert len(tested) >= 45
    assert not any(tested)


@WRAPPERS
def test_without_inner_folds_the_model_is_the_plain_one_and_says_so(wrapper, titanic):
    model, plain = wrapper(NAIVE)(titanic.with_groups(np.zeros(2201))), NAIVE(titanic)
    assert "too few" in model.note
    assert model.note in " ".join(repr(model).split())
    np.testing.assert_equal(model(titanic, s.GetBoth), plain(titanic, s.GetBoth))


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
    assert "cannot test 'rare'" in model.note
    assert model.note in " ".join(repr(model).split())
    np.testing.assert_equal(model(data, s.GetBoth), model.classifier(data, s.GetBoth))


@WRAPPERS
def test_a_fold_whose_model_lacks_a_class_is_passed_over(wrapper):
    data = with_a_rare_class(np.isin(range(200), [*range(60, 95), *range(100, 200, 10)]))
    model = wrapper(NAIVE, folds=s.ForwardFolds("site", 3))(data)
    assert not model.note
    assert s.CA(s.test_on_data([model], data))[0] > 0.9


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("wrapper", "score"), [(s.CalibratedLearner, s.logloss), (s.ThresholdLearner, s.F1)]
)
def test_a_model_that_is_nearly_all_intercept_does_as_well_as_its_ranks(wrapper, score):
    train, test = (copies(rows, seed)[0].select("x0") for rows, seed in [(503, 0), (2000, 1)])
    learners = {str(x): wrapper(s.SklearnLearner(RidgeClassifier(x))) for x in (1, 1e7)}
    mild, strong = score(s.learn_and_test_on_test_data(learners, train, test))
    assert strong == pytest.approx(mild, abs=0.015)
