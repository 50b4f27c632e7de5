"""Arrow tables, both ways. Notes beside the columns keep their roles and values."""

import json
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from satsuma.errors import DataError
from satsuma.files.source import Arrow, Column, RawColumn, Source, text_array, to_numpy
from satsuma.labels import label_of
from satsuma.limits import check_limit
from satsuma.remarks import HOLDS_DATES, HOLDS_DURATIONS, HOLDS_TIMESTAMPS, NO_NAME

#: The format of what Satsuma adds to `.tab` and Parquet files.
TABLE_FORMAT = 1

# From here on, a float cannot hold every whole number.
_EXACT_IN_A_FLOAT = 2**53
# The Arrow types in which a column of each kind is written.
_HAS_NOTED_TYPE = {
    "continuous": pa.types.is_floating,
    "whole": pa.types.is_integer,
    "discrete": pa.types.is_dictionary,
    "string": lambda kind: "string" in str(kind) or pa.types.is_null(kind),
}


def arrow_cells(column: Column) -> Arrow:
    """A column's cells, with nulls for unknown."""
    if column.kind == "discrete":
        indices = pa.array(column.cells, mask=column.cells < 0)
        return pa.DictionaryArray.from_arrays(indices, text_array(column.values))
    if column.kind == "string":
        return text_array(column.cells)
    return pa.array(column.cells, from_pandas=True)


def notes_on(columns: list[Column], with_values: bool) -> dict[str, object]:
    """What an Arrow table or a frame would not keep by itself."""
    notes = {
        column.name: {
            "kind": column.kind,
            "role": None if column.role == "feature" else column.role,
            "values": list(column.values) if with_values else [],
        }
        for column in columns
    }
    return {"format": TABLE_FORMAT, "columns": notes}


def to_arrow(columns: list[Column]) -> pa.Table:
    """A table from which pyarrow and pandas both take the notes along."""
    metadata = {
        "satsuma": json.dumps(notes_on(columns, with_values=True)),
        # pandas copies attrs at every step, and its categories hold the values already.
        "PANDAS_ATTRS": json.dumps({"satsuma": notes_on(columns, with_values=False)}),
    }
    return pa.table({column.name: arrow_cells(column) for column in columns}, metadata=metadata)


def read_arrow(name: str, table: pa.Table) -> Source:
    """The columns of an Arrow table, with what Satsuma or pandas noted about them."""
    check_limit(name, "columns", table.num_columns)
    own_notes = _own_notes(table.schema, name)
    by_pandas = table.schema.pandas_metadata or {}
    index_names = by_pandas.get("index_columns", [])
    pandas_notes = {note.get("field_name"): note for note in by_pandas.get("columns", [])}
    columns = []
    for title, cells in zip(table.column_names, table.columns):
        if title in index_names and title.startswith("__index_level_"):  # an index with no name
            continue
        column = RawColumn(title or "unnamed", cells)
        if not title:
            column.reason = NO_NAME
        elif title in index_names:
            column.reason = ""
        if title in pandas_notes:
            _restore_pandas_type(column, pandas_notes[title], name)
        if title in own_notes:
            _restore_role_and_kind(column, own_notes[title], cells.type)
        columns.append(column)
    return Source(name, columns, declares_roles=list(own_notes) == table.column_names)


def _own_notes(schema: pa.Schema, name: str) -> dict[str, Any]:
    """Satsuma's note on each column, from wherever pyarrow or pandas has put them."""
    metadata = schema.metadata or {}
    frame_attrs = (schema.pandas_metadata or {}).get("attributes")
    frame_attrs = frame_attrs or json.loads(metadata.get(b"PANDAS_ATTRS", "{}"))
    notes = json.loads(metadata.get(b"satsuma", "null")) or frame_attrs.get("satsuma")
    if not notes:
        return {}
    if notes["format"] > TABLE_FORMAT:
        raise DataError(f"{name} was saved by a newer Satsuma. Upgrade to read it.")
    return dict(notes["columns"])


