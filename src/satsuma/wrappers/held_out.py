"""What inner folds tell about how a model will answer for new rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import quoted
from satsuma.evaluation import Results
from satsuma.protocol import Classifier, LearnerLike, Prediction, predict
from satsuma.wrappers.base import InnerFolds, inner_cross_validation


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
    if (results := inner_cross_validation([learner], data, folds)) is None:
        return "There are too few rows, groups or times for inner folds"
    y, splits = data.y.astype(np.intp), results._splits
    final = strengths_in(predict(model, data, data.domain))
    strengths, is_tested = final.copy(), np.zeros(len(data), bool)
    strengths[results.rows] = strengths_in(results._pooled[0].prediction)
    held, untested = set(sides[y].tolist()), set[int]()
    for at, truth in enumerate(splits.truths):
        lacking = held - set(sides[splits.tables(at)[0].y.astype(np.intp)].tolist())
        untested |= lacking
        if not lacking:
            is_tested[truth.rows] = True
            strengths[truth.rows] += _drift(final[truth.rows], strengths[truth.rows], truth.actual)
    if missing := held - set(sides[y[is_tested]].tolist()):
        label = data.domain.classes[y[np.isin(sides[y], list(missing & untested or missing))][0]]
        return f"Inner folds cannot test {quoted(label)}, which too few rows, groups or times hold"
    return HeldOut(results, strengths, is_tested)


@np.errstate(invalid="ignore")
def _drift(final: Array, own: Array, y: Array) -> Array | float:
    """By class, how far the final model lies from a fold's, if that is much alike in all rows.

    A strongly penalised model gives all rows almost one answer. The small differences that rank
    them would be lost among those between one fold's intercept and another's.
    """
    gaps = (final - own) - (final - own)[:, y[:1]]
    gaps[np.isnan(gaps)] = 0  # both rule the class out
    drift: Array = np.median(gaps, axis=0)
    # Having seen the rows moves two classes apart, so with two here it cannot pass for a drift.
    is_drift = np.ptp(y) > 0 and 2 * abs(drift).max() > np.ptp(gaps, axis=0).max()
    return drift if is_drift else 0
