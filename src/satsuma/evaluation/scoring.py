"""The built-in scores. Each takes results, and gives a weighted score for each learner."""

from functools import partial

import numpy as np

from satsuma.data import Discrete, Variable
from satsuma.errors import UndefinedScore
from satsuma.evaluation.scores.answers import Tested
from satsuma.evaluation.scores.auc import AP as AP
from satsuma.evaluation.scores.auc import AUC as AUC
from satsuma.evaluation.scores.base import Score, ScoreLike, as_score
from satsuma.evaluation.scores.base import score as score
from satsuma.evaluation.scores.confusion import F1 as F1
from satsuma.evaluation.scores.confusion import MCC as MCC
from satsuma.evaluation.scores.confusion import Precision as Precision
from satsuma.evaluation.scores.confusion import Recall as Recall
from satsuma.evaluation.scores.confusion import confusion_matrices as confusion_matrices
from satsuma.evaluation.scores.squared_errors import OfSquaredErrors


@score(higher_is_better=True, by_fold=True, bounds=(0, 1))
def CA(tested: Tested) -> float:
    """Classification accuracy: the share of rows predicted right; a mean over folds."""
    return tested.mean(tested.actual == tested.predicted)


@score(higher_is_better=False, by_fold=True, bounds=(0, 2))
def Brier_score(tested: Tested) -> float:
    """The squared error of the probabilities, summed over classes (0 to 2); a mean over folds."""
    errors = np.array(tested.probabilities)
    errors[np.arange(len(errors)), tested.actual] -= 1
    return tested.mean(np.einsum("ij,ij->i", errors, errors))  # each row's sum of squares


@score(higher_is_better=False, by_fold=True, bounds=(0, np.inf))
def logloss(tested: Tested, clip: float = 0) -> float:
    """-ln P(actual class); a mean over folds.

    It is infinite if an actual class got probability 0, unless `clip` sets a least probability.
    """
    if not 0 <= clip < 1:
        raise ValueError(f"clip must be a small probability, such as 1e-15, but it is {clip!r}.")
    logs = tested.log_probabilities[np.arange(len(tested.actual)), tested.actual]
    if clip > 0:
        logs = np.maximum(logs, np.log(clip))
    return tested.mean(0 - logs)  # a plain minus would make a perfect score -0.0


def _mean_squared_error(tested: Tested) -> float:
    return tested.mean((tested.actual - tested.predicted) ** 2)


@partial(OfSquaredErrors, higher_is_better=False, task="regression", bounds=(0, np.inf))
def MSE(tested: Tested) -> float:
    """The mean squared error."""
    return _mean_squared_error(tested)


@partial(OfSquaredErrors, higher_is_better=False, task="regression", bounds=(0, np.inf))
def RMSE(tested: Tested) -> float:
    """The root of the mean squared error."""
    return float(np.sqrt(_mean_squared_error(tested)))


@score(higher_is_better=False, task="regression", bounds=(0, np.inf))
def MAE(tested: Tested) -> float:
    """The mean absolute error."""
    return tested.mean(abs(tested.actual - tested.predicted))


@partial(OfSquaredErrors, higher_is_better=True, task="regression", bounds=(-np.inf, 1))
def R2(tested: Tested) -> float:
    """The share of the class's variance that the predictions explain."""
    if tested.actual.min() == tested.actual.max():
        raise UndefinedScore("the class has the same value in all tested rows.")
    deviations = tested.actual - tested.mean(tested.actual)
    return 1 - _mean_squared_error(tested) / tested.mean(deviations**2)


def usual_scores(class_var: Variable) -> list[Score]:
    """The scores that are shown unasked, the main one first."""
    if isinstance(class_var, Discrete):
        return [AUC, CA, Brier_score]
    return [RMSE, MAE, R2]


def default_score(class_var: Variable, given: ScoreLike | None = None) -> Score:
    """The given score, checked against the class; or else AUC, or RMSE in regression."""
    chosen = usual_scores(class_var)[0] if given is None else as_score(given)
    chosen._check(class_var)
    return chosen
