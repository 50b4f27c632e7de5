"""Dates and times: which texts and numbers are such, when they are, and their order.

dateutil guesses for each value alone, so it mixes day-first and month-first dates in one column,
and it takes 5 for a date. Here the day comes first in all of a column's values, or in none.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.errors import listing
from satsuma.labels import is_number, label_of

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
#: A layout is a string of these letters, as in `_CLEAR_LAYOUTS`. Each stands for a pattern.
_FIELDS = {
    "Y": r"(?P<year>(?:1\d|2[01])\d\d)",
    "C": r"(?P<year>(?:19|20)\d\d)",  # where only its century tells a date from a number
    "y": r"(?P<year>\d{4}|\d\d)",
    "M": r"(?P<month>0?[1-9]|1[0-2])",
    "m": r"(?P<month>0[1-9]|1[0-2])",
    "N": rf"(?P<month>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|t?ember|ober)?",
    "F": r"(?P<month>[^\W\d]{3,})",  # a name in any language
    "D": r"(?P<day>0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th)?",
    "d": r"(?P<day>0[1-9]|[12]\d|3[01])",
    "Q": r"q(?P<quarter>[1-4])",
    "W": r"w(?P<week>[0-5]\d)",
    " ": r"[-/., 年月] ?",  # a separator
    "S": "(?: ?m|_)",  # as statistical offices write 2024M01
    "_": r"[-/., ]{0,2}",  # a separator, or none
}
#: The layouts that can be read in only one way. The first that fits is taken.
_CLEAR_LAYOUTS = (
    "Y M D",  # 2024-01-31
    "D_N_y",  # 31 Jan 2024
    "N_D y",  # January 31, 2024
    "Y_N_D",  # 2024 Jan 31
    "C M",  # 2024-01
    "CSM",  # 2024M01
    "M C",  # 01.2024
    "N_y",  # Jan 2024
    "Y_N",  # 2024 Jan
    "Y_Q",  # 2024Q1
    "Q_Y",  # Q1 2024
    "Y_W",  # 2024-W05
    "D F Y",  # 31 janvier 2024
    "Cmd",  # 20240131
    "Cm",  # 202401
    "mC",  # 012024
)
_DAY_FIRST = (*_CLEAR_LAYOUTS, "D M y", "dmC")  # 31.1.2024 and 31012024
_MONTH_FIRST = (*_CLEAR_LAYOUTS, "M D y", "mdC")  # 1/31/2024 and 01312024
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* |[^\W\d]+, )?"
_CLOCK = (
    r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\s?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?"
)
_END_OF_PERIOD = r"/\d{4}-\d\d-\d\d"  # as pandas prints a week
# A clock time with seconds makes a timestamp of any layout, even if it cannot be put in order.
_IS_STAMP = re.compile(r"(?<!\d)[0-2]\d:[0-5]\d:[0-5]\d(?![\d:])").search

# So many cells are enough to tell what most of a column's cells are.
_SAMPLE_SIZE = 25
_EPOCH = datetime(1970, 1, 1)
_EPOCH_IN_UTC = _EPOCH.replace(tzinfo=UTC)


class Times(NamedTuple):
    """Moments, in seconds since 1970."""

    #: By the calendar and the clock as they were written.
    local: Array
    #: With the offset of any time zone taken off, so that a difference is the time that passed.
    universal: Array
    #: Whether the day came before the month; None if that made no difference.
    day_first: bool | None


class AmbiguousDates(ValueError):
    """The dates can be read with the day first, and with the month first."""

    @classmethod
    def among(cls, texts: Sequence[str]) -> "AmbiguousDates":
        """The error, with a few of the dates."""
        return cls(f"in {listing(texts, 3)}, either the day or the month may come first")


@cache
def _patterns(layouts: tuple[str, ...]) -> list[re.Pattern[str]]:
    """A pattern for each layout, which allows a weekday before it and a clock time after it."""
    patterns = []
    for layout in layouts:
        day = "".join(_FIELDS[letter] for letter in layout)
        patterns.append(rf"{_WEEKDAY}{day}[.月日]?(?:[t, ]+{_CLOCK}|{_END_OF_PERIOD})?")
    patterns.append(_CLOCK)
    return [re.compile(pattern, re.IGNORECASE) for pattern in patterns]


def _fields(layouts: tuple[str, ...], text: str) -> dict[str, str]:
    """The parts of a date by the first layout that fits it. There are none if it is no date."""
    for pattern in _patterns(layouts):
        if found := pattern.fullmatch(text):
            return {name: part.lower() for name, part in found.groupdict().items() if part}
    return {}


def is_date(text: str) -> bool:
    """Whether this is a day, a week, a month, a quarter or a clock time."""
    return bool(_IS_STAMP(text) or _fields(_DAY_FIRST, text) or _fields(_MONTH_FIRST, text))


def sample(cells: Array) -> Array:
    """A few cells from all over a column, which are enough to tell what most of them are."""
    return cells[:: 1 + len(cells) // _SAMPLE_SIZE]


def with_zeros(number: float) -> str:
    """A number with the zeros that it would have lost as a date: 01.2020, 2020.10 or 03012022."""
    text = label_of(number)
    if re.fullmatch(r"\d{4}\.\d\d?", text):
        return f"{number:.2f}"
    if re.fullmatch(r"\d\d?\.\d{1,4}", text):
        return f"{number:07.4f}"
    return text.zfill(len(text) + len(text) % 2)


def _month(fields: dict[str, str]) -> int:
    if "quarter" in fields:
        return 3 * int(fields["quarter"]) - 2
    month = fields.get("month", "1")
    if month.isdecimal():
        return int(month)
    return _MONTHS.index(month[:3]) + 1


def _days_to_week(new_year: datetime, week: int) -> int:
    """From 1 January to the Monday of an ISO week. A week 0 is the day before week 1."""
    first_monday = datetime.fromisocalendar(new_year.year, 1, 1)
    days_to_first = first_monday.toordinal() - new_year.toordinal()
    return days_to_first + max(7 * (week - 1), -1)


def _time_of_day(fields: dict[str, str]) -> timedelta:
    hours = int(fields.get("hour", 0))
    if "half" in fields:
        hours %= 12
    if fields.get("half") == "p":
        hours += 12
    seconds = float(fields.get("second", "0").replace(",", "."))
    return timedelta(hours=hours, minutes=int(fields.get("minute", 0)), seconds=seconds)


def _moment(text: str, layouts: tuple[str, ...]) -> datetime:
    """When a date or a period begins. Anything else raises a ValueError."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if is_number(text):
        text = with_zeros(float(text))
    # A year alone is a date only where one is asked for, so `is_date` does not know that layout.
    fields = _fields((*layouts, "Y"), text)
    year = fields.get("year", "2000")  # any day will do for a clock time alone
    lacks_its_century = len(year) == 2
    if not fields or lacks_its_century:
        raise ValueError(text)
    day = int(fields.get("day", 1))
    zone = re.sub("^[a-z]+", "Z", fields.get("zone", ""))  # z, utc and gmt are all Z
    midnight = datetime.fromisoformat(f"{year}-{_month(fields):02}-{day:02}T00:00{zone}")
    if "week" in fields:
        midnight += timedelta(days=_days_to_week(midnight, int(fields["week"])))
    return midnight + _time_of_day(fields)


