"""The weight of the rows with each pair of values."""

import attrs
import numpy as np
from numpy.typing import DTypeLike

from satsuma.arrays import Array, read_only
from satsuma.data.matching import distinct_values
from satsuma.data.rows import Rows
from satsuma.data.variable import Discrete, Variable
from satsuma.display import Cell, Figure, Grid, Printable, quoted
from satsuma.errors import DataError
from satsuma.labels import label_of

# A larger table comes from a column of measurements, and nobody could read it.
MOST_CELLS = 1_000_000


@attrs.frozen(eq=False, repr=False)
class Crosstab(Printable):
    """`crosstab["female", "yes"]`, with None or "?" for unknown; or all `counts`."""

    down: Discrete
    across: Discrete
    #: The values of `down` by those of `across`. Unknown, if it occurs, is the last value, "?".
    counts: Array
    weighted: bool

    def __getitem__(self, key: tuple[object, object]) -> float:
        if not isinstance(key, tuple) or len(key) != 2:
            raise TypeError(f"Give a value of {self.down.name!r} and one of {self.across.name!r}.")
        row = _position(self.down, key[0])
        column = _position(self.across, key[1])
        if row is None or column is None:
            return 0.0
        return float(self.counts[row, column])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.counts, dtype=dtype, copy=copy)

    def _grids(self) -> list[Grid]:
        def cell(count: float) -> Cell:
            return Figure(count, f"{count:,.7g}") if self.weighted else int(count)

        rows = [[x, *map(cell, line)] for x, line in zip(self.down.values, self.counts.tolist())]
        what = "Weight" if self.weighted else "Rows"
        title = f"{what} by {quoted(self.down.name)} and {quoted(self.across.name)}"
        return [Grid(title, [self.down.name, *self.across.values], rows)]


def _position(side: Discrete, value: object) -> int | None:
    """Where a value is on one side; None for unknown, if no row is unknown."""
    if value is None or value == "?":
        return side.find("?")
    return side.index(value)


def _side(variable: Variable, stored: Array) -> tuple[Discrete, Array]:
    """The labels of one side, and each row's position in them."""
    if isinstance(variable, Discrete):
        labels = list(variable.values)
        positions = stored.astype(np.intp)
    else:
        values, positions = distinct_values(variable, stored)
        labels = list(map(label_of, values))
    if (positions < 0).any():
        positions = np.where(positions < 0, len(labels), positions)
        # A real label "?" is quoted, to leave that name for unknown.
        labels = ["'?'" if label == "?" else label for label in labels]
        labels.append("?")
    return Discrete(variable.name, labels), positions


def crosstab(rows: Rows, first: Variable, second: Variable) -> Crosstab:
    """See `Table.crosstab`."""
    down, down_positions = _side(first, rows.column(first))
    across, across_positions = _side(second, rows.column(second))
    height = len(down.values)
    width = len(across.values)
    if height * width > MOST_CELLS:
        raise DataError(
            f"{down.name!r} and {across.name!r} have {height:,} and {width:,} values, and a "
            f"crosstab has at most {MOST_CELLS:,} cells. Cut numbers with Discretize()(data)."
        )
    cells = down_positions * width + across_positions
    counts = np.bincount(cells, rows.weights, height * width).reshape(height, width)
    return Crosstab(down, across, read_only(counts.astype(float)), rows.weights is not None)
