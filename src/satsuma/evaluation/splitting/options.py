"""The forms that the option `folds=` takes, and the splits that each stands for."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import String, Table, Variable, distinct_values, inner, new_column
from satsuma.display import counted
from satsuma.errors import DataError, check_number
from satsuma.evaluation.splitting.cross_validation import Dealt
from satsuma.evaluation.splitting.dealing import TooFew, check_not_counted, unit_count
from satsuma.evaluation.splitting.forward import ForwardFolds, time_ranks
from satsuma.evaluation.splitting.groups import check_groups_together, check_pairs, for_dealing
from satsuma.evaluation.splitting.pairs import splits_from_pairs
from satsuma.evaluation.splitting.separate import Separate
from satsuma.evaluation.splitting.splits import Listed, Splits
from satsuma.labels import in_one_spelling
from satsuma.protocol import equals_the_class, require_table

# Up to here, a float holds every whole number.
_LARGEST_EXACT_WHOLE = 2**53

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
        return Separate.of(*data)
    require_table(data)
    check_number("repeats", repeats, 1)
    check_number("seed", seed, 0)
    folds = as_folds(folds)
    if isinstance(folds, int):
        return Dealt.at_random(for_dealing(data), folds, seed, stratified, repeats)
    if repeats > 1:
        raise ValueError("Given folds are the same every time. Leave repeats at 1.")
    if isinstance(folds, str):
        return _by_column(data, folds)
    if isinstance(folds, ForwardFolds):
        return _forward(data, folds)
    check_not_counted(data)
    if _are_pairs(folds):
        return splits_from_pairs(data, list(folds))
    return _by_given_labels(data, folds)


def inner_splits(data: Table, folds: Folds) -> Splits | str:
    """The inner folds of a training table, fewer if need be; or the reason why there are none."""
    if isinstance(folds, int):
        with inner():
            data = for_dealing(data)
        count = min(folds, unit_count(data.usable()))
        if count < 2:
            return "there are too few rows or groups for two folds."
        return Dealt.at_random(data, count, seed=0, stratified=True, repeats=1)
    if isinstance(folds, ForwardFolds):
        for count in range(folds.k, 0, -1):
            with suppress(TooFew):
                return _forward(data, attrs.evolve(folds, k=count))
        return f"{folds.column!r} has too few distinct times for a forward fold."
    try:
        return make_splits(data, folds)
    except TooFew:
        return "all training rows are in one fold."


def _are_pairs(folds: Iterable[object]) -> bool:
    first = next(iter(folds), ())
    return np.iterable(first) and not isinstance(first, str)


def _by_column(data: Table, name: str) -> Dealt:
    data = data.set_aside(name, "folds")
    column = data.domain[name]
    stored = data.stored(column)
    if isinstance(column, String):  # Leeds and leeds are one fold, as they are one group
        stored = in_one_spelling(stored)
    splits = _by_label(data, *_usable_values(data, column, stored))
    return attrs.evolve(splits, method=f"{splits.method} by {name!r}")


def _by_given_labels(data: Table, labels: Iterable[object]) -> Dealt:
    given = np.asarray(labels) if hasattr(labels, "dtype") else np.fromiter(labels, object)
    if len(given) != len(data):
        raise DataError(
            f"folds has {len(given):,} labels. Give one for each of the {len(data):,} rows."
        )
    if equals_the_class(data, given):
        raise DataError(
            "The argument after the table is for the folds, but this is the class. The table holds "
            "its class already, so leave that argument out: cross_validation(learners, data)."
        )
    column, stored = new_column("folds", given, len(data))
    return _by_label(data, *_usable_values(data, column, stored))


def _by_label(data: Table, values: Sequence[float | str], folds: Array) -> Dealt:
    """A fold for each of the values. `folds` has each usable row's place among them."""
    if len(values) < 2:
        raise TooFew("All usable rows are in one fold. Give at least 2 folds.")
    check_groups_together(data.usable(), folds)
    labels = np.array(values)
    if _are_whole(labels):
        labels = labels.astype(np.int64)
    return attrs.evolve(Dealt.of(data, labels, [folds]), are_named=True)


def _are_whole(labels: Array) -> bool:
    if labels.dtype.kind != "f" or (abs(labels) >= _LARGEST_EXACT_WHOLE).any():
        return False
    return not (labels % 1).any()


def _forward(data: Table, folds: ForwardFolds) -> Listed:
    name = folds.column
    data = data.set_aside(name, "folds")
    column = data.domain[name]
    values, places = _usable_values(data, column, data.stored(column))
    pairs = folds.pairs(time_ranks(name, values)[places])
    check_pairs(data.usable(), pairs)
    method = f"{counted(folds.k, 'forward fold')} by {name!r}"
    if folds.gap:
        method += f" with a gap of {folds.gap}"
    return Listed(
        data,
        method,
        np.arange(len(pairs)),
        pairs,
        objection="forward folds, whose periods depend on each other",
        remedy=(
            f"Test once on the latest rows, from split(data, 0.8, by={name!r}), "
            "with their periods as groups."
        ),
    )


def _usable_values(data: Table, column: Variable, stored: Array) -> tuple[list[float | str], Array]:
    """The distinct values of the usable rows, and each one's place among them."""
    data.usable()  # it is an error to have none
    usable = np.flatnonzero(data._usable_rows())
    values, places = distinct_values(column, stored[usable])
    if (places < 0).any():
        raise DataError(
            f"Row {usable[places.argmin()]} has no fold, because its value in {column.name!r} is "
            "unknown. Give it one, or leave the row out."
        )
    return values, places
