"""Text tables. pyarrow parses a file that is plain CSV throughout, and `csv.reader` any other."""

import csv
import re
from collections.abc import Iterator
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
from satsuma.files.header import are_numbers, extent, filled, usual
from satsuma.files.options import Options
from satsuma.files.source import Arrow, RawColumn, Source, may_hold, to_numpy
from satsuma.files.text import read_text, split_name

_ROWS_AT_ONCE = 10_000
_BYTES_TO_SHOW_A_POINT = 2**14
# Numbers that can only be read with a decimal comma.
_DECIMAL_COMMA = (
    r"^\s*[-+]?(\d[\d.]*,(\d\d?|\d{4,})|(0|\d{4,}|\d+\.[\d.]+),\d+|\d{1,3}(\.\d{3}){2,})\s*$"
)
_DECIMAL_POINT = re.compile(rb"(?<![\d.])(0\.\d+|\d+\.(\d\d?|\d{4,}))(?![\d.])")


def read_delimited(path: Path, options: Options) -> Source:
    """The columns of a text table."""
    text, extension = read_text(path, options.encoding), split_name(path)[1]
    is_tab = extension == ".tab"
    limit = csv.field_size_limit(2**31 - 1)  # the csv module's is lower than ours
    try:
        head = find_head(text, options, extension)
        text = head.dialect.standard(text)
        if head.has_line_breaks:  # a stray quote may have swallowed the header
            head.dialect.check_quotes(text, path.name)
        if head.lacks_a_name and options.header is not False:
            next(filter(filled, head.rows)).insert(0, "")
        source, start = grid.start_source(path.name, "line", head.rows, head.lines, options, is_tab)
        parsed = _parse_plain(text, head, start, source)
        arrays, lines = parsed or _parse_loose(text, head.dialect, head.lines[start], source)
    finally:
        csv.field_size_limit(limit)
    may_have_commas = head.dialect.delimiter != "," or b'"' in text
    if head.dialect.delimiter == ";":
        source.doubts_points = not _DECIMAL_POINT.search(text[:_BYTES_TO_SHOW_A_POINT])
    del text  # it takes as much memory as the file
    grid.finish_source(source, arrays, lines)
    source.has_decimal_commas = may_have_commas and any(map(_has_decimal_commas, source.columns))
    source.unknown = (".", "~") if is_tab or source.declares_roles else ()
    return source


def _parse_plain(
    text: bytes, head: Head, start: int, source: Source
) -> tuple[list[Arrow], Array] | None:
    """The columns and each row's line; or None if rows differ in length or quotes follow spaces."""
    # Trailing separators make more cells than there are names.
    width = max(len(source.columns), usual([len(row) for row in head.rows[start:] if extent(row)]))
    names, has_quotes = list(map(str, range(width))), b'"' in text
    try:
        arrays = pyarrow.csv.read_csv(
            pa.py_buffer(text),
            pyarrow.csv.ReadOptions(
                column_names=names,
                skip_rows=head.lines[start] - 1,
                block_size=min(2**28, max(2**21, 4096 * width)),
            ),
            pyarrow.csv.ParseOptions(
                delimiter=head.dialect.delimiter,
                newlines_in_values=has_quotes,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
                check_utf8=False,
            ),
        ).columns
    except pa.ArrowInvalid:
        return None
    heights = np.ones(len(arrays[0]), dtype=np.int32)
    for at, array in enumerate(arrays if has_quotes else ()):
        if not may_hold(array, '"\r\n'):
            continue
        if pc.any(pc.match_substring_regex(array, '^ +"')).as_py():
            return None
        if may_hold(array, "\r"):
            array = arrays[at] = pc.replace_substring_regex(array, "\r\n?", "\n")
        heights += to_numpy(pc.count_substring(array, "\n"), 0)
    ends_in_quotes = text.count(b'"', text.rfind(b"\n") + 1) % 2
    if ends_in_quotes or ((heights > 1).any() and not head.has_line_breaks):
        head.dialect.check_quotes(text, source.name)
    return arrays, heights.cumsum() - heights + head.lines[start]


def _parse_loose(
    text: bytes, dialect: Dialect, first_line: int, source: Source
) -> tuple[list[Arrow], Array]:
    """As `_parse_plain`. A row that lacks or adds only empty cells is mended; others are errors."""
    dialect.check_quotes(text, source.name)
    width = len(source.columns)
    # Orange leaves unknown metas off the end of a line.
    optional = ("meta", "ignore") if source.declares_roles else ()
    least = extent(["" if column.role in optional else "needed" for column in source.columns])
    lines = []

    def mended() -> Iterator[list[str] | list[str | None]]:
        line = first_line
        for row, next_line in dialect.rows(text, first_line):
            if len(row) != width and filled(row) and (len(row) < least or extent(row) > width):
                raise DataError(f"{source.name}, line {line}: {grid.wrong_length(len(row), width)}")
            yield row if len(row) == width else [*row, *[None] * width][:width]
            lines.append(line)
            line = next_line

    rows, chunks = mended(), []
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        chunks.append(pa.array(batch, pa.list_(pa.string())))
    table = pa.chunked_array(chunks, pa.list_(pa.string()))
    return [pc.list_element(table, at) for at in range(width)], np.array(lines, dtype=int)


def _has_decimal_commas(column: RawColumn) -> bool:
    """Whether this is a column of numbers in which any row shows a decimal comma."""
    cells = column.cells
    searched = [cells[:200], cells] if may_hold(cells, ",") else [cells[:200]]
    if not any(pc.any(pc.match_substring_regex(x, _DECIMAL_COMMA)).as_py() for x in searched):
        return False
    return are_numbers([text.strip() for text in cells.drop_null()[:200].to_pylist()])
