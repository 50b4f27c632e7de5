"""Comparing learners on one table or on many."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby, product
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias, cast

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.comparison import paper, report
from satsuma.comparison.standings import Standings
from satsuma.data import Table, is_frame
from satsuma.display import Grid, Printable
from satsuma.errors import UndefinedScore, check_choice, check_number, locate
from satsuma.evaluation import (
    AUC,
    Folds,
    Job,
    Learners,
    Results,
    Runner,
    Score,
    ScoreLike,
    as_folds,
    as_score,
    default_score,
    distinct_names,
    make_splits,
    named_learners,
)
from satsuma.hints import keyword_hints

if TYPE_CHECKING:
    import pandas

_Source: TypeAlias = Table | str | PathLike[str]
_One: TypeAlias = _Source | tuple[_Source, _Source]
_Data: TypeAlias = Table | tuple[Table, Table]
#: A table, a data set's name, a path or a frame; or a list, or a dict by name, of those and of
#: (train, test) pairs.
Tables: TypeAlias = _Source | Iterable[_One] | Mapping[str, _One]


@attrs.frozen(slots=False, eq=False, repr=False)
class Comparison(Standings, Printable):
    """Scores of learners on tables, with ranks and tests. It prints as a table."""

    on_error: str = "raise"
    #: How many results, each of one learner on one table, came from the store.
    reused: int = 0
    _store_note: str = ""

    def using(self, score: ScoreLike) -> Comparison:
        """The same predictions under another score. Nothing is trained again."""
        score = as_score(score)
        failed = {cell: why for cell, why in self.failures.items() if not self.has_run(*cell)}
        board = _Scoreboard(self.learners, self.on_error, failed)
        for table, results in self.results.items():
            board.enter(table, results, score)
        scores = board.scores(self.tables)
        return attrs.evolve(self, score=score, scores=scores, failures=board.failures)

    def pairs(self) -> report.Report:
        """Each pair's p: from the t-test on one table, or from Wilcoxon's test on several."""
        return report.Report(report.pair_tables(self, every_p=True))

    def to_pandas(self) -> pandas.DataFrame:
        """The scores as a frame of tables by learners."""
        import pandas

        tables = pandas.Index(self.tables, name="table")
        return pandas.DataFrame(self.scores.copy(), tables, self.learners)

    def to_markdown(self, digits: int | None = None, control: int | str | None = None) -> str:
        """The table for a paper: mean ± deviation, the best in bold, and the ranks below.

        With a `control` learner, each cell that is significantly better or worse gets a mark.
        """
        return paper.table_of_tables(self, digits, control).to_markdown()

    def to_latex(self, digits: int | None = None, control: int | str | None = None) -> str:
        """The same table as a LaTeX tabular, which needs the package booktabs."""
        return paper.table_of_tables(self, digits, control).to_latex()

    def _beside(self, *others: Comparison) -> report.Report:
        """For a paper: its one table under this score and the others', a row for each learner."""
        return paper.table_of_scores([self, *others])

    def _grids(self) -> list[Grid]:
        scores = report.score_table(self, self._store_note)
        return [scores, *report.guess_tables(self), *report.pair_tables(self)]


@attrs.define
class _Scoreboard:
    """The scores and the failures so far, by (table, learner)."""

    learners: list[str]
    on_error: str
    failures: dict[tuple[str, str], str] = attrs.Factory(dict)
    _scores: dict[tuple[str, str], float] = attrs.Factory(dict)

    @contextmanager
    def trying(self, table: str, *learners: str) -> Iterator[None]:
        """Record an error as a failure of these learners, or raise it with the table's name."""
        try:
            yield
        except Exception as error:
            if self.on_error == "raise":
                locate(error, f"table {table!r}")
                if isinstance(error, UndefinedScore):
                    error.add_note('With compare(..., on_error="record"), only this cell is lost.')
                raise
            lines = [f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())]
            on_one_line = " ".join(" ".join(lines).split())
            for learner in learners:
                self.failures[table, learner] = on_one_line

    def enter(self, table: str, results: Results, score: Score) -> None:
        """Score each learner alone, so that an undefined score costs only its own cell."""
        for at, name in enumerate(results.names):
            with self.trying(table, name):
                (self._scores[table, name],) = score(results._only(at))

    def scores(self, tables: list[str]) -> Array:
        """Tables by learners."""
        rows = [[self._scores.get((table, x), np.nan) for x in self.learners] for table in tables]
        return read_only(np.array(rows))


def _as_table(source: _Source) -> Table:
    return source if isinstance(source, Table) else Table(source)


