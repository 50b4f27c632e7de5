"""Bins of equal weight. They do not merge, so each training set is cut again from one sort."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import CELLS_AT_ONCE, Table, Variable, held_out
from satsuma.statistics import Counts, Slots

# Shares of the weight that differ by less are equal but for rounding.
_ROUNDING = 1e-12


def bin_ends(rises: Array, weights: Array, bins: int) -> Array:
    """For each feature's sorted values, the last position of each bin but the last.

    `rises` marks the positions after which the value grows. A bin ends at the one that is nearest
    to its share of the weight, and at the first of two. Ends may repeat, and are -1 for a constant.
    """
    below = weights.cumsum(axis=1)
    total = below[:, -1:]
    can_end = rises & (below > 0) & (below < total)
    with np.errstate(invalid="ignore"):  # a feature that is never known has no weight
        shares = np.where(can_end, below / total, np.inf)
    ends = np.empty((len(rises), bins - 1), dtype=np.intp)
    for number in range(1, bins):
        distances = abs(shares - number / bins)
        nearest = distances.min(axis=1, keepdims=True)
        first = (distances <= nearest + _ROUNDING).argmax(axis=1)
        ends[:, number - 1] = np.where(np.isfinite(nearest[:, 0]), first, -1)
    return ends


class _Sort(NamedTuple):
    """The continuous features in order, as features by positions."""

    #: The row at each position; or the number of rows, where the value is unknown.
    order: Array
    #: Whether the next value is greater.
    rises: Array

    @property
    def nbytes(self) -> int:
        return self.order.nbytes + self.rises.nbytes


def _sort(data: Table, features: Sequence[Variable]) -> _Sort:
    key = ("sort", *(feature.name for feature in features))
    sort: _Sort | None = data._recall(key)
    if sort is not None:
        return sort
    shape = (len(features), len(data))
    sort = _Sort(np.empty(shape, np.min_scalar_type(len(data))), np.zeros(shape, bool))
    for which, block in data.blocks(features):
        order = block.argsort(axis=1)
        values = np.take_along_axis(block, order, axis=1)
        sort.order[which] = np.where(np.isnan(values), len(data), order)
        sort.rises[which, :-1] = values[:, 1:] > values[:, :-1]
    return data._keep(key, sort)


class _Binned(NamedTuple):
    """The cells of a few continuous features, each with its row and the slot of its bin."""

    #: Where these features' slots are among those of all.
    which: slice
    rows: Array
    #: Counted from the start of `which`.
    slots: Array

    @property
    def width(self) -> int:
        return int(self.which.stop - self.which.start)


def _binned(data: Table, weights: Array, bins: int) -> Iterator[_Binned]:
    """`weights` has a last entry of 0, for the row number that stands for an unknown value."""
    features = data.domain.continuous_features
    sort = _sort(data, features)
    slots_each = bins + 1  # the first is for unknown, and stays empty
    step = max(1, CELLS_AT_ONCE // len(data))
    for start in range(0, len(features), step):
        order = sort.order[start : start + step].astype(np.intp)
        ends = bin_ends(sort.rises[start : start + step], weights[order], bins)
        bin_sizes = np.diff(ends, prepend=-1, append=len(data) - 1)
        slots = np.arange(len(order) * slots_each).reshape(len(order), slots_each)
        which = slice(start * slots_each, start * slots_each + slots.size)
        yield _Binned(which, order.ravel(), slots[:, 1:].repeat(bin_sizes.ravel()))


def _slots(data: Table, bins: int) -> Slots:
    return Slots.sized(np.full(len(data.domain.continuous_features), bins))


def _whole_and_left_out(data: Table) -> tuple[Table, slice]:
    """For a fold's training rows, all rows and the fold's own, so that folds share one sort."""
    origin = held_out(data)
    if origin is None:
        return data, slice(0)
    partition, fold = origin
    if partition.data.domain.class_var != data.domain.class_var:
        return data, slice(0)
    return Table(data.domain, partition.by_fold), slice(*partition.bounds[fold : fold + 2])


def binned_counts(data: Table, bins: int) -> Counts:
    """The counts of usable rows in each continuous feature's bins. Unknowns are not counted."""
    class_var = data.domain.require_discrete_class()
    classes = len(class_var.values)
    whole, left_out = _whole_and_left_out(data)
    weights = np.append(whole.weights, 0)
    weights[left_out] = 0
    y = np.append(whole.stored(class_var).astype(np.intp), 0)

    slots = _slots(whole, bins)
    table = np.empty((classes, slots.total))
    for cells in _binned(whole, weights, bins):
        places = y[cells.rows] * cells.width + cells.slots  # in a flat table of classes by slots
        counts = np.bincount(places, weights[cells.rows], classes * cells.width)
        table[:, cells.which] = counts.reshape(classes, cells.width)
    return Counts(slots, table, np.bincount(y, weights, classes))


def binned_sums(data: Table, bins: int, terms: Array) -> tuple[Array, Slots]:
    """For each of the `terms`, which have a number for each row, its sum in each bin."""
    slots = _slots(data, bins)
    terms = np.pad(terms, ((0, 0), (0, 1)))  # with a 0 for an unknown value, as the weights
    sums = np.empty((len(terms), slots.total))
    for cells in _binned(data, np.append(data.weights, 0), bins):
        for at, term in enumerate(terms):
            sums[at, cells.which] = np.bincount(cells.slots, term[cells.rows], cells.width)
    return sums, slots
