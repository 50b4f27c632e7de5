"""The map from a model's answers to probabilities that mean what they say.

A class's *strength* is its margin, or else its log-probability. Its *lag* is how far that lies
below the best class's. Its new log-probability is an offset less a rising function of the lag.

The function is a positive mix of curves s * lag / (s + lag), each of which rises like the lag at
first and levels off at s. So an overconfident model is pulled in, a probability of exactly 0 is
only the longest lag, and the number of coefficients does not grow with the square of the classes.
Offsets and slopes are fitted by log loss, as in Platt's scaling (1999, "Probabilistic outputs for
support vector machines").
"""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array, log
from satsuma.protocol import TIE
from satsuma.tags import register

# Where the curves level off. In units of the usual lag, so the scale of answers does not matter.
_LEVELS = 4.0 ** np.arange(-2, 4)
# Penalties, in rows' worth of evidence. Offsets of rare classes rest on few rows.
_OFFSET_RIDGE = 1.0
_SLOPE_RIDGE = 0.1
# Stands for the infinite lag of a class that is ruled out, and keeps the arithmetic finite.
_ENDLESS = 1e200
# The search goes on to the last digits, so that equal tables give equal probabilities.
_SEARCH = {"ftol": 1e-15, "gtol": 1e-9, "maxcor": 30, "maxiter": 300}


@register("calibration")
@attrs.frozen(eq=False)
class Calibration:
    """Called with strengths, rows by classes, gives calibrated log-probabilities."""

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
        present = np.flatnonzero(prior)
        starts = _head_starts(strengths)
        unit = _usual_lag(strengths, starts)
        levels = unit * _LEVELS
        curves = _curves(_lags(strengths + starts), levels)[:, present] / unit
        # As Platt does, count one more row of uncertain class, so that no fit runs to certainty.
        floor = prior / (weights.sum() + 1)
        targets = np.equal.outer(actual, present) * (1 - floor.sum()) + floor[present]

        slopes, present_offsets = _LogLoss(curves, targets, weights, prior[present]).minimum()
        offsets = np.full(len(prior), -np.inf)
        offsets[present] = present_offsets
        return cls(offsets, levels, slopes / unit, floor, starts)


class _LogLoss:
    """The penalised log loss, as a function of the slopes, the trust and each class's own offset.

    A model's answers hold some part of the class frequencies already. The *trust* is that part,
    and the offsets supply the rest.
    """

    def __init__(self, curves: Array, targets: Array, weights: Array, prior: Array) -> None:
        self.curves = curves
        self.targets = targets
        self.shares = weights[:, None] / weights.sum()
        self.log_prior = np.log(prior)
        counts = [len(_LEVELS), 1, len(prior)]
        self.ridges = np.repeat([_SLOPE_RIDGE, 0, _OFFSET_RIDGE], counts) / weights.sum()

    def minimum(self) -> tuple[Array, Array]:
        """The best slopes and offsets."""
        from scipy.optimize import minimize

        slope_bounds = [(0, None)] * len(_LEVELS)
        trust_bounds = [(0, 1)]
        offset_bounds = [(None, None)] * len(self.log_prior)
        bounds = [*slope_bounds, *trust_bounds, *offset_bounds]
        start = np.zeros(len(bounds))
        found = minimize(self._with_gradient, start, jac=True, bounds=bounds, options=_SEARCH)
        return self._slopes_and_offsets(found.x)

    def _slopes_and_offsets(self, parameters: Array) -> tuple[Array, Array]:
        # A high curve spans more, so its slope is penalised more.
        slopes = parameters[: len(_LEVELS)] / np.sqrt(_LEVELS)
        trust = parameters[len(_LEVELS)]
        own_offsets = parameters[len(_LEVELS) + 1 :]
        return slopes, (1 - trust) * self.log_prior + own_offsets

    def _with_gradient(self, parameters: Array) -> tuple[float, Array]:
        from scipy.special import log_softmax

        slopes, offsets = self._slopes_and_offsets(parameters)
        logs = log_softmax(offsets - self.curves @ slopes, axis=1)
        log_loss = -(self.shares * self.targets * logs).sum()
        penalty = self.ridges @ parameters**2 / 2

        errors = self.shares * (np.exp(logs) - self.targets)
        by_slope = -np.tensordot(errors, self.curves) / np.sqrt(_LEVELS)
        by_offset = errors.sum(axis=0)
        by_trust = -by_offset @ self.log_prior
        gradient = np.concatenate([by_slope, [by_trust], by_offset])
        return log_loss + penalty, gradient + self.ridges * parameters


@np.errstate(invalid="ignore")
def _lags(strengths: Array) -> Array:
    lags: Array = np.nan_to_num(strengths.max(axis=1, keepdims=True) - strengths)
    return lags.clip(0, _ENDLESS)


def _curves(lags: Array, levels: Array) -> Array:
    """Rows by classes by levels."""
    curves: Array = levels * (lags[:, :, None] / (levels + lags[:, :, None]))
    return curves


def _head_starts(strengths: Array) -> Array:
    """What each class that never leads would need to draw level in one row."""
    least_lags = _lags(strengths).min(axis=0)
    return np.where(least_lags < _ENDLESS, least_lags, 0)


def _usual_lag(strengths: Array, starts: Array) -> float:
    """The median lag of the runner-up; or, if no row has one, the size of the strengths."""
    lags = _lags(strengths + starts)
    sizes = np.nan_to_num(abs(strengths), posinf=0).max(axis=1)
    is_more_than_rounding = lags > TIE * sizes[:, None]
    of_runner_up = np.where(is_more_than_rounding, lags, _ENDLESS).min(axis=1)
    of_runner_up = of_runner_up[of_runner_up < _ENDLESS]
    if len(of_runner_up):
        return float(np.median(of_runner_up))
    return float(sizes.max() or 1)
