"""Dealing a table's rows into folds, or into two parts."""

from __future__ import annotations

import numpy as np

from satsuma.arrays import Array, ratio, read_only
from satsuma.data import Discrete, Table
from satsuma.errors import DataError
from satsuma.evaluation.splitting.twister import random_stream, shuffled
from satsuma.protocol import require_table

# Groups beyond the largest so many are too small to unbalance a fold, and are simply dealt.
_PLACED_ONE_BY_ONE = 2000
_MOST_MOVES = 3
# The fractions of its multiples are evenly spread in every stretch.
_GOLDEN = (5**0.5 - 1) / 2


class TooFew(DataError):
    """The table has too few rows, groups, labels or times for the folds that were asked for."""


def check_not_counted(data: Table) -> None:
    """Refuse to deal out the cells of a frequency table as if they were rows."""
    if data.is_counted:
        raise DataError(
            "This is a frequency table, whose weights count rows, and dealing out its cells would "
            "give wrong scores. Use data.repeat(), or the command's --counts."
        )


def unit_count(data: Table) -> int:
    """The number of groups, or else of rows."""
    return len(data) if data.groups is None else len(np.unique(data.groups))


def _strata(data: Table, stratified: bool) -> Array:
    class_var = data.domain.class_var
    if not (stratified and isinstance(class_var, Discrete)):
        return np.zeros(len(data), dtype=np.int8)
    usable, y = data._usable_rows(), data.stored(class_var)
    return y if usable.all() else np.where(usable, y, np.intp(len(class_var.values)))


