"""Conversion of rows from one domain to another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from enum import Enum
from typing import TypeAlias

import numpy as np

from satsuma.arrays import Array
from satsuma.data import matching
from satsuma.data.building import stored_block
from satsuma.data.cells import Cells
from satsuma.data.domain import Domain
from satsuma.data.matching import UNLISTED, WORDS, causes_of
from satsuma.data.rows import Rows
from satsuma.data.variable import (
    Derivation,
    Discrete,
    Output,
    Variable,
    same_derivation,
    sources_of,
)
from satsuma.errors import DataError, did_you_mean, listing
from satsuma.labels import label_of

#: The number of rows with each (column, label) that a model was not trained on. For a number
#: that is far out, what the model did with it stands in the label's place.
Unseen: TypeAlias = Counter[tuple[str, str | Enum]]


class _Missing(DataError):
    """The rows lack the columns named in `args`."""


def as_floats(variable: Variable, stored: Array) -> Array:
    """A stored column as users see it in `X`: NaN for an unknown value index."""
    return np.where(stored < 0, np.nan, stored) if isinstance(variable, Discrete) else stored


def convert(rows: Rows, source: Domain, target: Domain) -> Rows:
    """Rows of the source domain, with a column for each variable of the target."""
    if target is source or source._has_all(target.columns):
        return rows
    return _Converter(rows, source).convert(target.columns, ())


class ForPrediction:
    """The conversion of rows for a model, as far as it follows from the two domains alone."""

    @staticmethod
    def between(source: Domain, target: Domain) -> ForPrediction:
        """The conversion, worked out once. It holds `source`, so that its id stays its own."""
        return target._remember(id(source), ForPrediction, source, target)

    def __init__(self, source: Domain, target: Domain) -> None:
        self.source, self.target = source, target
        self._suspects: tuple[object, list[tuple[Discrete, Variable]]] | None = None
        self.hidden = _giving_the_class_away(source, target)
        metas = [meta for meta in target.metas if meta.derivation or source.find(meta.name)]
        needed = target.features + metas
        self.is_selection = source is target or source._has_all(needed)
        # Cells may hold more columns than their domain, and a meta must not be read from those.
        self.hidden |= {meta.name for meta in target.metas if meta not in metas}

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

    def __call__(self, rows: Rows) -> Rows:
        """The rows without their class and weights. A meta that they cannot give is unknown."""
        cells = rows.cells.without(self.hidden)
        if cells is not rows.cells or rows.weights is not None:
            rows = Rows(cells, None, rows.groups, rows.index, guess=rows.guess)
        if self.is_selection:
            return rows
        return _Converter(rows, self.source).convert(self.target.features, self.target.metas)


def _giving_the_class_away(source: Domain, target: Domain) -> frozenset[str]:
    """The columns that hold the target's class in any role, or that were computed from it."""
    if target.class_var is None:
        return frozenset()
    name = target.class_var.name
    hidden = {name}
    if (own := source.find(name)) is not None and own.name not in target:
        hidden.add(own.name)
    if target.class_var.derivation:
        hidden |= {v.name for v in target.class_var.roots() if v not in target._raw_features}
    derived = (v.name for v in source._derived if any(x.name in hidden for x in v._lineage()))
    return frozenset([*hidden, *derived])


def unseen_labels(
    rows: Rows, source: Domain, target: Domain, absent: Mapping[str, Collection[str]]
) -> Unseen:
    """The labels that the target's features do not list, or that are `absent` from training."""
    unseen = Unseen()
    for variable, column in ForPrediction.between(source, target).suspects(absent):
        values, inverse = matching.as_written(rows, column)
        never = set(absent.get(variable.name, ()))
        for value, count in zip(values, np.bincount(inverse + 1)[1:].tolist()):
            at = matching.position_of(variable, value)
            if (value not in WORDS) if at < 0 else (variable.values[at] in never):
                unseen[variable.name, label_of(value)] += count
    return unseen


