"""Choosing, adding and crossing a table's columns."""

import numpy as np
import pandas
import pytest
from hypothesis import given

import satsuma as s
from tests.tables import tables


def names(variables):
    return [variable.name for variable in variables]


@pytest.mark.slow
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


def test_select_orders_the_features_and_keeps_the_class_and_the_metas(mpg):
    chosen = mpg.select("weight", ["origin", "mpg"])
    assert names(chosen.domain) == ["weight", "origin", "mpg"]
    assert chosen.domain.metas == mpg.domain.metas


def test_drop_takes_a_feature_or_the_class(mpg):
    assert mpg.drop("mpg").domain.class_var is None
    assert "weight" not in mpg.drop("weight").domain


def test_the_old_class_becomes_a_meta(mpg):
    swapped = mpg.with_class("origin")
    assert swapped.domain.class_var.name == "origin"
    assert swapped.domain.metas[-1].name == "mpg"
    assert "mpg" not in names(swapped.domain.features)


def test_no_change_of_columns_copies_a_cell(mpg):
    for table in (
        mpg.select("weight", ["origin", "mpg"]),
        mpg.with_class("origin"),
        mpg.drop("origin"),
        mpg.with_column("x", mpg.y),
        mpg.derive("x", "weight + 1"),
    ):
        assert np.shares_memory(table["weight"], mpg["weight"])


def test_a_text_meta_can_become_the_class(zoo):
    assert zoo[:3].with_class("name").domain.classes == ("aardvark", "antelope", "bass")


def test_a_replaced_column_keeps_its_role(titanic):
    same = titanic.with_column(s.Discrete("sex", [2, 1]), np.ones(len(titanic)))
    assert names(same.domain) == names(titanic.domain)
    assert same[0]["sex"] == "1"
    assert titanic.with_column("survived", titanic.y).domain.class_var == s.Continuous("survived")


def test_a_replaced_column_gets_its_own_statistics(titanic):
    before = s.InfoGain()("sex", titanic)
    same = titanic.with_column(s.Discrete("sex", [2, 1]), np.ones(len(titanic)))
    assert s.InfoGain()("sex", same) == 0 < before == s.InfoGain()("sex", titanic)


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


@pytest.mark.parametrize("collect", [iter, np.array, pandas.Index, dict.fromkeys])
def test_columns_are_chosen_by_any_collection_of_names(collect, titanic):
    assert names(titanic.select(collect(["sex", "age"])).domain.features) == ["sex", "age"]
    assert names(titanic.drop(collect(["sex", "age"])).domain.features) == ["status"]


def test_none_names_no_column(titanic):
    with pytest.raises(KeyError, match="no column None"):
        titanic.with_class(None)
