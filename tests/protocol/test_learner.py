"""However a learner is written and called, it trains along one path."""

import dataclasses
import gc
import inspect
import pickle

import attrs
import numpy as np
import pytest

import satsuma as s
from satsuma.protocol.settings import with_settings
from tests.protocol.examples import (
    MPG,
    NOISE,
    Owner,
    Plain,
    T,
    answering,
)


@attrs.frozen
class Slotted(s.Learner):
    m: int = 1

    def __call__(self, data, weight=None):
        return super().__call__(data, weight)

    def _fit(self, data):
        return s.SmallLearner(data, m=self.m)


@dataclasses.dataclass
class Dataclass(s.Learner):
    name: str
    m: int = 1

    def __call__(self, table):
        return s.SmallLearner(table, m=self.m)


@pytest.mark.slow
def test_a_model_is_the_object_that_its_learner_returned(iris):
    made = []

    class Inner(s.Learner):
        def _fit(self, data):
            made.append(Owner(data.select("petal width").domain))
            return made[-1]

    model = s.fit(lambda data: Inner(data.drop("sepal width")), iris)
    assert model is made.pop()
    assert model.training_domain == iris.domain
    s.test_on_data([model], iris.select("petal width"))
    assert s.fit(lambda data: model, iris.select("petal width"))([0.2]) == "Iris-setosa"
    gc.collect()
    assert model([5.1, 3.5, 1.4, 0.2]) == "Iris-setosa"


def test_a_table_in_the_wrong_place_is_named_as_the_cause(iris):
    learner = s.NaiveLearner()
    calls = {s.fit: learner, s.compare: [learner], s.permutation_importance: learner(iris)}
    for call, second in (calls | {s.predictions: learner(iris)}).items():
        with pytest.raises(TypeError, match="wrong place"):
            call(iris, second)


def test_constructing_with_a_table_trains_once_with_the_weights(titanic):
    weights = np.full(len(titanic), 2)
    assert Plain(titanic, weights, m=3).seen == (1, 3, 4402)
    assert Plain(titanic, m=3, weight=weights).seen == (1, 3, 4402)


def test_the_weight_argument_replaces_the_tables_weights(titanic):
    weights = np.full(len(titanic), 2)
    assert Plain()(titanic.with_weights(weights * 5), weights).seen[2] == 4402


def test_a_learner_after_the_table_is_not_taken_for_weights(titanic):
    assert len(s.BaggedLearner(titanic, s.NaiveLearner, t=2).members) == 2


def test_a_learners_signature_is_that_of_its_constructor():
    assert str(inspect.signature(Plain)) == "(m=1, label='x')"
    assert not inspect.signature(s.Learner).parameters


@pytest.mark.parametrize("learner", [Plain(m=2), Slotted(m=2), Dataclass("d", m=2)])
def test_every_kind_of_class_trains_and_pickles(learner, titanic):
    copied = pickle.loads(pickle.dumps(learner))
    assert copied.m == 2
    assert with_settings(copied, {"m": 3}).m == 3
    assert s.CA(s.cross_validation([copied], titanic))[0] > 0.67


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: s.NaiveLearner(T[:0]), "no rows"),
        (lambda: s.NaiveLearner(s.Table("iris", target=False)), "no class"),
        (lambda: s.NaiveLearner(MPG), "'mpg' is continuous"),
        (lambda: s.MeanLearner(T), "'survived' is discrete"),
        (lambda: s.NaiveLearner(s.Table.from_numpy(T.X, domain=T.domain)), "unknown in all rows"),
        (lambda: s.NaiveLearner(T.with_weights(np.arange(2201))[:1]), "zero weight"),
        (lambda: s.NaiveLearner()(T.X), "bare ndarray"),
        (lambda: s.NaiveLearner(T.X), "bare ndarray"),
        (lambda: Slotted()(T.X), "bare ndarray"),
        (lambda: s.SmallLearner(m=0), "m must be a whole number, at least 1"),
        (lambda: s.NaiveLearner(m=-1), "at least 0"),
        (lambda: s.LogRegLearner(rige=1), "Did you mean 'ridge'"),
        (lambda: s.BoostedLearner(), "missing 1 required"),
        (lambda: s.BoostedLearner(s.NaiveLearner(T)), "Expected a learner"),
        (lambda: s.Learner()(T), "needs a _fit"),
        (
            lambda: type("Forgetful", (s.Learner,), {"_fit": lambda *_: None})(T),
            "must return a classifier",
        ),
        (
            lambda: type("Picky", (Plain,), {"discrete_only": True})(s.Table("iris")),
            "only discrete",
        ),
        (lambda: type("Picky", (Slotted,), {"takes_weights": False})(T, T.y), "cannot use weights"),
    ],
)
def test_a_mistake_in_training_is_named(mistake, message):
    with pytest.raises((ValueError, TypeError, NotImplementedError), match=message):
        mistake()


def test_plain_functions_and_learners_without_a_weight_parameter(iris):
    def backwards(data):
        return s.NaiveLearner(
            s.Table(s.Domain(data.domain.features[::-1], data.domain.class_var), data)
        )

    assert (
        s.fit(backwards, iris)(iris.X[0]) == Dataclass(iris, name="d")(iris.X[0]) == "Iris-setosa"
    )


def test_a_model_that_is_no_classifier_keeps_its_attributes():
    function = answering(lambda rows: None)
    function.note = "mine"
    assert s.fit(lambda data: function, NOISE).note == "mine"


@pytest.mark.parametrize("keep", [lambda model: model, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_model_that_the_user_has_is_not_changed_by_a_later_training(iris, keep):
    model = keep(s.NaiveLearner(iris.select("petal width")))
    s.fit(lambda data: model, iris)
    assert model([0.2]) == "Iris-setosa"


def test_a_new_model_is_told_of_its_training_whatever_attributes_it_has(iris):
    def learner(data):
        return s.PyClassifier(s.NaiveLearner(data), absent_labels={"mine": ()})

    assert s.fit(learner, iris).absent_labels == {}
