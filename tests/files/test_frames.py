import datetime
from decimal import Decimal

import numpy as np
import pandas
import polars
import pyarrow
import pytest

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


def test_large_whole_numbers_keep_every_digit():
    assert Table(pyarrow.table({"id": [2**60 + 1], "y": [1]})).column("id")[0] == str(2**60 + 1)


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
    assert row == ["(0, 3]", 1.5, 19.99]
    assert row["id"] == 1
    assert str(row["month"]).startswith("2020-01")
    assert str(row["wait"]).startswith("1 day")


def test_a_frames_unused_columns_do_not_matter_for_predicting(iris):
    frame = iris.to_pandas().assign(a=np.inf, b=[[1]] * 150, c=[1, "x"] * 75)
    assert NaiveLearner(iris)(frame).tolist() == NaiveLearner(iris)(iris).tolist()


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
    assert data.domain["x"].values == ("u", "v")
    assert data.column("x")[1] is None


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


def test_categories_of_float32_keep_their_short_spelling():
    doses = pandas.Series([0.1, 0.2, -999.9], dtype="float32").astype("category")
    data = Table(pandas.DataFrame({"dose": doses, "y": 1.5}), unknown=-999.9)
    assert data["dose"].tolist() == ["0.1", "0.2", None]


def test_a_column_of_dates_can_be_named_as_the_class():
    frame = pandas.DataFrame({"day": pandas.date_range("2024", periods=2), "x": 1.5})
    assert len(Table(frame, target="day").domain.class_var.values) == 2


@pytest.fixture
def frame():
    columns = pandas.DataFrame(COLUMNS, index=[7, 3, 5])
    return columns.astype({"size": pandas.CategoricalDtype(ORDER)})


def test_a_frame_keeps_its_values_and_the_order_of_its_categories(frame):
    data = Table(frame)
    assert data.domain["size"].values == tuple(ORDER)
    assert repr(data[0]) == "['small', 1.5, 'True', '2'] {'day': '2024-01-31'}"


def test_frames_of_all_kinds_agree(tmp_path, frame):
    data = Table(frame)
    by_polars = polars.DataFrame(COLUMNS, schema_overrides={"size": polars.Enum(ORDER)})
    frame.to_parquet(tmp_path / "a.parquet")
    assert_same(Table(by_polars), data)
    assert_same(Table(pyarrow.table(COLUMNS).to_reader(), types={"size": ORDER}), data)
    assert_same(Table(data.domain, frame), data)
    assert_same(Table(tmp_path / "a.parquet"), data)


def test_a_named_index_is_a_meta(frame):
    assert Table(frame.rename_axis("id")).domain.metas[-1].name == "id"


@pytest.fixture(params=["with weights and groups", "with unknowns"])
def data(request, zoo, heart):
    if request.param == "with unknowns":
        return heart
    return zoo.with_groups("name").with_weights(np.arange(101))


def test_to_pandas_gives_a_frame_that_reads_back(data):
    assert_same(Table(data.to_pandas()), data)


def test_a_classifier_takes_a_tables_frame_and_its_rows(data):
    frame = data.to_pandas()
    model = NaiveLearner(data)
    assert model(frame).tolist() == model(data).tolist()
    assert model(frame.iloc[87]) == model(data[87])


def test_an_edited_frame_keeps_its_class_and_gets_new_types(heart):
    edited = Table(heart.to_pandas().assign(extra=1.5, gender=np.arange(303) / 2)).domain
    assert edited.class_var == heart.domain.class_var
    assert edited["gender"] == Continuous("gender")


def test_a_number_among_texts_keeps_its_value():
    frame = pandas.DataFrame({"x": [1.125, "2,5", None, 3], "y": list("abab")})
    np.testing.assert_array_equal(Table(frame, decimal=",").column("x"), [1.125, 2.5, np.nan, 3])
    with pytest.raises(DataError, match="another decimal mark"):
        Table(frame)


PLAIN = {"x": [1.5, 2.5], "n": [2, 3], "y": ["a", "b"]}


@pytest.mark.parametrize(
    "odd",
    [
        pandas.DataFrame({**PLAIN, "odd": [1j, 2j]}),
        pandas.DataFrame({**PLAIN, "odd": [[1], {"a": b"\xff"}]}),
        polars.DataFrame(PLAIN).with_columns(odd=polars.Series([2**70, 3], dtype=polars.Int128)),
        polars.DataFrame(PLAIN).with_columns(odd=polars.Series([1j, [2]], dtype=polars.Object)),
        polars.DataFrame({**PLAIN, "odd": [["a"], ["b", "c"]]}),
        pyarrow.table({**PLAIN, "odd": [[1], [2, 3]]}),
    ],
)
@pytest.mark.parametrize("weights", [None, "n"])
def test_a_column_that_cannot_be_read_can_be_ignored(odd, weights):
    expected = Table(pandas.DataFrame(PLAIN), weights=weights)
    assert_same(Table(odd, ignore="Odd", weights=weights), expected)


def test_whole_numbers_too_long_for_arrow_keep_every_digit():
    assert Table(pandas.DataFrame({"hash": [2**70, 3], **PLAIN}))["hash"][0] == str(2**70)


@pytest.mark.parametrize("ignore", [(), "n"])
def test_a_stream_is_a_frame_whatever_its_methods_are_called(ignore):
    class Relation:
        columns = tuple(PLAIN)

        def with_columns(self, *columns, **named):
            raise ValueError("this is not Polars' method")

        def __arrow_c_stream__(self, requested_schema=None):
            return pyarrow.table(PLAIN).__arrow_c_stream__()

    assert_same(Table(Relation(), ignore=ignore), Table(pyarrow.table(PLAIN), ignore=ignore))


@pytest.mark.parametrize("step", [1, -1])
def test_a_column_that_mixes_days_and_times_keeps_the_hours(step):
    times = [datetime.date(2024, 1, 1), None, datetime.datetime(2024, 1, 1, 5)][::step]
    data = Table(pandas.DataFrame({"when": pandas.Series(times, dtype=object), "y": 1.5}))
    assert data["when"].tolist()[::step] == ["2024-01-01", None, "2024-01-01 05:00:00"]
    assert "dates" in data.describe()["when"]["why"]


def test_an_interval_of_months_is_set_aside():
    waits = pyarrow.array([(1, 2, 0), None], pyarrow.month_day_nano_interval())
    data = Table(pyarrow.table({"wait": waits, "y": [1.5, 2.5]}))
    assert data.describe()["wait"]["why"] == "it holds durations"


@pytest.mark.parametrize("order", [1, -1])
def test_times_with_different_offsets_keep_their_hours(order):
    texts = ["2024-01-01 10:00+01:00", None, "2024-07-01 10:00+02:00"][::order]
    times = [text and datetime.datetime.fromisoformat(text) for text in texts]
    data = Table(pandas.DataFrame({"t": times, "y": 0.5}))
    assert data.derive("h", "hour(t)")["h"][[0, 2]].tolist() == [10, 10]


def test_periods_are_read_from_a_column_of_objects():
    months = pandas.period_range("2024-11", periods=2, freq="M").astype(object)
    data = Table(pandas.DataFrame({"t": pandas.Series(months, dtype=object), "y": 0.5}))
    assert data["t"].tolist() == ["2024-11", "2024-12"]
