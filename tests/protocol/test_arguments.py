"""Authors get what they wrote: their defaults, their weights and their mode."""

import functools
import inspect

import numpy as np
import pytest

import satsuma as s
from satsuma.files.options import Options
from tests.protocol.examples import (
    NOISE,
    WEIGHTS,
)


@pytest.mark.parametrize("setting", ["w=5", "weights='distance'", "weight=0", "*, weight=0.5"])
@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_a_default_is_kept_and_the_weights_stay_on_the_table(iris, setting, weights):
    seen, names = [], {}
    name, default = setting.removeprefix("*, ").split("=")
    exec(f"def learner(data, {setting}): return note(data, {name})", names)
    names["note"] = lambda data, x: seen.append((x, data.weights.sum())) or s.NaiveLearner(data)
    data = iris.with_weights(weights)
    s.fit(names["learner"], data)
    assert seen == [(eval(default), data.weights.sum())]


def test_weights_reach_a_later_parameter_in_every_way_of_calling(iris):
    class Later(s.Learner):
        def __call__(self, data, m=0, weight=None):
            return s.PyClassifier(s.NaiveLearner(data, weight), got=(m, weight.sum()))

    for model in (Later(iris, WEIGHTS), Later(iris.with_weights(WEIGHTS))):
        assert model.got == (0, WEIGHTS.sum())


@pytest.mark.parametrize(
    "parameters", ["*, k=3, mode=s.GetValue", "k=3, mode=0", "k=3, *, mode=None", "mode=0, k=3"]
)
def test_a_whole_number_setting_is_not_taken_for_the_mode(iris, parameters):
    answer = "('Iris-setosa', [k / 3, 0, 0]) if mode == s.GetBoth else 'Iris-setosa'"
    call = eval(f"lambda self, row, {parameters}: {answer}")
    model = type("Nearest", (s.Classifier,), {"__call__": call, "domain": iris.domain})()
    assert model(iris[0]) == model(iris[0], mode=s.GetBoth)[0] == "Iris-setosa"
    assert s.predict(model, iris[:2]).probabilities.tolist() == [[1, 0, 0]] * 2


def test_a_classifier_without_a_mode_gives_values(iris):
    results = s.cross_validation([lambda data: lambda row, k=3: "Iris-setosa" * (k // 3)], iris)
    assert s.CA(results) == pytest.approx([1 / 3])


def test_help_shows_every_option_of_a_table():
    parameters = inspect.signature(s.Table).parameters
    for name in inspect.signature(Options).parameters:
        assert name in parameters
        assert f"`{name}`" in s.Table.__doc__


def test_a_ranking_slices_and_says_how_to_get_its_first(promoters):
    ranking = s.InfoGain().rank(promoters)
    assert dict(ranking[:3]) == {x: ranking[x] for x in ranking.features[:3]}
    with pytest.raises(ValueError, match="best first"):
        ranking[::-1]
    assert promoters.select(ranking[:3]).domain.features == list(ranking.features[:3])
    with pytest.raises(TypeError, match=r"ranking.features\[0\]"):
        ranking[0]


def test_no_weights_leave_a_default_alone(iris):
    seen = []
    s.fit(lambda data, weightID=0: seen.append(weightID) or s.NaiveLearner(data), iris)
    assert seen == [0]


def test_a_setting_called_weights_is_weights_only_if_it_is_a_column(iris):
    class Unweighted(s.Learner):
        takes_weights = False

        def __call__(self, data, weights="uniform"):
            return s.NaiveLearner(data)

    for setting in ("distance", [1, [2]], {"Iris-setosa": 2}):
        assert Unweighted()(iris, setting)(iris[0]) == "Iris-setosa"
    for weights in ("sepal length", WEIGHTS.tolist()):
        with pytest.raises(s.DataError, match="cannot use weights"):
            Unweighted()(iris, weights)


@pytest.mark.parametrize("name", ["weight_decay", "class_weight", "m", "weighting"])
def test_a_setting_is_not_taken_for_the_rows_weights(name):
    learner = eval(f"lambda data, {name}=7: {name} == 7 and s.MajorityLearner(data)")
    subclass = type(
        "Own",
        (s.Learner,),
        {"__call__": eval(f"lambda _, data, {name}=7: {name} == 7 and s.MajorityLearner(data)")},
    )
    assert s.fit(learner, NOISE.with_weights(1 + NOISE.y)).name == "majority"
    assert s.fit(subclass, NOISE.with_weights(1 + NOISE.y)).name == "majority"


@pytest.mark.parametrize("second", ["weight=None", "sample_weight=None", "weightID=0", "anything"])
def test_the_weights_reach_a_parameter_that_is_meant_for_them(second):
    learner = eval(f"lambda data, {second}: s.MajorityLearner(data, {second.split('=')[0]} ** 0)")
    assert s.fit(learner, NOISE.with_weights(1 + NOISE.y)).prior == s.MajorityLearner(NOISE).prior


def test_a_later_weight_parameter_gets_the_weights_too():
    given = []

    def learner(data, m=0, weight=None, class_weight=None):
        given.append((weight, class_weight))
        return s.MajorityLearner(data)

    class Own(s.Learner):
        def __call__(self, data, *, weight=None):
            return learner(data, weight=weight)

    data = NOISE.with_weights(np.arange(200))
    for each in (learner, functools.partial(learner, m=2), Own()):
        s.fit(each, data)
    assert [(w is data.weights, other) for w, other in given] == [(True, None)] * 3
