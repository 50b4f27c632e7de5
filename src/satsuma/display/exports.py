"""A whole grid for another tool: pandas, Markdown or LaTeX."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from satsuma.display.grid import Cell, Figure, Grid, number_columns, text_of
from satsuma.display.tex import CYRILLIC_MACRO, as_tex
from satsuma.display.text import printable
from satsuma.errors import check_number

if TYPE_CHECKING:
    import pandas


def as_frame(grid: Grid) -> pandas.DataFrame:
    """The rows, indexed by the first column. A spread gets a column of its own."""
    import pandas

    rows, names = grid.rows[:], []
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
    return pandas.DataFrame(dict(enumerate(columns[1:])), index).set_axis(names[1:], axis=1)


def _one_line(text: str) -> str:
    return printable(re.sub(r"\s+", " ", text, flags=re.ASCII).strip(" "))


def _marked_up(
    grid: Grid, digits: int | None, escape: Callable[[str], str], bold: str
) -> tuple[list[list[str]], list[bool]]:
    """The header, the rows and the footer as escaped text, and which columns hold numbers."""
    if digits is not None:
        check_number("digits", digits, 0)

    def marked(cell: Cell) -> str:
        text = escape(_one_line(text_of(cell, digits)))
        return bold % text if isinstance(cell, Figure) and cell.bold else text

    rows = [*grid.rows[:], *grid.footer]
    lines = [[marked(cell) for cell in row] for row in (grid.header, *rows)]
    return lines, number_columns(len(grid.header), rows)


def as_markdown(grid: Grid, digits: int | None = None) -> str:
    """A Markdown table."""

    def escape(text: str) -> str:
        text = re.sub(r"([\\`*_\[\]|$~])", r"\\\1", text)
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    (header, *rows), numbers = _marked_up(grid, digits, escape, "**%s**")
    rule = ["--:" if is_number else ":--" for is_number in numbers]
    table = "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *rows))
    return f"{table}\n\n{escape(_one_line(grid.caption))}" if grid.caption else table


def as_latex(grid: Grid, digits: int | None = None) -> str:
    """A LaTeX tabular with the rules of the booktabs package."""
    lines, numbers = _marked_up(grid, digits, as_tex, r"\textbf{%s}")
    header, *rows = (" & ".join(line) + r" \\" for line in lines)
    if grid.footer:
        rows.insert(len(grid.rows), r"\midrule")
    columns = "".join("r" if is_number else "l" for is_number in numbers)
    top = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule"]
    table = "\n".join([*top, *rows, r"\bottomrule", r"\end{tabular}"])
    if grid.caption:
        table += "\n" + rf"\par\smallskip{{\footnotesize {as_tex(_one_line(grid.caption))}\par}}"
    return CYRILLIC_MACRO + table if r"\incyrillic{" in table else table
