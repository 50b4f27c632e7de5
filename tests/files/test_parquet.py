import contextlib

import numpy as np
import pandas
import polars
import pyarrow
import pytest
from pyarrow import parquet

from satsuma import DataError, Table
from tests.tables import assert_same


def test_a_truncated_or_overwritten_file_is_refused(tmp_path, iris, read):
    iris.save(tmp_path / "a.parquet")
    content = (tmp_path / "a.parquet").read_bytes()
    for damaged in (content[:-9], content[:60] + b"\xff" * 8 + content[68:]):
        with pytest.raises(DataError, match="not a whole Parquet file"):
            read(damaged, "b.parquet")


def test_a_file_of_a_newer_format_is_refused(tmp_path):
    table = pyarrow.table({"a": [1]}, metadata={"satsuma": '{"format": 2}'})
    parquet.write_table(table, tmp_path / "a.parquet")
    with pytest.raises(DataError, match="newer"):
        Table(tmp_path / "a.parquet")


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


def test_a_saved_table_keeps_its_roles_through_pyarrow_and_pandas(tmp_path, zoo):
    data = zoo.with_groups("name").with_weights(np.arange(101))
    path = tmp_path / "a.parquet"
    data.save(path)
    assert_same(Table(parquet.read_table(path)), data)
    assert_same(Table(pandas.read_parquet(path)), data)
    assert polars.read_parquet(path)["weight"].to_list() == list(range(101))
    parquet.write_table(parquet.read_table(path)[:50], path)
    assert_same(Table(path), data[:50])
    data.to_pandas().to_parquet(path)
    assert_same(Table(path), data)


@pytest.mark.slow
def test_a_saved_table_with_any_byte_damaged_is_refused_or_the_same(read, tmp_path):
    data = read("x,y\n1.5,a\n2.5,b\n").with_weights([2, 3])
    path = tmp_path / "a.parquet"
    data.save(path)
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
        with contextlib.suppress(DataError):
            assert_same(Table(path), data)
