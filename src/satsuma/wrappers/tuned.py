"""Choosing settings by cross-validation inside the training data."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import attrs
import numpy as np

from satsuma.data import Table
from satsuma.display import Figure, Grid
from satsuma.errors import UndefinedScore
from satsuma.evaluation import (
    InnerFolds,
    Score,
    as_inner_folds,
    as_score,
    default_score,
    inner_splits,
    run,
)
from satsuma.protocol import LearnerLike, PyClassifier, fit, source_of, with_settings
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner

#: For each setting, the values to try.
Choices: TypeAlias = Mapping[str, Collection[object]]

_CANDIDATES_ON_A_SCREEN = 10


def _candidates(grid: Choices | Sequence[Choices]) -> list[dict[str, object]]:
    """Every combination in a dict of lists, or in each of a list of such dicts."""
    parts = grid if isinstance(grid, list | tuple) else [grid]
    candidates = []
    for part in parts:
        if not (isinstance(part, Mapping) and all(map(_lists_values, part.values()))):
            raise ValueError(
                "A grid gives a list of values for each setting, such as {'m': [1, 2]}, but "
                f"this is {source_of(part)}."
            )
        candidates += [dict(zip(part, values)) for values in product(*part.values())]
    if not candidates:
        raise ValueError("The grid is empty. Give one such as {'m': [1, 2]}.")
    return candidates


def _lists_values(values: object) -> bool:
    return isinstance(values, Collection) and not isinstance(values, str) and len(values) > 0


def _is_grid(_: object, __: object, grid: Choices | Sequence[Choices]) -> None:
    _candidates(grid)


@attrs.define(slots=False, repr=False, eq=False)
class TunedLearner(Wrapper):
    """Takes the settings in `grid` with the best score in inner folds; the first on a tie.

    The score defaults to AUC, or to RMSE in regression. `folds` is a number, a column's name or
    `ForwardFolds`.

    >>> from satsuma import NaiveLearner
    >>> TunedLearner(NaiveLearner(), {"m": [0, 2, 50]})(Table("lenses")).settings
    {'m': ...}
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    grid: Choices | Sequence[Choices] = attrs.field(validator=_is_grid)
    score: Score | None = attrs.field(default=None, converter=attrs.converters.optional(as_score))
    folds: InnerFolds = attrs.field(default=5, converter=as_inner_folds)
    name: str = attrs.field(default="tuned", kw_only=True)

    draws_samples = True

    @property
    def task(self) -> str:
        return self._task_with(self.score.task if self.score else "both")

    def _fit(self, data: Table) -> TunedClassifier:
        candidates = _candidates(self.grid)
        learners = [with_settings(self.base, settings) for settings in candidates]
        names = [_as_typed(settings) for settings in candidates]
        choice = choose(learners, names, data, self.score, self.folds)
        savable = [{name: _savable(x) for name, x in settings.items()} for settings in candidates]
        return TunedClassifier(
            fit(learners[choice.best], data),
            self.name,
            data.domain,
            settings=dict(savable[choice.best]),
            candidates=savable,
            scores=choice.scores,
            score_name=choice.score_name,
            note=choice.note,
        )


def _as_typed(settings: dict[str, object]) -> str:
    return ", ".join(f"{name}={source_of(value)}" for name, value in settings.items())


def _savable(value: Any) -> Any:
    """Numbers and words as they are, and any other setting as it prints."""
    is_numpy_scalar = hasattr(value, "item") and not value.shape
    if is_numpy_scalar:
        value = value.item()
    if isinstance(value, list | tuple):
        return type(value)(map(_savable, value))
    if isinstance(value, int | float | str | None):
        return value
    return source_of(value)


class Choice(NamedTuple):
    """What inner folds say of several learners."""

    #: The position of the first learner with the best score.
    best: int
    #: None where the score is undefined, for the reason in the `note`.
    scores: list[float | None]
    score_name: str
    note: str


def choose(
    learners: Sequence[LearnerLike],
    names: list[str],
    data: Table,
    given: Score | None,
    folds: InnerFolds,
) -> Choice:
    """Test the learners in inner folds, by the `given` score or else the default one."""
    score = default_score(data.domain.require_class(), given)
    scores: list[float | None] = [None] * len(learners)
    splits = inner_splits(data, folds)
    if isinstance(splits, str):
        label = repr(score)
        reason = splits
    else:
        numbered = [f"#{at}: {name}" for at, name in enumerate(names, 1)]
        results = run(dict(zip(numbered, learners)), splits)
        label = score.label(results)
        reason = ""
        for at in range(len(learners)):
            try:
                scores[at] = score._of_learner(results, at)
            except UndefinedScore as error:
                reason = _first_sentence(str(error))

    merits = {at: score._merit(x) for at, x in enumerate(scores) if x is not None}
    if not merits:
        note = f"All candidates tie, because {label} is undefined: {reason}"
        return Choice(0, scores, label, note)
    note = f"{label} is undefined for some candidates: {reason}" if reason else ""
    return Choice(max(merits, key=lambda at: merits[at]), scores, label, note)


def _first_sentence(text: str) -> str:
    return text.split(". ")[0].rstrip(".") + "."


@register("tuned")
class TunedClassifier(PyClassifier):
    """Has the chosen `settings`, all `candidates`, their `scores`, and perhaps a `note`."""

    settings: dict[str, Any]
    candidates: list[dict[str, Any]]
    scores: list[float | None]
    score_name: str
    note: str

    def _heading(self) -> Grid:
        def named(settings: dict[str, Any]) -> str:
            return ", ".join(f"{name}={value}" for name, value in settings.items())

        labelled = zip(map(named, self.candidates), self.scores)
        return choice_grid(self.name, named(self.settings), labelled, self.score_name, self.note)


def choice_grid(
    name: str, chosen: str, scores: Iterable[tuple[str, float | None]], score_name: str, note: str
) -> Grid:
    """What was chosen, and every candidate's score."""
    rows = [(label, Figure(np.nan, "undefined") if x is None else x) for label, x in scores]
    notes = [note] if note else []
    header = ["candidate", score_name]
    return Grid(f"{name}: chose {chosen}", header, rows, notes, _CANDIDATES_ON_A_SCREEN)
