"""A comparison as it is printed: the scores, and the tests that suit the number of tables."""

import math
from collections.abc import Iterable
from itertools import combinations, zip_longest

import attrs
import numpy as np

from satsuma.comparison.significance import DEFAULT_ROPE
from satsuma.comparison.standings import Standings
from satsuma.display import Figure, Grid, Printable, counted
from satsuma.errors import UndefinedScore, listing

#: The level of significance in reports.
ALPHA = 0.05
# So many rows fit a screen. Exports have all.
_MOST_PAIRS = 10
_MOST_TABLES = 14


@attrs.frozen(repr=False)
class Report(Printable):
    """Tables that print and export."""

    _tables: list[Grid]

    def _grids(self) -> list[Grid]:
        return self._tables


def _record(found: Standings, learner: str, others: Iterable[str]) -> str:
    """A learner's wins, ties and losses against other learners."""
    totals = np.zeros(3, int)
    for other in others:
        if other != learner:
            totals += found.wins(learner, other)
    return "/".join(map(str, totals))


def _ranked(found: Standings) -> tuple[list[str], int]:
    """The learners that have a rank, and the number of tables on which they are ranked."""
    try:
        names, merits = found.complete()
    except UndefinedScore:
        return [], 0
    return names, len(merits)


def table_names(found: Standings) -> list[str]:
    """The names, each with the class that it is scored for if that differs between tables."""
    labels = {table: found.score.label(results) for table, results in found.results.items()}
    if len(set(labels.values())) < 2:
        return found.tables
    return [table + labels.get(table, "").removeprefix(found.score.name) for table in found.tables]


def score_cell(found: Standings, row: int, column: int) -> Figure:
    """A score, or a word for why there is none."""
    score = float(found.scores[row, column])
    if not math.isnan(score):
        return Figure(score)
    has_run = found.has_run(found.tables[row], found.learners[column])
    return Figure(score, "undefined" if has_run else "failed")


def footer(found: Standings) -> list[list[object]]:
    """Each learner's mean rank, and its record against all the others."""
    records = [_record(found, name, found.learners) for name in found.learners]
    record_row: list[object] = ["wins/ties/losses", *records]
    _, used = _ranked(found)
    if used == 0:
        return [record_row]
    heading = "mean rank"
    if used < len(found.tables):
        heading += f" ({counted(used, 'table')})"
    ranks = found.ranks
    rank_row: list[object] = [heading]
    for rank in ranks:
        text = "-" if np.isnan(rank) else f"{rank:.2f}"
        rank_row.append(Figure(rank, text, bold=rank == np.nanmin(ranks)))
    return [rank_row, record_row]


def guess_tables(found: Standings) -> list[Grid]:
    """What was guessed about the tables, such as the class or the groups, if anything was."""
    by_table = [
        [(table, note) for note in results._guesses()] for table, results in found.results.items()
    ]
    # A screen shows only the first few notes, so each table's first one goes before any second.
    tables_by_note: dict[str, list[str]] = {}
    for turn in zip_longest(*by_table):
        for table, note in filter(None, turn):
            tables_by_note.setdefault(note, []).append(table)
    notes = [f"{listing(tables, quote=str)}: {note}" for note, tables in tables_by_note.items()]
    return [Grid("", notes=notes)] if notes else []


def _failure_notes(found: Standings) -> list[str]:
    notes = []
    _, used = _ranked(found)
    if 0 < used < len(found.tables):
        tables = counted(used, "table")
        notes.append(f"Ranks and tests use only the {tables} on which all ranked learners ran.")
    undefined = f"{UndefinedScore.__name__}: "
    for (table, name), why in found.failures.items():
        if why.startswith(undefined):
            notes.append(f"{table}: {why.removeprefix(undefined)}")
        else:
            notes.append(f"{name} failed on {table}: {why}")
    return notes


