"""What text files and spreadsheets share: a header, then rows of text of which some are empty."""

import re
from bisect import bisect_left

import numpy as np
import pyarrow.compute as pc

from satsuma.arrays import Array
from satsuma.errors import DataError
from satsuma.files.header import Row, extent, filled, looks_like_a_number, read_header
from satsuma.files.layout import doubt_about_names, first_data_row, names_row
from satsuma.files.options import Options
from satsuma.files.source import Arrow, RawColumn, Source, may_hold, to_numpy
from satsuma.labels import is_number
from satsuma.limits import check_limit
from satsuma.remarks import NO_NAME

_names_a_total = re.compile(r"(grand |sub)?totals?:?|sum:?|average:", re.IGNORECASE).fullmatch
_is_rule = re.compile(r":?[-=]{3,}:?").fullmatch
# A mean in a last row has been rounded, by up to this share.
_ROUNDING = 0.02


def start_source(
    name: str, unit: str, head: list[Row], lines: list[int], options: Options, is_tab: bool
) -> tuple[Source, int]:
    """A source with columns but no cells yet, and the first row of data in `head`.

    `lines` has the line at which each row of `head` starts.
    """
    check_limit(name, "columns", max(map(len, head), default=0))
    if not any(map(filled, head)):
        raise DataError(f"{name} is empty. It needs a line of column names, then the rows.")
    if options.header is False:
        start = first_data_row(head)
        width = max(map(extent, head[start:]))
        columns = [RawColumn(_name_by_position(at)) for at in range(width)]
        return Source(name, columns, unit=unit), start

    at = names_row(head, is_tab) if options.header is None else bisect_left(lines, options.header)
    if at >= len(head) or not filled(head[at]):
        raise DataError(
            f"{name}: {unit} {options.header} has no names. Correct header={options.header}."
        )
    columns, start, declares_roles = read_header(head, at, is_tab, name)
    while columns and not columns[-1].name:  # left by trailing separators
        columns.pop()
    if not columns:
        raise DataError(f"{name}: the header has no column names. Add them.")
    is_guessed = options.header is None and not declares_roles
    if is_guessed and (doubt := doubt_about_names(head, at, lines)):
        raise DataError(
            f"{name}, {unit} {lines[at]}: {doubt}; if these are the names, pass header={lines[at]}."
        )
    return Source(name, columns, declares_roles, unit), start


def finish_source(source: Source, arrays: list[Arrow], lines: Array) -> Source:
    """Give the columns their cells, without the empty rows and the empty, unnamed columns.

    `arrays` is changed in place and left empty, so that no text is held twice.
    """
    source.lines = _drop_empty_rows(arrays, lines)
    if not source.declares_roles:
        _refuse_rows_that_are_no_data(source, arrays, len(source.lines))
    width = len(source.columns)
    for at, array in enumerate(arrays[width:], width):
        rows = _filled_rows(array)
        if len(rows):
            raise source.error(wrong_length(at + 1, width), row=int(rows[0]))
    for at, (column, array) in enumerate(zip(source.columns, arrays)):
        column.cells = array
        if not column.name and len(_filled_rows(array)):
            # These are usually row numbers, which a learner must not see.
            column.name = _name_by_position(at)
            column.reason = NO_NAME
    source.columns = [column for column in source.columns if column.name]
    arrays.clear()
    return source


def wrong_length(found: int, expected: int) -> str:
    """The message for rows of unequal length."""
    return (
        f"this row has the wrong length: {found} values, where the header has {expected} names. "
        "Correct the row, and put quotes around values that hold the separator. If the names' "
        "line or the separator was misjudged, give it, as in header=2 or delimiter=';'."
    )


def _name_by_position(at: int) -> str:
    return f"column {at + 1}"


def _filled_rows(array: Arrow) -> Array:
    is_filled = pc.not_equal(pc.utf8_trim_whitespace(array), "")
    return np.flatnonzero(to_numpy(is_filled, null=False))


def _holds(cells: Arrow, text: str) -> Array:
    """A mask of the cells that hold this text, outer spaces aside. A null holds empty text."""
    if may_hold(cells, " \t\xa0"):
        cells = pc.utf8_trim_whitespace(cells)
    return to_numpy(pc.equal(cells, text), null=text == "")


def _rows_where(arrays: list[Arrow], texts: list[str]) -> Array:
    """The rows in which every array has its text. Each array narrows the search in the next."""
    rows = np.flatnonzero(_holds(arrays[0], texts[0]))
    for array, text in zip(arrays[1:], texts[1:]):
        if not len(rows):
            break
        rows = rows[_holds(array.take(rows), text)]
    return rows


def _drop_empty_rows(arrays: list[Arrow], lines: Array) -> Array:
    """Returns the lines of the rows that stay."""
    empty = _rows_where(arrays, [""] * len(arrays))
    if len(arrays) == 1:  # pandas writes an unknown value that is alone in its row as ""
        is_quoted = to_numpy(pc.equal(arrays[0].take(empty), ""), null=False)
        empty = empty[~is_quoted]
    if not len(empty):
        return lines
    is_kept = np.ones(len(lines), dtype=bool)
    is_kept[empty] = False
    for at, array in enumerate(arrays):
        arrays[at] = array.filter(is_kept)
    return lines[is_kept]


def _refuse_rows_that_are_no_data(source: Source, arrays: list[Arrow], size: int) -> None:
    if not size:
        raise source.error("there are no rows below the names. Add some, or pass header=False.")
    if len(arrays) > 1:
        repeats = _rows_where(arrays, [column.name for column in source.columns])
        if len(repeats):
            message = "the column names are repeated here. Delete this row."
            raise source.error(message, row=repeats[0])
    first_texts = [_text_at(array, 0) for array in arrays if _text_at(array, 0)]
    if len(first_texts) > 1 and all(map(_is_rule, first_texts)):
        raise source.error("this is a rule below the names, not data. Delete this row.", row=0)
    if _ends_in_totals(arrays):
        message = "this looks like a row of totals. Delete it; if it is data, move it up."
        raise source.error(message, row=size - 1)


def _text_at(array: Arrow, row: int) -> str:
    return str(array[row].as_py() or "").strip()


def _ends_in_totals(arrays: list[Arrow]) -> bool:
    """Whether the last row is a word such as Total, and then only numbers."""
    ending = [array for array in arrays if _text_at(array, -1)]
    if len(ending) < 2:
        return False
    captions, *amounts = ending
    if not all(looks_like_a_number(_text_at(array, -1)) for array in amounts):
        return False
    caption = _text_at(captions, -1)
    if caption.lower() == "average":  # also a grade, so the numbers must bear it out
        return all(map(_ends_in_its_mean, amounts))
    return bool(_names_a_total(caption)) and np.count_nonzero(_holds(captions, caption)) == 1


def _ends_in_its_mean(array: Arrow) -> bool:
    texts = [text.strip().replace(",", ".") for text in array.drop_null().to_pylist()]
    numbers = [float(text) for text in texts if is_number(text)]
    if len(numbers) <= 2:
        return False
    return bool(np.isclose(np.mean(numbers[:-1]), numbers[-1], rtol=_ROUNDING))
