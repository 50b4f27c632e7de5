import contextlib
import datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas
import polars
import pyarrow
import pytest
from openpyxl.worksheet.formula import ArrayFormula
from pyarrow import parquet

from satsuma import Continuous, DataError, NaiveLearner, Table
from tests.tables import assert_same

COLUMNS = {
    "size": ["small", "big", None],
    "n": [1.5, None, 3.0],
    "ok": [True, False, True],
    "day": [datetime.date(2024, 1, 31)] * 3,
    "y": [2, 1, 2],
}
ORDER = ["small", "medium", "big"]


def test_frames_of_all_kinds_agree_and_keep_the_order_of_categories(tmp_path):
    frame = pandas.DataFrame(COLUMNS, index=[7, 3, 5]).astype(
        {"size": pandas.CategoricalDtype(ORDER)}
    )
    data = Table(frame)
    assert data.domain["size"].values == tuple(ORDER)
    assert repr(data[0]) == "['small', 1.5, 'True', '2'] {'day': '2024-01-31'}"
    assert_same(
        Table(polars.DataFrame(COLUMNS, schema_overrides={"size": polars.Enum(ORDER)})), data
    )
    assert_same(Table(pyarrow.table(COLUMNS).to_reader(), types={"size": ORDER}), data)
    assert_same(Table(data.domain, frame), data)
    frame.to_parquet(tmp_path / "a.parquet")
    assert_same(Table(tmp_path / "a.parquet"), data)
    assert Table(frame.rename_axis("id")).domain.metas[-1].name == "id"


def test_large_whole_numbers_keep_every_digit():
    assert Table(pyarrow.table({"id": [2**60 + 1], "y": [1]})).column("id")[0] == str(2**60 + 1)


def test_to_pandas_goes_back_and_a_classifier_takes_the_frame(zoo, heart):
    for data in (zoo.with_groups("name").with_weights(np.arange(101)), heart):
        frame, model = data.to_pandas(), NaiveLearner(data)
        assert_same(Table(frame), data)
        assert model(frame).tolist() == model(data).tolist() and model(frame.iloc[87]) == model(
            data[87]
        )
    edited = Table(frame.assign(extra=1.5, gender=np.arange(303) / 2)).domain
    assert edited.class_var == heart.domain.class_var and edited["gender"] == Continuous("gender")


def test_pandas_own_types_read_as_they_print():
    frame = pandas.DataFrame(
        {
            "id": [1, 2, 3],
            "bin": pandas.cut([1, 2, 5], [0, 3, 6]),
            "mixed": [1.5, "?", 2.5],
            "price": [Decimal("19.99")] * 3,
            "month": pandas.period_range("2020", periods=3, freq="M"),
            "wait": pandas.to_timedelta([1, 2, None], "D"),
        }
    )
    row = Table(frame.set_index("id"), target=False)[0]
    assert row == ["(0, 3]", 1.5, 19.99] and row["id"] == 1
    assert str(row["month"]).startswith("2020-01") and str(row["wait"]).startswith("1 day")


def test_a_frames_unused_columns_do_not_matter_for_predicting(iris):
    frame = iris.to_pandas().assign(a=np.inf, b=[[1]] * 150, c=[1, "x"] * 75)
    assert NaiveLearner(iris)(frame).tolist() == NaiveLearner(iris)(iris).tolist()


def test_a_workbooks_number_cells_are_never_read_as_thousands(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in (["x", "y"], [1.234, "a"], ["1,5", "b"]):
        book.active.append(row)
    book.create_sheet("secret", 0).sheet_state = "hidden"
    book["secret"]["A1"] = "a"
    book.save(path)
    assert Table(path, decimal=",").column("x").tolist() == [1.234, 1.5]
    with pytest.raises(DataError, match="another decimal mark"):
        Table(path)
    book["Sheet"]["A3"] = "=A2*2"
    book.save(path)
    with pytest.raises(DataError, match="never computed"):
        Table(path)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"a": [1j]}, "one type"),
        (
            {"a": pandas.array([[1]], pandas.ArrowDtype(pyarrow.list_(pyarrow.int8())))},
            "neither numbers nor text",
        ),
        ({"a": [1, np.inf]}, "row 1, column 'a'.*infinite"),
    ],
)
def test_a_bad_frame_is_named(columns, message):
    with pytest.raises(DataError, match=message):
        Table(pandas.DataFrame(columns))


