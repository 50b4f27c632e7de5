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

# Squares of numbers up to this, times weights, do not overflow.
LARGEST = 1e100
# A deviation below this share of the mean is far below its last digit, and so is rounding error.
_ROUNDING_NOISE = 1e-18
# With fewer features at a time, a long table spends its time between NumPy's calls.
_LEAST_FEATURES_AT_ONCE = 4

_Index: TypeAlias = int | slice | Array | tuple[int | slice | Array | list[int] | None, ...]


@register("moments")
@attrs.frozen(eq=False)
class Moments:
    """Four arrays of one shape, usually classes by features. Where no row counts, all are 0."""

    weight: Array
    mean: Array
    #: The weighted sum of squared deviations from the mean.
    m2: Array
    #: What rounding took off the mean, so that mean + residue is more exact than a float can be.
    #: With it, merging loses nothing on numbers that are large and close, such as 1e9 + x.
    residue: Array

    @classmethod
    def _around(cls, weight: Array, origin: Array, shift: Array, m2: Array) -> Moments:
        """The moments with the mean at origin + shift."""
        mean = origin + shift
        residue = shift - (mean - origin)
        return cls(weight, mean, m2, residue)

    def arrays(self) -> tuple[Array, Array, Array, Array]:
        """The fields, in the constructor's order."""
        return self.weight, self.mean, self.m2, self.residue

    @classmethod
    def of(cls, data: Table) -> Moments:
        """The moments of the continuous features in each class of usable rows."""
        class_var = data.domain.require_discrete_class()
        features = data.domain.continuous_features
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
            for which, block in data.blocks(features, _LEAST_FEATURES_AT_ONCE):
                moments[which] = _two_pass(block, data.explicit_weights)
        in_range = (abs(moments.mean) <= LARGEST) & np.isfinite(moments.m2)
        if not in_range.all():
            name = features[int(in_range.argmin())].name
            raise DataError(f"{name!r} has values beyond {LARGEST:g}. Rescale it, or drop them.")
        return moments

    @classmethod
    def running(cls, x: Array, weights: Array) -> Moments:
        """At each cell of `x`, features by rows, the moments of the rows before it.

        By Welford's recurrence, a row adds to m2 its squared distance from the mean so far, times
        w W / (w + W), where w is its weight and W the weight so far.
        """
        known = ~np.isnan(x)
        # The first known value is in every prefix that has weight, so it is a safe origin.
        first_known = known.argmax(axis=1, keepdims=True)
        origin = np.nan_to_num(np.take_along_axis(x, first_known, axis=1))
        x = np.where(known, x - origin, 0)
        weights = known * weights

        def before(terms: Array) -> Array:
            """At each row, the sum of the terms of the rows before it."""
            sums = np.zeros_like(terms)
            terms[:, :-1].cumsum(axis=1, out=sums[:, 1:])
            return sums

        weight = before(weights)
        mean = ratio(before(weights * x), weight)
        m2 = before(weights * ratio(weight, weight + weights) * (x - mean) ** 2)
        return cls._around(weight, origin * (weight > 0), mean, m2)

    def merge(self, other: Moments) -> Moments:
        """The moments of both sets of rows (Chan, Golub and LeVeque).

        With weights a and b, and means that are delta apart, the first mean moves by
        delta b / (a + b), and m2 is the sum of the two plus delta² a b / (a + b).
        """
        weight = self.weight + other.weight
        delta = (other.mean - self.mean) + (other.residue - self.residue)
        own_share = ratio(self.weight, weight)
        other_share = ratio(other.weight, weight)
        # Starting from the heavier side keeps a light outlier from costing digits.
        is_other_heavier = other_share > 0.5
        origin = np.where(is_other_heavier, other.mean, self.mean)
        from_other = other.residue - delta * own_share
        from_own = self.residue + delta * other_share
        shift = np.where(is_other_heavier, from_other, from_own)
        m2 = self.m2 + other.m2 + delta**2 * self.weight * other_share
        return self._around(weight, origin, shift, m2)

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


def _two_pass(x: Array, weights: Array | None) -> Moments:
    """The moments of each feature in `x`, features by rows, by the corrected two-pass formula.

    The first pass finds a rough mean. The second sums the deviations from it and their squares,
    and corrects both for what the rough mean was off (Chan, Golub and LeVeque).
    """
    total = _weighted_sums(weights, x)
    if np.isnan(total).any():  # an unknown cell becomes a 0 without weight
        known = ~np.isnan(x)
        x = np.where(known, x, 0)
        weights = known * (1.0 if weights is None else weights)
        total = _weighted_sums(weights, x)
    known_weight = x.shape[1] if weights is None else weights.sum(axis=-1)
    weight = np.full(len(x), known_weight, dtype=float)
    rough_mean = ratio(total, weight)

    # A block that can be written to is a copy, and so may be used up.
    deviations = np.subtract(x, rough_mean[:, None], out=x if x.flags.writeable else None)
    correction = ratio(_weighted_sums(weights, deviations), weight)
    m2 = _weighted_sums(weights, deviations, deviations) - weight * correction**2
    m2[m2 < weight * (_ROUNDING_NOISE * rough_mean) ** 2] = 0
    moments = Moments._around(weight, rough_mean, correction, m2)
    moments.residue[m2 == 0] = 0  # a constant is its own mean, exactly
    return moments


def _weighted_sums(weights: Array | None, *factors: Array) -> Array:
    """The product of the factors and the weights, summed over the rows.

    This is not written with `@`, whose last digit would depend on the number of threads.
    """
    if weights is not None:
        factors += (weights,)
    subscripts = ",".join(["...r"] * len(factors)) + "->..."  # such as "...r,...r->..."
    sums: Array = np.einsum(subscripts, *factors)
    return sums
