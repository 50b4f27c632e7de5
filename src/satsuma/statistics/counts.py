"""Weighted counts of each discrete value in each class."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data import Domain, Table
from satsuma.statistics.merging import statistic
from satsuma.statistics.slots import Slots

_LEAST_ROWS_FOR_BITS = 256
_FEW = 16


@attrs.frozen(eq=False)
class Counts:
    """`table[c, slot]` is the weight of class c at a value; `classes[c]` is all of its weight."""

    slots: Slots
    table: Array
    classes: Array

    @classmethod
    def of(cls, data: Table) -> Counts:
        """Count the discrete features in usable rows."""
        class_var, weights = data.domain.require_discrete_class(), data.explicit_weights
        y, classes = data.stored(class_var), len(class_var.values)
        slots = Slots.of(data.domain)
        table = np.empty((classes, slots.total))
        by_bits = weights is None and len(data) >= _LEAST_ROWS_FOR_BITS and classes <= _FEW
        of_class = _bits(np.equal.outer(np.arange(classes, dtype=y.dtype), y)) if by_bits else None
        least = 1 + 2**19 // len(data) if by_bits else 1
        for which, block in data.blocks(data.domain.discrete_features, least):
            first, sizes = slots.starts[which.start], slots.sizes[which]
            width = sizes.sum()
            if of_class is not None and sizes.max() <= _FEW:
                counts = _count_bits(block, sizes, of_class)
            else:
                keys = block + (slots.firsts[which] - first)
                keys += y * width
                repeated = None if weights is None else np.tile(weights, len(block))
                counts = np.bincount(keys.ravel(), repeated, classes * width)
            table[:, first : first + width] = counts.reshape(classes, width)
        return cls(slots, table, np.bincount(y, weights, classes).astype(float))

    def merge(self, other: Counts) -> Counts:
        """The counts of both sets of rows."""
        return Counts(self.slots, self.table + other.table, self.classes + other.classes)

    def select(self, whole: Domain, part: Domain) -> Counts:
        """From the counts of one domain's features, those of some of them."""
        slots = Slots.of(part)
        starts = self.slots.starts[[whole._places[v.name] for v in part.discrete_features]]
        kept = np.arange(slots.total) + (starts - slots.starts).repeat(slots.sizes)
        return Counts(slots, read_only(self.table.take(kept, axis=1)), self.classes)


_counts = statistic(merge=Counts.merge, select=Counts.select)(Counts.of)


def class_counts(data: Table) -> Counts:
    """The counts of all discrete features, counted at most once for these rows."""
    return _counts(data.usable())


def _bits(mask: Array) -> Array:
    """Each line of a mask, 64 rows to a number."""
    packed = np.zeros((len(mask), -(-mask.shape[1] // 64) * 8), dtype=np.uint8)
    packed[:, : -(-mask.shape[1] // 8)] = np.packbits(mask, axis=1)
    return packed.view(np.uint64)


def _count_bits(block: Array, sizes: Array, of_class: Array) -> Array:
    """Counts of few values in few classes, without weights, taking 64 rows at a step."""
    most = int(sizes.max())
    counts = np.empty((len(of_class), len(block), most))
    for value in range(most - 1):
        both = _bits(block == value) & of_class[:, None]
        counts[:, :, value + 1] = np.bitwise_count(both).sum(axis=2, dtype=np.uint32)
    # These are whole numbers, so the unknowns are exactly what is left.
    counts[:, :, 0] = np.bitwise_count(of_class).sum(axis=1)[:, None] - counts[:, :, 1:].sum(axis=2)
    return counts[:, np.arange(most) < sizes[:, None]]
