"""Folds that respect time: each period is tested after training on its past."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.errors import DataError, at_least, listing
from satsuma.evaluation.dealing import TooFew
from satsuma.labels import is_number

# Separators are read as spaces. A quarter is read as a month, which keeps its order.
_DAYS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%Y %m", "%m %Y", "%b %Y", "%B %Y", "%Y %b", "%Y Q%m", "%YQ%m"),
)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S %f", " %I:%M %p", " %I:%M:%S %p")


@attrs.frozen
class ForwardFolds:
    """For `folds=`: tests `k` periods of `column`, each after training only on its past.

    The column holds numbers or dates. The last `gap` distinct times of each past are left out.

    >>> from satsuma import MeanLearner, Table, cross_validation
    >>> results = cross_validation([MeanLearner], Table("auto-mpg"), ForwardFolds("model_year", 3))
    >>> results.method
    "3 forward folds by 'model_year'"
    """

    column: str = attrs.field(validator=attrs.validators.instance_of(str))
    k: int = attrs.field(default=5, validator=at_least(1))
    gap: int = attrs.field(default=0, validator=at_least(0))

    def pairs(self, values: list[float | str], inverse: Array) -> list[tuple[Array, Array]]:
        """The training and test rows, from the distinct values and each row's place among them."""
        ranks = _ranks(values, self.column)
        times, count = ranks[inverse], int(ranks.max()) + 1
        length = count // (self.k + 1)
        first = count - self.k * length
        if not length or first <= self.gap:
            raise TooFew(
                f"{self.column!r} has {count} distinct times, which is too few for {self.k} "
                f"forward folds with a gap of {self.gap}. Use fewer folds or a smaller gap."
            )
        return [
            (
                np.flatnonzero(times < start - self.gap),
                np.flatnonzero((times - start) // length == 0),
            )
            for start in range(first, count, length)
        ]


def _date(day: str, text: str) -> datetime:
    plain = re.sub(r"[-/., ]+", " ", text)
    for clock in _CLOCKS[1:] if ":" in text else ():
        with suppress(ValueError):
            return datetime.strptime(plain, day + clock)
    return datetime.strptime(plain, day)


def _ranks(values: list[float | str], column: str) -> Array:
    """Each value's rank in time. Every way of reading all of them must give the same order."""
    texts = [str(value).strip() for value in values]
    if all(map(is_number, texts)):
        return np.unique(np.array(values, dtype=float), return_inverse=True)[1]
    readers: list[Callable[[str], datetime]] = [datetime.fromisoformat]
    readers += [partial(_date, day) for day in _DAYS]
    orders, most_read = [], 0
    for read in readers:
        times: list[datetime] = []
        # A TypeError comes from sorting times with a zone among times without one.
        with suppress(ValueError, TypeError):
            times.extend(map(read, texts))
            orders.append(np.unique(np.array(times), return_inverse=True)[1])
            if read is readers[0]:
                break
        most_read = max(most_read, len(times))
    if orders and all(np.array_equal(orders[0], other) for other in orders):
        return orders[0]
    if orders:
        fault = f"in {listing(texts, 3)}, either the day or the month may come first"
    elif most_read == len(texts):
        fault = "some have a time zone, and some have none"
    else:
        fault = f"{texts[most_read]!r:.60} cannot be read as a date like the others"
    raise DataError(
        f"The times in {column!r} cannot be ordered: {fault}. "
        "Give numbers, or dates such as 2024-01-31 or 2024-01-31 14:30."
    )
