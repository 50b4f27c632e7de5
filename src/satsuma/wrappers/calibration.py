"""A map from a model's answers to probabilities that match how often it is right.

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
from satsuma.protocol import TIE, Prediction
from satsuma.tags import register

#: In units of the usual lag, so that the scale of a model's answers does not matter.
_LEVELS = 4.0 ** np.arange(-2, 4)
# Penalties, in rows' worth of evidence. Offsets of rare classes rest on few rows.
_OFFSET_RIDGE, _SLOPE_RIDGE = 1.0, 0.1
_ENDLESS = 1e200


def strengths_in(answer: Prediction) -> Array:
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
    """Called with the `strengths_in` a model's answer, gives calibrated log-probabilities."""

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
        ridges = (
            np.repeat([_SLOPE_RIDGE, 0, _OFFSET_RIDGE], [len(_LEVELS), 1, len(present)]) / total
        )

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
