"""Weight, mean and sum of squared deviations of continuous features."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import Any

import attrs
import numpy as np

from satsuma.data import Table, Variable
from satsuma.data.arrays import Array, ratio
from satsuma.data.partition import stable_order
from satsuma.errors import DataError

LARGEST = 1e100


@attrs.define(eq=False)
class Moments:
    """Three arrays of one shape, usually classes by features. Without weight, all are 0."""

    weight: Array
    mean: Array
    m2: Array

    @classmethod
    def of(cls, data: Table, features: Sequence[Variable]) -> Moments:
        """The moments of each class in usable rows."""
        class_var = data.domain.require_discrete_class()
        return cls._of_groups(data, features, data.stored(class_var), len(class_var.values))

    @classmethod
    def overall(cls, data: Table, features: Sequence[Variable]) -> Moments:
        """The moments of all rows, whatever their class."""
        return cls._of_groups(data, features, np.zeros(len(data), np.int8), 1)[0]

    @classmethod
    def _of_groups(cls, data: Table, features: Sequence[Variable], y: Array, size: int) -> Moments:
        result = np.zeros((3, size, len(features)))
        if features and len(data):
            order, sizes = stable_order(y, size), np.bincount(y, minlength=size)
            present = np.flatnonzero(sizes)
            weights = None if data.explicit_weights is None else data.weights[order]
            for which, block in data.blocks(features):
                with np.errstate(over="ignore", invalid="ignore"):
                    moments = _of_runs(block.take(order, axis=1), weights, sizes[present])
                result[:, present, which] = np.swapaxes(moments, 1, 2)
        moments_ = cls(*result)
        in_range = (abs(moments_.mean) <= LARGEST) & np.isfinite(moments_.m2)
        if not in_range.all():
            name = features[in_range.all(axis=0).argmin()].name
            raise DataError(f"{name!r} has values beyond {LARGEST:g}. Rescale it, or drop them.")
        return moments_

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
        return cls(weight, np.where(weight > 0, mean + origin, 0), m2)

    def merge(self, other: Moments) -> Moments:
        """The moments of both sets of rows (Chan, Golub and LeVeque)."""
        weight, delta = self.weight + other.weight, other.mean - self.mean
        share, rest = ratio(other.weight, weight), ratio(self.weight, weight)
        # Starting from the heavier side keeps a light outlier from costing digits.
        mean = np.where(share > 0.5, other.mean - delta * rest, self.mean + delta * share)
        return Moments(weight, mean, self.m2 + other.m2 + delta**2 * self.weight * share)

    def total(self) -> Moments:
        """The merge of all classes."""
        return reduce(Moments.merge, (self[at] for at in range(len(self.weight))))

    def variance(self, ddof: float = 0) -> Array:
        """m2 / (weight - ddof), and 0 where there is too little weight."""
        return ratio(self.m2, self.weight - ddof)

    def __getitem__(self, key: Any) -> Moments:
        return Moments(self.weight[key], self.mean[key], self.m2[key])

    def __setitem__(self, key: Any, part: Moments) -> None:
        self.weight[key], self.mean[key], self.m2[key] = part.weight, part.mean, part.m2

    def select(self, features: Array) -> Moments:
        """The moments of the features at these positions."""
        return self[:, features]

    @property
    def nbytes(self) -> int:
        """The memory that the moments take."""
        return 3 * self.mean.nbytes


def _of_runs(x: Array, weights: Array | None, sizes: Array) -> tuple[Array, Array, Array]:
    """Moments of consecutive runs in each line of `x`, by the corrected two-pass formula."""
    starts = sizes.cumsum() - sizes

    def sums(terms: Array) -> Array:
        return np.add.reduceat(terms if weights is None else terms * weights, starts, axis=1)

    total = sums(x)
    if np.isnan(total).any():
        unknown = np.isnan(x)
        x[unknown] = 0
        weights = ~unknown * (1.0 if weights is None else weights)
        total = sums(x)
    weight = sizes if weights is None else np.add.reduceat(weights, starts, axis=-1)
    rough = ratio(total, weight)
    x -= rough.repeat(sizes, axis=1)
    correction = ratio(sums(x), weight)
    m2 = sums(np.square(x, out=x)) - weight * correction**2
    # What is left of a constant is rounding error, far below the last digit of its value.
    m2[m2 < weight * (1e-18 * rough) ** 2] = 0
    return np.broadcast_to(weight, m2.shape), rough + correction, m2
