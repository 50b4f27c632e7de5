"""Nearest neighbours, for classes and for numbers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table
from satsuma.protocol import Classifier, Learner
from satsuma.statistics import evidence
from satsuma.tags import register

_DISTANCES_AT_ONCE = 2**20
_TIE = 1e-9
MODE, LAB, FAR = "clip", 2.0, 5.0


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class KNNLearner(Learner):
    """The `k` nearest training rows vote, or give their mean."""

    k: float = attrs.field(default=10, kw_only=False)
    name: str = "knn"

    task = "both"
    weighs_evidence = True

    def _fit(self, data: Table) -> KNNClassifier:
        return KNNClassifier(data.domain, self.name, self.k, data.X, data.y, evidence(data))


def _median(x: Array, weights: Array) -> float:
    values, position = np.unique(x, return_inverse=True)
    totals = np.bincount(position, weights)
    return float(np.interp(totals.sum() / 2, totals.cumsum() - totals / 2, values))


def _scale(x: Array, weights: Array) -> tuple[float, float, float, float]:
    x, weights = x[~np.isnan(x)], weights[~np.isnan(x)]
    if not len(x) or x.min() == x.max():
        return 0, 0, 0, 1
    median = _median(x, weights)
    gaps = abs(x - median)
    reach = FAR * _median(gaps[gaps > 0], weights[gaps > 0])
    z = np.clip(x - median, -reach, reach) / reach
    mean = np.average(z, weights=weights)
    deviation = np.sqrt(np.average((z - mean) ** 2, weights=weights))
    return median - reach, median + reach, median + reach * mean, reach * deviation


@register("knn")
@attrs.define(slots=False, repr=False, eq=False)
class KNNClassifier(Classifier):
    """Holds the training rows."""

    domain: Domain
    name: str
    k: float
    _X: Array
    _y: Array
    _weights: Array

    @cached_property
    def _is_label(self) -> Array:
        return np.array([isinstance(x, Discrete) for x in self.domain.features], dtype=bool)

    @cached_property
    def _scales(self) -> Array:
        numbers = self._X[:, ~self._is_label]
        return np.array([_scale(x, self._weights) for x in numbers.T]).reshape(-1, 4).T

    def _standardised(self, X: Array) -> Array:
        low, high, mean, deviation = self._scales
        return np.asarray((np.clip(X[:, ~self._is_label], low, high) - mean) / deviation)

    def _distances(self, X: Array) -> Iterator[Array]:
        seen = self._standardised(self._X).T
        squares = np.nan_to_num(seen**2, nan=1)
        terms = np.vstack([-2 * np.nan_to_num(seen), squares.sum(axis=0)])
        labels = self._X[:, self._is_label].T.copy()
        step = max(1, _DISTANCES_AT_ONCE // len(self._X))
        for start in range(0, len(X), step):
            rows = X[start : start + step]
            new = self._standardised(rows)
            distances = np.column_stack([np.nan_to_num(new), np.ones(len(new))]) @ terms
            if np.isnan(new).any():
                distances -= np.isnan(new) @ squares
            for x, theirs in zip(rows[:, self._is_label].T, labels):
                distances += LAB * (x[:, None] != theirs)
            yield distances

    def _votes(self, distances: Array) -> tuple[Array, Array, Array]:
        size = int(np.clip(len(self._y) / (30 * self.k), 1, 100))
        groups = len(self._y) // size
        some = distances[:, : groups * size].reshape(-1, groups, size).argmin(axis=2)
        some += size * np.arange(groups)
        near = np.take_along_axis(distances, some, axis=1)
        order = near.argsort(axis=1)
        enough = self._weights[np.take_along_axis(some, order, axis=1)].cumsum(axis=1) >= self.k
        radius = np.where(enough, np.take_along_axis(near, order, axis=1), np.inf).min(axis=1)
        pairs = np.flatnonzero(distances <= radius[:, None] + 100 * _TIE)
        row, neighbour = np.divmod(pairs, len(self._y))
        order = np.lexsort((distances[row, neighbour], row))
        row, neighbour = row[order], neighbour[order]
        is_first = np.diff(row, prepend=-1) > 0
        is_farther = is_first | (np.diff(distances[row, neighbour], prepend=0) > _TIE)
        ring = is_farther.cumsum() - 1
        weights = self._weights[neighbour]
        before = weights.cumsum() - weights
        nearer = before[is_farther][ring] - before[is_first][row]
        share = np.clip((self.k - nearer) / np.bincount(ring, weights)[ring], 0, 1)
        return row, neighbour, weights * share

    def _predict(self, data: Table) -> Array:
        class_var, answers = self.domain.class_var, []
        for distances in self._distances(data.X):
            row, neighbour, votes = self._votes(distances)
            if isinstance(class_var, Discrete):
                y, classes = self._y.astype(np.intp), len(class_var.values)
                counts = np.bincount(row * classes + y[neighbour], votes, len(distances) * classes)
                prior = np.bincount(y, self._weights, classes) / self._weights.sum()
                counts = counts.reshape(-1, classes) + prior
                answers.append(counts / counts.sum(axis=1, keepdims=True))
            else:
                totals = np.bincount(row, votes * self._y[neighbour])
                answers.append(totals / np.bincount(row, votes))
        return np.concatenate(answers)
