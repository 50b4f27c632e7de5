"""Text tables. pyarrow parses a file that is plain CSV throughout, and `csv.reader` any other."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from satsuma.arrays import Array
from satsuma.errors import DataError
from satsuma.files import grid
from satsuma.files.dialect import Dialect, Head, find_head
from satsuma.files.header import extent, filled, usual
from satsuma.files.numbers import has_decimal_commas
from satsuma.files.options import Options
from satsuma.files.source import Arrow, Source, any_matches, may_hold, to_numpy
from satsuma.files.text import read_text, split_name

# `csv.reader` gives Python strings, which take far more memory than Arrow's.
_ROWS_AT_ONCE = 10_000
# The csv module's own limit on a cell is lower than ours. This is the most that it accepts.
_LONGEST_CSV_CELL = 2**31 - 1
# pyarrow parses in blocks, each of which must hold a whole row.
_BLOCK_BYTES_PER_COLUMN = 4096
_SMALLEST_BLOCK = 2**21
_LARGEST_BLOCK = 2**28

_ORANGE_UNKNOWNS = (".", "~")
_BYTES_TO_SHOW_A_POINT = 2**14
# Numbers that can only be read with a decimal point, and are no part of a date.
_DECIMAL_POINT = re.compile(rb"(?<![\d.])(0\.\d+|\d+\.(\d\d?|\d{4,}))(?![\d.])")


def read_delimited(path: Path, options: Options) -> Source:
    """The columns of a text table."""
    text = read_text(path, options.encoding)
    extension = split_name(path).extension
    is_tab = extension == ".tab"
    with _long_cells_allowed():
        head = find_head(text, options, extension)
        dialect = head.dialect
        text = dialect.standard(text)
        if head.has_line_breaks:  # a stray quote may have swallowed the header
            dialect.check_quotes(text, path.name)
        if head.lacks_a_name and options.header is not False:
            names = next(filter(filled, head.rows))
            names.insert(0, "")
        source, start = grid.start_source(path.name, "line", head.rows, head.lines, options, is_tab)
        parsed = _parse_with_arrow(text, head, start, source)
        arrays, lines = parsed or _parse_with_csv(text, dialect, head.lines[start], source)

    may_have_commas = dialect.delimiter != "," or b'"' in text
    if dialect.delimiter == ";":
        source.doubts_points = not _DECIMAL_POINT.search(text[:_BYTES_TO_SHOW_A_POINT])
    del text  # it takes as much memory as the file
    grid.finish_source(source, arrays, lines)
    if may_have_commas:
        source.has_decimal_commas = any(has_decimal_commas(each.cells) for each in source.columns)
    if is_tab or source.declares_roles:
        source.unknown = _ORANGE_UNKNOWNS
    return source


@contextmanager
def _long_cells_allowed() -> Iterator[None]:
    usual_limit = csv.field_size_limit(_LONGEST_CSV_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(usual_limit)


def _parse_with_arrow(
    text: bytes, head: Head, start: int, source: Source
) -> tuple[list[Arrow], Array] | None:
    """The columns and each row's line; or None if rows differ in length or quotes follow spaces."""
    # Trailing separators make more cells than there are names.
    usual_width = usual([len(row) for row in head.rows[start:] if extent(row)])
    width = max(len(source.columns), usual_width)
    first_line = head.lines[start]
    has_quotes = b'"' in text
    try:
        arrays = _text_columns(text, head.dialect.delimiter, width, first_line, has_quotes)
    except pa.ArrowInvalid:
        return None

    # A row takes one line, and one more for each line break within quotes.
    heights = np.ones(len(arrays[0]), dtype=np.int32)
    for at, array in enumerate(arrays):
        if not has_quotes or not may_hold(array, '"\r\n'):
            continue
        if any_matches(array, '^ +"'):
            return None
        if may_hold(array, "\r"):
            arrays[at] = pc.replace_substring_regex(array, "\r\n?", "\n")
        heights += to_numpy(pc.count_substring(arrays[at], "\n"), 0)

    quotes_in_last_line = text.count(b'"', text.rfind(b"\n") + 1)
    has_unchecked_breaks = (heights > 1).any() and not head.has_line_breaks
    if quotes_in_last_line % 2 or has_unchecked_breaks:
        head.dialect.check_quotes(text, source.name)
    lines_above = heights.cumsum() - heights
    return arrays, first_line + lines_above


def _text_columns(
    text: bytes, delimiter: str, width: int, first_line: int, has_quotes: bool
) -> list[Arrow]:
    """Every cell as text, with a null where there is nothing at all."""
    names = [str(at) for at in range(width)]
    block_size = min(_LARGEST_BLOCK, max(_SMALLEST_BLOCK, _BLOCK_BYTES_PER_COLUMN * width))
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text),
        pyarrow.csv.ReadOptions(
            column_names=names, skip_rows=first_line - 1, block_size=block_size
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=has_quotes, ignore_empty_lines=False
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            check_utf8=False,
        ),
    )
    return list(table.columns)


def _parse_with_csv(
    text: bytes, dialect: Dialect, first_line: int, source: Source
) -> tuple[list[Arrow], Array]:
    """The columns and each row's line. A row may lack or add only empty cells."""
    dialect.check_quotes(text, source.name)
    width = len(source.columns)
    least_width = _needed_cells(source)
    lines = []

    def rows_of_equal_width() -> Iterator[list[str] | list[str | None]]:
        line = first_line
        for row, next_line in dialect.rows(text, first_line):
            if len(row) == width:
                yield row
            elif filled(row) and (len(row) < least_width or extent(row) > width):
                raise DataError(f"{source.name}, line {line}: {grid.wrong_length(len(row), width)}")
            else:
                padding = [None] * (width - len(row))
                yield [*row[:width], *padding]
            lines.append(line)
            line = next_line

    rows = rows_of_equal_width()
    row_type = pa.list_(pa.string())
    chunks = []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        chunks.append(pa.array(batch, row_type))
    table = pa.chunked_array(chunks, row_type)
    arrays = [pc.list_element(table, at) for at in range(width)]
    return arrays, np.array(lines, dtype=int)


def _needed_cells(source: Source) -> int:
    """How many cells a row must have. Orange leaves unknown metas off the end of a line."""
    needed = len(source.columns)
    if source.declares_roles:
        while needed and source.columns[needed - 1].role in ("meta", "ignore"):
            needed -= 1
    return needed
