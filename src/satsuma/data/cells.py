"""Storage: columns of one element type lie together in a block, one column to a line."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from satsuma.data.arrays import Array, read_only
from satsuma.data.variable import Variable


def by_storage(variables: Iterable[Variable]) -> dict[type, list[Variable]]:
    """The variables that share each block."""
    groups: dict[type, list[Variable]] = {}
    for variable in variables:
        groups.setdefault(variable.storage, []).append(variable)
    return groups


class Cells:
    """The values of a table. A column that is not stored reads as unknown."""

    def __init__(self, blocks: list[Array], places: dict[str, tuple[int, int]], size: int) -> None:
        self.blocks = blocks
        self.places = places
        self.size = size

    @classmethod
    def from_blocks(cls, parts: Iterable[tuple[Sequence[Variable], Array]], size: int) -> Cells:
        """Take over blocks that nobody else will write to."""
        blocks: list[Array] = []
        places = {}
        for variables, block in parts:
            places.update({v.name: (len(blocks), line) for line, v in enumerate(variables)})
            blocks.append(read_only(block))
        return cls(blocks, places, size)

    @classmethod
    def from_columns(
        cls, variables: Sequence[Variable], columns: Sequence[Any], size: int
    ) -> Cells:
        """Copy columns that are already in stored form."""
        named = {variable.name: column for variable, column in zip(variables, columns)}
        parts = (
            (group, np.array([named[v.name] for v in group], dtype=storage))
            for storage, group in by_storage(variables).items()
        )
        return cls.from_blocks(parts, size)

    @property
    def nbytes(self) -> int:
        """The memory that the blocks take."""
        return sum(block.nbytes for block in self.blocks)

    def without(self, names: Iterable[str]) -> Cells:
        """The same cells, with some columns unknown."""
        places = self.places.copy()
        for name in names:
            places.pop(name, None)
        return Cells(self.blocks, places, self.size)

    def column(self, variable: Variable, rows: slice | Array) -> Array:
        """Some rows of one column."""
        if variable.name not in self.places:
            return np.broadcast_to(np.array(variable.unknown, variable.storage), self.size)[rows]
        block, line = self.places[variable.name]
        column: Array = self.blocks[block][line][rows]
        return column

    def block(self, variables: Sequence[Variable], rows: slice | Array) -> Array:
        """Some rows of one or more columns, as columns by rows; a view where that is possible."""
        missing = (-1, 0)
        blocks, lines = zip(*[self.places.get(v.name, missing) for v in variables])
        if blocks[0] < 0 or blocks.count(blocks[0]) < len(blocks):
            return np.array([self.column(variable, rows) for variable in variables])
        block: Array = self.blocks[blocks[0]]
        first, end = lines[0], lines[0] + len(lines)
        if lines == tuple(range(first, end)):
            block = block[first:end]
            return block[:, rows] if isinstance(rows, slice) else block.take(rows, axis=1)
        picked = np.array(lines)
        return block[picked, rows] if isinstance(rows, slice) else block[picked[:, None], rows]

    def copy(self, variables: Sequence[Variable], rows: slice | Array, size: int) -> Cells:
        """Cells that hold only these columns and rows."""
        groups = by_storage(variables).values()
        return Cells.from_blocks(((group, self.block(group, rows)) for group in groups), size)
