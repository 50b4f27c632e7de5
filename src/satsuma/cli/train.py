"""`satsuma train`: from a raw file to a tested and saved model."""

import argparse
from pathlib import Path

import satsuma
from satsuma.cli import learners, output, reading, scores
from satsuma.data import Discrete, Table
from satsuma.display import Grid, counted
from satsuma.evaluation import ForwardFolds, cross_validation, progress, set_folds_aside
from satsuma.feature import Preprocessor
from satsuma.protocol import LearnerLike, fit, setting_paths, with_settings
from satsuma.saving import save

HELP = "test a learner on a file, then train it on all rows and save the model"

# Each fold trains the whole learner again, and ten would double the wait for little gain.
_FOLDS = 5


def add_flags(parser: argparse.ArgumentParser) -> None:
    """The file, the features, the learner, its test, and where the model goes."""
    add = parser.add_argument
    add("data", metavar="DATA", help=reading.DATA_HELP)
    add("--out", type=Path, metavar="FILE", required=True, help="where to save the model")
    known = ", ".join(learners.built_in())
    add("--learner", metavar="NAME", help=f"{known}, or module:Class (default: stacked)")
    add("--transform", choices=["log", "log1p", "sqrt"], help="learn this of a continuous class")

    add = parser.add_argument_group("new features").add_argument
    add("--derive", metavar="NAME=FORMULA", help='such as "area=width * depth"', **reading.LIST)
    add("--calendar", metavar="COLUMN", help="dates to learn from", **reading.LIST)
    add("--day-first", action="store_const", const=True, help="03/04/2024 is in April")
    add("--month-first", action="store_const", const=False, dest="day_first", help="or in March")
    add("--words", metavar="COLUMN", help="text to learn from", **reading.LIST)

    add = parser.add_argument_group("testing").add_argument
    add("--folds", type=reading.number_or_column, help=f"a number or a column (default: {_FOLDS})")
    add("--forward", metavar="COLUMN", help="test in time (default: the --calendar, if no --folds)")
    scores.add_flag(add)
    add("--seed", type=int, default=0, help="for dealing the folds (default: 0)")
    add("--jobs", type=int, default=1, help="processes; -1 for all cores (default: 1)")
    reading.add_flags(parser)


def run(given: argparse.Namespace) -> None:
    """Print the scores beside the baseline's, and save the model of all rows."""
    inputs = [given.data, *learners.files_of([given.learner or ""])]
    output.check_path(given.out, inputs)
    data = _with_formulas(reading.read(given.data, given), given.derive or [], given.day_first)
    class_var = data.domain.require_class()
    is_discrete = isinstance(class_var, Discrete)
    chosen_scores = scores.named(given.score, class_var)
    folds = _folds(given)
    # The folds' models do not learn from the column that gives them, so neither may the last.
    data = set_folds_aside(data, folds)
    name, learner = _learner(given, is_discrete, folds)
    baseline = satsuma.MajorityLearner() if is_discrete else satsuma.MeanLearner()
    if given.transform:
        # Try it on all rows first, so that an error numbers a row by the table and not by a fold.
        fit(satsuma.TransformedLearner(baseline, by=given.transform), data)

    tested = {name: learner, baseline.name: baseline}
    results = cross_validation(tested, data, folds, given.seed, n_jobs=given.jobs)
    if isinstance(folds, ForwardFolds):  # periods are no independent samples, so no interval holds
        output.show([results._grid(chosen_scores)])
    else:
        output.show(results.summary(*chosen_scores)._grids())

    with progress(1, "model"):
        model = fit(learner, data)
    save(model, given.out)
    print()
    output.show([Grid(f"Saved the model of {counted(len(data.usable()), 'row')} in {given.out}.")])


def _with_formulas(data: Table, definitions: list[str], day_first: bool | None) -> Table:
    for definition in definitions:
        name, _, formula = definition.partition("=")
        if not name.strip() or not formula.strip() or formula.startswith("="):
            raise ValueError(
                f'--derive takes NAME=FORMULA in quotes, such as "area=width * depth", not '
                f"{definition!r}."
            )
        data = data.derive(name.strip(), formula.strip(), day_first=day_first)
    return data


def _folds(given: argparse.Namespace) -> int | str | ForwardFolds:
    """The folds that the flags ask for.

    Random folds flatter a model that knows the date, so with a calendar the test goes by time.
    """
    time = given.forward
    if time is None and given.folds is None and given.calendar:
        time = reading.split_commas(given.calendar)[0]
    folds: int | str = _FOLDS if given.folds is None else given.folds
    if time is None:
        return folds
    if isinstance(folds, str):
        raise ValueError("With --forward, --folds is the number of periods to test, not a column.")
    return ForwardFolds(time, folds)


def _learner(
    given: argparse.Namespace, is_discrete: bool, folds: int | str | ForwardFolds
) -> tuple[str, LearnerLike]:
    """The learner's name, and the learner with its steps and its transform."""
    if given.learner in learners.FROM_SKLEARN:
        raise ValueError(
            f"A model of {given.learner!r} is scikit-learn's, and cannot be saved in a file that "
            "lasts. Choose another --learner, or leave it out."
        )
    name, learner = learners.learner_named(given.learner or "stacked", is_discrete)
    if given.transform:
        learner = satsuma.TransformedLearner(learner, by=given.transform)
    if isinstance(folds, ForwardFolds):
        learner = _with_inner_folds(learner, ForwardFolds(folds.column))
    steps: list[Preprocessor] = []
    for column in reading.split_commas(given.calendar or []):
        steps.append(satsuma.Calendar(column, day_first=given.day_first))
    for column in reading.split_commas(given.words or []):
        steps.append(satsuma.Words(column))
    if steps:
        learner = satsuma.PreprocessedLearner(learner, steps)
    return name, learner


def _with_inner_folds(learner: LearnerLike, folds: ForwardFolds) -> LearnerLike:
    """The learner with these in every setting called `folds`, at any depth."""
    paths = [path for path in setting_paths(learner) if path.split("__")[-1] == "folds"]
    return with_settings(learner, dict.fromkeys(paths, folds))
