"""One numbering for the values of many discrete features, to count them and to look them up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from satsuma.data import Discrete, Table
from satsuma.data.arrays import Array

# Counting and looking up cost the same for a key of several features as for one feature. So on
# many rows, neighbours are bundled while their combinations stay this much rarer than the rows.
_ROWS_PER_COMBINATION = 8
_MOST_COMBINATIONS = 4096
_LEAST_ROWS_TO_BUNDLE = 10_000


class Slots:
    """Each feature has a run of slots: one for unknown, then one for each value.

    Runs are as long as they need be, so one feature with many labels costs only its own.
    """

    def __init__(self, sizes: Array) -> None:
        self.sizes = sizes
        self.starts: Array = sizes.cumsum() - sizes
        self.total = int(self.starts[-1] + sizes[-1]) if len(sizes) else 0

    @classmethod
    def of(cls, features: Sequence[Discrete]) -> Slots:
        """The slots of these features."""
        return cls(np.array([len(feature.values) + 1 for feature in features], dtype=np.intp))

    def values(self, feature: int) -> slice:
        """The slots of one feature's known values."""
        return slice(self.starts[feature] + 1, self.starts[feature] + self.sizes[feature])

    def select(self, features: Array) -> tuple[Slots, Array]:
        """The slots of some features, and where each of those slots is here."""
        slots = Slots(self.sizes[features])
        shifts = (self.starts[features] - slots.starts).repeat(slots.sizes)
        return slots, np.arange(slots.total) + shifts

    def of_cells(self, data: Table, features: Sequence[Discrete]) -> Iterator[tuple[slice, Array]]:
        """The slot of each cell, as (which features, array of features by rows)."""
        for which, block in data.blocks(features):
            yield which, block + (self.starts[which, None] + 1)

    def count(
        self, data: Table, features: Sequence[Discrete], y: Array, size: int, weights: Array | None
    ) -> Array:
        """The weight at each slot in each of `size` classes."""
        table = np.empty((size, self.total))
        if len(data) >= _LEAST_ROWS_TO_BUNDLE:
            for runs, key in self._bundles(data, features, y, size):
                shape = [size, *(run.stop - run.start for run in runs)]
                joint = np.bincount(key, weights, np.prod(shape)).reshape(shape)
                for run in runs:
                    joint = joint.reshape(size, run.stop - run.start, -1)
                    table[:, run], joint = joint.sum(axis=2), joint.sum(axis=1)
            return table
        for which, block in data.blocks(features):
            first, width = self.starts[which.start], self.sizes[which].sum()
            keys = block + (self.starts[which, None] + (1 - first))
            keys += y * width
            repeated = None if weights is None else np.tile(weights, len(block))
            counts = np.bincount(keys.ravel(), repeated, size * width)
            table[:, first : first + width] = counts.reshape(size, width)
        return table

    def add_up(self, data: Table, features: Sequence[Discrete], table: Array) -> Array:
        """For each line of `table` and each row, the sum of the entries at the row's slots."""
        total = np.zeros((len(data), len(table)))
        by_slot = np.ascontiguousarray(table.T)
        if len(data) >= _LEAST_ROWS_TO_BUNDLE:
            for runs, key in self._bundles(data, features, np.zeros(len(data), np.int8), 1):
                joint = by_slot[runs[0]]
                for run in runs[1:]:
                    joint = (joint[:, None] + by_slot[run]).reshape(-1, len(table))
                total += joint.take(key, axis=0)
        else:
            for _, slots in self.of_cells(data, features):
                total += by_slot.take(slots, axis=0).sum(axis=0)
        return np.ascontiguousarray(total.T)

    def _bundles(
        self, data: Table, features: Sequence[Discrete], lead: Array, size: int
    ) -> Iterator[tuple[list[slice], Array]]:
        """Runs of neighbouring features, and each row's place in the grid (lead, *runs)."""
        most = min(_MOST_COMBINATIONS, len(data) // _ROWS_PER_COMBINATION)
        runs = [slice(a, a + b) for a, b in zip(self.starts.tolist(), self.sizes.tolist())]
        sizes, first = self.sizes.tolist(), 0
        while first < len(features):
            end, combinations = first + 1, size * sizes[first]
            while end < len(features) and combinations * sizes[end] <= most:
                end, combinations = end + 1, combinations * sizes[end]
            key, unknowns = lead.astype(np.int16 if combinations < 2**15 else np.intp), 0
            for at in range(first, end):
                key *= sizes[at]
                key += data.stored(features[at])
                unknowns = unknowns * sizes[at] + 1
            key += unknowns
            yield runs[first:end], key
            first = end
