"""The two statistics that a linear model starts from. Both merge across folds."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Continuous, Table
from satsuma.statistics import Moments, Slots, statistic

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_CELLS_IN_A_RUN = 2**18


def runs(rows: int, width: int, least: int = 256) -> list[slice]:
    """The rows, in runs that are short enough to be made dense."""
    step = max(least, _CELLS_IN_A_RUN // max(1, width))
    return [slice(start, start + step) for start in range(0, rows, step)]


def numbers_of(data: Table, origin: Array, scales: Array, with_gaps: Array) -> Array:
    """Lines of the continuous features less `origin` and times `scales`, with 0 for unknown.

    Then, for each feature at the positions `with_gaps`, a line that is 1 where it is known.
    """
    features = data.domain.continuous_features
    lines = np.empty((len(features) + len(with_gaps), len(data)))
    for which, block in data.blocks(features):
        np.subtract(block, origin[which, None], out=lines[which])
        lines[which] *= scales[which, None]
    for known, at in zip(lines[len(features) :], with_gaps):
        known[:] = ~np.isnan(lines[at])
        lines[at, known == 0] = 0
    return lines


def indicators_of(data: Table, slots: Array) -> csr_array:
    """Rows by the given slots, with 1 where the row has that label."""
    from scipy.sparse import csr_array

    numbering = Slots.of(data.domain)
    places = np.full(numbering.total, -1, dtype=np.int32)
    places[slots] = np.arange(len(slots))
    cells = np.empty((len(data), len(numbering.sizes)), dtype=np.int32)
    for which, block in numbering.of_cells(data):
        cells[:, which] = places[block].T
    wanted = cells >= 0
    starts = np.append(0, wanted.sum(axis=1).cumsum())
    return csr_array((np.ones(starts[-1]), cells[wanted], starts), (len(data), len(slots)))


class Survey(NamedTuple):
    """The moments, extremes and gaps of the continuous features, and the weight at each slot."""

    moments: Moments
    lows: Array
    highs: Array
    has_gaps: Array
    counts: Array

    def merge(self, other: Survey) -> Survey:
        """The survey of both sets of rows."""
        return Survey(
            self.moments.merge(other.moments),
            np.fmin(self.lows, other.lows),
            np.fmax(self.highs, other.highs),
            self.has_gaps | other.has_gaps,
            self.counts + other.counts,
        )


@statistic(merge=Survey.merge)
def survey(data: Table) -> Survey:
    """What must be known to scale the numbers and to choose the indicators."""
    features, slots = data.domain.continuous_features, Slots.of(data.domain)
    lows, highs, has_gaps = *np.empty((2, len(features))), np.empty(len(features), dtype=bool)
    for which, block in data.blocks(features):
        lows[which], highs[which] = np.fmin.reduce(block, axis=1), np.fmax.reduce(block, axis=1)
        has_gaps[which] = np.isnan(block).any(axis=1)
    counts = np.zeros(slots.total)
    for _, block in slots.of_cells(data):
        counts += np.bincount(block.ravel(), np.tile(data.weights, len(block)), slots.total)
    return Survey(Moments.overall(data, features), lows, highs, has_gaps, counts)


class CrossProducts(NamedTuple):
    """`sums` is X'WX for the columns: class, `numbers_of`, `indicators_of`, ones.

    The class and the numbers are measured from `origin`, their means, so that an offset such as
    1e9 costs no digits. `known` has, for each of them, the column that is 1 where it is known.
    """

    sums: Array
    origin: Array
    known: Array

    def around(self, origin: Array) -> Array:
        """The sums with the numbers measured from another origin."""
        sums = self.sums.copy()
        for side in (sums, sums.T):
            side[: len(origin)] += (self.origin - origin)[:, None] * side[self.known]
        return sums

    def merge(self, other: CrossProducts) -> CrossProducts:
        """The cross-products of both sets of rows."""
        mine, theirs = self.sums[self.known, -1], other.sums[other.known, -1]
        origin = ratio(mine * self.origin + theirs * other.origin, mine + theirs)
        return CrossProducts(self.around(origin) + other.around(origin), origin, self.known)


@statistic(merge=CrossProducts.merge)
def cross_products(
    data: Table, with_gaps: tuple[int, ...], slots: tuple[int, ...]
) -> CrossProducts:
    """The cross-products with these gaps and indicators. A discrete class counts as 0."""
    gaps, weights = np.array(with_gaps, dtype=np.intp), data.weights
    is_number = isinstance(data.domain.class_var, Continuous)
    y = data.y if is_number else np.zeros(len(data))
    origin = np.append(weights @ y / weights.sum(), survey(data).moments.mean)
    dense, ones = len(origin) + len(gaps), np.ones(len(origin) - 1)
    sums = np.zeros((dense + len(slots) + 1,) * 2)
    for rows in runs(len(data), 64):
        part, roots = data[rows], np.sqrt(weights[rows])
        lines = np.vstack([y[rows] - origin[0], numbers_of(part, origin[1:], ones, gaps)])
        lines *= roots
        sums[:dense, :dense] += lines @ lines.T
        sums[-1, :dense] += lines @ roots
        if slots:
            indicators = indicators_of(part, np.array(slots))
            indicators.data *= roots.repeat(np.diff(indicators.indptr))
            sums[dense:-1, :dense] += indicators.T @ lines.T
            sums[dense:-1, dense:-1] += indicators.T @ indicators.toarray()
            sums[-1, dense:-1] += roots @ indicators
    sums[-1, -1] = weights.sum()
    known = np.full(len(origin), -1)
    known[1 + gaps] = np.arange(len(origin), dense)
    return CrossProducts(np.tril(sums) + np.tril(sums, -1).T, origin, known)
