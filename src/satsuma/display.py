"""Grids of text, as the prompt, Jupyter, Markdown and LaTeX show them."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence

import attrs

SCREEN_WIDTH = 100
CELL_WIDTH = 40

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_NUMERIC = re.compile(r"[-+]?(\d[-+\d.,e/]*|inf)|\?|-|…|undefined|failed|")


def shorten(text: str, width: int = CELL_WIDTH) -> str:
    """One printable line of at most `width` characters."""
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[: width + 1])
    return line if len(line) <= width else line[: width - 1] + "…"


def figure(number: float) -> str:
    """A number with three decimals, or with three digits if it is very large or small."""
    if number != number:
        return "?"
    return f"{number:.3f}" if number == 0 or 0.001 <= abs(number) < 1e7 else f"{number:.3g}"


def counted(count: int, noun: str) -> str:
    """'1 row', '2,201 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@attrs.frozen
class Grid:
    """A title, a table of text and notes. Any of them may be empty."""

    title: str
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()
    most_rows: int = 16

    def fitted(self) -> Grid:
        """The part that fits on a screen: the first rows, the first columns and the last one."""
        lines = [[shorten(c) for c in row] for row in (self.header, *self.rows[: self.most_rows])]
        widths = [max(map(len, column)) + 2 for column in zip(*lines)]
        if sum(widths) > SCREEN_WIDTH:
            kept, used = 0, widths[-1] + 3
            while used + widths[kept] <= SCREEN_WIDTH:
                used, kept = used + widths[kept], kept + 1
            lines = [[*line[:kept], "…", line[-1]] for line in lines]
        hidden = len(self.rows) - self.most_rows
        notes = [f"… and {hidden:,} more"] * (hidden > 0)
        notes += [shorten(note, 3 * SCREEN_WIDTH) for note in self.notes[:5]]
        notes += [f"… and {len(self.notes) - 5:,} more notes"] * (len(self.notes) > 5)
        return Grid(shorten(self.title, 3 * SCREEN_WIDTH), lines[0], lines[1:], notes)

    def _numeric(self) -> list[bool]:
        return [
            at > 0 and all(_NUMERIC.fullmatch(row[at]) for row in self.rows)
            for at in range(len(self.header))
        ]

    def text(self) -> str:
        """Aligned plain text."""
        lines = [[shorten(c, 10_000) for c in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines)]
        aligns = [str.rjust if numeric else str.ljust for numeric in self._numeric()]
        body = ["  ".join(a(c, w) for a, c, w in zip(aligns, line, widths)) for line in lines]
        title, *notes = (textwrap.fill(t, SCREEN_WIDTH) for t in (self.title, *self.notes))
        return "\n".join(line.rstrip() for line in (title, *body, *notes) if line.strip())

    def html(self) -> str:
        """HTML in which all text is escaped, and closed to MathJax."""
        from html import escape

        styles = [
            f"padding:0 0.5em;text-align:{'right' if numeric else 'left'}"
            for numeric in self._numeric()
        ]

        def line(tag: str, cells: Sequence[str]) -> str:
            inner = (f'<{tag} style="{s}">{escape(c)}</{tag}>' for s, c in zip(styles, cells))
            return f"<tr>{''.join(inner)}</tr>"

        body = "".join(line("td", row) for row in self.rows)
        table = f"<table><thead>{line('th', self.header)}</thead><tbody>{body}</tbody></table>"
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.title)}</b></p>'
            + (table if self.header else "")
            + "".join(f"<p>{escape(note)}</p>" for note in self.notes)
            + "</div>"
        )

    def markdown(self) -> str:
        """A Markdown table."""

        def escape(cell: str) -> str:
            cell = re.sub(r"([\\`*_\[\]|$~])", r"\\\1", " ".join(cell.split()))
            return cell.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

        header, *rows = ([escape(cell) for cell in row] for row in (self.header, *self.rows))
        rule = ["--:" if numeric else ":--" for numeric in self._numeric()]
        return "\n".join(f"| {' | '.join(line)} |" for line in (header, rule, *rows))

    def latex(self) -> str:
        """A LaTeX tabular that needs no package."""
        escapes = str.maketrans(_LATEX)
        header, *rows = (
            " & ".join(" ".join(cell.split()).translate(escapes) for cell in row) + r" \\"
            for row in (self.header, *self.rows)
        )
        columns = "".join("r" if numeric else "l" for numeric in self._numeric())
        opening = rf"\begin{{tabular}}{{{columns}}}"
        return "\n".join(
            [opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"]
        )


class Printable:
    """Gives a class its text and its HTML from one description, `_grids`."""

    def _grids(self) -> list[Grid]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return "\n\n".join(grid.fitted().text() for grid in self._grids())

    def _repr_html_(self) -> str:
        return "".join(grid.fitted().html() for grid in self._grids())
