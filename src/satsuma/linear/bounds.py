"""The range in which a model follows each number, and what it does with a number outside it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Variable
from satsuma.protocol import report_unseen
from satsuma.tags import register

#: A number out of bounds is taken as it is, as its bound, as the training mean, or as unknown.
Treatment: TypeAlias = Literal["followed", "capped", "ignored", "unknown"]


@register("bounds")
@attrs.frozen(eq=False)
class Bounds:
    """For each continuous feature: its two bounds, and the treatment of numbers beyond them."""

    lows: Array
    highs: Array
    treatments: tuple[Treatment, ...]
    #: The range of the numbers that training itself had beyond each bound, with NaN for none. It is
    #: the low and the high tail, by their two ends, by features. Earlier formats do not hold it.
    tails: Array | None = None

    def apply(self, x: Array, features: Sequence[Variable], means: Array) -> Array:
        """The numbers, as rows by features, after their treatment.

        The user is told of those whose size training never saw.
        """
        is_beyond = (x < self.lows) | (x > self.highs)
        if not np.count_nonzero(is_beyond):
            return x
        x = x.copy(order="K")
        for at in np.flatnonzero(is_beyond.any(axis=0)).tolist():
            rows = is_beyond[:, at]
            treatment = self.treatments[at]
            fate = "ignored" if treatment == "unknown" else treatment
            report_unseen(features[at].name, self._count_unseen(x[rows, at], at), fate)
            if treatment == "capped":
                x[:, at] = x[:, at].clip(self.lows[at], self.highs[at])
            elif treatment == "ignored":
                x[rows, at] = means[at]
            elif treatment == "unknown":
                x[rows, at] = np.nan
        return x

    def _count_unseen(self, beyond: Array, at: int) -> int:
        """How many of a feature's numbers that are out of bounds lie in neither of its tails."""
        if self.tails is None:
            return len(beyond)
        for start, end in self.tails[:, :, at]:
            beyond = beyond[~((start <= beyond) & (beyond <= end))]
        return len(beyond)
