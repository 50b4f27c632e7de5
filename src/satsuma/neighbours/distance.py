"""Where a row lies, so that numbers in any units and labels count alike.

The squared distance of two rows is a sum over the features. Two numbers add their squared
difference, after they are tamed and standardised. Two different labels add 2.

*Taming* draws in the values that are far from a column's median. Without it, one wild value would
inflate the standard deviation, and all other values would seem alike.
"""

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain

#: What two different labels add: the mean of (a - b)² for two standardised numbers.
LABELS_APART = 2.0
# A column's reach is so many times its median distance from its median.
_REACH = 2
# No tamed value is larger, so a code such as 999999 counts as sinh(4), or 27, reaches.
_WILDEST = 4


class Scale(NamedTuple):
    """How a column of numbers is tamed, and then standardised. Or arrays, for several columns."""

    median: Array | float
    reach: Array | float
    mean: Array | float
    deviation: Array | float


class Coordinates(NamedTuple):
    """Rows by columns, with NaN for an unknown value."""

    numbers: Array
    labels: Array

    def chosen(self, rows: Array | slice) -> "Coordinates":
        """Some of the rows."""
        return Coordinates(self.numbers[rows], self.labels[rows])


def _is_label(domain: Domain) -> Array:
    return np.array([isinstance(feature, Discrete) for feature in domain.features], dtype=bool)


def scales_of(domain: Domain, X: Array, counts: Array) -> Array:
    """The four parts of a `Scale`, by the continuous features."""
    scales = [_scale(x, counts) for x in X[:, ~_is_label(domain)].T]
    return np.array(scales).reshape(-1, 4).T


def coordinates(domain: Domain, X: Array, scales: Array) -> Coordinates:
    """The standardised numbers and the labels. A number that never varied is left out."""
    is_label = _is_label(domain)
    scale = Scale(*scales)
    tamed = _tamed(X[:, ~is_label], scale.median, scale.reach)
    numbers = (tamed - scale.mean) / scale.deviation
    return Coordinates(numbers[:, np.isfinite(scale.deviation)], X[:, is_label])


def mean_distances(queries: Coordinates, points: Coordinates, shares: Array) -> Array:
    """Queries by classes: the mean squared distance from the points of each class.

    `shares` are points by classes, and add up to 1 in each class. The result is right up to a
    constant for each query. It is summed feature by feature, so it needs no pairs of rows.
    """
    # (a - b)² = a² - 2ab + b², where an unknown b has its column's mean 0 and variance 1.
    means = np.nan_to_num(points.numbers).T @ shares
    mean_squares = np.nan_to_num(points.numbers**2, nan=1).T @ shares
    is_known = ~np.isnan(queries.numbers)
    distances: Array = is_known @ mean_squares - 2 * np.nan_to_num(queries.numbers) @ means
    for asked, known in zip(queries.labels.T, points.labels.T):
        labels, label_of_query = np.unique(asked, return_inverse=True)
        share_alike = np.array([shares[known == label].sum(axis=0) for label in labels])
        distances += LABELS_APART * (1 - share_alike[label_of_query])
    return distances


def _scale(column: Array, counts: Array) -> Scale:
    is_known = ~np.isnan(column)
    x = column[is_known]
    counts = counts[is_known]
    if not len(x) or x.min() == x.max():
        return Scale(median=0, reach=1, mean=0, deviation=np.inf)
    median = _median(x, counts)
    is_off = x != median  # or a column that is mostly 0 would have no reach
    reach = _REACH * _median(abs(x[is_off] - median), counts[is_off])
    tamed = _tamed(x, median, reach)
    mean = np.average(tamed, weights=counts)
    variance = np.average((tamed - mean) ** 2, weights=counts)
    return Scale(median, reach, mean, np.sqrt(variance))


def _median(x: Array, counts: Array) -> float:
    """Each value stands in the middle of its rows, and the median is interpolated between them."""
    values, position = np.unique(x, return_inverse=True)
    rows = np.bincount(position, counts)
    return float(np.interp(rows.sum() / 2, rows.cumsum() - rows / 2, values))


@np.errstate(over="ignore")
def _tamed(x: Array, median: Array | float, reach: Array | float) -> Array:
    """Linear within `reach` of the median, logarithmic beyond, and level for wild values."""
    return np.asarray(np.arcsinh((x - median) / reach).clip(-_WILDEST, _WILDEST))
