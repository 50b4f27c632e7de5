"""The best split of each node of a level.

A split's *gain* is the squared error that it removes, in units of the node's variance. Classes are
indicators, whose squared error is Gini's impurity (Breiman and others, 1984). A feature that offers
many splits finds a good one by chance, so it pays a *price* for their number. The gain less the
price is the split's *merit*.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.tree import columns
from satsuma.tree.columns import Block, Columns, Flags
from satsuma.tree.level import Level
from satsuma.tree.nodes import LEAF

# Closer merits are equal, so that rounding errors never choose a split.
_TIE = 1e-7
# So are the means of labels that agree in this many decimals of a standard deviation.
_DECIMALS_OF_A_MEAN = 9
# Each further label doubles the subsets. A gain is about twice a log-likelihood, hence 2 ln 2.
_PRICE_OF_A_LABEL = np.log(4)
# Keeps a side's share of the weight above 0, whatever the rounding errors.
_LEAST_SHARE = 1e-15


class Choice(NamedTuple):
    """A split for each node."""

    #: By node.
    feature: Array
    merit: Array
    #: By row of the level.
    goes_right: Array

    def only(self, is_kept: Array) -> "Choice":
        """The splits of some nodes. The other nodes become leaves."""
        feature = np.where(is_kept, self.feature, LEAF)
        merit = np.where(is_kept, self.merit, -np.inf)
        return Choice(feature, merit, self.goes_right)


def best_splits(level: Level, features: Columns, least: float) -> Choice:
    """The splits of highest merit that leave `least` rows on each side."""
    best = no_splits(level)
    for offer in _offers(level, features, least):
        is_ahead = ~_ties_or_beats(best.merit, offer.merit)
        improves = is_ahead & (level.variance > 0)  # a pure node stays a leaf
        best = Choice(
            feature=np.where(improves, offer.feature, best.feature),
            merit=np.where(improves, offer.merit, best.merit),
            goes_right=np.where(improves[level.node], offer.goes_right, best.goes_right),
        )
    return best


def no_splits(level: Level) -> Choice:
    """Every node is a leaf."""
    return Choice(
        feature=np.full(level.nodes, LEAF),
        merit=np.full(level.nodes, -np.inf),
        goes_right=np.zeros(len(level.rows), dtype=bool),
    )


def _offers(level: Level, features: Columns, least: float) -> Iterator[Choice]:
    """The best splits among a few columns at a time."""
    least = max(least, 1)
    flags_at_once = 1 + columns.CELLS_AT_ONCE // (level.nodes * len(level.residuals))
    for flags in features.flags.in_parts(flags_at_once):
        yield _split_flags(level, flags, least)
    for block in features.labels:
        yield _split_labels(level, block, least)
    for block in features.numbers:
        yield _split_numbers(level, block, least)


def _ties_or_beats(merit: Array, other: Array) -> Array:
    return np.asarray(merit >= other - _TIE * np.maximum(other, 1))


def _first_best(merits: Array) -> Array:
    """Along the first axis, the first position that ties with the greatest."""
    return np.asarray(_ties_or_beats(merits, merits.max(axis=0)).argmax(axis=0))


def _gains_per_row(squared_sum: Array, share: Array) -> Array:
    """The variance between the two sides of a split, which is the variance that it removes.

    If one side has the `share` p of the weight and its residuals sum to r, the other's sum to -r.
    Their means are r / p and -r / (1 - p), and the variance of those is r² / (p (1 - p)).
    """
    return np.asarray(squared_sum / np.maximum(share * (1 - share), _LEAST_SHARE))


class _Cuts(NamedTuple):
    """The best cut of each column in each node. All are columns by nodes."""

    gain: Array
    last_rank_on_the_left: Array
    number_tried: Array


def _split_numbers(level: Level, block: Block, least: float) -> Choice:
    ranks = block.ranks.take(level.rows, axis=1)
    cuts = _best_cuts(level, ranks, least)
    # The best of m unrelated splits gains about 2 ln m by chance. Neighbouring cuts are much alike,
    # so they pay half of that. With more classes, chance varies more: as the root of `dimensions`.
    price = np.log(np.maximum(cuts.number_tried, 1)) * np.sqrt(level.dimensions)
    return _best_column(level, block.features, ranks, cuts, price)


def _split_labels(level: Level, block: Block, least: float) -> Choice:
    ranks, number_of_labels = _ranked_by_mean(level, block.ranks.take(level.rows, axis=1))
    cuts = _best_cuts(level, ranks, least)
    price = _PRICE_OF_A_LABEL * (number_of_labels - 2)
    return _best_column(level, block.features, ranks, cuts, price)


def _best_column(level: Level, features: Array, ranks: Array, cuts: _Cuts, price: Array) -> Choice:
    """In each node, the cut of the column with the highest merit."""
    merits = cuts.gain - price
    column = _first_best(merits)
    nodes = np.arange(level.nodes)
    last_on_the_left = cuts.last_rank_on_the_left[column, nodes]
    rank_of_row = ranks[column[level.node], np.arange(len(level.rows))]
    goes_right = rank_of_row > last_on_the_left[level.node]
    return Choice(features[column], merits[column, nodes], goes_right)


def _best_cuts(level: Level, ranks: Array, least: float) -> _Cuts:
    """Sort each node's rows by each column, and try a cut after every row, by running sums."""
    # Sorting by this key orders the rows within each node, and leaves the nodes where they are.
    span = ranks.max() + 1
    keys = level.node * span + ranks
    order = keys.argsort(axis=1)
    keys = np.take_along_axis(keys, order, axis=1)

    rows_of_earlier_nodes = level.size.cumsum() - level.size
    left_rows = level.counts[order].cumsum(axis=1) - rows_of_earlier_nodes[level.node]
    is_cut = np.diff(keys, append=-1) != 0  # equal values stay together
    is_cut &= left_rows >= least
    is_cut &= left_rows <= (level.size - least)[level.node]

    left_share = level.shares[order].cumsum(axis=1) - level.node  # each earlier node adds 1
    squares = sum(residuals[order].cumsum(axis=1) ** 2 for residuals in level.residuals)
    gains = np.where(is_cut, _gains_per_row(np.asarray(squares), left_share), -np.inf)

    # Of the cuts that tie for the best gain in a node, take the lowest.
    best = np.maximum.reduceat(gains, level.starts, axis=1)
    as_good = best * (1 - _TIE) - _TIE**2  # the last term lets gains of about 0 tie
    is_best = gains >= as_good[:, level.node]
    first_key = np.minimum.reduceat(np.where(is_best, keys, keys.max()), level.starts, axis=1)
    return _Cuts(
        gain=best * level.size,
        last_rank_on_the_left=first_key % span,
        number_tried=level.sums(is_cut),
    )


