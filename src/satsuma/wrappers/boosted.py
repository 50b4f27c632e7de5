"""AdaBoost by reweighting; SAMME (Zhu, Zou, Rosset and Hastie, 2009) for many classes.

The vote chooses the class. It does not say how often that choice is right, because boosting goes on
until even noise is learned. So the probabilities are fitted to rows that the voters have not seen.

A class's *lag* is how far it is behind the winner of the vote. Its log-odds against the winner are
minus its lag times a *slope*, and the slopes are what is fitted.
"""

from __future__ import annotations

from typing import NamedTuple

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Domain, Table
from satsuma.display import Grid, counted
from satsuma.errors import at_least, listing
from satsuma.evaluation import inner_splits
from satsuma.protocol import Classifier, LearnerLike, Prediction, most_probable, name_of, predict
from satsuma.statistics import evidence
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner, needed_by

# An error this close to 0, or to that of a guess, differs from it only by rounding.
_PERFECT = 1e-12
_AS_GOOD_AS_A_GUESS = 1e-9
# The folds fit a single number, so the fewest will do. They double the time of training.
_FOLDS = 2
# A lone member keeps its own probabilities while their loss is within this factor of the vote's.
_AS_LOW = 1.001
# The least steepness still lets the vote choose the class. The greatest is beyond any need.
_STEEPNESS = (0.01, 1000.0)


class _Committee(NamedTuple):
    """The models, the weight of each one's vote, and its weighted error in training."""

    members: list[Classifier]
    alphas: list[float]
    errors: list[float]


@attrs.define(slots=False, repr=False, eq=False)
class BoostedLearner(Wrapper):
    """Trains up to `t` models, each with more weight on the rows that the last one missed.

    It stops early at a model that is perfect, or no better than chance. The models vote for the
    class, and two inner folds turn their votes into probabilities.

    >>> from satsuma import SmallLearner
    >>> len(BoostedLearner(SmallLearner(m=1))(Table("promoters")).members)
    10
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    t: int = attrs.field(default=10, validator=at_least(1))
    name: str = attrs.field(default="boosted", kw_only=True)

    task = "classification"
    draws_samples = True

    def _fit(self, data: Table) -> BoostedClassifier:
        self._require_weights("Boosting", "BaggedLearner")
        committee = self._boost(data)
        domain = needed_by(committee.members, data)
        classes = np.unique(data.y).astype(np.intp)
        slopes = self._slopes(committee, data, classes)
        return BoostedClassifier(domain, self.name, *committee, classes, slopes)

    def _boost(self, data: Table) -> _Committee:
        """AdaBoost itself."""
        y = data.y.astype(np.intp)
        classes = len(np.unique(y))
        weights = data.weights
        total = weights.sum()
        committee = _Committee([], [], [])
        for _ in range(self.t):
            member = self.fit_base(data.reweighted(weights))
            votes = _votes(member, data, data.domain)
            missed = 1 - votes[np.arange(len(y)), y]
            error = float(weights @ missed / total)
            if _is_useless(error, classes) and committee.members:
                break
            is_last = _is_useless(error, classes) or error <= _PERFECT
            if is_last:
                # A perfect model's vote would be infinite; it only has to outvote all the others.
                alpha = sum(committee.alphas) + 1.0
            else:
                alpha = float(np.log((1 / error - 1) * (classes - 1)))
            committee.members.append(member)
            committee.alphas.append(alpha)
            committee.errors.append(error)
            if is_last:
                break
            weights = weights * np.exp(alpha * missed)
            weights *= total / weights.sum()
        return committee

    def _slopes(self, committee: _Committee, data: Table, classes: Array) -> Array | None:
        """A slope for each of the classes; or None, if a lone member does as well by itself."""
        if _is_useless(committee.errors[0], len(classes)):
            return None
        held_out = self._held_out(committee, data, classes)
        slopes = _fitted_slopes(held_out, rows=evidence(data).sum())
        if len(committee.members) == 1:
            loss_by_vote = held_out.log_loss(_log_probabilities(held_out.lags, slopes))
            if held_out.log_loss(held_out.logs_of_first) <= _AS_LOW * loss_by_vote:
                return None
        return slopes

    def _held_out(self, committee: _Committee, data: Table, classes: Array) -> _HeldOut:
        """The answers in inner folds. If the rows are too few for folds, `committee` answers."""
        splits = inner_splits(data, _FOLDS)
        if isinstance(splits, str):
            return _HeldOut.of(committee, data, classes)
        folds = (splits.tables(number) for number in range(len(splits)))
        parts = [_HeldOut.of(self._boost(train), test, classes) for train, test in folds]
        return _HeldOut(*map(np.concatenate, zip(*parts)))


def _is_useless(error: float, classes: int) -> bool:
    return error >= 1 - 1 / classes - _AS_GOOD_AS_A_GUESS


def _votes(member: Classifier, data: Table, domain: Domain) -> Array:
    """Rows by classes: one vote for each row, split evenly among tied classes.

    A member that chooses a less probable class, as by a threshold, votes for that class alone.
    """
    answer = predict(member, data, domain)
    is_best = most_probable(answer.probabilities)
    is_chosen = np.equal.outer(answer.values, np.arange(is_best.shape[1]))
    chose_a_best = (is_best & is_chosen).any(axis=1, keepdims=True)
    votes = np.where(chose_a_best, is_best, is_chosen)
    return np.asarray(votes / votes.sum(axis=1, keepdims=True))


def _lags(committee: _Committee, data: Table, domain: Domain, classes: Array) -> Array:
    """Rows by `classes`: how far each is behind the winner, as a share of the whole vote."""
    voters = zip(committee.alphas, committee.members)
    votes = np.asarray(sum(alpha * _votes(member, data, domain) for alpha, member in voters))
    votes = votes[:, classes]
    return np.asarray((votes.max(axis=1, keepdims=True) - votes) / sum(committee.alphas))


def _log_probabilities(lags: Array, slopes: Array) -> Array:
    """A class's odds against the winner fall with its lag, so the winner is the most probable."""
    return Prediction(logs=-lags * slopes).log_probabilities


