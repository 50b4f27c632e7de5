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


def read(source: object, options: dict[str, Any]) -> tuple[Domain, Rows, str]:
    """The domain, the rows and the name of a data set, a file or a frame."""
    columns, name = read_columns(source, options)
    size = len(columns[0].cells) if columns else 0
    extras = {x.role: _checked(x, name) for x in columns if x.role in ("weight", "group")}
    columns = [column for column in columns if column.role not in extras]
    variables = list(map(_variable, columns))
    features, classes, metas = (
        [variable for variable, column in zip(variables, columns) if column.role == role]
        for role in ("feature", "class", "meta")
    )
    stored = {variable: column.cells for variable, column in zip(variables, columns)}
    for column in columns:
        for word in column.lost.keys() & WORDS.keys():
            causes = stored.setdefault(causes_of(column.name), np.full(size, -1, np.int8))
            causes[column.lost[word]] = WORDS[word]
        if column.written is not None:
            stored[spellings_of(column.name)] = column.written
    cells = Cells.from_columns(list(stored), list(stored.values()), size)
    domain = Domain(features, classes[0] if classes else None, metas)
    return domain, judged(domain, Rows(cells, extras.get("weight"), extras.get("group"))), name


def _variable(column: Column) -> Variable:
    if column.kind == "discrete":
        return Discrete(column.name, column.values, reason=column.reason)
    kind = Continuous if column.kind == "continuous" else String
    return kind(column.name, reason=column.reason)


def _checked(column: Column, name: str) -> Array | None:
    """The weights or the groups that a column gives."""
    variable, cells = _variable(column), column.cells
    if isinstance(variable, Discrete):
        cells = variable.labels(cells)
    try:
        if column.role == "weight":  # a saved choice of rows may have only zeros
            return checked_weights(cells, len(cells)) if cells.any() else cells
        groups = cells.astype(np.int64) if column.kind == "whole" else cells
        return checked_groups(groups, len(cells))
    except (ValueError, TypeError, OverflowError) as error:
        raise DataError(f"{name or 'The frame'}, column {column.name!r:.80}: {error}") from None


def _columns(domain: Domain, rows: Rows) -> list[Column]:
    """Everything in a table: weights, groups and metas, then the features, then the class."""
    columns = []
    for role, array in (("weight", rows.weights), ("group", rows.groups)):
        if array is not None:
            name = role
            while name in domain:
                name += "_"
            kind = {"f": "continuous", "i": "whole", "O": "string"}[array.dtype.kind]
            columns.append(Column(name, kind, role, array))
    own = [
        Column(x.name, kind_of(x), role, rows.column(x), getattr(x, "values", ()))
        for x, role in zip(domain.columns, domain._column_roles())
    ]
    return columns + own[len(domain) :] + own[: len(domain)]


def write(domain: Domain, rows: Rows, path: str | PathLike[str]) -> None:
    """See `Table.save`."""
    write_columns(_columns(domain, rows), path)


def to_pandas(domain: Domain, rows: Rows) -> Any:
    """See `Table.to_pandas`."""
    return to_frame(_columns(domain, rows))
