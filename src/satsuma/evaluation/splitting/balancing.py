"""Placing whole groups in folds, so that the folds are alike in size and in their classes.

This is a packing problem, which is solved greedily in two passes. `place_groups` balances the
numbers of rows, and `spread_classes` then mends the folds that were left without a rare class.
Both take `counts`, the number of rows of each group in each class.
"""

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.evaluation.splitting.twister import random_stream, shuffled

#: The fractional parts of its multiples are evenly spread over 0 to 1, however many are taken.
GOLDEN_RATIO = (5**0.5 - 1) / 2
# Groups beyond the largest so many are too small to unbalance a fold, and are simply dealt.
_PLACED_ONE_BY_ONE = 2000
# A group's size is multiplied by up to 1 plus this before the groups are ordered. Without it,
# every seed would place groups of distinct sizes alike.
_SIZE_JITTER = 2
# Costs that agree to so many decimals differ only by rounding, which varies between machines.
_COST_DECIMALS = 9
# A move need not improve anything by itself, so only a limit on the moves ends the search.
_MOST_MOVES_OF_A_GROUP = 3


def counts_by_group(groups: Array, strata: Array) -> Array:
    """The number of rows, groups by classes."""
    width = int(strata.max()) + 1
    counts = np.bincount(groups * width + strata, minlength=(groups.max() + 1) * width)
    return counts.reshape(-1, width)


def place_groups(counts: Array, shares: Array, seed: int) -> Array:
    """The part of each group, for parts that should get these shares of the rows.

    Each group, large ones first, goes to the part that most lacks its classes.
    """
    large, small = _large_and_small(counts, max(_PLACED_ONE_BY_ONE, len(shares)), seed)
    parts = np.empty(len(counts), dtype=np.intp)
    # Each part owns its share of the range from 0 to 1, and the small groups fall evenly on that.
    evenly_spread = np.arange(len(small)) * GOLDEN_RATIO % 1
    parts[small] = np.searchsorted(shares.cumsum()[:-1], evenly_spread)
    loads = np.zeros((len(shares), counts.shape[1]))  # rows so far, parts by classes
    np.add.at(loads, parts[small], counts[small])

    rarity = ratio(1, counts.sum(axis=0))
    for placed, group in enumerate(large):
        # How much the group would add to each part's chi-square of class counts.
        costs = ((loads + counts[group] / 2) * (counts[group] * rarity)).sum(axis=1) / shares
        sizes = loads.sum(axis=1)
        groups_left = len(large) - placed
        if groups_left <= np.count_nonzero(sizes == 0):  # no part may stay empty
            costs[sizes > 0] = np.inf
        cheapest_then_emptiest = np.lexsort((sizes / shares, costs.round(_COST_DECIMALS)))
        parts[group] = cheapest_then_emptiest[0]
        loads[parts[group]] += counts[group]
    return parts


def _large_and_small(counts: Array, how_many_large: int, seed: int) -> tuple[Array, Array]:
    """The largest groups, in rough order of size, and the rest."""
    sizes = counts.sum(axis=1)
    order = shuffled(counts.argmax(axis=1), seed)
    order = order[np.argsort(-sizes[order], kind="stable")]
    large, small = np.split(order, [how_many_large])
    uniform = np.asarray(random_stream(seed).random_raw(len(large))) / 2**32
    rough_sizes = sizes[large] * (1 + _SIZE_JITTER * uniform)
    return large[np.argsort(-rough_sizes, kind="stable")], small


def spread_classes(counts: Array, folds: Array, fold_count: int) -> Array:
    """The groups' folds, changed so that each class is in as many folds as it can be.

    A *gap* is a class that a fold lacks. This is a local search, which moves one group at a time
    into a fold where it fills a gap. A move may open as many gaps as it fills, because the next
    move may fill those. The folds with the fewest gaps that were met on the way are returned.
    """
    search = _GapSearch(counts, folds, fold_count)
    best_folds = folds
    fewest_gaps = search.gap_count()
    while (move := search.best_move()) is not None:
        search.make(move)
        if search.gap_count() < fewest_gaps:
            best_folds = search.folds.copy()
            fewest_gaps = search.gap_count()
    return best_folds


class _Move(NamedTuple):
    group: int
    to_fold: int


class _GapSearch:
    """Where the groups are now, and which gaps that leaves."""

    def __init__(self, counts: Array, folds: Array, fold_count: int) -> None:
        self.folds = folds.copy()
        self.sizes = counts.sum(axis=1)
        self.times_moved = np.zeros(len(folds), dtype=int)
        #: Groups by classes: 1 where the group has the class. Floats multiply quickest.
        self.has_class = (counts > 0).astype(float)
        #: For each class, the most folds that it could be in.
        self.possible_folds = self.has_class.sum(axis=0).clip(max=fold_count)
        #: Folds by classes: how many of the fold's groups have the class.
        self.groups_with_class = np.zeros((fold_count, counts.shape[1]))
        np.add.at(self.groups_with_class, folds, self.has_class)

    def gap_count(self) -> int:
        return int(np.count_nonzero(self.groups_with_class == 0))

    def make(self, move: _Move) -> None:
        self.groups_with_class[self.folds[move.group]] -= self.has_class[move.group]
        self.groups_with_class[move.to_fold] += self.has_class[move.group]
        self.folds[move.group] = move.to_fold
        self.times_moved[move.group] += 1

    def best_move(self) -> _Move | None:
        """Of the moves that spread a class further, the one that leaves the fewest gaps."""
        could_spread = np.count_nonzero(self.groups_with_class, axis=0) < self.possible_folds
        movable = self._movable_groups(could_spread)
        has_class = self.has_class[movable]
        is_gap = self.groups_with_class == 0
        is_only_source = self.groups_with_class[self.folds[movable]] == 1

        # These arrays are movable groups by the folds that they could go to.
        gaps_filled = has_class @ is_gap.T
        gaps_opened = (has_class * is_only_source).sum(axis=1, keepdims=True)
        gains = gaps_filled - gaps_opened
        spare_classes = has_class * could_spread * ~is_only_source
        spreads_a_class = spare_classes @ is_gap.T > 0

        candidates, to_folds = np.nonzero(spreads_a_class & (gains >= 0))
        if len(candidates) == 0:
            return None
        groups = movable[candidates]
        size_after = np.bincount(self.folds, self.sizes)[to_folds] + self.sizes[groups]
        # The greatest gain; then the group that has moved least; then the smallest fold.
        best = np.lexsort((size_after, self.times_moved[groups], -gains[candidates, to_folds]))[0]
        return _Move(groups[best], to_folds[best])

    def _movable_groups(self, classes: Array) -> Array:
        """Those that have one of the classes, have moves left, and would leave no fold empty."""
        has_one = self.has_class[:, classes].any(axis=1)
        has_moves_left = self.times_moved < _MOST_MOVES_OF_A_GROUP
        has_company = np.bincount(self.folds)[self.folds] > 1
        return np.flatnonzero(has_one & has_moves_left & has_company)
