"""Weighted counts of each discrete value in each class.

There are two ways to the same counts. `_count_by_bins` is `np.bincount`, and takes any table.
`_count_by_bits` is quicker for long tables with few values and no weights.
"""

from __future__ import annotations

import math

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data import Domain, Table
from satsuma.statistics.merging import statistic
from satsuma.statistics.slots import Slots

# Counting by bits takes a pass for each pair of a class and a value, and some time to set up.
_LEAST_ROWS_FOR_BITS = 256
_MOST_VALUES_FOR_BITS = 16
# Bits are small, so more cells than usual fit in the processor's cache.
_CELLS_AT_ONCE_AS_BITS = 2**19


@attrs.frozen(eq=False)
class Counts:
    """`table[c, slot]` is the weight of class c at a value; `classes[c]` is all of its weight."""

    slots: Slots
    table: Array
    classes: Array

    @classmethod
    def of(cls, data: Table) -> Counts:
        """Count the discrete features in usable rows."""
        class_var = data.domain.require_discrete_class()
        classes = len(class_var.values)
        y = data.stored(class_var)
        weights = data.explicit_weights
        slots = Slots.of(data.domain)

        class_bits = None  # each class's rows as a mask, if counting by bits pays
        least_features = 1  # in a block
        is_long = len(data) >= _LEAST_ROWS_FOR_BITS
        if weights is None and is_long and classes <= _MOST_VALUES_FOR_BITS:
            class_bits = _bits(np.equal.outer(np.arange(classes, dtype=y.dtype), y))
            least_features += _CELLS_AT_ONCE_AS_BITS // len(data)

        table = np.empty((classes, slots.total))
        for which, block in data.blocks(data.domain.discrete_features, least_features):
            sizes = slots.sizes[which]
            first_slot = slots.starts[which.start]
            width = sizes.sum()
            if class_bits is not None and sizes.max() <= _MOST_VALUES_FOR_BITS:
                counts = _count_by_bits(block, sizes, class_bits)
            else:
                cell_slots = block + (slots.firsts[which] - first_slot)
                counts = _count_by_bins(cell_slots, width, y, classes, weights)
            table[:, first_slot : first_slot + width] = counts
        return cls(slots, table, np.bincount(y, weights, classes).astype(float))

    def merge(self, other: Counts) -> Counts:
        """The counts of both sets of rows."""
        return Counts(self.slots, self.table + other.table, self.classes + other.classes)

    def select(self, whole: Domain, part: Domain) -> Counts:
        """From the counts of one domain's features, those of some of them."""
        slots = Slots.of(part)
        chosen = [whole._places[feature.name] for feature in part.discrete_features]
        # A feature's slots stay together, so all of them move by the same distance.
        shifts = self.slots.starts[chosen] - slots.starts
        kept = np.arange(slots.total) + shifts.repeat(slots.sizes)
        return Counts(slots, read_only(self.table.take(kept, axis=1)), self.classes)


_counts = statistic(merge=Counts.merge, select=Counts.select)(Counts.of)


def class_counts(data: Table) -> Counts:
    """The counts of all discrete features, counted at most once for these rows."""
    return _counts(data.usable())


def _count_by_bins(
    cell_slots: Array, width: int, y: Array, classes: int, weights: Array | None
) -> Array:
    """The counts, classes by `width` slots. Class c at slot s has the bin c * width + s.

    `cell_slots`, features by rows, is overwritten.
    """
    bins = np.add(cell_slots, y * width, out=cell_slots)
    cell_weights = None if weights is None else np.tile(weights, len(bins))
    return np.bincount(bins.ravel(), cell_weights, classes * width).reshape(classes, width)


def _bits(masks: Array) -> Array:
    """Masks over the rows, packed so that each 64-bit number holds 64 rows."""
    rows = masks.shape[1]
    packed = np.zeros((len(masks), 8 * math.ceil(rows / 64)), dtype=np.uint8)
    packed[:, : math.ceil(rows / 8)] = np.packbits(masks, axis=1)
    return packed.view(np.uint64)


def _count_by_bits(block: Array, sizes: Array, class_bits: Array) -> Array:
    """Classes by slots, without weights: the rows of a class at a value are an AND of two masks."""
    most_slots = int(sizes.max())
    counts = np.empty((len(class_bits), len(block), most_slots))
    for value in range(most_slots - 1):
        both = _bits(block == value) & class_bits[:, None]
        counts[:, :, value + 1] = np.bitwise_count(both).sum(axis=2, dtype=np.uint32)
    # These are whole numbers, so the unknowns are exactly what is left.
    class_sizes = np.bitwise_count(class_bits).sum(axis=1)
    counts[:, :, 0] = class_sizes[:, None] - counts[:, :, 1:].sum(axis=2)
    is_real_slot = np.arange(most_slots) < sizes[:, None]  # the rest only pad the shorter features
    return counts[:, is_real_slot]