def test_a_damaged_or_newer_parquet_file_is_refused(tmp_path, iris, read):
    iris.save(tmp_path / "a.parquet")
    content = (tmp_path / "a.parquet").read_bytes()
    for damaged in (content[:-9], content[:60] + b"\xff" * 8 + content[68:]):
        with pytest.raises(DataError, match="not a whole Parquet file"):
            read(damaged, "b.parquet")
    parquet.write_table(
        pyarrow.table({"a": [1]}, metadata={"satsuma": '{"format": 2}'}), tmp_path / "a.parquet"
    )
    with pytest.raises(DataError, match="newer"):
        Table(tmp_path / "a.parquet")


def test_a_workbook_reads_like_text(tmp_path, read):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    sheet = book.create_sheet("data")
    for row in (
        ["Title"],
        [],
        ["code", "n", "day", "y"],
        ["007", 0.1, datetime.date(2024, 1, 31), 1],
        [],
        ["12", "#N/A", None, 2],
    ):
        sheet.append(row)
    book.save(path)
    for options in ({}, {"sheet": "data"}, {"sheet": 1}):
        assert_same(Table(path, **options), read("code,n,day,y\n007,0.1,2024-01-31,1\n12,,,2\n"))
    with pytest.raises(ValueError, match="Did you mean 'data'"):
        Table(path, sheet="dta")
    with pytest.raises(DataError, match="not a whole .xlsx"):
        read(path.read_bytes()[:-30], "b.xlsx")
    book.active["A1"] = "Exported today"
    book.save(path)
    with pytest.raises(DataError, match="Choose among 'Sheet', 'data', as in sheet='data'"):
        Table(path)
    sheet["XFD1048576"] = 1
    book.save(path)
    with pytest.raises(DataError, match="cells in a sheet"):
        Table(path)


def test_pandas_own_types_stay_labels_through_parquet(tmp_path):
    frame = pandas.DataFrame(
        {
            "store": pandas.Categorical([7, 30, None]),
            "quarter": pandas.PeriodIndex(["2020Q1", None, "2020Q3"], freq="Q"),
            "band": pandas.interval_range(0, 3),
            "y": [1.5, 2.5, 3.5],
        }
    )
    frame.to_parquet(tmp_path / "a.parquet")
    data = Table(tmp_path / "a.parquet")
    assert repr(data[0]) == "['7', '(0, 1]', 1.5] {'quarter': '2020Q1'}"
    assert data.column("quarter")[1] is None
    assert_same(data, Table(frame))


@pytest.mark.parametrize("mark", [None, ",", "."])
def test_a_typed_column_is_never_parsed_as_text(mark):
    frame = pyarrow.table(
        {
            "price": [Decimal("1.250"), Decimal("19.990")],
            "listed": pyarrow.array([1.125, 2.5]).dictionary_encode(),
            "large": [2**60, 1],
            "ok": [True, False],
        }
    )
    types = dict.fromkeys(["listed", "large", "ok"], "continuous")
    data = Table(frame, decimal=mark, types=types, target=False)
    assert data.X.tolist() == [[1.25, 1.125, 2**60, 1], [19.99, 2.5, 1, 0]]


def test_a_null_among_a_dictionarys_values_is_unknown():
    column = pyarrow.array(["u", None, "v"]).dictionary_encode(null_encoding="encode")
    data = Table(pyarrow.table({"x": column}))
    assert data.domain["x"].values == ("u", "v") and data.column("x")[1] is None


