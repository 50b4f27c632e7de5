"""The choice of logistic regression's ridge, by an estimate of the loss on rows left out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.linear.left_out import loss_on_new_rows
from satsuma.linear.log_loss import Fit
from satsuma.linear.newton import maximum_likelihood, rough_optimum
from satsuma.linear.ridges import CLEARLY, PLENTY_OF_ROWS, candidate_ridges
from satsuma.linear.screening import Screened
from satsuma.linear.separation import label_without_a_class

#: A model with more parameters always gets a ridge.
MOST_PLAIN_PARAMETERS = 5000
# A step to the next ridge must save this share of the loss, or it may be chasing noise. A loss
# below _LITTLE_LEFT times that of the priors counts as that much.
_WORTH_A_STEP = 0.005
_LITTLE_LEFT = 0.2
# Forecasts that differ by less than this share of the loss are a tie, which the larger ridge wins.
_TIE = 1e-6
# The plain fit is tried if its forecast misses the mark by no more than this factor.
_FORECAST_ERROR = 1.01


class Candidate(NamedTuple):
    """A ridge, a fit near to its optimum, and that fit's estimated loss on new rows."""

    ridge: float
    fit: Fit
    loss: float


def choose_ridge(
    screened: Screened, start: Fit, unfenced: Callable[[], Screened]
) -> tuple[Screened, float, Fit]:
    """The design, the ridge and the fit. It is the plain fit, unless a ridge is clearly better.

    `start` is the fit of the priors. The plain fit takes the `unfenced` design.
    The fit with a ridge is only rough.
    """
    size = start.parameters.size
    rows = start.dependence.independent_rows
    may_be_plain = size <= MOST_PLAIN_PARAMETERS and not label_without_a_class(start)
    if may_be_plain and not screened.fences and rows / size > PLENTY_OF_ROWS:
        plain = maximum_likelihood(start, is_hasty=True)
        most_saved = size / rows  # by Akaike's estimate of the overfitting
        if plain and most_saved < (CLEARLY - 1) * plain.loss:
            return screened, 0.0, plain

    best = _best_candidate(start)
    acceptable_loss = CLEARLY * best.loss
    plain_forecast = best.fit.loss + _forecasts(best.fit, np.zeros(1))[0]
    if may_be_plain and plain_forecast <= _FORECAST_ERROR * acceptable_loss:
        for_plain = unfenced() if screened.fences else screened
        near = Fit.of_priors(for_plain.design) if screened.fences else best.fit
        plain = maximum_likelihood(near, is_hasty=True)
        if plain and loss_on_new_rows(plain, 0) <= acceptable_loss:
            return for_plain, 0.0, plain
    return screened, best.ridge, best.fit


def _best_candidate(start: Fit) -> Candidate:
    """Start at the ridge with the best forecast. Walk to smaller ones, or else to larger ones."""
    ridges = candidate_ridges(start.design)
    if start.is_large:
        ridges = ridges[::2]
    forecasts = _forecasts(start, ridges)
    is_best = forecasts <= forecasts.min() + _TIE * start.loss
    at = int(is_best.argmax())  # the ridges fall, so this is the largest

    def tried(ridge: float, near: Fit) -> Candidate:
        fit = rough_optimum(near, ridge)
        return Candidate(float(ridge), fit, loss_on_new_rows(fit, ridge))

    def walked(best: Candidate, way: Array) -> Candidate:
        for ridge in way:
            other = tried(ridge, best.fit)
            if best.loss - other.loss < _WORTH_A_STEP * max(best.loss, _LITTLE_LEFT * start.loss):
                break
            best = other
        return best

    first = tried(ridges[at], start)
    smaller = ridges[at + 1 :]
    larger = ridges[:at][::-1]
    best = walked(first, smaller)
    return walked(first, larger) if best is first else best


def _forecasts(fit: Fit, ridges: Array) -> Array:
    """For each ridge, a quick guess at the loss on new rows, less the loss of `fit`."""
    rows = fit.dependence.independent_rows
    return fit.curvature.forecasts(fit.parameters, fit.gradient, ridges, rows)
