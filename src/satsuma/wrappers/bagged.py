"""Bagging (Breiman, 1996): the mean of models that are trained on bootstrap samples."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import islice

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table
from satsuma.display import Grid, counted
from satsuma.errors import DataError, at_least
from satsuma.evaluation import random_stream, unit_count
from satsuma.protocol import (
    Classifier,
    LearnerLike,
    Prediction,
    most_probable,
    name_of,
    predict,
    require_table,
)
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner, needed_by


def bootstrap(data: Table, seed: int = 0) -> Table:
    """As many rows as `data` has, or as many whole groups, drawn with replacement.

    The copies of a row are one group, so inner folds never train on one and test on another, as
    they would after `data[rows]`. Rows keep their weights; a frequency table is repeated first.

    >>> sample = bootstrap(Table("iris"), seed=1)
    >>> len(sample), len(set(sample.groups))
    (150, 98)
    """
    return next(_bootstrap_samples(require_table(data), seed))


def _bootstrap_samples(data: Table, seed: int) -> Iterator[Table]:
    """One sample after another, from one stream of random numbers."""
    stream = random_stream(seed)
    if data.is_counted:
        data = data.repeat()
    if not len(data):
        raise DataError("The table has no rows to draw a sample from.")
    unit_of_row = data.sampling_units
    units = unit_count(data)
    if data.groups is None:
        data = data.with_groups(unit_of_row)
    while True:
        drawn = np.asarray(stream.random_raw(units), dtype=np.int64) % units
        copies = np.bincount(drawn, minlength=units)[unit_of_row]
        yield data[np.arange(len(data)).repeat(copies)]


@attrs.define(slots=False, repr=False, eq=False)
class BaggedLearner(Wrapper):
    """Averages `t` models, each trained on a `bootstrap` sample of the rows, or of the groups.

    >>> from satsuma import NaiveLearner
    >>> len(BaggedLearner(NaiveLearner(), t=5)(Table("iris")).members)
    5
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    t: int = attrs.field(default=10, validator=at_least(1))
    seed: int = attrs.field(default=0, validator=at_least(0))
    name: str = attrs.field(default="bagged", kw_only=True)

    draws_samples = True

    def _fit(self, data: Table) -> BaggedClassifier:
        samples = islice(_bootstrap_samples(data, self.seed), self.t)
        members = [self.fit_base(sample) for sample in samples]
        by_vote = any(predict(member, data[:1]).chosen is not None for member in members)
        return BaggedClassifier(needed_by(members, data), self.name, members, by_vote)


@register("bagged")
@attrs.define(slots=False, repr=False, eq=False)
class BaggedClassifier(Classifier):
    """The mean of its members' probabilities, or of their numbers in regression."""

    domain: Domain
    name: str
    members: list[Classifier]
    #: Whether the members choose their values themselves, as by a threshold, and so get a vote.
    _by_vote: bool

    def _predict(self, data: Table) -> Prediction:
        answers = [predict(member, data, self.domain) for member in self.members]
        if not isinstance(self.domain.class_var, Discrete):
            return Prediction(values=sum(answer.values for answer in answers) / len(answers))
        # Summed as logarithms, probabilities that round to 0 still rank the rows.
        logs = reduce(np.logaddexp, (answer.log_probabilities for answer in answers))
        values = _elected(answers, logs) if self._by_vote else None
        return Prediction(logs=logs, margins=_mean_margins(answers), values=values)

    def _grids(self) -> list[Grid]:
        members = counted(len(self.members), f"{name_of(self.members[0])} model")
        return [Grid(f"{self.name}: the mean of {members} on {self.domain.summary()}")]


def _elected(answers: list[Prediction], logs: Array) -> Array:
    """For each row, the most probable of the classes that most members chose."""
    classes = np.arange(logs.shape[1])
    votes = np.sum([np.equal.outer(answer.values, classes) for answer in answers], axis=0)
    return np.asarray(np.where(most_probable(votes), logs, -np.inf).argmax(axis=1))


def _mean_margins(answers: list[Prediction]) -> Array | None:
    """None if no member has margins. A member without any gives its probabilities."""
    if all(answer.margins is None for answer in answers):
        return None
    each = [x.probabilities if x.margins is None else x.margins for x in answers]
    return np.asarray(sum(each) / len(answers))
