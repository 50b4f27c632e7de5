"""How AUC and average precision are averaged over folds and classes, also in the bootstrap."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import rows_by_key
from satsuma.errors import UndefinedScore
from satsuma.evaluation.scores.answers import Tested
from satsuma.evaluation.scores.contests import Contests, Outcomes
from satsuma.evaluation.scores.ranking import (
    against_the_rest,
    area_under_roc,
    average_precision,
)
from satsuma.evaluation.scores.resampling import Draws, InventedRow, with_copies_of

NO_FOLD_HAS_TWO = (
    "no fold holds two classes. Use fewer folds, or pass pooled=True to rank the predictions of "
    "different models together, which biases the score."
)


def _class_weights(tested: Tested, weights: Array | None) -> Array:
    return np.bincount(tested.actual, weights, len(tested.discrete_class.values))


@attrs.frozen(kw_only=True)
class RankMean:
    """A mean over subjects, which are classes or pairs of classes.

    Each subject is first averaged over the folds that hold both of its sides.
    """

    #: Whether it is of average precisions, and not of areas under the ROC curve.
    of_precision: bool = False
    #: Whether the subjects are pairs of classes, and not each class against the rest.
    by_pairs: bool = False
    #: Whether a class counts by its weight, and not like any other.
    by_size: bool = True
    #: The only class that counts, if there is one.
    target: object = None

    def of_folds(self, folds: Sequence[Tested], fold_weights: Sequence[float]) -> float:
        """The score of these folds."""
        # Folds by classes: the weight of the rows.
        held = np.array([_class_weights(fold, fold.explicit_weights) for fold in folds])
        importance = self.importance(folds[0], held.sum(axis=0))
        sums = np.zeros(len(importance))
        weights = np.zeros(len(importance))
        for fold, fold_weight, classes in zip(folds, fold_weights, held):
            if np.count_nonzero(classes) < 2:
                continue
            if self.by_pairs:
                subjects, scores = _areas_of_pairs(fold)
            else:
                (subjects,) = np.logical_and(classes, importance).nonzero()
                scores = self._against_the_rest(fold, subjects)
            np.add.at(sums, subjects, fold_weight * scores)
            np.add.at(weights, subjects, fold_weight)
        return _mean_over_subjects(sums, weights, importance)

    def _against_the_rest(self, fold: Tested, classes: Array) -> Array:
        measure = average_precision if self.of_precision else area_under_roc
        odds = against_the_rest(fold.prediction)
        weights = fold.explicit_weights
        return np.array([measure(odds[:, at], fold.actual == at, weights) for at in classes])

    def importance(self, tested: Tested, class_weights: Array) -> Array:
        """How much each subject counts. The pair of classes a < b is subject a * classes + b."""
        class_var = tested.discrete_class
        if np.count_nonzero(class_weights) < 2:
            only = class_var.values[class_weights.argmax()]
            raise UndefinedScore(f"all tested rows are of one class, {only!r}.")
        importance = class_weights if self.by_size else class_weights > 0
        if self.by_pairs:
            return np.triu(np.outer(importance, importance), 1).ravel()
        if self.target is not None:
            is_target = np.arange(len(importance)) == class_var.index(self.target)
            importance = importance * is_target
            if not importance.any():
                raise UndefinedScore(f"no tested row is of the class {self.target!r}.")
        return importance


def _areas_of_pairs(fold: Tested) -> tuple[Array, Array]:
    """The pairs of classes that one fold holds, and their areas."""
    rows = len(fold.actual)
    contests = Contests.of_pairs(fold, folds=np.zeros(rows, np.intp))
    return contests.numbers, contests.areas(copies=np.ones(rows)).scores


def _mean_over_subjects(sums: Array, weights: Array, importance: Array) -> float:
    """The mean of each subject's sums / weights. A subject that no fold holds is left out."""
    importance = importance * (weights > 0)
    if not importance.any():
        raise UndefinedScore(NO_FOLD_HAS_TWO)
    return float((importance * ratio(sums, weights)).sum() / importance.sum())


