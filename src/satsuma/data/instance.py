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

# How much of a wide row is printed. Its last value, which is usually the class, is printed too.
_FIRST_VALUES = 30
_FIRST_METAS = 5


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
        instance._domain = domain
        instance._rows = rows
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
        if isinstance(key, Variable) and key not in self.domain:  # it may be derived from these
            return Instance(Domain([], None, [key]), self)[key]
        variable = self.domain[key]
        stored = self._rows.column(variable)[0]
        if isinstance(variable, Discrete) and stored < 0:
            return Value(variable, None)
        return Value(variable, stored)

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
        cells = [shown(variable) for variable in variables[:_FIRST_VALUES]]
        others = variables[_FIRST_VALUES:]
        if len(others) > 1:
            cells.append(f"… {len(others) - 1:,} more")
        if others:
            cells.append(shown(others[-1]))
        text = f"[{', '.join(cells)}]"
        metas = [f"{quoted(shorten(x.name))}: {shown(x)}" for x in self.domain.metas[:_FIRST_METAS]]
        if metas:
            text += f" {{{', '.join(metas)}}}"
        return text


def rows_of(domain: Domain, given: Iterable[Any]) -> Rows:
    """Rows from lists of labels and numbers, or from instances, which keep weight and group."""
    if isinstance(given, np.ndarray) and given.dtype != object:
        return Rows(from_lists(domain, given))
    rows = list(given)
    cells = from_lists(domain, [_values_of(row, domain) for row in rows])
    weights = [row.weight if isinstance(row, Instance) else 1.0 for row in rows]
    groups = [_group_of(row) for row in rows]
    origins = [row._rows for row in rows if isinstance(row, Instance)]
    guesses = {origin.guess for origin in origins}
    return Rows(
        cells,
        weights=None if set(weights) <= {1} else np.array(weights),
        groups=None if set(groups) <= {None} else checked_groups(groups, len(rows)),
        are_counts=any(origin.are_counts for origin in origins),
        guess=guesses.pop() if len(guesses) == 1 else None,
    )


def _values_of(row: object, domain: Domain) -> object:
    if not isinstance(row, Instance):
        return row
    converted = Instance(domain, row)
    return [converted[variable] for variable in domain.columns]


def _group_of(row: object) -> object:
    if isinstance(row, Instance) and row._rows.groups is not None:
        return row._rows.groups[0]
    return None
