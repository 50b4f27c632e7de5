"""How a text table separates and quotes its values, as its first rows show."""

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

_DELIMITERS = "\t;|,"
_HEAD_BYTES = 2**16
_DOUBLE_QUOTED = rb'"(?:[^"]++|"")*+"'
# Values that are quoted or padded, which the words of a name are not.
_SET_APART = re.compile(rb'^"[^"]*" +\S|\S  +\S').search


@attrs.frozen
class Dialect:
    """A delimiter, and what is done about spaces and single quotes."""

    delimiter: str
    #: In aligned columns, the fewest spaces that separate two values: 1 or 2.
    gap: int = 0
    has_single_quotes: bool = True

    @property
    def _ends(self) -> bytes:
        return re.escape(self.delimiter.encode()) + rb"\r\n"

    def standard(self, text: bytes) -> bytes:
        """The text with the separators and quotes of standard CSV. Standard text is not copied."""
        if self.gap == 1:  # R escapes a quote with a backslash
            text = text.replace(b"\t", b" ").replace(b'\\"', b'""')
        elif self.gap == 2:
            text = b"\n".join(re.sub(b"  +", b"\t", line.strip()) for line in text.splitlines())
        # Only quotes around a whole value count, so an apostrophe stays what it is.
        single = (
            rb"'(?:(?<![^%b]')|(?<=[%b] '))((?:\\'|[^'\r\n]|''|(?<=\w)'(?=\w))*)'(?= *(?![^%b]))"
            % ((self._ends,) * 3)
        )
        if not (self.has_single_quotes and b"'" in text and re.search(single, text)):
            return text

        def requoted(match: re.Match[bytes]) -> bytes:
            if match[1] is None:
                return match[0]
            return b'"%b"' % re.sub(rb"['\\]'", b"'", match[1]).replace(b'"', b'""')

        return re.sub(rb"%b|(?<![^ %b])%b" % (single, self._ends, _DOUBLE_QUOTED), requoted, text)

    def rows(self, text: bytes, first_line: int = 1) -> Iterator[tuple[Row, int]]:
        """The rows of standard text, each with the number of the line after it."""
        lines: Iterable[str]
        lines = islice(io.TextIOWrapper(io.BytesIO(text), "utf-8"), first_line - 1, None)
        if self.gap:
            lines = (line.rstrip(" \n") + "\n" for line in lines)
        skips = self.gap > 0 or self.delimiter != " "
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=skips)
        return ((row, first_line + reader.line_num) for row in reader)

    def check_quotes(self, text: bytes, name: str) -> None:
        """Refuse a stray quote, which would swallow the rows up to the next one into one cell."""
        # Between tabs, a quoted line break is believed only in a cell that has no tab.
        barred = b'"\t' if self.delimiter == "\t" else b'"'
        several_lines = rb'"(?:[^%b]++|"")*+"(?= *(?![^%b]))' % (barred, self._ends)
        cell = rb' *+(?:"(?:[^"\r\n]++|"")*+"|%b|(?!"))[^%b]*+' % (several_lines, self._ends)
        sound = re.match(rb'(?:[^"]*[%b]|%b)*+' % (self._ends, cell), text)
        if sound and sound.end() < len(text):
            raise DataError(
                f"{name}, line {len(text[: sound.end() + 1].splitlines())}: a quote is opened and "
                "not closed at the end of its value. Close it, or remove it."
            )