class _Converter:
    """Finds each column: as it is, or computed from its sources, or by name and label."""

    def __init__(self, rows: Rows, source: Domain) -> None:
        self.rows, self.source = rows, source
        self.columns: dict[Variable, Array] = {}
        self.causes: dict[Variable, Array] = {}
        self.computed: dict[int, Array] = {}

    def convert(self, needed: Collection[Variable], optional: Collection[Variable]) -> Rows:
        missing: dict[str, None] = {}
        columns = {}
        for at, variable in enumerate([*needed, *optional]):
            try:
                columns[variable] = self.column(variable)
            except _Missing as error:
                missing.update(dict.fromkeys(error.args if at < len(needed) else ()))
            except DataError:
                if at < len(needed):
                    raise
        if missing:
            names = [variable.name for variable in self.source.columns]
            unused = set(names) - {variable.name for variable in self.columns}
            raise DataError(
                f"Missing columns: {listing(missing, 200)}. The data has {listing(names)}."
                f"{did_you_mean(next(iter(missing)), sorted(unused))} "
                "Add or rename them; their values may be unknown."
            )
        kept = self.rows.cells.notes({x.name for x in columns if x in self.source})
        notes = {x: self.rows.column(x) for x in kept} | self.causes
        cells = Cells.from_columns(list(columns), list(columns.values()), self.rows.size)
        lines, blocks = [[x.name] for x in notes], [column[None] for column in notes.values()]
        return self.rows.on(Cells(cells.names + lines, cells.blocks + blocks, cells.size))

    def column(self, variable: Variable) -> Array:
        if variable not in self.columns:
            self.columns[variable] = self._find(variable)
        return self.columns[variable]

    def _find(self, variable: Variable) -> Array:
        if variable in self.source:
            return self.rows.column(variable)
        derivation = variable.derivation
        if derivation is None:
            return self._by_name(variable)
        joint = derivation.joint if isinstance(derivation, Output) else derivation
        if id(joint) not in self.computed:
            try:
                sources = [self._source(v, joint) for v in sources_of(joint)]
            except DataError as error:
                # A derived column that went through a file has only its name and labels left.
                try:
                    return self._by_name(variable, every_label=True)
                except DataError:
                    raise error from None
            self.computed[id(joint)] = np.asarray(joint.compute(*sources), dtype=float)
        computed = self.computed[id(joint)]
        if isinstance(derivation, Output) and computed.ndim == 2:
            computed = computed[:, derivation.index : derivation.index + 1].ravel()
        if computed.shape != (self.rows.size,):
            raise DataError(
                f"The derivation of {variable.name!r} must give one value for each row. For "
                "several variables, return rows by columns, and give each derivation.output(i)."
            )
        column: Array = stored_block([variable], computed[:, None], [0])[0]
        return column

    def _source(self, variable: Variable, derivation: Derivation) -> Array:
        column, name = as_floats(variable, self.column(variable)), causes_of(variable.name)
        if getattr(derivation, "_reads_unlisted", False):
            causes = self.causes.get(name, self.rows.column(name))
            column = np.where(causes == UNLISTED, -1.0, column)
        return column

    def _by_name(self, variable: Variable, every_label: bool = False) -> Array:
        source = self.source.find(variable.name)
        if source is None:
            raise _Missing(variable.name)
        own = source.derivation
        if own and not own.keeps_meaning and not same_derivation(own, variable.derivation):
            raise DataError(
                f"Column {source.name!r} was preprocessed in another way than the one needed here. "
                "Pass the raw rows: a model applies its own preprocessing."
            )
        if not isinstance(variable, Discrete):
            return matching.as_numbers_or_texts(self.rows, source, variable)
        column, causes = matching.as_labels(self.rows, source, variable, every_label)
        if (causes >= 0).any():
            self.causes[causes_of(variable.name)] = causes
        return column
