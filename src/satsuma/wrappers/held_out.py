"""What inner folds tell about how a model will answer for new rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import quoted
from satsuma.evaluation import InnerFolds, Results
from satsuma.protocol import Classifier, LearnerLike, Prediction, predict
from satsuma.wrappers.base import inner_cross_validation


class HeldOut(NamedTuple):
    """Each row's log-probabilities or margins from the model of the fold that tested it."""

    results: Results
    strengths: Array
    #: False for a row that no fold tested, or only one whose model lacked a class.
    is_tested: Array


def held_out(
    learner: LearnerLike,
    model: Classifier,
    data: Table,
    folds: InnerFolds,
    strengths_in: Callable[[Prediction], Array],
    sides: Array,
) -> HeldOut | str:
    """What the folds of `data` say for `model`, or the reason why they cannot say enough.

    `sides` has a number for each class. Classes with the same number need not be told apart.
    """
    results = inner_cross_validation([learner], data, folds)
    if results is None:
        return "There are too few rows, groups or times for inner folds"
    y = data.y.astype(np.intp)
    final = strengths_in(predict(model, data, data.domain))
    strengths = final.copy()
    strengths[results.rows] = strengths_in(results._pooled[0].prediction)

    all_sides = set(sides[y].tolist())
    lacked_by_a_fold: set[int] = set()
    is_tested = np.zeros(len(data), bool)
    for at, fold in enumerate(results._splits.truths):
        trained_on = y[results._splits.trained(at)]
        lacking = all_sides - set(sides[trained_on].tolist())
        lacked_by_a_fold |= lacking
        if not lacking:
            is_tested[fold.rows] = True
            strengths[fold.rows] += _drift(final[fold.rows], strengths[fold.rows], fold.actual)

    untested = all_sides - set(sides[y[is_tested]].tolist())
    if untested:
        # A common class may be untested only because a rare one spoiled its folds.
        to_blame = (untested & lacked_by_a_fold) or untested
        first_row = np.isin(sides[y], list(to_blame)).argmax()
        label = data.domain.classes[y[first_row]]
        return f"Inner folds cannot test {quoted(label)}, which too few rows, groups or times hold"
    return HeldOut(results, strengths, is_tested)


@np.errstate(invalid="ignore")
def _drift(final: Array, own: Array, y: Array) -> Array | float:
    """By class, how far the final model lies from a fold's, if that is much alike in all rows.

    A strongly penalised model gives all rows almost one answer. The small differences that rank
    them would be lost among those between one fold's intercept and another's.
    """
    gaps = final - own
    gaps = gaps - gaps[:, y[:1]]  # strengths count only relative to each other, so to one class's
    gaps[np.isnan(gaps)] = 0  # both models rule the class out
    drift: Array = np.median(gaps, axis=0)
    is_alike_in_all_rows = 2 * abs(drift).max() > np.ptp(gaps, axis=0).max()
    # Having seen the rows moves two classes apart, so with two here it cannot pass for a drift.
    has_two_classes = np.ptp(y) > 0
    return drift if is_alike_in_all_rows and has_two_classes else 0
