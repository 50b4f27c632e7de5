"""Finding the training points near each query: by a k-d tree, or by trying them all.

A point is a place at which one or more training rows lie. Distances are squared, and are right up
to a constant for each query, which changes no order.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.neighbours.distance import LABELS_APART, Coordinates

#: Closer distances are equal, so that rounding errors never choose a neighbour.
TIE = 1e-9
# These two bound the memory.
_DISTANCES_AT_ONCE = 2**19
_PAIRS_AT_ONCE = 2**16
# A k-d tree halves each of d dimensions, so it pays only with many times 2**d points.
_POINTS_PER_CORNER = 64
# With this many blocks for each neighbour, few neighbours share one, and the radius is tight.
_BLOCKS_PER_NEIGHBOUR = 20
_LARGEST_BLOCK = 200


class Pairs(NamedTuple):
    """Queries in order, each with its points from the nearest on: `k` rows and all their ties."""

    query: Array
    point: Array
    distance: Array


class Search:
    """The search for the `k` nearest rows, among points that hold `counts` rows each."""

    def __init__(self, points: Coordinates, counts: Array, k: float) -> None:
        self.points = points
        self.counts = counts
        self.k = k

    def pairs(self, queries: Coordinates) -> Iterator[Pairs]:
        """The pairs of a few queries at a time."""
        # A row is compared on the numbers that it has, but a k-d tree always compares all.
        by_tree = ~np.isnan(queries.numbers).any(axis=1) & self._tree_pays
        if by_tree.any():
            width = int(self.k) + 2  # k rounded up, and one more to see whether it ties
            yield from self._by_tree(queries, np.flatnonzero(by_tree), width)
        yield from self._by_trying_all(queries, np.flatnonzero(~by_tree))

    def _radius(self, distances: Array, points: Array) -> Array:
        """For each query, the distance within which its points hold `k` rows.

        Both arrays are queries by points, from the nearest point on.
        """
        has_enough = self.counts[points].cumsum(axis=1) >= self.k
        return np.asarray(np.where(has_enough, distances, np.inf).min(axis=1) + TIE)

    # Trying all points

    def _by_trying_all(self, queries: Coordinates, positions: Array) -> Iterator[Pairs]:
        """All distances are taken in small batches, whose pairs are passed on together."""
        found: list[Pairs] = []
        size = 0
        for batch in _batches(positions, _DISTANCES_AT_ONCE // len(self.counts)):
            found.append(self._nearest(queries.chosen(batch), batch))
            size += len(found[-1].point)
            if size >= _PAIRS_AT_ONCE or batch[-1] == positions[-1]:
                yield Pairs(*map(np.concatenate, zip(*found)))
                found = []
                size = 0

    def _nearest(self, queries: Coordinates, positions: Array) -> Pairs:
        distances = self._distances(queries)
        is_near = distances <= self._generous_radius(distances)[:, None]
        query, point = np.divmod(np.flatnonzero(is_near), len(self.counts))
        distance = distances[query, point]
        order = np.lexsort((distance, query))
        return Pairs(positions[query[order]], point[order], distance[order])

    @cached_property
    def _squares(self) -> Array:
        """Columns by points. An unknown number has its column's mean 0 and variance 1."""
        return np.asarray(np.nan_to_num(self.points.numbers.T**2, nan=1))

    @cached_property
    def _terms(self) -> Array:
        """The points' part in (a - b)² = a² - 2ab + b². The query's a² is a constant."""
        return np.vstack([-2 * np.nan_to_num(self.points.numbers.T), self._squares.sum(axis=0)])

    @cached_property
    def _label_columns(self) -> Array:
        return self.points.labels.T.astype(np.float32, order="C")

    def _distances(self, queries: Coordinates) -> Array:
        """Queries by points."""
        ones = np.ones(len(queries.numbers))
        distances: Array = np.column_stack([np.nan_to_num(queries.numbers), ones]) @ self._terms
        is_unknown = np.isnan(queries.numbers)
        if is_unknown.any():  # the query leaves that feature out, so b² goes too
            distances -= is_unknown @ self._squares
        label_columns = len(self._label_columns)
        if label_columns:
            # The smallest types are the quickest. An unknown label differs from all others.
            differences = np.zeros(distances.shape, np.min_scalar_type(label_columns))
            for asked, known in zip(queries.labels.T.astype(np.float32), self._label_columns):
                differences += asked[:, None] != known
            distances += LABELS_APART * differences
        return distances

    def _generous_radius(self, distances: Array) -> Array:
        """For each query, a distance within which lie at least `k` rows, and few more.

        The points are cut into blocks, and only the nearest point of each block is counted. That
        saves sorting all the distances.
        """
        points = len(self.counts)
        size = int(np.clip(points / (_BLOCKS_PER_NEIGHBOUR * self.k), 1, _LARGEST_BLOCK))
        starts = np.arange(points // size) * size
        blocks = distances[:, : len(starts) * size].reshape(len(distances), len(starts), size)
        nearest = starts + blocks.argmin(axis=2)
        order = np.take_along_axis(distances, nearest, axis=1).argsort(axis=1)
        nearest = np.take_along_axis(nearest, order, axis=1)
        return self._radius(np.take_along_axis(distances, nearest, axis=1), nearest)

    # The k-d tree (Bentley, 1975)

    @cached_property
    def _known_labels(self) -> list[Array]:
        return [np.unique(column[~np.isnan(column)]) for column in self.points.labels.T]

    @cached_property
    def _tree_pays(self) -> bool:
        # The indicators of l labels span l - 1 dimensions.
        of_labels = sum(len(known) - 1 for known in self._known_labels if len(known))
        dimensions = self.points.numbers.shape[1] + of_labels
        return bool(dimensions <= np.log2(len(self.counts) / _POINTS_PER_CORNER))

    def _in_space(self, rows: Coordinates) -> Array:
        """The numbers, and an indicator for each label. An unknown value lies at 0.

        Two different labels differ in two indicators, which gives `LABELS_APART`.
        """
        indicators = [x[:, None] == known for x, known in zip(rows.labels.T, self._known_labels)]
        return np.hstack([np.nan_to_num(rows.numbers), *indicators])

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        # At 0, an unknown value is 1 nearer to a query than it should be. One more dimension, in
        # which all queries lie at 0, makes that up.
        unknowns = np.isnan(np.hstack(self.points)).sum(axis=1)
        return KDTree(np.column_stack([self._in_space(self.points), np.sqrt(unknowns)]))

    def _by_tree(self, queries: Coordinates, positions: Array, width: int) -> Iterator[Pairs]:
        """Fetch `width` points for each query, and more where ties may go on beyond them."""
        width = min(width, len(self.counts))
        for batch in _batches(positions, _PAIRS_AT_ONCE // width):
            places = np.column_stack([self._in_space(queries.chosen(batch)), np.zeros(len(batch))])
            lengths, points = self._tree.query(places, width)
            distances = lengths**2
            is_near = distances <= self._radius(distances, points)[:, None]
            # If even the last point is near, further ones may be. Such a query is asked again.
            needs_more = is_near[:, -1] & (width < len(self.counts))
            is_near[needs_more] = False
            if is_near.any():
                yield Pairs(batch.repeat(is_near.sum(axis=1)), points[is_near], distances[is_near])
            yield from self._by_tree(queries, batch[needs_more], 2 * width)


def _batches(positions: Array, size: int) -> Iterator[Array]:
    size = max(size, 1)
    for start in range(0, len(positions), size):
        yield positions[start : start + size]