def test_a_saved_table_keeps_its_roles_through_pyarrow_and_pandas(tmp_path, zoo):
    data, path = zoo.with_groups("name").with_weights(np.arange(101)), tmp_path / "a.parquet"
    data.save(path)
    assert_same(Table(parquet.read_table(path)), data)
    assert_same(Table(pandas.read_parquet(path)), data)
    assert polars.read_parquet(path)["weight"].to_list() == list(range(101))
    parquet.write_table(parquet.read_table(path)[:50], path)
    assert_same(Table(path), data[:50])
    data.to_pandas().to_parquet(path)
    assert_same(Table(path), data)


def test_a_saved_table_with_any_byte_damaged_is_refused_or_the_same(read, tmp_path):
    data, path = read("x,y\n1.5,a\n2.5,b\n").with_weights([2, 3]), tmp_path / "a.parquet"
    data.save(path)
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        with contextlib.suppress(DataError):
            assert_same(Table(path), data)


def test_a_number_among_texts_keeps_its_value():
    frame = pandas.DataFrame({"x": [1.125, "2,5", None, 3], "y": list("abab")})
    np.testing.assert_array_equal(Table(frame, decimal=",").column("x"), [1.125, 2.5, np.nan, 3])
    with pytest.raises(DataError, match="another decimal mark"):
        Table(frame)


def test_a_sparse_column_is_read():
    frame = pandas.DataFrame({"x": pandas.arrays.SparseArray([0, 1.5, 0]), "y": list("aba")})
    assert Table(frame).column("x").tolist() == [0, 1.5, 0]


def test_unknown_and_declared_values_match_float32():
    frame = pandas.DataFrame({"x": np.array([0.1, -999.9, 2.7], "float32"), "y": list("aba")})
    assert np.isnan(Table(frame, unknown=[-999.9])["x"]).tolist() == [False, True, False]
    declared = Table(frame, unknown=-999.9, types={"x": [2.7, 0.1]})
    assert declared.domain["x"].values == ("2.7", "0.1")
    assert declared["x"].tolist() == ["0.1", None, "2.7"]
    assert Table(frame)["x"].tolist() == frame["x"].tolist()


def test_a_column_that_arrow_cannot_hold_can_be_ignored():
    plain = {"x": [1.5, 2.5], "y": ["a", "b"]}
    for frame in (
        pandas.DataFrame({**plain, "odd": [1j, 2j]}),
        polars.DataFrame(plain).with_columns(odd=polars.Series([2**70, 3], dtype=polars.Int128)),
    ):
        assert_same(Table(frame, ignore="Odd"), Table(pandas.DataFrame(plain)))
    assert Table(pandas.DataFrame({"hash": [2**70, 3], **plain}))["hash"][0] == str(2**70)


@pytest.mark.parametrize("formula", ["=1+1", ArrayFormula("A3", "=SUM(A2:A2*2)")])
def test_only_the_read_sheets_uncomputed_formulas_are_refused(tmp_path, formula):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for sheet in (book.active, book.create_sheet("R&D")):
        for row in (["x", "y"], [1.057, "a"], [312, "b"]):
            sheet.append(row)
    book["R&D"]["A3"] = formula
    book.save(path)
    assert Table(path)["x"].tolist() == [1.057, 312]
    with pytest.raises(DataError, match="'R&D' has formulas that were never computed"):
        Table(path, sheet=1)


def test_categories_of_float32_keep_their_short_spelling():
    doses = pandas.Series([0.1, 0.2, -999.9], dtype="float32").astype("category")
    data = Table(pandas.DataFrame({"dose": doses, "y": 1.5}), unknown=-999.9)
    assert data["dose"].tolist() == ["0.1", "0.2", None]


def test_a_column_of_dates_can_be_named_as_the_class():
    frame = pandas.DataFrame({"day": pandas.date_range("2024", periods=2), "x": 1.5})
    assert len(Table(frame, target="day").domain.class_var.values) == 2