def draw_folds(data: Table, count: int, seed: int, stratified: bool) -> Array:
    """The fold of each row of a usable table."""
    key = ("folds", count, seed, stratified, data.domain.require_class().name)
    folds: Array | None = data._recall(key)
    if folds is None:
        check_not_counted(data)
        if count > (available := unit_count(data)):
            what = "rows with a known class and a weight" if data.groups is None else "groups"
            raise TooFew(
                f"There are more folds ({count}) than {what} ({available}). "
                "Use fewer folds, or leave_one_out."
            )
        strata = _strata(data, stratified)
        if data.groups is None:
            folds = np.empty(len(data), dtype=np.min_scalar_type(count))
            turns = np.tile(np.arange(count, dtype=folds.dtype), len(data) // count + 1)
            folds[shuffled(strata, seed)] = turns[: len(data)]
        else:
            counts = _counts_by_group(groups := data.sampling_units, strata)
            placed = _place_groups(counts, np.full(count, 1 / count), seed)
            folds = _spread_classes(counts, placed, count)[groups]
        data._keep(key, read_only(folds))
    return folds


def are_alike(draw: Array, other: Array) -> bool:
    """Whether two draws of equally many folds have the same ones, in any order."""
    count = int(draw.max()) + 1
    return len(np.unique(draw.astype(np.int64) * count + other)) == count


def draw_part(data: Table, proportion: float, seed: int, stratified: bool, turn: int = 0) -> Array:
    """A mask of about `proportion` of the rows, which leaves neither side empty.

    A class so rare that it would always lie on one side changes sides from one `turn` to the next.
    """
    check_not_counted(data)
    if isinstance(proportion, bool) or not 0 < proportion < 1:
        raise ValueError(f"The proportion must be between 0 and 1, but it is {proportion!r}.")
    if unit_count(data) < 2:
        what = "rows" if data.groups is None else "groups"
        raise DataError(f"Splitting needs at least 2 {what}, but there are {unit_count(data)}.")
    strata = _strata(data, stratified)
    if data.groups is not None:
        shares = np.array([1 - proportion, proportion])
        groups = data.sampling_units
        return _place_groups(_counts_by_group(groups, strata), shares, seed)[groups].astype(bool)
    # Strata are interleaved evenly, so every prefix is stratified and holds the shorter ones.
    sizes = np.bincount(strata)
    ranks = np.arange(len(data)) - (sizes.cumsum() - sizes).repeat(sizes)
    is_rare = sizes * min(proportion, 1 - proportion) <= 0.5
    offsets = np.where(is_rare, (0.5 + turn * _GOLDEN) % 1, 0.5)
    places = (ranks + offsets.repeat(sizes)) / sizes.repeat(sizes)
    order = shuffled(strata, seed)[np.argsort(places, kind="stable")]
    chosen = np.zeros(len(data), dtype=bool)
    chosen[order[: np.clip(round(proportion * len(data)), 1, len(data) - 1)]] = True
    return chosen


def _counts_by_group(groups: Array, strata: Array) -> Array:
    width = int(strata.max()) + 1
    counts = np.bincount(groups * width + strata, minlength=(groups.max() + 1) * width)
    return counts.reshape(-1, width)


def _place_groups(counts: Array, shares: Array, seed: int) -> Array:
    """Put each group, large ones first, in the part that most lacks its classes."""
    order = shuffled(counts.argmax(axis=1), seed)
    order = order[np.argsort(-counts.sum(axis=1)[order], kind="stable")]
    large, small = np.split(order, [max(_PLACED_ONE_BY_ONE, len(shares))])
    # Only roughly by size, or every seed would place groups of distinct sizes alike.
    jitter = 1 + 2 * np.asarray(random_stream(seed).random_raw(len(large))) / 2**32
    large = large[np.argsort(-counts.sum(axis=1)[large] * jitter, kind="stable")]

    parts = np.empty(len(counts), dtype=np.intp)
    parts[small] = np.searchsorted(shares.cumsum()[:-1], np.arange(len(small)) * _GOLDEN % 1)
    loads = np.zeros((len(shares), counts.shape[1]))
    np.add.at(loads, parts[small], counts[small])
    rarity = ratio(1, counts.sum(axis=0))
    for left, group in zip(range(len(large), 0, -1), large):
        sizes = loads.sum(axis=1)
        cost = ((loads + counts[group] / 2) * (counts[group] * rarity)).sum(axis=1) / shares
        if left <= np.count_nonzero(sizes == 0):
            cost[sizes > 0] = np.inf
        parts[group] = np.lexsort((sizes / shares, cost.round(9)))[0]
        loads[parts[group]] += counts[group]
    return parts


def _spread_classes(counts: Array, folds: Array, count: int) -> Array:
    """Move groups, small ones first, until each class is in as many folds as it can be.

    A move may open as many gaps as it fills, because the next move may fill those.
    """
    holds, moves = (counts > 0).astype(float), np.zeros(len(folds))
    holders = np.zeros((count, holds.shape[1]))
    np.add.at(holders, folds, holds)
    most, best, covered = holds.sum(axis=0).clip(max=count), folds.copy(), np.count_nonzero(holders)
    while (is_short := np.count_nonzero(holders, axis=0) < most).any():
        is_free = (moves < _MOST_MOVES) & (np.bincount(folds)[folds] > 1)
        free = np.flatnonzero(is_free & holds[:, is_short].any(axis=1))
        is_sole = holders[folds[free]] == 1
        gains = holds[free] @ (holders == 0).T - (holds[free] * is_sole).sum(axis=1)[:, None]
        helps = (holds[free] * is_short * ~is_sole) @ (holders == 0).T > 0
        which, to = np.nonzero(helps & (gains >= 0))
        if not len(which):
            break
        sizes = counts.sum(axis=1)
        after = np.bincount(folds, sizes)[to] + sizes[free[which]]
        at = np.lexsort((after, moves[free[which]], -gains[which, to]))[0]
        group = free[which[at]]
        holders[folds[group]] -= holds[group]
        holders[to[at]] += holds[group]
        folds[group], moves[group] = to[at], moves[group] + 1
        if np.count_nonzero(holders) > covered:
            best, covered = folds.copy(), np.count_nonzero(holders)
    return best


def split(
    data: Table, proportion: float = 0.5, seed: int = 0, stratified: bool = True
) -> tuple[Table, Table]:
    """Two tables with all the rows, `proportion` of them in the first. Groups stay together.

    >>> train, test = split(Table("iris"), 0.7)
    >>> len(train), len(test)
    (105, 45)
    """
    require_table(data)
    chosen = draw_part(data, proportion, seed, stratified)
    return data[chosen], data[~chosen]