def _ranked_by_mean(level: Level, labels: Array) -> tuple[Array, Array]:
    """Each cell's rank by its label's mean in its node; and by column and node, how many labels.

    The best of all subsets of labels is then one side of a cut (Fisher, 1958). Among several
    classes, the mean is that of the class in which the labels differ most.
    """
    # A place is a column in a node. A bin is the rows of a place that have one label.
    span = labels.max() + 1
    place_of_cell = np.arange(len(labels))[:, None] * level.nodes + level.node
    key_of_cell = place_of_cell * span + labels
    keys, bin_of_cell = np.unique(key_of_cell.ravel(), return_inverse=True)
    place = keys // span

    def sums(by_row: Array) -> Array:
        return np.bincount(bin_of_cell, np.tile(by_row, len(labels)))

    shares = sums(level.shares)
    # The means are outputs by bins, and their spreads are outputs by places.
    means = np.array([sums(residuals) / shares for residuals in level.residuals])
    spreads = np.array([np.bincount(place, shares * mean**2) for mean in means])
    output = _first_best(spreads)[place]
    mean = means[output, np.arange(len(keys))].round(_DECIMALS_OF_A_MEAN)

    # Labels with equal means keep their order, and ranks of their own: XOR needs a cut there.
    rank = np.empty(len(keys), dtype=np.intp)
    rank[mean.argsort(kind="stable")] = np.arange(len(keys))
    number_of_labels = np.bincount(place).reshape(-1, level.nodes)
    return rank[bin_of_cell].reshape(labels.shape), number_of_labels


def _split_flags(level: Level, flags: Flags, least: float) -> Choice:
    """A flag needs no sorting: each of its splits sets one of its values against the rest."""
    tally = flags.tally(level)  # all its sums are flags by values by nodes
    rows = tally(level.counts)
    squares = sum(tally(residuals) ** 2 for residuals in level.residuals)
    gains = level.size * _gains_per_row(np.asarray(squares), tally(level.shares))
    is_split = (rows >= least) & (rows <= level.size - least)
    values_present = np.count_nonzero(rows, axis=1, keepdims=True)
    price = _PRICE_OF_A_LABEL * (values_present - 2)
    merits = np.where(is_split, gains - price, -np.inf).reshape(-1, level.nodes)

    best = _first_best(merits)
    flag, lone_value = np.divmod(best, columns.VALUES_OF_A_FLAG)
    is_alone = flags.values[flag[level.node], level.rows] == lone_value[level.node]
    # The lower value stands on the left, and any other lone value on the right.
    goes_right = is_alone != (lone_value == columns.LOW)[level.node]
    return Choice(flags.features[flag], merits[best, np.arange(level.nodes)], goes_right)
