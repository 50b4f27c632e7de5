"""AdaBoost by reweighting; SAMME (Zhu, Zou, Rosset and Hastie, 2009) for many classes."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Domain, Table
from satsuma.display import Grid, counted
from satsuma.errors import at_least, listing
from satsuma.protocol import Classifier, LearnerLike, Prediction, most_probable, name_of, predict
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner, needed_by


def _votes(member: Classifier, data: Table, domain: Domain) -> Array:
    """One vote for each row, split evenly among tied classes."""
    answer = predict(member, data, domain)
    tied = most_probable(answer.probabilities)
    chosen = np.equal.outer(answer.values, np.arange(tied.shape[1]))
    votes = np.where((tied & chosen).any(axis=1, keepdims=True), tied, chosen)
    shares: Array = votes / votes.sum(axis=1, keepdims=True)
    return shares


@attrs.define(slots=False, repr=False, eq=False)
class BoostedLearner(Wrapper):
    """Trains up to `t` models, each with more weight on the rows that the last one missed.

    It stops early at a model that is perfect, or no better than chance.

    >>> from satsuma import SmallLearner
    >>> len(BoostedLearner(SmallLearner(m=1))(Table("promoters")).members)
    10
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    t: int = attrs.field(default=10, validator=at_least(1))
    name: str = attrs.field(default="boosted", kw_only=True)

    task = "classification"

    def _fit(self, data: Table) -> BoostedClassifier:
        self._require_weights("Boosting", "BaggedLearner")
        data = data.repeat() if data.is_counted else data  # counts would not survive reweighting
        y, weights = data.y.astype(np.intp), data.weights
        classes, total = np.unique(y), weights.sum()
        members, alphas, errors = list[Classifier](), list[float](), list[float]()
        for _ in range(self.t):
            member = self.fit_base(data.reweighted(weights))
            missed = 1 - _votes(member, data, data.domain)[np.arange(len(y)), y]
            error = float(weights @ missed / total)
            useless, perfect = error >= 1 - 1 / len(classes) - 1e-9, error <= 1e-12
            if useless and members:
                break
            # A perfect model's vote would be infinite; it only has to outvote all the others.
            is_last = useless or perfect
            alpha = sum(alphas) + 1 if is_last else np.log((1 / error - 1) * (len(classes) - 1))
            members.append(member)
            alphas.append(float(alpha))
            errors.append(error)
            if is_last:
                break
            weights = weights * np.exp(alpha * missed)
            weights *= total / weights.sum()
        domain = needed_by(members, data)
        return BoostedClassifier(domain, self.name, members, alphas, errors, classes)


@register("boosted")
@attrs.define(slots=False, repr=False, eq=False)
class BoostedClassifier(Classifier):
    """The softmax of its members' votes, weighted by `alphas`. A lone member answers by itself."""

    domain: Domain
    name: str
    members: list[Classifier]
    alphas: list[float]
    errors: list[float]
    _classes: Array

    def _predict(self, data: Table) -> Prediction:
        if len(self.members) == 1:
            return predict(self.members[0], data, self.domain)
        votes = sum(a * _votes(m, data, self.domain) for a, m in zip(self.alphas, self.members))
        has_rows = np.isin(range(len(self.domain.classes)), self._classes)
        return Prediction(logs=np.where(has_rows, votes, -np.inf))

    def _grids(self) -> list[Grid]:
        used = (member.domain.features for member in self.members)
        rows = [
            (str(number + 1), error, alpha, listing([v.name for v in features], 3))
            for number, (error, alpha, features) in enumerate(zip(self.errors, self.alphas, used))
        ]
        title = f"{self.name}: a vote of {counted(len(rows), f'{name_of(self.members[0])} model')}"
        return [Grid(title, ["round", "error", "vote", "features"], rows)]
