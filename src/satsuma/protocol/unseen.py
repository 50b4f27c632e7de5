"""Labels and numbers that training never saw. The user is told of them once."""

from contextvars import ContextVar
from enum import Enum
from typing import Any, Literal, TypeAlias

import numpy as np

from satsuma.data import Discrete, Domain, Table, Unseen
from satsuma.display import counted
from satsuma.errors import did_you_mean, warn
from satsuma.labels import is_number
from satsuma.statistics import Slots

# So many rows hold every label of most features, which then need no further look.
_FIRST_ROWS = 1000
# The columns or labels that a warning names.
_MOST_NAMED = 5
# A new label is often just new, so it must be this like a known one to be called a typo.
_TYPO_LIKENESS = 0.75

#: Numbers of rows, by a column and its unseen label or its `Far`. It is an `Unseen` as a plain
#: dict, which is quicker to make for every single row.
Reports: TypeAlias = dict[tuple[Any, str | Enum], int]
#: What has been reported in the current prediction so far.
current_reports: ContextVar[Reports | None] = ContextVar("reports", default=None)


class Far(Enum):
    """What became of a number far outside the range of training, or of a formula."""

    ignored = "ignored"
    capped = "capped"
    followed = "followed"
    #: A formula has no value there, as the logarithm has none at 0.
    undefined = "undefined"


def report_unseen(
    column: str | tuple[str, ...], rows: int, fate: Literal["ignored", "capped", "followed"]
) -> None:
    """From `_predict`: so many rows have a number far outside the training range.

    With several names, that number is the difference between those columns.
    """
    if rows:
        pass_on({(column, Far(fate)): int(rows)})


def pass_on(reports: Reports) -> None:
    """Add to the reports of the current prediction, if there is one."""
    current = current_reports.get()
    if current is not None:
        merge_reports(current, reports)


def merge_reports(into: Reports, reports: Reports) -> None:
    """Reports on the same rows, as from the members of an ensemble, do not add up."""
    for key, rows in reports.items():
        into[key] = max(rows, into.get(key, 0))


def absent_labels(train: Table) -> dict[str, tuple[str, ...]]:
    """By raw feature, the labels that it lists but that no row with some weight has."""
    if train.explicit_weights is not None:
        train = train[train.weights > 0]
    absent = {}
    for feature in _features_that_lack_labels(train[:_FIRST_ROWS]):
        positions = train.stored(feature)
        counts = np.bincount(positions[positions >= 0], minlength=len(feature.values))
        if feature.derivation is None and not counts.all():
            absent[feature.name] = tuple(feature.labels(np.flatnonzero(counts == 0)))
    return absent


def _features_that_lack_labels(data: Table) -> list[Discrete]:
    """The discrete features with a label that none of these rows has."""
    slots = Slots.of(data.domain)
    is_absent = np.ones(slots.total, dtype=bool)
    is_absent[slots.starts] = False  # these are for unknown, which is no label
    for _, found in slots.of_cells(data):
        is_absent[found] = False
    feature_of_slot = slots.features_at(np.flatnonzero(is_absent))
    return [data.domain.discrete_features[at] for at in np.unique(feature_of_slot)]


def in_words(unseen: Unseen) -> str:
    """The columns, their labels or what became of their numbers, and the numbers of rows."""
    labels: dict[str, list[str]] = {}
    numbers = []
    formulas = []
    for (column, what), count in unseen.most_common():
        rows = counted(count, "row")
        if what is Far.undefined:
            formulas.append(f"{column!r:.40} in {rows}")
        elif isinstance(what, Enum):
            numbers.append(f"{_subject(column)} was {what.name} in {rows}")
        else:
            labels.setdefault(column, []).append(f"{what!r:.40} ({rows})")
    sentences = []
    if labels:
        columns = [f"{column!r:.40}: {_some(named, ', ')}" for column, named in labels.items()]
        sentences.append(f"Labels that training never saw were ignored. {_some(columns, '; ')}.")
    if numbers:
        sentences.append(f"Numbers of a size that training never saw: {_some(numbers, '; ')}.")
    if formulas:
        places = _some(formulas, "; ")
        sentences.append(f"Formulas that were undefined gave unknown values: {places}.")
    return " ".join(sentences)


def _subject(column: str | tuple[str, ...]) -> str:
    if isinstance(column, str):
        return f"{column!r:.40}"
    names = [f"{name!r:.40}" for name in column]
    if 1 < len(names) <= _MOST_NAMED:
        return f"the difference between {', '.join(names[:-1])} and {names[-1]}"
    return f"the difference between {_some(names, ', ')}"


def _some(items: list[str], separator: str) -> str:
    shown = separator.join(items[:_MOST_NAMED])
    if len(items) > _MOST_NAMED:
        return f"{shown} and {len(items) - _MOST_NAMED:,} more"
    return shown


def warn_of(reports: Reports, labels: Unseen | None, domain: Domain) -> None:
    """Warn the user, with a hint if the commonest label looks like a typo."""
    unseen = Unseen(reports) + (labels or Unseen())
    (column, label), _ = unseen.most_common(1)[0]
    feature = next((x for x in domain._raw_features if x.name == column), None)
    hint = ""
    is_word = isinstance(label, str) and not is_number(label)
    if is_word and isinstance(feature, Discrete) and feature.find(label) is None:
        hint = did_you_mean(label, feature.values, _TYPO_LIKENESS)
    warn(in_words(unseen) + hint)
