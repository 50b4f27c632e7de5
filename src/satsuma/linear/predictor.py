"""What a linear model predicts with: a look-up for each label, and a slope for each number."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Discrete, Table
from satsuma.linear.matrix import Design
from satsuma.linear.wild import within
from satsuma.statistics import Slots
from satsuma.tags import register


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
    #: See `Tamed`. The plain fit has none.
    limits: Array | None

    @classmethod
    def of(cls, design: Design, parameters: Array, limits: Array | None) -> Predictor:
        """The predictor with a line of parameters for each class, or for each ridge."""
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
            limits=limits,
        )

    def __call__(self, data: Table) -> Array:
        """Rows by outcomes."""
        slots = Slots.of(data.domain)
        scores: Array = slots.add_up(data, self.labels) + self.offsets
        if unlisted := data._unlisted:  # a new label is stored as unknown, but is no such evidence
            for feature, unknown in zip(data.domain.discrete_features, slots.starts):
                if feature.name in unlisted:
                    scores[unlisted[feature.name]] -= self.labels[unknown]
        if features := data.domain.continuous_features:
            x = data._block(features).T
            if self.limits is not None:
                x = within(x, self.limits)
            x = x - self.centres
            if np.count_nonzero(gaps := np.isnan(x)):
                x[gaps] = 0
                scores += gaps @ self.unknowns
            scores += x @ self.slopes
        return scores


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
