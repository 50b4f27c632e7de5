"""Splits: the pairs of training and test tables that an evaluation goes through.

`Splits` has what the runner and the scores ask of them. Its subclasses say which rows each split
has: `Listed` here, `Dealt` for a cross-validation, and `Separate` for a test table of its own.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data import Discrete, Table, Unseen, unseen_labels
from satsuma.evaluation.class_column import positive_class
from satsuma.evaluation.splitting.dealing import draw_part, unit_count
from satsuma.protocol import absent_labels


class Truth(NamedTuple):
    """What is known of some tested rows. `rows` are their numbers in the user's table."""

    rows: Array
    #: The label of their fold, or of each one's.
    fold: int | float | str | Array
    actual: Array
    weights: Array | None


class Subsample(NamedTuple):
    """The part of every training table that a step of a learning curve learns from."""

    proportion: float
    seed: int
    stratified: bool


@attrs.define(slots=False, eq=False, repr=False)
class Splits:
    """Splits of the usable rows of `table`. A subclass says which rows each one has."""

    table: Table
    #: How reports name them.
    method: str
    #: What results and errors call each split.
    labels: Array
    repeats: int = attrs.field(default=1, kw_only=True)
    #: What they are, if no interval holds for them; and a sentence on what to do instead.
    objection: str = attrs.field(default="", kw_only=True)
    remedy: str = attrs.field(default="", kw_only=True)
    #: Whether each fold is one row or one group, so that scores take all folds as one.
    leaves_one_out: bool = attrs.field(default=False, kw_only=True)
    #: Whether the folds are the user's own, such as sites, whose rows may go together.
    are_named: bool = attrs.field(default=False, kw_only=True)
    subsample: Subsample | None = attrs.field(default=None, kw_only=True)

    # What a subclass defines.

    def _trained(self, number: int) -> Array:
        """The positions in `data` of all of a split's training rows."""
        raise NotImplementedError

    def _tested(self) -> Sequence[Array]:
        """For each split, the positions of its test rows in `data`."""
        raise NotImplementedError

    def _tables(self, number: int) -> tuple[Table, Table]:
        return self.data[self._trained(number)], self.data[self._tested()[number]]

    def _definition(self) -> Sequence[Array]:
        """The row numbers that tell these splits from any others of their kind."""
        return self._tested()

    # What the runner needs.

    def __len__(self) -> int:
        return len(self.labels)

    def __getstate__(self) -> dict[str, object]:
        """A worker gets the fields, and none of what is cached."""
        return attrs.asdict(self, recurse=False)

    @cached_property
    def data(self) -> Table:
        """The rows that take part: those with a known class and some weight."""
        return self.table.usable()

    @property
    def folds(self) -> int:
        """The number of splits in each repeat."""
        return len(self) // self.repeats

    @property
    def is_by_row(self) -> bool:
        """Whether each row is a fold of its own."""
        return self.leaves_one_out and self.folds == len(self.data)

    def tables(self, number: int) -> tuple[Table, Table]:
        """The training and the test table of one split."""
        train, test = self._tables(number)
        if self.subsample:
            train = self.data[self.trained(number)]
        return train, test

    def trained(self, number: int) -> Array:
        """The positions in `data` of the rows that a split's model learns from."""
        positions = self._trained(number)
        if self.subsample:
            train = self.data[positions]
            if unit_count(train) > 1:
                positions = positions[draw_part(train, *self.subsample)]
        return positions

    def fingerprint(self) -> str:
        """A digest of which rows each split trains and tests on. The cells are not part of it."""
        from hashlib import sha256

        digest = sha256(repr((type(self).__name__, self.subsample)).encode())
        for rows in self._definition():
            digest.update(np.append(len(rows), rows).astype("<i8").tobytes())
        return digest.hexdigest()

    # What the scores need.

    @cached_property
    def truths(self) -> list[Truth]:
        """For each split, its tested rows."""
        return list(map(self._truth, self._tested(), self.labels.tolist()))

    @cached_property
    def order(self) -> Array:
        """The order that takes the folds' joined rows into table order, repeat after repeat."""
        keys = []
        for number, positions in enumerate(self._tested()):
            repeat = number // self.folds
            keys.append(repeat * len(self.data) + positions)
        return np.argsort(np.concatenate(keys), kind="stable")

    @cached_property
    def pooled(self) -> Truth:
        """All tested rows, in that order."""
        tested = self._tested()
        labels = self.labels.repeat([len(positions) for positions in tested])
        return self._truth(np.concatenate(tested)[self.order], read_only(labels[self.order]))

    def _truth(self, positions: Array, fold: int | float | str | Array) -> Truth:
        """What is known of some rows of `data`."""
        class_var = self.data.domain.require_class()
        actual = self.data.stored(class_var)[positions]
        if isinstance(class_var, Discrete):
            actual = actual.astype(np.intp)
        weights = self.data.explicit_weights
        if weights is not None:
            weights = read_only(weights[positions])
        rows = positions if self.data is self.table else self._row_numbers[positions]
        return Truth(read_only(rows), fold, read_only(actual), weights)

    @cached_property
    def _row_numbers(self) -> Array:
        """For each row of `data`, its number in `table`."""
        return np.flatnonzero(self.table._usable_rows())

    @cached_property
    def fold_weights(self) -> Array:
        """How much each split counts in a mean: by its weight.

        Folds that differ by at most one of equally heavy rows count alike, as in Orange 2.
        """
        weights = self.data.explicit_weights
        if weights is not None and weights.min() < weights.max():
            return np.array([weights[positions].sum() for positions in self._tested()])
        sizes = np.array([len(truth.rows) for truth in self.truths], dtype=float)
        return sizes if np.ptp(sizes) > 1 else np.ones(len(self))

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
        is_tested = np.bincount(units) > 0
        renumbered: Array = is_tested.cumsum() - 1
        return renumbered[units]

    @cached_property
    def positive(self) -> str | None:
        """The class that scores such as F1 are about, unless they are told another."""
        return positive_class(self.data)

    # What the notes under the results need.

    @property
    def source_of_training(self) -> Table:
        """The table, as it was given, from which the training rows come."""
        return self.table

    def tests_known_groups(self) -> bool | None:
        """Whether some split tests a group that it also trains on. None if that cannot be told."""
        groups = self.data.sampling_units
        return any(
            np.isin(groups[tested], groups[self._trained(number)]).any()
            for number, tested in enumerate(self._tested())
        )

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
class Listed(Splits):
    """Each split lists its training and its test rows, by their positions in `data`."""

    pairs: Sequence[tuple[Array, Array]]

    def _trained(self, number: int) -> Array:
        return self.pairs[number][0]

    def _tested(self) -> Sequence[Array]:
        return [test for _, test in self.pairs]

    def _definition(self) -> Sequence[Array]:
        return [rows for pair in self.pairs for rows in pair]
