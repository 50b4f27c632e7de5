"""The built-in scorers of features. A continuous feature is cut into bins of equal weight."""

from collections.abc import Callable, Mapping

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Continuous, Domain, Table, Variable
from satsuma.errors import DataError
from satsuma.feature.quantiles import binned_counts, binned_sums
from satsuma.feature.scorer import Scorer
from satsuma.protocol import name_of
from satsuma.statistics import Counts, Moments, Slots, class_counts

BINS = 4
# Scores are rounded to so many decimals, so that those that should tie do.
_DECIMALS = 12


class _AllAtOnce(Scorer):
    """Scores all features in one go."""

    def _both_kinds(self, data: Table) -> tuple[Array, Array]:
        """The scores of the discrete features, and those of the continuous ones."""
        raise NotImplementedError

    def _score(self, feature: Variable, data: Table) -> float:
        alone = Table(Domain([feature], data.domain.class_var), data)
        return _AllAtOnce._scores(self, [feature], alone)[feature]

    def _scores(self, features: list[Variable], data: Table) -> Mapping[Variable, float]:
        scores = np.concatenate(self._both_kinds(data))
        rounded = scores.round(_DECIMALS) + 0.0  # adding 0.0 makes -0.0 plain
        scored = data.domain.discrete_features + data.domain.continuous_features
        return dict(zip(scored, rounded.tolist()))


class _FromCounts(_AllAtOnce):
    """Scores features by the weight of each class at each of their values."""

    task = "classification"

    def _of_counts(self, counts: Counts) -> Array:
        raise NotImplementedError

    def _both_kinds(self, data: Table) -> tuple[Array, Array]:
        data.domain.require_discrete_class(name_of(self))
        of_discrete = np.empty(0)
        if data.domain.discrete_features:
            of_discrete = self._of_counts(class_counts(data))
        of_continuous = np.empty(0)
        if data.domain.continuous_features:
            of_continuous = self._of_counts(binned_counts(data, BINS))
        return of_discrete, of_continuous


def entropy_terms(shares: Array) -> Array:
    """-p log2 p, which sums to the entropy in bits."""
    terms: Array = -shares * np.log2(np.where(shares > 0, shares, 1))
    return terms


def _gini_terms(shares: Array) -> Array:
    terms: Array = shares * (1 - shares)
    return terms


def _known(counts: Counts) -> Array:
    """Each known value's share of all weight, by class."""
    table: Array = counts.table / counts.classes.sum()
    table[:, counts.slots.starts] = 0
    return table


def _by_feature(by_slot: Array, slots: Slots) -> Array:
    """The sums over each feature's slots, which lie along the last axis."""
    sums: Array = np.add.reduceat(by_slot, slots.starts, axis=-1)
    return sums


def _decrease(counts: Counts, terms: Callable[[Array], Array]) -> Array:
    """The fall in impurity among the rows with a known value, times their share (C4.5)."""

    def impurity(table: Array) -> Array:
        weight = table.sum(axis=0)
        weighted: Array = weight * terms(ratio(table, weight)).sum(axis=0)
        return weighted

    by_value = _known(counts)
    before = impurity(_by_feature(by_value, counts.slots))
    after = _by_feature(impurity(by_value), counts.slots)
    decrease: Array = np.maximum(before - after, 0)
    return decrease


class InfoGain(_FromCounts):
    """The expected fall in the class's entropy, in bits.

    >>> data = Table("titanic")
    >>> round(InfoGain()("sex", data), 3)
    0.142
    >>> InfoGain().rank(data)
    feature  InfoGain
    sex         0.142
    status      0.059
    age         0.006
    """

    def _of_counts(self, counts: Counts) -> Array:
        return _decrease(counts, entropy_terms)


class GainRatio(_FromCounts):
    """Information gain over the entropy of the feature's known values; 0 for a constant."""

    def _of_counts(self, counts: Counts) -> Array:
        slots = counts.slots
        value_weights = _known(counts).sum(axis=0)
        known_weights = _by_feature(value_weights, slots)
        shares = ratio(value_weights, known_weights.repeat(slots.sizes))
        split_information = _by_feature(entropy_terms(shares), slots)
        return ratio(_decrease(counts, entropy_terms), split_information)


class Gini(_FromCounts):
    """The expected fall in the class's Gini impurity."""

    def _of_counts(self, counts: Counts) -> Array:
        return _decrease(counts, _gini_terms)


class VarianceReduction(_AllAtOnce):
    """The share of a continuous class's variance that the feature's values explain.

    >>> round(VarianceReduction()("origin", Table("auto-mpg")), 2)
    0.33
    """

    task = "regression"

    def _both_kinds(self, data: Table) -> tuple[Array, Array]:
        class_var = data.domain.require_class()
        if not isinstance(class_var, Continuous):
            raise DataError(
                f"{name_of(self)} needs a continuous class, but {class_var.name!r} is discrete. "
                "Use InfoGain."
            )
        moments = Moments.overall(data, [class_var])
        z = ratio(data.y - moments.mean, np.sqrt(moments.variance()))  # its variance is 1
        shares = data.weights / data.weights.sum()
        terms = np.array([shares, z * shares])
        return _explained(*_value_sums(data, terms)), _explained(*binned_sums(data, BINS, terms))


def _value_sums(data: Table, terms: Array) -> tuple[Array, Slots]:
    """For each of the `terms`, which have a number for each row, its sum at each discrete value."""
    slots = Slots.of(data.domain)
    sums = np.zeros((len(terms), slots.total))
    for _, cell_slots in slots.of_cells(data):
        for at, term in enumerate(terms):
            for_each_cell = np.tile(term, len(cell_slots))
            sums[at] += np.bincount(cell_slots.ravel(), for_each_cell, slots.total)
    return sums, slots


def _explained(sums: Array, slots: Slots) -> Array:
    """The variance between each feature's known values: Σ t(v)² / w(v) - (Σ t(v))² / Σ w(v).

    `sums` has each value's share w(v) of the weight, and its weighted total t(v) of the class.
    """
    if not slots.total:
        return np.empty(0)
    sums[:, slots.starts] = 0  # the slots for unknown
    weights, totals = sums
    known_weights, known_totals = _by_feature(sums, slots)
    by_values = _by_feature(ratio(totals**2, weights), slots)
    explained: Array = np.maximum(by_values - ratio(known_totals**2, known_weights), 0)
    return explained
