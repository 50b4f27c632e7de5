"""Storage: columns of one element type lie together in a block, one column to a line."""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array, read_only
from satsuma.data.variable import Variable, Variables

_NOWHERE = (-1, 0)


def note_on(name: str, kind: str) -> str:
    """The name of a column that is in no domain, and is copied and hidden with another."""
    return f"{name}\0{kind}"


def by_storage(variables: Iterable[Variable]) -> dict[type, list[Variable]]:
    """The variables that share each block."""
    groups: dict[type, list[Variable]] = {}
    for variable in variables:
        groups.setdefault(variable._storage, []).append(variable)
    return groups


class Cells:
    """The values of a table, by the names of its columns. One that is not stored is unknown."""

    def __init__(
        self,
        names: list[list[str]],
        blocks: list[Array],
        size: int,
        places: dict[str, tuple[int, int]] | None = None,
    ) -> None:
        """Take over blocks that nobody else will write to, with the name of each line."""
        self.names, self.blocks, self.size = names, list(map(read_only, blocks)), size
        #: By name, a column's block and line.
        self.places = places or {
            name: (block, line)
            for block, lines in enumerate(names)
            for line, name in enumerate(lines)
            if name
        }
        self._without: tuple[frozenset[str], Cells] | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return Cells, (self.names, self.blocks, self.size)

    @classmethod
    def from_blocks(cls, parts: Iterable[tuple[Sequence[Variable], Array]], size: int) -> Cells:
        """Cells from pairs of variables and their block."""
        pairs = list(parts)
        names = [[variable.name for variable in group] for group, _ in pairs]
        return cls(names, [block for _, block in pairs], size)

    @classmethod
    def from_columns(
        cls, variables: Sequence[Variable], columns: Sequence[ArrayLike], size: int
    ) -> Cells:
        """Copy columns that are already in stored form."""
        named = {variable.name: column for variable, column in zip(variables, columns)}
        parts: Iterable[tuple[list[Variable], Array]] = (
            (group, np.array([named[v.name] for v in group], dtype=storage))
            for storage, group in by_storage(variables).items()
        )
        return cls.from_blocks(parts, size)

    @property
    def nbytes(self) -> int:
        """The memory that the blocks take."""
        return sum(block.nbytes for block in self.blocks)

    @cached_property
    def noted(self) -> dict[str, list[Variable]]:
        """By name, the notes on the columns that have any."""
        noted: dict[str, list[Variable]] = {}
        for name in self.places:
            if "\0" in name:
                noted.setdefault(name.partition("\0")[0], []).append(Variable(name))
        return noted

    def notes(self, names: Container[str]) -> list[Variable]:
        """The notes on these columns."""
        return [note for name, notes in self.noted.items() if name in names for note in notes]

    def without(self, hidden: frozenset[str]) -> Cells:
        """The same cells, with some columns unknown. A model hides the same ones for every row."""
        if self.places.keys().isdisjoint(hidden):
            return self
        latest = self._without
        if latest is None or latest[0] != hidden:
            names, places = [list(lines) for lines in self.names], self.places.copy()
            for name in places.keys() & {*hidden, *(note.name for note in self.notes(hidden))}:
                block, line = places.pop(name)
                names[block][line] = ""
            latest = self._without = hidden, Cells(names, self.blocks, self.size, places)
        return latest[1]

    def with_column(self, variable: Variable, stored: Array) -> Cells:
        """The same cells with one more column, or with one replaced."""
        cells = self.without(frozenset([variable.name]))
        places = cells.places | {variable.name: (len(cells.blocks), 0)}
        return Cells(
            [*cells.names, [variable.name]], [*cells.blocks, stored[None]], self.size, places
        )

    def column(self, variable: Variable, rows: slice | Array) -> Array:
        """Some rows of one column."""
        if variable.name not in self.places:
            return np.broadcast_to(np.array(variable.unknown, variable._storage), self.size)[rows]
        block, line = self.places[variable.name]
        column: Array = self.blocks[block][line][rows]
        return column

    def block(self, variables: Sequence[Variable], rows: slice | Array) -> Array:
        """Some rows of one or more columns, as columns by rows; a view where that is possible."""
        names = (
            variables._names if isinstance(variables, Variables) else [x.name for x in variables]
        )
        at, first = self.places.get(names[0], _NOWHERE)
        if at >= 0 and self.names[at][first : first + len(names)] == names:
            run = self.blocks[at][first : first + len(names)]
            return run[:, rows] if isinstance(rows, slice) else run.take(rows, axis=1)
        blocks, lines = zip(*[self.places.get(name, _NOWHERE) for name in names])
        if at < 0 or blocks.count(at) < len(blocks):
            return np.array([self.column(variable, rows) for variable in variables])
        if isinstance(rows, slice):
            return self.blocks[at][:, rows][list(lines)]
        block: Array = self.blocks[at][np.array(lines)[:, None], rows]
        return block

    def copy(self, variables: Sequence[Variable], rows: slice | Array, size: int) -> Cells:
        """Cells that hold only these columns and rows."""
        groups: dict[int, list[Variable]] = {}
        for variable in [*variables, *self.notes({x.name for x in variables})]:
            if variable.name in self.places:
                groups.setdefault(self.places[variable.name][0], []).append(variable)
        return Cells.from_blocks(((x, self.block(x, rows)) for x in groups.values()), size)
