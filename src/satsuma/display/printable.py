"""The base of everything that prints as grids."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satsuma.display.grid import Figure, Grid
from satsuma.display.screen import as_html, as_text

if TYPE_CHECKING:
    import pandas


def _as_frame(grid: Grid) -> pandas.DataFrame:
    """The rows, indexed by the first column. A spread gets a column of its own."""
    import pandas

    rows = grid.rows[:]
    names = []
    columns: list[Sequence[str | float | None]] = []
    for at, name in enumerate(grid.header):
        cells = [row[at] for row in rows]
        names.append(name)
        columns.append([cell.value if isinstance(cell, Figure) else cell for cell in cells])
        spreads = [getattr(cell, "spread", None) for cell in cells]
        if any(spread is not None for spread in spreads):
            names.append(f"{name} ±")
            columns.append(spreads)
    index = pandas.Index(columns[0], name=names[0] or None)
    # The columns are numbered at first, because two may have one name.
    frame = pandas.DataFrame(dict(enumerate(columns[1:])), index)
    return frame.set_axis(names[1:], axis=1)


class Printable:
    """Gives a class its text, its HTML and its exports from one description, `_grids`."""

    def _grids(self) -> list[Grid]:
        """What is shown, from top to bottom."""
        raise NotImplementedError

    def _exported(self) -> list[Grid]:
        """The grids that hold a table."""
        if tables := [grid for grid in self._grids() if grid.header]:
            return tables
        raise TypeError(f"This {type(self).__name__} prints no table, so there is none to export.")

    def __repr__(self) -> str:
        return "\n\n".join(map(as_text, self._grids()))

    def _repr_html_(self) -> str:
        return "".join(map(as_html, self._grids()))

    def to_pandas(self) -> pandas.DataFrame:
        """Every row, with numbers as numbers. Several tables are stacked under their titles."""
        import pandas

        grids = self._exported()
        frames = [_as_frame(grid) for grid in grids]
        if len(frames) == 1:
            return frames[0]
        return pandas.concat(frames, keys=[grid.title for grid in grids])

    def to_markdown(self, digits: int | None = None) -> str:
        """Every row as a Markdown table, with `digits` decimals if that is given."""
        return "\n\n".join(grid.as_markdown(digits) for grid in self._exported())

    def to_latex(self, digits: int | None = None) -> str:
        """Every row as a LaTeX tabular, which needs the package booktabs."""
        return "\n\n".join(grid.as_latex(digits) for grid in self._exported())
