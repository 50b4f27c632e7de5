"""The forms that the option `folds=` takes, and the splits that each stands for."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table, Variable, distinct_values, new_column, positions
from satsuma.display import counted
from satsuma.errors import DataError, check_number
from satsuma.evaluation.splitting.dealing import TooFew, are_alike, check_not_counted, unit_count
from satsuma.evaluation.splitting.forward import ForwardFolds
from satsuma.evaluation.splitting.splits import Apart, Dealt, Listed, Splits
from satsuma.protocol import require_table

#: A number; a column's name; a label for each row; (train, test) pairs; or `ForwardFolds`.
Folds: TypeAlias = int | str | ForwardFolds | Iterable[object]


def as_folds(folds: Folds | Variable) -> Folds:
    """`folds`, checked as far as that needs no table, in a form that can be used again."""
    if isinstance(folds, Variable):
        return folds.name
    if isinstance(folds, Iterator):
        return list(folds)
    if hasattr(folds, "get_n_splits"):
        raise TypeError("folds takes a splitter's pairs: folds=splitter.split(data.X, data.y).")
    if isinstance(folds, ForwardFolds | Iterable):
        return folds
    check_number("folds", folds, 2)
    return int(folds)


def make_splits(
    data: Table | tuple[Table, Table],
    folds: Folds = 10,
    seed: int = 0,
    stratified: bool = True,
    repeats: int = 1,
) -> Splits:
    """The splits of `cross_validation`; or the one of a training and a test table."""
    if isinstance(data, tuple):
        return Apart.of(*data)
    require_table(data)
    check_number("repeats", repeats, 1)
    check_number("seed", seed, 0)
    folds = as_folds(folds)
    if isinstance(folds, int):
        return Dealt.at_random(data, folds, seed, stratified, repeats)
    if repeats > 1:
        raise ValueError("Given folds are the same every time. Leave repeats at 1.")
    if isinstance(folds, str | ForwardFolds):
        return _by_column(data, folds)
    check_not_counted(data)
    if not isinstance(first := next(iter(folds), ()), str) and np.iterable(first):
        return _given_pairs(data, list(folds))
    given = np.asarray(folds) if hasattr(folds, "dtype") else np.fromiter(folds, object)
    if len(given) != len(data):
        raise DataError(
            f"folds has {len(given):,} labels. Give one for each of the {len(data):,} rows."
        )
    return _by_label(data, *_values(data, *new_column("folds", given, len(data))))


def inner_splits(data: Table, folds: Folds) -> Splits | str:
    """The inner folds of a training table, fewer if need be; or the reason why there are none."""
    if isinstance(folds, int):
        folds = min(folds, unit_count(data.usable()))
        if folds < 2:
            return "there are too few rows or groups for two folds."
    while True:
        try:
            return make_splits(data, folds)
        except TooFew:
            if not isinstance(folds, ForwardFolds):
                return "all training rows are in one fold."
            if folds.k == 1:
                return f"{folds.column!r} has too few distinct times for a forward fold."
            folds = attrs.evolve(folds, k=folds.k - 1)


def _values(data: Table, column: Variable, stored: Array) -> tuple[list[float | str], Array]:
    """The distinct values of the usable rows, and each one's place among them."""
    data.usable()  # it is an error to have none
    usable = np.flatnonzero(data._usable_rows())
    values, inverse = distinct_values(column, stored[usable])
    if (inverse < 0).any():
        raise DataError(
            f"Row {usable[inverse.argmin()]} has no fold, because its value in {column.name!r} is "
            "unknown. Give it one, or leave the row out."
        )
    return values, inverse


def _by_label(data: Table, values: Sequence[float | str], folds: Array, by: str = "") -> Dealt:
    if len(values) < 2:
        raise TooFew("All usable rows are in one fold. Give at least 2 folds.")
    if data.groups is not None:
        _check_groups(data.usable(), folds)
    labels = np.array(values)
    if labels.dtype.kind == "f" and (abs(labels) < 2**53).all() and not (labels % 1).any():
        labels = labels.astype(np.int64)
    return attrs.evolve(Dealt.of(data, labels, [folds], [None], by), are_named=True)


