"""Scores of how a model ranks rows: the area under the ROC curve, and average precision."""

from functools import partial

import numpy as np

from satsuma.data import Discrete
from satsuma.display import counted
from satsuma.errors import UndefinedScore, check_choice
from satsuma.evaluation.scores.answers import Answers, Tested
from satsuma.evaluation.scores.base import Score
from satsuma.evaluation.scores.rank_means import NO_FOLD_HAS_TWO, RankMean, RankRescorer

METHODS = ("weighted pairs", "pairs", "one vs rest")


class _OfRanks(Score):
    """A fold may lack some of the classes, so this is no plain mean of the folds' scores.

    Its function takes the class and the options, and says which mean it is.
    """

    def _mean(self, results: Answers) -> RankMean:
        mean: RankMean = self._function(results.class_var, **self._options_for(results))
        return mean

    def _apply(self, results: Answers, tested: Tested) -> float:
        return self._mean(results).of_folds([tested], [1.0])

    def _of_learner(self, results: Answers, learner: int) -> float:
        if self._is_pooled:
            return self._value(results, results._pooled[learner])
        if results._splits.is_by_row:
            raise UndefinedScore(NO_FOLD_HAS_TWO)
        fold_weights = results._splits.fold_weights.tolist()
        return self._mean(results).of_folds(results._parts[learner], fold_weights)

    def _rescorer(self, results: Answers, learner: int) -> RankRescorer:
        splits = results._splits
        tested = results._pooled[learner]
        if self._is_pooled:
            folds = np.zeros(len(tested.rows), np.intp)
            return RankRescorer(tested, self._mean(results), folds, np.ones(1))
        sizes = [len(truth.rows) for truth in splits.truths]
        folds = np.arange(len(sizes)).repeat(sizes)[splits.order]
        return RankRescorer(tested, self._mean(results), folds, splits.fold_weights)

    def _notes(self, results: Answers) -> list[str]:
        if self._is_pooled or results._splits.is_by_row:
            return []
        truths = results._splits.truths
        used = sum(bool(truth.actual.min() < truth.actual.max()) for truth in truths)
        if used in (0, len(truths)):
            return []
        left_out = counted(len(truths) - used, "fold")
        return [f"{self.name} leaves out {left_out} of {len(truths):,}, with only one class."]


_of_ranks = partial(_OfRanks, higher_is_better=True, by_fold=True, bounds=(0, 1))


@_of_ranks
def AUC(
    class_var: Discrete, method: str = METHODS[0], target: object = None, pooled: bool = False
) -> RankMean:
    """The chance that a row of one class is ranked above a row of another; a mean over folds.

    `method` is "weighted pairs" (by the product of the classes' frequencies), "pairs", or
    "one vs rest" (by frequency). `target` is one class to set against the rest. `pooled=True`
    ranks all folds' predictions together, which is biased.
    """
    check_choice("AUC method", method, METHODS)
    if target is None and len(class_var.values) == 2:
        target = class_var.values[1]  # both have the same area
    by_pairs = target is None and method != "one vs rest"
    return RankMean(by_pairs=by_pairs, by_size=method != "pairs", target=target)


@partial(_of_ranks, has_target=True)
def AP(
    class_var: Discrete, target: object = None, average: str | None = None, pooled: bool = False
) -> RankMean:
    """Average precision: the area under the steps of precision against recall; a mean over folds.

    `target` is as for `Precision`, and `pooled` as for `AUC`. `average` is "macro" or "weighted".
    """
    check_choice("average", average or "macro", ("macro", "weighted"))
    return RankMean(of_precision=True, by_size=average == "weighted", target=target)
