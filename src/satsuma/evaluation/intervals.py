"""How far a mean over folds may be off, given that the folds' training sets overlap."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from satsuma.data import Discrete
from satsuma.errors import UndefinedScore
from satsuma.evaluation.dealing import unit_count
from satsuma.evaluation.splits import Splits


class Estimate(NamedTuple):
    """A mean, its standard error, and the degrees of freedom of their t distribution."""

    mean: float
    error: float
    freedom: int

    def margin(self, level: float) -> float:
        """Half the width of the interval at this level of confidence."""
        from scipy.special import stdtrit

        check_level(level)
        return self.error * float(stdtrit(self.freedom, (1 + level) / 2))


def check_level(level: float) -> None:
    """Refuse a level of confidence or significance that is not a probability."""
    if not 0 < level < 1:
        raise ValueError(f"A level must be between 0 and 1, but it is {level!r}.")


def check_applies(splits: Splits) -> None:
    """Refuse splits that break the assumptions of the correction."""
    if splits.objection:
        raise UndefinedScore(f"The corrected t-test does not apply, because {splits.objection}")


def corrected(values: ArrayLike, splits: Splits) -> Estimate:
    """Nadeau and Bengio's estimate from a score, or a difference of scores, for each split.

    Call `check_applies` first: the folds of other splits may have no scores at all.
    """
    scores, weights = np.asarray(values, dtype=float), splits.fold_weights
    shares = weights / weights.sum()
    if not np.isfinite(scores).all():
        raise UndefinedScore("The corrected t-test needs a finite score in every fold.")
    mean, ratio, size = float(shares @ scores), splits.test_ratio, float(abs(scores).max())
    folds = 1 + 1 / ratio  # as many as it takes to test every row once
    if np.ptp(scores) > 1e-12 * size:
        variance = float(np.cov(scores, aweights=shares))
    else:
        # Folds that agree show only that the spread is too fine to see. Take the least that they
        # could show: one row or group changing one fold. A perfect accuracy gets about 3 / rows.
        is_discrete = isinstance(splits.table.domain.class_var, Discrete)
        step = (max(size, 1) if is_discrete else size) * folds / unit_count(splits.data)
        variance = step**2 / folds
    if not variance:
        raise UndefinedScore("The corrected t-test has no spread to go by: all folds give 0.")
    # Repeats deal the same groups again, and add none.
    freedom = (
        min(len(scores) - 1, max(1, round(folds - 1))) if splits.has_groups else len(scores) - 1
    )
    return Estimate(mean, math.sqrt(variance * (shares @ shares + ratio)), freedom)
