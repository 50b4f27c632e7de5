"""Data that does not suit a learner is refused."""

import numpy as np
import pytest

import satsuma as s
from tests.protocol.examples import (
    WEIGHTS,
)


@pytest.mark.parametrize("parameters", ["m=0, weight=None", "weight=0", "**options"])
def test_a_learner_that_takes_no_weights_refuses_them_however_they_are_passed(iris, parameters):
    call = eval(f"lambda self, data, {parameters}: s.NaiveLearner(data)")
    learner = type("Unweighted", (s.Learner,), {"__call__": call, "takes_weights": False})
    learner()(iris)
    for train in (lambda: learner()(iris, weight=WEIGHTS), lambda: learner(iris, WEIGHTS)):
        with pytest.raises(s.DataError, match="cannot use weights"):
            train()


def test_a_stated_task_is_checked_however_the_learner_is_written(mpg):
    def function(data):
        return s.MeanLearner(data)

    class Mixin:
        def __call__(self, data, weight=None):
            return function(data)

    class Silent(Mixin, s.Learner):
        pass

    class Stated(Mixin, s.Learner):
        task = "classification"

    assert Silent()(mpg).mean == s.fit(function, mpg).mean
    function.task = "classification"
    for train in (Stated(), lambda data: s.fit(function, data)):
        with pytest.raises(s.DataError, match="does classification"):
            train(mpg)


class OwnCall(s.Learner):
    def __call__(self, data, weight=None):
        return s.MajorityLearner(data)


def numbered(data):
    return s.Table.from_numpy(data.X, data.y.astype(int) + 1)


@pytest.mark.parametrize("train", [s.NaiveLearner(), s.NaiveLearner, OwnCall(), OwnCall])
@pytest.mark.parametrize(
    "the_class",
    [
        lambda data: data.y,
        lambda data: data.y.astype(int).tolist(),
        lambda data: data[data.domain.class_var],
        lambda data: data[data.domain.class_var].tolist(),
    ],
)
def test_the_class_is_not_taken_for_weights(iris, train, the_class):
    for data in (iris, numbered(iris)):
        with pytest.raises(s.DataError, match=r"this is the class.*learner\(data\)"):
            train(data, the_class(data))


def test_the_numbers_that_a_class_was_made_from_are_not_taken_for_weights(iris):
    with pytest.raises(s.DataError, match="this is the class"):
        s.NaiveLearner()(numbered(iris), iris.y + 1)


def test_a_continuous_class_with_unknowns_is_not_taken_for_weights():
    y = np.array([1.5, 2, np.nan, 4, 5])
    with pytest.raises(s.DataError, match="this is the class"):
        s.MeanLearner()(s.Table.from_numpy(np.zeros((5, 1)), y), y)


def test_the_class_is_not_taken_for_weights_inside_a_learner(iris):
    with pytest.raises(s.DataError, match="this is the class"):
        s.cross_validation([lambda data: s.NaiveLearner()(data, data.y)], iris)


def test_a_table_may_be_weighted_by_its_class(mpg):
    weighted = mpg.with_weights(mpg.y)
    model = s.fit(lambda data, weight: s.MeanLearner(data, weight), weighted)
    assert model.mean == pytest.approx(np.average(mpg.y, weights=mpg.y))


def test_a_learner_may_compute_weights_that_equal_the_class(titanic):
    model = s.fit(lambda data: s.MajorityLearner(data, data.y == 1), titanic)
    assert model(titanic[0]) == "yes"


@pytest.mark.parametrize(("takes_counts", "rows"), [(False, 2201), (True, 24)])
def test_counts_are_repeated_unless_the_learner_takes_them(titanic, read, takes_counts, rows):
    counts = titanic.to_pandas().value_counts()
    cells = read(counts[counts > 0].to_csv(), target="survived", weights="count")

    class Judging(s.Learner):
        weighs_evidence = True

        def _fit(self, data):
            return s.PyClassifier(s.MajorityLearner(data), rows=len(data))

    Judging.takes_counts = takes_counts
    assert Judging()(cells).rows == rows


def test_a_scorer_does_not_take_the_class_for_weights(titanic):
    with pytest.raises(s.DataError, match="this is the class"):
        s.InfoGain().rank(titanic, titanic.y)
