"""Steps that learn derived variables from a table's rows."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Continuous, Discrete, Domain, Table, Variable
from satsuma.errors import DataError, check_choice
from satsuma.feature.derivations import Filled, Indicator, Restricted, Scaled
from satsuma.protocol import Configured, most_probable, name_of, require_table
from satsuma.statistics import Moments

MOST_INDICATORS = 5000
# 4 GB of numbers, which a learner then copies at least once.
_MOST_INDICATOR_CELLS = 500_000_000


def one_of(*choices: str) -> Any:
    """An attrs field for a word, with the first choice as its default."""
    return attrs.field(
        default=choices[0], validator=lambda _, f, x: check_choice(f.name, x, choices)
    )


class Preprocessor(Configured):
    """Called with a table, returns it with derived features. A subclass writes `_derive`.

    A model trained on the result computes those features from raw rows by itself, and so does
    `Table(result.domain, raw_rows)`. As with learners, `Impute(data)` means `Impute()(data)`.
    """

    #: True if the step judges how much data it has, so that only the ratios of weights matter.
    weighs_evidence: Any = False

    def __new__(cls, /, *arguments: Any, **settings: Any) -> Any:
        if arguments and isinstance(arguments[0], Table):
            own = inspect.getfullargspec(cls.__init__)
            # A step that cannot do without a setting may be given a table as that setting.
            if len(own.args) - len(own.defaults or ()) <= 1:
                return cls(*arguments[1:], **settings)(arguments[0])
        return super().__new__(cls)

    def __call__(self, data: Table) -> Table:
        require_table(data)
        return Table(self.domain_for(data), data)

    def domain_for(self, data: Table) -> Domain:
        """The domain of the result."""
        domain = data.domain
        rows = data if data.weights.all() else data[data.weights > 0]
        features = list(self._derive_all(rows))
        kept = {feature.name for feature in features if feature in domain}
        taken = {variable.name for variable in domain.columns} - set(domain._places) | kept
        for at, feature in enumerate(features):
            if feature not in domain:
                while feature.name in taken:
                    features[at] = feature = attrs.evolve(feature, name=f"{feature.name}'")
                taken.add(feature.name)
        metas = [meta for meta in domain.metas if meta.name not in kept]
        return Domain(features, domain.class_var, metas)

    def _derive(self, feature: Variable, data: Table) -> Sequence[Variable]:
        """The variables that replace one feature. All rows of `data` have some weight."""
        raise NotImplementedError(f"{name_of(self)} needs a _derive(self, feature, data) method.")

    def _derive_all(self, data: Table) -> Sequence[Variable]:
        """All features of the result. Override it to read several columns at once."""
        return [new for feature in data.domain.features for new in self._derive(feature, data)]


def value_weights(feature: Discrete, data: Table) -> Array:
    """The weight of each of a feature's values."""
    slots = data.stored(feature).astype(np.intp) + 1
    return np.bincount(slots, data.weights, len(feature.values) + 1)[1:]


def most_frequent(feature: Discrete, weights: Array) -> int:
    """The heaviest value, and among equals the first by label, so that order does not matter."""
    return int(min(np.flatnonzero(most_probable(weights[None])), key=lambda at: feature.values[at]))


def _only_seen(feature: Discrete, data: Table) -> Discrete:
    """The feature with any value that training did not see made unknown."""
    seen = tuple(np.flatnonzero(value_weights(feature, data)).tolist())
    if len(seen) == len(feature.values):
        return feature
    labels = [feature.values[at] for at in seen]
    return Discrete(feature.name, labels, derivation=Restricted(feature, seen))


@attrs.frozen(repr=False)
class Impute(Preprocessor):
    """Fills unknowns with the weighted mean, or with the most frequent value.

    A feature that is never known is dropped.

    >>> from satsuma import Table
    >>> data = Table("voting")
    >>> int(np.isnan(data.X).sum()), int(np.isnan(Impute()(data).X).sum())
    (392, 0)
    """

    def _derive(self, feature: Variable, data: Table) -> list[Variable]:
        if not isinstance(feature, Discrete):
            moments = Moments.overall(data, [feature])
            filled = Continuous(feature.name, derivation=Filled(feature, float(moments.mean[0])))
            return [filled] if moments.weight[0] else []
        seen, weights = _only_seen(feature, data), value_weights(feature, data)
        if not seen.values:
            return []
        fill = most_frequent(seen, weights[weights > 0])
        return [Discrete(feature.name, seen.values, derivation=Filled(seen, fill))]


@attrs.frozen(repr=False)
class Continuize(Preprocessor):
    """Replaces a discrete feature by an indicator, such as `sex=male`, for each seen value."""

    def domain_for(self, data: Table) -> Domain:
        features = data.domain.discrete_features
        sizes = {x.name: np.count_nonzero(value_weights(x, data)) for x in features}
        widest, columns = max(sizes, key=sizes.__getitem__, default=""), sum(sizes.values())
        if sizes.get(widest, 0) > MOST_INDICATORS or columns * len(data) > _MOST_INDICATOR_CELLS:
            raise DataError(
                f"{widest!r} has {sizes[widest]:,} values, and the indicators would be "
                f"{columns:,} columns of {len(data):,} rows, or {columns * len(data) / 1.25e8:.1f} "
                f"GB. At most {MOST_INDICATORS:,} values of a feature can become indicators, and "
                "at most 4 GB in all. Make it a meta, or merge rare values."
            )
        return super().domain_for(data)

    def _derive(self, feature: Variable, data: Table) -> list[Variable]:
        if not isinstance(feature, Discrete):
            return [feature]
        seen = _only_seen(feature, data)
        return [
            Continuous(f"{feature.name}={label}", derivation=Indicator(seen, at))
            for at, label in enumerate(seen.values)
        ]


@attrs.frozen(repr=False)
class Normalize(Preprocessor):
    """Scales continuous features to mean 0 and deviation 1, or with "range" to 0 to 1.

    `age` becomes `scaled age`: under its old name, a saved copy could be scaled twice.
    """

    method: str = one_of("standard", "range")

    def _derive(self, feature: Variable, data: Table) -> list[Variable]:
        if isinstance(feature, Discrete):
            return [feature]
        moments = Moments.overall(data, [feature])
        offset, scale = moments.mean[0], np.sqrt(moments.variance()[0])
        if self.method == "range" and moments.weight[0]:
            offset = np.nanmin(data.stored(feature))
            scale = np.nanmax(data.stored(feature)) - offset
        scaled = Scaled(feature, float(offset), float(scale) or 1.0)
        return [Continuous(f"scaled {feature.name}", derivation=scaled)]
