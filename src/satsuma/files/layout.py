"""Which of a file's first rows are titles, names and data. In doubt no row is dropped."""

from collections import Counter
from itertools import pairwise, zip_longest
from typing import Literal

from satsuma.files.header import (
    Row,
    are_numbers,
    declaration,
    extent,
    filled,
    looks_like_a_number,
    usual,
)

# A possible title is judged by this many of the full rows below it.
_ROWS_BELOW_A_TITLE = 30
# In fewer rows, it may be chance that every label occurs twice.
_ROWS_TO_SHOW_LABELS = 4
# Longer numbers that count up are ids in a row of data, not years or positions.
_MOST_DIGITS_IN_A_NAME = 8


def names_row(rows: list[Row], is_tab: bool) -> int:
    """The first row that is neither empty nor a title."""
    used = [at for at, row in enumerate(rows) if extent(row)]
    below_titles = used[len(used) // 3 :]
    width = usual([extent(rows[at]) for at in below_titles])
    for at in used[:-1]:
        if not _is_title(rows, at, width, is_tab):
            return at
    return used[0]


def _is_title(rows: list[Row], at: int, width: int, is_tab: bool) -> bool:
    """The more a row looks like a title, the less the row below need look like names."""
    row = rows[at]
    is_short = extent(row) < width
    if is_short and filled(row) == 1:
        return True
    full_rows = [other for other in rows[at + 1 :] if extent(other) >= width]
    if declaration(rows, at, is_tab) or len(full_rows) < 2:
        return False
    next_row_is = _first_row_is(full_rows[:_ROWS_BELOW_A_TITLE])
    is_set_apart = _is_set_apart(rows, at)
    first_name_is_hash = row[0] == "#" and extent(row) == width
    is_comment = " ".join(row).startswith("# ") and not first_name_is_hash
    is_half_empty = filled(row) <= width / 2
    if is_comment or (is_short and (is_set_apart or is_half_empty)):
        return next_row_is != "data"
    return next_row_is == "names" and (is_set_apart or extent(row) != width)


def _columns(rows: list[Row]) -> list[list[str]]:
    used = filter(extent, rows)
    return [[cell.strip() for cell in cells] for cells in zip_longest(*used, fillvalue="")]


def _first_row_is(rows: list[Row]) -> Literal["data", "names", "unclear"]:
    """Names are words above numbers, or above labels that all occur again."""
    columns = [(first, below) for first, *below in _columns(rows) if first]
    if any(looks_like_a_number(first) or first in below for first, below in columns):
        return "data"
    has_numbers = any(are_numbers(below) for _, below in columns)
    columns_of_labels = sum(_all_recur(below) for _, below in columns)
    return "names" if has_numbers or columns_of_labels > 1 else "unclear"


def _all_recur(cells: list[str]) -> bool:
    return len(cells) >= _ROWS_TO_SHOW_LABELS and min(Counter(cells).values()) > 1


def _is_set_apart(rows: list[Row], at: int) -> bool:
    """Whether a gap follows this row, and no gap follows the next one."""
    below = [place for place in range(at + 1, len(rows)) if extent(rows[place])]
    return len(below) >= 2 and below[0] > at + 1 and below[1] == below[0] + 1


def doubt_about_names(rows: list[Row], at: int, lines: list[int]) -> str | None:
    """What suggests that rows[at] does not have the names, with the remedy."""
    if _looks_like_data(rows[at:]):
        return "this looks like data, not like column names. Add a header, or pass header=False"
    # Above numbers, the real names would be refused as words. Above words they would pass.
    body = rows[at + 1 :]
    if any(are_numbers(cells[1:]) for cells in _columns(body)):
        return None
    next_row_is = _first_row_is(body)
    if next_row_is == "names" or (next_row_is == "unclear" and _is_set_apart(rows, at)):
        line = next(line for line, row in zip(lines[at + 1 :], body) if filled(row))
        return f"this looks like a title above the column names. If it is, pass header={line}"
    return None


def _looks_like_data(rows: list[Row]) -> bool:
    """Whether the first row has numbers above numbers, or mostly words that recur below."""
    columns = [(name, below) for name, *below in _columns(rows) if name]
    above_numbers = [
        name for name, below in columns if are_numbers(below) and name not in ("?", "NA")
    ]
    recurring = [name for name, below in columns if name in below]
    if not above_numbers:
        return len(columns) > 1 and len(recurring) > len(columns) / 2
    if not all(map(looks_like_a_number, above_numbers)):
        return False
    # Names that count up, as years and a frame's default names do, are a header.
    return not _count_up(above_numbers) or any(name not in above_numbers for name in recurring)


def _count_up(names: list[str]) -> bool:
    if not all(name.isdecimal() and len(name) <= _MOST_DIGITS_IN_A_NAME for name in names):
        return False
    steps = [int(second) - int(first) for first, second in pairwise(names)]
    return set(steps) == {1}


def first_data_row(rows: list[Row]) -> int:
    """In a file without names, the first row that is not empty, a comment or a line of words."""
    width = usual([len(row) for row in rows if extent(row)])

    def is_title(row: Row) -> bool:
        is_sentence = len(row) == 1 and " " in row[0].strip()
        is_comment = row[0].startswith(("#", "%", "|"))
        return len(row) != width and (is_sentence or is_comment)

    return next(at for at, row in enumerate(rows) if filled(row) and not is_title(row))


def has_row_names(rows: list[Row]) -> bool:
    """Whether the first row names all columns but a first one of row names, as R writes them."""
    used = [row for row in rows if extent(row)]
    if len(used) < 2:
        return False
    names, *body = used
    row_names = {row[0] for row in body}
    return (
        len(row_names) == len(body)
        and filled(names) == len(names)
        and all(len(row) == len(names) + 1 for row in body)
        and any(row[-1].strip() for row in body)  # or the extra cell is a trailing separator's
        and all(name.isdecimal() or not looks_like_a_number(name) for name in row_names)
        and _first_row_is(body) != "names"
    )
