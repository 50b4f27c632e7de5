"""The groups of some rows. Sorting labels is slow, so they are numbered once for all subsets."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from satsuma.arrays import Array, read_only


class _AllRows:
    """The group of each row of the table that was given the groups."""

    def __init__(self, labels: Array) -> None:
        self.labels = read_only(labels)

    @cached_property
    def ranks(self) -> Array:
        """For each row, the place of its group among the sorted groups."""
        if self.labels.dtype != object:
            return np.unique(self.labels, return_inverse=True)[1]
        texts = self.labels.tolist()  # NumPy would sort every row's text, one comparison at a time
        rank_of = {text: rank for rank, text in enumerate(sorted(set(texts)))}
        return np.fromiter(map(rank_of.__getitem__, texts), np.intp, len(texts))


class Grouping:
    """The groups of a choice of rows. Nothing is gathered until it is asked for."""

    def __init__(self, all_rows: _AllRows, chosen: Array | None = None) -> None:
        self._all_rows = all_rows
        self._chosen = chosen

    @classmethod
    def of(cls, labels: Array) -> Grouping:
        """The grouping with a label for each row."""
        return cls(_AllRows(labels))

    def choose(self, rows: slice | Array) -> Grouping:
        """The groups of some of these rows. A slice has a start, a stop and no step."""
        if self._chosen is not None:
            return Grouping(self._all_rows, self._chosen[rows])
        if isinstance(rows, slice):
            rows = np.arange(rows.start, rows.stop)
        return Grouping(self._all_rows, rows)

    @cached_property
    def labels(self) -> Array:
        """The group of each row."""
        labels = self._all_rows.labels
        return labels if self._chosen is None else read_only(labels[self._chosen])

    @cached_property
    def numbers(self) -> Array:
        """The same as numbers from 0, without gaps, in the order of the labels."""
        if self._chosen is None:
            return read_only(self._all_rows.ranks)
        ranks = self._all_rows.ranks[self._chosen]
        is_here = np.bincount(ranks) > 0
        return read_only((is_here.cumsum() - 1)[ranks])

    def __reduce__(self) -> tuple[object, ...]:
        return Grouping.of, (self.labels,)
