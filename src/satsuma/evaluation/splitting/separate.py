"""The one split that tests a table of its own."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table, Unseen, Variable, distinct_values, unseen_labels
from satsuma.evaluation.class_column import positive_class, with_class
from satsuma.evaluation.splitting.splits import Splits
from satsuma.labels import label_of
from satsuma.protocol import ClassifierLike, domain_of, require_table


@attrs.define(slots=False, eq=False, repr=False)
class Separate(Splits):
    """One split, which tests all of `table` after training on another."""

    #: The training table as it was given, with any rows that cannot be learned from.
    training_table: Table

    @classmethod
    def of(cls, train: Table, test: Table) -> Separate:
        """The split of these two tables, with the test table's class matched to the other's."""
        require_table(train)
        test = with_class(test, [train.domain.require_class()])
        train.usable()  # it is an error to have no such rows
        return cls(test, "test data", np.arange(1), train)

    @cached_property
    def train(self) -> Table:
        """The rows that are learned from."""
        return self.training_table.usable()

    def _tables(self, number: int) -> tuple[Table, Table]:
        return self.train, self.data

    def _tested(self) -> Sequence[Array]:
        return [np.arange(len(self.data))]

    @property
    def source_of_training(self) -> Table:
        return self.training_table

    def tests_known_groups(self) -> bool | None:
        """By the id itself, since each table may have been read on its own."""
        guess = self.train._rows.guess
        if guess is None or guess.column is None:
            return None
        trained = _labels_of(self.train, guess.column)
        tested = _labels_of(self.data, guess.column)
        return not trained.isdisjoint(tested) if trained and tested else None

    def training_rows(self) -> float:
        if self.train.is_counted:
            return float(self.train.weights.sum())
        return float(len(self.train))

    @cached_property
    def positive(self) -> str | None:
        return positive_class(self.train)


def _labels_of(data: Table, name: str) -> set[str]:
    """The values of a column; none if the table lacks it."""
    column = data.domain.find(name)
    if column is None:
        return set()
    values, _ = distinct_values(column, data.stored(column))
    return set(map(label_of, values))


@attrs.define(slots=False, eq=False, repr=False)
class ForGivenModels(Splits):
    """One split for models that were trained elsewhere. They tell what their training table had."""

    #: The first model's class, if any model names one.
    trained_class: Variable | None
    unseen_by_models: Unseen

    @classmethod
    def of(cls, models: Iterable[ClassifierLike], data: Table) -> ForGivenModels:
        """The split that tests these models on the table, whose class is matched to theirs."""
        known = [(model, domain) for model in models if (domain := domain_of(model)) is not None]
        classes = [domain.require_class() for _, domain in known]
        test = with_class(data, classes)
        rows = test.usable()._rows
        unseen = Unseen()
        for model, domain in known:
            unseen |= unseen_labels(rows, test.domain, domain, getattr(model, "absent_labels", {}))
        first_class = classes[0] if classes else None
        return cls(test, "test data", np.arange(1), first_class, unseen)

    def _tables(self, number: int) -> tuple[Table, Table]:
        return self.data, self.data  # the first only stands in for a training table

    def _tested(self) -> Sequence[Array]:
        return [np.arange(len(self.data))]

    def training_rows(self) -> float:
        return np.inf  # nothing about the models is left to chance

    def tests_known_groups(self) -> None:
        return None

    def _unseen_in(self, repeat: int) -> Unseen:
        return self.unseen_by_models

    @cached_property
    def positive(self) -> str | None:
        if not isinstance(self.trained_class, Discrete):
            return positive_class(self.data)
        if len(self.trained_class.values) != 2:
            return None
        return positive_class(Table(Domain([], self.trained_class), self.table))
