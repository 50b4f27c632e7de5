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

# Work on this many cells at a time stays in the processor's cache.
CELLS_AT_ONCE = 2**16
# In a very wide table, fewer rows at a time would spend the time in Python's loop.
_LEAST_ROWS_AT_ONCE = 64


def store(variable: Variable, item: object) -> Any:
    """A Python value in stored form."""
    if isinstance(item, Value):
        item = item.native()
    if isinstance(variable, Continuous):
        return number_of(item, variable)
    if isinstance(variable, Discrete):
        # A variable may list "?" as a label.
        if is_unknown(item) and not (isinstance(item, str) and item in variable.values):
            return -1
        return variable.index(item)
    if isinstance(item, str):
        return item
    return None if is_unknown(item) else label_of(item)


def from_lists(domain: Domain, rows: Sequence[object] | Array) -> Cells:
    """Cells from lists of labels and numbers."""
    variables = domain.columns
    if isinstance(rows, np.ndarray) and rows.dtype.kind in "iuf" and rows.ndim == 2:
        check_not_positions(variables, rows)
    stored_rows = []
    for number, row in enumerate(rows):
        try:
            stored_rows.append(list(map(store, variables, _items(domain, row))))
        except ValueError as error:
            locate(error, f"row {number}")
            raise
    columns = list(zip(*stored_rows)) or [()] * len(variables)
    return Cells.from_columns(variables, columns, len(rows))


def check_not_positions(variables: Sequence[Variable], numbers: Array) -> None:
    """Refuse an array whose numbers would mean one thing as labels and another as positions."""
    for variable, column in zip(variables, numbers.T):
        if isinstance(variable, Discrete):
            found = np.unique(column[~np.isnan(column)]).tolist()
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
    unknown_metas = [None] * (len(domain.columns) - len(row))
    return [*row, *unknown_metas]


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
        class_var: Variable | None
        if y is None:
            class_var = None
        elif np.asarray(y).dtype.kind == "f":
            class_var = Continuous("y")
        else:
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
    given = _one_for_each_row(name, values, size)
    variable = _declared(name, values, given) if isinstance(name, str) else name
    if given.dtype.kind == "M":
        given = np.where(np.isnat(given), "?", np.datetime_as_string(given, "auto"))
    if isinstance(variable, Continuous):
        if given.dtype.kind not in "biuf":
            given = np.array([store(variable, item) for item in given])
        return variable, stored_block([variable], given[:, None], [0])[0]

    found, positions = _as_labels(name if isinstance(name, str) else name.name, given)
    if variable is None:
        variable = found
    stored_labels = [store(variable, label) for label in found.values]
    by_position: Array = np.array([*stored_labels, variable.unknown], variable._storage)
    return variable, by_position[np.nan_to_num(positions, nan=-1).astype(int)]


def _one_for_each_row(name: str | Variable, values: Any, size: int) -> Array:
    if not np.iterable(values) or isinstance(values, str):
        raise DataError(f"The column {name!r} needs a value for each row, not {values!r:.60}.")
    if isinstance(values, Iterator):
        values = list(values)
    if np.ma.isMaskedArray(values):
        given = _numbers("A masked array", values)
    elif hasattr(values, "dtype"):
        given = np.asarray(values)
    else:  # NumPy would make text of numbers that stand beside text
        given = np.asarray(values, dtype=object)
    if given.shape != (size,):
        raise DataError(
            f"The column {name!r} has the wrong length: its shape is {given.shape}, and the table "
            f"has {size} rows. Give one value for each row."
        )
    if given.dtype.kind == "m":
        raise DataError(
            f"The column {name!r} holds durations. Make them numbers, as with "
            "values / np.timedelta64(1, 'D')."
        )
    return given


def _declared(name: str, values: Any, given: Array) -> Variable | None:
    """The variable that follows from the values' type; None if its labels are yet to be found."""
    if hasattr(getattr(values, "dtype", None), "categories"):  # of pandas
        return Discrete(name, values.dtype.categories)
    if given.dtype.kind == "M":
        return String(name)
    if given.dtype == object and any(isinstance(item, date) for item in given):
        return String(name)
    if _are_numbers(given):
        return Continuous(name)
    return None


def _are_numbers(values: Array) -> bool:
    if values.dtype != object:
        return values.dtype.kind in "iuf"
    return all(map(_is_number_or_unknown, values))


def _is_number_or_unknown(item: object) -> bool:
    if isinstance(item, Value):
        item = item.native()
    return is_unknown(item) or (isinstance(item, Real) and not isinstance(item, bool))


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
    are_discrete = isinstance(variables[0], Discrete)
    sizes = np.array([len(getattr(variable, "values", ())) for variable in variables])[:, None]
    # A piece at a time, so that checking a large array takes no second copy of it.
    step = max(_LEAST_ROWS_AT_ONCE, CELLS_AT_ONCE // len(columns))
    for start in range(0, len(X), step):
        piece = X[start : start + step].T[columns]
        is_wrong = (piece < 0) | (piece >= sizes) if are_discrete else np.isinf(piece)
        if are_discrete and piece.dtype.kind == "f":
            is_wrong |= piece > np.floor(piece)
            piece = np.where(np.isnan(piece), -1, piece)
        if is_wrong.any():
            column, row = np.argwhere(is_wrong)[0].tolist()
            raise _wrong_cell(variables[column], start + row, piece[column, row])
        block[:, start : start + step] = piece
    return block


def _wrong_cell(variable: Variable, row: int, cell: float) -> DataError:
    fault = "infinite"
    if isinstance(variable, Discrete):
        fault = f"not a value index from 0 to {len(variable.values) - 1}"
    return DataError(
        f"Row {row}, column {variable.name!r}: {cell} is {fault}. "
        "Correct it, or use NaN for an unknown value."
    )
