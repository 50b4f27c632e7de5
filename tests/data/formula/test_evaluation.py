import math
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma import Continuous, DataError, Discrete, Domain, String, Table

FEATURES = [
    Continuous("x"),
    Continuous("z"),
    Discrete("colour", ["red", "green"]),
    Discrete("flag", [0, 1]),
    Discrete("paid", ["FALSE", "TRUE"]),
]
DATA = Table(
    Domain(FEATURES, None, [String("note")]),
    [
        [4, 0, "red", 1, "TRUE", " Good tea? "],
        [0, 2, "green", 0, "FALSE", "red"],
        [None, 1, None, None, None, None],
    ],
)


def derived(formula, data=DATA):
    return [row["new"].native() for row in data.derive("new", formula)]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("x", [4, 0, None]),
        ("+x ** 0", [1, 1, None]),
        ("max(x, z, 1)", [4, 2, None]),
        ("0 < x <= 4", ["True", "False", None]),
        ("z == 0 and x > 1", ["True", "False", None]),
        ("z == 1 or not x", ["False", "True", None]),
        ("x in [4, -1]", ["True", "False", None]),
        ("'RED' != colour", ["False", "True", None]),
        ("colour not in ('red',)", ["False", "True", None]),
        ("note == colour", ["False", "False", None]),
        ("note == 'red'", ["False", "True", None]),
        ("flag == 1", ["True", "False", None]),
        ("flag == True", ["True", "False", None]),
        ("flag * 3 + paid", [4, 0, None]),
        ("flag and paid", ["True", "False", None]),
        ("paid == 'true'", ["True", "False", None]),
        ("paid == flag", ["True", "True", None]),
        ("(x > 1) + (z > 1)", [1, 1, None]),
        ("unknown(x)", ["False", "False", "True"]),
        ("unknown(colour) and unknown(note) and unknown(paid)", ["False", "False", "True"]),
        ("length(note)", [9, 3, None]),
        ("length(colour)", [3, 5, None]),
        ("contains(note, 'good TEA')", ["True", "False", None]),
        ("contains(note, '?')", ["True", "False", None]),
        ("colour", ["red", "green", None]),
        ("colour if x else 'none'", ["red", "none", None]),
        ("'a' if z > 1 else 'b' if z else None", [None, "a", "b"]),
        ("z if unknown(x) else x", [4, 0, 1]),
        ("z if x > 1 else -z", [0, -2, None]),
        ("flag if z else 7", [7, 0, None]),
        ("paid if z else x > 9", ["False", "False", None]),
        ("None if z else x", [4, None, None]),
        ("x / z if z != 0 else -1", [-1, 0, None]),
        ("(1 / x if x else 1 / z) if z != 1 else 5", [0.25, 0.5, 5]),
        ("(colour if z else 'grey') == 'grey'", ["True", "False", None]),
    ],
)
def test_a_formula_gives_its_value_and_unknown_for_an_unknown_input(formula, expected):
    assert derived(formula) == expected


@pytest.mark.parametrize(
    "formula",
    [
        "log(x)",
        "1 / x",
        "1 // x",
        "1 % x",
        "sqrt(x - 1)",
        "x ** -1",
        "(x - 1) ** 0.5",
        "exp(1000 - 1000 * x)",
        "1 / (1 / x)",
        "log(x) < 3",
        "min(1 / x, 3)",
        "1 if log(x) else 2",
    ],
)
def test_an_undefined_value_is_refused_even_if_a_later_operation_would_hide_it(formula):
    with pytest.raises(DataError, match="undefined in row 1,.* else None"):
        derived(formula)


@pytest.mark.parametrize(
    "formula", ["log(x)", "z / x", "sqrt(x - 1)", "log1p(x - 1)", "1 / (x > 1)"]
)
def test_the_remedy_for_an_undefined_value_works_as_it_is_printed(formula):
    with pytest.raises(DataError) as caught:
        derived(formula)
    remedy = str(caught.value).partition("unknown: ")[2].partition("None)")[0] + "None)"
    assert derived(remedy)[1:] == [None, None]


