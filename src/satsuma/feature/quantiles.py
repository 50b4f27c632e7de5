"""Bins of equal weight. They do not merge, so each training set is cut again from one sort."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import CELLS_AT_ONCE, Table, Variable, held_out
from satsuma.statistics import Counts, Slots


def bin_ends(rises: Array, weights: Array, bins: int) -> Array:
    """For each line of sorted values, the last position of each bin but the last.

    `rises` marks the positions after which the value grows. A bin ends at the one that is nearest
    to its share of the weight, and at the first of two. Ends may repeat, and are -1 for a constant.
    """
    below = weights.cumsum(axis=1)
    total = below[:, -1:]
    with np.errstate(invalid="ignore"):
        shares = np.where(rises & (below > 0) & (below < total), below / total, np.inf)
    ends = np.empty((len(rises), bins - 1), dtype=np.intp)
    for at in range(1, bins):
        distance = abs(shares - at / bins)
        nearest = distance.min(axis=1, keepdims=True)
        first = (distance <= nearest + 1e-12).argmax(axis=1)
        ends[:, at - 1] = np.where(np.isfinite(nearest[:, 0]), first, -1)
    return ends


class _Sort(NamedTuple):
    order: Array  # with the number of rows in place of an unknown value
    rises: Array

    @property
    def nbytes(self) -> int:
        return self.order.nbytes + self.rises.nbytes


def _sort(data: Table, features: Sequence[Variable]) -> _Sort:
    key = ("sort", *(feature.name for feature in features))
    kept: _Sort | None = data._recall(key)
    if kept is None:
        shape = len(features), len(data)
        kept = _Sort(np.empty(shape, np.min_scalar_type(len(data))), np.zeros(shape, bool))
        for which, block in data.blocks(features):
            order = block.argsort(axis=1)
            values = np.take_along_axis(block, order, axis=1)
            kept.order[which] = np.where(np.isnan(values), len(data), order)
            kept.rises[which, :-1] = values[:, 1:] > values[:, :-1]
        data._keep(key, kept)
    return kept


def _binned(data: Table, weights: Array, bins: int) -> Iterator[tuple[slice, Array, Array]]:
    """A few continuous features at a time: (which, their sorted rows, those rows' slots).

    `weights` has a last entry of 0, for the row number that stands for an unknown value.
    """
    features = data.domain.continuous_features
    sort, step = _sort(data, features), max(1, CELLS_AT_ONCE // len(data))
    for start in range(0, len(features), step):
        order = sort.order[start : start + step].astype(np.intp)
        ends = bin_ends(sort.rises[start : start + step], weights[order], bins)
        lengths = np.diff(ends, prepend=-1, append=len(data) - 1)
        slots = np.arange(len(order) * (bins + 1)).reshape(len(order), -1)
        which = slice(start * (bins + 1), start * (bins + 1) + slots.size)
        yield which, order.ravel(), slots[:, 1:].repeat(lengths.ravel())


def _slots(data: Table, bins: int) -> Slots:
    return Slots.sized(np.full(len(data.domain.continuous_features), bins))


def binned_counts(data: Table, bins: int) -> Counts:
    """The counts of usable rows in each continuous feature's bins. Unknowns are not counted."""
    class_var, origin, left_out = data.domain.require_discrete_class(), held_out(data), slice(0)
    if origin and origin[0].data.domain.class_var == class_var:
        partition, fold = origin
        data = Table(data.domain, partition.by_fold)
        left_out = slice(*partition.bounds[fold : fold + 2])
    weights, y = np.append(data.weights, 0), np.append(data.stored(class_var).astype(np.intp), 0)
    weights[left_out] = 0
    slots, classes = _slots(data, bins), len(class_var.values)
    table = np.empty((classes, slots.total))
    for which, rows, found in _binned(data, weights, bins):
        width = which.stop - which.start
        counts = np.bincount(found + y[rows] * width, weights[rows], classes * width)
        table[:, which] = counts.reshape(classes, width)
    return Counts(slots, table, np.bincount(y, weights, classes))


def binned_sums(data: Table, bins: int, terms: Array) -> tuple[Array, Slots]:
    """For each line of `terms`, which has a number for each row, its sum in each bin."""
    slots, terms = _slots(data, bins), np.pad(terms, ((0, 0), (0, 1)))
    sums = np.empty((len(terms), slots.total))
    for which, rows, found in _binned(data, np.append(data.weights, 0), bins):
        sums[:, which] = [
            np.bincount(found, line[rows], which.stop - which.start) for line in terms
        ]
    return sums, slots