class _HeldOut(NamedTuple):
    """Tested rows and their answers. All but `weights` are rows by the classes that have rows."""

    weights: Array
    is_actual: Array
    lags: Array
    #: The first member's own log-probabilities.
    logs_of_first: Array

    @classmethod
    def of(cls, committee: _Committee, test: Table, classes: Array) -> _HeldOut:
        first = predict(committee.members[0], test, test.domain)
        return cls(
            weights=test.weights,
            is_actual=np.equal.outer(test.y, classes),
            lags=_lags(committee, test, test.domain, classes),
            logs_of_first=first.log_probabilities[:, classes],
        )

    def log_loss(self, logs: Array) -> float:
        return float(-np.average(logs[self.is_actual], weights=self.weights))


def _fitted_slopes(held_out: _HeldOut, rows: float) -> Array:
    """The slopes of least log loss. Only one number is fitted: a steepness that scales them all.

    Their shape is fixed: a rarer class has a larger slope, so it falls behind more quickly.
    """
    from scipy.optimize import brentq

    frequencies = np.average(held_out.is_actual, axis=0, weights=held_out.weights)
    shape = 1 - np.log(frequencies)
    # As in Platt's scaling, a few rows of doubt keep a flawless vote from claiming certainty.
    doubt = len(frequencies) / (rows + len(frequencies))
    targets = (1 - doubt) * held_out.is_actual + doubt * frequencies

    def gradient(steepness: float) -> float:
        probabilities = np.exp(_log_probabilities(held_out.lags, steepness * shape))
        return float(held_out.weights @ ((targets - probabilities) * held_out.lags) @ shape)

    # The loss is convex, so its gradient rises.
    least, greatest = _STEEPNESS
    if gradient(least) >= 0:
        return np.asarray(least * shape)
    if gradient(greatest) <= 0:
        return np.asarray(greatest * shape)
    return np.asarray(brentq(gradient, least, greatest) * shape)


@register("boosted")
@attrs.define(slots=False, repr=False, eq=False)
class BoostedClassifier(Classifier):
    """The vote of its `members`, weighted by `alphas`. A lone member may answer by itself."""

    domain: Domain
    name: str
    members: list[Classifier]
    alphas: list[float]
    errors: list[float]
    #: The positions of the classes that had rows.
    _classes: Array
    #: For each of those, how its log odds fall with its lag. None if the lone member answers.
    _slopes: Array | None

    def _predict(self, data: Table) -> Prediction:
        if self._slopes is None:
            return predict(self.members[0], data, self.domain)
        committee = _Committee(self.members, self.alphas, self.errors)
        logs = np.full((len(data), len(self.domain.classes)), -np.inf)
        logs[:, self._classes] = -_lags(committee, data, self.domain, self._classes) * self._slopes
        return Prediction(logs=logs)

    def _grids(self) -> list[Grid]:
        rows = []
        for at, member in enumerate(self.members):
            features = listing([feature.name for feature in member.domain.features], 3)
            rows.append([str(at + 1), self.errors[at], self.alphas[at], features])
        title = f"{self.name}: a vote of {counted(len(rows), f'{name_of(self.members[0])} model')}"
        return [Grid(title, ["round", "error", "vote", "features"], rows)]
