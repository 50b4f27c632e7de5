"""Choosing settings by cross-validation inside the training data."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product
from typing import Any, TypeAlias

import attrs
import numpy as np

from satsuma.data import Table
from satsuma.display import Figure, Grid
from satsuma.errors import UndefinedScore
from satsuma.evaluation import Score, as_score, default_score, inner_splits, run
from satsuma.protocol import LearnerLike, PyClassifier, fit, source_of, with_settings
from satsuma.tags import register
from satsuma.wrappers.base import InnerFolds, Wrapper, as_inner_folds, is_learner

#: For each setting, the values to try.
Choices: TypeAlias = Mapping[str, Collection[object]]


def _candidates(grid: Choices | Sequence[Choices]) -> list[dict[str, object]]:
    """Every combination in a dict of lists, or in each of a list of such dicts."""
    candidates = []
    for part in grid if isinstance(grid, list | tuple) else [grid]:
        if not isinstance(part, Mapping) or not all(
            isinstance(values, Collection) and not isinstance(values, str) and len(values)
            for values in part.values()
        ):
            raise ValueError(
                "A grid gives a list of values for each setting, such as {'m': [1, 2]}, but "
                f"this is {source_of(part)}."
            )
        candidates += [dict(zip(part, values)) for values in product(*part.values())]
    if not candidates:
        raise ValueError("The grid is empty. Give one such as {'m': [1, 2]}.")
    return candidates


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
    grid: Choices | Sequence[Choices] = attrs.field(validator=lambda _, __, grid: _candidates(grid))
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
        names = [", ".join(f"{k}={source_of(v)}" for k, v in c.items()) for c in candidates]
        best, scores, score_name, note = choose(learners, names, data, self.score, self.folds)
        return TunedClassifier(
            fit(learners[best], data),
            self.name,
            data.domain,
            settings=_plain(candidates[best]),
            candidates=[_plain(settings) for settings in candidates],
            scores=scores,
            score_name=score_name,
            note=note,
        )


def _plain(settings: dict[str, Any]) -> dict[str, Any]:
    """Numbers and words as they are, and any other setting as it prints, so that it saves."""

    def plain(value: Any) -> Any:
        value = value.item() if hasattr(value, "item") and not value.shape else value
        if isinstance(value, list | tuple):
            return type(value)(map(plain, value))
        return value if isinstance(value, int | float | str | None) else source_of(value)

    return {name: plain(value) for name, value in settings.items()}


def choose(
    learners: Sequence[LearnerLike],
    names: list[str],
    data: Table,
    given: Score | None,
    folds: InnerFolds,
) -> tuple[int, list[float | None], str, str]:
    """In inner folds: the first best learner's position, all scores, their name, and a note."""
    score, splits = default_score(data.domain.require_class(), given), inner_splits(data, folds)
    scores: list[float | None] = [None] * len(learners)
    if isinstance(splits, str):
        label, reason = repr(score), splits
    else:
        numbered = (f"#{at}: {name}" for at, name in enumerate(names, 1))
        results = run(dict(zip(numbered, learners)), splits)
        label, reason = score.label(results), ""
        for at in range(len(learners)):
            try:
                scores[at] = score._of_learner(results, at)
            except UndefinedScore as error:
                reason = str(error).split(". ")[0].rstrip(".") + "."
    defined = {at: score._merit(x) for at, x in enumerate(scores) if x is not None}
    if not defined:
        return 0, scores, label, f"All candidates tie, because {label} is undefined: {reason}"
    note = f"{label} is undefined for some candidates: {reason}" if reason else ""
    return max(defined, key=defined.__getitem__), scores, label, note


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
    return Grid(
        f"{name}: chose {chosen}", ["candidate", score_name], rows, [note] if note else [], 10
    )
