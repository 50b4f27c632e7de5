"""Newton's method for logistic regression.

Each step solves the Newton equations by conjugate gradients, only as exactly as the distance from
the optimum deserves, and is halved until it lowers the loss enough. See Nocedal and Wright,
Numerical Optimization, on inexact Newton methods.

With a ridge there is always an optimum. Without one, the features may separate the classes. The
loss then falls for ever, and some scores keep moving by about 1 in each step.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from satsuma.linear.curvature import Curvature
from satsuma.linear.log_loss import Fit

# How exactly a direction is solved for: the residual that is left, as a share of the first.
_VERY_ROUGH = 0.3
_ROUGH = 0.1
_FINE = 0.01
_EXACT = 1e-8

# A step must gain this share of what its slope promises (Armijo's rule), but for rounding error.
_SUFFICIENT_GAIN = 0.25
_LOSS_ROUNDING = 1e-14
_STEP_SIZES = 0.5 ** np.arange(60)

# After a step that moves some score by more than this, the curvature is out of date.
_LONG_MOVE = 0.3
# A step is negligible if it moves no score by more than this share, and promises no more than that.
_NEGLIGIBLE_MOVE = 1e-4
_NEGLIGIBLE_GAIN = 1e-6
# A large fit ends with a step of this many standard errors, unless some score still moves so far.
_CLOSE_ENOUGH = 0.1
_UNSETTLED_MOVE = 0.5
# The sign of separation: a score moves so far, though the log-likelihood gains only so much.
_RUNAWAY_MOVE = 0.9
_RUNAWAY_GAIN = 0.3

_MOST_STEPS = 200
_MOST_HASTY_STEPS = 15
_MOST_ROUGH_STEPS = 20
# A fit is good enough to judge its ridge when a step promises less than this share of the loss.
_ROUGH_GAIN = 0.01


class Step(NamedTuple):
    """The outcome of one step."""

    fit: Fit
    #: The squared Newton decrement: twice the fall in the mean loss that the step promised.
    gain: float
    #: The largest change of any score.
    move: float
    #: Whether the scores stayed where they were, to four digits.
    is_still: bool

    @property
    def total_gain(self) -> float:
        """The gain in the log-likelihood: also the step's squared length in standard errors."""
        return self.gain * self.fit.design.effective_rows

    @property
    def is_negligible(self) -> bool:
        """Whether the step changed neither the scores nor the loss."""
        return self.is_still and self.gain < _NEGLIGIBLE_GAIN

    @property
    def is_close_enough(self) -> bool:
        """Whether the fit is large, and the step was a small part of each standard error."""
        is_short = self.total_gain < self.fit.parameters.size * _CLOSE_ENOUGH**2
        return self.fit.is_large and self.move < _UNSETTLED_MOVE and is_short


def penalised_optimum(start: Fit, ridge: float) -> Fit | None:
    """The fit with a positive ridge; None if the ridge is too small to make a difference."""
    for step in islice(_steps(start, ridge), _MOST_STEPS):
        if step.is_close_enough or step.is_negligible or step.gain < _LOSS_ROUNDING:
            return step.fit
    return None


def maximum_likelihood(start: Fit, is_hasty: bool = False) -> Fit | None:
    """The plain fit; None if the classes are separated, or in haste, if they nearly are."""
    last: Step | None = None
    for step in islice(_steps(start, 0), _MOST_HASTY_STEPS if is_hasty else _MOST_STEPS):
        # A rough step can miss a way to infinity, so only an exact one can end the search.
        is_exact = last is not None and last.is_still
        has_lost_curvature = last is not None and not is_exact and step.gain <= 0
        if has_lost_curvature:
            return None
        if step.is_close_enough or (is_exact and step.is_negligible):
            return step.fit
        if _moves_in_vain(step, is_hasty):
            return None
        last = step
    return None


def _moves_in_vain(step: Step, is_hasty: bool) -> bool:
    """Whether scores are on their way to infinity, since they move while the loss does not."""
    if is_hasty and step.move > _RUNAWAY_MOVE and step.total_gain < _RUNAWAY_GAIN:
        return True
    return step.gain < _LOSS_ROUNDING and not step.is_still


def rough_optimum(start: Fit, ridge: float) -> Fit:
    """A fit that is near enough to the optimum to judge the ridge."""
    fit = start
    source_of_curvature = start
    for _ in range(_MOST_ROUGH_STEPS):
        if fit.loss < source_of_curvature.loss / 2:  # the curvature is out of date
            source_of_curvature = fit
        fit, gain = _newton_step(fit, ridge, source_of_curvature.curvature, _VERY_ROUGH)
        if gain < _ROUGH_GAIN * fit.loss:
            break
    return fit


def _steps(fit: Fit, ridge: float) -> Iterator[Step]:
    """Newton's steps, without end."""
    curvature = fit.curvature
    tolerance = _ROUGH
    while True:
        after, gain = _newton_step(fit, ridge, curvature, tolerance)
        moves = abs(after.scores - fit.scores)
        is_still = bool((moves < _NEGLIGIBLE_MOVE * (1 + abs(after.scores))).all())
        step = Step(after, gain, moves.max(), is_still)
        yield step
        fit = after
        tolerance = _next_tolerance(step)
        if step.move > _LONG_MOVE:
            curvature = fit.curvature


def _next_tolerance(last: Step) -> float:
    """Far from the optimum a rough direction will do. The last one must be exact."""
    if last.is_still:
        return _EXACT
    if last.move > _LONG_MOVE or last.fit.is_large:
        return _ROUGH
    return _FINE


def _newton_step(
    fit: Fit, ridge: float, curvature: Curvature, tolerance: float
) -> tuple[Fit, float]:
    """The fit after one step, and the gain that the step promised."""
    gradient = fit.gradient + ridge * fit.design.is_slope * fit.parameters
    precondition = partial(curvature.solve, ridge=ridge)
    direction, in_basis = fit.design.solve(fit.weigh, ridge, -gradient, precondition, tolerance)
    in_scores = np.dot(fit.basis.T, in_basis)
    gain = float(-np.vdot(gradient, direction))
    before = fit.penalised_loss(ridge)
    for size in _STEP_SIZES:
        after = fit.moved(size * direction, size * in_scores)
        if after.penalised_loss(ridge) <= before - _SUFFICIENT_GAIN * size * gain + _LOSS_ROUNDING:
            break
    return after, gain
