"""Storage: columns of one element type lie together in a block, which is columns by rows.

In *stored form* a number is a float, a label is its position, and a text is a `str`. Unknown is
NaN, -1 and None. A *note* is a further column, which users never see. It keeps what reading or
conversion lost of a column, such as how its cells were spelled.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array, read_only
from satsuma.data.variable import Variable, Variables

# The place of a column that is not stored.
_NOWHERE = (-1, 0)
# Between a column's name and the kind of a note on it. No user's name has this character.
_NOTE_MARK = "\0"
# In place of the name of a hidden column, whose cells stay in their block.
_HIDDEN = ""


def note_on(name: str, kind: str) -> str:
    """The name of a column that is in no domain, and is copied and hidden with another."""
    return f"{name}{_NOTE_MARK}{kind}"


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
        """Take over blocks that nobody else will write to, with the names of their columns."""
        self.names = names
        self.blocks = list(map(read_only, blocks))
        self.size = size
        #: By name, a column's block, and its position in that block.
        self.places = places or {
            name: (block, position)
            for block, in_block in enumerate(names)
            for position, name in enumerate(in_block)
            if name != _HIDDEN
        }
        self._latest_hiding: tuple[frozenset[str], Cells] | None = None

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
            column, mark, _ = name.partition(_NOTE_MARK)
            if mark:
                noted.setdefault(column, []).append(Variable(name))
        return noted

    def notes(self, names: Container[str]) -> list[Variable]:
        """The notes on these columns."""
        return [note for name, notes in self.noted.items() if name in names for note in notes]

    def without(self, hidden: frozenset[str]) -> Cells:
        """The same cells, with some columns unknown. A model hides the same ones for every row."""
        if self.places.keys().isdisjoint(hidden):
            return self
        latest = self._latest_hiding
        if latest is None or latest[0] != hidden:
            latest = hidden, self._hiding(hidden)
            self._latest_hiding = latest
        return latest[1]

    def _hiding(self, hidden: frozenset[str]) -> Cells:
        names = [list(in_block) for in_block in self.names]
        places = self.places.copy()
        notes = [note.name for note in self.notes(hidden)]
        for name in places.keys() & {*hidden, *notes}:
            block, position = places.pop(name)
            names[block][position] = _HIDDEN
        return Cells(names, self.blocks, self.size, places)

    def with_column(self, variable: Variable, stored: Array) -> Cells:
        """The same cells with one more column, or with one replaced."""
        cells = self.without(frozenset([variable.name]))
        names = [*cells.names, [variable.name]]
        blocks = [*cells.blocks, stored[None]]
        places = cells.places | {variable.name: (len(cells.blocks), 0)}
        return Cells(names, blocks, self.size, places)

    def column(self, variable: Variable, rows: slice | Array) -> Array:
        """Some rows of one column."""
        if variable.name not in self.places:
            unknown: Array = np.array(variable.unknown, variable._storage)
            return np.broadcast_to(unknown, self.size)[rows]
        block, position = self.places[variable.name]
        column: Array = self.blocks[block][position][rows]
        return column

    def block(self, variables: Sequence[Variable], rows: slice | Array) -> Array:
        """Some rows of one or more columns, as columns by rows; a view where that is possible."""
        if isinstance(variables, Variables):
            names = variables._names
        else:
            names = [variable.name for variable in variables]
        block, first = self.places.get(names[0], _NOWHERE)
        neighbours = slice(first, first + len(names))
        lie_side_by_side = block >= 0 and self.names[block][neighbours] == names
        if lie_side_by_side:
            columns = self.blocks[block][neighbours]
            return columns[:, rows] if isinstance(rows, slice) else columns.take(rows, axis=1)
        blocks, positions = zip(*[self.places.get(name, _NOWHERE) for name in names])
        are_in_one_block = block >= 0 and blocks.count(block) == len(blocks)
        if not are_in_one_block:
            return np.array([self.column(variable, rows) for variable in variables])
        if isinstance(rows, slice):
            return self.blocks[block][:, rows][list(positions)]
        cells: Array = self.blocks[block][np.array(positions)[:, None], rows]
        return cells

    def copy(self, variables: Sequence[Variable], rows: slice | Array, size: int) -> Cells:
        """Cells that hold only these columns and rows."""
        notes = self.notes({variable.name for variable in variables})
        by_block: dict[int, list[Variable]] = {}
        for variable in [*variables, *notes]:
            if variable.name in self.places:
                block, _ = self.places[variable.name]
                by_block.setdefault(block, []).append(variable)
        parts = [(group, self.block(group, rows)) for group in by_block.values()]
        return Cells.from_blocks(parts, size)
