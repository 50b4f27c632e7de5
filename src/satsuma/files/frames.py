"""Data frames, which come and go as Arrow tables."""

import json
import sys
from typing import Any

import pyarrow as pa

from satsuma.errors import DataError
from satsuma.files.arrow import notes_on, read_arrow, to_arrow
from satsuma.files.options import Options
from satsuma.files.source import Column, Source, as_text
from satsuma.labels import label_of, name_key

# What pandas calls the columns of objects that Arrow may refuse. Integers may be too long for it.
_MIXED_OBJECTS = ("mixed", "mixed-integer", "integer")


def to_frame(columns: list[Column]) -> Any:
    """A pandas frame, with the notes in its `attrs`."""
    frame = to_arrow(columns).to_pandas()
    frame.attrs["satsuma"] = notes_on(columns, with_values=False)
    return frame


def read_frame(frame: Any, options: Options) -> Source:
    """The columns of anything that offers Arrow's stream interface."""
    # Ignored columns are emptied first, because Arrow may be unable to hold them.
    ignored = set(map(name_key, options.ignore))
    try:
        if _is_frame_of("pandas", frame):
            table = _from_pandas(frame, ignored, options.decimal)
        elif hasattr(frame, "with_columns"):
            table = _from_polars(frame, ignored)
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


def _from_polars(frame: Any, ignored: set[str]) -> pa.Table:
    emptied = {name: None for name in frame.columns if name_key(name) in ignored}
    return pa.table(frame.with_columns(**emptied))


def _from_pandas(frame: Any, ignored: set[str], decimal: str | None) -> pa.Table:
    """An Arrow table, with text for what Arrow would refuse or would show by its inner numbers."""
    from pandas import SparseDtype
    from pandas.api.types import infer_dtype

    notes = frame.attrs.get("satsuma")
    frame = frame.copy(deep=False)
    frame.attrs = {}
    for at, (name, column) in enumerate(frame.items()):
        if name_key(label_of(name)) in ignored:
            frame.isetitem(at, float("nan"))
        elif column.dtype == "category":
            labels = list(map(label_of, column.cat.categories.array))  # which keeps float32 short
            frame.isetitem(at, column.cat.rename_categories(labels))
        elif column.dtype == object and infer_dtype(column) in _MIXED_OBJECTS:
            texts = as_text(column.tolist(), decimal)
            frame.isetitem(at, column.where(column.isna(), texts))
        elif isinstance(column.dtype, SparseDtype):
            frame.isetitem(at, column.sparse.to_dense())
    table = pa.Table.from_pandas(frame, preserve_index=any(frame.index.names))
    return table.replace_schema_metadata({**table.schema.metadata, "satsuma": json.dumps(notes)})
