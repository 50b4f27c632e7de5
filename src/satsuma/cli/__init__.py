"""The `satsuma` command."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import attrs

from satsuma import evaluation
from satsuma.cli import learners, output, reading
from satsuma.comparison import compare
from satsuma.data import Discrete
from satsuma.errors import NotFound, import_extra
from satsuma.evaluation import CA, MAE, Score, distinct_names

_SCORES = {name: x for name, x in vars(evaluation).items() if isinstance(x, Score)}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"satsuma: {message}. See: {self.prog} --help\n")


def _number_or_column(word: str) -> int | str:
    return int(word) if word.removeprefix("-").isdecimal() else word


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="satsuma", description="Write and compare learners.")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("compare", help="cross-validate learners on tables")
    add = command.add_argument
    known = ", ".join([*learners.built_in(), *learners.FROM_SKLEARN])
    add("data", nargs="+", metavar="DATA", help="a data set's name or a file's path")
    add("--learners", nargs="+", action="extend", metavar="NAME", help=f"{known}, or module:Class")
    add("--score", "--scores", nargs="+", action="extend", metavar="NAME", help=", ".join(_SCORES))
    add("--folds", type=_number_or_column, default=10, help="a number or a column (default: 10)")
    add("--repeats", type=int, default=1, help="default: 1")
    add("--seed", type=int, default=0, help="default: 0")
    add("--jobs", type=int, default=1, help="processes; -1 for all cores (default: 1)")
    add("--store", metavar="FOLDER", help="keep predictions there, and reuse those it has")
    add("--rerun", nargs="+", action="extend", metavar="NAME", help="learners to compute afresh")
    add("--no-verify", action="store_true", help="reuse without running a fold again")
    add("--out", type=Path, metavar="FILE", help="write the scores as .csv, .md or .tex")
    add("--plot", type=Path, metavar="FILE", help="draw the scores, or the ranks on several tables")
    reading.add_flags(command)
    return parser


def _score_named(name: str) -> Score:
    for known, score in _SCORES.items():
        if known.lower() == name.lower():
            return score
    raise NotFound.of("score", name, _SCORES)


def _compare(given: argparse.Namespace) -> None:
    if given.out:
        output.check_path(given.out, "table", output.TABLE_FORMATS, given.data)
    if given.plot:
        import_extra("matplotlib", "plot").use("agg")
        output.check_path(given.plot, "plot", output.PLOT_FORMATS, given.data)
    tables = [reading.read(source, given) for source in given.data]
    class_var = tables[0].domain.require_class()
    is_discrete = isinstance(class_var, Discrete)
    for source, table in zip(given.data, tables):
        if isinstance(table.domain.require_class(), Discrete) != is_discrete:
            raise ValueError(
                f"Of {given.data[0]} and {source}, one has a discrete class and one a continuous "
                "class, so no score suits both. Compare on them separately, or check --target."
            )

    usual = ["AUC", "CA"] if is_discrete else ["RMSE", "R2"]
    score_names = reading.split_commas(given.score or ()) or (usual[:1] if tables[1:] else usual)
    scores = list(map(_score_named, score_names))
    for score in scores:
        score._check(class_var)
    usual = learners.FOR_CLASSES if is_discrete else learners.FOR_NUMBERS
    names = reading.split_commas(given.learners or ()) or usual
    own, chosen = zip(*(learners.learner_named(name, is_discrete) for name in names))
    labels = distinct_names(list(own))
    rerun = [dict(zip(names, labels)).get(x, x) for x in reading.split_commas(given.rerun or ())]

    # It runs under a score that is always defined, so that an undefined one costs only its cell.
    found = compare(
        dict(zip(labels, chosen)),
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
    several = [attrs.evolve(found, on_error="record", store_note="").using(x) for x in scores]
    output.show(several, found._store_note)
    try:
        if given.out:
            output.write_table(several, given.out)
    finally:  # it may go to another disk
        if given.plot:
            output.write_plot(several[0], given.plot)


def _tell(message: object, *_: object) -> None:
    text = reading.with_flags(str(message))
    print("satsuma:", *text.split("\n"), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    given = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _tell  # type: ignore[assignment]
            _compare(given)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        is_ours = isinstance(error, ValueError | OSError | ImportError)
        kind = [] if is_ours else [f"{type(error).__name__}:"]
        _tell(" ".join([*kind, str(error), *getattr(error, "__notes__", ())]))
        return 1
    return 0
