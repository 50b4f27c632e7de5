"""`satsuma predict`: a saved model's answers for the rows of a file."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from satsuma.cli import output, reading
from satsuma.data import Domain, String, Table
from satsuma.evaluation import predictions, progress
from satsuma.protocol import Classifier
from satsuma.saving import load

HELP = "give a saved model's answers for new rows"


def add_flags(parser: argparse.ArgumentParser) -> None:
    """The model, the rows, and where the answers go."""
    add = parser.add_argument
    add("model", metavar="MODEL", help="a file from train, or from save")
    add("data", metavar="DATA", help=reading.DATA_HELP)
    add("--out", type=Path, metavar="FILE", help="a table's file (default: CSV on standard output)")
    reading.add_flags(parser)


def run(given: argparse.Namespace) -> None:
    """Write a row of answers for each row of the file, in its order."""
    if given.out:
        output.check_path(given.out, inputs=[given.model, given.data])
    model = load(given.model)
    with progress(1, "file"):
        answers = _answers(model, _new_rows(given))
    if given.out:
        answers.save(given.out)
    else:
        _print_csv(answers)


def _new_rows(given: argparse.Namespace) -> Table:
    """The rows with every column as a meta, about which the reader asks no questions.

    The model knows which columns it reads and how, so the flags that give roles are not needed.
    """
    options = reading.options(given) | {"target": False, "metas": True}
    options.pop("weights", None)
    options.pop("groups", None)
    return reading.table(given.data, options)


def _answers(model: Classifier, data: Table) -> Table:
    """The model's answers beside the columns that were no features in training, such as ids."""
    trained = model.training_domain or model.domain
    domain = data.domain
    used = {domain.find(x.name) for x in trained._raw_features if not isinstance(x, String)}
    # `predictions` keeps all metas. Labels that were read as text can only be metas, so they are
    # dropped afterwards.
    labels = [x for x in domain.columns if x in used and isinstance(x, String)]
    features = [x for x in domain.columns if x in used and not isinstance(x, String)]
    metas = [column for column in domain.columns if column not in features]
    answers = predictions(model, Table(Domain(features, None, metas), data))
    return answers.drop(labels)


def _print_csv(answers: Table) -> None:
    """The very bytes that `--out` would write."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "predictions.csv")
        answers.save(path)
        with path.open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
    sys.stdout.flush()
