"""A table as it would be if some of its columns held other values."""

from collections.abc import Mapping, Sequence

from satsuma.arrays import Array
from satsuma.data import Domain, Table, Variable


def with_values(data: Table, columns: Mapping[Variable, Array]) -> Table:
    """The same variables and rows, with these columns replaced. They are in stored form."""
    rows = data._rows.compact(data.domain.columns)
    cells = rows.cells
    for variable, stored in columns.items():
        cells = cells.with_column(variable, stored)
    return Table._of(data.domain, rows.on(cells), data.name)


def with_dropped_sources(data: Table) -> Table:
    """The table with its formulas' dropped sources back as metas, if the rows still hold them.

    A table that has `log(weight)` and has dropped `weight` can then still be asked about `weight`.
    """
    domain = data.domain
    roots = {root.name: root for column in domain.columns for root in column.roots()}
    dropped = [root for root in roots.values() if root.name not in domain and _holds(data, root)]
    whole = Domain(domain.features, domain.class_var, [*domain.metas, *dropped])
    return Table._of(whole, data._rows, data.name)


def _holds(data: Table, variable: Variable) -> bool:
    """Whether the rows still store this variable's values."""
    if variable.name not in data._rows.cells.places:
        return False
    # A formula may read labels as numbers, and their stored positions are not those numbers.
    return bool(data.stored(variable).dtype == variable._storage)


def without_dependents(data: Table, sources: Sequence[Variable]) -> Table:
    """The table without what was computed from these columns, so that a model computes it anew."""
    names = {source.name for source in sources}  # a formula may read labels as text or as numbers
    dependents = []
    for column in data.domain.columns:
        is_computed_from_them = any(earlier.name in names for earlier in column._lineage())
        if is_computed_from_them and column.name not in names:
            dependents.append(column)
    return data.drop(dependents)