def _restore_role_and_kind(column: RawColumn, note: dict[str, Any], found: pa.DataType) -> None:
    column.role = note["role"] or "feature"
    # The user may have put something else in a frame's column since.
    if _HAS_NOTED_TYPE[note["kind"]](found):
        column.kind = note["kind"]
        column.values = tuple(note["values"])
        column.spelling = "exact"


def _restore_pandas_type(column: RawColumn, note: dict[str, str], where: str) -> None:
    """Parquet keeps only the numbers of pandas' categories, periods and intervals."""
    dtype = str(note["numpy_type"])
    if note["pandas_type"] == "categorical":
        column.kind = "discrete"
    elif dtype.startswith(("period[", "interval[")):
        try:
            from pandas.api.types import pandas_dtype
        except ImportError:
            raise DataError(f"{where}: {column.name!r} is a {dtype}. Install pandas.") from None
        values = pandas_dtype(dtype).__from_arrow__(column.cells)
        column.cells = pa.array(list(map(str, values)), pa.string(), mask=values.isna())
        if dtype.startswith("period"):
            column.kind = "string"
            column.reason = HOLDS_DATES


def simplify(column: RawColumn, source: Source) -> None:
    """Make the cells floats or text, and note what their Arrow type declared."""
    arrow_type = column.cells.type
    if pa.types.is_dictionary(arrow_type):
        _simplify_categories(column)
    elif pa.types.is_boolean(arrow_type):
        _simplify_truth_values(column)
    elif pa.types.is_temporal(arrow_type):
        _simplify_times(column)
    elif pa.types.is_integer(arrow_type) or pa.types.is_decimal(arrow_type):
        _simplify_exact_numbers(column)
    elif not pa.types.is_floating(arrow_type):
        try:
            column.cells = column.cells.cast(pa.string())
        except pa.ArrowException:
            fault = f"{arrow_type} is neither numbers nor text"
            remedy = f"Convert it, or pass ignore=[{column.name!r}]."
            raise source.error(f"{fault}. {remedy}", column) from None


def _simplify_categories(column: RawColumn) -> None:
    listed: list[str] = []
    chunks = []
    for chunk in column.cells.chunks:  # each may have a dictionary of its own
        labels = _labels(chunk.dictionary)
        listed += [label for label in labels if label is not None]
        chunks.append(text_array(labels).take(chunk.indices))
    column.cells = pa.chunked_array(chunks, pa.string())
    column.spelling = "exact"
    column.kind = column.kind or "discrete"
    column.values = column.values or tuple(dict.fromkeys(listed))


def _simplify_truth_values(column: RawColumn) -> None:
    if column.kind == "continuous":
        column.cells = pc.if_else(column.cells, 1.0, 0.0)
    else:
        column.cells = pc.if_else(column.cells, "True", "False")


def _simplify_times(column: RawColumn) -> None:
    reason = _remark_on_times(column.cells.type)
    if reason == HOLDS_DURATIONS:  # Arrow would show a bare number, or refuse
        column.cells = text_array(_labels(column.cells))
    column.cells = column.cells.cast(pa.string())
    if column.kind is None and column.role != "class":
        column.kind = "string"
        if column.role != "meta":
            column.reason = reason


def _remark_on_times(arrow_type: pa.DataType) -> str:
    if pa.types.is_duration(arrow_type) or pa.types.is_interval(arrow_type):
        return HOLDS_DURATIONS
    if pa.types.is_timestamp(arrow_type) and arrow_type.tz is None:
        return HOLDS_TIMESTAMPS
    return HOLDS_DATES


def _simplify_exact_numbers(column: RawColumn) -> None:
    exact = column.cells
    if pa.types.is_decimal(exact.type):  # through its digits, it becomes the nearest float
        exact = exact.cast(pa.string())
    numbers = exact.cast(pa.float64(), safe=False)
    if (abs(to_numpy(numbers)) >= _EXACT_IN_A_FLOAT).any():  # and so perhaps codes
        column.cells = exact.cast(pa.string())
        column.spelling = "exact"
    else:
        column.cells = numbers


def _labels(values: Arrow) -> list[str | None]:
    """The label for each value, with None for a null and for NaN."""
    return [
        None if value is None or value != value else label_of(value) for value in values.to_pylist()
    ]
