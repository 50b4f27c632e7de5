import numpy as np
import pytest

import satsuma as s


def test_tuning_reaches_inner_settings_and_respects_the_direction(heart):
    grid = {"m": [1, 6], "base_learner.m": [0, 500]}
    model = s.TunedLearner(s.SmallLearner, grid, s.Brier_score, folds=3)(heart)
    learners = [s.SmallLearner(s.NaiveLearner(m=b), m=a) for a in (1, 6) for b in (0, 500)]
    assert model.scores == s.Brier_score(s.cross_validation(learners, heart, 3))
    assert (
        model.settings == model.candidates[np.argmin(model.scores)]
        and len(model.classifier.features) == 6
    )
    mixed = s.TunedLearner(
        s.SmallLearner(), [{"base_learner": [s.MajorityLearner]}, {"ddof": [1]}], s.MCC
    )(heart)
    assert (
        mixed.scores[0] is None
        and mixed.settings == {"ddof": 1}
        and "some candidates" in mixed.note
    )


class Picky(s.NaiveLearner):
    discrete_only, takes_weights = True, False


def test_a_wrapper_inherits_task_and_limits(iris):
    wrapper = s.BaggedLearner(s.SmallLearner(Picky))
    assert (wrapper.discrete_only, wrapper.takes_weights, wrapper.draws_samples) == (
        True,
        False,
        True,
    )
    assert s.BaggedLearner(s.MeanLearner()).task == "regression"
    assert s.PreprocessedLearner(Picky, s.Discretize)(iris)(iris[0]) == "Iris-setosa"


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: s.TunedLearner(s.NaiveLearner(), {"dof": [1]})(x), "Did you mean 'ddof'"),
        (lambda x: s.TunedLearner(s.NaiveLearner(), {"m": 1}), "list of values"),
        (lambda x: s.TunedLearner(s.NaiveLearner(), []), "empty"),
        (lambda x: s.TunedLearner(s.MeanLearner(), {}, s.AUC)(s.Table("auto-mpg")), "Use RMSE"),
    ],
)
def test_a_mistake_is_named(mistake, message, iris):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake(iris)


def test_tuning_keeps_the_rest_of_the_learner_or_refuses(titanic, iris):
    class Loose(s.Learner):
        def __init__(self, m=5, percent=0, **rest):
            self.m, self.percent, self.inner = m, percent / 100, s.NaiveLearner
            vars(self).update(rest)

        def _fit(self, data):
            return self.inner(data)

    assert (
        s.TunedLearner(Loose(inner=s.LogRegLearner), {"m": [2]})(titanic).classifier.name
        == "logreg"
    )
    with pytest.raises(TypeError, match="does not keep 'percent' as it was given"):
        s.TunedLearner(Loose(percent=50), {"m": [2]})(titanic)
    grid = {"base_learner.m": [50], "base_learner": [s.NaiveLearner]}
    assert s.TunedLearner(s.SmallLearner(), grid)(titanic).classifier.classifier.m == 50
    binned = s.PreprocessedLearner(s.NaiveLearner(), [s.Impute(), s.Discretize()])
    assert (
        len(s.TunedLearner(binned, {"bins": [3]})(iris).classifier.classifier.domain[0].values) == 3
    )
