"""What a linear model predicts with: a look-up for each label, and a slope for each number."""

from __future__ import annotations

from itertools import compress

import attrs
import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Discrete, Table
from satsuma.linear.bounds import Bounds, Treatment
from satsuma.linear.columns import Columns
from satsuma.linear.design_matrix import Design
from satsuma.linear.screening import Screened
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
    bounds: Bounds | None = None
    fallback: Fallback | None = None

    @classmethod
    def of(cls, screened: Screened, parameters: Array, far_out: Treatment) -> Predictor:
        """A model's predictor. `far_out` is for numbers far beyond the range of training."""
        bare = cls.bare(screened.design, parameters)
        fallback = None
        if screened.combinations.is_needed.any():
            fallback = Fallback.of(screened, parameters, bare)
        return attrs.evolve(bare, bounds=_bounds(screened, far_out), fallback=fallback)

    @classmethod
    def bare(cls, design: Design, parameters: Array) -> Predictor:
        """The linear function alone, with a set of parameters for each class, or for each ridge."""
        columns = design.columns
        slopes = design.slopes(parameters).T
        of_numbers, of_known, of_labels = np.split(slopes, [len(columns.scales), columns.dense])
        unknowns = np.zeros_like(of_numbers)
        unknowns[columns.with_gaps] = -of_known
        labels = _label_effects(columns, of_labels, intercepts=parameters[:, 0])
        # The intercepts are for a row in which every column has its mean.
        offsets = parameters[:, 0] + (1 - columns.known_shares) @ of_known
        offsets -= columns.survey.counts @ labels / columns.data.weights.sum()
        return cls(
            offsets=offsets,
            labels=labels,
            slopes=of_numbers * columns.scales[:, None],
            unknowns=unknowns,
            centres=columns.survey.moments.mean,
        )

    def __call__(self, data: Table) -> Array:
        """Rows by outcomes."""
        features = data.domain.continuous_features
        given = data.block(features).T if features else np.empty((len(data), 0))
        x = given
        if features and self.bounds is not None:
            x = self.bounds.apply(given, features, self.centres)
        scores = self.scores(data, x)
        if self.fallback is None:
            return scores
        # An unknown number differs from itself, and a label that training never saw has no effect.
        lacks_number = x != given
        is_new = np.count_nonzero(self.labels, axis=1) == 0
        lacks_label = (is_new[slots.T] for _, slots in Slots.of(data.domain).of_cells(data))
        return self.fallback(data, x, np.hstack([lacks_number, *lacks_label]), scores)

    def scores(self, data: Table, x: Array) -> Array:
        """The linear function of the table's labels and of the numbers `x`, as rows by outcomes."""
        slots = Slots.of(data.domain)
        scores: Array = slots.add_up(data, self.labels) + self.offsets
        if data.unlisted:  # a new label is stored as unknown, but is no such evidence
            is_discrete = [isinstance(feature, Discrete) for feature in data.domain.features]
            is_unlisted = data.X_with_unlisted()[:, is_discrete] < 0
            scores -= is_unlisted @ self.labels[slots.starts]
        if not x.size:
            return scores
        x = x - self.centres
        is_unknown = np.isnan(x)
        if np.count_nonzero(is_unknown):
            x[is_unknown] = 0
            scores += is_unknown @ self.unknowns
        scores += x @ self.slopes
        return scores


def _bounds(screened: Screened, far_out: Treatment) -> Bounds:
    """A feature's fences if it has them, and otherwise far beyond its range."""
    found = screened.design.columns.survey
    features = screened.design.data.domain.continuous_features
    room = _ROOM * (found.highs - found.lows)
    lows = np.nan_to_num(found.lows - room)
    highs = np.nan_to_num(found.highs + room)
    treatments = [far_out] * len(features)
    tails = np.full((2, 2, len(features)), np.nan)
    for fence in screened.fences:
        at = features.index(fence.feature)
        lows[at] = fence.low
        highs[at] = fence.high
        treatments[at] = fence.treatment
        tails[:, :, at] = fence.tails
    return Bounds(lows, highs, tuple(treatments), tails)


def _label_effects(columns: Columns, slopes: Array, intercepts: Array) -> Array:
    """The effect at each slot, measured from the average of its feature's known labels."""
    starts = columns.numbering.starts
    seen = np.flatnonzero(columns.survey.counts)
    features = columns.numbering.features_at(seen)
    known_counts = columns.survey.counts[:, None].copy()
    known_counts[starts] = 0
    effects = columns.label_effects(slopes)
    totals = np.add.reduceat(known_counts * effects, starts)
    effects[seen] -= ratio(totals, np.add.reduceat(known_counts, starts))[features]
    if isinstance(columns.data.domain.class_var, Discrete) and len(intercepts) > 2:
        effects[seen] -= _effect_of_mixture(effects, known_counts, starts, intercepts)[features]
    return effects


def _effect_of_mixture(effects: Array, counts: Array, starts: Array, intercepts: Array) -> Array:
    """For each feature, the effect that averages its labels' probabilities in the average row.

    In any other row it gives a weighted average of them too. With three or more classes the mean
    effect would not: it can favour a class that comes second under every label.
    """
    log_totals = np.logaddexp.reduce(intercepts + effects, axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):  # labels without rows
        mixture = np.logaddexp.reduceat(np.log(counts) + (effects - log_totals), starts)
        mixture -= mixture.mean(axis=1, keepdims=True)
    return np.nan_to_num(mixture)


@register("fallback")
@attrs.frozen(eq=False)
class Fallback:
    """Leaves the nearly constant combinations out for the rows in which they do not cancel."""

    #: The predictor without them.
    without: Predictor
    #: The features that they need, the continuous ones first.
    is_needed: Array
    #: For each outcome, the least and the most that they may add.
    least: Array
    most: Array

    @classmethod
    def of(cls, screened: Screened, parameters: Array, full: Predictor) -> Fallback:
        """The fallback for the predictor `full`, which has these parameters."""
        reduced = parameters.copy()
        reduced[:, screened.real_combinations()] = 0
        without = Predictor.bare(screened.design, reduced)
        data = screened.design.data
        x = data.block(data.domain.continuous_features).T
        added = _difference(full.scores(data, x), without.scores(data, x))
        room = _ROOM * np.ptp(added, axis=0)
        is_needed = screened.combinations.is_needed
        return cls(without, is_needed, added.min(axis=0) - room, added.max(axis=0) + room)

    def __call__(self, data: Table, x: Array, is_lacking: Array, scores: Array) -> Array:
        """The scores, corrected. `is_lacking` marks the cells that are unknown or ignored."""
        is_incomplete = np.asarray(is_lacking[:, self.is_needed].any(axis=1))
        without = self.without.scores(data, x)
        added = _difference(scores, without)
        is_far = ((added < self.least) | (added > self.most)).any(axis=1) & ~is_incomplete
        features = data.domain.continuous_features + data.domain.discrete_features
        names = tuple(feature.name for feature in compress(features, self.is_needed))
        report_unseen(names, is_far.sum(), "ignored")
        return np.where((is_incomplete | is_far)[:, None], without, scores)


def _difference(scores: Array, others: Array) -> Array:
    """It is 0 for a class that has no rows, and so has scores of -inf."""
    return np.subtract(scores, others, out=np.zeros_like(scores), where=scores != others)
