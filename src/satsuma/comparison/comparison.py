"""Comparing learners on one table or on many."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.comparison import report
from satsuma.comparison.standings import Standings
from satsuma.data import Table, is_frame
from satsuma.display import Grid, Printable, as_latex, as_markdown
from satsuma.errors import UndefinedScore, check_choice, check_number, locate
from satsuma.evaluation import (
    AUC,
    Answers,
    Folds,
    Learners,
    Results,
    Score,
    ScoreLike,
    as_folds,
    as_score,
    dask_client,
    default_score,
    distinct_names,
    make_splits,
    named_learners,
    progress,
    run,
)

if TYPE_CHECKING:
    import pandas

_Source: TypeAlias = Table | str | PathLike[str]
#: A table, a data set's name, a path or a frame; a list of them; or a dict by name.
Tables: TypeAlias = _Source | Iterable[_Source] | Mapping[str, _Source]


@attrs.frozen(slots=False, eq=False, repr=False)
class Comparison(Standings, Printable):
    """Scores of learners on tables, with ranks and tests. It prints as a table."""

    on_error: str = "raise"
    #: How many results, each of one learner on one table, came from the store.
    reused: int = 0
    store_notes: tuple[str, ...] = ()

    def using(self, score: ScoreLike) -> Comparison:
        """The same predictions under another score. Nothing is trained again."""
        score = as_score(score)
        failed = {cell: why for cell, why in self.failures.items() if not self.has_run(*cell)}
        board = _Board(self.learners, self.on_error, failed)
        for table, results in self.results.items():
            board.enter(table, results, score)
        scores = board.scores(self.tables)
        return attrs.evolve(self, score=score, scores=scores, failures=board.failures)

    def to_pandas(self) -> pandas.DataFrame:
        """The scores as a frame of tables by learners."""
        import pandas

        return pandas.DataFrame(
            self.scores.copy(), pandas.Index(self.tables, name="table"), self.learners
        )

    def to_markdown(self, digits: int | None = None) -> str:
        """The table for a paper: mean ± deviation, the best in bold, and the ranks below."""
        return as_markdown(report.paper_table(self, 3 if digits is None else digits))

    def to_latex(self, digits: int | None = None) -> str:
        """The same table as a LaTeX tabular, which needs the package booktabs."""
        return as_latex(report.paper_table(self, 3 if digits is None else digits))

    def _grids(self) -> list[Grid]:
        return [report.score_table(self, self.store_notes), *report.significance_tables(self)]


def in_one_line(error: BaseException) -> str:
    """An error's type, message and notes."""
    text = " ".join([f"{type(error).__name__}: {error}", *getattr(error, "__notes__", ())])
    return " ".join(text.split())


@attrs.define
class _Board:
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
            self.failures |= {(table, learner): in_one_line(error) for learner in learners}

    def enter(self, table: str, results: Results, score: Score) -> None:
        """Score each learner alone, so that an undefined score costs only its own cell."""
        for name, predictions in zip(results.names, results._predictions):
            with self.trying(table, name):
                (self._scores[table, name],) = score(
                    Answers(results._splits, [name], [predictions])
                )

    def scores(self, tables: list[str]) -> Array:
        """Tables by learners."""
        rows = [[self._scores.get((table, x), np.nan) for x in self.learners] for table in tables]
        return read_only(np.array(rows))


def _named_tables(tables: Tables) -> dict[str, Table]:
    is_one = isinstance(tables, Table | str | PathLike) or is_frame(tables)
    given = tables.values() if isinstance(tables, Mapping) else [tables] if is_one else tables
    loaded = [x if isinstance(x, Table) else Table(x) for x in given]  # type: ignore[union-attr]
    if not loaded:
        raise ValueError("There are no tables to compare on. Give a list of at least one.")
    names = map(str, tables) if isinstance(tables, Mapping) else (x.name or "table" for x in loaded)
    return dict(zip(distinct_names(list(names)), loaded))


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
) -> Comparison:
    """Cross-validate learners on tables, which may be given by name or path.

    The score defaults to AUC, or to RMSE in regression. `folds` is as in `cross_validation`. With
    `on_error="record"` a failure is shown in its cell, and the run goes on. `store` is a folder
    that keeps all predictions, so that a later call computes only what is new or has changed.

    >>> from satsuma import NaiveLearner, MajorityLearner
    >>> compare([NaiveLearner, MajorityLearner], ["iris", "titanic"]).ranks.tolist()
    [1.0, 2.0]
    """
    check_choice("on_error", on_error, ("raise", "record"))
    check_number("repeats", repeats, 1)
    check_number("seed", seed, 0)
    chosen, folds = None if score is None else as_score(score), as_folds(folds)
    named, loaded = named_learners(learners), _named_tables(tables)

    # All tables are checked before the long work starts.
    board, all_splits = _Board(list(named), on_error), {}
    for table, data in loaded.items():
        with board.trying(table, *named):
            chosen = default_score(data.domain.require_class(), chosen)
            all_splits[table] = make_splits(data, folds, seed, repeats=repeats)
    chosen = chosen or AUC

    from satsuma.comparison.store import Store  # slow to import

    kept = Store(store, named, all_splits, uses_workers=n_jobs != 1 or bool(dask_client()))
    results = {}
    with progress(len(named) * sum(map(len, all_splits.values()))) as advance:
        for table, splits in all_splits.items():
            done = []
            for name, learner in named.items():
                if found := kept.find(table, name):
                    advance(len(splits))
                else:
                    with board.trying(table, name), kept.sending_code():
                        found = run({name: learner}, splits, n_jobs)
                    if found is None:
                        continue
                    kept.keep(table, found)
                board.enter(table, found, chosen)
                done.append(found)
            if done:
                results[table] = Results._joined(done)

    method = " or ".join(dict.fromkeys(x.method for x in all_splits.values())) or "no folds"
    return Comparison(
        learners=list(named),
        tables=list(loaded),
        score=chosen,
        scores=board.scores(list(loaded)),
        failures=board.failures,
        results=results,
        method=method,
        on_error=on_error,
        reused=kept.reused,
        store_notes=kept.notes(),
    )
