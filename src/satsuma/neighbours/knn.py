"""Nearest neighbours, for classes and for numbers."""

from __future__ import annotations

from functools import cached_property
from numbers import Real

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Instance, Table
from satsuma.display import Grid
from satsuma.protocol import Classifier, Learner, Mode, PyClassifier
from satsuma.statistics import evidence
from satsuma.tags import register

_DISTANCES_AT_ONCE = 2**19
# Closer distances are equal, so that rounding errors never choose a neighbour.
_TIE = 1e-9


@attrs.define(slots=False, repr=False, eq=False)
class KNNLearner(Learner):
    """The `k` nearest training rows vote, or give their mean. Units do not matter.

    >>> iris = Table("iris")
    >>> KNNLearner(k=9)(iris)(iris[70], Classifier.GetProbabilities)
    <0.033, 0.633, 0.333>
    """

    k: float = attrs.field(default=10)
    name: str = attrs.field(default="knn", kw_only=True)

    task = "both"
    weighs_evidence = True

    @k.validator
    def _check(self, _: object, k: object) -> None:
        if not (isinstance(k, Real) and float(k) >= 1):
            raise ValueError(f"k must be a number, at least 1, but it is {k!r:.60}.")

    def _fit(self, data: Table) -> KNNClassifier:
        weights, numbers = evidence(data), data.X[:, ~_is_label(data.domain)]
        scales = np.array([_scale(x, weights) for x in numbers.T]).reshape(-1, 4).T
        return KNNClassifier(data.domain, self.name, self.k, data.X, data.y, weights, scales, data)


def _is_label(domain: Domain) -> Array:
    return np.array([isinstance(feature, Discrete) for feature in domain.features], dtype=bool)


def _median(x: Array, weights: Array) -> float:
    values, position = np.unique(x, return_inverse=True)
    totals = np.bincount(position, weights)
    return float(np.interp(totals.sum() / 2, totals.cumsum() - totals / 2, values))


@np.errstate(over="ignore")
def _tamed(x: Array, median: Array | float, reach: Array | float) -> Array:
    """Linear within `reach` of the median, logarithmic beyond, and level for wild values."""
    return np.asarray(np.arcsinh((x - median) / reach).clip(-4, 4))


def _scale(x: Array, weights: Array) -> tuple[float, float, float, float]:
    """A column's median and reach, and the mean and the deviation of its tamed values."""
    x, weights = x[~np.isnan(x)], weights[~np.isnan(x)]
    if not len(x) or x.min() == x.max():
        return 0, 1, 0, np.inf  # it tells no row from another
    median = _median(x, weights)
    reach = 2 * _median(abs(x - median)[x != median], weights[x != median])
    tamed = _tamed(x, median, reach)
    mean = np.average(tamed, weights=weights)
    return median, reach, mean, np.sqrt(np.average((tamed - mean) ** 2, weights=weights))


