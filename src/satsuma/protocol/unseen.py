"""Labels that training never saw. Models ignore them, and the user is told once."""

from __future__ import annotations

import sys
import warnings

import numpy as np

from satsuma.data import Discrete, Domain, Table, Unseen
from satsuma.display import counted
from satsuma.errors import did_you_mean
from satsuma.labels import is_number
from satsuma.statistics import Slots

_FIRST_ROWS = 1000
_MOST_NAMED = 5


def absent_labels(train: Table) -> dict[str, tuple[str, ...]]:
    """By raw feature, the labels that it lists but that no row with some weight has."""
    train = train if train._explicit_weights is None else train[train.weights > 0]
    # The first rows hold every label of most features, which then need no further look.
    slots = Slots.of(train.domain)
    is_absent = np.ones(slots.total, dtype=bool)
    is_absent[slots.starts] = False
    for _, found in slots.of_cells(train[:_FIRST_ROWS]):
        is_absent[found] = False
    absent = {}
    for at in np.unique(np.searchsorted(slots.starts, np.flatnonzero(is_absent)) - 1):
        feature = train.domain.discrete_features[at]
        counts = np.bincount(train._stored(feature).astype(np.intp) + 1, None, slots.sizes[at])[1:]
        if feature.derivation is None and not counts.all():
            absent[feature.name] = tuple(feature.labels(np.flatnonzero(counts == 0)))
    return absent


def in_words(unseen: Unseen) -> str:
    """One sentence with the columns, the labels and their numbers of rows."""
    by_column: dict[str, list[str]] = {}
    for (column, label), count in unseen.most_common():
        by_column.setdefault(column, []).append(f"{label!r:.40} ({counted(count, 'row')})")
    columns = [f"{name!r:.40}: {_some(labels, ', ')}" for name, labels in by_column.items()]
    return f"Labels that training never saw were ignored. {_some(columns, '; ')}."


def _some(items: list[str], separator: str) -> str:
    shown = separator.join(items[:_MOST_NAMED])
    return f"{shown} and {len(items) - _MOST_NAMED:,} more" if items[_MOST_NAMED:] else shown


def warn_of(unseen: Unseen, domain: Domain) -> None:
    """Warn at the user's own line, with a hint if the commonest label looks like a typo."""
    (column, label), _ = unseen.most_common(1)[0]
    features = (v for v in domain._raw_features if isinstance(v, Discrete) and v.name == column)
    feature, hint = next(features, None), ""
    if feature and not is_number(label) and feature.find(label) is None:
        hint = did_you_mean(label, feature.values, 0.75)
    level = 1
    while sys._getframe(level - 1).f_globals.get("__name__", "").startswith("satsuma."):
        level += 1
    warnings.warn(in_words(unseen) + hint, stacklevel=level)