def _check_groups(part: Table, sides: Array) -> None:
    """Refuse a group whose rows lie on different sides."""
    groups, side_of_group = part.sampling_units, np.empty_like(sides)
    side_of_group[groups] = sides
    if part.groups is not None and (astray := side_of_group[groups] != sides).any():
        raise DataError(
            f"The folds split the group {part.groups[astray].tolist()[0]!r}. "
            "Keep each group in one fold, or drop the groups with data.with_groups(None)."
        )


def _listed(data: Table, method: str, pairs: list[tuple[Array, Array]], objection: str) -> Listed:
    splits = Listed(data, method, np.arange(len(pairs)), pairs, objection=objection)
    if data.groups is not None:
        for train, test in pairs:
            sides = np.repeat([0, 1], [len(train), len(test)])
            _check_groups(splits.data[np.append(train, test)], sides)
    return splits


def _by_column(data: Table, folds: str | ForwardFolds) -> Splits:
    """The column becomes a meta, which is not learned from."""
    name = folds if isinstance(folds, str) else folds.column
    data = data.set_aside(name, "folds")
    column = data.domain[name]
    values, places = _values(data, column, data.stored(column))
    if isinstance(folds, str):
        return _by_label(data, values, places, f" by {name!r}")
    method = f"{counted(folds.k, 'forward fold')} by {name!r}"
    if folds.gap:
        method += f" with a gap of {folds.gap}"
    objection = "forward folds, whose periods depend on each other"
    return _listed(data, method, folds.pairs(values, places), objection)


def _given_pairs(data: Table, given: Sequence[Any]) -> Splits:
    if not given:
        raise DataError("folds is empty. Give at least one (train, test) pair of row numbers.")
    size, is_usable = len(data.usable()), data._usable_rows()
    places, pairs = is_usable.cumsum() - 1, []
    for number, pair in enumerate(given):
        try:
            parts = (list(rows) if isinstance(rows, tuple) else rows for rows in pair)
            train, test = (np.arange(len(data))[positions(x, len(data))] for x in parts)
        except (TypeError, ValueError):
            raise DataError(
                f"folds[{number}] must be a (train, test) pair of lists of row numbers, "
                f"but it is {pair!r:.60}."
            ) from None
        except IndexError as error:
            raise DataError(f"{error} Correct folds[{number}].") from None
        if len(both := np.intersect1d(train, test)):
            raise DataError(
                f"The parts of folds[{number}] overlap: row {both[0]} is both trained and tested "
                "on. Keep it in one of them."
            )
        train, test = (np.sort(places[rows[is_usable[rows]]]) for rows in (train, test))
        if not (len(train) and len(test)):
            raise DataError(
                f"A part of folds[{number}] is empty, or has no row with a known class and a "
                "weight. Give each part at least one."
            )
        pairs.append((train, test))
    objection = "pairs that are not the folds of a cross-validation" if pairs[1:] else ""
    listed = _listed(data, counted(len(pairs), "given split"), pairs, objection)
    if draws := _as_draws(pairs, size):
        return Dealt.of(data, listed.labels, draws, [None] * len(draws))
    return listed


def _as_draws(pairs: list[tuple[Array, Array]], size: int) -> list[Array]:
    """Each repeat's fold for each row, if the pairs are a cross-validation; otherwise nothing."""
    tests = [test for _, test in pairs]
    repeats = max(1, sum(map(len, tests)) // size)
    if len(pairs) % repeats or not all(_is_each_once(np.hstack(x), size) for x in pairs):
        return []
    count, draws = len(pairs) // repeats, list[Array]()
    for start in range(0, len(pairs), count):
        folds = tests[start : start + count]
        if not _is_each_once(tested := np.hstack(folds), size):
            return []
        draw = np.arange(count).repeat([len(test) for test in folds])[tested.argsort()]
        if any(are_alike(draw, other) for other in draws):
            return []  # the same folds again are no further evidence
        draws.append(draw)
    return draws


def _is_each_once(rows: Array, size: int) -> bool:
    return bool((np.bincount(rows, minlength=size) == 1).all())
