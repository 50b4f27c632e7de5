"""Small tables as plain data, which can be simplified and written as code."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import attrs

from satsuma.data import Continuous, Discrete, Domain, Table, Variable


@attrs.frozen
class Case:
    """Rows of labels, numbers and None, with the class last; and their weights."""

    variables: tuple[Variable, ...]
    rows: tuple[tuple[Any, ...], ...]
    weights: tuple[Any, ...]

    def table(self) -> Table:
        """A new table, which shares nothing with any other."""
        return Table(Domain(self.variables), self.rows).with_weights(self.weights)

    def is_usable(self) -> bool:
        """Whether some row can be learned from."""
        return any(row[-1] is not None and weight for row, weight in zip(self.rows, self.weights))

    def with_rows(self, kept: Any) -> Case:
        """The case with these rows, in this order."""
        rows = tuple(self.rows[at] for at in kept)
        return Case(self.variables, rows, tuple(self.weights[at] for at in kept))

    def with_columns(self, kept: Any) -> Case:
        """The case with these features, in this order, and the class."""
        kept = [*kept, -1]
        rows = tuple(tuple(row[at] for at in kept) for row in self.rows)
        return Case(tuple(self.variables[at] for at in kept), rows, self.weights)

    def with_labels(self, change: Any) -> Case:
        """The case with `change(variable)` as the values of each discrete variable."""
        variables = (
            Discrete(v.name, change(v)) if isinstance(v, Discrete) else v for v in self.variables
        )
        return attrs.evolve(self, variables=tuple(variables))

    def simpler(self) -> Iterator[Case]:
        """Cases one step simpler than this one, the largest steps first."""
        yield from map(self.with_columns, _shorter(len(self.variables) - 1))
        yield from map(self.with_rows, _shorter(len(self.rows)))
        for at, weight in enumerate(self.weights):
            for lighter in range(1, min(3, weight or 2)):
                yield attrs.evolve(self, weights=_replaced(self.weights, at, lighter))
        for column, variable in enumerate(self.variables):
            cells = [row[column] for row in self.rows]
            plain: Any = 0.0
            if isinstance(variable, Discrete):
                plain, used = variable.values[0], [x for x in variable.values if x in cells]
                if used and len(used) < len(variable.values):
                    fewer = Discrete(variable.name, used)
                    yield attrs.evolve(self, variables=_replaced(self.variables, column, fewer))
            for at, cell in enumerate(cells):
                simple = (
                    plain if cell is None else cell if isinstance(cell, str) else float(round(cell))
                )
                if simple != cell:
                    row = _replaced(self.rows[at], column, simple)
                    yield attrs.evolve(self, rows=_replaced(self.rows, at, row))

    def code(self) -> str:
        """Python that builds the table as `data`."""
        kinds = sorted({type(v).__name__ for v in self.variables} | {"Domain", "Table"})
        lines = [f"from satsuma import {', '.join(kinds)}", "domain = Domain(["]
        lines += [f"    {variable!r}," for variable in self.variables]
        lines += ["])", "data = Table(domain, [", *(f"    {list(row)!r}," for row in self.rows)]
        weights = f".with_weights({list(self.weights)})" if set(self.weights) != {1} else ""
        return "\n".join([*lines, f"]){weights}"])


def _replaced(items: tuple[Any, ...], at: int, item: Any) -> tuple[Any, ...]:
    return (*items[:at], item, *items[at + 1 :])


def _shorter(count: int) -> Iterator[list[int]]:
    """Positions with a half, a quarter, and so on down to one of them left out; never none."""
    step = count // 2
    while step:
        for start in range(0, count, step):
            yield [*range(start), *range(start + step, count)]
        step //= 2


def variable_for(name: str, labels: int) -> Variable:
    """A discrete variable with so many labels, or a continuous one for 0."""
    return Discrete(name, list("abcd"[:labels])) if labels else Continuous(name)
