"""What a table looks like at the prompt: its first rows, and a summary of its columns."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data.domain import Domain, kind_of
from satsuma.data.guesses import guessed_metas, remark_on, step_for
from satsuma.data.matching import distinct_values
from satsuma.data.rows import Rows, positions
from satsuma.data.variable import Continuous, Discrete, Variable
from satsuma.display import Cell, Figure, Grid, Printable, counted, quoted, shorten_apart
from satsuma.errors import check_choice, listing

_ROWS_SHOWN = 6
_COLUMNS_SHOWN = 20
_NOTES_SHOWN = 10
_LABELS_SHOWN = 3
_LONGEST_LABEL = 16
_ROLES_IN_WORDS = {"meta": "is a meta:", "class": "is the class:", "feature": "is a feature, but"}


def headline(name: str, domain: Domain, rows: Rows) -> str:
    """A table's size, class, metas, weights and groups."""
    parts = [counted(rows.size, "row"), domain.summary()]
    if rows.weights is not None:
        parts.append(f"weighted (total {rows.weights.sum():,.6g})")
    if rows.grouping is not None:
        groups = counted(len(np.unique(rows.grouping.numbers)), "group")
        if rows.guess and rows.guess.column:
            groups += f" by {quoted(rows.guess.column)}"
        parts.append(groups)
    return f"{name or 'Table'}: {', '.join(parts)}"


class _Lines(Sequence[Any]):
    """A table's rows as a grid's, made only as they are asked for."""

    def __init__(self, columns: list[Variable], rows: Rows) -> None:
        self.columns = columns
        self.rows = rows

    def __len__(self) -> int:
        return self.rows.size

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, slice):
            at = range(len(self))[key]
            return self[at : at + 1][0]
        rows = self.rows.choose(positions(key, len(self)))
        columns = [_cells(variable, rows.column(variable)) for variable in self.columns]
        if rows.weights is not None:
            columns.insert(0, [Figure(weight, f"{weight:.4g}") for weight in rows.weights.tolist()])
        row_numbers = map(str, range(len(self))[key])
        return list(zip(row_numbers, *columns))


def _cells(variable: Variable, stored: Array) -> list[Cell]:
    if isinstance(variable, Continuous):
        return [Figure(number, _number_text(number)) for number in stored.tolist()]
    texts = variable.labels(stored) if isinstance(variable, Discrete) else stored
    return ["?" if text is None else text for text in texts]


def _number_text(number: float) -> str:
    if np.isnan(number):
        return "?"
    if number.is_integer():  # it may be an id, of which every digit matters
        return f"{number:.15g}"
    return f"{number:.10g}"


def rows_grid(name: str, domain: Domain, rows: Rows) -> Grid:
    """The rows, with metas first and the class last."""
    columns = [*domain.metas, *domain]
    names = [variable.name for variable in columns]
    if rows.weights is not None:
        names.insert(0, "(weight)")
    title = headline(name, domain, rows)
    return Grid(title, ["", *names], _Lines(columns, rows), most_rows=_ROWS_SHOWN)


@attrs.frozen(repr=False)
class Description(Printable):
    """A summary of each column. `description["age"]` is a dict of that column's figures."""

    title: str
    columns: dict[str, dict[str, Any]]
    #: What the reader guessed about the table as a whole.
    notes: Sequence[str] = ()

    def __getitem__(self, name: str) -> dict[str, Any]:
        check_choice("column", name, self.columns)
        return self.columns[name]

    def _ipython_key_completions_(self) -> list[str]:
        return list(self.columns)

    def _grids(self) -> list[Grid]:
        header = ["name", "role", "kind", "unknown", "values"]
        rows = [
            [*_first_cells(name, column), _in_words(column)]
            for name, column in self.columns.items()
        ]
        grid = Grid(
            self.title,
            header,
            rows,
            self._notes(),
            most_rows=_COLUMNS_SHOWN,
            shown=self._shown(),
            most_notes=_NOTES_SHOWN,
        )
        return [grid]

    def _notes(self) -> list[str]:
        """The reader's guesses. A screen may cut the last, so those only give a meta's reason."""
        first = list(self.notes)
        last = []
        for name, column in self.columns.items():
            if "why" in column:
                note = f"{quoted(name)} {_ROLES_IN_WORDS[column['role']]} {_why(column)}"
                if column["role"] == "meta" and "step" not in column:
                    last.append(note)
                else:
                    first.append(note)
        merges = [
            f"{quoted(name)}: {_merges(column)}"
            for name, column in self.columns.items()
            if "merged" in column
        ]
        return first + merges + last

    def _shown(self) -> list[int]:
        """The first columns, and the class wherever it is."""
        roles = [column["role"] for column in self.columns.values()]
        shown = list(range(min(len(roles), _COLUMNS_SHOWN)))
        if "class" in roles[_COLUMNS_SHOWN:]:
            shown[-1] = roles.index("class")
        return shown

    def _exported(self) -> list[Grid]:
        """As printed, but with a column for each figure."""
        statistics = ["mean", "std", "min", "max"]
        header = ["name", "role", "kind", "unknown", *statistics, "values", "why"]
        blank = Figure(np.nan, "")
        rows = []
        for name, column in self.columns.items():
            numbers = [column.get(statistic, blank) for statistic in statistics]
            values = "" if "mean" in column else _in_words(column)
            why = "; ".join(filter(None, [_why(column), _merges(column)]))
            rows.append([*_first_cells(name, column), *numbers, values, why])
        return [Grid(self.title, header, rows)]


