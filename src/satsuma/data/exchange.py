"""The one step between the plain columns of files and frames, and a domain with its rows.

`Table` imports this when it is needed, because it loads pyarrow.
"""

from os import PathLike
from typing import Any

import numpy as np

from satsuma.arrays import Array
from satsuma.data.cells import Cells
from satsuma.data.domain import Domain, kind_of
from satsuma.data.frequencies import judged
from satsuma.data.matching import WORDS, causes_of, spellings_of
from satsuma.data.rows import Rows, checked_groups, checked_weights
from satsuma.data.variable import Continuous, Discrete, String, Variable
from satsuma.errors import DataError
from satsuma.files import Column, read_columns, to_frame, write_columns

# How a file describes groups, by the letter for their NumPy type.
_KINDS = {"f": "continuous", "i": "whole", "O": "string"}


def read(source: object, options: dict[str, Any]) -> tuple[Domain, Rows, str]:
    """The domain, the rows and the name of a data set, a file or a frame."""
    columns, name, guess = read_columns(source, options)
    size = len(columns[0].cells) if columns else 0
    weights = _weights_or_groups(columns, "weight", name)
    groups = _weights_or_groups(columns, "group", name)

    by_role: dict[str, list[Variable]] = {"feature": [], "class": [], "meta": []}
    stored = {}
    notes = {}
    for column in columns:
        if column.role in by_role:
            variable = _variable(column)
            by_role[column.role].append(variable)
            stored[variable] = column.cells
            notes.update(_notes_on(column))
    stored.update(notes)
    class_var = next(iter(by_role["class"]), None)
    domain = Domain(by_role["feature"], class_var, by_role["meta"])
    cells = Cells.from_columns(list(stored), list(stored.values()), size)
    rows = Rows(cells, weights, groups, guess=guess)
    ignored = [column.cells for column in columns if column.role == "ignore"]
    return domain, judged(domain, rows, ignored), name


def _variable(column: Column) -> Variable:
    if column.kind == "discrete":
        return Discrete(column.name, column.values, reason=column.reason, merged=column.merged)
    if column.kind == "continuous":
        return Continuous(column.name, reason=column.reason)
    return String(column.name, reason=column.reason)


def _notes_on(column: Column) -> dict[Variable, Array]:
    """What the reader lost of a column's text, for a model that has such labels."""
    notes: dict[Variable, Array] = {}
    words = column.lost.keys() & WORDS.keys()
    if words:
        causes = np.full(len(column.cells), -1, np.int8)
        for word in words:
            causes[column.lost[word]] = WORDS[word]
        notes[causes_of(column.name)] = causes
    if column.written is not None:
        notes[spellings_of(column.name)] = column.written
    return notes


def _weights_or_groups(columns: list[Column], role: str, name: str) -> Array | None:
    """The checked cells of the column with this role, if there is one."""
    column = next((column for column in columns if column.role == role), None)
    if column is None:
        return None
    cells = column.cells
    try:
        if role == "weight":  # a saved choice of rows may have only zeros
            return checked_weights(cells, len(cells)) if cells.any() else cells
        if column.kind == "discrete":
            cells = Discrete(column.name, column.values).labels(cells)
        elif column.kind == "whole":
            cells = cells.astype(np.int64)
        return checked_groups(cells, len(cells))
    except (ValueError, TypeError, OverflowError) as error:
        raise DataError(f"{name or 'The frame'}, column {column.name!r:.80}: {error}") from None


def _columns(domain: Domain, rows: Rows) -> list[Column]:
    """Everything in a table: weights, groups and metas, then the features, then the class."""
    columns = []
    if rows.weights is not None:
        columns.append(Column(_free_name("weight", domain), "continuous", "weight", rows.weights))
    if rows.groups is not None:
        name = _free_name(rows.guess.stored_name if rows.guess else "group", domain)
        columns.append(Column(name, _KINDS[rows.groups.dtype.kind], "group", rows.groups))
    columns += [_column(meta, "meta", rows) for meta in domain.metas]
    columns += [_column(feature, "feature", rows) for feature in domain.features]
    if domain.class_var is not None:
        columns.append(_column(domain.class_var, "class", rows))
    return columns


def _free_name(name: str, domain: Domain) -> str:
    while name in domain:
        name += "_"
    return name


def _column(variable: Variable, role: str, rows: Rows) -> Column:
    values = variable.values if isinstance(variable, Discrete) else ()
    return Column(variable.name, kind_of(variable), role, rows.column(variable), values)


def write(domain: Domain, rows: Rows, path: str | PathLike[str]) -> None:
    """See `Table.save`."""
    write_columns(_columns(domain, rows), path)


def to_pandas(domain: Domain, rows: Rows) -> Any:
    """See `Table.to_pandas`."""
    return to_frame(_columns(domain, rows))
