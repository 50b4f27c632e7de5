"""The splits of a cross-validation, in which every row is tested once in each repeat."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data import Partition, Table, Unseen, rows_by_key
from satsuma.errors import DataError
from satsuma.evaluation.splitting.dealing import are_alike, draw_folds, most_folds
from satsuma.evaluation.splitting.groups import is_astray
from satsuma.evaluation.splitting.splits import Splits, Truth
from satsuma.statistics import Slots

_INSTEAD_OF_LEAVING_ONE_OUT = (
    "Use a single test set, or 5 or 10 folds if the rows are not in order of time."
)


class _Repeat(NamedTuple):
    number: int
    partition: Partition


@attrs.define(slots=False, eq=False, repr=False)
class Dealt(Splits):
    """Each row has a fold in each repeat, and each fold is tested after training on the others.

    A *draw* is one repeat's array of folds. The splits are numbered repeat after repeat.
    """

    #: For each repeat, the fold of each usable row, from 0.
    draws: Sequence[Array]
    #: For each repeat, a key under which equal draws share what was counted on their folds.
    keys: Sequence[Hashable] | None = None

    def __attrs_post_init__(self) -> None:
        # A partition is a copy of the table, so only that of the latest repeat is kept.
        self._latest: _Repeat | None = None

    def __getstate__(self) -> dict[str, object]:
        return super().__getstate__() | {"_latest": None}

    @classmethod
    def of(
        cls,
        data: Table,
        labels: Array,
        draws: list[Array],
        keys: Sequence[Hashable] | None = None,
    ) -> Dealt:
        """The cross-validation with these draws."""
        repeats = len(draws)
        count = len(labels) // repeats
        method = f"{count}-fold cross-validation"
        if repeats > 1:
            method = f"{repeats} × {method}"
        splits = cls(data, method, labels, draws, keys, repeats=repeats)
        row_count = len(draws[0])
        if count == row_count:
            return splits.leaving_one_out("leave-one-out")
        return splits

    @classmethod
    def at_random(cls, data: Table, count: int, seed: int, stratified: bool, repeats: int) -> Dealt:
        """A cross-validation with so many random folds.

        Guessed groups cause no refusal: if they are few, there are fewer folds or repeats.
        """
        usable = data.usable()
        if data.groups_are_guessed:
            count = min(count, most_folds(usable))
        keys = [(count, seed + repeat, stratified) for repeat in range(repeats)]
        draws = [draw_folds(usable, *key) for key in keys]
        first, *others = draws
        repeats_groups = repeats > 1 and data.groups is not None
        if repeats_groups and all(are_alike(first, other) for other in others):
            if data.groups_are_guessed:
                return cls.of(data, np.arange(count), [first], keys[:1])
            raise DataError(
                "Every repeat would have the same folds, because there are so few groups. "
                "Use repeats=1, or fewer folds."
            )
        return cls.of(data, np.arange(count * repeats), draws, keys)

    def leaving_one_out(self, name: str) -> Dealt:
        """These splits, marked as having one row or one group in each fold."""
        remedy = _INSTEAD_OF_LEAVING_ONE_OUT
        return attrs.evolve(self, leaves_one_out=True, objection=name, remedy=remedy)

    def _trained(self, number: int) -> Array:
        repeat, fold = divmod(number, self.folds)
        return np.flatnonzero(self.draws[repeat] != fold)

    def _tested(self) -> Sequence[Array]:
        return [positions for draw in self.draws for positions in rows_by_key(draw)]

    def _tables(self, number: int) -> tuple[Table, Table]:
        repeat, fold = divmod(number, self.folds)
        latest = self._latest  # read once, since another thread may replace it
        if latest is None or latest.number != repeat:
            key = None if self.keys is None else self.keys[repeat]
            latest = _Repeat(repeat, Partition(self.data, self.draws[repeat], key))
            self._latest = latest
        return latest.partition.train(fold), latest.partition.test(fold)

    @cached_property
    def pooled(self) -> Truth:
        """All tested rows, with no step for each fold, of which leave-one-out has many."""
        first_splits = self.folds * np.arange(self.repeats)
        split_numbers = np.array(self.draws, np.intp) + first_splits[:, None]
        positions = np.tile(np.arange(len(self.data)), self.repeats)
        return self._truth(positions, read_only(self.labels[split_numbers.ravel()]))

    def tests_known_groups(self) -> bool:
        groups = self.data.sampling_units
        return any(is_astray(groups, draw).any() for draw in self.draws)

    def _unseen_in(self, repeat: int) -> Unseen:
        if self.subsample:
            return super()._unseen_in(repeat)
        return _labels_in_one_fold(self.data, self.draws[repeat])


def _labels_in_one_fold(data: Table, folds: Array) -> Unseen:
    """The labels whose rows all lie in one fold. It takes one pass for any number of folds.

    Each label takes the fold of one of its rows. Its count is erased if a row lies in another.
    """
    slots = Slots.of(data.domain)  # one for each label of each feature
    some_fold = np.zeros(slots.total, folds.dtype)
    counts = np.zeros(slots.total, int)
    for _, cells in slots.of_cells(data):
        np.add.at(counts, cells.ravel(), 1)
        some_fold[cells] = folds
        is_in_another_fold = some_fold[cells] != folds
        counts[cells[is_in_another_fold]] = 0
    counts[slots.starts] = 0  # a feature's first slot is for its unknown cells

    found = Unseen()
    in_one_fold = np.flatnonzero(counts)
    for slot, at in zip(in_one_fold, slots.features_at(in_one_fold)):
        feature = data.domain.discrete_features[at]
        if feature.derivation is None:
            label = feature.values[slot - slots.firsts[at, 0]]
            found[feature.name, label] = int(counts[slot])
    return found
