"""Frames and Arrow tables, both ways. Notes beside the columns keep their roles and values."""

import json
import sys
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from satsuma.errors import DataError
from satsuma.files.options import Options
from satsuma.files.roles import HOLDS_DATES
from satsuma.files.source import Arrow, Column, RawColumn, Source, as_text, text_array, to_numpy
from satsuma.labels import label_of, name_key
from satsuma.limits import check_limit

#: The format of what Satsuma adds to `.tab` and Parquet files.
TABLE_FORMAT = 1

_NOTED_TYPES = {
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


def _notes(columns: list[Column], with_values: bool) -> dict[str, object]:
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
    # pandas copies attrs at every step, and its categories hold the values already.
    metadata = {
        "satsuma": json.dumps(_notes(columns, with_values=True)),
        "PANDAS_ATTRS": json.dumps({"satsuma": _notes(columns, with_values=False)}),
    }
    return pa.table({column.name: arrow_cells(column) for column in columns}, metadata=metadata)


def to_frame(columns: list[Column]) -> Any:
    """A pandas frame, with the notes in its `attrs`."""
    frame = to_arrow(columns).to_pandas()
    frame.attrs["satsuma"] = _notes(columns, with_values=False)
    return frame


def _from_pandas(frame: Any, ignored: set[str], decimal: str | None) -> pa.Table:
    """An Arrow table, with text for what Arrow would refuse or would show by its inner numbers."""
    from pandas import SparseDtype
    from pandas.api.types import infer_dtype

    frame = frame.copy(deep=False)
    notes, frame.attrs = frame.attrs.get("satsuma"), {}
    for at, (name, column) in enumerate(frame.items()):
        if name_key(label_of(name)) in ignored:
            frame.isetitem(at, float("nan"))
        elif column.dtype == "category":
            labels = list(map(label_of, column.cat.categories.array))  # which keeps float32 short
            frame.isetitem(at, column.cat.rename_categories(labels))
        elif column.dtype == object and infer_dtype(column) in (
            "mixed",
            "mixed-integer",
            "integer",
        ):
            frame.isetitem(at, column.where(column.isna(), as_text(column.tolist(), decimal)))
        elif isinstance(column.dtype, SparseDtype):
            frame.isetitem(at, column.sparse.to_dense())
    table = pa.Table.from_pandas(frame, preserve_index=any(frame.index.names))
    return table.replace_schema_metadata({**table.schema.metadata, "satsuma": json.dumps(notes)})


def read_frame(frame: Any, options: Options) -> Source:
    """The columns of anything that offers Arrow's stream interface."""
    is_pandas = isinstance(frame, getattr(sys.modules.get("pandas"), "DataFrame", ()))
    ignored = set(map(name_key, options.ignore))  # these are emptied: Arrow may not hold them
    try:
        if hasattr(frame, "with_columns"):  # Polars
            frame = frame.with_columns(**{x: None for x in frame.columns if name_key(x) in ignored})
        table = _from_pandas(frame, ignored, options.decimal) if is_pandas else pa.table(frame)
    except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
        raise DataError(
            f"The frame cannot be read: {'; '.join(map(str, error.args))[:300]}. "
            "Give each column its own name and values of one type, or leave it out with ignore=."
        ) from None
    return read_arrow("The frame", table)


def read_arrow(name: str, table: pa.Table) -> Source:
    """The columns of an Arrow table, with what Satsuma or pandas noted about them."""
    check_limit(name, "columns", table.num_columns)
    metadata, by_pandas = table.schema.metadata or {}, table.schema.pandas_metadata or {}
    in_attrs = by_pandas.get("attributes") or json.loads(metadata.get(b"PANDAS_ATTRS", "{}"))
    notes = json.loads(metadata.get(b"satsuma", "null")) or in_attrs.get("satsuma")
    if notes and notes["format"] > TABLE_FORMAT:
        raise DataError(f"{name} was saved by a newer Satsuma. Upgrade to read it.")
    noted, index = notes["columns"] if notes else {}, by_pandas.get("index_columns", [])
    pandas_types = {x.get("field_name"): x for x in by_pandas.get("columns", [])}
    columns = []
    for title, cells in zip(table.column_names, table.columns):
        if title in index and title.startswith("__index_level_"):
            continue
        column = RawColumn(title or "unnamed", cells)
        if title in index or not title:
            column.reason = "" if title else "it has no name"
        if title in pandas_types:
            _restore_pandas_type(column, pandas_types[title], name)
        if note := noted.get(title):
            column.role = note["role"] or "feature"
            # The user may have put something else in a frame's column since.
            if _NOTED_TYPES[note["kind"]](cells.type):
                column.kind, column.values = note["kind"], tuple(note["values"])
                column.spelling = "exact"
        columns.append(column)
    return Source(name, columns, declares_roles=list(noted) == table.column_names)


def _restore_pandas_type(column: RawColumn, note: dict[str, str], where: str) -> None:
    """Parquet keeps only the numbers of pandas' categories, periods and intervals."""
    if note["pandas_type"] == "categorical":
        column.kind = "discrete"
    elif (dtype := str(note["numpy_type"])).startswith(("period[", "interval[")):
        try:
            from pandas.api.types import pandas_dtype
        except ImportError:
            raise DataError(f"{where}: {column.name!r} is a {dtype}. Install pandas.") from None
        values = pandas_dtype(dtype).__from_arrow__(column.cells)
        column.cells = pa.array(list(map(str, values)), pa.string(), mask=values.isna())
        if dtype.startswith("period"):
            column.kind, column.reason = "string", HOLDS_DATES


def simplify(column: RawColumn, source: Source) -> None:
    """Make the cells floats or text, and note what their Arrow type declared."""
    cells, kind = column.cells, column.cells.type
    if pa.types.is_dictionary(kind):
        lists = [list(map(_label, chunk.dictionary.to_pylist())) for chunk in cells.chunks]
        parts = [text_array(x).take(chunk.indices) for x, chunk in zip(lists, cells.chunks)]
        cells, column.spelling = pa.chunked_array(parts, pa.string()), "exact"
        listed = dict.fromkeys(x for part in lists for x in part if x is not None)
        column.kind, column.values = column.kind or "discrete", column.values or tuple(listed)
    elif pa.types.is_boolean(kind):
        yes, no = (1.0, 0.0) if column.kind == "continuous" else ("True", "False")
        cells = pc.if_else(cells, yes, no)
    elif pa.types.is_temporal(kind):
        if pa.types.is_duration(kind):
            cells = text_array(list(map(_label, cells.to_pylist())))
        cells = cells.cast(pa.string())
        if column.kind is None and column.role != "class":
            column.kind = "string"
            column.reason = column.reason if column.role == "meta" else HOLDS_DATES
    elif pa.types.is_integer(kind) or pa.types.is_decimal(kind):
        # Through its digits, a decimal becomes the nearest float.
        exact = cells.cast(pa.string()) if pa.types.is_decimal(kind) else cells
        numbers = exact.cast(pa.float64(), safe=False)
        if (abs(to_numpy(numbers)) >= 2**53).any():  # too long for a float, and so perhaps codes
            cells, column.spelling = exact.cast(pa.string()), "exact"
        else:
            cells = numbers
    elif not pa.types.is_floating(kind):
        try:
            cells = cells.cast(pa.string())
        except pa.ArrowException:
            remedy = f"Convert it, or pass ignore=[{column.name!r}]."
            raise source.error(f"{kind} is neither numbers nor text. {remedy}", column) from None
    column.cells = cells


def _label(value: object) -> str | None:
    return None if value is None or value != value else label_of(value)
