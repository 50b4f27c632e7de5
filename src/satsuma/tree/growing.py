"""Growing a tree, with all the nodes of one depth at once.

A split's gain is the squared error that it removes, in units of its node's variance. Classes are
indicators, whose squared error is Gini's impurity. A feature that offers many splits finds a good
one by chance, so its merit is its gain less a price for their number.
"""

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table

_CELLS_AT_ONCE = 2**17
# Closer merits are equal, so that rounding errors never choose a split.
_TIE = 1e-7
# A split may fall this short of its price, because it may open the way to better ones, as in XOR.
_LEAST_MERIT = -10.0
# Where unknown values go is first guessed from the known ones, with the weight of so many rows.
_GUESS = 3

#: Features' positions, the ranks of their values as columns by rows, and whether they are labels.
_Block = tuple[Array, Array, bool]


class Nodes(NamedTuple):
    """Arrays by node, from the root down. The i-th split has the children 2i + 1 and 2i + 2."""

    weight: Array
    means: Array
    variance: Array
    #: The squared error that the node's split removes beyond what chance would.
    explained: Array
    #: The position of the split's feature, or -1 in a leaf.
    feature: Array
    #: The greatest number that goes to the first child, or NaN for labels.
    cut: Array
    #: The share of an unknown value that goes to the second child.
    unknown: Array
    #: Not by node: `label_keys` for the labels that went to each child, sorted.
    labels: Array


def label_keys(domain: Domain, node: Array | int, label: Array) -> Array:
    """One number for each pair of a node and a label. The label -1 is free for one that is new."""
    return np.asarray(node * (1 + domain.value_counts.max(initial=0)) + label.astype(np.int64))


def grow(data: Table, targets: Array, weights: Array, depth: int | None, least: float) -> Nodes:
    """The nodes of a tree that predicts `targets`, which are outputs by rows."""
    is_label = np.array([isinstance(x, Discrete) for x in data.domain.features], dtype=bool)
    blocks = _ranked_columns(data, is_label, len(targets))
    # About the best merit among as many useless features.
    by_chance = 1.5 * np.log1p(len({at for features, _, _ in blocks for at in features}))
    rows, node, size = np.arange(len(data)), np.zeros(len(data), dtype=np.intp), 0
    levels: list[Nodes] = []
    while len(rows):
        level = _Level(rows, node, weights[rows], targets[:, rows])
        offered = [] if len(levels) == depth else blocks
        merit, feature, goes_right = level.best_splits(offered, least)
        size += len(feature)
        goes_on = feature[node] >= 0
        child = (2 * (np.cumsum(feature >= 0) - 1)[node] + goes_right)[goes_on]
        rows, node, goes_right = rows[goes_on], node[goes_on], goes_right[goes_on]

        x, of_label = data.X[rows, feature[node]], is_label[feature[node]]
        cut = _cuts(x[~of_label], node[~of_label], goes_right[~of_label], len(feature))
        listed = of_label & ~np.isnan(x)
        labels = np.unique(label_keys(data.domain, size + child[listed], x[listed]))
        votes = weights[rows] * (np.isnan(x) + _GUESS / level.weight[node])
        right, both = (np.bincount(node, v, len(feature)) for v in (votes * goes_right, votes))
        unknown = right / np.where(feature >= 0, both, 1)
        explained = level.variance * np.maximum(merit - by_chance, 0)
        moments = level.weight, level.means.T, level.variance
        levels.append(Nodes(*moments, explained, feature, cut, unknown, labels))

        order = child.argsort(kind="stable")
        rows, node = rows[order], child[order]
    return Nodes(*map(np.concatenate, zip(*levels)))


@np.errstate(all="ignore")
def _cuts(x: Array, node: Array, goes_right: Array, nodes: int) -> Array:
    """A round number midway between the two sides, or an infinity if one side is all unknown."""
    low, high = np.full(nodes, np.nan), np.full(nodes, np.nan)
    np.fmax.at(low, node[~goes_right], x[~goes_right])
    np.fmin.at(high, node[goes_right], x[goes_right])
    scale = 10 ** (2 - np.floor(np.log10(high - low)))
    middle = np.round((low / 2 + high / 2) * scale) / scale
    cases = [(low <= middle) & (middle < high), low < high, ~np.isnan(low), ~np.isnan(high)]
    return np.select(cases, [middle, low, np.inf, -np.inf], np.nan)


