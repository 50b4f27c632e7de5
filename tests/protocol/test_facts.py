"""Data that does not suit a learner is refused."""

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
