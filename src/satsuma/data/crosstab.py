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
        sides = list(zip((self.down, self.across), ("?" if x is None else x for x in key)))
        places = [side.find(x) if x == "?" else side.index(x) for side, x in sides]
        return 0.0 if None in places else float(self.counts[places[0], places[1]])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self.counts, dtype=dtype, copy=copy)

    def _grids(self) -> list[Grid]:
        def cell(count: float) -> Cell:
            return Figure(count, f"{count:,.7g}") if self.weighted else int(count)

        rows = [[x, *map(cell, line)] for x, line in zip(self.down.values, self.counts.tolist())]
        what = "Weight" if self.weighted else "Rows"
        title = f"{what} by {quoted(self.down.name)} and {quoted(self.across.name)}"
        return [Grid(title, [self.down.name, *self.across.values], rows)]


def _side(variable: Variable, stored: Array) -> tuple[Discrete, Array]:
    """The labels of one side, and each row's position in them."""
    if isinstance(variable, Discrete):
        labels, positions = list(variable.values), stored.astype(np.intp)
    else:
        values, positions = distinct_values(variable, stored)
        labels = list(map(label_of, values))
    if (positions < 0).any():
        positions = np.where(positions < 0, len(labels), positions)
        labels = [*("'?'" if label == "?" else label for label in labels), "?"]
    return Discrete(variable.name, labels), positions


def crosstab(rows: Rows, first: Variable, second: Variable) -> Crosstab:
    """See `Table.crosstab`."""
    (down, a), (across, b) = (_side(v, rows.column(v)) for v in (first, second))
    height, width = len(down.values), len(across.values)
    if height * width > MOST_CELLS:
        raise DataError(
            f"{down.name!r} and {across.name!r} have {height:,} and {width:,} values, and a "
            f"crosstab has at most {MOST_CELLS:,} cells. Cut numbers with Discretize()(data)."
        )
    counts = np.bincount(a * width + b, rows.weights, height * width).reshape(height, width)
    return Crosstab(down, across, read_only(counts.astype(float)), rows.weights is not None)
