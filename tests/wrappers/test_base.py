"""What all wrappers share: inherited limits, inner folds and needed columns."""

import numpy as np
import pytest

import satsuma as s


class Picky(s.NaiveLearner):
    discrete_only, takes_weights = True, False


def test_a_wrapper_inherits_its_limits():
    wrapper = s.BaggedLearner(s.SmallLearner(Picky))
    assert (wrapper.discrete_only, wrapper.takes_weights, wrapper.draws_samples) == (
        True,
        False,
        True,
    )


def test_a_wrapper_inherits_its_task():
    assert s.BaggedLearner(s.MeanLearner()).task == "regression"


def test_a_wrapper_can_lift_a_limit_of_its_base(iris):
    assert s.PreprocessedLearner(Picky, s.Discretize)(iris)(iris[0]) == "Iris-setosa"


def test_a_column_of_folds_reaches_a_tuner_inside_other_wrappers(heart):
    tuned = s.TunedLearner(s.NaiveLearner, {"m": [0, 2]}, folds="chest pain")
    wrapped = [
        s.SmallLearner(tuned),
        s.PreprocessedLearner(tuned, [s.Discretize()]),
        s.BaggedLearner(tuned, 2),
    ]
    assert min(s.AUC(s.cross_validation(wrapped, heart, "chest pain"))) > 0.7


def test_a_column_of_folds_is_no_feature_but_keeps_its_place_in_a_list(heart):
    tuned = s.TunedLearner(s.NaiveLearner, {"m": [0, 2]}, folds="chest pain")
    model = tuned(heart)
    assert "chest pain" not in [feature.name for feature in model.domain.features]
    assert model([x.native() for x in list(heart[0])[:-1]]) == model(heart[0])


@pytest.mark.parametrize("folds", ["model_year", s.ForwardFolds("model_year", 2)])
def test_a_column_gives_the_same_inner_folds_behind_any_wrappers(mpg, folds):
    tuned = s.TunedLearner(s.LinearRegressionLearner(), {"ridge": [0.1, 1]}, folds=folds)
    expected = tuned(s.Discretize()(mpg.with_groups("model_year").with_groups(None)))
    model = s.PreprocessedLearner(s.SmallLearner(tuned, m=9), [s.Discretize()])(mpg)
    assert model.classifier.classifier.scores == pytest.approx(expected.scores)
    assert model(mpg.drop("model_year")) == pytest.approx(expected(mpg))


def test_inner_folds_that_are_given_row_by_row_are_refused(heart):
    rows = np.arange(303)
    for folds in (rows % 3, [(rows[:100], rows[100:200])]):
        with pytest.raises(TypeError, match="Put their labels in a column"):
            s.TunedLearner(s.NaiveLearner, {"m": [1]}, folds=folds)
        with pytest.raises(TypeError, match="Put their labels in a column"):
            s.inner_cross_validation([s.NaiveLearner], heart, folds)


def test_a_selection_keeps_the_column_of_inner_folds_for_a_function(iris):
    data = iris.with_column(s.String("site"), ["abc"[at % 3] for at in range(len(iris))])
    tuned = s.TunedLearner(s.NaiveLearner(), {"m": [0, 1]}, folds="site")
    model = s.SmallLearner(lambda rows: tuned(rows), m=2)(data)
    assert model.classifier.scores == tuned(data.select(model.features)).scores


@pytest.mark.slow
def test_a_model_needs_only_the_columns_that_its_base_needs(titanic):
    model = s.ThresholdLearner(s.CalibratedLearner(s.BalancedLearner(s.SmallLearner(m=1))))(titanic)
    assert model({"sex": "female"}) == model(["crew", "adult", "female"]) == "yes"
