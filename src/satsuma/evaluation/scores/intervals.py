"""How far a score, or a difference of two, may be off."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete
from satsuma.errors import UndefinedScore, check_level
from satsuma.evaluation.scores.answers import Tested
from satsuma.evaluation.scores.resampling import redrawn, shifted, with_one_more
from satsuma.evaluation.splitting.splits import Splits

# These bound the calls of the score. The classes are the rarest, in which one row matters most.
_DRAWS, _FEWEST_DRAWS, _ROWS_DRAWN, _MOST_CLASSES = 120, 40, 40_000_000, 16


class Estimate(NamedTuple):
    """A value, its standard errors down and up, and their degrees of freedom."""

    value: float
    down: float
    up: float
    freedom: float
    method: str

    def interval(self, level: float, bounds: tuple[float, float]) -> tuple[float, float]:
        """Within the bounds. If there is only one, the score is skewed away from it."""
        from scipy.special import stdtrit

        check_level(level)
        t, value, (least, most) = stdtrit(self.freedom, (1 + level) / 2), self.value, bounds
        down, up = t * self.down, t * self.up
        if -math.inf < least < value and most == math.inf:
            up *= 1 + up / (value - least)
        if least == -math.inf and value < most < math.inf:
            down *= 1 + down / (most - value)
        return float(max(value - down, least)), float(min(value + up, most))


def check_applies(splits: Splits) -> None:
    """Refuse a design for which no method holds."""
    if splits.objection:
        raise UndefinedScore(
            f"the method does not apply to {splits.objection}. Use cross_validation with 5 or 10 "
            "folds, or a single test set."
        )
    if splits.data.is_counted:
        raise UndefinedScore("the rows are the cells of a frequency table. Test on data.repeat().")


def corrected(differences: Array, splits: Splits) -> Estimate:
    """Nadeau and Bengio's estimate, from a difference of scores in each split."""
    shares = splits.fold_weights / splits.fold_weights.sum()
    tested = sum(len(truth.rows) for truth in splits.truths)
    test_ratio = tested / (len(splits) * len(splits.data) - tested)
    error = math.sqrt(np.cov(differences, aweights=shares) * (shares @ shares + test_ratio))
    freedom = len(splits) - 1
    if splits.table.groups is not None:  # repeats deal the same groups again, and add none
        freedom = min(freedom, max(1, round(1 / test_ratio)))
    return Estimate(float(shares @ differences), error, error, freedom, "corrected t-test")


