"""A comparison as the table of a paper: mean ± deviation, the best in bold, and marks."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from satsuma.comparison.report import ALPHA, Report, each_once, footer, score_cell, table_names
from satsuma.comparison.significance import TTest
from satsuma.comparison.standings import Standings
from satsuma.display import Figure, Grid, figure
from satsuma.errors import UndefinedScore, check_number

_DIGITS = 3
_BETTER = "▲"
_SAME = ""
_WORSE = "▼"
_UNTESTED = "?"


def _cell(found: Standings, row: int, column: int, digits: int) -> Figure:
    """A score with its deviation over the folds, if it has one."""
    score = float(found.scores[row, column])
    if math.isnan(score):
        return score_cell(found, row, column)
    numbers = [x for x in (score, found.deviations[row, column]) if not math.isnan(x)]
    # A column keeps its decimals, unless that would show a whole table's scores as 0.
    largest = np.nanmax(abs(found.scores[row]))
    last_decimal = 10.0**-digits
    if digits == 0 or largest >= last_decimal:
        texts = [f"{number:.{digits}f}" for number in numbers]
    else:
        texts = [figure(number, digits) for number in numbers]
    merit = found.merits[row, column]
    is_best = merit == np.nanmax(found.merits[row]) and merit > -np.inf
    return Figure(score, " ± ".join(texts).replace("inf", "∞"), bold=is_best)


class _Marks:
    """For each cell of the other learners, whether it differs from the control's."""

    def __init__(self, found: Standings, control: str) -> None:
        self._found = found
        self._control = control
        #: By (table, learner).
        self._tests: dict[tuple[str, str], TTest] = {}
        self._obstacles: list[str] = []
        for learner in found.learners:
            if learner != control:
                self._test(learner)

    def _test(self, learner: str) -> None:
        for table in self._found.tables:
            try:
                self._tests[table, learner] = self._found.t_test(learner, self._control, table)
            except UndefinedScore as error:
                self._obstacles.append(str(error))

    def _mark(self, table: str, learner: str) -> str:
        test = self._tests.get((table, learner))
        if test is None:
            return _UNTESTED
        if test.p >= ALPHA:
            return _SAME
        is_better = (test.difference > 0) == self._found.score.higher_is_better
        return _BETTER if is_better else _WORSE

    def marked(self, cell: Figure, table: str, learner: str) -> Figure:
        """The cell with its mark."""
        if learner == self._control:
            return cell
        return attrs.evolve(cell, text=f"{cell.text} {self._mark(table, learner)}")

    def counts(self) -> list[object]:
        """The row that counts each learner's marks."""
        row: list[object] = [f"better/same/worse than {self._control}"]
        for learner in self._found.learners:
            marks = [self._mark(table, learner) for table in self._found.tables]
            counts = [str(marks.count(mark)) for mark in (_BETTER, _SAME, _WORSE)]
            row.append("" if learner == self._control else "/".join(counts))
        return row

    def caption(self) -> str:
        """What the marks mean."""
        methods = each_once(test.method for test in self._tests.values())
        sentences = [
            f"{_BETTER} better and {_WORSE} worse than {self._control}, by the two-sided "
            f"{' or '.join(methods) or 't-test'} at {ALPHA}, for each cell alone."
        ]
        sentences += each_once(note for test in self._tests.values() for note in test.notes)
        if self._obstacles:
            sentences.append(f"{_UNTESTED} not tested: {self._obstacles[0]}")
        return " ".join(sentences)


def table_of_tables(found: Standings, digits: int | None, control: int | str | None) -> Report:
    """A row for each table and a column for each learner, with the ranks below."""
    if digits is None:
        digits = _DIGITS
    check_number("digits", digits, 0)
    marks = None if control is None else _Marks(found, found._name(control))
    names = table_names(found)
    rows: list[list[object]] = []
    for row, table in enumerate(found.tables):
        cells = [_cell(found, row, column, digits) for column in range(len(found.learners))]
        if marks:
            cells = [marks.marked(cell, table, x) for cell, x in zip(cells, found.learners)]
        rows.append([names[row], *cells])

    # The class that is scored stands in the corner, unless each row names its own.
    corner = found.label if names == found.tables else found.score.name
    grid = Grid("", [corner, *found.learners], rows, footer=footer(found))
    if marks:
        grid = attrs.evolve(grid, footer=[*grid.footer, marks.counts()], caption=marks.caption())
    return Report([grid])


def table_of_scores(several: Sequence[Standings]) -> Report:
    """One table under several scores: a row for each learner, and a column for each score."""
    rows: list[list[object]] = []
    for column, name in enumerate(several[0].learners):
        rows.append([name, *(_cell(found, 0, column, _DIGITS) for found in several)])
    return Report([Grid("", ["learner", *(found.label for found in several)], rows)])
