"""What a table looks like at the prompt: its first rows, and a summary of its columns."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data.domain import Domain, kind_of
from satsuma.data.matching import distinct_values
from satsuma.data.rows import Rows, positions
from satsuma.data.variable import Continuous, Discrete, Variable
from satsuma.display import Cell, Figure, Grid, Printable, counted, quoted, shorten_apart
from satsuma.errors import check_choice


def headline(name: str, domain: Domain, rows: Rows) -> str:
    """A table's size, class, metas, weights and groups."""
    parts = [counted(rows.size, "row"), domain.summary()]
    if rows.weights is not None:
        parts.append(f"weighted (total {rows.weights.sum():,.6g})")
    if rows.groups is not None:
        parts.append(counted(len(np.unique(rows.groups)), "group"))
    return f"{name or 'Table'}: {', '.join(parts)}"


class _Lines(Sequence[Any]):
    """A table's rows as a grid's, made only as they are asked for."""

    def __init__(self, columns: list[Variable], rows: Rows) -> None:
        self.columns, self.rows = columns, rows

    def __len__(self) -> int:
        return self.rows.size

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            return self[key : key + 1 or None][0]
        rows = self.rows.choose(positions(key, len(self)))
        columns = [_cells(variable, rows.column(variable)) for variable in self.columns]
        if rows.weights is not None:
            columns.insert(0, [Figure(weight, f"{weight:.4g}") for weight in rows.weights.tolist()])
        return list(zip(map(str, range(len(self))[key]), *columns))


def _cells(variable: Variable, stored: Array) -> list[Cell]:
    if isinstance(variable, Continuous):
        return [
            Figure(x, "?" if x != x else f"{x:.{15 if x % 1 == 0 else 10}g}")
            for x in stored.tolist()
        ]
    texts = variable.labels(stored) if isinstance(variable, Discrete) else stored
    return ["?" if text is None else text for text in texts]


def rows_grid(name: str, domain: Domain, rows: Rows) -> Grid:
    """The rows, with metas first and the class last."""
    columns = [*domain.metas, *domain]
    header = ["", *([] if rows.weights is None else ["(weight)"]), *(v.name for v in columns)]
    return Grid(headline(name, domain, rows), header, _Lines(columns, rows), most_rows=6)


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
            [n, c["role"], c["kind"], c["unknown"], _in_words(c)] for n, c in self.columns.items()
        ]
        notes = [
            f"{quoted(n)} is a meta: {c['why']}" for n, c in self.columns.items() if "why" in c
        ]
        return [Grid(self.title, ["name", "role", "kind", "unknown", "values"], rows, notes, 20)]

    def _exported(self) -> list[Grid]:
        """As printed, but with a column for each figure."""
        numbers = ["mean", "std", "min", "max"]
        rows = [
            [name, c["role"], c["kind"], c["unknown"]]
            + [c.get(number, Figure(np.nan, "")) for number in numbers]
            + ["" if "mean" in c else _in_words(c), c.get("why", "")]
            for name, c in self.columns.items()
        ]
        return [
            Grid(self.title, ["name", "role", "kind", "unknown", *numbers, "values", "why"], rows)
        ]


def _in_words(column: dict[str, Any]) -> str:
    if "mean" in column:
        return "{mean:.4g} ± {std:.3g}, {min:.4g} to {max:.4g}".format(**column)
    shares = column.get("shares", {})
    common = sorted(shares, key=shares.get, reverse=True)[:3]
    shown = zip(shorten_apart(common, 16), common)
    listed = ", ".join(f"{short}: {shares[label]:.0%}" for short, label in shown)
    return listed if len(shares) <= 3 else f"{len(shares):,} values; {listed}"


def describe(name: str, domain: Domain, rows: Rows) -> Description:
    """See `Table.describe`."""
    columns = {}
    for variable, role in zip(domain.columns, domain._column_roles()):
        columns[variable.name] = {
            "role": role,
            "kind": kind_of(variable),
            **_figures(rows, variable),
        }
        if role == "meta" and variable._reason:
            columns[variable.name]["why"] = variable._reason
    return Description(headline(name, domain, rows), columns)


def _figures(rows: Rows, variable: Variable) -> dict[str, Any]:
    stored, weights = (
        rows.column(variable),
        np.ones(rows.size) if rows.weights is None else rows.weights,
    )
    if isinstance(variable, Continuous):
        known = ~np.isnan(stored)
    else:
        labels, stored = distinct_values(variable, stored)
        known = stored >= 0
    figures: dict[str, Any] = {"unknown": int((~known).sum())}
    used = known & (weights > 0)
    if not used.any():
        return figures
    values, shares = stored[used], weights[used] / weights[used].sum()
    if not isinstance(variable, Continuous):
        return figures | {"shares": dict(zip(labels, np.bincount(values, shares).tolist()))}
    mean = values[0] + shares @ (values - values[0])
    spread = {"mean": mean, "std": np.sqrt(shares @ (values - mean) ** 2)}
    spread |= {"min": values.min(), "max": values.max()}
    return figures | {name: float(number) for name, number in spread.items()}
