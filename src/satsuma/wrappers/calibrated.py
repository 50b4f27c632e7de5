"""Probabilities that mean what they say, learned on inner folds.

A class's *lag* is how far its log-probability, or its margin, lies below the best class's. Its new
log-probability is an offset less a rising function of that lag. The function is a positive mix of
curves s * lag / (s + lag), each of which rises like the lag at first and levels off at s. So an
overconfident model is pulled in, a probability of exactly 0 is only the longest lag, and the number
of coefficients does not grow with the square of the classes.
"""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array, log
from satsuma.data import Table
from satsuma.display import Grid
from satsuma.protocol import TIE, LearnerLike, Prediction, PyClassifier, predict
from satsuma.statistics import evidence
from satsuma.tags import register
from satsuma.wrappers.base import InnerFolds, Wrapper, as_inner_folds, is_learner, needed_by
from satsuma.wrappers.held_out import held_out

#: In units of the usual lag, so that the scale of a model's answers does not matter.
_LEVELS = 4.0 ** np.arange(-2, 4)
# Penalties, in rows' worth of evidence. Offsets of rare classes rest on few rows.
_OFFSET_RIDGE, _SLOPE_RIDGE = 1.0, 0.1
_ENDLESS = 1e200


@attrs.define(slots=False, repr=False, eq=False)
class CalibratedLearner(Wrapper):
    """Corrects a learner's probabilities by how often they came true in inner folds.

    It also gives probabilities to a model that has only margins. The value is the likeliest class,
    unless the learner makes its `own_decisions`, as `ThresholdLearner` does: those stay.

    >>> from satsuma import NaiveLearner, cross_validation, logloss
    >>> learners = [NaiveLearner(), CalibratedLearner(NaiveLearner())]
    >>> [round(x, 1) for x in logloss(cross_validation(learners, Table("wdbc")))]
    [0.7, 0.2]
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    folds: InnerFolds = attrs.field(default=5, converter=as_inner_folds)
    name: str = attrs.field(default="calibrated", kw_only=True)

    task = "classification"
    draws_samples = True
    weighs_evidence = True

    def _fit(self, data: Table) -> CalibratedClassifier:
        model, y = self.fit_base(data), data.y.astype(np.intp)
        classes = np.arange(len(data.domain.classes))
        found = held_out(self.base, model, data, self.folds, _strengths, classes)
        if isinstance(found, str):
            calibration, note = None, f"{found}, so the probabilities are not calibrated."
        else:
            rows, totals = found.is_tested, np.bincount(y, data.weights, len(classes))
            tested = found.strengths[rows], y[rows], evidence(data[rows])
            calibration, note = Calibration.fitted(*tested, totals / totals.sum()), ""
        return CalibratedClassifier(
            model,
            self.name,
            needed_by([model], data),
            note=note,
            _calibration=calibration,
            _keeps_values=bool(self.own_decisions),
        )


def _strengths(answer: Prediction) -> Array:
    """Rows by classes: the margins, or else the log-probabilities."""
    return answer.log_probabilities if answer.margins is None else answer.margins


@np.errstate(invalid="ignore")
def _lags(strengths: Array) -> Array:
    lags: Array = np.nan_to_num(strengths.max(axis=1, keepdims=True) - strengths)
    return lags.clip(0, _ENDLESS)


def _curves(lags: Array, levels: Array) -> Array:
    """Rows by classes by levels."""
    curves: Array = levels * (lags[:, :, None] / (levels + lags[:, :, None]))
    return curves


def _frame(strengths: Array) -> tuple[Array, float]:
    """A head start for each class that never leads, and then the median lag of the runner-up."""
    least = _lags(strengths).min(axis=0)
    starts = np.where(least < _ENDLESS, least, 0)
    lags, sizes = _lags(strengths + starts), np.nan_to_num(abs(strengths), posinf=0).max(axis=1)
    # A lag that is only rounding must not be taken for the scale.
    nearest = np.where(lags > TIE * sizes[:, None], lags, _ENDLESS).min(axis=1)
    nearest = nearest[nearest < _ENDLESS]
    return starts, float(np.median(nearest) if len(nearest) else sizes.max() or 1)


@register("calibration")
@attrs.frozen(eq=False)
class Calibration:
    """Called with a model's `_strengths`, gives calibrated log-probabilities."""

    offsets: Array
    levels: Array
    slopes: Array
    #: What is added to every row's probabilities: one row's share of the class frequencies.
    floor: Array
    #: What is added to each class's strength. Models of format 2 have nothing.
    starts: Array | float = 0

    def __call__(self, strengths: Array) -> Array:
        from scipy.special import log_softmax

        curves = _curves(_lags(strengths + self.starts), self.levels)
        logs = log_softmax(self.offsets - curves @ self.slopes, axis=1)
        mixed: Array = np.logaddexp(logs + np.log1p(-self.floor.sum()), log(self.floor))
        return mixed

    @classmethod
    def fitted(cls, strengths: Array, actual: Array, weights: Array, prior: Array) -> Calibration:
        """The map with the least log loss on answers for rows that the model was not trained on."""
        from scipy.optimize import minimize
        from scipy.special import log_softmax

        present, total = np.flatnonzero(prior), weights.sum()
        (starts, unit), log_prior = _frame(strengths), np.log(prior[present])
        curves = _curves(_lags(strengths + starts), unit * _LEVELS)[:, present] / unit
        # As Platt does, count one more row of uncertain class, so that no fit runs to certainty.
        floor = prior / (total + 1)
        targets = np.equal.outer(actual, present) * (1 - floor.sum()) + floor[present]
        shares = weights[:, None] / total
        # The model's answers hold some part of the class frequencies already, which `trust` finds.
        counts = len(_LEVELS), 1, len(present)
        ridges = np.repeat([_SLOPE_RIDGE, 0, _OFFSET_RIDGE], counts) / total

        def parts(theta: Array) -> tuple[Array, Array]:
            slopes, (trust,), own = np.split(theta, [len(_LEVELS), len(_LEVELS) + 1])
            return slopes / np.sqrt(_LEVELS), (1 - trust) * log_prior + own

        def loss(theta: Array) -> tuple[float, Array]:
            slopes, offsets = parts(theta)
            logs = log_softmax(offsets - curves @ slopes, axis=1)
            errors = shares * (np.exp(logs) - targets)
            by_slope = -np.tensordot(errors, curves) / np.sqrt(_LEVELS)
            by_class = errors.sum(axis=0)
            gradient = np.concatenate([by_slope, [-by_class @ log_prior], by_class])
            log_loss = -(shares * targets * logs).sum()
            return log_loss + ridges @ theta**2 / 2, gradient + ridges * theta

        bounds = [(0, None)] * len(_LEVELS) + [(0, 1)] + [(None, None)] * len(present)
        options = {"ftol": 1e-15, "gtol": 1e-9, "maxcor": 30, "maxiter": 300}
        found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, options=options)
        offsets = np.full(len(prior), -np.inf)
        slopes, offsets[present] = parts(found.x)
        return cls(offsets, unit * _LEVELS, slopes / unit, floor, starts)


@register("calibrated")
class CalibratedClassifier(PyClassifier):
    """Has the model as `classifier`, and a `note` if it could not be calibrated."""

    note: str
    _calibration: Calibration | None
    _keeps_values: bool

    def _predict(self, data: Table) -> Prediction:
        answer = predict(self.classifier, data, self.domain)
        if self._calibration is None:
            return answer
        values = answer.values if self._keeps_values else None
        return Prediction(logs=self._calibration(_strengths(answer)), values=values)

    def _heading(self) -> Grid:
        if self._calibration is None:
            return Grid(f"{self.name}: the answers of this model, unchanged", notes=[self.note])
        return Grid(f"{self.name}: the probabilities of this model, corrected")
