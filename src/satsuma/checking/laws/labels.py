"""Laws on labels and classes that no training row has."""

import numpy as np

from satsuma.checking.trial import Broken, Trial
from satsuma.checking.variants import (
    blank_row,
    relisted,
    unused,
)
from satsuma.data import Table
from satsuma.protocol import (
    fit,
    predict,
)

# Probabilities this close count as equal.
_TIE = 1e-9
# Of the rows with new labels, each has one in a third of its columns.
_EVERY = 3


def _with_new_labels(data: Table, place: int | None) -> tuple[Table, Table]:
    """The table with a label that no row has, listed at `place` or last; and rows that have it."""

    def listed(labels: tuple[str, ...]) -> list[str]:
        before = labels[:place]
        return [*before, unused("new", labels), *labels[len(before) :]]

    wider = relisted(data, set(data.domain.features), listed)
    rows = wider.with_weights(None)
    for turn, feature in enumerate(data.domain.discrete_features):
        column = np.array(data[feature], object)
        new = unused("new", feature.values)
        column[0] = new  # the first row has all the new labels
        column[1 + turn % _EVERY :: _EVERY] = new
        rows = rows.with_column(wider.domain[feature.name], column)
    return wider, rows


def labels_are_not_numbers(trial: Trial) -> None:
    """The positions of labels are not used as numbers, with some labels nearer than others."""
    if not trial.data.domain.discrete_features:
        return
    listed_last = trial.trained(*_with_new_labels(trial.data, None))
    for place in (0, 1):
        listed_earlier = trial.trained(*_with_new_labels(trial.data, place))
        what = "{} with a new label that is listed last, but {} if it is listed earlier"
        trial.require_same(listed_last, listed_earlier, what)


def unseen_labels_are_handled(trial: Trial) -> None:
    """A label that training never saw is handled."""
    if trial.data.domain.discrete_features:
        wider, rows = _with_new_labels(trial.data, None)
        trial.answers(trial.model, rows)
        trial.trained(wider, rows)


def absent_classes_are_handled(trial: Trial) -> None:
    """A class without rows is handled, and is not the answer for a row of unknown values."""
    class_var = trial.data.domain.require_class()
    wider = relisted(trial.data, [class_var], lambda labels: [unused("absent", labels), *labels])
    model = fit(trial.learner, wider)
    predict(model, wider, wider.domain)
    absent, *others = predict(model, blank_row(wider), wider.domain).probabilities[0]
    if absent >= max(others) - _TIE:
        raise Broken(
            f"After adding a class that no row has, a row of unknowns gives it {absent:.3f}, and "
            "no class more. Is the prior learned from the data?"
        )
