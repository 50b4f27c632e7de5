"""Labels and numbers that training never saw. The user is told of them once."""

import sys
import warnings
from contextvars import ContextVar
from enum import Enum
from typing import Literal, TypeAlias

import numpy as np

from satsuma.data import Discrete, Domain, Table, Unseen
from satsuma.display import counted
from satsuma.errors import did_you_mean
from satsuma.labels import is_number
from satsuma.statistics import Slots

_FIRST_ROWS = 1000
_MOST_NAMED = 5

#: An `Unseen` as a plain dict, which is quicker to make for every single row.
Reports: TypeAlias = dict[tuple[str, str | Enum], int]
#: What has been reported in the current prediction so far.
reported: ContextVar[Reports | None] = ContextVar("reported", default=None)


class Far(Enum):
    """What a model did with a number far outside its training range."""

    ignored = "ignored"
    capped = "capped"
    followed = "followed"


def report_unseen(column: str, rows: int, fate: Literal["ignored", "capped", "followed"]) -> None:
    """From `_predict`: so many rows have a number far outside the training range."""
    if rows:
        pass_on({(column, Far(fate)): int(rows)})


def pass_on(reports: Reports) -> None:
    """Add to the current prediction's reports. The members of an ensemble see the same rows."""
    if (found := reported.get()) is not None:
        found.update({key: max(rows, found.get(key, 0)) for key, rows in reports.items()})


def absent_labels(train: Table) -> dict[str, tuple[str, ...]]:
    """By raw feature, the labels that it lists but that no row with some weight has."""
    train = train if train.explicit_weights is None else train[train.weights > 0]
    # The first rows hold every label of most features, which then need no further look.
    slots = Slots.of(train.domain)
    is_absent = np.ones(slots.total, dtype=bool)
    is_absent[slots.starts] = False
    for _, found in slots.of_cells(train[:_FIRST_ROWS]):
        is_absent[found] = False
    absent = {}
    for at in np.unique(np.searchsorted(slots.starts, np.flatnonzero(is_absent)) - 1):
        feature = train.domain.discrete_features[at]
        counts = np.bincount(train.stored(feature).astype(np.intp) + 1, None, slots.sizes[at])[1:]
        if feature.derivation is None and not counts.all():
            absent[feature.name] = tuple(feature.labels(np.flatnonzero(counts == 0)))
    return absent


def in_words(unseen: Unseen) -> str:
    """The columns, their labels or what became of their numbers, and the numbers of rows."""
    by_column: dict[str, list[str]] = {}
    numbers, sentences = [], []
    for (column, what), count in unseen.most_common():
        if isinstance(what, Enum):
            numbers.append(f"{column!r:.40} was {what.name} in {counted(count, 'row')}")
        else:
            by_column.setdefault(column, []).append(f"{what!r:.40} ({counted(count, 'row')})")
    if columns := [f"{name!r:.40}: {_some(labels, ', ')}" for name, labels in by_column.items()]:
        sentences.append(f"Labels that training never saw were ignored. {_some(columns, '; ')}.")
    if numbers:
        sentences.append(f"Numbers of a size that training never saw: {_some(numbers, '; ')}.")
    return " ".join(sentences)


def _some(items: list[str], separator: str) -> str:
    shown = separator.join(items[:_MOST_NAMED])
    return f"{shown} and {len(items) - _MOST_NAMED:,} more" if items[_MOST_NAMED:] else shown


def warn_of(unseen: Unseen, domain: Domain) -> None:
    """Warn at the user's own line, with a hint if the commonest label looks like a typo."""
    (column, label), _ = unseen.most_common(1)[0]
    features = (v for v in domain._raw_features if isinstance(v, Discrete) and v.name == column)
    feature, hint = next(features, None), ""
    if feature and isinstance(label, str) and not is_number(label) and feature.find(label) is None:
        hint = did_you_mean(label, feature.values, 0.75)
    level = 1
    while sys._getframe(level - 1).f_globals.get("__name__", "").startswith("satsuma."):
        level += 1
    warnings.warn(in_words(unseen) + hint, stacklevel=level)