def _seconds(durations: Iterable[timedelta]) -> Array:
    return np.fromiter(map(timedelta.total_seconds, durations), float)


def _times(moments: list[datetime], day_first: bool | None) -> Times:
    offsets = [offset for offset in map(datetime.utcoffset, moments) if offset is not None]
    if not offsets:
        local = _seconds(moment - _EPOCH for moment in moments)
        return Times(local, local, day_first)
    if len(offsets) < len(moments):
        raise ValueError("some have a time zone, and some have none")
    universal = _seconds(moment - _EPOCH_IN_UTC for moment in moments)
    return Times(universal + _seconds(offsets), universal, day_first)


def _readings(texts: Sequence[str], day_first: bool | None) -> list[Times]:
    """The one or two ways to read all the texts. If there is none, a ValueError says why."""
    moments: list[datetime] = []
    with suppress(ValueError):  # the usual form, which is clear and quick to read
        moments = list(map(datetime.fromisoformat, texts))
    if len(moments) == len(texts):
        return [_times(moments, day_first)]

    readings = []
    most_read = 0  # the error names the text at which the better reading stopped
    for order, layouts in ((True, _DAY_FIRST), (False, _MONTH_FIRST)):
        if day_first not in (None, order):
            continue
        moments = []
        with suppress(ValueError):
            for text in texts:
                moments.append(_moment(text, layouts))
        if len(moments) == len(texts):
            readings.append(_times(moments, order))
        most_read = max(most_read, len(moments))
    if readings:
        return readings
    how = {None: "like the others", True: "with the day first", False: "with the month first"}
    raise ValueError(f"{texts[most_read]!r:.60} cannot be read as a date {how[day_first]}")


def read_times(texts: Sequence[str], day_first: bool | None = None) -> Times:
    """When each date is. If there is no one answer, a ValueError says why."""
    readings = _readings(texts, day_first)
    if len(readings) == 1:
        return readings[0]
    differing = np.flatnonzero(readings[0].local != readings[1].local)
    if len(differing):
        raise AmbiguousDates.among([texts[at] for at in differing.tolist()])
    return readings[0]._replace(day_first=None)


def _may_be_short_dates(texts: list[str]) -> bool:
    """Whether numbers may be days such as 030122, or months or weeks such as 01.22 and 40.2022."""
    if all(re.fullmatch(r"[0-5]?\d\.\d+", text) for text in texts):
        # As years, the digits after the point would recur; as fractions, they seldom do.
        endings = {text.partition(".")[2] for text in texts}
        return 1 < len(endings) <= len(texts) / 3
    return any(re.fullmatch(r"0\d{5}", text) for text in texts)


def _refuse_months_without_zeros(texts: list[str]) -> None:
    """As a number, February in 2020.2 comes after November in 2020.11."""
    months = {text.partition(".")[2] for text in texts}
    early = {str(month) for month in range(2, 10)}
    late = {"11", "12"}
    if months & early and months & late and months <= {"1", "10", *early, *late}:
        raise ValueError("a month after a year and a point needs two digits, as in 2020.02")


def _ranks(numbers: Array) -> Array:
    return np.unique(numbers, return_inverse=True)[1]


def ranks_in_time(values: Sequence[float | str]) -> Array:
    """The rank of each number or date. If there is no one order, a ValueError says why."""
    texts = [label_of(value).strip() for value in values]
    if all(re.fullmatch(r"\d{4}(\.\d+)?", text) for text in texts):
        _refuse_months_without_zeros(texts)
        return _ranks(np.array(texts, dtype=float))  # years, with any part of a year
    if all(map(is_number, texts)):
        numbers = np.array(texts, dtype=float)
        share_of_dates = np.mean([is_date(with_zeros(number)) for number in sample(numbers)])
        if share_of_dates > 0.5:
            texts = list(map(with_zeros, numbers))
        elif not _may_be_short_dates(texts):
            return _ranks(numbers)
    orders = [_ranks(times.universal) for times in _readings(texts, None)]
    if not np.array_equal(orders[0], orders[-1]):
        raise AmbiguousDates.among(texts)
    return orders[0]
