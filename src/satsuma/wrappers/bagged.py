"""Bagging."""

from __future__ import annotations

from functools import reduce

import attrs
import numpy as np

from satsuma.data import Discrete, Domain, Table
from satsuma.display import Grid, counted
from satsuma.errors import at_least
from satsuma.evaluation import random_stream
from satsuma.protocol import Classifier, LearnerLike, Prediction, most_probable, name_of, predict
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner, needed_by


@attrs.define(slots=False, repr=False, eq=False)
class BaggedLearner(Wrapper):
    """Averages `t` models, each trained on a bootstrap sample of the rows, or of the groups.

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
        stream, unit = random_stream(self.seed), data.sampling_units
        count = int(unit.max()) + 1
        # As one group, a row's copies cannot straddle the base learner's own folds.
        grouped = data.with_groups(unit)
        members = []
        for _ in range(self.t):
            drawn = np.asarray(stream.random_raw(count), dtype=np.int64) % count
            copies = np.bincount(drawn, minlength=count)[unit]
            sample = grouped[np.arange(len(data)).repeat(copies)]
            members.append(self.fit_base(sample))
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
        class_var, count = self.domain.class_var, len(answers)
        if not isinstance(class_var, Discrete):
            return Prediction(values=sum(answer.values for answer in answers) / count)
        logs = reduce(np.logaddexp, (answer.log_probabilities for answer in answers))
        margins = values = None
        if any(answer.margins is not None for answer in answers):
            each = [x.probabilities if x.margins is None else x.margins for x in answers]
            margins = sum(each) / count
        if self._by_vote:
            votes = sum(np.equal.outer(x.values, np.arange(len(class_var.values))) for x in answers)
            values = np.where(most_probable(np.asarray(votes)), logs, -np.inf).argmax(axis=1)
        return Prediction(logs=logs, margins=margins, values=values)

    def _grids(self) -> list[Grid]:
        members = counted(len(self.members), f"{name_of(self.members[0])} model")
        return [Grid(f"{self.name}: the mean of {members} on {self.domain.summary()}")]