def _first_cells(name: str, column: dict[str, Any]) -> list[Cell]:
    return [name, column["role"], column["kind"], column["unknown"]]


def _why(column: dict[str, Any]) -> str:
    if "step" in column:
        return f"{column['why']}; the step {column['step']} would use it"
    return str(column.get("why", ""))


def _merges(column: dict[str, Any]) -> str:
    if "merged" not in column:
        return ""
    pairs = [f"{spelling!r:.24} into {label!r:.24}" for spelling, label in column["merged"].items()]
    listed = listing(pairs, _LABELS_SHOWN, quote=str)
    return f"labels that differ only in case or a final period were merged: {listed}"


def _in_words(column: dict[str, Any]) -> str:
    """The mean and the range of numbers, or the commonest labels."""
    if "mean" in column:
        return "{mean:.4g} ± {std:.3g}, {min:.4g} to {max:.4g}".format(**column)
    shares = column.get("shares", {})
    commonest = sorted(shares, key=shares.get, reverse=True)[:_LABELS_SHOWN]
    shown = zip(shorten_apart(commonest, _LONGEST_LABEL), commonest)
    listed = ", ".join(f"{short}: {shares[label]:.0%}" for short, label in shown)
    if len(shares) > _LABELS_SHOWN:
        return f"{len(shares):,} values; {listed}"
    return listed


def describe(name: str, domain: Domain, rows: Rows) -> Description:
    """See `Table.describe`."""
    weights = np.ones(rows.size) if rows.weights is None else rows.weights
    unused = {meta.name for meta in guessed_metas(domain)}
    columns = {}
    for variable, role in zip(domain.columns, domain._column_roles()):
        column: dict[str, Any] = {"role": role, "kind": kind_of(variable)}
        if isinstance(variable, Continuous):
            column |= _summary_of_numbers(rows.column(variable), weights)
        else:
            column |= _summary_of_labels(variable, rows.column(variable), weights)
        if remark := remark_on(variable, role):
            column["why"] = remark
        if variable.name in unused and (step := step_for(variable)):
            column["step"] = step
        if variable._merged:
            column["merged"] = dict(variable._merged)
        columns[variable.name] = column
    notes = rows.guess.notes() if rows.guess else []
    return Description(headline(name, domain, rows), columns, notes)


def _summary_of_numbers(numbers: Array, weights: Array) -> dict[str, Any]:
    is_unknown = np.isnan(numbers)
    summary: dict[str, Any] = {"unknown": int(is_unknown.sum())}
    is_used = ~is_unknown & (weights > 0)
    if not is_used.any():
        return summary
    numbers = numbers[is_used]
    shares = weights[is_used] / weights[is_used].sum()
    # Measured from one of the numbers, the mean of equal ones is exact.
    mean = numbers[0] + shares @ (numbers - numbers[0])
    summary["mean"] = float(mean)
    summary["std"] = float(np.sqrt(shares @ (numbers - mean) ** 2))
    summary["min"] = float(numbers.min())
    summary["max"] = float(numbers.max())
    return summary


def _summary_of_labels(variable: Variable, stored: Array, weights: Array) -> dict[str, Any]:
    labels, inverse = distinct_values(variable, stored)
    is_unknown = inverse < 0
    summary: dict[str, Any] = {"unknown": int(is_unknown.sum())}
    is_used = ~is_unknown & (weights > 0)
    if is_used.any():
        shares = np.bincount(inverse[is_used], weights[is_used] / weights[is_used].sum())
        summary["shares"] = dict(zip(labels, shares.tolist()))
    return summary
