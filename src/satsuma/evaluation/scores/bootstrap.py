"""The standard error of any score, from the stored answers alone. No model is trained again.

The squared error is (1 + r) V + 2 H + 2 d².

- V is the variance of the score over bootstrap draws of the tested *units*: rows, or groups of rows
  that belong together. It covers the chance in which rows were tested. The chance in which rows
  were trained on adds to it. Nadeau and Bengio's (2003) factor 1 + r allows for that, with r the
  tested rows over the training rows.
- H is the squared change in the score when a class's *intercept* moves by its standard error, that
  is, when the log odds of that class rise alike in all rows. All folds share that error, so no
  draw shows it. It is the largest term for the recall of a weak model.
- d is the most that one more row could change the score. Without it, ten hits in ten rows would
  prove a recall of 1, because every draw of them is right too.

H and d are this library's own terms. Without one or the other, a 95% interval covers as little
as 47% or 68% of the time.
"""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete
from satsuma.errors import UndefinedScore
from satsuma.evaluation.scores.answers import Tested
from satsuma.evaluation.scores.intervals import Bounds, Estimate, effective_count, has_spread
from satsuma.evaluation.scores.resampling import Draws, InventedRow, shifted, with_one_more
from satsuma.evaluation.splitting.splits import Splits

# A variance needs far fewer draws than a percentile would.
_MOST_DRAWS = 120
# A large table gets fewer, so that all draws together hold about so many rows.
_ROWS_IN_ALL_DRAWS = 40_000_000
_FEWEST_DRAWS = 40
# H and d look at so many classes. They are the rarest, in which one row matters most.
_MOST_CLASSES = 16
# A longer step of the log odds changes no more answers, and the odds would overflow.
_LONGEST_STEP = 10


class Rescorer(Protocol):
    """Scores one learner's answers again, as they might have been. NaN stands for no score."""

    @property
    def tested(self) -> Tested:
        """The answers as they were."""

    def in_draws(self, draws: Draws) -> Array:
        """The score in each draw."""

    def effect_of_intercept(self, at: int, step: float) -> float:
        """The change in the score when a class's log odds rise by `step`."""

    def effects_of_rows(self, invented: Sequence[InventedRow]) -> Array:
        """The change in the score from each invented row."""


@attrs.frozen(eq=False)
class FunctionRescorer:
    """The `Rescorer` for any function of tested rows. It calls it on all folds' rows together."""

    tested: Tested
    score: Callable[[Tested], float]

    def in_draws(self, draws: Draws) -> Array:
        """The score in each draw."""
        return self._scores(draws.of(self.tested))

    def effect_of_intercept(self, at: int, step: float) -> float:
        """The change in the score when a class's log odds rise by `step`."""
        # The slope over two steps each way is steadier than over one, as more answers change.
        higher, lower = self._scores(shifted(self.tested, at, 2 * step)).tolist()
        return float(higher - lower) / 4  # they lie four steps apart

    def effects_of_rows(self, invented: Sequence[InventedRow]) -> Array:
        """The change in the score from each invented row."""
        before = self._scores([self.tested])
        return _less(self._scores(with_one_more(self.tested, invented)), before)

    def _scores(self, variants: Iterable[Tested]) -> Array:
        scores = []
        for tested in variants:
            try:
                with warnings.catch_warnings(action="ignore"):
                    scores.append(self.score(tested))
            except (UndefinedScore, ArithmeticError, IndexError, ValueError):
                scores.append(math.nan)  # a user's own score may fail on rows that lack a class
        return np.array(scores)


@attrs.frozen
class _TestedClass:
    """What the terms H and d need to know of one class."""

    at: int
    #: The standard error of its log odds among the tested rows.
    error: float
    #: How many rows move as one, because they are of one group or are the same row again.
    design_effect: float


