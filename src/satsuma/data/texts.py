"""A column read as texts or as dates, whatever kind a reader guessed for it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data.matching import distinct_values
from satsuma.data.variable import Continuous, String, Variable
from satsuma.errors import DataError
from satsuma.labels import NO_NUMBER, label_of

_BLANK = frozenset(["", "?"])
# A reader takes these for unknown or for labels, by what else their column holds.
_NO_VALUE = frozenset(NO_NUMBER)
_NO_DATE = frozenset([*NO_NUMBER, "nat"])
_HOUR = 3600
_DAY = 24 * _HOUR
# 1 January 1970 was a Thursday, three days after a Monday.
_DAYS_AFTER_MONDAY = 3


def as_text(variable: Variable) -> Variable:
    """The variable by which to read a column's texts. A `Discrete` one would lose the new ones."""
    if variable.derivation or isinstance(variable, String):
        return variable
    return String(variable.name)


class Texts(NamedTuple):
    """A column's distinct texts, and each row's position among them, or -1 if it is unknown."""

    distinct: list[str]
    positions: Array

    @classmethod
    def of(cls, variable: Variable, stored: Array) -> "Texts":
        """The texts without their outer spaces, which a file's reader would have removed."""
        values, positions = distinct_values(variable, stored)
        spell = label_of if isinstance(variable, Continuous) else str
        texts = cls(list(map(str.strip, map(spell, values))), positions)
        return texts.without(_BLANK.__contains__)

    def without_marks(self) -> "Texts":
        """The same column with NA, n/a, null and their like unknown, wherever they came from."""
        return self.without(lambda text: text.lower() in _NO_VALUE)

    def without(self, is_no_value: Callable[[str], bool]) -> "Texts":
        """The same column, with some of its texts unknown."""
        is_kept = ~np.fromiter(map(is_no_value, self.distinct), bool)
        if is_kept.all():
            return self
        kept = [self.distinct[at] for at in np.flatnonzero(is_kept)]
        new_positions = np.where(is_kept, is_kept.cumsum() - 1, -1)
        return Texts(kept, self.for_rows(new_positions, -1))

    def for_rows(self, for_distinct: Array, unknown: float) -> Array:
        """From a value for each distinct text, one for each row."""
        spread: Array = np.append(for_distinct, unknown)[self.positions]
        return spread


class Dates:
    """The dates in a column, and the order of day and month in which they were read."""

    def __init__(self, name: str, texts: Texts, day_first: bool | None) -> None:
        """With `day_first=None`, the texts must show the order, or must not depend on it."""
        from satsuma.files import AmbiguousDates, read_times  # it loads pyarrow

        self._texts = texts.without(lambda text: text.lower() in _NO_DATE)
        remedy = "Give dates such as 2024-01-31 or 2024-01-31 14:30."
        try:
            self._times = read_times(self._texts.distinct, day_first)
        except ValueError as fault:
            if isinstance(fault, AmbiguousDates):
                remedy += " Or state the order in training, with day_first=True or False."
            raise DataError(f"The dates in {name!r} cannot be read: {fault}. {remedy}") from None
        self.day_first = self._times.day_first

    def part(self, name: str) -> Array:
        """One of the `DATE_PARTS` for each row, with NaN for an unknown date."""
        if name == "days":
            return self._texts.for_rows(self._times.universal / _DAY, np.nan)
        seconds = np.floor(self._times.local).astype(np.int64)
        return self._texts.for_rows(_OF_THE_CALENDAR[name](seconds), np.nan)


def _whole_units(seconds: Array, unit: str) -> Array:
    """The number of whole years ("Y") or months ("M") since 1970."""
    return seconds.astype("datetime64[s]").astype(f"datetime64[{unit}]").astype(np.int64)


def _day_within(seconds: Array, unit: str) -> Array:
    """The day of the year ("Y") or of the month ("M"), from 1."""
    first_day = _whole_units(seconds, unit).astype(f"datetime64[{unit}]").astype("datetime64[D]")
    day: Array = seconds // _DAY - first_day.astype(np.int64) + 1
    return day


_OF_THE_CALENDAR: dict[str, Callable[[Array], Array]] = {
    "year": lambda seconds: _whole_units(seconds, "Y") + 1970,
    "month": lambda seconds: _whole_units(seconds, "M") % 12 + 1,
    "day": lambda seconds: _day_within(seconds, "M"),
    "weekday": lambda seconds: (seconds // _DAY + _DAYS_AFTER_MONDAY) % 7 + 1,
    "day_of_year": lambda seconds: _day_within(seconds, "Y"),
    "hour": lambda seconds: seconds // _HOUR % 24,
}
DATE_PARTS = (*_OF_THE_CALENDAR, "days")
