"""A linear model's coefficients, in the features' own units."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.display import Cell, Figure, Grid, Printable
from satsuma.errors import DataError, check_choice, check_level
from satsuma.tags import register


@register("coefficients")
@attrs.frozen(eq=False, repr=False)
class Coefficients(Printable):
    """`coefficients["sex=female"]`, or "intercept": a number, or one for each outcome."""

    terms: tuple[str, ...]
    #: Terms by outcomes; None for errors that are unavailable, with the reason in `notes`.
    values: Array | None
    outcomes: tuple[str, ...]
    #: What the numbers are, such as "std. error".
    kind: str
    notes: tuple[str, ...] = ()
    #: The errors' degrees of freedom, which earlier formats do not hold.
    _freedom: float | None = None

    def __getitem__(self, term: str) -> float | Array:
        check_choice("term", term, self.terms)
        if self.values is None:
            raise DataError(" ".join(self.notes))
        row: Array = self.values[self.terms.index(term)]
        return float(row[0]) if len(row) == 1 else row.copy()

    def keys(self) -> tuple[str, ...]:
        """The terms, so that `dict(coefficients)` works."""
        return self.terms

    _ipython_key_completions_ = keys

    def _multiple(self, level: float) -> float:
        """How many of these errors an interval reaches to either side."""
        from scipy.special import stdtrit

        check_level(level)
        if self._freedom is None:
            raise DataError("A model from before Satsuma 0.3.0 has no intervals. Train it again.")
        return float(stdtrit(self._freedom, (1 + level) / 2))

    def _grids(self) -> list[Grid]:
        if self.values is None:
            return [Grid("", notes=self.notes)]
        names = self.outcomes if len(self.outcomes) != 1 else [self.kind]
        return [Grid("", ["term", *names], self._rows(self.values), self.notes)]

    def _beside(self, errors: Coefficients, title: str) -> Grid:
        """The grid that a model prints."""
        header, notes = ["term", *self.outcomes], [*self.notes, *errors.notes]
        if errors.values is None or self.values is None:
            return Grid(title, header, self._grids()[0].rows, notes)
        multiple = errors._freedom and errors._multiple(0.95)
        if len(self.outcomes) != 1:
            if multiple:
                notes.append(f"A 95% interval reaches {multiple:.2f} times the ± to either side.")
            return Grid(title, header, self._rows(self.values, errors.values), notes)
        columns = {errors.kind: errors.values}
        if multiple:
            columns["95% low"] = self.values - multiple * errors.values
            columns["95% high"] = self.values + multiple * errors.values
        rows = self._rows(np.hstack([self.values, *columns.values()]))
        return Grid(title, [*header, *columns], rows, notes)

    def _rows(self, *parts: Array) -> list[list[Cell]]:
        return [[term, *map(_figure, *row)] for term, *row in zip(self.terms, *parts)]


def _figure(value: float, spread: float | None = None) -> Figure:
    numbers = [value] if spread is None else [value, spread]
    texts = (f"{x:.3f}" if 0.01 <= abs(x) < 1000 else f"{x:.4g}" for x in numbers)
    return Figure(value, " ± ".join(texts), spread)
