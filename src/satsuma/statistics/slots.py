"""One numbering for the values of many discrete features, and sums of what is looked up by it."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.contents import Immutable
from satsuma.data import CELLS_AT_ONCE, Domain, Table


@attrs.frozen(eq=False, repr=False)
class Slots(Immutable):
    """Each feature has a run of slots: one for unknown, then one for each value.

    With features of two and of three values, slots 0 to 2 are the first's and 3 to 6 the second's.
    A cell stores its value's position, or -1 for unknown, so its slot is that number plus `firsts`.
    Runs are as long as they need be, so one feature with many labels costs only its own.
    """

    #: How many slots each feature has.
    sizes: Array
    #: The first slot of each feature, which is the one for unknown.
    starts: Array
    #: The slot of each feature's first value, as a column.
    firsts: Array
    total: int

    @classmethod
    def sized(cls, value_counts: Array) -> Slots:
        """The slots of features with so many values."""
        sizes = value_counts + 1
        ends = np.add.accumulate(sizes)
        starts = ends - sizes
        total = int(ends[-1]) if len(ends) else 0
        firsts = starts[:, None] + 1
        return cls(read_only(sizes), read_only(starts), read_only(firsts), total)

    @classmethod
    def of(cls, domain: Domain) -> Slots:
        """The slots of a domain's discrete features."""
        return domain._remember("slots", lambda: cls.sized(domain.value_counts))

    def __repr__(self) -> str:
        return f"<{self.total:,} slots of {len(self.sizes):,} features>"

    def values(self, feature: int) -> slice:
        """The slots of one feature's known values."""
        return slice(self.starts[feature] + 1, self.starts[feature] + self.sizes[feature])

    def features_at(self, slots: Array) -> Array:
        """The position, among the discrete features, of each slot's feature."""
        return self.starts.searchsorted(slots, side="right") - 1

    def of_cells(self, data: Table) -> Iterator[tuple[slice, Array]]:
        """The slot of each discrete cell, as (which features, array of features by rows)."""
        for which, block in data.blocks(data.domain.discrete_features):
            yield which, block + self.firsts[which]

    def add_up(self, data: Table, table: Array) -> Array:
        """For each row, the sum of `table[slot]` over the row's slots."""
        features = data.domain.discrete_features
        rows = len(data)
        if features and rows * len(features) <= CELLS_AT_ONCE:  # one block, so no loop is needed
            slots = data.block(features) + self.firsts
            total: Array = np.add.reduce(table.take(slots, axis=0))
            return total
        total = np.zeros((rows, table.shape[1]), table.dtype)
        for _, slots in self.of_cells(data):
            terms = table.take(slots, axis=0)
            total += terms.sum(axis=0) if len(terms) > 1 else terms[0]  # a sum of one would copy it
        return total
