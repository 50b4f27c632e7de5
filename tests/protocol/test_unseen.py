"""The user is told once of what training never saw."""

import warnings

import numpy as np
import pytest

import satsuma as s
from satsuma.protocol import report_unseen
from tests.protocol.examples import (
    Owner,
)


def test_far_out_numbers_are_reported_once_through_any_wrappers(iris):
    class Wary(Owner):
        def _predict(self, data):
            report_unseen("petal width", np.count_nonzero(data["petal width"] > 2.4), "capped")
            return super()._predict(data)

    bagged = s.BaggedLearner(lambda data: Wary(data.domain), 3)(iris)
    by_row = s.PyClassifier(lambda row, mode: bagged(row, mode), domain=iris.domain)
    for model in (bagged, by_row):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model(iris), model(iris[0])
        assert [str(x.message) for x in caught] == [
            "Numbers of a size that training never saw: 'petal width' was capped in 3 rows."
        ]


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


@pytest.mark.parametrize(
    ("names", "phrase"),
    [
        ("ab", "'a' and 'b'"),
        ("abc", "'a', 'b' and 'c'"),
        ("abcdefg", "'a', 'b', 'c', 'd', 'e' and 2 more"),
    ],
)
def test_a_far_difference_is_told_by_its_columns(iris, names, phrase):
    class Wary(Owner):
        def _predict(self, data):
            report_unseen(tuple(names), 1, "ignored")
            return super()._predict(data)

    with pytest.warns(UserWarning, match=f"the difference between {phrase} was ignored in 1 row"):
        Wary(iris.domain)(iris)


@pytest.mark.parametrize(
    "wrapped",
    [
        lambda model: model,
        s.PyClassifier,
        lambda model: s.PyClassifier(lambda row, mode: model(row, mode)),
    ],
)
def test_an_undefined_formula_is_told_once_through_any_wrappers(iris, wrapped):
    model = s.NaiveLearner(iris.derive("log", "log(`petal width`)"))
    rows = iris[:3].with_column("petal width", [0.0, 1.0, 0.0])
    with pytest.warns(UserWarning) as caught:
        wrapped(model)(rows)
    assert [str(warning.message) for warning in caught] == [
        "Formulas that were undefined gave unknown values: 'log' in 2 rows."
    ]
