"""Conversion of rows from one domain to another."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from enum import Enum
from typing import TypeAlias

import numpy as np

from satsuma.arrays import Array
from satsuma.data.building import store, stored_block
from satsuma.data.cells import UNLISTED, WORDS, Cells, causes_of, spellings_of
from satsuma.data.domain import Domain
from satsuma.data.rows import Rows
from satsuma.data.variable import (
    Continuous,
    Derivation,
    Discrete,
    Output,
    Variable,
    same_derivation,
    sources_of,
)
from satsuma.errors import DataError, did_you_mean, listing
from satsuma.labels import CODE, is_number, label_key, label_of

#: The number of rows with each (column, label) that a model was not trained on. For a number
#: that is far out, what the model did with it stands in the label's place.
Unseen: TypeAlias = Counter[tuple[str, str | Enum]]

# In fewer known cells than this, labels that are all new may be chance rather than a mix-up.
SUSPICIOUS_CELLS = 5


class _Missing(DataError):
    """The rows lack the columns named in `args`."""


def as_floats(variable: Variable, stored: Array) -> Array:
    """A stored column as users see it in `X`: NaN for an unknown value index."""
    return np.where(stored < 0, np.nan, stored) if isinstance(variable, Discrete) else stored


def distinct_values(variable: Variable, stored: Array) -> tuple[list[float | str], Array]:
    """The labels, numbers or texts that occur, and each row's position in them (-1: unknown)."""
    if stored.dtype == object:
        texts = stored.tolist()
        places = {text: at for at, text in enumerate(dict.fromkeys(filter(None, texts)))}
        return list(places), np.array([places.get(text, -1) for text in texts], dtype=np.intp)
    known = stored >= 0 if isinstance(variable, Discrete) else ~np.isnan(stored)
    inverse = np.full(len(stored), -1)
    distinct, inverse[known] = np.unique(stored[known], return_inverse=True)
    if isinstance(variable, Discrete):
        return [variable.values[at] for at in distinct.tolist()], inverse
    return distinct.tolist(), inverse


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
            rows = Rows(cells, None, rows.groups, rows.index)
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
    derived = (v.name for v in source._derived if any(x.name in hidden for x in v.lineage()))
    return frozenset([*hidden, *derived])


def unseen_labels(
    rows: Rows, source: Domain, target: Domain, absent: Mapping[str, Collection[str]]
) -> Unseen:
    """The labels that the target's features do not list, or that are `absent` from training."""
    unseen = Unseen()
    for variable, column in ForPrediction.between(source, target).suspects(absent):
        values, inverse = _as_written(rows, column, variable)
        never = set(absent.get(variable.name, ()))
        for value, count in zip(values, np.bincount(inverse + 1)[1:].tolist()):
            at = _position(variable, value)
            if (value not in WORDS) if at < 0 else (variable.values[at] in never):
                unseen[variable.name, label_of(value)] += count
    return unseen


def _spelling_matters(variable: Discrete, values: list[str | float], unmatched: bool) -> bool:
    """Whether the labels are lost when they are read as numbers, as 1.1 and 1.10, 007 or 1,5."""
    numbers = [label_key(label) for label in variable.values if is_number(label)]
    with_commas = any("," in x and is_number(x.replace(",", ".")) for x in variable.values)
    codes = {float(label) for label in variable.values if re.fullmatch(CODE, label)}
    is_lost = len(set(numbers)) < len(numbers) or not codes.isdisjoint(values)
    return is_lost or (unmatched and with_commas)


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
        kept = self.rows.cells.notes(x for x in columns if x in self.source)
        columns |= {note: self.rows.column(note) for note in kept} | self.causes
        return self.rows.on(
            Cells.from_columns(list(columns), list(columns.values()), self.rows.size)
        )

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
        stored = self.rows.column(source)
        if isinstance(source, Continuous) and isinstance(variable, Continuous):
            return stored
        values, inverse = _as_written(self.rows, source, variable)
        if isinstance(variable, Discrete):
            recoded = _positions(variable, source, values, inverse, every_label)
        else:
            recoded = [store(variable, value) for value in values]
        column: Array = np.array([*recoded, variable.unknown], variable.storage)[inverse]
        if isinstance(variable, Discrete):
            # A word such as NA is a label where the variable lists it, and else unknown.
            causes = np.array([*(WORDS.get(str(x), UNLISTED) for x in values), -1])[inverse]
            causes = np.where(inverse < 0, self.rows.column(causes_of(source.name)), causes)
            listed = np.array([-1, *(_position(variable, word) for word in WORDS), -1])
            column = np.where(column < 0, listed[causes], column).astype(variable.storage)
            causes[column >= 0] = -1
            if (causes >= 0).any():
                self.causes[causes_of(variable.name)] = causes
        return column


def _as_written(rows: Rows, source: Variable, to: Variable) -> tuple[list[str | float], Array]:
    """`distinct_values`; but if labels or texts are wanted, numbers as their file spelled them."""
    spellings = spellings_of(source.name)
    if spellings.name in rows.cells.places and not isinstance(to, Continuous):
        source = spellings
    return distinct_values(source, rows.column(source))


def _position(variable: Discrete, value: object) -> int:
    """The place of a value among the labels, or -1. NA is not the label Na."""
    at = variable.find(value) if value != "NA" or value in variable.values else None
    return -1 if at is None else at


def _positions(
    variable: Discrete,
    source: Variable,
    values: list[float | str],
    inverse: Array,
    every_label: bool,
) -> list[int]:
    """Where a column's values are among the variable's labels, unless they look mixed up."""
    positions = [_position(variable, value) for value in values]
    are_numbers = values and isinstance(values[0], float)
    if are_numbers and _spelling_matters(variable, values, -1 in positions):
        raise DataError(
            f"Column {source.name!r} was read as numbers, which lost the spelling of "
            f"{listing(variable.values)}. Pass types={{{source.name!r}: 'discrete'}}."
        )
    is_telling = np.array([*(value not in WORDS for value in values), False])
    # Variables that share a label use one coding, whichever rows happen to be here.
    is_mixed_up = (
        variable.values
        and max(positions, default=0) < 0
        and is_telling[inverse].sum() >= SUSPICIOUS_CELLS
        and all(variable.find(label) is None for label in getattr(source, "values", ()))
    )
    if is_mixed_up or (every_label and -1 in positions):
        raise DataError(
            f"No value of column {source.name!r} can be matched: it holds "
            f"{listing([label_of(value) for value in values])}, and "
            f"{listing(variable.values)} were expected. Recode the column."
        )
    return positions
