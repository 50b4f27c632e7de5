import numpy as np
import pytest

import satsuma as s


def tuners(base, **settings):
    return [
        s.TunedLearner(s.SmallLearner(base), {"m": [1, 2]}, **settings),
        s.OptimizedSmallLearner(base, ms=[1, 2], **settings),
    ]


def test_the_default_score_follows_the_class(heart, mpg):
    for base, data, name in (
        (s.NaiveLearner, heart, "AUC"),
        (s.LinearRegressionLearner, mpg, "RMSE"),
    ):
        tuned, optimized = (learner(data) for learner in tuners(base))
        assert tuned.score_name == optimized.score_name == name
        small = [s.SmallLearner(base, m=m) for m in (1, 2)]
        expected = getattr(s, name)(s.cross_validation(small, data, 5))
        assert tuned.scores == list(optimized.scores.values()) == expected
        assert tuned.settings["m"] == optimized.m == 2


def test_a_model_names_the_class_of_its_score(titanic):
    assert all("F1 (yes)" in repr(x(titanic)) for x in tuners(s.NaiveLearner, score=s.F1))


def test_tuning_reaches_inner_settings_and_respects_the_direction(heart):
    grid = {"m": [1, 6], "base_learner.m": [0, 500]}
    model = s.TunedLearner(s.SmallLearner, grid, s.Brier_score, folds=3)(heart)
    learners = [s.SmallLearner(s.NaiveLearner(m=b), m=a) for a in (1, 6) for b in (0, 500)]
    assert model.scores == s.Brier_score(s.cross_validation(learners, heart, 3))
    assert model.settings == model.candidates[np.argmin(model.scores)]
    assert len(model.classifier.features) == 6


def test_a_candidate_without_a_defined_score_loses_and_is_noted(heart):
    mixed = s.TunedLearner(
        s.SmallLearner(), [{"base_learner": [s.MajorityLearner]}, {"ddof": [1]}], s.MCC
    )(heart)
    assert mixed.scores[0] is None
    assert mixed.settings == {"ddof": 1}
    assert "some candidates" in mixed.note


class Loose(s.Learner):
    def __init__(self, m=5, percent=0, **rest):
        self.m, self.percent, self.inner = m, percent / 100, s.NaiveLearner
        vars(self).update(rest)

    def _fit(self, data):
        return self.inner(data)


def test_tuning_keeps_the_rest_of_the_learner(titanic):
    assert (
        s.TunedLearner(Loose(inner=s.LogRegLearner), {"m": [2]})(titanic).classifier.name
        == "logreg"
    )


def test_a_learner_that_does_not_keep_a_setting_is_refused(titanic):
    with pytest.raises(TypeError, match="does not keep 'percent' as it was given"):
        s.TunedLearner(Loose(percent=50), {"m": [2]})(titanic)


def test_an_inner_learner_is_replaced_before_its_setting_is_changed(titanic):
    grid = {"base_learner.m": [50], "base_learner": [s.NaiveLearner]}
    assert s.TunedLearner(s.SmallLearner(), grid)(titanic).classifier.classifier.m == 50


def test_the_setting_of_a_step_can_be_tuned(iris):
    binned = s.PreprocessedLearner(s.NaiveLearner(), [s.Impute(), s.Discretize()])
    assert (
        len(s.TunedLearner(binned, {"bins": [3]})(iris).classifier.classifier.domain[0].values) == 3
    )


@pytest.mark.parametrize("outer", [3, "t", s.ForwardFolds("t", 2)])
def test_inner_folds_respect_time_whatever_the_outer_ones_did_to_the_column(outer):
    times = np.arange(60.0) % 6
    data, asked = s.Table.from_numpy(np.c_[times, -times], times).with_column("t", times), []

    class Spy(s.Classifier):
        def __init__(self, train):
            assert "t" not in [feature.name for feature in train.domain.features]
            self.domain, self.train = train.domain, train

        def _predict(self, rows):
            asked.append((self.train.y.max(), abs(rows.X).min()))
            return np.zeros(len(rows))

    def once(train):
        for learner in tuners(Spy, folds=s.ForwardFolds("t")):
            assert not learner(train).note
        return s.MeanLearner(train)

    s.cross_validation([once], data, outer)
    assert asked
    assert all((latest < earliest for latest, earliest in asked))


@pytest.mark.parametrize(
    ("folds", "reason"),
    [
        (5, "too few rows or groups"),
        ("t", "in one fold"),
        (s.ForwardFolds("t"), "too few distinct"),
    ],
)
def test_without_inner_folds_a_model_says_why(heart, folds, reason):
    data = heart.with_column("t", np.ones(303)).with_groups(np.ones(303))
    for learner in tuners(s.NaiveLearner, folds=folds):
        assert reason in learner(data).note


def test_bad_folds_are_refused_and_not_noted(heart):
    with pytest.raises(ValueError, match="at least 2"):
        s.OptimizedSmallLearner(folds=1)
    with pytest.raises(ValueError, match="no column 'site'"):
        s.OptimizedSmallLearner(heart, folds="site")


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