class Bootstrap:
    """The errors of the scores on some splits. `tested` are any learner's pooled answers."""

    def __init__(self, splits: Splits, tested: Tested, bounds: Bounds) -> None:
        self._units = splits.units()
        self._shares = tested.weights / tested.weights.sum()
        distinct_rows = np.count_nonzero(np.bincount(tested.rows))
        self._times_tested = len(self._units) / distinct_rows
        self._tested_per_trained = distinct_rows / splits.training_rows()

        affordable = _ROWS_IN_ALL_DRAWS // len(self._units)
        draw_count = min(_MOST_DRAWS, max(_FEWEST_DRAWS, affordable))
        self._draws = Draws(self._units, draw_count)
        # Units of unequal weight count as Kish's effective number.
        unit_shares = np.bincount(self._units, self._shares)
        self._unit_count = max(2, effective_count(unit_shares))
        self._freedom = min(self._unit_count, draw_count) - 1

        self._classes = [self._tested_class(tested, at) for at in _rarest_classes(tested)]
        # A loss with one open end, such as log loss, has no worst row to invent.
        has_one_bound = math.isfinite(bounds[0]) != math.isfinite(bounds[1])
        self._can_invent = bool(self._classes) and not has_one_bound

    def of_score(self, value: float, learner: Rescorer) -> Estimate:
        """The errors around one learner's score."""
        _check_finite(value)
        drawn = self._usable(learner.in_draws(self._draws))
        variance = self._main_term(drawn)
        for at, step in self._intercept_steps():
            variance += 2 * _or_zero(learner.effect_of_intercept(at, step)) ** 2

        worst_loss = 0.0
        best_gain = 0.0
        if self._can_invent:
            right, wrong = self._invented_rows()
            effects = _or_zero(learner.effects_of_rows(right + wrong))
            worst_loss = effects.min(initial=0)
            best_gain = effects.max(initial=0)
        else:
            _check_spread(drawn)
        below = math.sqrt(variance + 2 * worst_loss**2)
        above = math.sqrt(variance + 2 * best_gain**2)
        return Estimate(value, below, above, self._freedom, "bootstrap t-test")

    def of_difference(self, value: float, first: Rescorer, second: Rescorer) -> Estimate:
        """The error of the first learner's score less the second's. Both get the same draws."""
        _check_finite(value)
        drawn = self._usable(_less(first.in_draws(self._draws), second.in_draws(self._draws)))
        variance = self._main_term(drawn)
        for at, step in self._intercept_steps():
            variance += 2 * _variance_from_intercepts(first, second, at, step)

        if self._can_invent:
            # The rows that matter are those that one answers rightly, and the other wrongly.
            right, wrong = self._invented_rows()
            on_first = _or_zero(first.effects_of_rows(right + wrong))
            on_second = _or_zero(second.effects_of_rows(wrong + right))
            variance += abs(on_first - on_second).max() ** 2
        elif value != 0:
            _check_spread(drawn)
        error = math.sqrt(variance)
        return Estimate(value, error, error, self._freedom, "bootstrap t-test")

    def _usable(self, drawn: Array) -> Array:
        """The draws that have a score."""
        usable: Array = drawn[np.isfinite(drawn)]
        if len(usable) < 2 or not self._units.any():
            raise UndefinedScore("the score rests on a single row or group. Test more of them.")
        return usable

    def _main_term(self, drawn: Array) -> float:
        """(1 + r) V. Draws of n units understate the variance by (n - 1) / n."""
        variance = drawn.var(ddof=1) * self._unit_count / (self._unit_count - 1)
        return float((1 + self._tested_per_trained) * variance)

    def _tested_class(self, tested: Tested, at: int) -> _TestedClass:
        is_of_class = tested.actual == at
        if is_of_class.all() or not is_of_class.any():
            return _TestedClass(at, 0.0, self._times_tested)
        share = self._shares[is_of_class].sum()
        # The variance of that share, if rows are independent, and if only units are.
        by_row = self._shares * (is_of_class - share)
        by_unit = np.bincount(self._units, by_row)
        variance_by_rows = by_row @ by_row
        variance_by_units = by_unit @ by_unit
        design_effect = max(self._times_tested, variance_by_units / variance_by_rows)
        error_of_share = math.sqrt(design_effect * variance_by_rows)
        # The delta method: log(p / (1 - p)) has the slope 1 / (p (1 - p)).
        error_of_log_odds = error_of_share / (share * (1 - share))
        return _TestedClass(at, error_of_log_odds, design_effect)

    def _intercept_steps(self) -> list[tuple[int, float]]:
        """Each class with the standard error of its intercept in training."""
        if self._tested_per_trained == 0:  # the models were given, and are not left to chance
            return []
        scale = math.sqrt(self._tested_per_trained)
        # Only differences of intercepts matter, so the last class keeps its own.
        return [(x.at, min(_LONGEST_STEP, x.error * scale)) for x in self._classes[:-1]]

    def _invented_rows(self) -> tuple[list[InventedRow], list[InventedRow]]:
        """A row of each class that is answered rightly, and one that is answered wrongly."""
        right = []
        wrong = []
        for place, own in enumerate(self._classes):
            other = self._classes[place - 1]  # any other class will do as the wrong answer
            copies = round(own.design_effect)
            right.append(InventedRow(own.at, own.at, copies))
            wrong.append(InventedRow(own.at, other.at, copies))
        return right, wrong


def _rarest_classes(tested: Tested) -> list[int]:
    """The tested classes, but at least two, from the rarest on. None in regression."""
    if not isinstance(tested.class_var, Discrete):
        return []
    counts = np.bincount(tested.actual, minlength=len(tested.class_var.values))
    ascending: list[int] = counts.argsort(kind="stable").tolist()
    kept = max(2, int(np.count_nonzero(counts)))
    with_rows = ascending[-kept:]  # those without rows come first
    return with_rows[:_MOST_CLASSES]


def _variance_from_intercepts(first: Rescorer, second: Rescorer, at: int, step: float) -> float:
    """H for a difference. Two learners share an intercept's error as far as they answer alike."""
    on_first = _or_zero(first.effect_of_intercept(at, step))
    on_second = _or_zero(second.effect_of_intercept(at, step))
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.corrcoef(first.tested.predicted == at, second.tested.predicted == at)
    correlation = _or_zero(correlations[0, 1])
    return float(on_first**2 + on_second**2 - 2 * correlation * on_first * on_second)


def _check_finite(value: float) -> None:
    if not math.isfinite(value):
        raise UndefinedScore("the score is infinite.")


def _check_spread(drawn: Array) -> None:
    if not has_spread(drawn):
        raise UndefinedScore("all tested rows score alike, so there is no spread to go by.")


@np.errstate(invalid="ignore")
def _less(first: Array, second: Array) -> Array:
    """The difference, which is NaN where both are infinite."""
    difference: Array = first - second
    return difference


def _or_zero(values: Array | float) -> Array:
    """An effect that is undefined or infinite counts as none."""
    finite: Array = np.nan_to_num(values, posinf=0, neginf=0)
    return finite