class _Recount:
    """A rank mean as a function of how many copies there are of each tested row.

    A fold's weight in a subject's mean follows the rows that it gains or loses, as in van
    Elteren's (1960) test. With fixed weights, a fold's only positive row would count once however
    often it was drawn, and the draws would vary too little.
    """

    def __init__(self, learner: RankRescorer, tested: Tested, folds: Array, copies: Array) -> None:
        """`copies` are those that were in fact tested."""
        self._mean = learner.mean
        self._tested = tested
        importance = self._importance(copies)
        if self._mean.by_pairs:
            self._contests = Contests.of_pairs(tested, folds)
        else:
            self._contests = Contests.of_classes(tested, folds, np.flatnonzero(importance))
        contest_folds, self._subjects = np.divmod(self._contests.numbers, len(importance))
        sizes = _sizes(self._outcomes(copies))
        self._weight_per_size = ratio(learner.fold_weights[contest_folds], sizes)

    def _importance(self, copies: Array) -> Array:
        class_weights = _class_weights(self._tested, self._tested.weights * copies)
        return self._mean.importance(self._tested, class_weights)

    def _outcomes(self, copies: Array) -> Outcomes:
        if self._mean.of_precision:
            return self._contests.average_precisions(copies)
        return self._contests.areas(copies)

    def score(self, copies: Array) -> float:
        """The score with these copies, or NaN if they leave it undefined."""
        outcomes = self._outcomes(copies)
        weights = self._weight_per_size * _sizes(outcomes)
        try:
            importance = self._importance(copies)
            sums = np.bincount(self._subjects, weights * outcomes.scores, len(importance))
            weights = np.bincount(self._subjects, weights, len(importance))
            return _mean_over_subjects(sums, weights, importance)
        except UndefinedScore:
            return math.nan


def _sizes(outcomes: Outcomes) -> Array:
    """Van Elteren's size of each contest. It is about the weight of the lighter side."""
    positive = outcomes.positive_weights
    negative = outcomes.negative_weights
    sizes: Array = positive * ratio(negative, positive + negative)
    return sizes


@attrs.frozen(slots=False, eq=False)
class RankRescorer:
    """The bootstrap's `Rescorer` for a rank mean. Rows are ranked only within their own fold."""

    tested: Tested
    mean: RankMean
    #: Each row's fold, from 0.
    folds: Array
    fold_weights: Array

    def in_draws(self, draws: Draws) -> Array:
        """The score in each draw."""
        as_tested = np.ones(len(self.folds))
        recount = _Recount(self, self.tested, self.folds, as_tested)
        if self.mean.of_precision:
            return np.array([recount.score(copies) for copies in draws.copies()])
        # An area counts pairs of rows, and a draw moves both rows of a pair. In small folds their
        # product overstates the error by a tenth. Going half way and doubling the change mends it.
        half_way = np.array([recount.score((copies + 1) / 2) for copies in draws.copies()])
        whole_way: Array = 2 * half_way - recount.score(as_tested)
        return whole_way

    def effect_of_intercept(self, at: int, step: float) -> float:
        """Zero, since an intercept moves all rows alike, and leaves their order as it is."""
        return 0.0

    def effects_of_rows(self, invented: Sequence[InventedRow]) -> Array:
        """The change in the score from each invented row.

        It might be in any fold. So each fold gets a part of it, by its share of the row's class.
        """
        fold_count = len(self.fold_weights)
        patterns = np.concatenate([self._surest[:, row.predicted] for row in invented])
        actual = np.repeat([row.actual for row in invented], fold_count)
        extended = with_copies_of(self.tested, patterns, actual)
        folds = np.concatenate([self.folds, self.folds[patterns]])
        as_tested = np.concatenate([np.ones(len(self.folds)), np.zeros(len(patterns))])
        recount = _Recount(self, extended, folds, as_tested)

        scores = []
        for place, row in enumerate(invented):
            held = np.bincount(self.folds, self.tested.weights * (self.tested.actual == row.actual))
            start = len(self.folds) + place * fold_count
            copies = as_tested.copy()
            copies[start : start + fold_count] = row.copies * ratio(held, held.sum())
            scores.append(recount.score(copies))
        effects: Array = np.array(scores) - recount.score(as_tested)
        return effects

    @cached_property
    def _surest(self) -> Array:
        """Folds by classes: the row with the highest odds."""
        odds = against_the_rest(self.tested.prediction)
        return np.array([rows[odds[rows].argmax(axis=0)] for rows in rows_by_key(self.folds)])
