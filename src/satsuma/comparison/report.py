"""A comparison in tables and words."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import combinations
from typing import cast

import attrs
import numpy as np

from satsuma.comparison.standings import Standings
from satsuma.display import Figure, Grid, Printable, counted, figure
from satsuma.errors import UndefinedScore, check_number, listing

ALPHA = 0.05
_DIGITS = 3
_MOST_PAIRS = 10
_MOST_TABLES = 14
_BETTER, _WORSE, _UNTESTED = "▲", "▼", "?"


@attrs.frozen(repr=False)
class Report(Printable):
    """Tables that print and export."""

    _tables: list[Grid]

    def _grids(self) -> list[Grid]:
        return self._tables


def _record(found: Standings, learner: str, others: Iterable[str]) -> str:
    """A learner's wins, ties and losses against other learners."""
    records = [found.wins(learner, other) for other in others if other != learner]
    return "/".join(str(sum(counts)) for counts in zip((0, 0, 0), *records))


def _table_names(found: Standings) -> list[str]:
    """The names, each with the class that it is scored for if that differs between tables."""
    labels = {table: found.score.label(results) for table, results in found.results.items()}
    if len(set(labels.values())) < 2:
        return found.tables
    return [table + labels.get(table, "").removeprefix(found.score.name) for table in found.tables]


def _cell(found: Standings, row: int, column: int, digits: int | None = None) -> Figure:
    """A score; with `digits`, as it stands in a paper."""
    score = float(found.scores[row, column])
    if math.isnan(score):
        has_run = found.has_run(found.tables[row], found.learners[column])
        return Figure(score, "undefined" if has_run else "failed")
    if digits is None:
        return Figure(score)
    numbers = [x for x in (score, found.deviations[row, column]) if not math.isnan(x)]
    # A column keeps its decimals, unless that would show a whole table's scores as 0.
    is_plain = 10.0**-digits <= np.nanmax(abs(found.scores[row])) or not digits
    text = " ± ".join(f"{x:.{digits}f}" if is_plain else figure(x, digits) for x in numbers)
    merit = found.merits[row, column]
    is_best = merit == np.nanmax(found.merits[row]) and merit > -np.inf
    return Figure(score, text.replace("inf", "∞"), bold=is_best)


def _rows(found: Standings, digits: int | None = None) -> list[list[object]]:
    return [
        [table, *(_cell(found, row, column, digits) for column in range(len(found.learners)))]
        for row, table in enumerate(_table_names(found))
    ]


def _footer(found: Standings) -> list[list[object]]:
    """Each learner's mean rank, and its record against all the others."""
    footer: list[list[object]] = []
    with suppress(UndefinedScore):
        ranks, used = found.ranks, len(found.complete()[1])
        name = "mean rank" if used == len(found.tables) else f"mean rank ({counted(used, 'table')})"
        best = np.nanmin(ranks)
        cells = [Figure(x, "-" if np.isnan(x) else f"{x:.2f}", bold=x == best) for x in ranks]
        footer.append([name, *cells])
    records = [_record(found, name, found.learners) for name in found.learners]
    return [*footer, ["wins/ties/losses", *records]]


def _set_aside(found: Standings) -> str:
    """One line for the columns that a reader took for no features."""
    parts = []
    for table, results in found.results.items():
        if names := [x.name for x in results._splits.table.domain.metas if x._reason]:
            parts.append(f"{listing(names)} of {table}")
    return f"Set aside by a guess, and not learned from: {'; '.join(parts)}." if parts else ""


def score_table(found: Standings, store_note: str) -> Grid:
    """The scores, and what a reader of them should know."""
    notes = [note for note in (store_note, _set_aside(found)) if note]
    with suppress(UndefinedScore):
        if (used := len(found.complete()[1])) < len(found.tables):
            tables = counted(used, "table")
            notes.append(f"Ranks and tests use only the {tables} on which all ranked learners ran.")
    for (table, name), why in found.failures.items():
        if why.startswith(prefix := f"{UndefinedScore.__name__}: "):
            notes.append(f"{table}: {why.removeprefix(prefix)}")
        else:
            notes.append(f"{name} failed on {table}: {why}")
    for table, results in found.results.items():
        notes += [f"{table}: {note}" for note in results._notes([found.score])]
    direction = "higher" if found.score.higher_is_better else "lower"
    title = f"{found.label} in {found.method}; {direction} is better"
    header = ["table", *found.learners]
    return Grid(title, header, _rows(found), notes, _MOST_TABLES, _footer(found))


def paper_table(found: Standings, digits: int | None, control: int | str | None) -> Report:
    """Each score with its deviation over the folds, the best in bold, and the ranks below."""
    digits = _DIGITS if digits is None else digits
    check_number("digits", digits, 0)
    corner = found.label if _table_names(found) == found.tables else found.score.name
    grid = Grid("", [corner, *found.learners], _rows(found, digits), footer=_footer(found))
    return Report([grid if control is None else _marked(grid, found, found._name(control))])


