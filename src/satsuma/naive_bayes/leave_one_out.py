"""For every row at once, the class statistics of all the other rows. Rows lie on the last axis."""

from collections.abc import Iterator

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.statistics import Moments, class_counts, class_moments

# Taking a row out of a sum of which it has more than this share would cancel digits.
_DOMINANT_SHARE = 0.75


def _others(keys: Array, weights: Array) -> Array:
    """For each row, the weight of the other rows with its key."""
    total = np.bincount(keys, weights)[keys]
    is_dominant = weights > _DOMINANT_SHARE * total
    # A key has at most one such row, for which the others are added up afresh.
    rest = np.bincount(keys, np.where(is_dominant, 0, weights))[keys]
    return np.where(is_dominant, rest, total - weights)


def _own_class(data: Table) -> tuple[Array, Array]:
    """Each row's class, as a position and as a mask of classes by rows."""
    y = data.y.astype(np.intp)
    return y, np.equal.outer(np.arange(len(data.domain.classes)), y)


def priors_without(data: Table) -> Array:
    """The class frequencies, classes by rows."""
    y, own = _own_class(data)
    weights = np.where(own, _others(y, data.weights), class_counts(data).classes[:, None])
    shares: Array = weights / weights.sum(axis=0)
    return shares


def counts_without(data: Table) -> Iterator[Array]:
    """n(v,c) at each row's own value v, without that row.

    Each array is for a few of the discrete features, and is classes by features by rows.
    """
    y, own = _own_class(data)
    counts = class_counts(data)
    for which, slots in counts.slots.of_cells(data):
        n_vc = counts.table.take(slots, axis=1)
        if data.explicit_weights is None:
            n_vc -= own[:, None]  # whole numbers, so this is exact
        else:
            keys = (slots - slots.min()) * len(own) + y  # one for each pair of a slot and a class
            weights = np.tile(data.weights, len(slots))
            others = _others(keys.ravel(), weights).reshape(slots.shape)
            n_vc = np.where(own[:, None], others, n_vc)
        is_known = slots > counts.slots.starts[which, None]
        yield n_vc * is_known


def moments_without(data: Table) -> Iterator[tuple[Array, Moments]]:
    """A few continuous features at a time, with their moments: classes by features by rows.

    A row changes only its own class's moments. Those are merged from the rows before and after it.
    """
    y = data.y.astype(np.intp)
    weights = data.weights
    for which, x in data.blocks(data.domain.continuous_features):
        whole = class_moments(data)[:, which, None]
        moments = Moments(*(array.repeat(len(y), axis=2) for array in whole.arrays()))
        for c in np.unique(y):
            rows = np.flatnonzero(y == c)
            before = Moments.running(x[:, rows], weights[rows])
            backwards = rows[::-1]
            after = Moments.running(x[:, backwards], weights[backwards])[:, ::-1]
            moments[c][:, rows] = before.merge(after)
        yield x, moments
