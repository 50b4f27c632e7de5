"""Which of a file's first rows are titles, names and data. In doubt no row is dropped."""

from collections import Counter
from itertools import pairwise, zip_longest
from typing import Literal

from satsuma.files.header import NUMBER_LIKE, Row, are_numbers, declaration, extent, filled, usual


def _columns(rows: list[Row]) -> list[list[str]]:
    used = filter(extent, rows)
    return [[cell.strip() for cell in cells] for cells in zip_longest(*used, fillvalue="")]


def _first_row_is(rows: list[Row]) -> Literal["data", "names", "unclear"]:
    """Names are words above numbers, or above labels that all occur again."""
    columns = [(first, below) for first, *below in _columns(rows) if first]
    if any(NUMBER_LIKE(first) or first in below for first, below in columns):
        return "data"
    repeating = sum(len(below) > 3 and min(Counter(below).values()) > 1 for _, below in columns)
    has_numbers = any(are_numbers(below) for _, below in columns)
    return "names" if has_numbers or repeating > 1 else "unclear"


def _is_set_apart(rows: list[Row], at: int) -> bool:
    """Whether a gap follows this row, and no gap follows the next one."""
    below = [place for place in range(at + 1, len(rows)) if extent(rows[place])][:2]
    return len(below) == 2 and at + 1 < below[0] == below[1] - 1


def names_row(rows: list[Row], is_tab: bool) -> int:
    """The first row that is neither empty nor a title."""
    used = [at for at, row in enumerate(rows) if extent(row)]
    width = usual([extent(rows[at]) for at in used[len(used) // 3 :]])
    for at, following in pairwise(used):
        row, set_apart = rows[at], _is_set_apart(rows, at)
        is_short = extent(row) < width
        if is_short and filled(row) == 1:
            continue
        full = [other for other in rows[following:] if extent(other) >= width][:30]
        if declaration(rows, at, is_tab) or len(full) < 2:
            return at
        below = _first_row_is(full)
        is_comment = " ".join(row).startswith("# ") and (row[0] != "#" or extent(row) != width)
        if is_comment or (is_short and (set_apart or 2 * filled(row) <= width)):
            is_title = below != "data"
        else:
            is_title = below == "names" and (set_apart or extent(row) != width)
        if not is_title:
            return at
    return used[0]


def doubt_about_names(rows: list[Row], at: int, lines: list[int]) -> str | None:
    """What suggests that rows[at] does not have the names, with the remedy."""
    if _looks_like_data(rows[at:]):
        return "this looks like data, not like column names. Add a header, or pass header=False"
    # Above numbers, the real names would be refused as words. Above words they would pass.
    body = rows[at + 1 :]
    if any(are_numbers(cells[1:]) for cells in _columns(body)):
        return None
    below = _first_row_is(body)
    if below == "names" or (below == "unclear" and _is_set_apart(rows, at)):
        line = next(line for line, row in zip(lines[at + 1 :], body) if filled(row))
        return f"this looks like a title above the column names. If it is, pass header={line}"
    return None


def _looks_like_data(rows: list[Row]) -> bool:
    named = [(name, below) for name, *below in _columns(rows) if name]
    numeric = [name for name, below in named if are_numbers(below) and name not in ("?", "NA")]
    if not numeric:
        return len(named) > 1 and 2 * sum(name in below for name, below in named) > len(named)
    if not all(map(NUMBER_LIKE, numeric)):
        return False
    # Names that count up, as years and a frame's default names do, are a header.
    counting = len(numeric) > 1 and all(name.isdecimal() and len(name) < 9 for name in numeric)
    counting = counting and all(int(b) == int(a) + 1 for a, b in pairwise(numeric))
    return not counting or any(name in below for name, below in named if name not in numeric)


def first_data_row(rows: list[Row]) -> int:
    """In a file without names, the first row that is not empty, a comment or a line of words."""
    width = usual([len(row) for row in rows if extent(row)])

    def is_title(row: Row) -> bool:
        is_sentence = len(row) == 1 and " " in row[0].strip()
        return len(row) != width and (is_sentence or row[0].startswith(("#", "%", "|")))

    return next(at for at, row in enumerate(rows) if filled(row) and not is_title(row))


def has_row_names(rows: list[Row]) -> bool:
    """Whether the first row names all columns but a first one of row names, as R writes them."""
    names, *body = [row for row in rows if extent(row)] or [[]]
    firsts = {row[0] for row in body}
    return (
        len(firsts) == len(body) > 0
        and filled(names) == len(names)
        and all(len(row) == len(names) + 1 for row in body)
        and any(row[-1].strip() for row in body)
        and not any(NUMBER_LIKE(first) and not first.isdecimal() for first in firsts)
        and _first_row_is(body) != "names"
    )
