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
    assert asked and all(latest < earliest for latest, earliest in asked)


def test_a_column_of_folds_reaches_a_tuner_inside_other_wrappers(heart):
    tuned = s.TunedLearner(s.NaiveLearner, {"m": [0, 2]}, folds="chest pain")
    wrapped = [
        s.SmallLearner(tuned),
        s.PreprocessedLearner(tuned, [s.Discretize()]),
        s.BaggedLearner(tuned, 2),
    ]
    assert min(s.AUC(s.cross_validation(wrapped, heart, "chest pain"))) > 0.7
    model = tuned(heart)
    assert "chest pain" not in [feature.name for feature in model.domain.features]
    assert model([x.native() for x in list(heart[0])[:-1]]) == model(heart[0])


def test_inner_folds_that_are_given_row_by_row_are_refused(heart):
    rows = np.arange(303)
    for folds in (rows % 3, [(rows[:100], rows[100:200])]):
        with pytest.raises(TypeError, match="Put their labels in a column"):
            s.TunedLearner(s.NaiveLearner, {"m": [1]}, folds=folds)
        with pytest.raises(TypeError, match="Put their labels in a column"):
            s.inner_cross_validation([s.NaiveLearner], heart, folds)


@pytest.mark.parametrize("folds", ["model_year", s.ForwardFolds("model_year", 2)])
def test_a_column_gives_the_same_inner_folds_behind_any_wrappers(mpg, folds):
    tuned = s.TunedLearner(s.LinearRegressionLearner(), {"ridge": [0.1, 1]}, folds=folds)
    expected = tuned(s.Discretize()(mpg.with_groups("model_year").with_groups(None)))
    model = s.PreprocessedLearner(s.SmallLearner(tuned, m=9), [s.Discretize()])(mpg)
    assert model.classifier.classifier.scores == pytest.approx(expected.scores)
    assert model(mpg.drop("model_year")) == pytest.approx(expected(mpg))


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


def test_a_selection_keeps_the_column_of_inner_folds_for_a_function(iris):
    data = iris.with_column(s.String("site"), ["abc"[at % 3] for at in range(len(iris))])
    tuned = s.TunedLearner(s.NaiveLearner(), {"m": [0, 1]}, folds="site")
    model = s.SmallLearner(lambda rows: tuned(rows), m=2)(data)
    assert model.classifier.scores == tuned(data.select(model.features)).scores