class Head:
    """The first rows in one dialect, and the line at which each starts."""

    def __init__(self, text: bytes, dialect: Dialect, count: int) -> None:
        found = list(islice(dialect.rows(dialect.standard(text)), count))
        self.dialect = dialect
        self.rows = [row for row, _ in found]
        self.lines = [1, *(line for _, line in found)]
        self.has_line_breaks = self.lines[-1] > len(self.lines)
        self.widths = [len(row) for row in self.rows if extent(row)] or [0]
        # In a row or two, a comma too many is more often a mistake than a row's name.
        may_be_r = len(self.widths) > 3 or dialect.delimiter in " \t" or text.startswith(b'"')
        self.lacks_a_name = may_be_r and has_row_names(self.rows)
        self.width = usual([width for width in self.widths if width > 1])

    def consistency(self) -> int:
        """How many rows have about the usual number of cells, if that is more than one."""
        agreeing = [at for at, x in enumerate(self.widths) if x > 1 and abs(x - self.width) <= 1]
        # Titles come first. Unsplit rows further down mean one column with a separator in its text.
        is_table = agreeing and 2 * len(agreeing) >= len(self.widths) - agreeing[0]
        return len(agreeing) if is_table else 0

    def regularity(self) -> float:
        """The share of rows that have the usual number of cells, from the first such on."""
        widths = self.widths[self.widths.index(self.width) :] if self.width else [1]
        return widths.count(self.width) / len(widths)

    def is_even(self) -> bool:
        """Whether all rows have the same number of cells, and the first has no gap."""
        return set(self.widths) == {self.width} and all(next(filter(filled, self.rows))[1:])

    def numeric_columns(self) -> int:
        """How many columns hold numbers, below the first row."""
        rows = [row for row in self.rows if extent(row)][1:]
        columns = zip_longest(*(row for row in rows if len(row) == self.width), fillvalue="")
        return sum(are_numbers([cell.strip() for cell in cells]) for cells in columns)


def find_head(text: bytes, options: Options, extension: str) -> Head:
    """The first rows, in the dialect that makes the most of a table of them."""
    skipped = options.header or 0
    # Enough for all rows of the head, or for eight very long ones.
    more = re.compile(rb"(?:[^\r\n]*+[\r\n]*+){%d}" % min(8 + skipped, 10**6))
    text = text[: _HEAD_BYTES + len(next(more.finditer(text, _HEAD_BYTES))[0])]

    def head(delimiter: str, gap: int = 0) -> Head:
        # Orange has no single quotes, and saved tables hold them as text.
        is_orange = extension == ".tab" and delimiter == "\t"
        return Head(text, Dialect(delimiter, gap, not is_orange), HEAD_ROWS + skipped)

    def spaced_head() -> Head:
        # Any run of spaces separates; or each one, around empty cells; or only two or more.
        ways = [head(" ", gap=1), head(" "), head("\t", gap=2)]
        even = filter(Head.is_even, ways)
        return max(even, key=lambda x: (x.numeric_columns(), -x.width), default=ways[0])

    if options.delimiter:
        return spaced_head() if options.delimiter == " " else head(options.delimiter)
    heads = list(map(head, _DELIMITERS))
    if extension == ".tab" and (declared := [x for x in heads if declaration(x.rows, 0, True)]):
        widest = max(declared, key=lambda x: min(x.widths[:2]))
        if declared[0] is heads[0] or widest.consistency():
            return widest
    best, spaced = max(heads, key=Head.consistency), spaced_head()
    return spaced if _spaces_separate(text, spaced, best, extension) else best


def _spaces_separate(text: bytes, spaced: Head, rival: Head, extension: str) -> bool:
    """Whether spaces lie between values, and not within names, dates or sentences."""
    lines = [line for line in text.splitlines()[: spaced.lines[-1] - 1] if line.strip()]
    set_apart = 2 * sum(1 for line in lines if _SET_APART(line)) > len(lines)
    has_names, numeric = spaced.widths[0] == spaced.width, spaced.numeric_columns()
    if spaced.regularity() < 0.75:  # ragged columns are better refused than read as one
        return set_apart and numeric > 0 and not rival.consistency()
    if spaced.is_even() and max(map(extent, rival.rows)) > rival.width == spaced.width:
        return rival.dialect.delimiter == "\t"  # some tabs are doubled
    if rival.consistency():
        has_more_numbers = numeric / spaced.width > rival.numeric_columns() / rival.width
        only_spaces_split_names = has_names and rival.widths[0] == 1
        signs = [has_more_numbers, set_apart, only_spaces_split_names]
        return signs.count(True) >= 2
    # A lone column of names such as "Ann Lee" gives two columns of words, and no more evidence.
    evidence = numeric + int(spaced.width > 2) + int(has_names)
    if extension in (".csv", ".tsv"):
        return set_apart or (has_names and evidence >= 3)
    return set_apart or evidence >= (2 if has_names else 3)
