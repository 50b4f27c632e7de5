"""A table as it would be if some of its columns held other values."""

from collections.abc import Mapping

from satsuma.arrays import Array
from satsuma.data import Table, Variable


def with_values(data: Table, columns: Mapping[Variable, Array]) -> Table:
    """The same variables and rows, with these columns replaced. They are in stored form."""
    rows = data._rows.compact(data.domain.columns)
    cells = rows.cells
    for variable, stored in columns.items():
        cells = cells.with_column(variable, stored)
    return Table._of(data.domain, rows.on(cells), data.name)