def _marked(grid: Grid, found: Standings, control: str) -> Grid:
    """With a mark in each cell that differs from the control's, their counts, and a note."""
    rows, counts = [list(row) for row in grid.rows], [f"better/same/worse than {control}"]
    methods, obstacle = dict[str, None](), ""
    for column, name in enumerate(found.learners, 1):
        marks = []
        for row, table in zip(rows, found.tables if name != control else ()):
            try:
                test = found.t_test(name, control, table)
                is_better = (test.difference > 0) == found.score.higher_is_better
                marks.append("" if test.p >= ALPHA else _BETTER if is_better else _WORSE)
                methods[test.method] = None
            except UndefinedScore as error:
                marks.append(_UNTESTED)
                obstacle = obstacle or f" {_UNTESTED} not tested: {error}"
            cell = cast(Figure, row[column])
            row[column] = attrs.evolve(cell, text=f"{cell.text} {marks[-1]}")
        counts.append("/".join(str(marks.count(x)) for x in (_BETTER, "", _WORSE)) if marks else "")
    caption = (
        f"{_BETTER} better and {_WORSE} worse than {control}, by the two-sided "
        f"{' or '.join(methods) or 't-test'} at {ALPHA}, for each cell alone.{obstacle}"
    )
    return attrs.evolve(grid, rows=rows, footer=[*grid.footer, counts], caption=caption)


def paper_table_of_scores(several: Sequence[Standings]) -> Report:
    """The same for one table under several scores, with a row for each learner."""
    rows: list[list[object]] = [
        [name, *(_cell(found, 0, column, _DIGITS) for found in several)]
        for column, name in enumerate(several[0].learners)
    ]
    return Report([Grid("", ["learner", *(found.label for found in several)], rows)])


def pair_tables(found: Standings, every_p: bool = False) -> list[Grid]:
    """The tests that suit the number of tables; none if there are not two learners to test."""
    try:
        names = found.complete()[0]
    except UndefinedScore:
        return []
    if len(names) < 2:
        return []
    grid = _on_one_table(found, names) if len(found.tables) == 1 else _on_many(found, every_p)
    return [attrs.evolve(grid, most_rows=_MOST_PAIRS, whole="pairs().to_markdown() gives all")]


def _on_one_table(found: Standings, names: list[str]) -> Grid:
    # A fixed region of equivalence has no meaning for errors in the class's own units.
    chances = ["better", "equivalent", "worse"] if found.score.task == "classification" else []
    rows, notes, methods = [], dict[str, None](), dict[str, None]()
    for pair in combinations(names, 2):
        try:
            difference = found._difference(*pair, None)
        except UndefinedScore as error:
            notes[str(error)] = None
            continue
        test, bayesian = difference.t_test(), difference.bayesian_test()
        methods[test.method] = None
        figures = [Figure(x, f"{x:.2f}") for x in (getattr(bayesian, name) for name in chances)]
        rows.append([" - ".join(pair), test.difference, *test.interval, test.p, *figures])
    if not rows:
        return Grid("", notes=list(notes))
    title = f"{' or '.join(methods).capitalize()}, for each pair alone"
    title += "; Bayesian t-test, equivalent within 0.01" if chances else ""
    return Grid(title, ["pair", "difference", "2.5%", "97.5%", "p", *chances], rows, list(notes))


def _on_many(found: Standings, every_p: bool) -> Grid:
    tables, learners = found.complete()[1].shape
    too_few = f"too few tables ({tables}) for it ever to reject at {ALPHA}"
    notes = []
    if learners > 2:
        hopeless = (tables - 1) * math.lgamma(learners + 1) < -math.log(ALPHA)
        notes.append(f"Friedman: {too_few}." if hopeless else f"{found.friedman()!r}.")
        distance = found.critical_difference(ALPHA)
        significant = f"mean ranks at least {distance:.2f} apart differ at {ALPHA}"
        notes.append(f"Nemenyi: {too_few if distance > learners - 1 else significant}.")
    p_values = found.wilcoxon()
    header = ["pair", "wins/ties/losses", "Wilcoxon-Holm p"]
    rows: list[list[object]] = [
        [" - ".join(pair), _record(found, pair[0], pair[1:]), p]
        for pair, p in sorted(p_values.items(), key=lambda item: item[1])
    ]
    # The least p is pairs * 2^(1 - tables).
    if tables < (needed := math.ceil(1 + math.log2(len(p_values) / ALPHA))):
        notes.append(f"Wilcoxon-Holm: {too_few}; {learners} learners need at least {needed}.")
        if not every_p:
            header, rows = header[:-1], [row[:-1] for row in rows]
    return Grid("", header, rows, notes)
