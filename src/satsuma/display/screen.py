"""A grid on a screen: aligned text, or HTML."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from satsuma.display.grid import Grid, number_columns, text_of
from satsuma.display.text import CELL_WIDTH, printable, shorten, shorten_apart, width_of

SCREEN_WIDTH = 100
_MOST_NOTES, _NARROWEST_CUT = 5, 24


class _Page(NamedTuple):
    """A grid as text. The first of the `lines` is the header."""

    title: str
    lines: list[list[str]]
    to_the_right: list[bool]
    notes: Sequence[str]


def _whole(grid: Grid) -> _Page:
    rows = [*grid.rows[:], *grid.footer]
    lines = [[printable(text_of(cell)) for cell in row] for row in (grid.header, *rows)]
    title, *notes = map(printable, (grid.title, *grid.notes))
    return _Page(title, lines, number_columns(len(grid.header), rows), notes)


def _column(cells: Sequence[str], width: int) -> list[str]:
    """Cells that stay distinct, also where they stand at different depths of an outline."""
    if all(shorten(cell, width) == cell for cell in cells):
        return list(cells)
    indents = [cell[: len(cell) - len(cell.lstrip("| "))][: width // 2] for cell in cells]
    texts = [cell.removeprefix(indent) for cell, indent in zip(cells, indents)]
    short = shorten_apart(texts, width - max(map(len, indents)))
    return [indent + text for indent, text in zip(indents, short)]


def _shortened(lines: list[list[str]]) -> list[list[str]]:
    """The header and the rows, with the widest columns cut so that all fit, if that can be."""
    needs = [max(width_of(shorten(x, SCREEN_WIDTH)) for x in column) for column in zip(*lines)]
    widths = range(SCREEN_WIDTH, _NARROWEST_CUT, -1)
    fitting = (x for x in widths if sum(min(need, x) + 2 for need in needs) <= SCREEN_WIDTH)
    width = next(fitting, CELL_WIDTH)
    columns = [_column(cells, width) for cells in zip(*lines[1:])]
    return [shorten_apart(lines[0], width), *map(list, zip(*columns))]


def _fitted(grid: Grid) -> _Page:
    """The part that fits on a screen: the first rows, the first columns and the last one."""
    rows = [grid.rows[at] for at in grid.shown] or grid.rows[: grid.most_rows]
    hidden = {"row": len(grid.rows) - len(rows), "column": 0}
    # A column takes at least three places, so no more than these can be shown.
    shown = range(len(grid.header))
    columns = [*shown[: SCREEN_WIDTH // 2], *shown[SCREEN_WIDTH // 2 :][-1:]]
    rows = [[row[at] for at in columns] for row in (grid.header, *rows, *grid.footer)]
    lines = _shortened([[text_of(cell) for cell in row] for row in rows])
    right = number_columns(len(columns), rows[1:])
    widths = [max(map(width_of, column)) + 2 for column in zip(*lines)]
    if sum(widths) > SCREEN_WIDTH:
        kept, used = 0, widths[-1] + 3
        while used + widths[kept] <= SCREEN_WIDTH:
            used, kept = used + widths[kept], kept + 1
        lines = [[*line[:kept], "…", line[-1]] for line in lines]
        right, hidden["column"] = [*right[:kept], True, right[-1]], len(shown) - kept - 1
    notes = [shorten(note, 3 * SCREEN_WIDTH) for note in grid.notes[:_MOST_NOTES]]
    if len(grid.notes) > _MOST_NOTES:
        notes.append(f"… and {len(grid.notes) - _MOST_NOTES:,} more notes")
    if more := [f"{n:,} more {what}{'s' * (n > 1)}" for what, n in hidden.items() if n]:
        notes.insert(0, f"… and {' and '.join(more)}; {grid.whole}.")
    return _Page(shorten(grid.title, 3 * SCREEN_WIDTH), lines, right, notes)


def as_text(grid: Grid, whole: bool = False) -> str:
    """Aligned plain text: what fits on a screen, or the `whole` grid."""
    page = _whole(grid) if whole else _fitted(grid)
    widths = [max(map(width_of, column)) for column in zip(*page.lines)]

    def padded(cell: str, width: int, to_the_right: bool) -> str:
        spaces = " " * (width - width_of(cell))
        return spaces + cell if to_the_right else cell + spaces

    body = ["  ".join(map(padded, line, widths, page.to_the_right)) for line in page.lines]
    title, *notes = (textwrap.fill(text, SCREEN_WIDTH) for text in (page.title, *page.notes))
    return "\n".join(line.rstrip() for line in (title, *body, *notes) if line.strip())


def as_html(grid: Grid) -> str:
    """HTML in which all text is escaped, and closed to MathJax."""
    from html import escape

    page = _fitted(grid)
    styles = [
        f"padding:0 0.5em;white-space:pre;text-align:{'right' if right else 'left'}"
        for right in page.to_the_right
    ]

    def line(tag: str, cells: Sequence[str]) -> str:
        inner = (f'<{tag} style="{s}">{escape(c)}</{tag}>' for s, c in zip(styles, cells))
        return f"<tr>{''.join(inner)}</tr>"

    header, *rows = page.lines
    body = "".join(line("td", row) for row in rows)
    table = f"<table><thead>{line('th', header)}</thead><tbody>{body}</tbody></table>"
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(page.title)}</b></p>'
        + (table if header else "")
        + "".join(f"<p>{escape(note)}</p>" for note in page.notes)
        + "</div>"
    )
