"""A model gives one answer, in whatever form it gets the row."""

import pickle

import attrs
import numpy as np
import pytest

import satsuma as s
from satsuma import GetBoth, GetProbabilities, GetValue
from tests.protocol.examples import (
    MPG,
    NOISE,
    Cautious,
    Constant,
    T,
    tried_with,
)


@attrs.frozen
class SlottedModel(s.Classifier):
    domain: s.Domain

    def _predict(self, data):
        return s.Prediction(values=data.X[:, 0])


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


def test_a_table_without_rows_gets_an_answer_without_rows(titanic):
    assert s.LogRegLearner(titanic)(titanic[:0], GetProbabilities).shape == (0, 2)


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
    assert set(wrapped(titanic)) == {"no"}
    assert sizes == [2201]
    assert wrapped.extra == 7
    with pytest.raises(s.DataError, match="Pass a dict"):
        wrapped(["first", "adult", "male"])
    assert s.PyClassifier(inner, domain=titanic.domain)(["first", "adult", "male"]) == "no"


def test_a_model_without_grids_prints_what_it_is(titanic):
    assert "Cautious" in repr(s.fit(lambda data: Cautious(), titanic))
    assert "<lambda>" in repr(s.PyClassifier(lambda row, mode: 0))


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


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: s.Classifier()(T), "needs a _predict"),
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
def test_a_mistake_in_predicting_is_named(mistake, message):
    with pytest.raises((ValueError, TypeError, NotImplementedError), match=message):
        mistake()


def test_a_model_may_also_be_a_dict():
    class Lookup(s.Classifier, dict):
        def _predict(self, data):
            return [self["p"]] * len(data)

    assert s.fit(lambda data: Lookup(p=[0, 1]), NOISE)([0.5]) == "b"


def test_a_model_with_slots_keeps_the_order_of_lists_through_pickle(iris):
    model = s.fit(lambda data: SlottedModel(data.select("petal width").domain), iris)
    assert pickle.loads(pickle.dumps(model))([0, 0, 0, 2]) == "Iris-virginica"
