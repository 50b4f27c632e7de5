"""Folds that respect time: each period is tested after training on its past."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.errors import DataError, at_least
from satsuma.evaluation.splitting.dealing import TooFew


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

    def pairs(self, times: Array) -> list[tuple[Array, Array]]:
        """The training and the test rows of each period, from each row's rank in time."""
        count = int(times.max()) + 1
        length = count // (self.k + 1)
        first_tested = count - self.k * length
        if length == 0 or first_tested <= self.gap:
            raise TooFew(
                f"{self.column!r} has {count} distinct times, which is too few for {self.k} "
                f"forward folds with a gap of {self.gap}. Use fewer folds or a smaller gap."
            )
        pairs = []
        for start in range(first_tested, count, length):
            is_past = times < start - self.gap
            is_tested = (start <= times) & (times < start + length)
            pairs.append((np.flatnonzero(is_past), np.flatnonzero(is_tested)))
        return pairs


def time_ranks(name: str, values: list[float | str]) -> Array:
    """The rank in time of each distinct value of the column with this name."""
    from satsuma.files import ranks_in_time  # it loads pyarrow

    try:
        return ranks_in_time(values)
    except ValueError as fault:
        raise DataError(
            f"The times in {name!r} cannot be ordered: {fault}. "
            "Give numbers, or dates such as 2024-01-31 or 2024-01-31 14:30."
        ) from None
