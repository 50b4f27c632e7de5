"""What a linear model predicts with: a look-up for each label, and a slope for each number."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import compress

import attrs
import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Discrete, Table, Variable
from satsuma.linear.design_matrix import Design
from satsuma.linear.screening import within
from satsuma.protocol import report_unseen
from satsuma.statistics import Slots
from satsuma.tags import register

# A number is far out beyond so many widths of its range. Rounding must not decide on round data.
_ROOM = 10 + 1e-9


@register("predictor")
@attrs.frozen(eq=False)
class Predictor:
    """Gives rows their scores. The last axis of the first four arrays runs over the outcomes.

    Effects are measured from the average of known values, so whatever training never saw adds 0.
    """

    offsets: Array
    #: The effect of each slot of the discrete features.
    labels: Array
    #: For each number, its slope from `centres`, and what being unknown adds.
    slopes: Array
    unknowns: Array
    centres: Array
    #: See `within`. A predictor that `follows` numbers beyond them only reports those.
    limits: Array | None = None
    follows: bool = False
    fallback: Fallback | None = None

    @classmethod
    def of(cls, design: Design, parameters: Array, follows: bool) -> Predictor:
        """A model's predictor. A number that is far out is ignored, by taking the mean."""
        found, features = design.survey, design.data.domain.continuous_features
        room, mean = _ROOM * (found.highs - found.lows), found.moments.mean
        limits = np.nan_to_num([found.lows - room, found.highs + room, mean, mean])
        for feature, fences in design.fences.items():
            limits[:, features.index(feature)] = fences
        predictor = attrs.evolve(cls.bare(design, parameters), limits=limits, follows=follows)
        if not design.is_fragile.any():
            return predictor
        sturdy = cls.bare(design, np.where(design.is_faint, 0, parameters))
        x = design.data.block(features).T
        added = _less(predictor._scores(design.data, x), sturdy._scores(design.data, x))
        room = _ROOM * np.ptp(added, axis=0)
        reach = np.array([added.min(axis=0) - room, added.max(axis=0) + room])
        return attrs.evolve(predictor, fallback=Fallback(sturdy, design.is_fragile, reach))

    @classmethod
    def bare(cls, design: Design, parameters: Array) -> Predictor:
        """The line alone, with a line of parameters for each class, or for each ridge."""
        slopes = design.slopes(parameters).T
        numbers, known, seen = np.split(slopes, [len(design.scales), design.dense])
        unknowns = np.zeros_like(numbers)
        unknowns[design.with_gaps] = -known
        starts, counts = design.numbering.starts, design.survey.counts[:, None].copy()
        counts[starts] = 0
        labels = np.zeros((design.numbering.total, len(parameters)))
        labels[design.slots] = seen
        means = ratio(np.add.reduceat(counts * labels, starts), np.add.reduceat(counts, starts))
        features = design.features_at(design.slots)
        labels[design.slots] -= means[features]
        if isinstance(design.data.domain.class_var, Discrete) and len(parameters) > 2:
            labels[design.slots] -= _mixed(labels, counts, starts, parameters[:, 0])[features]
        offsets = parameters[:, 0] + (1 - design.known_shares) @ known
        return cls(
            offsets=offsets - design.label_shares @ labels[design.slots],
            labels=labels,
            slopes=numbers * design.scales[:, None],
            unknowns=unknowns,
            centres=design.survey.moments.mean,
        )

    def __call__(self, data: Table) -> Array:
        """Rows by outcomes."""
        features = data.domain.continuous_features
        x = given = data.block(features).T if features else np.empty((len(data), 0))
        if features and self.limits is not None:
            x = self._limited(x, self.limits, features)
        scores = self._scores(data, x)
        if self.fallback is None:
            return scores
        # NaN differs from itself, and a label that training never saw has no effect.
        is_new = np.count_nonzero(self.labels, axis=1) == 0
        labels = (is_new[slots.T] for _, slots in Slots.of(data.domain).of_cells(data))
        return self.fallback(data, x, np.hstack([x != given, *labels]), scores)

    def _limited(self, x: Array, limits: Array, features: Sequence[Variable]) -> Array:
        is_beyond = (x < limits[0]) | (x > limits[1])
        if not np.count_nonzero(is_beyond):
            return x
        for feature, rows, (low, high, below, _) in zip(features, is_beyond.sum(axis=0), limits.T):
            if self.follows:
                report_unseen(feature.name, rows, "followed")
            else:
                report_unseen(feature.name, rows, "capped" if below == low < high else "ignored")
        return x if self.follows else within(x, limits)

    def _scores(self, data: Table, x: Array) -> Array:
        slots = Slots.of(data.domain)
        scores: Array = slots.add_up(data, self.labels) + self.offsets
        if unlisted := data.unlisted:  # a new label is stored as unknown, but is no such evidence
            for feature, unknown in zip(data.domain.discrete_features, slots.starts):
                if feature.name in unlisted:
                    scores[unlisted[feature.name]] -= self.labels[unknown]
        if not x.size:
            return scores
        x = x - self.centres
        if np.count_nonzero(gaps := np.isnan(x)):
            x[gaps] = 0
            scores += gaps @ self.unknowns
        scores += x @ self.slopes
        return scores


@register("fallback")
@attrs.frozen(eq=False)
class Fallback:
    """Leaves the nearly constant combinations out for the rows in which they do not cancel."""

    #: The predictor without them.
    sturdy: Predictor
    #: The features that they need, the continuous ones first.
    is_fragile: Array
    #: For each outcome, the least and the most that they may add.
    reach: Array

    def __call__(self, data: Table, x: Array, gaps: Array, scores: Array) -> Array:
        lacks = gaps[:, self.is_fragile].any(axis=1)
        added = _less(scores, without := self.sturdy._scores(data, x))
        is_far = ((added < self.reach[0]) | (added > self.reach[1])).any(axis=1) & ~lacks
        features = data.domain.continuous_features + data.domain.discrete_features
        names = ", ".join(feature.name for feature in compress(features, self.is_fragile))
        report_unseen(f"difference of {names}", is_far.sum(), "ignored")
        return np.where((lacks | is_far)[:, None], without, scores)


def _less(scores: Array, others: Array) -> Array:
    """The difference, which is 0 for a class that has no rows, and so scores of -inf."""
    return np.subtract(scores, others, out=np.zeros_like(scores), where=scores != others)


def _mixed(labels: Array, counts: Array, starts: Array, typical: Array) -> Array:
    """For each feature, the effect that averages its labels' probabilities in a `typical` row.

    In any other row it gives a weighted average of them too. With three or more classes the mean
    effect would not: it can favour a class that comes second under every label.
    """
    add = np.logaddexp
    logs = labels - add.reduce(typical + labels, axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):  # labels without rows
        mixed = add.reduceat(np.log(counts) + logs, starts)
        mixed -= mixed.mean(axis=1, keepdims=True)
    return np.nan_to_num(mixed)
