"""Scores that rest on squared errors, whose intervals fail when a few rows carry the error."""

import numpy as np

from satsuma.errors import listing
from satsuma.evaluation.scores.answers import Answers, Tested
from satsuma.evaluation.scores.base import Score
from satsuma.evaluation.scores.intervals import effective_count

# With more rows behind it than this, a mean of squares is near enough to normal.
_FEW_ROWS = 50
# Normal errors have a kurtosis of 3, and at most one sample in fifteen shows more than this.
_HEAVY_TAILS = 4


class OfSquaredErrors(Score):
    """A test set seldom holds its share of the very largest errors, and no draw of its rows can
    show those that it lacks. No method mends that, so a summary says it."""

    def _interval_notes(self, results: Answers, learners: list[int]) -> list[str]:
        names = [results.names[at] for at in learners if _few_rows_carry(results._pooled[at])]
        if not names:
            return []
        return [
            f"A few rows carry the squared error of {listing(names)}, so an interval of RMSE, MSE "
            "or R2 is too narrow. MAE depends less on those rows."
        ]


def _few_rows_carry(tested: Tested) -> bool:
    """Whether the squared error rests on few rows, and on far fewer than normal errors would."""
    squares = tested.weights * (tested.actual - tested.predicted) ** 2
    if not squares.any():
        return False
    # A row that is tested in several repeats is still one row.
    carriers = effective_count(np.bincount(tested.rows, squares))
    rows = effective_count(np.bincount(tested.rows, tested.weights))
    kurtosis = rows / carriers
    return carriers < _FEW_ROWS and kurtosis > _HEAVY_TAILS
