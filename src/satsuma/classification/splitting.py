"""The search for a tree's splits, in all the nodes of one level at once.

A split's merit is the squared error that it removes, in units of the node's variance, less a
price for the number of splits that its feature offered. Classes are indicators, so their squared
error is Gini's impurity.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Table

_CELLS_AT_ONCE = 2**17
# Closer merits are equal, so that rounding errors never choose a split.
_TIE = 1e-7
A, B = 1.0, 1.39


class Columns(NamedTuple):
    """Columns of one kind, as the ranks of their values: columns by rows."""

    features: Array
    ranks: Array
    are_labels: bool


def ranked_columns(data: Table, outputs: int) -> Iterator[Columns]:
    """The features in blocks that fit the cache, and by name, which thereby settles ties.

    An unknown label is one more label. Unknown numbers are tried as the least and as the greatest.
    """
    size = max(1, _CELLS_AT_ONCE // (len(data) * outputs))
    by_name = sorted(enumerate(data.domain.features), key=lambda pair: pair[1].name)
    for are_labels in (True, False):
        features, ranks = [], []
        for at, feature in by_name:
            if isinstance(feature, Discrete) == are_labels:
                x = data.X[:, at]
                has_two_ends = not are_labels and np.isnan(x).any()
                for unknown in (-np.inf, np.inf) if has_two_ends else (-np.inf,):
                    features.append(at)
                    ranks.append(_ranks(np.where(np.isnan(x), unknown, x)))
        for start in range(0, len(features), size):
            block = slice(start, start + size)
            yield Columns(np.array(features[block]), np.array(ranks[block]), are_labels)


def _ranks(x: Array) -> Array:
    return np.unique(x, return_inverse=True)[1].reshape(x.shape)


class Level:
    """The nodes of one depth. `rows` are sorted by their `node`, which counts from 0."""

    def __init__(self, rows: Array, node: Array, weights: Array, targets: Array) -> None:
        self.rows, self.node = rows, node
        self.starts = np.flatnonzero(np.diff(node, prepend=-1))
        self.support = self.sums(weights[rows])
        # In each node the shares sum to 1 and the residuals to 0, so a running sum over all the
        # nodes is as exact in a small node as in a large one.
        self.shares = weights[rows] / self.support[node]
        self.means = self.sums(self.shares * targets[:, rows])
        errors = targets[:, rows] - self.means[:, node]
        deviation = np.sqrt(self.sums(self.shares * (errors**2).sum(axis=0)))
        self.is_mixed = deviation > 1e-12 * abs(self.means).max(axis=0)
        self.residuals = self.shares * errors / np.where(self.is_mixed, deviation, np.inf)[node]

    def sums(self, x: Array) -> Array:
        """The sum in each node, along the last axis."""
        return np.add.reduceat(x, self.starts, axis=-1)

    def best_splits(self, blocks: list[Columns], least: float) -> tuple[Array, Array]:
        """Each node's feature, or -1 if no split is worth its price; and which rows go right."""
        nodes, cells = np.arange(len(self.starts)), np.arange(len(self.rows))
        best = np.full(len(nodes), -2 * _TIE)
        feature, goes_right = np.full(len(nodes), -1), np.zeros(len(cells), dtype=bool)
        for block in blocks:
            ranks = block.ranks[:, self.rows]
            if block.are_labels:
                ranks, labels = self.ranked_by_mean(ranks)
            gains, last_left, cuts = self.best_cuts(ranks, least)
            price = B * (labels - 2) if block.are_labels else A * np.log(np.maximum(cuts, 1))
            merits = gains - price
            column = _first_best(merits)
            is_better = self.is_mixed & (merits[column, nodes] > best + _TIE * np.maximum(best, 1))
            best[is_better] = merits[column, nodes][is_better]
            feature[is_better] = block.features[column[is_better]]
            sides = ranks[column[self.node], cells] > last_left[column, nodes][self.node]
            goes_right = np.where(is_better[self.node], sides, goes_right)
        return feature, goes_right

    def best_cuts(self, ranks: Array, least: float) -> tuple[Array, Array, Array]:
        """By column and node: the best gain, the last rank that goes left, and the cuts tried."""
        span = ranks.max() + 1
        keys = self.node * span + ranks
        order = keys.argsort(axis=1)
        keys = np.take_along_axis(keys, order, axis=1)
        left = self.shares[order].cumsum(axis=1) - self.node
        right = 1 - left
        smallest = np.maximum(least / self.support - _TIE, _TIE)[self.node]
        is_cut = (np.diff(keys, append=-1) != 0) & (np.minimum(left, right) >= smallest)
        squares = sum(residual[order].cumsum(axis=1) ** 2 for residual in self.residuals)
        gains = np.divide(squares, left * right, out=np.full(left.shape, -np.inf), where=is_cut)
        best = np.maximum.reduceat(gains, self.starts, axis=1)
        is_best = gains >= (best * (1 - _TIE) - _TIE**2)[:, self.node]
        first = np.minimum.reduceat(np.where(is_best, keys, keys.max()), self.starts, axis=1)
        return best * self.support, first % span, self.sums(is_cut)

    def ranked_by_mean(self, labels: Array) -> tuple[Array, Array]:
        """Each cell's rank by its label's mean in its node, and by column and node, the labels.

        The best of all subsets of labels is then one side of a cut (Fisher, 1958). Among several
        classes, the mean is that of the class in which the labels differ most.
        """
        span, nodes = labels.max() + 1, len(self.starts)
        places = np.arange(len(labels))[:, None] * nodes + self.node
        keys, group = np.unique((places * span + labels).ravel(), return_inverse=True)
        place = keys // span
        shares, *sums = (
            np.bincount(group, np.tile(x, len(labels))) for x in (self.shares, *self.residuals)
        )
        means = np.array(sums) / shares
        output = _first_best(np.array([np.bincount(place, shares * x**2) for x in means]))
        ranks = _ranks(means[output[place], np.arange(len(keys))].round(9))
        return ranks[group].reshape(labels.shape), np.bincount(place).reshape(-1, nodes)


def _first_best(merits: Array) -> Array:
    """Along the first axis, the first position that ties with the greatest."""
    best = merits.max(axis=0)
    return np.asarray((merits >= best - _TIE * np.maximum(best, 1)).argmax(axis=0))
