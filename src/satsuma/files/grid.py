"""What text files and spreadsheets share: a header, then rows of text of which some are empty."""

import re
from bisect import bisect_left

import numpy as np
import pyarrow.compute as pc

from satsuma.arrays import Array
from satsuma.errors import DataError
from satsuma.files.header import NUMBER_LIKE, Row, extent, filled, read_header
from satsuma.files.layout import doubt_about_names, first_data_row, names_row
from satsuma.files.options import Options
from satsuma.files.source import Arrow, RawColumn, Source, may_hold, to_numpy
from satsuma.labels import is_number
from satsuma.limits import check_limit

_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|average:", re.IGNORECASE).fullmatch
_RULE = re.compile(r":?[-=]{3,}:?").fullmatch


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
        names = [f"column {at + 1}" for at in range(max(map(extent, head[start:])))]
        return Source(name, list(map(RawColumn, names)), unit=unit), start
    at = names_row(head, is_tab) if options.header is None else bisect_left(lines, options.header)
    if at >= len(head) or not filled(head[at]):
        raise DataError(
            f"{name}: {unit} {options.header} has no names. Correct header={options.header}."
        )
    columns, start, declared = read_header(head, at, is_tab, name)
    while columns and not columns[-1].name:  # left by trailing separators
        columns.pop()
    if not columns:
        raise DataError(f"{name}: the header has no column names. Add them.")
    if options.header is None and not declared and (doubt := doubt_about_names(head, at, lines)):
        raise DataError(
            f"{name}, {unit} {lines[at]}: {doubt}; if these are the names, pass header={lines[at]}."
        )
    return Source(name, columns, declared, unit), start


def _rows_where(arrays: list[Arrow], texts: list[str]) -> Array:
    """The rows in which every array has its text, outer spaces aside."""
    rows = None
    for array, text in zip(arrays, texts):
        cells = array if rows is None else array.take(rows)
        if rows is not None or may_hold(cells, " \t\xa0"):
            cells = pc.utf8_trim_whitespace(cells)
        mask = to_numpy(pc.equal(cells, text), not text)
        rows = np.flatnonzero(mask) if rows is None else rows[mask]
        if not len(rows):
            break
    return np.asarray(rows)


def _ends_in_its_mean(array: Arrow) -> bool:
    texts = [text.strip().replace(",", ".") for text in array.drop_null().to_pylist()]
    numbers = [float(text) for text in texts if is_number(text)]
    return len(numbers) > 2 and bool(np.isclose(np.mean(numbers[:-1]), numbers[-1], rtol=0.02))


def _ends_in_totals(arrays: list[Arrow]) -> bool:
    cells = [(array, text) for array in arrays if (text := (array[-1].as_py() or "").strip())]
    if len(cells) < 2 or not all(NUMBER_LIKE(text) for _, text in cells[1:]):
        return False
    array, first = cells[0]
    if first.lower() == "average":  # also a grade, so the numbers must bear it out
        return all(_ends_in_its_mean(array) for array, _ in cells[1:])
    return bool(_TOTAL(first)) and len(_rows_where([array], [first])) == 1


def finish_source(source: Source, arrays: list[Arrow], lines: Array) -> Source:
    """Give the columns their cells, without the empty rows and the empty, unnamed columns."""
    empty = _rows_where(arrays, [""] * len(arrays))
    if len(arrays) == 1:  # pandas writes an unknown value that is alone in its row as ""
        empty = empty[to_numpy(pc.not_equal(arrays[0].take(empty), ""), True)]
    if len(empty):
        kept = np.ones(len(lines), dtype=bool)
        kept[empty] = False
        lines = lines[kept]
        for at, array in enumerate(arrays):
            arrays[at] = array.filter(kept)
    source.lines, width = lines, len(source.columns)
    if not source.declares_roles:
        _check_rows(source, arrays, len(lines))
    source.columns += [RawColumn("") for _ in arrays[width:]]
    for at, (column, array) in enumerate(zip(source.columns, arrays)):
        column.cells = array
        if column.name:
            continue
        used = to_numpy(pc.not_equal(pc.utf8_trim_whitespace(array), ""), False)
        if used.any() and at >= width:
            raise source.error(wrong_length(at + 1, width), row=int(used.argmax()))
        if used.any():  # usually row numbers, which a learner must not see
            column.name, column.reason = f"column {at + 1}", "it has no name"
    source.columns = [column for column in source.columns if column.name]
    arrays.clear()  # so that each column's text can go as soon as it is read
    return source


def _check_rows(source: Source, arrays: list[Arrow], size: int) -> None:
    if not size:
        raise source.error("there are no rows below the names. Add some, or pass header=False.")
    names = [column.name for column in source.columns]
    if len(arrays) > 1 and len(again := _rows_where(arrays, names)):
        raise source.error("the column names are repeated here. Delete this row.", row=again[0])
    firsts = [text for array in arrays if (text := (array[0].as_py() or "").strip())]
    if len(firsts) > 1 and all(map(_RULE, firsts)):
        raise source.error("this is a rule below the names, not data. Delete this row.", row=0)
    if _ends_in_totals(arrays):
        message = "this looks like a row of totals. Delete it; if it is data, move it up."
        raise source.error(message, row=size - 1)


def wrong_length(found: int, expected: int) -> str:
    """The message for rows of unequal length."""
    return (
        f"this row has the wrong length: {found} values, where the header has {expected} names. "
        "Correct the row, and put quotes around values that hold the separator. If the names' "
        "line or the separator was misjudged, give it, as in header=2 or delimiter=';'."
    )
