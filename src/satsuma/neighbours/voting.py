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
    """Equally distant points form a ring, and share the places that the nearer rings have left."""
    starts_query = np.diff(pairs.query, prepend=-1) != 0
    starts_ring = starts_query | (np.diff(pairs.distance, prepend=0) > TIE)
    query = starts_query.cumsum() - 1
    ring = starts_ring.cumsum() - 1
    rows_before = counts.cumsum() - counts
    nearer_rows = rows_before[starts_ring][ring] - rows_before[starts_query][query]
    rows_in_ring = np.bincount(ring, counts)[ring]
    return np.asarray(np.clip((k - nearer_rows) / rows_in_ring, 0, 1))


def casting_votes(ballots: Ballots, classes: Array, votes: Array) -> Array:
    """Queries by classes: which win a tie of `votes` by nearness. `classes` are points by classes.

    The class with the nearest row wins; or if that is a tie too, the one that is nearer on average.
    """
    is_tied = votes >= votes.max(axis=1, keepdims=True) * (1 - TIE)
    has_tie = is_tied.sum(axis=1) > 1
    wins = np.zeros(votes.shape, dtype=bool)
    if not has_tie.any():
        return wins

    lengths = np.diff(ballots.starts, append=len(ballots.point))
    is_in_tie = has_tie.repeat(lengths)
    starts = lengths[has_tie].cumsum() - lengths[has_tie]
    distance = ballots.distance[is_in_tie, None]
    shares = ballots.share[is_in_tie, None] * classes[ballots.point[is_in_tie]]
    nearest = np.minimum.reduceat(np.where(shares > 0, distance, np.inf), starts)
    total_distance = np.add.reduceat(shares * distance, starts)

    tied = is_tied[has_tie]
    winners = _least_among(_least_among(tied, nearest), total_distance)
    is_settled = (winners != tied).any(axis=1, keepdims=True)
    wins[has_tie] = winners & is_settled
    return wins


def _least_among(is_candidate: Array, distances: Array) -> Array:
    """A mask of the candidates with the least distance in each row."""
    distances = np.where(is_candidate, distances, np.inf)
    return np.asarray(distances <= distances.min(axis=1, keepdims=True) + TIE)
