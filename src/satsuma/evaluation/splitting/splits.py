"""Splits: the pairs of training and test tables that an evaluation goes through."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data import Discrete, Partition, Table, Unseen, rows_by_key, unseen_labels
from satsuma.errors import DataError
from satsuma.evaluation.class_column import positive_class, with_class
from satsuma.evaluation.splitting.dealing import are_alike, draw_folds, draw_part, unit_count
from satsuma.protocol import absent_labels, require_table
from satsuma.statistics import Slots


class Truth(NamedTuple):
    """What is known of some tested rows. `rows` are their numbers in the user's table."""

    rows: Array
    #: The label of their fold, or of each one's.
    fold: int | float | str | Array
    actual: Array
    weights: Array | None


@attrs.define(slots=False, eq=False, repr=False)
class Splits:
    """Splits of the usable rows of `table`. A subclass says which rows each one has."""

    table: Table
    #: How reports name them.
    method: str
    #: What results and errors call each split.
    labels: Array
    repeats: int = attrs.field(default=1, kw_only=True)
    #: What they are, if no interval holds for them.
    objection: str = attrs.field(default="", kw_only=True)
    #: Whether each fold is one row or one group, so that scores take all folds as one.
    leaves_one_out: bool = attrs.field(default=False, kw_only=True)
    #: Whether the folds are the user's own, such as sites, whose rows may go together.
    are_named: bool = attrs.field(default=False, kw_only=True)
    #: The (proportion, seed, stratified) by which every training table is cut down.
    thinning: tuple[float, int, bool] | None = attrs.field(default=None, kw_only=True)

    def _tables(self, number: int) -> tuple[Table, Table]:
        return self.data[self._trained(number)], self.data[self._tested()[number]]

    def _trained(self, number: int) -> Array:
        """The positions in `data` of a split's training rows, before any thinning."""
        raise NotImplementedError

    def _tested(self) -> Sequence[Array]:
        """For each split, the positions of its test rows in `data`."""
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self.labels)

    def __getstate__(self) -> dict[str, object]:
        # What is cached is left behind, but for the two facts that `test_on_data` sets.
        kept = {*attrs.fields_dict(type(self)), "positive", "unseen"}
        return {name: value for name, value in vars(self).items() if name in kept}

    @cached_property
    def data(self) -> Table:
        """The rows that take part: those with a known class and some weight."""
        return self.table.usable()

    def tables(self, number: int) -> tuple[Table, Table]:
        """The training and the test table of one split."""
        train, test = self._tables(number)
        return self.data[self.trained(number)] if self.thinning else train, test

    def trained(self, number: int) -> Array:
        """The positions in `data` of a split's training rows."""
        rows = self._trained(number)
        if self.thinning and unit_count(train := self.data[rows]) > 1:
            rows = rows[draw_part(train, *self.thinning)]
        return rows

    def training_rows(self) -> float:
        """The mean number of rows that a model is trained on."""
        return sum(len(self.trained(number)) for number in range(len(self))) / len(self)

    def units(self) -> Array:
        """For the pooled rows, what is independent: a named fold, a group, or else the row.

        They are numbered from 0, without gaps.
        """
        if self.are_named:
            return np.unique(self.pooled.fold, return_inverse=True)[1]
        units = self.table.sampling_units[self.pooled.rows]
        numbers: Array = (np.bincount(units) > 0).cumsum() - 1
        return numbers[units]

    def _truth(self, positions: Array, fold: int | float | str | Array) -> Truth:
        """What is known of some rows of `data`."""
        class_var, weights = self.data.domain.require_class(), self.data.explicit_weights
        actual = self.data.stored(class_var)[positions]
        return Truth(
            read_only(positions if self.data is self.table else self._row_numbers[positions]),
            fold,
            read_only(actual.astype(np.intp) if isinstance(class_var, Discrete) else actual),
            None if weights is None else read_only(weights[positions]),
        )

    @cached_property
    def _row_numbers(self) -> Array:
        return np.flatnonzero(self.table._usable_rows())

    @cached_property
    def truths(self) -> list[Truth]:
        """For each split, its tested rows."""
        return list(map(self._truth, self._tested(), self.labels.tolist()))

    @cached_property
    def order(self) -> Array:
        """What puts the folds' rows, one fold after another, repeat by repeat in table order."""
        keys = [rows + at // self.folds * len(self.data) for at, rows in enumerate(self._tested())]
        return np.argsort(np.concatenate(keys), kind="stable")

    @cached_property
    def pooled(self) -> Truth:
        """All tested rows, in that order."""
        labels = self.labels.repeat([len(rows) for rows in self._tested()])
        return self._truth(
            np.concatenate(self._tested())[self.order], read_only(labels[self.order])
        )

    @property
    def folds(self) -> int:
        """The number of splits in each repeat."""
        return len(self) // self.repeats

    @property
    def is_by_row(self) -> bool:
        """Whether each row is a fold of its own."""
        return self.leaves_one_out and self.folds == len(self.data)

    @cached_property
    def fold_weights(self) -> Array:
        """How much each split counts in a mean: by its weight.

        Folds that differ by at most one of equally heavy rows count alike, as in Orange 2.
        """
        sizes, weights = [len(x.rows) for x in self.truths], self.data.explicit_weights
        if weights is not None and weights.min() < weights.max():
            return np.array([weights[positions].sum() for positions in self._tested()])
        return np.array(sizes, dtype=float) if max(sizes) - min(sizes) > 1 else np.ones(len(self))

    def fingerprint(self) -> str:
        """A digest of which rows each split trains and tests on. The cells are not part of it."""
        from hashlib import sha256

        digest = sha256(repr((type(self).__name__, self.thinning)).encode())
        for rows in self._definition():
            digest.update(np.append(len(rows), rows).astype("<i8").tobytes())
        return digest.hexdigest()

    def _definition(self) -> Sequence[Array]:
        return self._tested()

    @cached_property
    def positive(self) -> str | None:
        """The class that scores such as F1 are about, unless they are told another."""
        return positive_class(self.data)

    @cached_property
    def unseen(self) -> Unseen:
        """The tested rows with a label that their training table lacks; at most in one repeat."""
        most = Unseen()
        for repeat in range(self.repeats):
            most |= self._unseen_in(repeat)
        return most

    def _unseen_in(self, repeat: int) -> Unseen:
        found = Unseen()
        for number in range(repeat * self.folds, (repeat + 1) * self.folds):
            train, test = self.tables(number)
            found += unseen_labels(test._rows, test.domain, train.domain, absent_labels(train))
        return found


@attrs.define(slots=False, eq=False, repr=False)
class Dealt(Splits):
    """Each row has a fold in each repeat, and each fold is tested after training on the others."""

    #: For each repeat, the fold of each usable row, from 0.
    draws: Sequence[Array]
    #: For each repeat, a key under which equal draws share what was counted on their folds.
    keys: Sequence[Hashable] = (None,)

    @classmethod
    def of(
        cls, data: Table, labels: Array, draws: list[Array], keys: Sequence[Hashable], by: str = ""
    ) -> Dealt:
        """The cross-validation with these draws."""
        count, repeats = len(labels) // len(draws), len(draws)
        method = f"{count}-fold cross-validation{by}"
        method = method if repeats == 1 else f"{repeats} × {method}"
        splits = cls(data, method, labels, draws, keys, repeats=repeats)
        if count == len(draws[0]):
            splits.leaves_one_out, splits.objection = True, "leave-one-out"
        return splits

    @classmethod
    def at_random(cls, data: Table, count: int, seed: int, stratified: bool, repeats: int) -> Dealt:
        """A cross-validation with so many random folds."""
        usable, keys = data.usable(), [(count, seed + at, stratified) for at in range(repeats)]
        first, *others = draws = [draw_folds(usable, *key) for key in keys]
        if others and data.groups is not None and all(are_alike(first, x) for x in others):
            raise DataError(
                "Every repeat would have the same folds, because there are so few groups. "
                "Use repeats=1, or fewer folds."
            )
        return cls.of(data, np.arange(count * repeats), draws, keys)

    def _trained(self, number: int) -> Array:
        repeat, fold = divmod(number, self.folds)
        return np.flatnonzero(self.draws[repeat] != fold)

    def _tables(self, number: int) -> tuple[Table, Table]:
        repeat, fold = divmod(number, self.folds)
        latest: tuple[int, Partition] | None = getattr(self, "_latest", None)
        if latest is None or latest[0] != repeat:
            partition = Partition(self.data, self.draws[repeat], self.keys[repeat])
            latest = self._latest = repeat, partition
        return latest[1].train(fold), latest[1].test(fold)

    def _tested(self) -> Sequence[Array]:
        return [positions for draw in self.draws for positions in rows_by_key(draw)]

    @cached_property
    def pooled(self) -> Truth:
        """With no step for each fold, of which leave-one-out has many."""
        numbers = np.array(self.draws, np.intp) + self.folds * np.arange(self.repeats)[:, None]
        positions = np.tile(np.arange(len(self.data)), self.repeats)
        return self._truth(positions, read_only(self.labels[numbers.ravel()]))

    def _unseen_in(self, repeat: int) -> Unseen:
        """The labels whose rows all lie in one fold. It takes one pass for any number of folds."""
        if self.thinning:
            return super()._unseen_in(repeat)
        folds, slots = self.draws[repeat], Slots.of(self.data.domain)
        a_fold, counts = np.zeros(slots.total, folds.dtype), np.zeros(slots.total, int)
        for _, cells in slots.of_cells(self.data):
            a_fold[cells] = folds
            np.add.at(counts, cells.ravel(), 1)
            counts[cells[a_fold[cells] != folds]] = 0
        counts[slots.starts] = 0
        found = Unseen()
        for slot in np.flatnonzero(counts):
            at = slots.starts.searchsorted(slot) - 1
            feature = self.data.domain.discrete_features[at]
            if feature.derivation is None:
                found[feature.name, feature.values[slot - slots.firsts[at, 0]]] = int(counts[slot])
        return found


@attrs.define(slots=False, eq=False, repr=False)
class Listed(Splits):
    """Each split lists its training and its test rows, by their positions in `data`."""

    pairs: Sequence[tuple[Array, Array]]

    def _trained(self, number: int) -> Array:
        return self.pairs[number][0]

    def _tested(self) -> Sequence[Array]:
        return [test for _, test in self.pairs]

    def _definition(self) -> Sequence[Array]:
        return [rows for pair in self.pairs for rows in pair]


@attrs.define(slots=False, eq=False, repr=False)
class Apart(Splits):
    """One split, which tests all of `table` after training on another."""

    train: Table
    #: Whether the models were trained elsewhere, so that `train` only stands in.
    are_models_given: bool = False

    @classmethod
    def of(cls, train: Table, test: Table) -> Apart:
        """The split of these two tables, with the test table's class matched to the other's."""
        require_table(train)
        test = with_class(test, [train.domain.require_class()])
        return cls(test, "test data", np.arange(1), train.usable())

    def training_rows(self) -> float:
        if self.are_models_given:
            return np.inf  # nothing about them is left to chance
        return float(self.train.weights.sum() if self.train.is_counted else len(self.train))

    def _tables(self, number: int) -> tuple[Table, Table]:
        return self.train, self.data

    def _tested(self) -> Sequence[Array]:
        return [np.arange(len(self.data))]

    @cached_property
    def positive(self) -> str | None:
        return positive_class(self.train)
