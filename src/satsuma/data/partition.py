"""A table dealt into folds. Its training tables know which fold they lack."""

from collections.abc import Hashable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data.cells import Cells
from satsuma.data.grouping import Grouping
from satsuma.data.rows import Rows
from satsuma.data.table import Table

# A Python integer and its place in a list. Leave-one-out has a bound for every row.
_BYTES_PER_BOUND = 40


def stable_order(keys: Array, count: int) -> Array:
    """The order that sorts whole numbers below `count`. NumPy sorts narrow types by radix."""
    return np.argsort(keys.astype(np.min_scalar_type(count)), kind="stable")


def rows_by_key(keys: Array) -> list[Array]:
    """For each whole number up to the largest key, the positions that hold it, in order."""
    sizes = np.bincount(keys)
    order = stable_order(keys, len(sizes))
    return [order[first:end] for first, end in pairwise([0, *sizes.cumsum().tolist()])]


class _SortedCopy(NamedTuple):
    """A table's cells in order of fold."""

    order: Array
    #: Where each fold starts, and where the last one ends.
    bounds: list[int]
    cells: Cells
    #: What stands for these rows in the cache.
    key: object

    @classmethod
    def of(cls, data: Table, folds: Array) -> "_SortedCopy":
        sizes = np.bincount(folds)
        order = read_only(stable_order(folds, len(sizes)))
        rows = data._rows
        cells = rows.cells.copy(data.domain.columns, rows.locate(order), len(data))
        return cls(order, [0, *sizes.cumsum().tolist()], cells, object())

    @property
    def nbytes(self) -> int:
        return self.order.nbytes + self.cells.nbytes + _BYTES_PER_BOUND * len(self.bounds)


class Partition:
    """Usable rows with a fold each, numbered from 0 with none empty.

    The rows are copied once in order of fold, so that any run of folds is a slice. Partitions
    of one table under the same `key` share that copy and all that was counted on their folds.
    """

    def __init__(self, data: Table, folds: Array, key: Hashable = None) -> None:
        cache_key = ("partition", key, data.domain)
        copy: _SortedCopy | None = None if key is None else data._recall(cache_key)
        if copy is None:
            copy = _SortedCopy.of(data, folds)
            if key is not None:
                data._keep(cache_key, copy)
        rows = data._rows
        sorted_rows = Rows(
            copy.cells,
            weights=None if rows.weights is None else rows.weights[copy.order],
            groups=None if rows.grouping is None else rows.grouping.choose(copy.order),
            are_counts=rows.are_counts,
            guess=rows.guess,
            key=copy.key,
        )
        self.data = data
        self.folds = folds
        self.order = copy.order
        self.bounds = copy.bounds
        self.by_fold = Table._of(data.domain, sorted_rows, data.name)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def span(self, first: int, end: int) -> Table:
        """The rows of the folds from `first` up to, but without, `end`."""
        return self.by_fold[self.bounds[first] : self.bounds[end]]

    def test(self, fold: int) -> Table:
        """The rows of one fold, in table order."""
        return self.span(fold, fold + 1)

    def train(self, fold: int) -> Table:
        """The rows of all other folds, in table order."""
        return Table._of(self.data.domain, _Remainder(self, fold), self.data.name)


class _Remainder(Rows):
    """All rows but one fold's. They are listed only on demand: counting does not need them."""

    def __init__(self, partition: Partition, fold: int) -> None:
        whole = partition.data._rows
        self.partition = partition
        self.fold = fold
        self.whole = whole
        self.cells = whole.cells
        self.usable_for = whole.usable_for
        self.are_counts = whole.are_counts
        self.guess = whole.guess
        self.size = whole.size - (partition.bounds[fold + 1] - partition.bounds[fold])
        self.key = (partition.by_fold._rows.key, fold)

    @cached_property
    def chosen(self) -> Array:
        return np.flatnonzero(self.partition.folds != self.fold)

    @cached_property
    def index(self) -> slice | Array:  # type: ignore[override]
        return self.whole.locate(self.chosen)

    @cached_property
    def weights(self) -> Array | None:  # type: ignore[override]
        return None if self.whole.weights is None else read_only(self.whole.weights[self.chosen])

    @cached_property
    def grouping(self) -> Grouping | None:  # type: ignore[override]
        return None if self.whole.grouping is None else self.whole.grouping.choose(self.chosen)


def held_out(data: Table) -> tuple[Partition, int] | None:
    """The partition and the missing fold, if `data` has the rows of one of its training sets."""
    rows = data._rows
    return (rows.partition, rows.fold) if isinstance(rows, _Remainder) else None
