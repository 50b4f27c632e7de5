"""The cross-products of the encoded columns, which merge across folds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Continuous, Table
from satsuma.linear.columns import Columns, batches, indicators_of, numbers_of
from satsuma.linear.survey import survey
from satsuma.statistics import statistic

# With fewer rows, it is quicker to take the cross-products again than to merge them.
_ROWS_TO_MERGE = 10_000
_ROWS_AT_ONCE = 4096


class CrossProducts(NamedTuple):
    """`sums` is X'WX for the columns: the class, `numbers_of`, `indicators_of`, and ones.

    The class and the numbers are measured from `origin`, their means, so that an offset such as
    1e9 costs no digits. `known` has, for each of them, the column that is 1 where it is known.
    """

    sums: Array
    origin: Array
    known: Array

    def around(self, origin: Array) -> Array:
        """The sums with the numbers measured from another origin."""
        shift = self.origin - origin
        sums = self.sums.copy()
        for side in (sums, sums.T):
            side[: len(origin)] += shift[:, None] * side[self.known]
        return sums

    def merge(self, other: CrossProducts) -> CrossProducts:
        """The cross-products of both sets of rows."""
        my_weights = self.sums[self.known, -1]
        their_weights = other.sums[other.known, -1]
        totals = my_weights * self.origin + their_weights * other.origin
        origin = ratio(totals, my_weights + their_weights)
        return CrossProducts(self.around(origin) + other.around(origin), origin, self.known)


@statistic(merge=CrossProducts.merge)
def cross_products(
    data: Table, with_gaps: tuple[int, ...], slots: tuple[int, ...]
) -> CrossProducts:
    """The cross-products with these gaps and indicators. A discrete class counts as 0."""
    gaps = np.array(with_gaps, dtype=np.intp)
    weights = data.weights
    y = data.y if isinstance(data.domain.class_var, Continuous) else np.zeros(len(data))
    origin = np.append(weights @ y / weights.sum(), survey(data).moments.mean)
    unscaled = np.ones(len(origin) - 1)
    dense = len(origin) + len(gaps)

    # Only the lower triangle is summed, and then mirrored.
    sums = np.zeros((dense + len(slots) + 1,) * 2)
    for start in range(0, len(data), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        part = data[rows]
        roots = np.sqrt(weights[rows])
        numbers = np.vstack([y[rows] - origin[0], numbers_of(part, origin[1:], unscaled, gaps)])
        numbers *= roots
        sums[:dense, :dense] += numbers @ numbers.T
        sums[-1, :dense] += numbers @ roots
        if slots:
            indicators = indicators_of(part, np.array(slots))
            indicators.data *= roots.repeat(np.diff(indicators.indptr))
            sums[dense:-1, :dense] += indicators.T @ numbers.T
            sums[dense:-1, dense:-1] += indicators.T @ indicators.toarray()
            sums[-1, dense:-1] += roots @ indicators
    sums[-1, -1] = weights.sum()

    mirrored = np.tril(sums) + np.tril(sums, -1).T
    return CrossProducts(mirrored, origin, _known_columns(len(origin), 1 + gaps))


@statistic(merge=CrossProducts.merge)
def cross_products_of_groups(
    data: Table, with_gaps: tuple[int, ...], slots: tuple[int, ...]
) -> CrossProducts:
    """The cross-products of each group's weighted sums, without the class.

    They merge because no fold splits a group.
    """
    from scipy.sparse import csr_array

    gaps = np.array(with_gaps, dtype=np.intp)
    origin = survey(data).moments.mean
    members = csr_array((data.weights, (data.sampling_units, np.arange(len(data)))))
    of_numbers = members @ numbers_of(data, origin, np.ones(len(origin)), gaps).T
    of_labels = members @ indicators_of(data, np.array(slots, dtype=np.intp))
    weights = members.sum(axis=1)[:, None]
    width = of_numbers.shape[1] + len(slots) + 1
    sums = np.zeros((width, width))
    for groups in batches(len(weights), width):
        of_groups = np.hstack([of_numbers[groups], of_labels[groups].toarray(), weights[groups]])
        sums += of_groups.T @ of_groups
    return CrossProducts(sums, origin, _known_columns(len(origin), gaps))


def _known_columns(numbers: int, with_gaps: Array) -> Array:
    """For a number with gaps, its own indicator; for any other, the last column, of ones."""
    known = np.full(numbers, -1)
    known[with_gaps] = numbers + np.arange(len(with_gaps))
    return known


def covariances(columns: Columns) -> tuple[Array, Array]:
    """The covariances of the rotated columns with each other, and with a continuous class."""
    data = columns.data
    compute = cross_products if len(data) >= _ROWS_TO_MERGE else cross_products.function
    gaps = tuple(columns.with_gaps.tolist())
    sums = compute(data, gaps, tuple(columns.rotated_slots.tolist())).sums
    total = sums[-1, -1]
    means = sums[-1, :-1] / total
    scales = np.ones(len(means))
    scales[1 : 1 + len(columns.scales)] = columns.scales
    result = (sums[:-1, :-1] / total - np.outer(means, means)) * scales
    result *= scales[:, None]
    return result[1:, 1:], result[0, 1:]


def squared_sums_of_groups(columns: Columns, directions: Array) -> Array:
    """For each axis, the sum over the groups of (the group's share times its mean position)²."""
    data = columns.data
    gaps = tuple(columns.with_gaps.tolist())
    products = cross_products_of_groups(data, gaps, tuple(columns.rotated_slots.tolist()))
    sums = products.around(columns.survey.moments.mean) / data.weights.sum() ** 2
    # The cross-products are of numbers that are not scaled, and of indicators that are not centred.
    of_numbers, of_indicators = np.vsplit(directions, [len(columns.scales)])
    means = np.append(columns.known_shares, columns.label_shares[: len(columns.rotated_slots)])
    slopes = np.vstack(
        [of_numbers * columns.scales[:, None], of_indicators, -means @ of_indicators]
    )
    return np.asarray((slopes * (sums @ slopes)).sum(axis=0))
