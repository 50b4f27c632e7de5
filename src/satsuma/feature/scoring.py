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


class _AllAtOnce(Scorer):
    """Scores all features in one go."""

    def _both_kinds(self, data: Table) -> tuple[Array, Array]:
        """The scores of the discrete features, and those of the continuous ones."""
        raise NotImplementedError

    def _score(self, feature: Variable, data: Table) -> float:
        alone = Table(Domain([feature], data.domain.class_var), data)
        return _AllAtOnce._scores(self, [feature], alone)[feature]

    def _scores(self, features: list[Variable], data: Table) -> Mapping[Variable, float]:
        rounded = np.concatenate(self._both_kinds(data)).round(12) + 0.0  # so that ties are real
        scored = data.domain.discrete_features + data.domain.continuous_features
        return dict(zip(scored, rounded.tolist()))


class _FromCounts(_AllAtOnce):
    """Scores features by the weight of each class at each of their values."""

    task = "classification"

    def _of_counts(self, counts: Counts) -> Array:
        raise NotImplementedError

    def _both_kinds(self, data: Table) -> tuple[Array, Array]:
        domain, none = data.domain, np.empty(0)
        domain.require_discrete_class(name_of(self))
        return (
            self._of_counts(class_counts(data)) if domain.discrete_features else none,
            self._of_counts(binned_counts(data, BINS)) if domain.continuous_features else none,
        )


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


def _decrease(counts: Counts, terms: Callable[[Array], Array]) -> Array:
    """The fall in impurity among the rows with a known value, times their share (C4.5)."""

    def impurity(table: Array) -> Array:
        weight = table.sum(axis=0)
        weighted: Array = weight * terms(ratio(table, weight)).sum(axis=0)
        return weighted

    table, starts = _known(counts), counts.slots.starts
    before = impurity(np.add.reduceat(table, starts, axis=1))
    decrease: Array = np.maximum(before - np.add.reduceat(impurity(table), starts), 0)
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
        slots, values = counts.slots, _known(counts).sum(axis=0)
        shares = ratio(values, np.add.reduceat(values, slots.starts).repeat(slots.sizes))
        split = np.add.reduceat(entropy_terms(shares), slots.starts)
        return ratio(_decrease(counts, entropy_terms), split)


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
        class_var, slots = data.domain.require_class(), Slots.of(data.domain)
        if not isinstance(class_var, Continuous):
            raise DataError(
                f"{name_of(self)} needs a continuous class, but {class_var.name!r} is discrete. "
                "Use InfoGain."
            )
        moments = Moments.overall(data, [class_var])
        z = ratio(data.y - moments.mean, np.sqrt(moments.variance()))
        terms = np.array([np.ones(len(z)), z]) * (data.weights / data.weights.sum())
        by_value = np.zeros((2, slots.total))
        for _, found in slots.of_cells(data):
            by_value += [
                np.bincount(found.ravel(), np.tile(x, len(found)), slots.total) for x in terms
            ]
        by_bin, bins = binned_sums(data, BINS, terms)
        return _explained(by_value, slots), _explained(by_bin, bins)


def _explained(sums: Array, slots: Slots) -> Array:
    """The variance between each feature's known values, from their shares and sums of scores."""
    if not slots.total:
        return np.empty(0)
    sums[:, slots.starts] = 0
    share, total = np.add.reduceat(sums, slots.starts, axis=1)
    between = np.add.reduceat(ratio(sums[1] ** 2, sums[0]), slots.starts) - ratio(total**2, share)
    explained: Array = np.maximum(between, 0)
    return explained
