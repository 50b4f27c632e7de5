"""However a learner or a classifier is written, it sees the same and is checked alike."""

import dataclasses
import functools
import pickle
import threading
import warnings

import attrs
import numpy as np
import pytest
from scipy.special import log_softmax, softmax

import satsuma as s
from satsuma import GetBoth, GetProbabilities, GetValue

RANDOM = np.random.default_rng(0)
NOISE = s.Table.from_numpy(RANDOM.normal(size=(200, 1)), RANDOM.choice(["a", "b"], 200))
Y = NOISE.domain.class_var


class ByTable(s.Classifier):
    def __init__(self, domain, answer):
        self.domain, self.answer = domain, answer

    def _predict(self, data):
        return self.answer(data)


def answering(look):
    def answer(row, mode=GetValue):
        look(s.Table([row]))
        return ("a", [1, 0], ("a", [1, 0]))[mode]

    return answer


class ByRow(ByTable):
    def __call__(self, row, mode=GetValue):
        return answering(self.answer)(row, mode)


def looking(kind, look):
    """A learner whose model shows `look` all that it is given."""
    return lambda data: {
        "table": ByTable(data.domain, lambda rows: look(rows) or [[1, 0]] * len(rows)),
        "row": ByRow(data.domain, look),
        "function": answering(look),
    }[kind]


@attrs.frozen
class Copy(s.Derivation):
    source: s.Variable

    def compute(self, x):
        return x


COPY = s.Continuous("copy", derivation=Copy(Y))


@pytest.mark.parametrize("kind", ["table", "row", "function"])
def test_no_classifier_sees_a_rows_class_or_weight_by_any_route(kind):
    looks = []

    def look(rows):
        looks.append(len(rows))
        assert np.isnan(rows.y).all() and np.isnan(rows["copy"]).all() and set(rows.weights) == {1}

    raw = NOISE[:6].with_weights(1 + NOISE.y[:6])
    train = s.Table(s.Domain([NOISE.domain[0], COPY], Y), raw)
    model = s.fit(looking(kind, look), train)
    as_feature, as_meta = s.Domain(list(raw.domain), None), s.Domain(raw.domain.features, None, [Y])
    in_capitals = raw.drop("y").with_column("Y", raw["y"])
    for rows in (train, raw, s.Table(as_feature, raw), s.Table(as_meta, raw), in_capitals):
        model(rows), model(rows[0], GetBoth), s.predict(model, rows)
    model({"x0": 1, "y": "b"})
    s.cross_validation([looking(kind, look)], train, 2)
    assert sum(looks) == 5 * 13 + 1 + 6


def test_the_raw_column_of_a_derived_class_is_hidden_too(mpg):
    binned = s.Discretize(bins=2)(s.Table(s.Domain([mpg.domain["mpg"]], None), mpg)).domain[0]
    high = attrs.evolve(binned, name="high")
    data = s.Table(s.Domain([], high, [mpg.domain["mpg"]]), mpg)
    model = ByTable(data.domain, lambda rows: np.eye(2)[np.isnan(rows["mpg"]) * 1])
    assert set(model(mpg)) == set(model(data)) == {high.values[1]}


@dataclasses.dataclass
class Forgetful(s.Learner):
    extra: object = None
    fits: list = dataclasses.field(default_factory=list)

    def _fit(self, data):
        self.fits.append(1)
        p = 1 / len(self.fits)
        return ByTable(data.domain, lambda rows: [[p, 1 - p]] * len(rows))


@pytest.mark.parametrize("extra", [None, threading.Lock()])
def test_every_fit_in_an_evaluation_starts_from_the_learner_as_given(extra):
    learner = Forgetful(extra)
    results = s.cross_validation([learner, s.SmallLearner(learner)], NOISE)
    assert set(np.ravel(results.probabilities)[::2]) == {1} and not learner.fits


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


def test_a_row_wise_answer_is_checked_in_the_mode_that_was_asked_for():
    class Half(s.Classifier):
        domain = NOISE.domain

        def __call__(self, row, what=GetProbabilities):
            return {"b": 1} if what == GetProbabilities else 17.5

    assert list(Half()(NOISE[0])) == Half()(NOISE, what=GetProbabilities)[0].tolist() == [0, 1]
    for rows in (NOISE[0], NOISE):
        with pytest.raises(ValueError, match="returned the value 17.5"):
            Half()(rows, GetValue)