def score_table(found: Standings, store_note: str) -> Grid:
    """The scores, and what a reader of them should know."""
    notes = [store_note] if store_note else []
    notes += _failure_notes(found)
    for table, results in found.results.items():
        notes += [f"{table}: {note}" for note in results._notes([found.score])]

    rows: list[list[object]] = []
    for row, table in enumerate(table_names(found)):
        cells = [score_cell(found, row, column) for column in range(len(found.learners))]
        rows.append([table, *cells])
    direction = "higher" if found.score.higher_is_better else "lower"
    title = f"{found.label} in {found.method}; {direction} is better"
    return Grid(title, ["table", *found.learners], rows, notes, _MOST_TABLES, footer(found))


def pair_tables(found: Standings, every_p: bool = False) -> list[Grid]:
    """The tests that suit the number of tables; none if there are not two learners to test."""
    names, _ = _ranked(found)
    if len(names) < 2:
        return []
    if len(found.tables) == 1:
        grid = _tests_on_one_table(found, names)
    else:
        grid = _tests_on_many_tables(found, every_p)
    return [attrs.evolve(grid, most_rows=_MOST_PAIRS, whole="pairs().to_markdown() gives all")]


def _tests_on_one_table(found: Standings, names: list[str]) -> Grid:
    # A fixed region of equivalence has no meaning for errors in the class's own units.
    shows_chances = found.score.task == "classification"
    rows = []
    notes = []
    methods = []
    for first, second in combinations(names, 2):
        try:
            difference = found._difference(first, second, None)
        except UndefinedScore as error:
            notes.append(str(error))
            continue
        test = difference.t_test()
        methods.append(test.method)
        notes += test.notes
        row: list[object] = [f"{first} - {second}", test.difference, *test.interval, test.p]
        if shows_chances:
            bayesian = difference.bayesian_test()
            chances = (bayesian.better, bayesian.equivalent, bayesian.worse)
            row += [Figure(chance, f"{chance:.2f}") for chance in chances]
        rows.append(row)
    if not rows:
        return Grid("", notes=each_once(notes))

    title = f"{' or '.join(each_once(methods)).capitalize()}, for each pair alone"
    header = ["pair", "difference", "2.5%", "97.5%", "p"]
    if shows_chances:
        title += f"; Bayesian t-test, equivalent within {DEFAULT_ROPE}"
        header += ["better", "equivalent", "worse"]
    return Grid(title, header, rows, each_once(notes))


def _tests_on_many_tables(found: Standings, every_p: bool) -> Grid:
    names, tables = _ranked(found)
    learners = len(names)
    too_few = f"too few tables ({tables}) for it ever to reject at {ALPHA}"
    notes = []
    if learners > 2:
        # The least p is the chance that all tables agree, which is 1 / learners! ^ (tables - 1).
        log_least_p = -(tables - 1) * math.lgamma(learners + 1)
        if log_least_p > math.log(ALPHA):
            notes.append(f"Friedman: {too_few}.")
        else:
            notes.append(f"{found.friedman()!r}.")
        distance = found.critical_difference(ALPHA)
        if distance > learners - 1:
            notes.append(f"Nemenyi: {too_few}.")
        else:
            notes.append(f"Nemenyi: mean ranks at least {distance:.2f} apart differ at {ALPHA}.")

    p_values = found.wilcoxon()
    header = ["pair", "wins/ties/losses", "Wilcoxon-Holm p"]
    rows: list[list[object]] = []
    for (first, second), p in sorted(p_values.items(), key=lambda item: item[1]):
        rows.append([f"{first} - {second}", _record(found, first, [second]), p])
    # The least p is pairs * 2 ^ (1 - tables).
    needed = math.ceil(1 + math.log2(len(p_values) / ALPHA))
    if tables < needed:
        notes.append(f"Wilcoxon-Holm: {too_few}; {learners} learners need at least {needed}.")
        if not every_p:
            header = header[:-1]
            rows = [row[:-1] for row in rows]
    return Grid("", header, rows, notes)


def each_once(texts: Iterable[str]) -> list[str]:
    """The texts in their order, without repetitions."""
    return list(dict.fromkeys(texts))
