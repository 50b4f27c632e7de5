"""Data frames, which come and go as Arrow tables."""

import json
import sys
from datetime import datetime
from typing import Any

import pyarrow as pa

from satsuma.errors import DataError
from satsuma.files.arrow import notes_on, read_arrow, to_arrow
from satsuma.files.options import Options
from satsuma.files.source import Column, Source, as_text
from satsuma.labels import label_of, name_key

# What pandas calls the columns of objects that Arrow may refuse. Integers may be too long for it.
_MIXED_OBJECTS = ("mixed", "mixed-integer", "integer", "period")


def to_frame(columns: list[Column]) -> Any:
    """A pandas frame, with the notes in its `attrs`."""
    frame = to_arrow(columns).to_pandas()
    frame.attrs["satsuma"] = notes_on(columns, with_values=False)
    return frame


def read_frame(frame: Any, options: Options) -> Source:
    """The columns of anything that offers Arrow's stream interface."""
    try:
        if _is_frame_of("pandas", frame):
            table = _from_pandas(frame, options)
        elif _is_frame_of("polars", frame):
            table = _from_polars(frame, options)
        else:
            table = pa.table(frame)
    except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
        causes = "; ".join(map(str, error.args))
        raise DataError(
            f"The frame cannot be read: {causes:.300}. "
            "Give each column its own name and values of one type, or leave it out with ignore=."
        ) from None
    return read_arrow("The frame", table)


def _is_frame_of(library: str, frame: object) -> bool:
    """Whether this is the library's DataFrame. It cannot be if the library was never imported."""
    return isinstance(frame, getattr(sys.modules.get(library), "DataFrame", ()))


def _stand_in(column: Any, may_have_weights: bool) -> list[str]:
    """Text in place of an ignored column, which Arrow may be unable to hold.

    Only beside weights does it matter which rows differ: they may be cells of a frequency table.
    """
    if may_have_weights:
        return list(map(ascii, column.to_list()))
    return [""] * len(column)


def _from_polars(frame: Any, options: Options) -> pa.Table:
    from polars import Series

    ignored = set(map(name_key, options.ignore))
    stand_ins = [
        Series(name, _stand_in(frame[name], options.weights is not None))
        for name in frame.columns
        if name_key(name) in ignored
    ]
    return pa.table(frame.with_columns(stand_ins))


def _from_pandas(frame: Any, options: Options) -> pa.Table:
    """An Arrow table, with text for what Arrow would refuse or would show by its inner numbers."""
    from pandas import SparseDtype

    notes = frame.attrs.get("satsuma")
    ignored = set(map(name_key, options.ignore))
    may_have_weights = options.weights is not None or bool(notes)
    frame = frame.copy(deep=False)
    frame.attrs = {}
    for at, (name, column) in enumerate(frame.items()):
        if name_key(label_of(name)) in ignored:
            frame.isetitem(at, _stand_in(column, may_have_weights))
        elif column.dtype == "category":
            labels = list(map(label_of, column.cat.categories.array))  # which keeps float32 short
            frame.isetitem(at, column.cat.rename_categories(labels))
        elif column.dtype == object and _is_mixed(column):
            texts = as_text(column.tolist(), options.decimal)
            frame.isetitem(at, column.where(column.isna(), texts))
        elif isinstance(column.dtype, SparseDtype):
            frame.isetitem(at, column.sparse.to_dense())
    table = pa.Table.from_pandas(frame, preserve_index=any(frame.index.names))
    return table.replace_schema_metadata({**table.schema.metadata, "satsuma": json.dumps(notes)})


def _is_mixed(column: Any) -> bool:
    """Whether Arrow, which takes the type of the first object, may refuse or cut the others."""
    from pandas.api.types import infer_dtype

    inferred = infer_dtype(column)
    if inferred == "date":  # to pandas, a time is a day too
        return len(set(map(type, column.dropna().to_numpy()))) > 1
    if inferred == "datetime":  # Arrow would move all of them to the time zone of the first
        return len(set(map(datetime.utcoffset, column.dropna().to_numpy()))) > 1
    return inferred in _MIXED_OBJECTS
