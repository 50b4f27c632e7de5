"""Weight, mean and sum of squared deviations of continuous features."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import TypeAlias

import attrs
import numpy as np

from satsuma.arrays import Array, ratio, read_only
from satsuma.data import Domain, Table, Variable, rows_by_key
from satsuma.errors import DataError
from satsuma.statistics.merging import statistic
from satsuma.tags import register

LARGEST = 1e100

_Index: TypeAlias = int | slice | Array | tuple[int | slice | Array | list[int] | None, ...]


@register("moments")
@attrs.frozen(eq=False)
class Moments:
    """Four arrays of one shape, usually classes by features. Without weight, all are 0."""

    weight: Array
    mean: Array
    m2: Array
    #: What rounding took off the mean. With it, merging loses nothing at an offset such as 1e9.
    residue: Array

    @classmethod
    def _around(cls, weight: Array, origin: Array, shift: Array, m2: Array) -> Moments:
        """The moments with the mean at origin + shift."""
        mean = origin + shift
        return cls(weight, mean, m2, shift - (mean - origin))

    def arrays(self) -> tuple[Array, Array, Array, Array]:
        """The fields, in the constructor's order."""
        return self.weight, self.mean, self.m2, self.residue

    @classmethod
    def of(cls, data: Table) -> Moments:
        """The moments of the continuous features in each class of usable rows."""
        class_var, features = data.domain.require_discrete_class(), data.domain.continuous_features
        y = data.stored(class_var)
        moments = cls(*np.zeros((4, len(class_var.values), len(features))))
        for at, rows in enumerate(rows_by_key(y)):
            if len(rows):
                moments[at] = cls.overall(data[rows], features)
        return moments

    @classmethod
    def overall(cls, data: Table, features: Sequence[Variable]) -> Moments:
        """The moments of all rows, whatever their class."""
        moments = cls(*np.zeros((4, len(features))))
        with np.errstate(over="ignore", invalid="ignore"):
            for which, block in data.blocks(features, least=4):
                moments[which] = _of_lines(block, data.explicit_weights)
        in_range = (abs(moments.mean) <= LARGEST) & np.isfinite(moments.m2)
        if not in_range.all():
            name = features[int(in_range.argmin())].name
            raise DataError(f"{name!r} has values beyond {LARGEST:g}. Rescale it, or drop them.")
        return moments

    @classmethod
    def running(cls, x: Array, weights: Array) -> Moments:
        """At each position of each line of `x`, the moments of the values before it."""
        known = ~np.isnan(x)
        # The first known value is in every prefix that has weight, so it is a safe origin.
        origin = np.nan_to_num(np.take_along_axis(x, known.argmax(axis=1)[:, None], axis=1))
        x, weights = np.where(known, x - origin, 0), known * weights

        def before(terms: Array) -> Array:
            sums = np.zeros_like(terms)
            terms[:, :-1].cumsum(axis=1, out=sums[:, 1:])
            return sums

        weight = before(weights)
        mean = ratio(before(weights * x), weight)
        m2 = before(weights * ratio(weight, weight + weights) * (x - mean) ** 2)  # Welford
        return cls._around(weight, origin * (weight > 0), mean, m2)

    def merge(self, other: Moments) -> Moments:
        """The moments of both sets of rows (Chan, Golub and LeVeque)."""
        weight = self.weight + other.weight
        delta = (other.mean - self.mean) + (other.residue - self.residue)
        share, rest = ratio(other.weight, weight), ratio(self.weight, weight)
        # Starting from the heavier side keeps a light outlier from costing digits.
        origin = np.where(share > 0.5, other.mean, self.mean)
        shift = np.where(share > 0.5, other.residue - delta * rest, self.residue + delta * share)
        return self._around(
            weight, origin, shift, self.m2 + other.m2 + delta**2 * self.weight * share
        )

    def total(self) -> Moments:
        """The merge of all classes."""
        return reduce(Moments.merge, (self[at] for at in range(len(self.weight))))

    def variance(self, ddof: float = 0) -> Array:
        """m2 / (weight - ddof), and 0 where there is too little weight."""
        return ratio(self.m2, self.weight - ddof)

    def __getitem__(self, key: _Index) -> Moments:
        return Moments(*(array[key] for array in self.arrays()))

    def __setitem__(self, key: _Index, part: Moments) -> None:
        for array, values in zip(self.arrays(), part.arrays()):
            array[key] = values

    def select(self, whole: Domain, part: Domain) -> Moments:
        """From the moments of one domain's features, those of some of them."""
        chosen = self[:, [whole._places[v.name] for v in part.continuous_features]]
        return Moments(*map(read_only, chosen.arrays()))


_moments = statistic(merge=Moments.merge, select=Moments.select)(Moments.of)


def class_moments(data: Table) -> Moments:
    """The moments of all continuous features, computed at most once for these rows."""
    return _moments(data.usable())


def _of_lines(x: Array, weights: Array | None) -> Moments:
    """The moments of each line of `x`, by the corrected two-pass formula."""

    def sums(*factors: Array) -> Array:
        # Not BLAS, whose last digit depends on the number of threads.
        factors += () if weights is None else (weights,)
        summed: Array = np.einsum(",".join(["...r"] * len(factors)) + "->...", *factors)
        return summed

    total = sums(x)
    if np.isnan(total).any():
        known = ~np.isnan(x)
        x, weights = np.where(known, x, 0), known * (1.0 if weights is None else weights)
        total = sums(x)
    weight = np.full(len(x), x.shape[1] if weights is None else weights.sum(axis=-1), dtype=float)
    rough = ratio(total, weight)
    x = np.subtract(x, rough[:, None], out=x if x.flags.writeable else None)
    correction = ratio(sums(x), weight)
    m2 = sums(x, x) - weight * correction**2
    # What is left of a constant is rounding error, far below the last digit of its value.
    m2[m2 < weight * (1e-18 * rough) ** 2] = 0
    moments = Moments._around(weight, rough, correction, m2)
    moments.residue[m2 == 0] = 0
    return moments
