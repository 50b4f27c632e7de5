import numpy as np
import pandas
import pytest

import satsuma as s


def names(variables):
    return [variable.name for variable in variables]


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


@pytest.mark.parametrize("kind", [float, int])
def test_an_array_is_read_as_labels_only_where_positions_would_mean_the_same(kind):
    def table(labels, cells):
        domain = s.Domain([s.Continuous("x"), s.Discrete("y", labels)])
        return s.Table(domain, np.c_[[5, 6], cells].astype(kind))["y"].tolist()

    assert table([0, 1], [1, 0]) == ["1", "0"]
    assert table([7, 3], [3, 7]) == ["3", "7"]
    with pytest.raises(s.DataError, match="labels or value indices"):
        table([1, 0], [0, 1])


DAYS = pandas.Series([1, None, 3])


def test_a_pandas_category_keeps_its_order(titanic):
    graded = titanic[:3].with_column(
        "x", pandas.Series(pandas.Categorical([3, None, 1], [3, 2, 1]))
    )
    assert graded.domain["x"].values == ("3", "2", "1")
    assert list(graded["x"]) == ["3", None, "1"]


def test_pandas_dates_make_a_meta(titanic):
    dated = titanic[:3].with_column("x", pandas.to_datetime(DAYS, unit="D", utc=True))
    assert names(dated.domain.metas) == ["x"]
    assert dated["x"][1] is None


def test_a_generator_makes_a_column(titanic):
    assert list(titanic[:3].with_column("x", (x * x for x in range(3)))["x"]) == [0, 1, 4]


@pytest.mark.parametrize(
    ("values", "message"),
    [(pandas.to_timedelta(DAYS, "D"), "durations"), (1, "a value for each row, not 1")],
)
def test_what_makes_no_column_is_refused(titanic, values, message):
    with pytest.raises(s.DataError, match=message):
        titanic[:3].with_column("x", values)
