import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from satsuma import Table
from tests.files.samples import metas, written

ROWS = np.arange(120)
CLASSES = np.repeat(["a", "b"], 60)
AMOUNTS = ROWS * 1.5
RANDOM = np.random.default_rng(0)
WITH_GAPS = np.sort(RANDOM.choice(180, 120, replace=False)) + 51
FAR_APART = np.sort(RANDOM.choice(10**5, 120, replace=False))

SET_ASIDE = [
    *((name, FAR_APART, AMOUNTS) for name in ("Id", "PassengerId", "ID_REF", "caseid", "index")),
    *((name, ROWS + 1, AMOUNTS) for name in ("S.No", "observation_number", "Unnamed: 0", "#")),
    *(
        (name, FAR_APART, AMOUNTS)
        for name in ("No.", "Nr", "key", "pid", "AccountNumber", "bib_no")
    ),
    *((name, ROWS + 1, AMOUNTS) for name in ("...1", "level_0", "Unnamed: 0.1", "instant")),
    ("Sample code number", RANDOM.permutation(FAR_APART), CLASSES),
    ("index", FAR_APART[::-1], AMOUNTS),
    ("rownames", WITH_GAPS, AMOUNTS),
    ("rownames", [*"ab"] * 60, AMOUNTS),
    ("no", RANDOM.permutation(120), AMOUNTS),
    ("patient_id", ROWS // 6, CLASSES),
    ("Subject", [f"s{at // 6}" for at in ROWS], CLASSES),
    ("id", [*map(str, FAR_APART[1:]), "17b"], CLASSES),
    ("flower", ROWS, CLASSES),
    ("flower", WITH_GAPS, CLASSES),
    ("surname", [f"Name {chr(200 + at // 3)}x{at // 3}" for at in ROWS], CLASSES),
    ("month", [f"2024-{at % 12 + 1:02}" for at in ROWS], AMOUNTS),
    ("month", [f"{at % 12 + 1:02}.2020" for at in ROWS], AMOUNTS),
    ("day", 20240101 + ROWS % 5, AMOUNTS),
    ("clock", [f"{8 + at % 3}:30" for at in ROWS], CLASSES),
    ("stamp", ["2021-03-01 08:15:00 UTC"] * 120, CLASSES),
    *(
        ("when", pandas.date_range("2021", periods=4, freq="MS").repeat(30).strftime(x), CLASSES)
        for x in ("%F %T EST", "%a %b %d %T +0000 %Y", "%YM%m", "%Y_%m", "%Y年%m月%d日")
    ),
]
KEPT = [
    *((name, ROWS + 1, AMOUNTS) for name in ("t", "paid", "LIPID", "Fatty.Acid", "rank")),
    *((name, ROWS + 20, CLASSES) for name in ("age", "Year", "dose_mg", "experience")),
    ("education-num", ROWS % 16 + 1, CLASSES),
    ("postal code", ROWS % 16 + 1001, CLASSES),
    *(
        (name, FAR_APART, CLASSES)
        for name in ("salary", "LOAN", "NO", "Reynolds number", "price index")
    ),
    ("number", FAR_APART[::-1], AMOUNTS),
    ("visits", ROWS // 4, CLASSES),
    ("trial", ROWS % 30, CLASSES),
    ("shop_id", ROWS % 4 + 2, CLASSES),
    ("ID", ROWS / 8, AMOUNTS),
    ("subject", [f"{letter}ology" for letter in "bcdfghjklmnp"] * 10, CLASSES),
    ("month", ["Jan", "May", "Sep"] * 40, AMOUNTS),
    ("band", ["10-14", "15-19", "1:100"] * 40, AMOUNTS),
    ("band", ["2_11-20", "3_21-50"] * 60, AMOUNTS),
    ("rate", (11950 + ROWS) / 10_000, AMOUNTS),
    ("pay", [32000, 42000, 52000] * 40, AMOUNTS),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "cells", "y", "is_meta"),
    [*((*case, True) for case in SET_ASIDE), *((*case, False) for case in KEPT)],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ids_names_and_times_are_set_aside_and_nothing_else(read, name, cells, y, is_meta):
    frame = pandas.DataFrame({name: cells, "y": y})
    for data in (read(frame.to_csv(index=False)), Table(frame)):
        assert [meta.name for meta in data.domain.metas if meta._reason] == [name] * is_meta
        assert data.domain.class_var.name == "y"


@pytest.mark.slow
@given(st.sampled_from(SET_ASIDE + KEPT), st.sampled_from(ROWS), st.sampled_from(ROWS))
def test_one_repeated_or_missing_row_changes_no_role(case, row, place):
    frame = pandas.DataFrame({case[0]: case[1], "y": case[2]})
    choices = (ROWS, np.delete(ROWS, row), np.insert(ROWS, place, row))
    assert len({len(Table(frame.iloc[rows]).domain.metas) for rows in choices}) == 1


def test_a_month_that_is_written_like_a_number_keeps_its_spelling(read):
    assert read("month,y\n01.2020,a\n10.2020,b\n")["month"].tolist() == ["01.2020", "10.2020"]


def test_a_frame_without_rows_is_read():
    frame = pandas.DataFrame({"a": [1], "b": [1], "y": pandas.Categorical(["u"])})
    assert len(Table(frame[:0]).domain.features) == 2


FRAME = pandas.DataFrame({"k": [5, 6], "day": pandas.date_range("2024", periods=2), "y": 1.5})


@pytest.mark.parametrize(
    "make",
    [
        lambda read: Table(FRAME.set_index("k"), metas="day"),
        lambda read: Table(FRAME, metas=True),
        lambda read: read(",rownames,y\n1,2,a\n", metas=["column 1", "rownames"]),
        lambda read: read("c#a,c#b\n1,2\n", target="a"),
        lambda read: read("@attribute s string\n@attribute y real\n@data\na,1\n", "a.arff"),
    ],
)
def test_only_a_guess_has_a_reason(read, make):
    assert {meta._reason for meta in make(read).domain.metas} == {""}


def beside_a_feature(name, counter, classes):
    rows = np.arange(len(counter))
    return written(**{name: counter}, x=np.sin(rows), y=classes[: len(rows)])


@pytest.mark.parametrize("name", ["编号", "Номер", "nummer"])
@pytest.mark.parametrize("size", [5, 17, 19, 20, 40])
@pytest.mark.parametrize("start", [0, 1, 101])
def test_a_first_column_that_counts_the_rows_is_set_aside_in_any_language(read, name, size, start):
    assert metas(read(beside_a_feature(name, start + np.arange(size), CLASSES))) == [name]


def test_a_short_count_with_a_missing_row_is_set_aside(read):
    assert metas(read(beside_a_feature("编号", [1, 2, 3, 5, 6, 7, 8], CLASSES))) == ["编号"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [("age", range(20, 30)), ("day", range(1, 15)), ("rooms", [1, 2, 3, 4, 6, 9]), ("n", range(4))],
)
def test_a_short_scale_stays_a_feature(read, name, cells):
    assert metas(read(beside_a_feature(name, cells, CLASSES))) == []


def test_a_short_count_that_is_the_only_feature_stays(read):
    assert metas(read(written(x=range(1, 9), y=[*"aaaabbbb"]))) == []


def test_a_short_count_after_another_feature_stays(read):
    assert metas(read(written(x=np.sin(range(8)), n=range(1, 9), y=[*"aaaabbbb"]))) == []


@pytest.mark.parametrize("size", [8, 40])
def test_a_count_stays_in_regression_and_is_described_as_one(read, size):
    data = read(beside_a_feature("编号", range(1, size + 1), AMOUNTS))
    assert metas(data) == []
    assert "'编号' is a feature, but it counts the rows" in str(data.describe())


def test_years_are_not_said_to_count_the_rows(read):
    assert "counts" not in str(
        read(beside_a_feature("year", range(1990, 2020), AMOUNTS)).describe()
    )