@register("knn")
@attrs.define(slots=False, repr=False, eq=False)
class KNNClassifier(Classifier):
    """Holds its training rows. `neighbours(row)` gives those behind an answer."""

    domain: Domain
    name: str
    k: float
    _X: Array
    _y: Array
    _weights: Array
    _scales: Array
    #: The same rows with their metas, which are often names or ids, and so are not saved.
    _table: Table | None = attrs.field(default=None, eq=False)

    def _coordinates(self, X: Array) -> tuple[Array, Array]:
        """The standardised numbers and the labels, as columns by rows."""
        is_label, (median, reach, mean, deviation) = _is_label(self.domain), self._scales
        numbers = (_tamed(X[:, ~is_label], median, reach) - mean) / deviation
        return numbers.T, X[:, is_label].T.astype(np.float32, order="C")

    @cached_property
    def _terms(self) -> tuple[Array, Array, Array]:
        """The training rows' part in (a - b)² = a² - 2ab + b², their squares, and their labels."""
        numbers, labels = self._coordinates(self._X)
        # An unknown b has its column's mean 0 and variance 1.
        squares = np.nan_to_num(numbers**2, nan=1) * np.isfinite(self._scales[-1])[:, None]
        return np.vstack([-2 * np.nan_to_num(numbers), squares.sum(axis=0)]), squares, labels

    def _distances(self, X: Array) -> Array:
        """Squared distances to the training rows, up to a constant for each row of `X`."""
        (numbers, labels), (terms, squares, their_labels) = self._coordinates(X), self._terms
        distances: Array = np.vstack([np.nan_to_num(numbers), np.ones(len(X))]).T @ terms
        if np.isnan(numbers).any():  # a row is compared on the columns that it has
            distances -= np.isnan(numbers).T @ squares
        if len(labels):
            differences = np.zeros(distances.shape, np.min_scalar_type(len(labels)))
            for ours, theirs in zip(labels, their_labels):
                differences += ours[:, None] != theirs
            distances += 2.0 * differences  # the mean of (a - b)² for standardised numbers
        return distances

    def _radius(self, distances: Array) -> Array:
        """A distance within which each row has its neighbours, from the nearest of each block."""
        size = int(np.clip(len(self._y) / (20 * self.k), 1, 200))
        blocks = distances[:, : len(self._y) // size * size].reshape(len(distances), -1, size)
        nearest = blocks.argmin(axis=2) + size * np.arange(blocks.shape[1])
        near = np.take_along_axis(distances, nearest, axis=1)
        weights = np.take_along_axis(self._weights[nearest], near.argsort(axis=1), axis=1)
        enough = weights.cumsum(axis=1) >= self.k
        return np.asarray(np.where(enough, np.sort(near, axis=1), np.inf).min(axis=1))

    def _votes(self, X: Array) -> tuple[Array, Array, Array]:
        """Rows of `X`, their neighbours from the nearest on, and votes that add up to `k`."""
        distances = self._distances(X)
        pairs = np.flatnonzero(distances <= self._radius(distances)[:, None] + _TIE)
        row, neighbour = np.divmod(pairs, len(self._y))
        neighbour = neighbour[np.lexsort((distances[row, neighbour], row))]
        # Equally distant neighbours form a ring, and share what the nearer rings have left of k.
        starts_row = np.diff(row, prepend=-1) > 0
        starts_ring = starts_row | (np.diff(distances[row, neighbour], prepend=0) > _TIE)
        ring, weights = starts_ring.cumsum() - 1, self._weights[neighbour]
        before = weights.cumsum() - weights
        left = self.k - (before[starts_ring][ring] - before[starts_row][row])
        return row, neighbour, weights * np.clip(left / np.bincount(ring, weights)[ring], 0, 1)

    def _predict(self, data: Table) -> Array:
        class_var, step = self.domain.class_var, 1 + _DISTANCES_AT_ONCE // len(self._y)
        classes = len(class_var.values) if isinstance(class_var, Discrete) else 0
        totals = np.zeros((len(data), classes) if classes else len(data))
        for start in range(0, len(data), step):
            row, neighbour, votes = self._votes(data.X[start : start + step])
            if classes:
                np.add.at(totals, (start + row, self._y[neighbour].astype(np.intp)), votes)
            else:
                shares = votes / np.bincount(row, votes)[row]
                np.add.at(totals, start + row, shares * self._y[neighbour])
        if classes:  # one more vote is shared by all the rows, so that no class is ruled out
            totals += np.bincount(
                self._y.astype(np.intp), self._weights / self._weights.sum(), classes
            )
            totals /= totals.sum(axis=1, keepdims=True)
        return totals

    def neighbours(self, row: object) -> Table:
        """The training rows behind a row's answer, nearest first. Their weights are their votes."""
        asked: list[Instance] = []

        def note(instance: Instance, mode: Mode) -> object:
            asked.append(instance)
            return self(instance, mode)

        PyClassifier(note, self.name, self.domain)(row)  # which reads a row in any form
        if len(asked) != 1:
            raise ValueError(f"neighbours takes one row, such as data[0], but got {len(asked):,}.")
        _, found, votes = self._votes(Table(asked).X)
        rows = self._table or Table.from_numpy(self._X, self._y, self.domain)
        return rows[found[votes > _TIE]].with_weights(votes[votes > _TIE])

    def _grids(self) -> list[Grid]:
        title = f"{self.name}: the {self.k:g} nearest of {len(self._y):,} training rows"
        return [Grid(title, notes=["neighbours(row) gives the rows behind an answer."])]
