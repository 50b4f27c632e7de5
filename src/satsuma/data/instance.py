"""One row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from satsuma.contents import Immutable
from satsuma.data.building import from_lists
from satsuma.data.conversion import convert
from satsuma.data.domain import Domain
from satsuma.data.rows import Rows, checked_groups
from satsuma.data.value import Value
from satsuma.data.variable import Discrete, Variable
from satsuma.display import quoted, shorten


class Instance(Immutable):
    """A row of a table, indexed by a column's name, position or variable.

    `Instance(domain, values)` makes one from a list, or converts another row.
    """

    __slots__ = ("_domain", "_rows")

    def __init__(self, domain: Domain, values: Sequence[object] | Instance) -> None:
        self._domain = domain
        self._rows: Rows
        if isinstance(values, Instance):
            self._rows = convert(values._rows, values.domain, domain)
        else:
            self._rows = Rows(from_lists(domain, [values]))

    @classmethod
    def _of(cls, domain: Domain, rows: Rows) -> Instance:
        instance = object.__new__(cls)
        instance._domain, instance._rows = domain, rows
        return instance

    def __reduce__(self) -> tuple[object, ...]:
        return Instance._of, (self._domain, self._rows.compact(self._domain.columns))

    @property
    def domain(self) -> Domain:
        """The row's variables."""
        return self._domain

    @property
    def weight(self) -> float:
        """The row's weight in its table."""
        return 1.0 if self._rows.weights is None else float(self._rows.weights[0])

    def get_class(self) -> Value:
        """The value of the class."""
        return self[self.domain.require_class()]

    def __getitem__(self, key: int | str | Variable) -> Value:
        if isinstance(key, Variable) and key not in self.domain:
            return Instance(Domain([], None, [key]), self)[key]
        variable = self.domain[key]
        stored = self._rows.column(variable)[0]
        return Value(variable, None if isinstance(variable, Discrete) and stored < 0 else stored)

    def __len__(self) -> int:
        return len(self.domain)

    def __iter__(self) -> Iterator[Value]:
        return map(self.__getitem__, self.domain)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Instance) and self.domain != other.domain:
            return False
        return isinstance(other, Instance | list) and list(self) == list(other)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def _ipython_key_completions_(self) -> list[str]:
        return self.domain._ipython_key_completions_()

    def __repr__(self) -> str:
        def shown(variable: Variable) -> str:
            native = self[variable].native()
            return shorten(quoted("?" if native is None else native))

        variables = list(self.domain)
        cells = [shown(variable) for variable in variables[:30]]
        if len(variables) > 31:
            cells.append(f"… {len(variables) - 31:,} more")
        cells += [shown(variable) for variable in variables[30:][-1:]]
        metas = ", ".join(
            f"{quoted(shorten(meta.name))}: {shown(meta)}" for meta in self.domain.metas[:5]
        )
        return f"[{', '.join(cells)}]" + (f" {{{metas}}}" if metas else "")


def rows_of(domain: Domain, given: Iterable[Any]) -> Rows:
    """Rows from lists of labels and numbers, or from instances, which keep weight and group."""
    if isinstance(given, np.ndarray) and given.dtype != object:
        return Rows(from_lists(domain, given))
    lists, weights, groups, are_counts = [], [], [], False
    for row in given:
        is_instance = isinstance(row, Instance)
        are_counts |= is_instance and row._rows.are_counts
        row = Instance(domain, row) if is_instance else row
        lists.append([row[variable] for variable in domain.columns] if is_instance else row)
        weights.append(row.weight if is_instance else 1.0)
        groups.append(row._rows.groups[0] if is_instance and row._rows.groups is not None else None)
    return Rows(
        from_lists(domain, lists),
        None if set(weights) <= {1} else np.array(weights),
        None if set(groups) <= {None} else checked_groups(groups, len(lists)),
        are_counts=are_counts,
    )