class Bootstrap:
    """The error of a score of one learner's pooled answers, or of one's less another's."""

    def __init__(
        self, score: Callable[[Tested], float], learners: Sequence[Tested], splits: Splits
    ) -> None:
        self.score, self.learners, self.units = score, learners, splits.units()
        self.shares = learners[0].weights / learners[0].weights.sum()
        distinct = np.count_nonzero(np.bincount(learners[0].rows))
        self.times_tested = len(self.units) / distinct
        self.tested_per_trained = distinct / splits.training_rows()

    def estimate(self, value: float, bounds: tuple[float, float]) -> Estimate:
        """The errors around the score as it is reported. The manual has the formula."""
        if not math.isfinite(value):
            raise UndefinedScore("the score is infinite.")
        draws = min(_DRAWS, max(_FEWEST_DRAWS, _ROWS_DRAWN // len(self.units)))
        drawn = _first_less_second([self._of(redrawn(x, self.units, draws)) for x in self.learners])
        drawn = drawn[np.isfinite(drawn)]
        if len(drawn) < 2 or not self.units.any():
            raise UndefinedScore("the score rests on a single row or group. Test more of them.")
        count = max(2, 1 / np.square(np.bincount(self.units, self.shares)).sum())  # Kish's
        variance = (1 + self.tested_per_trained) * drawn.var(ddof=1) * count / (count - 1)
        classes = self._classes()
        errors, together = np.reshape([self._share(at) for at in classes], (-1, 2)).T
        if self.tested_per_trained:
            variance += 2 * sum(map(self._from_intercept, classes[:-1], errors))
        # A loss with one open end, such as log loss, has no worst row to invent.
        if classes and math.isfinite(bounds[0]) == math.isfinite(bounds[1]):
            steps = self._effects_of_one_row(classes, together)
        elif np.ptp(drawn) > 1e-12 * abs(drawn).max() or (self.learners[1:] and not value):
            steps = np.zeros(1)
        else:
            raise UndefinedScore("all tested rows score alike, so there is no spread to go by.")
        if self.learners[1:]:
            down = up = math.sqrt(variance + abs(steps).max() ** 2)
        else:
            down, up = (math.sqrt(variance + 2 * x**2) for x in (steps.min(), steps.max()))
        return Estimate(value, down, up, min(count, draws) - 1, "bootstrap t-test")

    def _of(self, variants: Iterable[Tested]) -> Array:
        """NaN where the score fails, as a user's own may on rows that lack a class."""
        values = []
        for tested in variants:
            try:
                with warnings.catch_warnings(action="ignore"):
                    values.append(self.score(tested))
            except (UndefinedScore, ArithmeticError, IndexError, ValueError):
                values.append(math.nan)
        return np.array(values)

    def _classes(self) -> list[int]:
        """The tested classes, but at least two, from the rarest on. None in regression."""
        tested = self.learners[0]
        if not isinstance(tested.class_var, Discrete):
            return []
        counts = np.bincount(tested.actual, minlength=len(tested.class_var.values))
        order: list[int] = counts.argsort(kind="stable").tolist()
        return order[-max(2, int(np.count_nonzero(counts))) :][:_MOST_CLASSES]

    def _share(self, at: int) -> tuple[float, float]:
        """The standard error of a class's log odds among the tested rows; and how many rows move
        as one, because they are of one group or are the same row again."""
        is_of_class = self.learners[0].actual == at
        if is_of_class.all() or not is_of_class.any():
            return 0.0, self.times_tested
        share = self.shares[is_of_class].sum()
        by_row = self.shares * (is_of_class - share)
        by_unit = np.bincount(self.units, by_row)
        together = max(self.times_tested, (by_unit @ by_unit) / (by_row @ by_row))
        return math.sqrt(together * (by_row @ by_row)) / (share * (1 - share)), together

    def _from_intercept(self, at: int, error: float) -> float:
        """The variance from the error of a class's intercept. All folds share that error, so no
        draw of the tested rows shows it. Two learners share it as far as they answer alike."""
        step = min(10, error * math.sqrt(self.tested_per_trained))
        ends = np.array([self._of(shifted(tested, at, 2 * step)) for tested in self.learners])
        effects = _finite(ends @ [1, -1] / 4)
        if len(effects) == 1 or not effects.all():
            return float(effects @ effects)
        with np.errstate(invalid="ignore", divide="ignore"):
            alike = _finite(np.corrcoef([x.predicted == at for x in self.learners]))[0, 1]
        return float(effects @ effects - 2 * alike * effects.prod())

    def _effects_of_one_row(self, classes: list[int], together: Array) -> Array:
        """0, and the changes from one more row of each class, answered rightly or wrongly. If
        there are two learners, one is right and the other wrong."""
        actual, others = np.tile(classes, 2), np.roll(classes, 1)
        copies, changes = np.tile(together.round().astype(int), 2), []
        for tested, predicted in zip(self.learners, ([*classes, *others], [*others, *classes])):
            after = self._of(with_one_more(tested, zip(actual, predicted, copies)))
            changes.append(_finite(after - self._of([tested])))
        return np.append(0, _first_less_second(changes))


@np.errstate(invalid="ignore")
def _first_less_second(values: Sequence[Array]) -> Array:
    return values[0] - values[1] if values[1:] else values[0]


def _finite(values: Array) -> Array:
    return np.nan_to_num(values, posinf=0, neginf=0)
