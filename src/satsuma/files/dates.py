"""Dates and times: which texts and numbers are such, and their order.

dateutil guesses for each value alone, so it mixes day-first and month-first dates in one column,
and it takes 5 for a date. Here the day comes first in all of a column's values, or in none.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, partial

import numpy as np

from satsuma.arrays import Array
from satsuma.errors import listing
from satsuma.labels import is_number, label_of

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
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
    "Q": r"q(?P<month>[1-4])",  # read as a month, which keeps its order
    "W": r"w(?P<week>[0-5]\d)",
    " ": r"[-/., 年月] ?",
    "S": "(?: ?m|_)",  # as statistical offices write 2024M01
    "_": r"[-/., ]{0,2}",
}
_LAYOUTS = "Y M D|D_N_y|N_D y|Y_N_D|C M|CSM|M C|N_y|Y_N|Y_Q|Q_Y|Y_W|D F Y|Cmd|Cm|mC"
_DAY_FIRST, _MONTH_FIRST = f"{_LAYOUTS}|D M y|dmC", f"{_LAYOUTS}|M D y|mdC"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* |[^\W\d]+, )?"
_CLOCK = (
    r"(?P<hour>[01]?\d|2[0-4]):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"\s?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?"
)
_END_OF_PERIOD = r"/\d{4}-\d\d-\d\d"  # as pandas prints a week
# A clock time with seconds makes a timestamp of any layout, even if it cannot be put in order.
_IS_STAMP = re.compile(r"(?<!\d)[0-2]\d:[0-5]\d:[0-5]\d(?![\d:])").search


@cache
def _patterns(layouts: str) -> list[re.Pattern[str]]:
    days = ("".join(_FIELDS[field] for field in layout) for layout in layouts.split("|"))
    dates = [rf"{_WEEKDAY}{day}[.月日]?(?:[t, ]+{_CLOCK}|{_END_OF_PERIOD})?" for day in days]
    return [re.compile(pattern, re.IGNORECASE) for pattern in [*dates, _CLOCK]]


def _fields(layouts: str, text: str) -> dict[str, str]:
    """The parts of a date by the first layout that fits it. There are none if it is no date."""
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _patterns(layouts))), None)
    return {name: part.lower() for name, part in found.groupdict().items() if part} if found else {}


def is_date(text: str) -> bool:
    """Whether this is a day, a week, a month, a quarter or a clock time."""
    return bool(_IS_STAMP(text) or _fields(_DAY_FIRST, text) or _fields(_MONTH_FIRST, text))


def sample(cells: Array) -> Array:
    """A few cells from all over a column, which are enough to tell what most of them are."""
    return cells[:: 1 + len(cells) // 25]


def with_zeros(number: float) -> str:
    """A number with the zeros that it would have lost as a date: 01.2020 or 03012022."""
    text = label_of(number)
    if re.fullmatch(r"\d\d?\.\d{1,4}", text):
        return f"{number:07.4f}"
    return text.zfill(len(text) + len(text) % 2)


def _time(layouts: str, text: str) -> datetime:
    parts = _fields(layouts, text)
    if not parts or len(year := parts.get("year", "2000")) < 4:
        raise ValueError(text)
    name = parts.get("month", "1")
    month = int(name) if name.isdecimal() else _MONTHS.index(name[:3]) + 1
    zone = re.sub("^[a-z]+", "Z", parts.get("zone", ""))
    day = datetime.fromisoformat(f"{year}-{month:02}-{parts.get('day', '1'):0>2}T00:00{zone}")
    hours = int(parts.get("hour", 0))
    if "half" in parts:
        hours = hours % 12 + (12 if parts["half"] == "p" else 0)
    minutes, seconds = int(parts.get("minute", 0)), parts.get("second", "0").replace(",", ".")
    weeks = int(parts.get("week", 0))
    return day + timedelta(weeks=weeks, hours=hours, minutes=minutes, seconds=float(seconds))


def _may_be_short_dates(texts: list[str]) -> bool:
    """Whether numbers may be days such as 030122, or months or weeks such as 01.22 and 40.2022."""
    if all(re.fullmatch(r"[0-5]?\d\.\d+", text) for text in texts):
        return 1 < len({text.partition(".")[2] for text in texts}) <= len(texts) / 3
    return any(re.fullmatch(r"0\d{5}", text) for text in texts)


def ranks_in_time(values: Sequence[float | str]) -> Array:
    """The rank of each number or date. If there is no one order, a ValueError says why."""
    texts = [label_of(value).strip() for value in values]
    if all(map(is_number, texts)):
        numbers = np.array(texts, dtype=float)
        if np.mean([is_date(with_zeros(number)) for number in sample(numbers)]) > 0.5:
            texts = list(map(with_zeros, numbers))
        elif not _may_be_short_dates(texts):
            return np.unique(numbers, return_inverse=True)[1]
    readers: list[Callable[[str], datetime]] = [datetime.fromisoformat]
    readers += [partial(_time, layouts) for layouts in (_DAY_FIRST, _MONTH_FIRST)]
    orders, most_read = [], 0
    for read in readers:
        times: list[datetime] = []
        # A TypeError comes from sorting times with a zone among times without one.
        with suppress(ValueError, TypeError):
            times.extend(map(read, texts))
            orders.append(np.unique(np.array(times), return_inverse=True)[1])
            if read is readers[0]:  # the usual form, which is clear and quick to read
                break
        most_read = max(most_read, len(times))
    if orders and np.array_equal(orders[0], orders[-1]):
        return orders[0]
    if orders:
        raise ValueError(f"in {listing(texts, 3)}, either the day or the month may come first")
    if most_read == len(texts):
        raise ValueError("some have a time zone, and some have none")
    raise ValueError(f"{texts[most_read]!r:.60} cannot be read as a date like the others")
