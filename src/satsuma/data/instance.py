"""One row."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from satsuma.data.domain import Domain
from satsuma.data.value import Value
from satsuma.data.variable import Discrete, Variable
from satsuma.display import shorten

if TYPE_CHECKING:
    from satsuma.data.table import Table


class Instance:
    """A row of a table, indexed by a column's name, position or variable.

    `Instance(domain, values)` makes one from a list, or converts another row.
    """

    __slots__ = ("_table",)
    _table: Table

    def __init__(self, domain: Domain, values: Sequence[Any] | Instance) -> None:
        from satsuma.data.table import Table

        self._table = Table(domain, values._table if isinstance(values, Instance) else [values])

    @classmethod
    def _of(cls, table: Table) -> Instance:
        instance = object.__new__(cls)
        instance._table = table
        return instance

    @property
    def domain(self) -> Domain:
        """The row's variables."""
        return self._table.domain

    @property
    def weight(self) -> float:
        """The row's weight in its table."""
        return float(self._table.weights[0])

    def as_table(self) -> Table:
        """A table of this row alone."""
        return self._table

    def get_class(self) -> Value:
        """The value of the class."""
        return self[self.domain.require_class()]

    def __getitem__(self, key: int | str | Variable) -> Value:
        if isinstance(key, Variable) and key not in self.domain:
            return Instance(Domain([], None, [key]), self)[key]
        variable = self.domain[key]
        stored = self._table.stored(variable)[0]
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
            return shorten(repr("?" if native is None else native))

        variables = list(self.domain)
        cells = [shown(variable) for variable in variables[:30]]
        if len(variables) > 31:
            cells.append(f"… {len(variables) - 31:,} more")
        cells += [shown(variable) for variable in variables[30:][-1:]]
        metas = ", ".join(
            f"{shorten(meta.name)!r}: {shown(meta)}" for meta in self.domain.metas[:5]
        )
        return f"[{', '.join(cells)}]" + (f" {{{metas}}}" if metas else "")
