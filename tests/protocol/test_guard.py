"""A subclass's own __call__ gets the framework's checks."""

import functools

import numpy as np
import pytest

import satsuma as s
from satsuma import GetValue
from tests.protocol.examples import (
    NOISE,
    WEIGHTS,
    ByRow,
    bare,
)


def naming_the_first(function):
    return lambda first, *rest, **keywords: function(first, *rest, **keywords)


@pytest.mark.parametrize("decorator", [bare, naming_the_first])
def test_a_decorator_that_hides_the_signature_changes_nothing(iris, decorator):
    seen, naive = [], s.NaiveLearner(iris)

    @decorator
    def window(data, w=5):
        seen.append((w, data.weights.sum()))
        return decorator(lambda row, mode: naive(row, mode))

    class Model(s.Classifier):
        domain = iris.domain
        __call__ = decorator(lambda self, row, mode=s.GetValue: naive(row, mode))

    class Unweighted(s.Learner):
        takes_weights = False
        __call__ = decorator(lambda self, data, weight=None: naive)

    expected = naive(iris, s.GetProbabilities)
    for model in (s.fit(window, iris.with_weights(WEIGHTS)), Model()):
        np.testing.assert_allclose(s.predict(model, iris).probabilities, expected)
        np.testing.assert_allclose(model(iris, s.GetProbabilities), expected)
        np.testing.assert_allclose(model(iris, mode=s.GetProbabilities), expected)
    assert seen == [(5, WEIGHTS.sum())]
    with pytest.raises(s.DataError, match="cannot use weights"):
        Unweighted()(iris, WEIGHTS)


@pytest.mark.parametrize(
    "decorate",
    [functools.cache, functools.partialmethod, lambda f: staticmethod(functools.partial(f, None))],
)
def test_a_decorated_call_does_not_see_the_class_either(decorate):
    def call(self, row, mode=GetValue):
        assert row.get_class().is_special()
        return "a"

    model = type(
        "Decorated", (s.Classifier,), {"__call__": decorate(call), "domain": NOISE.domain}
    )()
    assert model(NOISE[0]) == model([0.5]) == "a"


def test_an_own_call_takes_its_first_argument_by_name():
    seen = []
    assert ByRow(NOISE.domain, seen.append)(row=NOISE[0]) == "a"
    assert np.isnan(seen[0].y).all()
