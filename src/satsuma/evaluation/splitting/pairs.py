"""Splits that the user gives as (train, test) pairs of row numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table, positions
from satsuma.display import counted
from satsuma.errors import DataError
from satsuma.evaluation.splitting.cross_validation import Dealt
from satsuma.evaluation.splitting.dealing import are_alike
from satsuma.evaluation.splitting.groups import check_pairs
from satsuma.evaluation.splitting.splits import Listed, Splits


def splits_from_pairs(data: Table, given: Sequence[Any]) -> Splits:
    """The checked pairs. If they form a cross-validation, they are treated as one."""
    if not given:
        raise DataError("folds is empty. Give at least one (train, test) pair of row numbers.")
    usable = data.usable()
    is_usable = data._usable_rows()
    pairs = [_checked(pair, f"folds[{at}]", is_usable) for at, pair in enumerate(given)]
    check_pairs(usable, pairs)

    labels = np.arange(len(pairs))
    if draws := _as_draws(pairs, len(usable)):
        return Dealt.of(data, labels, draws)
    method = counted(len(pairs), "given split")
    if len(pairs) == 1:
        return Listed(data, method, labels, pairs)
    # Such pairs often follow time, so the remedy must not be random folds.
    objection = "pairs that are not the folds of a cross-validation"
    remedy = "Give only one of the pairs, or use a single test set."
    return Listed(data, method, labels, pairs, objection=objection, remedy=remedy)


def _checked(pair: Any, name: str, is_usable: Array) -> tuple[Array, Array]:
    """A pair's training and test rows, as positions among the usable rows."""
    try:
        train, test = (_row_numbers(part, len(is_usable)) for part in pair)
    except (TypeError, ValueError):
        raise DataError(
            f"{name} must be a (train, test) pair of lists of row numbers, but it is {pair!r:.60}."
        ) from None
    except IndexError as error:
        raise DataError(f"{error} Correct {name}.") from None
    in_both = np.intersect1d(train, test)
    if len(in_both):
        raise DataError(
            f"The parts of {name} overlap: row {in_both[0]} is both trained and tested on. "
            "Keep it in one of them."
        )
    place_among_usable = is_usable.cumsum() - 1
    train = np.sort(place_among_usable[train[is_usable[train]]])
    test = np.sort(place_among_usable[test[is_usable[test]]])
    if len(train) == 0 or len(test) == 0:
        raise DataError(
            f"A part of {name} is empty, or has no row with a known class and a weight. "
            "Give each part at least one."
        )
    return train, test


def _row_numbers(part: Any, size: int) -> Array:
    if isinstance(part, tuple):  # as an index of a table, a tuple is refused
        part = list(part)
    return np.arange(size)[positions(part, size)]


def _as_draws(pairs: list[tuple[Array, Array]], size: int) -> list[Array]:
    """Each repeat's fold for each row, if the pairs are a cross-validation; otherwise nothing."""
    # Each pair must use all rows, and the tests of each repeat must together be all rows.
    if not all(_is_each_once(np.hstack(pair), size) for pair in pairs):
        return []
    tests = [test for _, test in pairs]
    repeats = max(1, sum(map(len, tests)) // size)
    count, left_over = divmod(len(pairs), repeats)
    if left_over:
        return []
    draws: list[Array] = []
    for start in range(0, len(pairs), count):
        folds = tests[start : start + count]
        tested = np.hstack(folds)
        if not _is_each_once(tested, size):
            return []
        draw = np.empty(size, np.intp)
        draw[tested] = np.arange(count).repeat([len(fold) for fold in folds])
        if any(are_alike(draw, earlier) for earlier in draws):
            return []  # the same folds again are no further evidence
        draws.append(draw)
    return draws


def _is_each_once(rows: Array, size: int) -> bool:
    return bool((np.bincount(rows, minlength=size) == 1).all())
