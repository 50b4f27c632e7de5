"""The steps that fill unknowns, make indicators of labels, and scale numbers."""

from typing import ClassVar

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Continuous, Discrete, Domain, Table, Variable
from satsuma.errors import DataError
from satsuma.feature.derivations import Filled, Indicator, Restricted, Scaled
from satsuma.feature.step import OnColumns, one_of
from satsuma.protocol import most_probable
from satsuma.statistics import Moments

MOST_INDICATORS = 5000
_CELLS_IN_A_GIGABYTE = 125_000_000
# A learner then copies these numbers at least once.
_MOST_GIGABYTES = 4


def value_weights(feature: Discrete, data: Table) -> Array:
    """The weight of each of a feature's values."""
    slots = data.stored(feature).astype(np.intp) + 1  # slot 0 is for unknown
    return np.bincount(slots, data.weights, len(feature.values) + 1)[1:]


def most_frequent(feature: Discrete, weights: Array) -> int:
    """The heaviest value, and among equals the first by label, so that order does not matter."""
    heaviest = np.flatnonzero(most_probable(weights[None]))
    return int(min(heaviest, key=lambda at: feature.values[at]))


def _only_seen(feature: Discrete, data: Table) -> Discrete:
    """The feature with any value that training did not see made unknown."""
    seen = tuple(np.flatnonzero(value_weights(feature, data)).tolist())
    if len(seen) == len(feature.values):
        return feature
    labels = [feature.values[at] for at in seen]
    return Discrete(feature.name, labels, derivation=Restricted(feature, seen))


@attrs.frozen(repr=False)
class Impute(OnColumns):
    """Fills unknowns with the weighted mean, or with the most frequent value.

    A feature that is never known is dropped. `columns` limits the step to some features.

    >>> from satsuma import Table
    >>> data = Table("voting")
    >>> int(np.isnan(data.X).sum()), int(np.isnan(Impute()(data).X).sum())
    (392, 0)
    """

    def _derive(self, feature: Variable, data: Table) -> list[Variable]:
        if isinstance(feature, Discrete):
            return self._with_most_frequent(feature, data)
        moments = Moments.overall(data, [feature])
        if not moments.weight[0]:
            return []
        return [Continuous(feature.name, derivation=Filled(feature, float(moments.mean[0])))]

    def _with_most_frequent(self, feature: Discrete, data: Table) -> list[Variable]:
        seen = _only_seen(feature, data)
        if not seen.values:
            return []
        weights = value_weights(feature, data)
        fill = most_frequent(seen, weights[weights > 0])
        return [Discrete(feature.name, seen.values, derivation=Filled(seen, fill))]


@attrs.frozen(repr=False)
class Continuize(OnColumns):
    """Replaces a discrete feature by an indicator, such as `sex=male`, for each seen value.

    `columns` limits the step to some features.
    """

    _kind: ClassVar[type[Variable]] = Discrete

    def domain_for(self, data: Table) -> Domain:
        sizes = {
            feature.name: int(np.count_nonzero(value_weights(feature, data)))
            for feature in self._chosen(data.domain)
            if isinstance(feature, Discrete)
        }
        indicators = sum(sizes.values())
        gigabytes = indicators * len(data) / _CELLS_IN_A_GIGABYTE
        if max(sizes.values(), default=0) > MOST_INDICATORS or gigabytes > _MOST_GIGABYTES:
            widest = max(sizes, key=sizes.__getitem__)
            raise DataError(
                f"{widest!r} has {sizes[widest]:,} values, and the indicators would be "
                f"{indicators:,} columns of {len(data):,} rows, or {gigabytes:.1f} GB. At most "
                f"{MOST_INDICATORS:,} values of a feature can become indicators, and at most "
                f"{_MOST_GIGABYTES} GB in all. Make it a meta, or merge rare values."
            )
        return super().domain_for(data)

    def _derive(self, feature: Variable, data: Table) -> list[Variable]:
        assert isinstance(feature, Discrete)
        seen = _only_seen(feature, data)
        return [
            Continuous(f"{feature.name}={label}", derivation=Indicator(seen, at))
            for at, label in enumerate(seen.values)
        ]


@attrs.frozen(repr=False)
class Normalize(OnColumns):
    """Scales continuous features to mean 0 and deviation 1, or with "range" to 0 to 1.

    `age` becomes `scaled age`: under its old name, a saved copy could be scaled twice.
    `columns` limits the step to some features.
    """

    method: str = one_of("standard", "range")

    _kind: ClassVar[type[Variable]] = Continuous

    def _derive(self, feature: Variable, data: Table) -> list[Variable]:
        moments = Moments.overall(data, [feature])
        if self.method == "range" and moments.weight[0]:
            offset = np.nanmin(data.stored(feature))
            scale = np.nanmax(data.stored(feature)) - offset
        else:
            offset = moments.mean[0]
            scale = np.sqrt(moments.variance()[0])
        scaled = Scaled(feature, float(offset), float(scale) or 1.0)  # a constant is only shifted
        return [Continuous(f"scaled {feature.name}", derivation=scaled)]
