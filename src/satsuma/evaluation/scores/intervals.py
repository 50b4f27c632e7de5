"""An estimate with its standard error, and Nadeau and Bengio's error of a mean over folds."""

import math
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.errors import UndefinedScore, check_level
from satsuma.evaluation.splitting.splits import Splits

#: The least and the greatest value of a score.
Bounds = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)

# Numbers that differ by less than this share of their size differ only by rounding.
_ROUNDING = 1e-12
# With 2 degrees of freedom, t must pass 4.3 to be significant, and with 1 it must pass 12.7.
_TOO_LITTLE_FREEDOM = 2
_USE_MORE_FOLDS = (
    "With so few folds the test can hardly find a difference, and repeats do not help. "
    "Use more folds of the same kind, at least 5."
)


class Estimate(NamedTuple):
    """A value, its standard errors downwards and upwards, and their degrees of freedom."""

    value: float
    error_below: float
    error_above: float
    freedom: float
    method: str
    #: What the user should do, if a test of the value can show little.
    advice: str = ""

    def interval(self, level: float, bounds: Bounds = UNBOUNDED) -> tuple[float, float]:
        """Student's interval, cut off at the bounds."""
        from scipy.special import stdtrit

        check_level(level)
        least, most = bounds
        t = stdtrit(self.freedom, (1 + level) / 2)
        below = t * self.error_below
        above = t * self.error_above
        # A score with one bound, such as MSE, is skewed away from it. So the margin m on the open
        # side grows to m + m² / D, where D is the distance from the bound.
        if -math.inf < least < self.value and most == math.inf:
            above *= 1 + above / (self.value - least)
        if least == -math.inf and self.value < most < math.inf:
            below *= 1 + below / (most - self.value)
        return float(max(self.value - below, least)), float(min(self.value + above, most))


def effective_count(amounts: Array) -> float:
    """Kish's number: how many equal amounts would be as concentrated as these."""
    shares = amounts / amounts.sum()
    return float(1 / np.square(shares).sum())


def has_spread(values: Array) -> bool:
    """Whether the values differ by more than rounding."""
    return bool(np.ptp(values) > _ROUNDING * abs(values).max())


def check_applies(splits: Splits) -> None:
    """Refuse a design for which no method holds."""
    if splits.objection:
        raise UndefinedScore(f"the method does not apply to {splits.objection}. {splits.remedy}")
    if splits.data.is_counted:
        raise UndefinedScore("the rows are the cells of a frequency table. Test on data.repeat().")


def corrected_estimate(differences: Array, splits: Splits) -> Estimate:
    """The mean of a difference of scores in each split, with Nadeau and Bengio's (2003) error.

    Splits share training rows, so the variance of the mean of n differences is not s² / n, but
    s² (1 / n + tested rows / training rows).

    Repeats deal the same rows again. They make s² steadier but bring no new evidence, so n counts
    only as many splits as it takes to test each row once: k, however often k folds are repeated.
    """
    shares = splits.fold_weights / splits.fold_weights.sum()
    tested = sum(len(truth.rows) for truth in splits.truths)
    trained = len(splits) * len(splits.data) - tested
    times_tested = max(1, tested / len(splits.data))
    one_over_n = (shares @ shares) * times_tested  # for splits of unequal weight too
    variance = np.cov(differences, aweights=shares) * (one_over_n + tested / trained)
    freedom = max(1, round(len(splits) / times_tested) - 1)
    error = math.sqrt(variance)
    advice = _USE_MORE_FOLDS if freedom <= _TOO_LITTLE_FREEDOM else ""
    return Estimate(float(shares @ differences), error, error, freedom, "corrected t-test", advice)
