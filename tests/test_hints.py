"""A habit from scikit-learn or pandas is refused with the Satsuma way, and that way works."""

import inspect
import re

import numpy as np
import pytest

import satsuma as s
from satsuma.hints import HINTS

IRIS = s.Table("iris")
LEARNER = s.NaiveLearner()
MODEL = LEARNER(IRIS)
THINGS = {"learner": LEARNER, "model": MODEL, "table": IRIS}
ATTRIBUTES = [tuple(habit.split(".")) for habit in HINTS if habit.partition(".")[0] in THINGS]


def hint(habit):
    return re.escape(HINTS[habit])


@pytest.mark.parametrize(("kind", "name"), ATTRIBUTES)
def test_a_missing_attribute_gives_its_hint(kind, name):
    with pytest.raises(AttributeError, match=hint(f"{kind}.{name}")):
        getattr(THINGS[kind], name)


@pytest.mark.parametrize(("kind", "name"), ATTRIBUTES)
def test_a_hint_is_no_attribute(kind, name):
    thing = THINGS[kind]
    assert not hasattr(thing, name)
    assert not hasattr(type(thing), name)
    assert name not in dir(thing)


def test_a_wrapped_function_gives_the_hints_of_a_model():
    model = s.fit(lambda data: lambda row: "Iris-setosa", IRIS)
    with pytest.raises(AttributeError, match=hint("model.predict")):
        model.predict(IRIS)


def test_a_wrapped_model_keeps_an_attribute_that_is_named_like_a_habit():
    def function(row):
        return "Iris-setosa"

    function.score = 7
    assert s.fit(lambda data: function, IRIS).score == 7


def test_a_setting_may_be_named_like_a_habit():
    learner = s.TunedLearner(LEARNER, {"m": [1]}, score=s.CA)
    assert learner.score is s.CA
    assert "score" in dir(learner)


def test_a_hint_hides_no_method_of_a_later_base_class():
    class Estimator:
        def predict(self):
            return self

    class Both(s.Classifier, Estimator):
        pass

    model = Both()
    assert model.predict() is model


@pytest.mark.parametrize("keyword", ["cv", "test_size", "random_state"])
@pytest.mark.parametrize(
    "call",
    [
        lambda **given: s.cross_validation([LEARNER], IRIS, **given),
        lambda **given: s.proportion_test([LEARNER], IRIS, **given),
        lambda **given: s.learning_curve([LEARNER], IRIS, **given),
        lambda **given: s.compare([LEARNER], IRIS, **given),
        lambda **given: s.split(IRIS, **given),
        lambda **given: s.TunedLearner(LEARNER, {"m": [1]}, **given),
    ],
)
def test_a_keyword_gives_its_hint(call, keyword):
    with pytest.raises(TypeError, match=hint(f"{keyword}=")):
        call(**{keyword: 5})


def test_a_function_with_hints_keeps_its_signature():
    assert list(inspect.signature(s.cross_validation).parameters)[:2] == ["learners", "data"]


@pytest.mark.parametrize("score", [s.CA, s.AUC, s.RMSE])
def test_a_score_of_two_arrays_gives_its_hint(score):
    with pytest.raises(TypeError, match=rf"{score.name}\(test_on_data\(model, data\)\)"):
        score(IRIS.y, MODEL(IRIS))


@pytest.mark.parametrize("name", ["iris", "titanic", "zoo", "heart_disease"])
@pytest.mark.parametrize(
    "learner",
    [LEARNER, s.SmallLearner(m=2), s.PreprocessedLearner(LEARNER, [s.Discretize()])],
    ids=repr,
)
def test_the_advice_for_an_array_of_numbers_works(learner, name):
    data = s.Table(name)
    model = learner(data)
    with pytest.raises(TypeError) as refusal:
        model(data.X)
    advice = re.search(r"use (model\(.*?\)\))", str(refusal.value))[1]
    answers = eval(advice, {"Table": s.Table, "model": model, "X": data.X})
    assert answers.tolist() == model(data).tolist()


@pytest.mark.parametrize("container", [list, np.array])
def test_the_advice_for_rows_with_labels_works(titanic, container):
    model = LEARNER(titanic)
    rows = container([["first", "adult", "female"], ["crew", "adult", "male"]])
    with pytest.raises(TypeError) as refusal:
        model(rows)
    advice = re.search(r"\[model.*\]", str(refusal.value))[0]
    assert eval(advice, {"model": model, "rows": rows}) == ["yes", "no"]
