"""Rows from Python lists and from NumPy arrays: checked, and copied into storage."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array
from satsuma.data.cells import Cells, by_storage
from satsuma.data.domain import Domain
from satsuma.data.rows import Rows
from satsuma.data.value import Value, is_unknown, number_of
from satsuma.data.variable import Continuous, Discrete, String, Variable
from satsuma.errors import DataError, listing, locate
from satsuma.labels import label_of, sort_labels


def store(variable: Variable, item: object) -> Any:
    """A Python value in stored form."""
    item = item.native() if isinstance(item, Value) else item
    if isinstance(variable, Continuous):
        return number_of(item, variable)
    if not isinstance(variable, Discrete):
        return item if isinstance(item, str) else None if is_unknown(item) else label_of(item)
    if is_unknown(item) and not (isinstance(item, str) and item in variable.values):
        return -1
    return variable.index(item)


def from_lists(domain: Domain, rows: Sequence[object] | Array) -> Cells:
    """Cells from lists of labels and numbers."""
    variables, stored = domain.columns, []
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf" and rows.ndim == 2:
        check_not_positions(variables, rows)
    for number, row in enumerate(rows):
        try:
            stored.append([store(v, item) for v, item in zip(variables, _items(domain, row))])
        except ValueError as error:
            locate(error, f"row {number}")
            raise
    return Cells.from_columns(variables, list(zip(*stored)) or [()] * len(variables), len(rows))


def check_not_positions(variables: Sequence[Variable], numbers: Array) -> None:
    """Refuse an array whose numbers would mean one thing as labels and another as positions."""
    for variable, column in zip(variables, numbers.T):
        if isinstance(variable, Discrete):
            found = np.unique(column[column == column]).tolist()
            could_be_positions = set(found) <= set(range(len(variable.values)))
            if could_be_positions and list(map(variable.find, found)) != found:
                raise DataError(
                    f"The numbers for {variable.name!r} in this array could be labels or value "
                    "indices. Use Table.from_numpy(X, y, domain) for indices, or lists for labels."
                )


def _items(domain: Domain, row: Any) -> Sequence[object]:
    if isinstance(row, str | Mapping) or not hasattr(row, "__len__"):
        raise DataError(f"A row must be a list of values, but this is {row!r:.60}.")
    if len(row) not in (len(domain), len(domain.columns)):
        raise DataError(
            f"The row has the wrong length: {len(row)} values for the {len(domain.columns)} "
            f"columns {listing([v.name for v in domain.columns])}. Use None for an unknown value."
        )
    return [*row, *[None] * (len(domain.columns) - len(row))]


def from_numpy(X: ArrayLike, y: ArrayLike | None, domain: Domain | None) -> tuple[Domain, Rows]:
    """The domain and the rows for `Table.from_numpy`."""
    X = _numbers("X", X)
    if X.ndim != 2:
        raise DataError(f"X must be rows by features, but its shape is {X.shape}. Reshape it.")
    if y is not None and np.shape(y) != (len(X),):
        raise DataError(
            f"y must have one value for each of {len(X)} rows, not shape {np.shape(y)}."
        )
    if domain is None:
        class_var: Variable | None = None if y is None else Continuous("y")
        if y is not None and np.asarray(y).dtype.kind != "f":
            class_var, y = _as_labels("y", np.asarray(y))
        domain = Domain([Continuous(f"x{at}") for at in range(X.shape[1])], class_var)
    features = domain.features
    if X.shape[1] != len(features):
        raise DataError(f"X has {X.shape[1]} columns, but the domain has {len(features)} features.")
    places = {variable.name: at for at, variable in enumerate(features)}
    parts = [
        (group, stored_block(group, X, [places[v.name] for v in group]))
        for group in by_storage(features).values()
    ]
    if y is not None:
        group = [domain.require_class()]
        parts.append((group, stored_block(group, _numbers("y", y)[:, None], [0])))
    return domain, Rows(Cells.from_blocks(parts, len(X)))


def new_column(name: str | Variable, values: Any, size: int) -> tuple[Variable, Array]:
    """The variable and the stored column for `Table.with_column`."""
    if not np.iterable(values) or isinstance(values, str):
        raise DataError(f"The column {name!r} needs a value for each row, not {values!r:.60}.")
    values = list(values) if isinstance(values, Iterator) else values
    if isinstance(name, str) and hasattr(getattr(values, "dtype", None), "categories"):
        name = Discrete(name, values.dtype.categories)
    given = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
    given = _numbers("A masked array", values) if np.ma.isMaskedArray(values) else given
    if given.shape != (size,):
        raise DataError(
            f"The column {name!r} has the wrong length: its shape is {given.shape}, and the table "
            f"has {size} rows. Give one value for each row."
        )
    if given.dtype.kind == "M":
        given = np.where(np.isnat(given), "?", np.datetime_as_string(given, "auto"))
        name = String(name) if isinstance(name, str) else name
    if given.dtype.kind == "m":
        raise DataError(
            f"The column {name!r} holds durations. Make them numbers, as with "
            "values / np.timedelta64(1, 'D')."
        )
    if isinstance(name, str) and given.dtype == object and any(isinstance(x, date) for x in given):
        name = String(name)
    if isinstance(name, str) and _are_numbers(given):
        name = Continuous(name)
    if isinstance(name, Continuous):
        numbers = given if given.dtype.kind in "biuf" else np.array([store(name, x) for x in given])
        return name, stored_block([name], numbers[:, None], [0])[0]
    found, positions = _as_labels(name if isinstance(name, str) else name.name, given)
    variable = found if isinstance(name, str) else name
    recoded = [*(store(variable, label) for label in found.values), variable.unknown]
    return variable, np.array(recoded, variable._storage)[
        np.nan_to_num(positions, nan=-1).astype(int)
    ]


def _are_numbers(values: Array) -> bool:
    if values.dtype != object:
        return values.dtype.kind in "iuf"
    items = (item.native() if isinstance(item, Value) else item for item in values)
    return all(is_unknown(x) or (isinstance(x, Real) and not isinstance(x, bool)) for x in items)


def _numbers(name: str, values: Any) -> Array:
    try:
        if np.ma.isMaskedArray(values):
            return np.array(np.ma.filled(values.astype(float), np.nan))
        array = np.asarray(values)
        return array if array.dtype.kind in "biuf" else array.astype(float, casting="unsafe")
    except (TypeError, ValueError) as error:
        raise DataError(
            f"{name} must hold numbers ({error}). "
            "For labels, use Table(domain, lists) or Table(frame)."
        ) from None


def _as_labels(name: str, values: Array) -> tuple[Discrete, Array]:
    """A variable with the labels that occur, and each row's position in them, or NaN."""
    if values.dtype == object:
        values = np.array(["?" if is_unknown(x) else label_of(x) for x in values], dtype=str)
    distinct, inverse = np.unique(values, return_inverse=True)
    labels = distinct.tolist()
    variable = Discrete(name, sort_labels(label_of(x) for x in labels if not is_unknown(x)))
    indices = [np.nan if is_unknown(label) else variable.index(label) for label in labels]
    return variable, np.array(indices)[inverse]


def stored_block(variables: Sequence[Variable], X: Array, columns: list[int]) -> Array:
    """Columns of X, which holds numbers or value indices with NaN for unknown, in stored form."""
    block: Array = np.empty((len(columns), len(X)), variables[0]._storage)
    discrete = isinstance(variables[0], Discrete)
    sizes = np.array([len(getattr(variable, "values", ())) for variable in variables])[:, None]
    # A piece at a time, so that checking a large array takes no second copy of it.
    step = max(64, 2**16 // len(columns))
    for start in range(0, len(X), step):
        piece = X[start : start + step].T[columns]
        bad = (piece < 0) | (piece >= sizes) if discrete else np.isinf(piece)
        if discrete and piece.dtype.kind == "f":
            bad |= piece > np.floor(piece)
            piece = np.where(np.isnan(piece), -1, piece)
        if bad.any():
            line, row = np.argwhere(bad)[0].tolist()
            fault = f"not a value index from 0 to {sizes[line, 0] - 1}" if discrete else "infinite"
            raise DataError(
                f"Row {start + row}, column {variables[line].name!r}: {piece[line, row]} is "
                f"{fault}. Correct it, or use NaN for an unknown value."
            )
        block[:, start : start + step] = piece
    return block
