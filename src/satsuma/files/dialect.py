"""How a text table separates and quotes its values, as its first rows show.

The first rows are split in each candidate way, which gives a `Head` for each. The best head is the
one in which the most rows have the same number of cells.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

import attrs

from satsuma.errors import DataError
from satsuma.files.header import HEAD_ROWS, Row, are_numbers, declaration, extent, filled, usual
from satsuma.files.layout import has_row_names
from satsuma.files.options import Options

# Of two that fit equally well, the earlier is less likely to stand within a value.
_DELIMITERS = "\t;|,"
# The head has this many bytes, and some lines more in case that they are very long.
_HEAD_BYTES = 2**16
_FURTHER_LINES = 8
_MOST_FURTHER_LINES = 10**6
# In fewer rows, a comma too many is more often a mistake than a row's name.
_ROWS_TO_SHOW_ROW_NAMES = 4
# Where spaces separate values, at least this share of the rows has the usual number of cells.
_REGULAR = 0.75

_DOUBLE_QUOTED = rb'"(?:[^"]++|"")*+"'
# Values that are quoted or padded, which the words of a name are not.
_has_values_set_apart = re.compile(rb'^"[^"]*" +\S|\S  +\S').search


@attrs.frozen
class Dialect:
    """A delimiter, and what is done about spaces and single quotes."""

    delimiter: str
    #: In aligned columns, the fewest spaces that separate two values: 1 or 2. Otherwise 0.
    gap: int = 0
    has_single_quotes: bool = True

    @property
    def _ends(self) -> bytes:
        """The characters that end a value, for a character class."""
        return re.escape(self.delimiter.encode()) + rb"\r\n"

    def standard(self, text: bytes) -> bytes:
        """The text with the separators and quotes of standard CSV. Standard text is not copied."""
        if self.gap == 1:
            text = text.replace(b"\t", b" ")
            text = text.replace(b'\\"', b'""')  # as R escapes a quote
        elif self.gap == 2:
            text = b"\n".join(re.sub(b"  +", b"\t", line.strip()) for line in text.splitlines())
        if self.has_single_quotes and b"'" in text:
            return self._with_double_quotes(text)
        return text

    def _with_double_quotes(self, text: bytes) -> bytes:
        # Only quotes around a whole value count, so an apostrophe stays what it is.
        opening = rb"'(?:(?<![^%b]')|(?<=[%b] '))" % (self._ends, self._ends)
        content = rb"((?:\\'|[^'\r\n]|''|(?<=\w)'(?=\w))*)"
        closing = rb"'(?= *(?![^%b]))" % self._ends
        single_quoted = opening + content + closing
        if not re.search(single_quoted, text):
            return text
        # A value in double quotes is matched too, so that nothing within it is changed.
        double_quoted = rb"(?<![^ %b])%b" % (self._ends, _DOUBLE_QUOTED)
        return re.sub(single_quoted + b"|" + double_quoted, _requoted, text)

    def rows(self, text: bytes, first_line: int = 1) -> Iterator[tuple[Row, int]]:
        """The rows of standard text, each with the number of the line after it."""
        file = io.TextIOWrapper(io.BytesIO(text), "utf-8")
        lines: Iterable[str] = islice(file, first_line - 1, None)
        if self.gap:
            lines = (line.rstrip(" \n") + "\n" for line in lines)
        each_space_separates = self.delimiter == " " and not self.gap
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=not each_space_separates
        )
        return ((row, first_line + reader.line_num) for row in reader)

    def check_quotes(self, text: bytes, name: str) -> None:
        """Refuse a stray quote, which would swallow the rows up to the next one into one cell."""
        # Between tabs, a quoted line break is believed only in a cell that has no tab.
        barred = b'"\t' if self.delimiter == "\t" else b'"'
        quoted_in_one_line = rb'"(?:[^"\r\n]++|"")*+"'
        quoted_over_lines = rb'"(?:[^%b]++|"")*+"(?= *(?![^%b]))' % (barred, self._ends)
        start_of_cell = rb' *+(?:%b|%b|(?!"))' % (quoted_in_one_line, quoted_over_lines)
        cell = start_of_cell + rb"[^%b]*+" % self._ends
        cells_without_quotes = rb'[^"]*[%b]' % self._ends
        sound_part = re.match(rb"(?:%b|%b)*+" % (cells_without_quotes, cell), text)
        if sound_part and sound_part.end() < len(text):
            line = len(text[: sound_part.end() + 1].splitlines())
            raise DataError(
                f"{name}, line {line}: a quote is opened and not closed at the end of its value. "
                "Close it, or remove it."
            )


def _requoted(value: re.Match[bytes]) -> bytes:
    within_single_quotes = value[1]
    if within_single_quotes is None:
        return value[0]
    unescaped = re.sub(rb"['\\]'", b"'", within_single_quotes)
    return b'"%b"' % unescaped.replace(b'"', b'""')


class Head:
    """The first rows in one dialect, and the line at which each starts."""

    def __init__(self, text: bytes, dialect: Dialect, count: int) -> None:
        found = list(islice(dialect.rows(dialect.standard(text)), count))
        self.dialect = dialect
        self.rows = [row for row, _ in found]
        self.lines = [1, *(line for _, line in found)]
        self.has_line_breaks = self.lines[-1] > len(self.lines)
        #: The number of cells in each row that is not empty.
        self.widths = [len(row) for row in self.rows if extent(row)] or [0]
        #: The usual one, among the rows that the dialect splits at all.
        self.width = usual([width for width in self.widths if width > 1])
        is_in_the_style_of_r = dialect.delimiter in " \t" or text.startswith(b'"')
        is_long = len(self.widths) >= _ROWS_TO_SHOW_ROW_NAMES
        #: Whether the header has no name for a first column of row names.
        self.lacks_a_name = (is_in_the_style_of_r or is_long) and has_row_names(self.rows)

    def consistency(self) -> int:
        """How many rows have about the usual number of cells, if that is more than one."""
        agreeing = [
            at for at, width in enumerate(self.widths) if width > 1 and abs(width - self.width) <= 1
        ]
        if not agreeing:
            return 0
        # Titles come first. Unsplit rows further down mean one column with a separator in its text.
        below_titles = len(self.widths) - agreeing[0]
        return len(agreeing) if len(agreeing) >= below_titles / 2 else 0

    def regularity(self) -> float:
        """The share of rows that have the usual number of cells, from the first such on."""
        if not self.width:
            return 0.0
        widths = self.widths[self.widths.index(self.width) :]
        return widths.count(self.width) / len(widths)

    def is_even(self) -> bool:
        """Whether all rows have the same number of cells, and the first has no gap."""
        if set(self.widths) != {self.width}:
            return False
        first_row = next(filter(filled, self.rows))
        return all(first_row[1:])

    def numeric_columns(self) -> int:
        """How many columns hold numbers, below the first row."""
        body = [row for row in self.rows if extent(row)][1:]
        columns = zip_longest(*(row for row in body if len(row) == self.width), fillvalue="")
        return sum(are_numbers([cell.strip() for cell in cells]) for cells in columns)


def find_head(text: bytes, options: Options, extension: str) -> Head:
    """The first rows, in the dialect that makes the most of a table of them."""
    skipped = options.header or 0
    text = _start_of(text, skipped)

    def head(delimiter: str, gap: int = 0) -> Head:
        # Orange has no single quotes, and saved tables hold them as text.
        is_orange = extension == ".tab" and delimiter == "\t"
        dialect = Dialect(delimiter, gap, has_single_quotes=not is_orange)
        return Head(text, dialect, HEAD_ROWS + skipped)

    def spaced_head() -> Head:
        at_any_run = head(" ", gap=1)
        at_each_space = head(" ")
        at_wide_gaps = head("\t", gap=2)
        # Of the ways that give a full table: the most numbers, and then the fewest columns.
        even = filter(Head.is_even, [at_any_run, at_each_space, at_wide_gaps])
        return max(even, key=lambda way: (way.numeric_columns(), -way.width), default=at_any_run)

    if options.delimiter == " ":
        return spaced_head()
    if options.delimiter:
        return head(options.delimiter)
    heads = [head(delimiter) for delimiter in _DELIMITERS]
    if extension == ".tab" and (declared := _with_three_line_header(heads)):
        return declared
    best = max(heads, key=Head.consistency)
    spaced = spaced_head()
    return spaced if _spaces_separate(text, spaced, best, extension) else best


def _start_of(text: bytes, skipped: int) -> bytes:
    """Enough whole lines for a head below the `skipped` ones."""
    count = min(_FURTHER_LINES + skipped, _MOST_FURTHER_LINES)
    lines = re.compile(rb"(?:[^\r\n]*+[\r\n]*+){%d}" % count)
    further = next(lines.finditer(text, _HEAD_BYTES))
    return text[: further.end()]


def _with_three_line_header(heads: list[Head]) -> Head | None:
    """The head that shows Orange's header, if one does."""
    declared = [head for head in heads if declaration(head.rows, 0, is_tab=True)]
    if not declared:
        return None
    widest = max(declared, key=lambda head: min(head.widths[:2]))
    has_tabs = declared[0].dialect.delimiter == "\t"
    return widest if has_tabs or widest.consistency() else None


