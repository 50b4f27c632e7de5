"""The notes under printed results: what a reader of the scores should know about the rows."""

from collections.abc import Collection, Sequence

import numpy as np

from satsuma.data import Discrete, Table, Unseen, reader_notes
from satsuma.display import counted
from satsuma.errors import listing
from satsuma.evaluation.splitting.separate import Separate
from satsuma.evaluation.splitting.splits import Splits
from satsuma.protocol import Prediction, in_words

# A screen cuts off notes that are much longer.
_LONGEST_NOTE = 240


def notes_on_guesses(splits: Splits, metas_used: Collection[str]) -> list[str]:
    """The notes on what the reader guessed: the class, the metas and the groups."""
    table = splits.source_of_training
    notes = reader_notes(table.domain, metas_used)
    guess = table._rows.guess
    if guess is None:
        return notes
    if guess.column is not None:
        notes += _on_guessed_groups(guess.column, splits.tests_known_groups())
    return notes + guess.notes_on_unused()


def _on_guessed_groups(name: str, tests_known_groups: bool | None) -> list[str]:
    if tests_known_groups is None:
        return []
    if tests_known_groups:
        return [f"Tested rows share their {name!r} with training rows, so new ones may fare worse."]
    return [
        f"The scores are for new values of {name!r}, whose rows were kept together. "
        "To decline, read the table with groups=False."
    ]


def notes_on_rows(splits: Splits, predictions: Sequence[Sequence[Prediction]]) -> list[str]:
    """The notes for these splits, and for each learner's prediction in each of them."""
    if isinstance(splits, Separate):
        notes = _left_out(splits.training_table, "training row") + _left_out(splits.table, "row")
    else:
        notes = _left_out(splits.table, "row")
    notes += _untested_classes(splits)
    if unseen := _unseen(splits, predictions):
        notes.append(_briefly(unseen))
    return notes


def _left_out(table: Table, noun: str) -> list[str]:
    unknown = int(np.isnan(table.y).sum())
    weightless = len(table) - len(table.usable()) - unknown
    notes = []
    if unknown:
        notes.append(f"Left out {counted(unknown, noun)} with an unknown class.")
    if weightless:
        notes.append(f"Left out {counted(weightless, noun)} with zero weight.")
    return notes


def _untested_classes(splits: Splits) -> list[str]:
    class_var = splits.table.domain.require_class()
    if not isinstance(class_var, Discrete):
        return []
    untested = np.setdiff1d(splits.data.stored(class_var), splits.pooled.actual)
    if len(untested) == 0:
        return []
    return [f"No tested row is {listing(class_var.labels(untested).tolist())}."]


def _unseen(splits: Splits, predictions: Sequence[Sequence[Prediction]]) -> Unseen:
    """Labels and numbers that training never saw: the most for any learner and repeat."""
    most = splits.unseen
    for of_learner in predictions:
        for first in range(0, len(of_learner), splits.folds):
            of_repeat = of_learner[first : first + splits.folds]
            most = most | sum((x._unseen for x in of_repeat if x._unseen), Unseen())
    return most


def _briefly(unseen: Unseen) -> str:
    """The unseen labels; or, if they are too many for a note, the commonest and a count."""
    whole = in_words(unseen)
    if len(whole) <= _LONGEST_NOTE:
        return whole
    commonest = in_words(Unseen(dict(unseen.most_common(1)))).removesuffix(".")
    columns = counted(len({column for column, _ in unseen}), "column")
    return f"{commonest} is the commonest of {len(unseen):,} in {columns}."
