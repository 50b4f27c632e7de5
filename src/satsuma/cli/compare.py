"""`satsuma compare`: learners side by side, on one table or on several."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import attrs
import numpy as np

import satsuma
from satsuma.atomic import replacing
from satsuma.cli import learners, output, reading, scores
from satsuma.comparison import Comparison, compare
from satsuma.data import Discrete, Domain, String, Table
from satsuma.display import Printable
from satsuma.errors import check_choice, import_extra
from satsuma.evaluation import CA, MAE, distinct_names
from satsuma.protocol import LearnerLike

HELP = "cross-validate learners on tables"

_TABLE_FORMATS = (".csv", ".md", ".tex")
_PLOT_FORMATS = (".png", ".pdf", ".svg")


def add_flags(parser: argparse.ArgumentParser) -> None:
    """The tables, the learners, their test, and where the scores go."""
    add = parser.add_argument
    known = ", ".join([*learners.built_in(), *learners.FROM_SKLEARN])
    add("data", nargs="+", metavar="DATA", help=reading.DATA_HELP)
    add("--learners", metavar="NAME", help=f"{known}, or module:Class", **reading.LIST)
    scores.add_flag(add)
    add("--folds", type=reading.number_or_column, default=10, help="a number or a column (10)")
    add("--repeats", type=int, default=1, help="default: 1")
    add("--seed", type=int, default=0, help="default: 0")
    add("--jobs", type=int, default=1, help="processes; -1 for all cores (default: 1)")
    add("--store", metavar="FOLDER", help="keep predictions there, and reuse those it has")
    add("--rerun", metavar="NAME", help="learners to compute afresh", **reading.LIST)
    add("--no-verify", action="store_true", help="reuse without running a fold again")
    add("--out", type=Path, metavar="FILE", help="write the scores as .csv, .md or .tex")
    add("--plot", type=Path, metavar="FILE", help="draw the scores, or the ranks on several tables")
    reading.add_flags(parser)


def run(given: argparse.Namespace) -> None:
    """Print the scores, and write the table and the plot that were asked for."""
    _check_outputs(given)
    tables = [reading.read(source, given) for source in given.data]
    is_discrete = _are_classes_discrete(tables, given.data)
    chosen_scores = scores.named(given.score, tables[0].domain.require_class())
    if len(tables) > 1 and not given.score:
        chosen_scores = chosen_scores[:1]
    chosen_learners, rerun = _learners(given, is_discrete)

    # It runs under a score that is always defined, so that an undefined one costs only its cell.
    found = compare(
        chosen_learners,
        tables,
        CA if is_discrete else MAE,
        given.folds,
        given.repeats,
        given.seed,
        given.jobs,
        store=given.store,
        rerun=rerun,
        verify=not given.no_verify,
    )
    lenient = attrs.evolve(found, on_error="record", store_note="")
    by_score = [lenient.using(score) for score in chosen_scores]
    _show(by_score)
    if found._store_note:
        print(found._store_note)
    try:
        if given.out:
            _write_table(by_score, given.out)
    finally:  # the plot may go to another disk, so it is tried even if the table failed
        if given.plot:
            _write_plot(by_score[0], given.plot)


def _check_outputs(given: argparse.Namespace) -> None:
    if given.out:
        check_choice("table format", given.out.suffix.lower(), _TABLE_FORMATS)
        output.check_path(given.out, given.data)
    if given.plot:
        import_extra("matplotlib", "plot").use("agg")
        check_choice("plot format", given.plot.suffix.lower(), _PLOT_FORMATS)
        output.check_path(given.plot, given.data)


def _are_classes_discrete(tables: list[Table], sources: list[str]) -> bool:
    kinds = [isinstance(table.domain.require_class(), Discrete) for table in tables]
    for source, kind in zip(sources, kinds):
        if kind != kinds[0]:
            raise ValueError(
                f"Of {sources[0]} and {source}, one has a discrete class and one a continuous "
                "class, so no score suits both. Compare on them separately, or check --target."
            )
    return kinds[0]


def _learners(
    given: argparse.Namespace, is_discrete: bool
) -> tuple[dict[str, LearnerLike], list[str]]:
    """The learners by their names in the results, and which of those names to compute afresh."""
    usual = learners.FOR_CLASSES if is_discrete else learners.FOR_NUMBERS
    words = reading.split_commas(given.learners or []) or usual
    found = [learners.learner_named(word, is_discrete) for word in words]
    names = distinct_names([name for name, _ in found])
    name_of_word = dict(zip(words, names))
    rerun = [name_of_word.get(word, word) for word in reading.split_commas(given.rerun or [])]
    return {name: learner for name, (_, learner) in zip(names, found)}, rerun


def _show(by_score: Sequence[Comparison]) -> None:
    """Print a line for each learner on one table, or each score's comparison on several."""
    first = by_score[0]
    if len(first.tables) == 1:
        results = first.results[first.tables[0]]
        output.show([results._grid(found.score for found in by_score)])
    else:
        output.show([grid for found in by_score for grid in found._grids()])


def _write_table(by_score: Sequence[Comparison], path: Path) -> None:
    """The table for a paper, or all scores as CSV."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        _long_table(by_score).save(path)
        return
    reports: Sequence[Printable] = by_score
    if len(by_score[0].tables) == 1:
        reports = [Comparison._beside(*by_score)]
    texts = [report.to_latex() if suffix == ".tex" else report.to_markdown() for report in reports]
    with replacing(path) as file:
        file.write(("\n\n".join(texts) + "\n").encode())


def _long_table(by_score: Sequence[Comparison]) -> Table:
    """A row for each table, learner and score. It is all text, since a score may be infinite."""
    rows = []
    for found in by_score:
        for (row, column), mean in np.ndenumerate(found.scores):
            table = found.tables[row]
            deviation = found.deviations[row, column]
            numbers = [None if np.isnan(x) else str(x) for x in (mean, deviation)]
            label = found.score.label(found.results[table])
            rows.append([table, found.learners[column], label, *numbers])
    columns = map(String, ("table", "learner", "score", "mean", "deviation"))
    return Table(Domain([], None, columns), rows)


def _write_plot(found: Comparison, path: Path) -> None:
    """The scores on one table, or the ranks on several."""
    plot = satsuma.plot_scores if len(found.tables) == 1 else satsuma.plot_critical_difference
    ax = plot(found)
    with replacing(path) as file:
        ax.figure.savefig(file, format=path.suffix[1:].lower(), dpi=150)  # type: ignore[union-attr]