def _ranked_columns(data: Table, is_label: Array, outputs: int) -> list[_Block]:
    """The features that vary, in blocks that fit the cache, and by name, which settles ties.

    An unknown label is one more label. Unknown numbers are tried as the least and as the greatest.
    """
    by_name = np.argsort([feature.name for feature in data.domain.features])
    blocks, size = [], max(1, _CELLS_AT_ONCE // (len(data) * outputs))
    for are_labels in True, False:
        columns = []
        for at in by_name[is_label[by_name] == are_labels]:
            x, is_unknown = data.X[:, at], np.isnan(data.X[:, at])
            ends = (-np.inf, np.inf) if is_unknown.any() and not are_labels else (-np.inf,)
            ranked = (_ranks(np.where(is_unknown, end, x)) for end in ends)
            columns += [(at, ranks) for ranks in ranked if ranks.any()]
        for start in range(0, len(columns), size):
            features, ranks = map(np.array, zip(*columns[start : start + size]))
            blocks.append((features, ranks, are_labels))
    return blocks


def _ranks(x: Array) -> Array:
    return np.unique(x, return_inverse=True)[1]


class _Level:
    """The nodes of one depth. `rows` are sorted by their `node`, which counts from 0."""

    def __init__(self, rows: Array, node: Array, weights: Array, targets: Array) -> None:
        self.rows, self.node = rows, node
        self.starts = np.flatnonzero(np.diff(node, prepend=-1))
        self.weight = self.sums(weights)
        # In each node the shares sum to 1 and the residuals to 0, so a running sum over all the
        # nodes is as exact in a small node as in a large one.
        self.shares = weights / self.weight[node]
        errors = targets - targets[:, self.starts][:, node]  # exactly 0 in a pure node
        errors -= self.sums(self.shares * errors)[:, node]
        self.means = self.sums(self.shares * targets)
        self.variance = self.sums(self.shares * (errors**2).sum(axis=0))
        deviation = np.where(self.variance > 0, np.sqrt(self.variance), np.inf)
        self.residuals = self.shares * errors / deviation[node]

    def sums(self, x: Array) -> Array:
        """The sum in each node, along the last axis."""
        return np.add.reduceat(x, self.starts, axis=-1)

    def best_splits(self, blocks: list[_Block], least: float) -> tuple[Array, Array, Array]:
        """By node, the best merit and its feature, or -1; and by row, whether it goes right."""
        nodes, cells = np.arange(len(self.starts)), np.arange(len(self.rows))
        best, feature = np.full(len(nodes), _LEAST_MERIT), np.full(len(nodes), -1)
        goes_right = np.zeros(len(cells), dtype=bool)
        for features, all_ranks, are_labels in blocks:
            ranks = all_ranks[:, self.rows]
            if are_labels:
                ranks, labels = self.ranked_by_mean(ranks)
            gains, last_left, cuts = self.best_cuts(ranks, least)
            # Each further label doubles the subsets. Neighbouring cuts of numbers are much alike.
            price = np.log(4) * (labels - 2) if are_labels else np.log(np.maximum(cuts, 1))
            column = _first_best(gains - price)
            merit = (gains - price)[column, nodes]
            is_better = (self.variance > 0) & (_first_best(np.array([best, merit])) == 1)
            best[is_better], feature[is_better] = merit[is_better], features[column[is_better]]
            sides = ranks[column[self.node], cells] > last_left[column, nodes][self.node]
            goes_right = np.where(is_better[self.node], sides, goes_right)
        return best, feature, goes_right

    def best_cuts(self, ranks: Array, least: float) -> tuple[Array, Array, Array]:
        """By column and node: the best gain, the last rank that goes left, and the cuts tried."""
        span = ranks.max() + 1
        keys = self.node * span + ranks
        order = keys.argsort(axis=1)
        keys = np.take_along_axis(keys, order, axis=1)
        left = self.shares[order].cumsum(axis=1) - self.node
        right = 1 - left
        smallest = np.maximum(least / self.weight - _TIE, _TIE)[self.node]
        is_cut = (np.diff(keys, append=-1) != 0) & (np.minimum(left, right) >= smallest)
        squares = sum(residual[order].cumsum(axis=1) ** 2 for residual in self.residuals)
        gains = np.divide(squares, left * right, out=np.full(left.shape, -np.inf), where=is_cut)
        best = np.maximum.reduceat(gains, self.starts, axis=1)
        is_best = gains >= (best * (1 - _TIE) - _TIE**2)[:, self.node]
        first = np.minimum.reduceat(np.where(is_best, keys, keys.max()), self.starts, axis=1)
        return best * self.weight, first % span, self.sums(is_cut)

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
