"""A choice of rows with their weights and groups. All column selections of a table share one."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data.cells import Cells
from satsuma.data.grouping import Grouping
from satsuma.data.value import is_unknown
from satsuma.data.variable import Variable
from satsuma.errors import DataError
from satsuma.labels import label_of

if TYPE_CHECKING:  # the readers load pyarrow
    from satsuma.files import GroupGuess

# Within these bounds, the squares of weights and their sums neither vanish nor overflow.
_LEAST_HEAVIEST_WEIGHT = 1e-100
_GREATEST_WEIGHT = 1e100


class Rows:
    """Rows of some cells, chosen by `index`.

    `key` stands for exactly these rows, cells and weights in the cache. Every change makes a
    new key, which is why nothing counted for one table can reach another.
    """

    #: The class for which all of these rows are known to be fit for learning.
    usable_for: str | None = None

    def __init__(
        self,
        cells: Cells,
        weights: Array | None = None,
        groups: Array | Grouping | None = None,
        index: slice | Array | None = None,
        are_counts: bool = False,
        guess: GroupGuess | None = None,
        key: Hashable = None,
    ) -> None:
        self.cells = cells
        self.weights = weights if weights is None else read_only(weights)
        self.grouping = Grouping.of(groups) if isinstance(groups, np.ndarray) else groups
        self.index = slice(0, cells.size) if index is None else index
        if isinstance(self.index, slice):
            self.size: int = self.index.stop - self.index.start
        else:
            self.size = len(self.index)
        #: Whether the weights are those of a frequency table, or of some of its rows.
        self.are_counts = are_counts
        #: What the reader made of recurring ids. None if there are none, or the groups were given.
        self.guess = guess
        self.key = key or object()

    @property
    def groups(self) -> Array | None:
        """The group of each row, or None."""
        return None if self.grouping is None else self.grouping.labels

    def locate(self, chosen: slice | Array) -> slice | Array:
        """Where some of these rows are in the cells. A slice has a start, a stop and no step."""
        if not isinstance(self.index, slice):
            return self.index[chosen]
        start = self.index.start
        if isinstance(chosen, slice):
            return slice(start + chosen.start, start + chosen.stop)
        return chosen + start if start else chosen

    def column(self, variable: Variable) -> Array:
        """A column as it is kept: value indices with -1 for unknown, floats, or texts."""
        return read_only(self.cells.column(variable, self.index))

    def compact(self, variables: Sequence[Variable]) -> Rows:
        """These rows on cells of their own, which hold no other rows or columns."""
        return self.on(self.cells.copy(variables, self.index, self.size))

    def on(self, cells: Cells, index: slice | Array | None = None) -> Rows:
        """The same weights and groups, on other cells."""
        return Rows(cells, self.weights, self.grouping, index, self.are_counts, self.guess)

    def with_weights(self, weights: Array | None) -> Rows:
        """These rows with other weights, which are not marked as counts."""
        return Rows(self.cells, weights, self.grouping, self.index, guess=self.guess)

    def with_groups(self, groups: Array | None) -> Rows:
        """These rows with groups that are given, and so are no guess."""
        return Rows(self.cells, self.weights, groups, self.index, self.are_counts)

    def __reduce__(self) -> tuple[object, ...]:
        parts = self.cells, self.weights, self.grouping, self.index, self.are_counts, self.guess
        return Rows, parts

    def choose(self, chosen: slice | Array) -> Rows:
        """Some of these rows. No cell is copied."""
        weights = None if self.weights is None else self.weights[chosen]
        groups = None if self.grouping is None else self.grouping.choose(chosen)
        return Rows(self.cells, weights, groups, self.locate(chosen), self.are_counts, self.guess)


def positions(key: Any, size: int) -> slice | Array:
    """A slice, a mask or a list of row numbers, checked, in the form that `Rows.choose` takes."""
    if isinstance(key, slice):
        start, stop, step = key.indices(size)
        if step == 1:
            return slice(start, max(start, stop))
        return np.arange(start, stop, step)
    chosen = np.asarray(key)
    has_right_type = chosen.dtype.kind in "biu" or chosen.size == 0
    if isinstance(key, tuple) or chosen.ndim != 1 or not has_right_type:
        raise TypeError(
            "A table is indexed by a row number, a slice, a mask, row numbers or a column's "
            f"name, not by {key!r:.60}. For several columns, use data.select(...)."
        )
    if chosen.dtype == bool:
        if len(chosen) != size:
            raise IndexError(f"The mask has {len(chosen)} entries, but the table has {size} rows.")
        return chosen.nonzero()[0]
    chosen = chosen.astype(np.intp)
    outside = chosen[(chosen < -size) | (chosen >= size)]
    if len(outside):
        raise IndexError(f"There is no row {outside[0]}: the table has {size} rows.")
    return np.where(chosen < 0, chosen + size, chosen)


def _check_length(what: str, array: Array, size: int) -> None:
    if array.shape != (size,):
        raise DataError(
            f"The {what} have the wrong length: their shape is {array.shape}, "
            f"and the table has {size} rows. Give one for each row."
        )


def checked_weights(weights: object, size: int) -> Array | None:
    """A copy of valid weights; None if they are all 1."""
    try:
        array = np.array(weights, dtype=float)
    except (TypeError, ValueError) as error:
        raise DataError(f"Weights must be numbers, one for each row ({error}).") from None
    _check_length("weights", array, size)
    least = array.min(initial=1)
    most = array.max(initial=0)
    if not (least >= 0 and most < np.inf):
        row = int((np.isfinite(array) & (array >= 0)).argmin())
        raise DataError(
            f"The weight of row {row} is {_fault_of(array[row])}. "
            "Weights must be finite and not negative; use 0 to leave a row out."
        )
    if size and most == 0:
        raise DataError("The weights are all zero. Give some row a weight.")
    if size and not _LEAST_HEAVIEST_WEIGHT < most < _GREATEST_WEIGHT:
        raise DataError("The weights are too far from 1. Rescale them.")
    return None if least == 1 and most <= 1 else array


def _fault_of(weight: float) -> str:
    if np.isnan(weight):
        return "NaN (unknown)"
    return "negative" if weight < 0 else "infinite"


def checked_groups(groups: object, size: int) -> Array:
    """A copy of valid groups, as numbers or as labels."""
    array = np.array(groups, dtype=None if hasattr(groups, "dtype") else object)
    _check_length("groups", array, size)
    if array.dtype == object:
        unknown = np.fromiter((not isinstance(g, str) and is_unknown(g) for g in array), bool, size)
        if not any(isinstance(group, str) for group in array):
            array = np.array(array.tolist())
    else:
        unknown = array != array  # true of NaN and NaT, whatever the array's type
    if unknown.any():
        raise DataError(f"The group of row {unknown.argmax()} is unknown. Give every row a group.")
    if array.dtype.kind in "iuf":
        return array.astype(float if array.dtype.kind == "f" else np.int64)
    return np.array([label_of(group) for group in array.tolist()], dtype=object)
