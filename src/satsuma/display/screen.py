"""A grid on a screen: aligned text, or HTML."""

import textwrap
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from satsuma.display.grid import Cell, Grid, counted, number_columns, text_of
from satsuma.display.text import CELL_WIDTH, printable, shorten, shorten_apart, width_of

SCREEN_WIDTH = 100
_LONGEST_NOTE = 3 * SCREEN_WIDTH
# Columns that would have to be narrower than this are hidden, not cut.
_NARROWEST_CUT = 24
_GAP = "  "
# A column takes more than two places, so no more than these can be shown.
_MOST_COLUMNS = SCREEN_WIDTH // 2


class _Page(NamedTuple):
    """A grid as text. The first of the `lines` is the header."""

    title: str
    lines: list[list[str]]
    to_the_right: list[bool]
    notes: Sequence[str]


def _whole(grid: Grid) -> _Page:
    """All of a grid."""
    title, *notes = map(printable, (grid.title, *grid.notes))
    return _uncut(grid, grid.rows[:])._replace(title=title, notes=notes)


def _uncut(grid: Grid, rows: Sequence[Sequence[Cell]]) -> _Page:
    """Some rows of a grid, with every cell in full."""
    notes = _notes(grid, len(grid.rows) - len(rows), hidden_columns=0)
    rows = [*rows, *grid.footer]
    lines = [[printable(text_of(cell)) for cell in row] for row in (grid.header, *rows)]
    to_the_right = number_columns(len(grid.header), rows)
    return _Page(shorten(grid.title, _LONGEST_NOTE), lines, to_the_right, notes)


def _fitted(grid: Grid) -> _Page:
    """The part that fits on a screen: the first rows, the first columns and the last one."""
    shown_rows = _rows_on_screen(grid)
    columns = list(range(len(grid.header)))
    del columns[_MOST_COLUMNS:-1]  # these could never fit, so their text is not even made
    rows = [[row[at] for at in columns] for row in (grid.header, *shown_rows, *grid.footer)]
    lines = _shortened([[text_of(cell) for cell in row] for row in rows])
    to_the_right = number_columns(len(columns), rows[1:])
    widths = [width + len(_GAP) for width in _column_widths(lines)]
    hidden_columns = 0
    if sum(widths) > SCREEN_WIDTH:
        kept = _leading_columns_that_fit(widths)
        lines = [[*line[:kept], "…", line[-1]] for line in lines]
        to_the_right = [*to_the_right[:kept], True, to_the_right[-1]]
        hidden_columns = len(grid.header) - kept - 1
    notes = _notes(grid, len(grid.rows) - len(shown_rows), hidden_columns)
    return _Page(shorten(grid.title, _LONGEST_NOTE), lines, to_the_right, notes)


def _rows_on_screen(grid: Grid) -> Sequence[Sequence[Cell]]:
    return [grid.rows[at] for at in grid.shown] or grid.rows[: grid.most_rows]


def _column_widths(lines: list[list[str]]) -> list[int]:
    return [max(map(width_of, column)) for column in zip(*lines)]


def _leading_columns_that_fit(widths: list[int]) -> int:
    """How many columns there is room for, before an ellipsis and the last column."""
    room = SCREEN_WIDTH - len(f"…{_GAP}") - widths[-1]
    return sum(end <= room for end in accumulate(widths))


def _shortened(lines: list[list[str]]) -> list[list[str]]:
    """The header and the rows, with the widest columns cut so that all fit, if that can be."""
    needs = _column_widths([[shorten(cell, SCREEN_WIDTH) for cell in line] for line in lines])
    width = _widest_cut(needs)
    header, *rows = lines
    columns = [_shortened_column(cells, width) for cells in zip(*rows)]
    return [shorten_apart(header, width), *map(list, zip(*columns))]


def _widest_cut(needs: list[int]) -> int:
    """The greatest width of a cell at which columns of these full widths fit on a screen.

    If none will do, cells keep their usual width, and `_fitted` hides some columns.
    """
    for width in range(SCREEN_WIDTH, _NARROWEST_CUT, -1):
        if sum(min(need, width) + len(_GAP) for need in needs) <= SCREEN_WIDTH:
            return width
    return CELL_WIDTH


def _shortened_column(cells: Sequence[str], width: int) -> list[str]:
    """Cells that stay distinct, also where they stand at different depths of an outline."""
    if all(shorten(cell, width) == cell for cell in cells):
        return list(cells)
    indents = [_indent(cell)[: width // 2] for cell in cells]
    texts = [cell.removeprefix(indent) for cell, indent in zip(cells, indents)]
    short = shorten_apart(texts, width - max(map(len, indents)))
    return [indent + text for indent, text in zip(indents, short)]


def _indent(cell: str) -> str:
    """The bars and spaces with which a line of an outline begins."""
    return cell.removesuffix(cell.lstrip("| "))


def _notes(grid: Grid, hidden_rows: int, hidden_columns: int) -> list[str]:
    """What the screen leaves out, and then the grid's first notes."""
    hidden = []
    if hidden_rows:
        hidden.append(counted(hidden_rows, "more row"))
    if hidden_columns:
        hidden.append(counted(hidden_columns, "more column"))
    notes = []
    if hidden:
        notes.append(f"… and {' and '.join(hidden)}; {grid.whole}.")
    notes += [shorten(note, _LONGEST_NOTE) for note in grid.notes[: grid.most_notes]]
    if len(grid.notes) > grid.most_notes:
        notes.append(f"… and {len(grid.notes) - grid.most_notes:,} more notes")
    return notes


def as_text(grid: Grid, whole: bool = False) -> str:
    """Aligned plain text: what fits on a screen, or the `whole` grid."""
    page = _whole(grid) if whole else _fitted(grid)
    widths = _column_widths(page.lines)

    def padded(cell: str, width: int, to_the_right: bool) -> str:
        spaces = " " * (width - width_of(cell))
        return spaces + cell if to_the_right else cell + spaces

    body = [_GAP.join(map(padded, line, widths, page.to_the_right)) for line in page.lines]
    title, *notes = (textwrap.fill(text, SCREEN_WIDTH) for text in (page.title, *page.notes))
    return "\n".join(line.rstrip() for line in (title, *body, *notes) if line.strip())


def as_html(grid: Grid) -> str:
    """HTML in which all text is escaped, and closed to MathJax."""
    from html import escape

    page = _uncut(grid, _rows_on_screen(grid)) if grid.whole_cells else _fitted(grid)
    wrapping = "pre-wrap" if grid.whole_cells else "pre"
    sides = ["right" if to_the_right else "left" for to_the_right in page.to_the_right]
    styles = [f"padding:0 0.5em;white-space:{wrapping};text-align:{side}" for side in sides]

    def line(tag: str, cells: Sequence[str]) -> str:
        marked = (f'<{tag} style="{x}">{escape(cell)}</{tag}>' for x, cell in zip(styles, cells))
        return f"<tr>{''.join(marked)}</tr>"

    header, *rows = page.lines
    parts = [f"<p><b>{escape(page.title)}</b></p>"]
    if header:
        body = "".join(line("td", row) for row in rows)
        parts.append(f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>")
    parts += [f"<p>{escape(note)}</p>" for note in page.notes]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
