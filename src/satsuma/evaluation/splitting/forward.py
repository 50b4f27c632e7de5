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

    def pairs(self, values: list[float | str], inverse: Array) -> list[tuple[Array, Array]]:
        """The training and test rows, from the distinct values and each row's place among them."""
        from satsuma.files import ranks_in_time  # it loads pyarrow

        try:
            ranks = ranks_in_time(values)
        except ValueError as fault:
            raise DataError(
                f"The times in {self.column!r} cannot be ordered: {fault}. "
                "Give numbers, or dates such as 2024-01-31 or 2024-01-31 14:30."
            ) from None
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
