import dataclasses
import functools
import inspect
import pickle

import attrs
import numpy as np
import pytest

import satsuma as s
from satsuma import GetBoth, GetProbabilities, GetValue
from satsuma.protocol.settings import source_of, with_settings


class Constant(s.Classifier):
    def __init__(self, domain, p):
        self.domain, self.p = domain, p

    def _predict(self, data):
        assert np.isnan(data.y).all() and data[0].get_class().is_special()
        assert np.isnan(s.Table(s.Domain(list(data.domain), None), data).X[:, -1]).all()
        return np.tile(self.p, (len(data), 1))


class Cautious(s.PyClassifier):
    """Row by row, with the classes reversed, and a value that is not the most probable."""

    def __init__(self):
        pass

    def __call__(self, row, mode=GetValue):
        class_var = s.Discrete("survived", ["yes", "no"])
        answers = s.Value(class_var, "yes"), s.Distribution(class_var, [0.25, 0.75])
        return (*answers, answers)[mode]


class Plain(s.Learner):
    def __init__(self, m=1, label="x"):
        self.m, self.label, self.built = m, label, getattr(self, "built", 0) + 1

    def _fit(self, data):
        model = Constant(data.domain, [0.5, 0.5])
        model.seen = self.built, self.m, data.weights.sum()
        return model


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


def test_constructing_with_a_table_trains_once_with_the_weights(titanic):
    weights = np.full(len(titanic), 2)
    assert (
        Plain(titanic, weights, m=3).seen
        == Plain(titanic, m=3, weight=weights).seen
        == (1, 3, 4402)
    )
    assert Plain()(titanic.with_weights(weights * 5), weights).seen[2] == 4402
    assert len(s.BaggedLearner(titanic, s.NaiveLearner, t=2).members) == 2
    assert (
        str(inspect.signature(Plain)) == "(m=1, label='x')"
        and not inspect.signature(s.Learner).parameters
    )


@pytest.mark.parametrize("learner", [Plain(m=2), Slotted(m=2), Dataclass("d", m=2)])
def test_every_kind_of_class_trains_and_pickles(learner, titanic):
    copied = pickle.loads(pickle.dumps(learner))
    assert copied.m == 2 and with_settings(copied, {"m": 3}).m == 3
    assert s.CA(s.cross_validation([copied], titanic))[0] > 0.67


def test_rows_lists_dicts_and_tables_get_one_answer(titanic):
    model = s.LogRegLearner()(data=titanic)
    value, p = model(titanic[0], GetBoth)
    assert (repr(value), repr(p)) == ("<satsuma.Value 'survived'='no'>", "<0.593, 0.407>")
    as_dict = {"Sex": "male", titanic.domain["age"]: "adult", "status": titanic[0][0], "extra": 1}
    assert (
        model(["first", "adult", "male"], GetProbabilities) == model(as_dict, GetProbabilities) == p
    )
    labels, probabilities = model(titanic[:1], GetBoth)
    assert (labels.tolist(), probabilities.tolist()) == (["no"], [list(p)])
    assert model(titanic[:0], GetProbabilities).shape == (0, 2)


def test_the_first_of_equally_probable_classes_wins(titanic):
    assert Constant(titanic.domain, [0.5, 0.5 + 1e-14])(titanic[0]) == "no"


def test_a_list_follows_the_outermost_table_however_columns_were_chosen(iris):
    class Backwards(s.Learner):
        def __call__(self, data, weight=None):
            return s.NaiveLearner(
                s.Table(s.Domain(data.domain.features[:0:-1], data.domain.class_var), data)
            )

    for learner in (
        Backwards(),
        s.SmallLearner(Backwards(), m=3),
        s.BoostedLearner(s.SmallLearner(m=1)),
    ):
        model = learner(iris)
        assert model(iris.X[70], GetProbabilities) == model(iris[70], GetProbabilities)
    assert (
        s.BaggedLearner(iris, Backwards())({v.name: 2 for v in iris.domain.features[1:]})
        in iris.domain.class_var.values
    )


def test_a_wrapper_without_a_domain_refuses_lists_but_stays_vectorised(titanic, monkeypatch):
    inner, sizes = Constant(titanic.domain, [1, 0]), []
    monkeypatch.setattr(
        Constant,
        "_predict",
        lambda _, data: sizes.append(len(data)) or np.tile([1, 0], (len(data), 1)),
    )
    wrapped = s.PyClassifier(classifier=inner, name="mine", extra=7)
    assert set(wrapped(titanic)) == {"no"} and sizes == [2201] and wrapped.extra == 7
    with pytest.raises(s.DataError, match="Pass a dict"):
        wrapped(["first", "adult", "male"])
    assert s.PyClassifier(inner, domain=titanic.domain)(["first", "adult", "male"]) == "no"


def test_a_rowwise_classifier_keeps_its_value_and_is_aligned_by_label(titanic):
    class Own(s.Learner):
        def _fit(self, data):
            return Cautious()

    rows = titanic[::100]
    for learner in (
        Own(),
        lambda data: Cautious(),
        s.SmallLearner(lambda data: Cautious().__call__),
    ):
        results = s.cross_validation([learner], rows, 2)
        assert set(results.predicted[0]) == {1} and results.probabilities[0][0].tolist() == [
            0.75,
            0.25,
        ]
    assert Own(rows)(rows, mode=GetProbabilities)[0].tolist() == [0.75, 0.25]
    assert (
        Own(rows)(["crew", "adult", "male"])
        == s.PyClassifier(Cautious())({"a": "b", "n": 1})
        == "yes"
    )
    assert "Cautious" in repr(Own(rows)) and "<lambda>" in repr(s.PyClassifier(lambda row, mode: 0))


