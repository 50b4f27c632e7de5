"""Dealing a table's rows at random: into folds, or into two parts."""

import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data import Discrete, Table
from satsuma.errors import DataError
from satsuma.evaluation.splitting.balancing import (
    GOLDEN_RATIO,
    counts_by_group,
    place_groups,
    spread_classes,
)
from satsuma.evaluation.splitting.twister import shuffled


class TooFew(DataError):
    """The table has too few rows, groups, labels or times for the folds that were asked for."""


def check_not_counted(data: Table) -> None:
    """Refuse to deal out the cells of a frequency table as if they were rows."""
    if data.is_counted:
        raise DataError(
            "This is a frequency table, whose weights count rows, and dealing out its cells would "
            "give wrong scores. Use data.repeat(), or the command's --counts."
        )


def check_proportion(proportion: float) -> None:
    """Refuse a share of the rows that would leave one of two parts empty."""
    if isinstance(proportion, bool) or not 0 < proportion < 1:
        raise ValueError(f"The proportion must be between 0 and 1, but it is {proportion!r}.")


def unit_count(data: Table) -> int:
    """The number of groups, or else of rows."""
    if data.groups is None:
        return len(data)
    return int(data.sampling_units.max(initial=-1)) + 1


def most_folds(data: Table) -> int:
    """The most folds of a usable table's groups that leave room for two classes in each.

    A patient often has one class, and a fold of one such patient would have no AUC.
    """
    if not isinstance(data.domain.class_var, Discrete):
        return unit_count(data)
    counts = counts_by_group(data.sampling_units, _strata(data, stratified=True))
    with_two_classes = int(np.count_nonzero(counts)) // 2
    return min(unit_count(data), max(2, with_two_classes))


def _strata(data: Table, stratified: bool) -> Array:
    """Each row's class, with one more stratum for the rows that cannot be learned from."""
    class_var = data.domain.class_var
    if not (stratified and isinstance(class_var, Discrete)):
        return np.zeros(len(data), dtype=np.int8)
    classes = data.stored(class_var)
    is_usable = data._usable_rows()
    if is_usable.all():
        return classes
    return np.where(is_usable, classes, np.intp(len(class_var.values)))


def draw_folds(data: Table, count: int, seed: int, stratified: bool) -> Array:
    """The fold of each row of a usable table. The table remembers it for the next call."""
    key = ("folds", count, seed, stratified, data.domain.require_class().name)
    known: Array | None = data._recall(key)
    if known is not None:
        return known
    check_not_counted(data)
    available = unit_count(data)
    if count > available:
        units = "rows with a known class and a weight" if data.groups is None else "groups"
        raise TooFew(
            f"There are more folds ({count}) than {units} ({available}). "
            "Use fewer folds, or leave_one_out."
        )
    strata = _strata(data, stratified)
    if data.groups is None:
        folds = _deal_rows(strata, count, seed)
    else:
        folds = _deal_groups(data.sampling_units, strata, count, seed)
    return data._keep(key, read_only(folds))


def _deal_rows(strata: Array, count: int, seed: int) -> Array:
    """Like cards: the shuffled rows go to each fold in turn."""
    folds = np.empty(len(strata), dtype=np.min_scalar_type(count))
    in_turn = np.tile(np.arange(count, dtype=folds.dtype), len(strata) // count + 1)
    folds[shuffled(strata, seed)] = in_turn[: len(strata)]
    return folds


def _deal_groups(groups: Array, strata: Array, count: int, seed: int) -> Array:
    counts = counts_by_group(groups, strata)
    balanced = place_groups(counts, np.full(count, 1 / count), seed)
    folds: Array = spread_classes(counts, balanced, count)[groups]
    return folds


def are_alike(draw: Array, other: Array) -> bool:
    """Whether two draws of equally many folds have the same ones, in any order."""
    count = int(draw.max()) + 1
    # They do if the rows of each fold of one draw all lie in a single fold of the other.
    pairs_of_folds = draw.astype(np.int64) * count + other
    return len(np.unique(pairs_of_folds)) == count


def draw_part(
    data: Table, proportion: float, seed: int, stratified: bool, repeat: int = 0
) -> Array:
    """A mask of about `proportion` of the rows, which leaves neither side empty.

    A class so rare that it would always lie on one side changes sides with the `repeat`.
    """
    check_not_counted(data)
    check_proportion(proportion)
    if unit_count(data) < 2:
        units = "rows" if data.groups is None else "groups"
        raise DataError(f"Splitting needs at least 2 {units}, but there are {unit_count(data)}.")
    strata = _strata(data, stratified)
    if data.groups is not None:
        groups = data.sampling_units
        shares = np.array([1 - proportion, proportion])
        is_chosen: Array = place_groups(counts_by_group(groups, strata), shares, seed) == 1
        return is_chosen[groups]

    order = _interleaved(strata, proportion, seed, repeat)
    size = np.clip(round(proportion * len(data)), 1, len(data) - 1)
    is_chosen = np.zeros(len(data), dtype=bool)
    is_chosen[order[:size]] = True
    return is_chosen


def _interleaved(strata: Array, proportion: float, seed: int, repeat: int) -> Array:
    """The rows in an order of which every beginning is stratified.

    Each stratum's shuffled rows are spaced evenly from 0 to 1, and all rows are sorted by place.
    """
    sizes = np.bincount(strata)
    starts = sizes.cumsum() - sizes
    ranks_in_stratum = np.arange(len(strata)) - starts.repeat(sizes)
    rows_in_smaller_part = sizes * min(proportion, 1 - proportion)
    is_too_rare = rows_in_smaller_part <= 0.5  # which would be rounded to no row
    # A row stands in the middle of its space, but those of a rare stratum move with each repeat.
    shifting_offset = (0.5 + repeat * GOLDEN_RATIO) % 1
    offsets = np.where(is_too_rare, shifting_offset, 0.5)
    places = (ranks_in_stratum + offsets.repeat(sizes)) / sizes.repeat(sizes)
    return shuffled(strata, seed)[np.argsort(places, kind="stable")]
