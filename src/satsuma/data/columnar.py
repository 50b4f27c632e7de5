"""The half of `Table` that hands out arrays: its columns, weights and groups."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol, TypeVar

import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data.building import CELLS_AT_ONCE
from satsuma.data.cells import by_storage
from satsuma.data.conversion import as_floats
from satsuma.data.domain import Domain
from satsuma.data.label_array import LabelArray
from satsuma.data.matching import UNLISTED, causes_of
from satsuma.data.rows import Rows
from satsuma.data.scope import current_cache
from satsuma.data.variable import Discrete, Variable

# A row's fold, position, weight and group are cached too, however narrow the table.
_BYTES_BESIDE_A_ROW = 16


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


T = TypeVar("T", bound=_Sized)


def _places_by_storage(domain: Domain) -> list[tuple[tuple[Variable, ...], Array]]:
    """The features that are stored together, with their positions among all."""
    places = {feature.name: at for at, feature in enumerate(domain.features)}
    groups = by_storage(domain.features).values()
    return [(tuple(group), np.array([places[x.name] for x in group])) for group in groups]


class Columnar:
    """A domain and rows, read by columns. Every array that it gives is read-only, or a copy."""

    # A plain attribute, because IPython completes no column names behind a property.
    domain: Domain
    _rows: Rows

    def __len__(self) -> int:
        return self._rows.size

    def stored(self, variable: Variable) -> Array:
        """A column as it is kept: value indices with -1 for unknown, floats, or texts."""
        return self._rows.column(variable)

    def block(self, variables: Sequence[Variable]) -> Array:
        """One or more stored columns, as columns by rows: a read-only view, or a copy."""
        return self._rows.cells.block(variables, self._rows.index)

    def blocks(
        self, variables: Sequence[Variable], least: int = 1
    ) -> Iterator[tuple[slice, Array]]:
        """`block` for a few columns at a time, as (which of `variables`, their block)."""
        step = max(least, CELLS_AT_ONCE // max(1, len(self)))
        if 0 < len(variables) <= step:  # unsliced, `Variables` keep their list of names
            yield slice(0, len(variables)), self.block(variables)
            return
        for start in range(0, len(variables), step):
            which = slice(start, min(start + step, len(variables)))
            yield which, self.block(variables[which])

    def column(self, key: int | str | Variable) -> Array:
        """Labels (None for unknown) for a discrete column; floats for a continuous one."""
        variable = self.domain[key]
        stored = self.stored(variable)
        if isinstance(variable, Discrete):
            return read_only(LabelArray.of(variable, stored))
        return stored

    @cached_property
    def X(self) -> Array:
        """The features as floats, rows by features: value indices if discrete, NaN if unknown."""
        by_feature = np.empty((len(self.domain.features), len(self)))
        for group, places in self.domain._remember("X", _places_by_storage, self.domain):
            for which, block in self.blocks(group):
                by_feature[places[which]] = as_floats(group[0], block)
        return read_only(by_feature).T

    @cached_property
    def y(self) -> Array:
        """The class as floats: value indices if discrete, NaN if unknown."""
        class_var = self.domain.require_class()
        return read_only(as_floats(class_var, self.stored(class_var)))

    @property
    def weights(self) -> Array:
        """The weight of each row; all ones on an unweighted table."""
        weights = self._rows.weights
        return read_only(np.ones(len(self))) if weights is None else weights

    @property
    def explicit_weights(self) -> Array | None:
        """The weights, or None on an unweighted table."""
        return self._rows.weights

    @property
    def groups(self) -> Array | None:
        """The group of each row, or None. Sampling keeps a group's rows together."""
        return self._rows.groups

    @property
    def has_groups(self) -> bool:
        """Whether the rows have groups. It is quicker than reading `groups`."""
        return self._rows.grouping is not None

    @property
    def groups_are_guessed(self) -> bool:
        """Whether the reader took the groups from an id. Such groups never cause a refusal."""
        return self._rows.guess is not None and self.has_groups

    @property
    def unlisted(self) -> dict[str, Array]:
        """By column, a mask of the rows that are unknown because their label is not listed."""
        cells = self._rows.cells
        masks = {}
        for name in cells.noted:
            causes = causes_of(name)
            if name in self.domain._places and causes.name in cells.places:
                masks[name] = self.stored(causes) == UNLISTED
        return masks

    def X_with_unlisted(self) -> Array:
        """A copy of `X` in which an `unlisted` label is -1, so that it is no unknown one."""
        X = np.array(self.X)
        for name, is_unlisted in self.unlisted.items():
            X[is_unlisted, self.domain.features.index(self.domain[name])] = -1
        return X

    @property
    def sampling_units(self) -> Array:
        """For each row, the number of what is sampled as a whole: its group, or else itself."""
        grouping = self._rows.grouping
        return np.arange(len(self)) if grouping is None else grouping.numbers

    @property
    def is_counted(self) -> bool:
        """Whether this is a frequency table, or was made from one."""
        return self._rows.are_counts

    def _usable_rows(self) -> Array:
        """A mask of the rows that can be learned from: a known class and a positive weight."""
        class_var = self.domain.require_class()
        stored = self.stored(class_var)
        is_usable: Array = stored >= 0 if isinstance(class_var, Discrete) else ~np.isnan(stored)
        if self._rows.weights is not None:
            is_usable &= self._rows.weights > 0
        return is_usable

    def _recall(self, key: Hashable) -> Any:
        """What was kept under `key` for these rows and weights, by any choice of columns."""
        cache = current_cache()
        entry = None if cache is None else cache.get((self._rows.key, key))
        return None if entry is None else entry[0]

    def _keep(self, key: Hashable, value: T) -> T:
        """Keep a value for `_recall` until the outermost call ends, if there is room."""
        cache = current_cache()
        if cache is not None:
            cells = self._rows.cells
            table_size = cells.nbytes + _BYTES_BESIDE_A_ROW * cells.size
            cache.put((self._rows.key, key), value, value.nbytes, table_size)
        return value
