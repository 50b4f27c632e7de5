"""Scores of how a model ranks rows: the area under the ROC curve, and average precision."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.display import counted
from satsuma.errors import UndefinedScore, check_choice
from satsuma.evaluation.scores.answers import Answers, Tested
from satsuma.evaluation.scores.base import Score
from satsuma.evaluation.scores.ranking import (
    against_the_rest,
    odds_of,
    strengths_of,
    weights_by_rank,
)

METHODS = ("weighted pairs", "pairs", "one vs rest")
_NO_FOLD_HAS_TWO = (
    "no fold holds two classes. Use fewer folds, or pass pooled=True to rank the predictions of "
    "different models together, which biases the score."
)

#: Folds, each with its weight in the mean.
_Folds: TypeAlias = Sequence[tuple[Tested, float]]
#: A function of the odds, a mask of the positive rows, and any weights.
_Measure: TypeAlias = Callable[[Array, Array, Array | None], float]


def _area(odds: Array, positive: Array, weights: Array | None) -> float:
    """The chance that a positive row has the higher odds, with a tie counting half."""
    if weights is None:  # sorting values is several times as quick as sorting positions
        ups, downs = odds.compress(positive), odds.compress(~positive)
        ups.sort()
        downs.sort()
        halves = np.add.reduce(downs.searchsorted(ups) + downs.searchsorted(ups, "right"))
        return int(halves) / (2 * len(ups) * len(downs))
    ups, downs = weights_by_rank(odds, positive, weights)
    ups_so_far, downs_so_far = ups.cumsum(), downs.cumsum()
    # Wins less losses, which is exactly 0 when all rows tie.
    lead = float(ups[1:] @ downs_so_far[:-1] - downs[1:] @ ups_so_far[:-1])
    return min(max(0.5 + lead / float(ups_so_far[-1] * downs_so_far[-1]) / 2, 0.0), 1.0)


def _areas_of_pairs(tested: Tested, held: Array) -> Array:
    """Classes by classes: above the diagonal, `_area` for the rows of each pair, all at once."""
    strengths, y, count = strengths_of(tested.prediction), tested.actual[:, None], len(held)
    # A row takes part in the pair of its own class with each of the others.
    others = np.flatnonzero(held)
    positive, used = y < others, y != others
    own = odds_of(tested.prediction, np.take_along_axis(strengths, y, 1), strengths[:, others])
    ranks = np.unique(np.where(positive, own, -own)[used], return_inverse=True)[1]
    pairs = (np.minimum(y, others) * count + np.maximum(y, others))[used]
    shares = (tested.weights / held[tested.actual]).repeat(len(others) - 1)
    keys, places = np.unique(pairs * len(ranks) + ranks, return_inverse=True)
    ups, downs = (np.bincount(places, shares * side[used]) for side in (positive, ~positive))
    # In order of pair and then of odds, so what lies below is counted from the pair's first place.
    pairs = keys // len(ranks)
    first = np.maximum.accumulate(np.where(np.diff(pairs, prepend=-1), np.arange(len(pairs)), 0))
    ups_below, downs_below = (np.append(0, x.cumsum()[:-1]) for x in (ups, downs))
    leads = ups * (downs_below - downs_below[first]) - downs * (ups_below - ups_below[first])
    return np.clip(0.5 + np.bincount(pairs, leads, count**2).reshape(count, count) / 2, 0, 1)


def _precision_area(odds: Array, positive: Array, weights: Array | None) -> float:
    """The mean over positive rows of the precision among the rows ranked at least as high."""
    ups, downs = (x[::-1] for x in weights_by_rank(odds, positive, weights))
    return float(np.average(ups.cumsum() / (ups + downs).cumsum(), weights=ups))


def _mean_over_folds(
    folds: _Folds, measure: _Measure | None, by_size: bool, target: object
) -> float:
    """Average each class over the folds that hold both it and another; then average the classes.

    Without a `measure`, the same for the area of each pair of classes.
    """
    class_var = folds[0][0].discrete_class
    count = len(class_var.values)
    held = np.array([np.bincount(part.actual, part.explicit_weights, count) for part, _ in folds])
    totals = held.sum(axis=0)
    if np.count_nonzero(totals) < 2:
        only = class_var.values[totals.argmax()]
        raise UndefinedScore(f"all tested rows are of one class, {only!r}.")
    importance = totals if by_size else totals > 0
    if target is not None:
        importance = importance * (np.arange(count) == class_var.index(target))
        if not importance.any():
            raise UndefinedScore(f"no tested row is of the class {target!r}.")
    elif measure is None:
        importance = np.triu(np.outer(importance, importance), 1)
    sums, weights = np.zeros((2, *importance.shape))
    for (part, weight), classes in zip(folds, held):
        if np.count_nonzero(classes) < 2:
            continue
        if measure is None:
            shares = weight * np.outer(classes > 0, classes > 0)
            sums, weights = sums + shares * _areas_of_pairs(part, classes), weights + shares
        else:
            odds = against_the_rest(part.prediction)
            for at in (classes * importance).nonzero()[0].tolist():
                sums[at] += weight * measure(odds[:, at], part.actual == at, part.explicit_weights)
                weights[at] += weight
    importance = importance * (weights > 0)
    if not importance.any():
        raise UndefinedScore(_NO_FOLD_HAS_TWO)
    return float((importance * ratio(sums, weights)).sum() / importance.sum())


class _OfRanks(Score):
    """Its function takes all folds at once, because a fold may lack some of the classes."""

    def _of_learner(self, results: Answers, learner: int) -> float:
        if self._options.get("pooled"):
            return self._value(results, results._pooled[learner])
        if results._splits.is_by_row:
            raise UndefinedScore(_NO_FOLD_HAS_TWO)
        folds = list(zip(results._parts[learner], results._splits.fold_weights.tolist()))
        return self._function(folds, **self._options_for(results))

    def _notes(self, results: Answers) -> list[str]:
        if self._options.get("pooled") or results._splits.is_by_row:
            return []
        truths = results._splits.truths
        used = sum(bool(truth.actual.min() < truth.actual.max()) for truth in truths)
        if used in (0, len(truths)):
            return []
        left_out = counted(len(truths) - used, "fold")
        return [f"{self.name} leaves out {left_out} of {len(truths):,}, with only one class."]

    def _apply(self, results: Answers, tested: Tested) -> float:
        return self._function([(tested, 1.0)], **self._options_for(results))


_of_ranks = partial(_OfRanks, higher_is_better=True, by_fold=True, bounds=(0, 1))


@_of_ranks
def AUC(
    folds: _Folds, method: str = METHODS[0], target: object = None, pooled: bool = False
) -> float:
    """The chance that a row of one class is ranked above a row of another; a mean over folds.

    `method` is "weighted pairs" (by the product of the classes' frequencies), "pairs", or
    "one vs rest" (by frequency). `target` is one class to set against the rest. `pooled=True`
    ranks all folds' predictions together, which is biased.
    """
    check_choice("AUC method", method, METHODS)
    classes = folds[0][0].discrete_class.values
    if target is None and len(classes) == 2:
        target = classes[1]  # both have the same area
    by_pairs = target is None and method != "one vs rest"
    return _mean_over_folds(folds, None if by_pairs else _area, method != "pairs", target)


@partial(_of_ranks, has_target=True)
def AP(
    folds: _Folds, target: object = None, average: str | None = None, pooled: bool = False
) -> float:
    """Average precision: the area under the steps of precision against recall; a mean over folds.

    `target` is as for `Precision`, and `pooled` as for `AUC`. `average` is "macro" or "weighted".
    """
    check_choice("average", average or "macro", ("macro", "weighted"))
    return _mean_over_folds(folds, _precision_area, average == "weighted", target)