def _loaded(source: _One) -> _Data:
    if not isinstance(source, tuple | list):
        return _as_table(source)
    if len(source) != 2:
        raise ValueError(f"A pair of tables is (train, test), but one has {len(source):,} parts.")
    train, test = source
    return _as_table(train), _as_table(test)


def _own_name(data: _Data) -> str:
    table = data if isinstance(data, Table) else data[0]
    return table.name or "table"


def _named_tables(tables: Tables) -> dict[str, _Data]:
    """Each table, or pair of tables, under a name of its own."""
    if isinstance(tables, Table | str | PathLike) or is_frame(tables):
        tables = [cast(_Source, tables)]
    if isinstance(tables, Mapping):
        loaded = [_loaded(source) for source in tables.values()]
        names = [str(name) for name in tables]
    else:
        loaded = [_loaded(source) for source in tables]
        names = [_own_name(data) for data in loaded]
    if not loaded:
        raise ValueError("There are no tables to compare on. Give a list of at least one.")
    return dict(zip(distinct_names(names), loaded))


def _names_to_rerun(rerun: bool | str | Iterable[str], learners: list[str]) -> list[str]:
    if rerun is True:
        return learners
    names = [rerun] if isinstance(rerun, str) else list(rerun or ())
    for name in names:
        check_choice("learner", name, learners)
    return names


@keyword_hints
def compare(
    learners: Learners,
    tables: Tables,
    score: ScoreLike | None = None,
    folds: Folds = 10,
    repeats: int = 1,
    seed: int = 0,
    n_jobs: int = 1,
    on_error: str = "raise",
    store: str | PathLike[str] | None = None,
    rerun: bool | str | Iterable[str] = (),
    verify: bool = True,
) -> Comparison:
    """Cross-validate learners on tables, or train and test them on (train, test) pairs.

    The score defaults to AUC, or to RMSE in regression. `folds` is as in `cross_validation`. With
    `on_error="record"` a failure is shown in its cell, and the run goes on. `store` is a folder
    that keeps all predictions, so that a later call computes only what is new or has changed.
    It first runs a fold of each stored result again, unless `verify` is False. The learners that
    `rerun` names, or all if it is True, are computed afresh.

    >>> from satsuma import NaiveLearner, MajorityLearner
    >>> compare([NaiveLearner, MajorityLearner], ["iris", "titanic"]).ranks.tolist()
    [1.0, 2.0]
    """
    check_choice("on_error", on_error, ("raise", "record"))
    check_number("repeats", repeats, 1)
    check_number("seed", seed, 0)
    chosen = None if score is None else as_score(score)
    folds = as_folds(folds)
    named = named_learners(learners)
    loaded = _named_tables(tables)
    rerun = _names_to_rerun(rerun, list(named))

    # All tables are checked before the long work starts.
    board = _Scoreboard(list(named), on_error)
    table_of: dict[Job, str] = {}
    for table, data in loaded.items():
        with board.trying(table, *named):
            splits = make_splits(data, folds, seed, repeats=repeats)
            chosen = default_score(splits.table.domain.require_class(), chosen)
            for name, learner in named.items():
                table_of[Job(name, learner, splits)] = table
    jobs = list(table_of)
    chosen = chosen or AUC  # there is none if every table failed

    from satsuma.comparison.store import Store  # slow to import

    def enter(job: Job) -> None:
        with board.trying(table_of[job], job.name):
            job.raise_error()
        if job.error is None:
            board.enter(table_of[job], job.results(), chosen)

    def keep_and_enter(job: Job) -> None:
        if kept and job.error is None:
            kept.keep(job)
        enter(job)

    with Runner(n_jobs) as runner:
        kept = None if store is None else Store(store, table_of, runner)
        if kept:
            kept.recall(rerun, verify)
        reused = [job for job in jobs if job.outcomes]
        for job in reused:
            enter(job)
        runner.perform([job for job in jobs if not job.outcomes], keep_and_enter)

    succeeded = [job for job in jobs if job.error is None]
    by_table = groupby(succeeded, key=lambda job: table_of[job])
    methods = dict.fromkeys(job.splits.method for job in jobs)
    cells = product(loaded, named)
    return Comparison(
        learners=list(named),
        tables=list(loaded),
        score=chosen,
        scores=board.scores(list(loaded)),
        failures={cell: board.failures[cell] for cell in cells if cell in board.failures},
        results={table: Job.results(*own_jobs) for table, own_jobs in by_table},
        method=" or ".join(methods) or "no folds",
        on_error=on_error,
        reused=len(reused),
        store_note=kept.summary() if kept else "",
    )