def test_a_model_that_is_no_classifier_keeps_its_attributes():
    function = answering(lambda rows: None)
    function.note = "mine"
    assert s.fit(lambda data: function, NOISE).note == "mine"


def test_a_model_may_also_be_a_dict():
    class Lookup(s.Classifier, dict):
        def _predict(self, data):
            return [self["p"]] * len(data)

    assert s.fit(lambda data: Lookup(p=[0, 1]), NOISE)([0.5]) == "b"


def test_a_learner_may_also_be_a_dict():
    class Settings(s.Learner, dict):
        def _fit(self, data):
            return ByTable(data.domain, lambda rows: [self["p"]] * len(rows))

    assert set(s.cross_validation([Settings(p=[0, 1])], NOISE).predicted[0]) == {1}


def test_a_model_with_slots_keeps_the_order_of_lists_through_pickle(iris):
    model = s.fit(lambda data: Slotted(data.select("petal width").domain), iris)
    assert pickle.loads(pickle.dumps(model))([0, 0, 0, 2]) == "Iris-virginica"


@attrs.frozen
class Slotted(s.Classifier):
    domain: s.Domain

    def _predict(self, data):
        return s.Prediction(values=data.X[:, 0])


def test_unseen_labels_are_told_once_with_columns_labels_and_counts(titanic, read):
    model = s.BaggedLearner(s.SmallLearner())(titanic[titanic["status"] != "crew"])
    second = read(
        "sex,age,status\nmale,adult,crew\nmale,old,crew\nmale,adult,first\n", target=False
    )
    for rows, told in (
        (second, r"'status': 'crew' \(2 rows\); 'age': 'old' \(1 row\)"),
        (titanic, r"'status': 'crew' \(885 rows\)\.$"),
        (["crew", "adult", "male"], r"'crew' \(1 row\)"),
        ({"status": "frist", "age": None, "sex": "male"}, "Did you mean 'first'"),
    ):
        with pytest.warns(UserWarning, match=told) as caught:
            model(rows)
        assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        model(titanic[:50]), s.test_on_data(model, titanic)


def test_a_label_that_only_late_rows_have_was_seen():
    data = s.Table.from_numpy(np.zeros((3000, 0)), ["a"] * 3000)
    data = data.with_column(s.Discrete("x", list("pqr")), ["p"] * 2999 + ["q"])
    assert s.MajorityLearner(data).absent_labels == {"x": ("r",)}


def test_logs_margins_and_values_pass_through_wrappers_and_follow_their_labels():
    logs = np.c_[NOISE.X * 2000, np.zeros(200)]
    reverse = s.Domain(NOISE.domain.features, s.Discrete("y", ["b", "a"]))

    def answer(**parts):
        inner = ByTable(reverse, lambda rows: s.Prediction(**parts))
        return s.predict(s.PyClassifier(inner), NOISE, NOISE.domain)

    np.testing.assert_allclose(answer(logs=logs).probabilities, softmax(logs, 1)[:, ::-1])
    np.testing.assert_allclose(answer(logs=logs).log_probabilities, log_softmax(logs, 1)[:, ::-1])
    by_margin = answer(margins=logs)
    assert not by_margin.has_probabilities and by_margin.margins.tolist() == logs[:, ::-1].tolist()
    assert by_margin.probabilities[:, 1].tolist() == (NOISE.X[:, 0] > 0).tolist()
    assert set(answer(logs=logs, values=np.zeros(200)).values) == {1}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({}, "returned nothing"),
        ({"logs": [[np.nan, 0]]}, "logs with NaN"),
        ({"logs": [[-np.inf, -np.inf]]}, "no finite one"),
        ({"margins": [[np.nan, 0]]}, "NaN among its margins"),
        ({"margins": [0.5]}, "wrong shape"),
        ({"values": [2]}, "not the position of a class"),
        ({"values": [0.5]}, "not the position of a class"),
    ],
)
def test_a_bad_prediction_is_refused(parts, message):
    with pytest.raises(ValueError, match=message):
        ByTable(NOISE.domain, lambda rows: s.Prediction(**parts))(NOISE[0])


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


def test_a_list_of_no_rows_answers_an_empty_table():
    model = ByTable(NOISE.domain, lambda rows: [[1, 0]] * len(rows))
    assert model(NOISE[:0], GetProbabilities).shape == (0, 2)


def test_an_own_call_takes_its_first_argument_by_name():
    seen = []
    assert ByRow(NOISE.domain, seen.append)(row=NOISE[0]) == "a" and np.isnan(seen[0].y).all()
