"""Rows as a model may see them: in its domain, and without their class and weights."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from enum import Enum
from typing import TypeAlias

import numpy as np

from satsuma.data import matching
from satsuma.data.conversion import Converter
from satsuma.data.domain import Domain
from satsuma.data.edits import refuse_raw_for_replaced
from satsuma.data.matching import WORDS
from satsuma.data.rows import Rows
from satsuma.data.variable import Discrete, Variable
from satsuma.labels import label_of

#: The number of rows with each (column, label) that a model was not trained on. For a number
#: that is far out, what the model did with it stands in the label's place.
Unseen: TypeAlias = Counter[tuple[str, str | Enum]]


class ForPrediction:
    """The conversion of rows for a model, as far as it follows from the two domains alone."""

    @staticmethod
    def between(source: Domain, target: Domain) -> ForPrediction:
        """The conversion, worked out once. It holds `source`, so that its id stays its own."""
        return target._remember(id(source), ForPrediction, source, target)

    def __init__(self, source: Domain, target: Domain) -> None:
        self.source = source
        self.target = target
        if source is not target:
            refuse_raw_for_replaced(source, target._raw_features)
        metas = [meta for meta in target.metas if meta.derivation or source.find(meta.name)]
        #: Whether the source has every column as it is needed.
        self.is_selection = source is target or source._has_all(target.features + metas)
        # Cells may hold more columns than their domain, and a meta must not be read from those.
        absent_metas = {meta.name for meta in target.metas if meta not in metas}
        self._withheld = _giving_the_class_away(source, target)
        self.hidden = self._withheld | absent_metas
        self._suspects: tuple[object, list[tuple[Discrete, Variable]]] | None = None

    def suspects(self, absent: Collection[str]) -> list[tuple[Discrete, Variable]]:
        """The raw features, with their columns, that have other labels there or `absent` ones."""
        if self._suspects is None or self._suspects[0] is not absent:
            pairs = []
            for feature in self.target._raw_features:
                column = self.source.find(feature.name)
                if not isinstance(feature, Discrete) or column is None or column.derivation:
                    continue
                if column != feature or feature.name in absent:
                    pairs.append((feature, column))
            self._suspects = absent, pairs
        return self._suspects[1]

    def __call__(self, rows: Rows, undefined: dict[str, int] | None = None) -> Rows:
        """The rows without their class and weights. A meta that they cannot give is unknown.

        `undefined` is filled with the number of rows in which each formula had no value.
        """
        cells = rows.cells.without(self.hidden)
        if cells is not rows.cells or rows.weights is not None:
            rows = Rows(cells, None, rows.grouping, rows.index, guess=rows.guess)
        if self.is_selection:
            return rows
        converter = Converter(rows, self.source, self._withheld)
        converted = converter.convert(self.target.features, self.target.metas)
        if undefined is not None:
            undefined.update(converter.undefined)
        return converted


def _giving_the_class_away(source: Domain, target: Domain) -> frozenset[str]:
    """The columns that hold the target's class in any role, or that were computed from it."""
    class_var = target.class_var
    if class_var is None:
        return frozenset()
    hidden = {class_var.name}
    in_source = source.find(class_var.name)
    if in_source is not None and in_source.name not in target:
        hidden.add(in_source.name)
    if class_var.derivation:
        read_by_features = {feature.name for feature in target._raw_features}
        hidden |= {root.name for root in class_var.roots()} - read_by_features
    computed_from_it = [
        column.name
        for column in source._derived
        if any(earlier.name in hidden for earlier in column._lineage())
    ]
    return frozenset([*hidden, *computed_from_it])


def unseen_labels(
    rows: Rows, source: Domain, target: Domain, absent: Mapping[str, Collection[str]]
) -> Unseen:
    """The labels that the target's features do not list, or that are `absent` from training."""
    unseen = Unseen()
    for variable, column in ForPrediction.between(source, target).suspects(absent):
        values, positions = matching.as_written(rows, column)
        counts = np.bincount(positions + 1)[1:]  # without the unknown cells
        never_in_training = set(absent.get(variable.name, ()))
        for value, count in zip(values, counts.tolist()):
            at = matching.position_of(variable, value)
            is_new = at < 0 and value not in WORDS  # NA and its like are unknown, not new
            if is_new or (at >= 0 and variable.values[at] in never_in_training):
                unseen[variable.name, label_of(value)] += count
    return unseen
