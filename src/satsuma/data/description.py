"""What a table looks like at the prompt: its first rows, and a summary of its columns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from satsuma.data.conversion import distinct_values
from satsuma.data.domain import kind_of
from satsuma.data.variable import Continuous, Variable
from satsuma.display import Grid, Printable, counted, shorten
from satsuma.errors import check_choice

if TYPE_CHECKING:
    from satsuma.data.table import Table

_SHOWN_ROWS = 6
_SHOWN_COLUMNS = 40


def headline(table: Table) -> str:
    """The table's size, class, metas, weights and groups."""
    parts = [counted(len(table), "row"), table.domain.summary()]
    if table.explicit_weights is not None:
        parts.append(f"weighted (total {table.weights.sum():,.6g})")
    if table.groups is not None:
        parts.append(counted(len(np.unique(table.groups)), "group"))
    return f"{table.name or 'Table'}: {', '.join(parts)}"


def first_rows(table: Table) -> Grid:
    """The first rows, with metas first and the class last."""
    columns = [*table.domain.metas, *table.domain]
    columns = columns[:_SHOWN_COLUMNS] + columns[_SHOWN_COLUMNS:][-1:]
    weighted = table.explicit_weights is not None

    def cell(value: Any) -> str:
        is_long_fraction = isinstance(value.native(), float) and "." in str(value)
        return f"{value:.10g}" if is_long_fraction else str(value)

    rows = [
        [str(number), *[f"{row.weight:.4g}"] * weighted, *(cell(row[v]) for v in columns)]
        for number, row in enumerate(table[:_SHOWN_ROWS])
    ]
    header = ["", *["(weight)"] * weighted, *(variable.name for variable in columns)]
    hidden = len(table) - _SHOWN_ROWS
    return Grid(headline(table), header, rows, [f"… and {hidden:,} more"] * (hidden > 0))


@attrs.frozen(repr=False)
class Description(Printable):
    """A summary of each column. `description["age"]` is a dict of that column's figures."""

    title: str
    columns: dict[str, dict[str, Any]]

    def __getitem__(self, name: str) -> dict[str, Any]:
        check_choice("column", name, self.columns)
        return self.columns[name]

    def _ipython_key_completions_(self) -> list[str]:
        return list(self.columns)

    def _grids(self) -> list[Grid]:
        rows = [
            [name, c["role"], c["kind"], f"{c['unknown']:,}", _in_words(c)]
            for name, c in self.columns.items()
        ]
        return [Grid(self.title, ["name", "role", "kind", "unknown", "values"], rows, most_rows=20)]


def _in_words(column: dict[str, Any]) -> str:
    if "mean" in column:
        return "{mean:.4g} ± {std:.3g}, {min:.4g} to {max:.4g}".format(**column)
    shares = column.get("shares", {})
    common = sorted(shares, key=shares.get, reverse=True)[:3]
    listed = ", ".join(f"{shorten(label, 16)}: {shares[label]:.0%}" for label in common)
    return listed if len(shares) <= 3 else f"{len(shares):,} values; {listed}"


def describe(table: Table) -> Description:
    """See `Table.describe`."""
    columns = {
        variable.name: {"role": role, "kind": kind_of(variable), **_figures(table, variable)}
        for variable, role in zip(table.domain.columns, table.domain.roles())
    }
    return Description(headline(table), columns)


def _figures(table: Table, variable: Variable) -> dict[str, Any]:
    stored = table.stored(variable)
    if isinstance(variable, Continuous):
        known = ~np.isnan(stored)
    else:
        labels, stored = distinct_values(variable, stored)
        known = stored >= 0
    figures: dict[str, Any] = {"unknown": int((~known).sum())}
    used = known & (table.weights > 0)
    if not used.any():
        return figures
    values, shares = stored[used], table.weights[used] / table.weights[used].sum()
    if not isinstance(variable, Continuous):
        return figures | {"shares": dict(zip(labels, np.bincount(values, shares).tolist()))}
    mean = values[0] + shares @ (values - values[0])
    spread = {"mean": mean, "std": np.sqrt(shares @ (values - mean) ** 2)}
    spread |= {"min": values.min(), "max": values.max()}
    return figures | {name: float(number) for name, number in spread.items()}
