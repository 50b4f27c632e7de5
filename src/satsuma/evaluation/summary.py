"""Scores with their intervals, as `Results.summary` gives them."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.display import Cell, Figure, Grid, Printable
from satsuma.errors import UndefinedScore
from satsuma.evaluation.scores.answers import Answers
from satsuma.evaluation.scores.base import Score

_BLANK = Figure(np.nan, "")


def summarize(results: Answers, scores: list[Score], plain: Grid, level: float) -> Summary:
    """The summary of results whose `plain` grid has a column for each of the scores."""
    notes = dict.fromkeys(plain.notes)
    tables = []
    for column, score in enumerate(scores, 1):
        header = ["learner", plain.header[column]]
        rows = [[row[0], row[column]] for row in plain.rows]
        intervals = [
            _interval(results, score, at, row[1], level, notes) for at, row in enumerate(rows)
        ]
        if any(intervals):
            header += ["low", "high"]
            for row, interval in zip(rows, intervals):
                row += interval or (_BLANK, _BLANK)
        with_interval = [at for at, interval in enumerate(intervals) if interval]
        notes |= dict.fromkeys(score._interval_notes(results, with_interval))
        tables.append(Grid("", header, rows))
    title = plain.title
    if any(len(table.header) > 2 for table in tables):
        title += f"; {100 * level:g}% bootstrap intervals"
    return Summary(title, tables, list(notes))


def _interval(
    results: Answers, score: Score, learner: int, value: Cell, level: float, notes: dict[str, None]
) -> tuple[float, float] | None:
    """One learner's interval. If there is none, the notes say why."""
    if isinstance(value, Figure):  # the score itself is undefined, and has its note
        return None
    try:
        return score._interval_of(results, learner, level)
    except UndefinedScore as error:
        notes[f"An interval is undefined: {error}"] = None
        return None


@attrs.frozen(repr=False)
class Summary(Printable):
    """Scores with their intervals: below each other on a screen, and side by side in exports."""

    _title: str
    _tables: list[Grid]
    _notes: list[str]

    def _grids(self) -> list[Grid]:
        grids = [attrs.evolve(self._tables[0], title=self._title), *self._tables[1:]]
        return [*grids[:-1], attrs.evolve(grids[-1], notes=self._notes)]

    def _exported(self) -> list[Grid]:
        header = ["learner"]
        rows = [[row[0]] for row in self._tables[0].rows]
        for table in self._tables:
            _, label, *ends = table.header
            header += [label, *(f"{label} {end}" for end in ends)]
            rows = [[*row, *more[1:]] for row, more in zip(rows, table.rows)]
        return [Grid(self._title, header, rows, self._notes)]
