"""A number for each term of a linear model: its coefficients, or their errors."""

from __future__ import annotations

from collections.abc import Iterable

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.display import Cell, Figure, Grid, Printable
from satsuma.errors import DataError, check_choice, check_level
from satsuma.linear.number_format import number_format
from satsuma.tags import register

_TERMS_ON_SCREEN = 16
# A screen cuts a note that is much longer, and so a long list takes several.
_LONGEST_NOTE = 280
_COMPARED = "Labels are compared with"

#: A heading, and a cell for each term.
Column = tuple[str, list[Cell]]


@register("coefficients")
@attrs.frozen(eq=False, repr=False)
class Coefficients(Printable):
    """`coefficients["sex=female"]`, or "intercept": a number, or one for each outcome."""

    terms: tuple[str, ...]
    #: Terms by outcomes; None if they are unavailable, with the reason in `notes`.
    values: Array | None
    outcomes: tuple[str, ...]
    #: What the numbers are, such as "std. error".
    kind: str
    notes: tuple[str, ...] = ()
    # Earlier formats lack the rest.
    #: For errors, their degrees of freedom.
    _freedom: float | None = None
    #: For each term, the label that it is compared with, or "".
    _references: tuple[str, ...] = ()
    #: How much each term matters, which decides what a screen shows.
    _influences: Array | None = None

    def __getitem__(self, term: str) -> float | Array:
        if self.values is None:
            raise DataError(" ".join(self.notes))
        check_choice("term", term, self.terms)
        row: Array = self.values[self.terms.index(term)]
        return float(row[0]) if len(row) == 1 else row.copy()

    def keys(self) -> tuple[str, ...]:
        """The terms, so that `dict(coefficients)` works."""
        return self.terms

    _ipython_key_completions_ = keys

    def _critical_value(self, level: float) -> float:
        """How many of these errors an interval reaches to either side: a quantile of t."""
        from scipy.special import stdtrit

        check_level(level)
        if self._freedom is None:
            raise DataError("A model from before Satsuma 0.3.0 has no intervals. Train it again.")
        return float(stdtrit(self._freedom, (1 + level) / 2))

    def _on_screen(self) -> list[int]:
        """The positions of the terms that a screen shows: those that matter most, in order."""
        if self._influences is None:
            return list(range(len(self.terms)))[:_TERMS_ON_SCREEN]
        return sorted(np.argsort(-self._influences, kind="stable")[:_TERMS_ON_SCREEN].tolist())

    def _grids(self) -> list[Grid]:
        if self.values is None:
            return [Grid("", notes=self.notes)]
        return [self._grid("", self._columns(), self.notes)]

    def _columns(self) -> list[Column]:
        """A column for each outcome, with all of its numbers in one format."""
        assert self.values is not None
        names = self.outcomes if len(self.outcomes) != 1 else [self.kind]
        columns: list[Column] = []
        for name, numbers in zip(names, self.values.T):
            spec = number_format(numbers[self._on_screen()])
            columns.append((name, [Figure(x, format(x, spec)) for x in numbers.tolist()]))
        return columns

    def _grid(self, title: str, columns: list[Column], notes: Iterable[str]) -> Grid:
        """A grid with a row for each term, and these columns."""
        shown = self._on_screen()
        references = _distinct(self._references)
        on_screen = references
        if len(references) > _TERMS_ON_SCREEN:
            on_screen = _distinct(self._references[at] for at in shown)
        whole = "to_pandas() and to_markdown() give all"
        if self._influences is not None and len(shown) < len(self.terms):
            whole = f"these matter most, and {whole}"
        return Grid(
            title,
            header=["term", *(name for name, _ in columns)],
            rows=list(zip(self.terms, *(cells for _, cells in columns))),
            notes=[*_about_references(on_screen), *notes],
            shown=shown,
            caption=" ".join(_about_references(references)),
            whole=whole,
        )


def _distinct(references: Iterable[str]) -> list[str]:
    return [reference for reference in dict.fromkeys(references) if reference]


def _about_references(references: list[str]) -> list[str]:
    """Sentences that name the reference labels."""
    lists: list[str] = []
    for reference in references:
        if lists and len(lists[-1]) + len(reference) < _LONGEST_NOTE - len(_COMPARED):
            lists[-1] += f", {reference}"
        else:
            lists.append(reference)
    return [f"{_COMPARED} {listed}." for listed in lists]
