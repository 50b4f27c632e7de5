"""Naive Bayes, for any mix of discrete and continuous features.

P(c | row) is proportional to P(c), times P(c|v) / P(c) for each discrete value v, times the class's
normal density at each number. In the formulas, classes lie along the first axis.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import attrs
import numpy as np

from satsuma.arrays import Array, log, softmax
from satsuma.data import Domain, Table, Variable
from satsuma.display import Grid
from satsuma.errors import DataError, at_least
from satsuma.naive_bayes.explanation import ByFeature, Explanation, model_grids
from satsuma.naive_bayes.gaussian import (
    class_means,
    class_variances,
    log_densities,
    summed_log_densities,
)
from satsuma.naive_bayes.leave_one_out import counts_without, moments_without, priors_without
from satsuma.protocol import Classifier, Learner, Prediction
from satsuma.statistics import Distribution, Moments, Slots, class_counts, class_moments
from satsuma.tags import register


class Factors(NamedTuple):
    """A product of factors, some of which may be 0: the logarithm of the rest, and how many are.

    As m goes to 0, the factor of a zero count goes to m / n(v). Its 1 / n(v) stays in `logs`.
    """

    logs: Array
    zeros: Array | int = 0

    def plain(self) -> Array:
        """The logarithms of the products themselves."""
        return np.where(self.zeros, -np.inf, self.logs)


def value_factors(n_vc: Array, prior: Array, m: float) -> Factors:
    """P(c|v) / P(c), where P(c|v) = (n(v,c) + m P(c)) / (n(v) + m); 1 where that says nothing."""
    seen, expected = n_vc + m * prior, (np.add.reduce(n_vc) + m) * prior
    is_zero = (seen == 0) & (tells := expected > 0)
    factors = np.divide(seen + is_zero * prior, expected, np.ones(seen.shape), where=tells)
    return Factors(np.log(factors), is_zero)


def log_posterior(log_prior: Array, evidence: Iterable[Factors]) -> Array:
    """log P(c | row) up to a constant, rows by classes: the log prior plus the log factors."""
    logs: Array = log_prior
    zeros: Array | int = 0
    for factors in evidence:
        logs, zeros = logs + factors.logs, zeros + factors.zeros
    if not isinstance(zeros, int):  # only the classes with the fewest zero counts stay possible
        zeros = np.where(log_prior > -np.inf, zeros, np.inf)
        logs = np.where(zeros == np.minimum.reduce(zeros), logs, -np.inf)
    return logs.T


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class NaiveLearner(Learner):
    """Naive Bayes. `m` smooths discrete features towards the prior; `ddof` is for the variances.

    >>> from satsuma import Table, GetBoth
    >>> model = NaiveLearner(Table("titanic"))
    >>> model({"status": "first", "age": "adult", "sex": "female"}, GetBoth)
    (<satsuma.Value 'survived'='yes'>, <0.099, 0.901>)
    """

    m: float = attrs.field(default=0, validator=at_least(0, whole=False))
    ddof: float = attrs.field(default=0, validator=at_least(0, whole=False))
    name: str = "naive"

    def _fit(self, data: Table) -> NaiveClassifier:
        counts = class_counts(data)
        moments = class_moments(data) if data.domain.continuous_features else None
        variances = class_variances(moments, self.ddof) if moments else None
        fitted = counts.classes, counts.table, moments, variances
        return NaiveClassifier(data.domain, self.name, self.m, self.ddof, *fitted)

    def _leave_one_out(self, data: Table) -> Prediction:
        priors = priors_without(data)
        prior = priors[:, None]  # for each feature

        def evidence() -> Iterator[Factors]:
            for n_vc in counts_without(data):
                yield Factors(*(np.sum(x, axis=1) for x in value_factors(n_vc, prior, self.m)))
            for x, moments in moments_without(data):
                normals = class_means(moments), class_variances(moments, self.ddof)
                yield Factors(log_densities(x, *normals, prior).sum(axis=1))

        return Prediction(logs=log_posterior(log(priors), evidence()))


@register("naive-bayes")
@attrs.define(slots=False, repr=False, eq=False)
class NaiveClassifier(Classifier):
    """Has the `prior`, `means` and `deviations` that it learned, and can `explain` a row."""

    domain: Domain
    name: str
    m: float
    ddof: float
    _class_weights: Array
    #: Classes by the slots of the discrete features.
    _counts: Array
    #: Classes by continuous features, if there are any.
    _moments: Moments | None
    _variances: Array | None

    def __attrs_post_init__(self) -> None:
        self._slots = Slots.of(self.domain)
        self._prior = (self._class_weights / self._class_weights.sum())[:, None]
        self._log_prior = log(self._prior)
        known = self._counts.copy()
        known[:, self._slots.starts] = 0  # an unknown value tells nothing
        logs, zeros = self._factors = value_factors(known, self._prior, self.m)
        # For each slot, its logs and then any zeros, so that one look-up gives both. Only their
        # differences between classes matter, so the first class's need not be looked up.
        parts = [logs, np.asarray(zeros, float)] if np.count_nonzero(zeros) else [logs]
        self._by_slot = np.concatenate([x[1:] - x[0] for x in parts]).T.copy()
        self._parts = len(parts)
        self._mean = self._variance = self._prior[:, :0]
        if self._moments is not None and self._variances is not None:
            self._mean, self._variance = class_means(self._moments), self._variances

    def _predict(self, data: Table) -> Prediction:
        sums = np.zeros((self._parts, len(self._prior), len(data)))
        others = sums[:, 1:]
        others[:] = self._slots.add_up(data, self._by_slot).T.reshape(others.shape)
        evidence = [Factors(sums[0], sums[1] if self._parts > 1 else 0)]
        if self._moments is not None:
            for which, x in data.blocks(self.domain.continuous_features, least=64):
                normals = self._mean[:, which], self._variance[:, which]
                evidence.append(Factors(summed_log_densities(x, *normals, self._prior)))
        return Prediction(logs=log_posterior(self._log_prior, evidence))

    def explain(self, row: object) -> Explanation:
        """What each feature of one row contributes to its prediction."""
        if len(table := self._input(row)) != 1:
            raise DataError(f"explain takes one row, not {len(table)}. Pass data[0], or a dict.")
        return self._explain(table)

    def conditional(self, feature: Variable | str | int, value: object) -> Distribution:
        """P(class | one feature's value)."""
        variable = self.domain[feature]
        if variable not in self.domain.features:
            raise DataError(
                f"{variable.name!r} is not a feature of this model. Choose one that is."
            )
        # This is a value of the feature itself, even if that is derived, so nothing is converted.
        row = [value if other == variable else None for other in self.domain]
        return self._explain(Table(self.domain, [row])).probabilities

    def _explain(self, table: Table) -> Explanation:
        discrete, continuous = self.domain.discrete_features, self.domain.continuous_features
        row, each = table[0], list[Factors]()
        if discrete:
            for slot in table.block(discrete)[:, 0] + self._slots.firsts[:, 0]:
                each.append(Factors(*(np.take(x, [slot], axis=1) for x in self._factors)))
        if continuous:
            x = table.block(continuous)[:, 0]
            densities = log_densities(x, self._mean, self._variance, self._prior)
            each += map(Factors, densities.T[:, :, None])
        posterior = softmax(log_posterior(self._log_prior, each))[0]
        values = {feature.name: row[feature] for feature in discrete + continuous}
        shown = ByFeature(zip(values, (factors.plain()[:, 0] for factors in each)))
        return Explanation(self.prior, values, shown, Distribution(self.prior.variable, posterior))

    @property
    def prior(self) -> Distribution:
        """The weighted class frequencies."""
        return Distribution(self.domain.require_discrete_class(), self._prior[:, 0])

    @property
    def means(self) -> ByFeature:
        """For each continuous feature, its mean in each class."""
        return ByFeature.of(self.domain, self._mean.T)

    @property
    def deviations(self) -> ByFeature:
        """For each continuous feature, its standard deviation in each class."""
        return ByFeature.of(self.domain, np.sqrt(self._variance.T))

    @property
    def overall_means(self) -> ByFeature:
        """The mean of each continuous feature over all classes."""
        return ByFeature.of(self.domain, self._moments.total().mean if self._moments else [])

    @property
    def overall_deviations(self) -> ByFeature:
        """The standard deviation of each continuous feature over all classes."""
        deviations = np.sqrt(self._moments.total().variance(self.ddof) if self._moments else [])
        return ByFeature.of(self.domain, deviations)

    def _grids(self) -> list[Grid]:
        given = self._prior * np.exp(self._factors.plain())
        by_value = [given[:, self._slots.values(at)].T for at in range(len(self._slots.sizes))]
        return model_grids(
            self.name, self.domain, self.prior, by_value, self.means, self.deviations
        )
