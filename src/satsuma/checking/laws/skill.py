"""The law that a model has learned the rule, or at least not its opposite."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from satsuma.checking.trial import Broken, Trial, correlation, task_of
from satsuma.data import inner
from satsuma.errors import UndefinedScore
from satsuma.evaluation import AUC, R2, Recall, Results, test_on_data

# Guessing has a lead of 0 and a perfect model one of 1. On the rows of the simple rule, chance
# moves a lead by about 0.07. So these are clearly worse, and clearly better.
_CLEARLY_WORSE = -0.3
_CLEARLY_BETTER = 0.2
# No constant within the range of the simple rule's class has an R2 below -2.
_LEAST_R2 = -3
# An R2 this near to 0 is as good as the mean.
_SLIGHT_R2 = 0.05


class _Measure(NamedTuple):
    """A score of the model, beside that of guessing."""

    name: str
    value: float
    of_guessing: float
    is_better: bool
    is_worse: bool

    def __str__(self) -> str:
        return f"{self.name} is {self.value:.2f}, where guessing gets {self.of_guessing:.2f}"


def _by_lead(name: str, value: float, of_guessing: float, lead: float) -> _Measure:
    return _Measure(name, value, of_guessing, lead > _CLEARLY_BETTER, lead < _CLEARLY_WORSE)


def _of_classes(results: Results) -> list[_Measure]:
    """Neither score depends on a threshold or on costs, which may rightly lower the accuracy."""
    classes = len(np.unique(results.actual))
    if classes < 2:
        return []
    measures = []
    with suppress(UndefinedScore):  # the model may give only labels
        (area,) = AUC(results)
        measures.append(_by_lead("AUC", area, 0.5, lead=2 * area - 1))
    (recall,) = Recall(results, average="macro")
    name = "mean recall of the classes"
    return [*measures, _by_lead(name, recall, 1 / classes, lead=classes * recall - 1)]


def _of_numbers(results: Results, has_simple_rule: bool) -> list[_Measure]:
    if np.ptp(results.actual) == 0:
        return []
    (r2,) = R2(results)
    # On another table, a sound model of a high quantile may have any R2.
    is_far_off = has_simple_rule and r2 < _LEAST_R2
    r = correlation(results.predicted[0], results.actual)
    return [
        _Measure("R2", r2, 0, is_better=r2 > _SLIGHT_R2, is_worse=is_far_off),
        _by_lead("correlation with the class", r, 0, lead=r),
    ]


def _measures(trial: Trial) -> list[_Measure]:
    """The main measure first. There are none if the table cannot show skill."""
    if trial.kind == "random":
        return []
    rows = trial.data if trial.new_rows is None else trial.new_rows
    with inner():  # which shows no progress bar of its own
        results = test_on_data(trial.model, rows)
    if task_of(rows) == "classification":
        return _of_classes(results)
    return _of_numbers(results, has_simple_rule=trial.kind == "plain")


def _where(trial: Trial) -> str:
    if trial.kind == "own":
        return "On the training rows of your table"
    return "On new rows of the table with a simple rule"


def not_worse_than_guessing(trial: Trial) -> None:
    """Where there is a rule to learn, the model is not clearly worse than guessing."""
    for measure in _measures(trial):
        if measure.is_worse:
            raise Broken(
                f"{_where(trial)}, its {measure}. Is a sign flipped, a step too long, or the "
                "least taken for the greatest?"
            )


def beats_guessing(trial: Trial) -> bool:
    """Whether the model is clearly better than guessing."""
    measures = _measures(trial)
    return bool(measures) and measures[0].is_better


def skill_in_words(trial: Trial) -> str:
    """How much better than guessing the model is; or nothing, if the table cannot show that."""
    measures = _measures(trial)
    if not measures:
        return ""
    main = measures[0]
    verdict = (
        "better than guessing"
        if main.is_better
        else "no better than guessing, as a baseline may be"
    )
    return f"{_where(trial)}, it is {verdict}.\nIts {main}."