def test_a_formula_changes_no_column_that_it_reads():
    assert derived("(flag + 1) * flag - x + x") == [2, 0, None]
    np.testing.assert_equal(DATA["x"], [4, 0, np.nan])


def test_labels_that_differ_only_by_case_stay_apart_if_both_are_listed():
    genes = [Discrete(name, ["Aa", "AA"]) for name in ("mother", "father")]
    data = Table(Domain(genes, None), [["Aa", "AA"], ["AA", "AA"]])
    assert derived("mother == father", data) == ["False", "True"]
    assert derived("mother == 'Aa'", data) == ["True", "False"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [("note", "Text cannot"), ("note + 1", "holds text"), ("note == 'rde'", "mean 'red'")],
)
def test_a_misuse_of_text_is_refused(formula, message):
    with pytest.raises(DataError, match=message):
        derived(formula)


def test_a_label_of_a_text_column_may_be_missing_from_some_of_its_rows():
    assert derived("note == 'red'", DATA[:1]) == ["False"]


def _combined(parts):
    operator = st.sampled_from(["+", "-", "*", "/", "//", "%", "<", ">=", "==", "!="])
    function = st.sampled_from(["log", "log1p", "sqrt", "abs", "sin", "cos", "-", "not "])
    return st.one_of(
        st.builds("({} {} {})".format, parts, operator, parts),
        st.builds("({}({}))".format, function, parts),
        st.builds("{}({}, {})".format, st.sampled_from(["min", "max"]), parts, parts),
        st.builds("({} if {} else {})".format, parts, parts, parts),
    )


FORMULAS = st.recursive(st.sampled_from(["x", "z", "0.0", "2.5"]), _combined, max_leaves=8)


@given(FORMULAS, st.integers(-2, 3), st.integers(-2, 3))
def test_a_formula_agrees_with_python_and_is_undefined_where_python_fails(formula, x, z):
    formula = f"x + {formula}"
    data = Table(Domain(FEATURES[:2], None), [[x, z]])
    try:
        expected = eval(formula, vars(math) | {"x": float(x), "z": float(z)})
    except (ValueError, ZeroDivisionError):
        with pytest.raises(DataError, match="undefined in row 0"):
            derived(formula, data)
    else:
        assert derived(formula, data) == [pytest.approx(expected)]


@given(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)))
def test_the_parts_of_a_date_are_those_of_datetime(moment):
    data = Table(Domain([], None, [String("t")]), [[str(moment)], [None], ["NA"]])
    expected = {
        "year": moment.year,
        "month": moment.month,
        "day": moment.day,
        "weekday": moment.isoweekday(),
        "day_of_year": moment.timetuple().tm_yday,
        "hour": moment.hour,
        "days": pytest.approx((moment - datetime(1970, 1, 1)).total_seconds() / 86400),
    }
    for function, value in expected.items():
        assert derived(f"{function}(t)", data) == [value, None, None]


def test_hours_are_as_written_and_days_are_the_time_that_passed():
    data = Table(Domain([], None, [String("t")]), [["2024-01-02 00:00+06:00"]])
    assert derived("hour(t) + day(t)", data) == [2]
    assert derived("days(t) - days('2024-01-01')", data) == [0.75]


def test_a_label_matches_every_spelling_in_a_column_of_text():
    data = Table(Domain([], None, [String("city")]), [["Rome"], ["ROME"], ["Oslo"]])
    assert derived("city == 'rome'", data) == ["True", "True", "False"]


@given(FORMULAS.filter(lambda formula: "x" in formula.replace("max", "") and " if " not in formula))
def test_no_operation_hides_an_unknown_input(formula):
    data = Table(Domain(FEATURES[:2], None), [[None, 2], [None, None]])
    try:
        assert derived(formula, data) == [None, None]
    except DataError as error:  # another part of the formula, in the row where z is known
        assert "undefined in row 0" in str(error)