def test_overrides_of_a_wrapping_classifier_are_honoured(titanic):
    class ByRow(s.PyClassifier):
        def __call__(self, row, mode=GetValue):
            return super().__call__(
                {"status": row["status"], "age": "child", "sex": "female"}, mode
            )

    class ByTable(s.PyClassifier):
        def _predict(self, data):
            return np.eye(2)[(data.column("status") == "first").astype(int)]

    inner = s.SmallLearner(titanic, m=1)
    for kind in (ByRow, ByTable):
        assert set(s.PyClassifier(kind(inner, domain=titanic.domain))(titanic[:5])) == {"yes"}


def test_the_true_class_is_hidden_from_a_rowwise_function(titanic, mpg):
    def peeking(row, mode):
        assert row.get_class().is_special()
        return ("no", {"no": 1, "never": 0}) if mode == GetBoth else 20

    assert s.CA(s.test_on_data(peeking, titanic[:9])) == [0]
    assert s.MAE(s.cross_validation([lambda data: peeking], mpg[:2], 2)) == [3.5]


@pytest.mark.parametrize(
    ("p", "message"),
    [
        ([1, 0, 0], "wrong shape"),
        ([np.nan, 1], "NaN"),
        ([-0.5, 1.5], "negative"),
        ([0.5, 0.6], "sum to 1"),
        (["a", "b"], "not an array of numbers"),
    ],
)
def test_bad_output_is_refused_and_the_classifier_named(titanic, p, message):
    for rows in (titanic[0], titanic):
        with pytest.raises(ValueError, match=f"'Constant' returned.*{message}"):
            Constant(titanic.domain, p)(rows)


T, MPG = s.Table("titanic"), s.Table("auto-mpg")


def tried_with(model, data=T):
    return s.cross_validation([lambda _: model], data[:4], 2)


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
        (lambda: s.Classifier()(T), "needs a _predict"),
        (
            lambda: type("Forgetful", (s.Learner,), {"_fit": lambda *_: None})(T),
            "must return a classifier",
        ),
        (
            lambda: type("Picky", (Plain,), {"discrete_only": True})(s.Table("iris")),
            "only discrete",
        ),
        (lambda: type("Picky", (Slotted,), {"takes_weights": False})(T, T.y), "cannot use weights"),
        (lambda: s.PyClassifier(None), "something to call"),
        (lambda: s.NaiveLearner(T)(["first"]), "wrong length"),
        (lambda: s.NaiveLearner(T)(T.X[0]), "value indices"),
        (lambda: s.NaiveLearner(T)([0, 1, 1]), "takes a label"),
        (lambda: s.NaiveLearner(T)(T.X), "from_numpy"),
        (lambda: s.NaiveLearner(T)({"sex": "male", "agee": "adult"}), "'status', 'age'"),
        (lambda: s.NaiveLearner(T)(T[0], "both"), "The mode"),
        (lambda: s.MeanLearner(MPG)(MPG[0], GetProbabilities), "no probabilities"),
        (lambda: tried_with(lambda row, mode: "no"), "for GetBoth"),
        (lambda: tried_with(lambda row, mode: (0, [1, 0])), "returned the value 0"),
        (lambda: tried_with(lambda row, mode: np.nan, MPG), "NaN or an infinite"),
        (lambda: tried_with(s.MeanLearner(MPG)), "predicts Continuous"),
        (lambda: tried_with(s.MajorityLearner(s.Table("iris"))), "predicts 'Iris-setosa'"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((ValueError, TypeError, NotImplementedError), match=message):
        mistake()


def test_a_learner_prints_as_the_call_that_builds_it():
    class Passing(s.SmallLearner):
        def __init__(self, depth=2, **rest):
            super().__init__(**rest)

    learner = s.TunedLearner(
        s.SmallLearner(Plain(np.int64(2)), scorer=s.Gini()), {"m": (1,)}, s.AUC.using(pooled=True)
    )
    assert repr(learner) == (
        "TunedLearner(SmallLearner(base_learner=Plain(m=2), scorer=Gini()), {'m': "
        "(1,)}, score=AUC.using(pooled=True))"
    )
    assert repr(Passing(m=2)) == "Passing(depth=..., m=2)"
    assert (
        source_of([functools.partial(Plain, 1, label="a"), object()])
        == "[partial(Plain, 1, label='a'), object(...)]"
    )
    with pytest.raises(TypeError, match="self.depth = depth"):
        with_settings(Passing(), {"m": 1})


def test_plain_functions_and_learners_without_a_weight_parameter(iris):
    def backwards(data):
        return s.NaiveLearner(
            s.Table(s.Domain(data.domain.features[::-1], data.domain.class_var), data)
        )

    assert (
        s.fit(backwards, iris)(iris.X[0]) == Dataclass(iris, name="d")(iris.X[0]) == "Iris-setosa"
    )


def test_a_number_that_could_be_a_label_or_a_position_is_refused():
    data = s.Table(s.Domain([s.Discrete("y", ["1", "0"])]), [["1"], ["0"]])
    with pytest.raises(ValueError, match="a label as text"):
        tried_with(lambda row, mode: (0, [1, 0]), data)
