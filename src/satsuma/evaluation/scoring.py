"""The built-in scores. Each takes results, and gives a weighted score for each learner."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from satsuma.data import Discrete, Variable
from satsuma.display import Grid, counted
from satsuma.errors import UndefinedScore
from satsuma.evaluation.auc import AUC
from satsuma.evaluation.confusion import F1, MCC, Precision, Recall, confusion_matrices
from satsuma.evaluation.results import Results, Tested
from satsuma.evaluation.score import Score, score

__all__ = [
    "AUC",
    "CA",
    "F1",
    "MAE",
    "MCC",
    "MSE",
    "R2",
    "RMSE",
    "Brier_score",
    "Precision",
    "Recall",
    "confusion_matrices",
    "logloss",
    "score",
]


@score(higher_is_better=True, by_fold=True)
def CA(tested: Tested) -> float:
    """Classification accuracy: the share of rows predicted right; a mean over folds."""
    return tested.mean(tested.actual == tested.predicted)


@score(higher_is_better=False, by_fold=True)
def Brier_score(tested: Tested) -> float:
    """The squared error of the probabilities, summed over classes (0 to 2); a mean over folds."""
    truth = np.equal.outer(tested.actual, np.arange(tested.probabilities.shape[1]))
    return tested.mean(((tested.probabilities - truth) ** 2).sum(axis=1))


@score(higher_is_better=False, by_fold=True)
def logloss(tested: Tested, clip: float = 0) -> float:
    """-ln P(actual class); a mean over folds.

    It is infinite if an actual class got probability 0, unless `clip` sets a least probability.
    """
    if not 0 <= clip < 1:
        raise ValueError(f"clip must be a small probability, such as 1e-15, but it is {clip!r}.")
    given = tested.probabilities[np.arange(len(tested.actual)), tested.actual]
    with np.errstate(divide="ignore"):
        return tested.mean(0 - np.log(np.maximum(given, clip)))


@score(higher_is_better=False, task="regression")
def MSE(tested: Tested) -> float:
    """The mean squared error."""
    return tested.mean((tested.actual - tested.predicted) ** 2)


@score(higher_is_better=False, task="regression")
def RMSE(tested: Tested) -> float:
    """The root of the mean squared error."""
    return float(np.sqrt(MSE.function(tested)))


@score(higher_is_better=False, task="regression")
def MAE(tested: Tested) -> float:
    """The mean absolute error."""
    return tested.mean(abs(tested.actual - tested.predicted))


@score(higher_is_better=True, task="regression")
def R2(tested: Tested) -> float:
    """The share of the class's variance that the predictions explain."""
    if tested.actual.min() == tested.actual.max():
        raise UndefinedScore("the class has the same value in all tested rows.")
    return 1 - MSE.function(tested) / tested.mean((tested.actual - tested.mean(tested.actual)) ** 2)


SCORES = {
    s.name: s
    for s in (AUC, CA, Brier_score, logloss, Precision, Recall, F1, MCC, MSE, RMSE, MAE, R2)
}


def usual_scores(class_var: Variable) -> list[Score]:
    """The scores that are shown unasked, the main one first."""
    return [AUC, CA, Brier_score] if isinstance(class_var, Discrete) else [RMSE, MAE, R2]


def score_grid(results: Results, scores: Sequence[Score] = ()) -> Grid:
    """Learners by scores."""
    scores, notes = scores or usual_scores(results.class_var), dict.fromkeys(results.notes())
    rows = [
        [name, *(each.shown(results, at, notes) for each in scores)]
        for at, name in enumerate(results.names)
    ]
    tested = sum(len(part.rows) for part in results.parts[0]) // results.repeats
    weighted = "weighted " * (results.parts[0][0].explicit_weights is not None)
    title = (
        f"{results.table_name or 'Table'}: {results.method}, {counted(tested, weighted + 'row')}"
    )
    return Grid(title, ["learner", *(each.name for each in scores)], rows, list(notes))
