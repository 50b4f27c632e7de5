"""Choosing, adding and crossing a table's columns."""

import random
from collections.abc import Sequence

import numpy as np
import pandas
import pytest
from hypothesis import given

import satsuma as s
from tests.tables import tables


def names(variables):
    return [variable.name for variable in variables]


@given(tables())
def test_weights_groups_and_other_cells_survive_every_change_of_columns(data):
    data = data.with_groups(np.arange(len(data)) // 2)[[0, *range(len(data))[::-1]]]
    first = data.domain[0].name
    for changed in (
        data.select(first),
        data.drop(first),
        data.with_class(first),
        data.with_column("new", np.arange(len(data))),
    ):
        np.testing.assert_equal([changed.weights, changed.groups], [data.weights, data.groups])
        for variable in set(changed.domain.columns) & set(data.domain.columns):
            np.testing.assert_array_equal(changed[variable], data[variable])


def test_roles_change_as_asked_and_no_cell_is_copied(mpg):
    chosen = mpg.select("weight", ["origin", "mpg"])
    assert (
        names(chosen.domain) == ["weight", "origin", "mpg"]
        and chosen.domain.metas == mpg.domain.metas
    )
    assert mpg.drop("mpg").domain.class_var is None and "weight" not in mpg.drop("weight").domain
    swapped = mpg.with_class("origin")
    assert swapped.domain.class_var.name == "origin" and swapped.domain.metas[-1].name == "mpg"
    assert "mpg" not in names(swapped.domain.features)
    for table in (chosen, swapped, mpg.drop("origin"), mpg.with_column("x", mpg.y)):
        assert np.shares_memory(table["weight"], mpg["weight"])


def test_a_text_meta_can_become_the_class(zoo):
    assert zoo[:3].with_class("name").domain.classes == ("aardvark", "antelope", "bass")


@pytest.mark.parametrize(
    ("values", "variable", "cells"),
    [
        ([1, None, 2.5], s.Continuous("v"), [1, np.nan, 2.5]),
        (np.arange(3), s.Continuous("v"), [0, 1, 2]),
        (pandas.Series([1, None, 3], [7, 8, 9], "Int64"), s.Continuous("v"), [1, np.nan, 3]),
        (["b", None, "10"], s.Discrete("v", ["10", "b"]), ["b", None, "10"]),
        (np.arange(3) > 1, s.Discrete("v", ["False", "True"]), ["False", "False", "True"]),
        (
            np.array(["2020-01-31", "NaT", "2021-02-01"], "M8[D]"),
            s.String("v"),
            ["2020-01-31", None, "2021-02-01"],
        ),
    ],
)
def test_a_new_column_takes_its_kind_from_its_values(iris, values, variable, cells):
    data = iris[:3].with_column("v", values)
    assert data.domain["v"] == variable
    np.testing.assert_equal(data["v"].tolist(), cells)


def test_a_replaced_column_keeps_its_role_and_gets_its_own_statistics(titanic):
    before = s.InfoGain()("sex", titanic)
    same = titanic.with_column(s.Discrete("sex", [2, 1]), np.ones(len(titanic)))
    assert names(same.domain) == names(titanic.domain) and same[0]["sex"] == "1"
    assert s.InfoGain()("sex", same) == 0 < before == s.InfoGain()("sex", titanic)
    assert titanic.with_column("survived", titanic.y).domain.class_var == s.Continuous("survived")


def test_a_crosstab_is_weighted_and_shows_unknowns(heart):
    weights = np.arange(len(heart)) % 4 / 2
    found = heart.with_weights(weights).crosstab("thal", "gender")
    expected = pandas.crosstab(
        pandas.Series(heart["thal"]).fillna("?"), heart["gender"], weights, aggfunc="sum"
    ).fillna(0)
    assert (
        found.to_pandas().loc[expected.index, expected.columns].values.tolist()
        == expected.values.tolist()
    )
    assert found[None, "male"] == found["?", "male"] == expected.loc["?", "male"]
    assert found["normal", None] == 0 and np.sum(found) == weights.sum()
    assert heart.crosstab("major vessels colored")[3, "1"] == 17 and "Weight by" in repr(found)


def test_a_table_is_a_sequence(iris):
    drawn = random.Random(0).sample(iris, 5)
    assert isinstance(iris, Sequence) and len(s.Table(drawn)) == 5 and drawn[0] in iris


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x: x.select("sx"), "Did you mean 'sex'"),
        (lambda x: x.drop("agee"), "Did you mean 'age'"),
        (lambda x: x.with_class("Status"), "Did you mean 'status'"),
        (lambda x: x.crosstab("sex", "survive"), "Did you mean 'survived'"),
        (lambda x: x.crosstab("sex")["femal", "no"], "Did you mean 'female'"),
        (lambda x: x.crosstab("sex")["female"], "a value of 'sex' and one of"),
        (lambda x: x.with_column("n", range(2201)).crosstab("n", "n"), "Discretize"),
        (lambda x: x.with_column("n", [1]), "wrong length"),
        (lambda x: x[:1].with_column("n", [np.inf]), "infinite"),
    ],
)
def test_a_mistake_is_named(titanic, mistake, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake(titanic)


@pytest.mark.parametrize("kind", [float, int])
def test_an_array_is_read_as_labels_only_where_positions_would_mean_the_same(kind):
    def table(labels, cells):
        domain = s.Domain([s.Continuous("x"), s.Discrete("y", labels)])
        return s.Table(domain, np.c_[[5, 6], cells].astype(kind))["y"].tolist()

    assert table([0, 1], [1, 0]) == ["1", "0"] and table([7, 3], [3, 7]) == ["3", "7"]
    with pytest.raises(s.DataError, match="labels or value indices"):
        table([1, 0], [0, 1])


@pytest.mark.parametrize("collect", [iter, np.array, pandas.Index, dict.fromkeys])
def test_columns_are_chosen_by_any_collection_of_names(collect, titanic):
    assert names(titanic.select(collect(["sex", "age"])).domain.features) == ["sex", "age"]
    assert names(titanic.drop(collect(["sex", "age"])).domain.features) == ["status"]
    with pytest.raises(KeyError, match="no column None"):
        titanic.with_class(None)


def test_a_column_from_pandas_keeps_its_kind(titanic):
    data, days = titanic[:3], pandas.Series([1, None, 3])
    grades = pandas.Series(pandas.Categorical([3, None, 1], [3, 2, 1]))
    graded = data.with_column("x", grades)
    assert graded.domain["x"].values == ("3", "2", "1") and list(graded["x"]) == ["3", None, "1"]
    dated = data.with_column("x", pandas.to_datetime(days, unit="D", utc=True))
    assert names(dated.domain.metas) == ["x"] and dated["x"][1] is None
    assert list(data.with_column("x", (x * x for x in range(3)))["x"]) == [0, 1, 4]
    with pytest.raises(s.DataError, match="durations"):
        data.with_column("x", pandas.to_timedelta(days, "D"))
    with pytest.raises(s.DataError, match="a value for each row, not 1"):
        data.with_column("x", 1)


@pytest.mark.parametrize("other", [4, 4.0, np.int64(8), "4", "04", 7, "?", True, 1, "True", "low"])
def test_a_column_compares_as_its_cells_do(other):
    variable = s.Discrete("x", [4, 8, True, "low"])
    data = s.Table(s.Domain([variable], None), [[x] for x in (4, 8, None, True, "low")])
    expected = [row["x"] == other for row in data]
    assert (data["x"] == other).tolist() == np.isin(data["x"], [other]).tolist() == expected
    assert (data["x"][1:] != other).tolist() == [not x for x in expected[1:]]
    assert (other in data["x"]) == any(expected)
    for row in data:
        assert (data["x"] == row["x"]).tolist() == [each["x"] == row["x"] for each in data]


def test_a_models_answers_compare_as_cells_do(mpg):
    cars = mpg.with_class("cylinders")
    answers = s.NaiveLearner(cars)(cars)
    assert (answers == 4).sum() == (answers == "4").sum() == (answers.astype(int) == 4).sum() > 150
    assert (answers == cars["cylinders"]).mean() > 0.8 and repr(answers).startswith("array(")