def _spaces_separate(text: bytes, spaced: Head, rival: Head, extension: str) -> bool:
    """Whether spaces lie between values, and not within names, dates or sentences."""
    lines = [line for line in text.splitlines()[: spaced.lines[-1] - 1] if line.strip()]
    is_set_apart = sum(1 for line in lines if _has_values_set_apart(line)) > len(lines) / 2
    has_names = spaced.widths[0] == spaced.width
    numeric_columns = spaced.numeric_columns()

    if spaced.regularity() < _REGULAR:  # ragged columns are better refused than read as one
        return is_set_apart and numeric_columns > 0 and not rival.consistency()
    if spaced.is_even() and max(map(extent, rival.rows)) > rival.width == spaced.width:
        return rival.dialect.delimiter == "\t"  # some tabs are doubled
    if rival.consistency():  # both ways give a table, so two of three signs decide
        has_more_numbers = numeric_columns / spaced.width > rival.numeric_columns() / rival.width
        only_spaces_split_names = has_names and rival.widths[0] == 1
        signs = [has_more_numbers, is_set_apart, only_spaces_split_names]
        return signs.count(True) >= 2
    if is_set_apart:
        return True

    # The text may be one column. Each column of numbers is a clue that it is not, and so is a
    # third column: names such as "Ann Lee" give only two.
    clues = numeric_columns + int(spaced.width > 2)
    if extension in (".csv", ".tsv"):  # which promise another delimiter
        return has_names and clues >= 2
    if has_names:
        return clues >= 1
    return clues >= 3
