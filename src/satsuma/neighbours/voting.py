"""How the points near a query share its vote, and who wins a tie."""

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.neighbours.search import TIE, Pairs


class Ballots(NamedTuple):
    """The points that vote for some `queries`: query by query, and from the nearest on."""

    queries: Array
    #: Where the ballots of each query begin.
    starts: Array
    point: Array
    distance: Array
    #: A point's part of its query's vote. They sum to 1 for each query.
    share: Array

    def average(self, by_point: Array) -> Array:
        """For each query, the mean of its points' rows of `by_point`."""
        return np.add.reduceat(self.share[:, None] * by_point[self.point], self.starts)

    def chosen(self, is_chosen: Array) -> "Ballots":
        """The ballots of some of the queries."""
        lengths = np.diff(self.starts, append=len(self.point))
        starts = lengths[is_chosen].cumsum() - lengths[is_chosen]
        kept = is_chosen.repeat(lengths)
        return Ballots(
            self.queries[is_chosen], starts, self.point[kept], self.distance[kept], self.share[kept]
        )


def ballots_of(pairs: Pairs, counts: Array, weights: Array, k: float) -> Ballots:
    """The `k` nearest rows vote by their weights. `counts` and `weights` are by point."""
    part = _part_among_the_nearest(pairs, counts[pairs.point], k)
    has_vote = part > 0
    query = pairs.query[has_vote]
    point = pairs.point[has_vote]
    votes = part[has_vote] * weights[point]
    queries, starts, lengths = np.unique(query, return_index=True, return_counts=True)
    totals = np.add.reduceat(votes, starts).repeat(lengths)
    return Ballots(queries, starts, point, pairs.distance[has_vote], votes / totals)


def _part_among_the_nearest(pairs: Pairs, counts: Array, k: float) -> Array:
    """For each pair, how much of its point is among the `k` nearest rows: from 0 to 1.

    Equally distant points form a *ring*, and share the places that the nearer rings have left.
    With k = 3, two nearer rows leave one place, so each row in a ring of four gets a quarter.
    """
    starts_query = np.diff(pairs.query, prepend=-1) != 0
    starts_ring = starts_query | (np.diff(pairs.distance, prepend=0) > TIE)
    query = starts_query.cumsum() - 1
    ring = starts_ring.cumsum() - 1
    rows_before = counts.cumsum() - counts
    nearer_rows = rows_before[starts_ring][ring] - rows_before[starts_query][query]
    rows_in_ring = np.bincount(ring, counts)[ring]
    return np.asarray(np.clip((k - nearer_rows) / rows_in_ring, 0, 1))


def leaders(votes: Array) -> Array:
    """Queries by classes: which have the most votes."""
    return np.asarray(votes >= votes.max(axis=1, keepdims=True) * (1 - TIE))


def has_tie(is_leader: Array) -> Array:
    """Which queries have several leading classes."""
    return np.asarray(is_leader.sum(axis=1) > 1)


def with_nearest_voters(is_leader: Array, ballots: Ballots, classes: Array) -> Array:
    """Of the leaders, those with the nearest voter; and of those, the ones nearest on average.

    `classes` are points by classes: the shares of the classes at each point.
    """
    distance = ballots.distance[:, None]
    shares = ballots.share[:, None] * classes[ballots.point]
    nearest = np.minimum.reduceat(np.where(shares > 0, distance, np.inf), ballots.starts)
    # Leaders have equal shares, so their totals compare as their averages do.
    total_distance = np.add.reduceat(shares * distance, ballots.starts)
    return nearest_among(nearest_among(is_leader, nearest), total_distance)


def nearest_among(is_candidate: Array, distances: Array) -> Array:
    """Queries by classes: the candidates with the least distance."""
    distances = np.where(is_candidate, distances, np.inf)
    return np.asarray(distances <= distances.min(axis=1, keepdims=True) + TIE)
