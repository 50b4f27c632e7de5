"""Weighted counts of each discrete value in each class."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from satsuma.data import Discrete, Table
from satsuma.data.arrays import Array
from satsuma.statistics.slots import Slots


@attrs.define(eq=False)
class Counts:
    """`table[c, slot]` is the weight of class c at a value; `classes[c]` is all of its weight."""

    slots: Slots
    table: Array
    classes: Array

    @classmethod
    def of(cls, data: Table, features: Sequence[Discrete]) -> Counts:
        """Count usable rows."""
        class_var = data.domain.require_discrete_class()
        y, size, weights = data.stored(class_var), len(class_var.values), data.explicit_weights
        slots = Slots.of(features)
        table = slots.count(data, features, y, size, weights)
        return cls(slots, table, np.bincount(y, weights, size).astype(float))

    def merge(self, other: Counts) -> Counts:
        """The counts of both sets of rows."""
        return Counts(self.slots, self.table + other.table, self.classes + other.classes)

    def select(self, features: Array) -> Counts:
        """The counts of the features at these positions."""
        slots, kept = self.slots.select(features)
        return Counts(slots, self.table.take(kept, axis=1), self.classes)

    @property
    def nbytes(self) -> int:
        """The memory that the counts take."""
        return self.table.nbytes + 2 * self.slots.sizes.nbytes
