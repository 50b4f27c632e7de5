"""A grid: the one description from which everything is printed and exported."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from numbers import Integral, Real
from typing import TypeAlias, cast

import attrs

from satsuma.display.tex import CYRILLIC_MACRO, as_tex
from satsuma.display.text import printable
from satsuma.errors import check_number

_DECIMALS = 3
# From here on, a number is easier to read with an exponent.
_LARGEST_PLAIN = 1e7


def figure(number: float, digits: int = _DECIMALS) -> str:
    """A number with so many decimals, or so many digits if it is very large or small."""
    if number != number:  # NaN
        return "?"
    last_decimal = 10.0**-digits
    is_plain = number == 0 or last_decimal <= abs(number) < _LARGEST_PLAIN
    return f"{number:.{digits}f}" if is_plain else f"{number:.{digits}g}"


def counted(count: int, noun: str) -> str:
    """'1 row', '2,201 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@attrs.frozen
class Figure:
    """A number in a `Grid` with its own `text`, a `spread` to follow ±, or in `bold`."""

    value: float
    text: str | None = None
    spread: float | None = None
    bold: bool = False


Cell: TypeAlias = str | float | Figure


def text_of(cell: Cell, digits: int | None = None) -> str:
    """A cell as it is shown. With `digits`, a fraction has so many decimals whatever its text."""
    if isinstance(cell, str):
        return cell
    if not isinstance(cell, Figure):
        cell = Figure(cell)
    is_whole = isinstance(cell.value, Integral)
    is_unknown = cell.value != cell.value  # NaN
    if cell.text is not None and (digits is None or is_whole or is_unknown):
        return cell.text
    if is_whole:
        return f"{cell.value:,}"
    numbers = [cell.value] if cell.spread is None else [cell.value, cell.spread]
    decimals = _DECIMALS if digits is None else digits
    return " ± ".join(figure(number, decimals) for number in numbers)


def _cell(given: object) -> Cell:
    """None is an unknown number, and whatever is no number is shown as it prints."""
    if isinstance(given, (str, float, Figure, Real)) and not isinstance(given, bool):
        return cast(Cell, given)
    return math.nan if given is None else str(given)


def _rows(given: Iterable[Iterable[object]]) -> Sequence[Sequence[Cell]]:
    if isinstance(given, Sequence) and not isinstance(given, list | tuple):
        return given  # a table makes its rows only as they are shown
    return [list(map(_cell, row)) for row in given]


def _header(given: Iterable[object]) -> list[str]:
    return list(map(str, given))


def _one_line(text: str) -> str:
    return printable(re.sub(r"\s+", " ", text, flags=re.ASCII).strip(" "))


@attrs.frozen
class Grid:
    """A title, a table of words and numbers, and notes. Any of them may be empty.

    A screen shows the first `most_rows` rows, or those at the positions `shown`, then the `footer`
    and the notes. Exports have every row, and the `caption` in place of the notes.
    """

    title: str
    header: Sequence[str] = attrs.field(default=(), converter=_header)
    rows: Sequence[Sequence[Cell]] = attrs.field(default=(), converter=_rows)
    notes: Sequence[str] = ()
    most_rows: int = 16
    footer: Sequence[Sequence[Cell]] = attrs.field(default=(), converter=_rows)
    shown: Sequence[int] = ()
    caption: str = ""
    #: How to see the rows that a screen leaves out.
    whole: str = "to_pandas() and to_markdown() give all"
    #: True if HTML, which can wrap a line, shows every cell and column in full.
    whole_cells: bool = False
    #: How many of the notes a screen shows.
    most_notes: int = 5

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.rows, list):  # a table's rows, which are made only when shown
            return
        for row in self.rows:
            if len(row) != len(self.header):
                raise ValueError(
                    f"The grid {self.title!r} has {counted(len(self.header), 'name')} in its "
                    f"header, but a row of {counted(len(row), 'cell')}. Name each column."
                )

    def _marked_up(
        self, digits: int | None, escape: Callable[[str], str], bold: str
    ) -> tuple[list[list[str]], list[bool]]:
        """The header, the rows and the footer as escaped text, and which columns hold numbers.

        `bold` is the markup for a bold cell, with %s for its text.
        """
        if digits is not None:
            check_number("digits", digits, 0)

        def marked(cell: Cell) -> str:
            text = escape(_one_line(text_of(cell, digits)))
            return bold % text if isinstance(cell, Figure) and cell.bold else text

        rows = [*self.rows[:], *self.footer]
        lines = [[marked(cell) for cell in row] for row in (self.header, *rows)]
        return lines, number_columns(len(self.header), rows)

    def as_markdown(self, digits: int | None = None) -> str:
        """A Markdown table."""

        def escape(text: str) -> str:
            text = re.sub(r"([\\`*_\[\]|$~])", r"\\\1", text)
            return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

        (header, *rows), numbers = self._marked_up(digits, escape, "**%s**")
        rule = ["--:" if is_number else ":--" for is_number in numbers]
        table = "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *rows))
        return f"{table}\n\n{escape(_one_line(self.caption))}" if self.caption else table

    def as_latex(self, digits: int | None = None) -> str:
        """A LaTeX tabular with the rules of the booktabs package."""
        lines, numbers = self._marked_up(digits, as_tex, r"\textbf{%s}")
        header, *rows = (" & ".join(line) + r" \\" for line in lines)
        if self.footer:
            rows.insert(len(self.rows), r"\midrule")
        columns = "".join("r" if is_number else "l" for is_number in numbers)
        top = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule"]
        table = "\n".join([*top, *rows, r"\bottomrule", r"\end{tabular}"])
        if caption := as_tex(_one_line(self.caption)):
            table += "\n" + rf"\par\smallskip{{\footnotesize {caption}\par}}"
        return CYRILLIC_MACRO + table if r"\incyrillic{" in table else table


def number_columns(width: int, rows: Sequence[Sequence[Cell]]) -> list[bool]:
    """Which columns hold numbers, and so are aligned to the right. The first names the rows."""
    return [at > 0 and any(not isinstance(row[at], str) for row in rows) for at in range(width)]
