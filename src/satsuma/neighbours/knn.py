"""Nearest neighbours (Cover and Hart, 1967), for classes and for numbers.

The `k` nearest training rows vote, each by its weight. Rows that are alike in all features are
taken together as one *point*, so a table of a few labels has few points, however long it is.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table
from satsuma.display import Grid
from satsuma.errors import at_least
from satsuma.neighbours.distance import coordinates, mean_distances, scales_of
from satsuma.neighbours.search import Search
from satsuma.neighbours.voting import (
    Ballots,
    ballots_of,
    has_tie,
    leaders,
    nearest_among,
    with_nearest_voters,
)
from satsuma.protocol import Classifier, Learner
from satsuma.tags import register


@attrs.define(slots=False, repr=False, eq=False)
class KNNLearner(Learner):
    """The `k` nearest training rows vote, or give their mean. Units do not matter.

    >>> iris = Table("iris")
    >>> KNNLearner(k=9)(iris)(iris[70], Classifier.GetProbabilities)
    <0.033, 0.633, 0.333>
    """

    k: float = attrs.field(default=10, validator=at_least(1, whole=False))
    name: str = attrs.field(default="knn", kw_only=True)

    task = "both"
    weighs_evidence = True
    takes_counts = True

    def _fit(self, data: Table) -> KNNClassifier:
        counts = data.weights if data.is_counted else np.ones(len(data))
        return KNNClassifier(
            data.domain,
            self.name,
            self.k,
            X=data.X,
            y=data.y,
            weights=data.weights,
            counts=counts,
            scales=scales_of(data.domain, data.X, counts),
            table=data,
        )


class _Points(NamedTuple):
    """The distinct training rows. `weight` and `means` sum up the rows at each point."""

    search: Search
    #: The point of each training row.
    of_row: Array
    weight: Array
    #: Points by classes: the shares of the classes. In regression, one column of means.
    means: Array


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
    #: How many of the `k` places each row takes: 1, except in a frequency table.
    _counts: Array
    #: The four parts of a `distance.Scale`, by the continuous features.
    _scales: Array
    #: What the nearest of tied classes gains: one vote, which outweighs any difference in
    #: frequency. It is 0 in a model that Satsuma 0.3.0 saved.
    _casting_vote: float = 1.0
    #: The same rows with their metas, which are often names or ids, and so are not saved.
    _table: Table | None = attrs.field(default=None, eq=False)

    @cached_property
    def _points(self) -> _Points:
        X, of_row = _distinct_rows(self._X)
        counts = np.bincount(of_row, self._counts)
        search = Search(coordinates(self.domain, X, self._scales), counts, self.k)
        weight = np.bincount(of_row, self._weights)
        shares = self._weights / weight[of_row]
        if isinstance(self.domain.class_var, Discrete):
            means: Array = np.zeros((len(X), len(self.domain.classes)))
            np.add.at(means, (of_row, self._y.astype(np.intp)), shares)
        else:
            means = np.bincount(of_row, shares * self._y)[:, None]
        return _Points(search, of_row, weight, means)

    def _ballots(self, X: Array) -> Iterator[Ballots]:
        """Who votes for the rows of `X`, a few rows at a time."""
        search = self._points.search
        for pairs in search.pairs(coordinates(self.domain, X, self._scales)):
            yield ballots_of(pairs, search.counts, self._points.weight, self.k)

    def _predict(self, data: Table) -> Array:
        queries, query_of_row = _distinct_rows(data.X)
        if isinstance(self.domain.class_var, Discrete):
            return np.asarray(self._probabilities(queries)[query_of_row])
        return np.asarray(self._means(queries)[query_of_row])

    def _means(self, X: Array) -> Array:
        means = np.zeros(len(X))
        for ballots in self._ballots(X):
            means[ballots.queries] = ballots.average(self._points.means)[:, 0]
        # Only rounding errors could take an average out of the range of its terms.
        return np.asarray(means.clip(*self._range))

    @cached_property
    def _range(self) -> tuple[float, float]:
        return self._y.min(), self._y.max()

    def _probabilities(self, X: Array) -> Array:
        classes = self._points.means
        totals = np.zeros((len(X), classes.shape[1]))
        for ballots in self._ballots(X):
            votes = self._voters * ballots.average(classes)
            is_leader = leaders(votes)
            is_tied = has_tie(is_leader)
            if is_tied.any():
                wins = self._winners_of_ties(X, ballots.chosen(is_tied), is_leader[is_tied])
                votes[is_tied] += self._casting_vote * wins
            totals[ballots.queries] = votes
        totals += self._frequencies  # one more vote, so that no class with rows is ruled out
        return np.asarray(totals / totals.sum(axis=1, keepdims=True))

    def _winners_of_ties(self, X: Array, ballots: Ballots, is_leader: Array) -> Array:
        """Of the tied classes, the one with the nearer voters; or else, with the nearer rows."""
        wins = with_nearest_voters(is_leader, ballots, self._points.means)
        is_still_tied = has_tie(wins)
        if is_still_tied.any():
            distances = self._distances_from_classes(X[ballots.queries[is_still_tied]])
            wins[is_still_tied] = nearest_among(wins[is_still_tied], distances)
        is_settled = (wins != is_leader).any(axis=1, keepdims=True)
        return np.asarray(wins & is_settled)

    def _distances_from_classes(self, X: Array) -> Array:
        """Rows by classes: the mean squared distance from all training rows of the class."""
        points = self._points
        weights = points.weight[:, None] * points.means
        totals = weights.sum(axis=0)
        shares = weights / np.where(totals > 0, totals, 1)  # a class may have no rows
        queries = coordinates(self.domain, X, self._scales)
        return mean_distances(queries, points.search.points, shares)

    @cached_property
    def _voters(self) -> float:
        """How many votes are cast: `k`, unless there are fewer rows."""
        return float(min(self.k, self._counts.sum()))

    @cached_property
    def _frequencies(self) -> Array:
        return np.average(self._points.means, axis=0, weights=self._points.weight)

    def neighbours(self, row: object) -> Table:
        """The training rows behind a row's answer, nearest first. Their weights are their votes."""
        asked = self._input(row)
        if len(asked) != 1:
            raise ValueError(f"neighbours takes one row, such as data[0], but got {len(asked):,}.")
        (ballots,) = self._ballots(asked.X)
        points = self._points
        # Each row of a voting point has a part of its vote.
        ballot_of_point = np.full(len(points.weight), -1)
        ballot_of_point[ballots.point] = np.arange(len(ballots.point))
        ballot_of_row = ballot_of_point[points.of_row]
        rows: Array = np.flatnonzero(ballot_of_row >= 0)
        distances = ballots.distance[ballot_of_row[rows]]
        rows = rows[distances.argsort(kind="stable")]
        part = self._weights[rows] / points.weight[points.of_row[rows]]
        votes = self._voters * ballots.share[ballot_of_row[rows]] * part
        table = self._table or Table.from_numpy(self._X, self._y, self.domain)
        voting_rows: Table = table[rows]
        return voting_rows.reweighted(votes)

    def _grids(self) -> list[Grid]:
        rows = max(len(self._y), round(self._counts.sum()))  # a frequency table holds more
        title = f"{self.name}: the {self.k:g} nearest of {rows:,} training rows"
        return [Grid(title, notes=["neighbours(row) gives the rows behind an answer."])]


def _distinct_rows(X: Array) -> tuple[Array, Array]:
    """The different rows of `X`, and which of them each row is."""
    # As bytes, rows sort quickly, and an unknown equals an unknown. The added column gives some
    # bytes to a row without features.
    padded = np.zeros((len(X), X.shape[1] + 1))
    padded[:, 1:] = X
    as_bytes = padded.view(f"V{padded.itemsize * padded.shape[1]}")[:, 0]
    _, first, which = np.unique(as_bytes, return_index=True, return_inverse=True)
    return X[first], which
