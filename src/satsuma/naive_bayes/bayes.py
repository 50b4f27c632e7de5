"""Naive Bayes, for any mix of discrete and continuous features.

P(c | row) is proportional to the prior P(c) times one factor for each feature. For a discrete
value v the factor is P(c|v) / P(c), and for a number it is the class's normal density there.
In the arrays of this package, classes lie along the first axis.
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
from satsuma.naive_bayes.explanation import ByFeature, Explanation, normals_grid, values_grid
from satsuma.naive_bayes.gaussian import (
    class_means,
    class_variances,
    log_densities,
    summed_log_densities,
)
from satsuma.naive_bayes.leave_one_out import counts_without, moments_without, priors_without
from satsuma.naive_bayes.lookup import FactorLookup
from satsuma.protocol import Classifier, Learner, Prediction
from satsuma.statistics import Distribution, Moments, Slots, class_counts, class_moments
from satsuma.tags import register

# Matrix products over fewer features than this at a time would be slow.
_FEATURES_AT_ONCE = 64


class Factors(NamedTuple):
    """A product of factors, of which some may be 0.

    With m = 0, a value that a class never had rules that class out. So that a row which rules out
    every class still gets an answer, such factors are counted apart. The answer is then the limit
    as m goes to 0, in which a factor of 0 is m / n(v).
    """

    #: The logarithm of the product, with 1 / n(v) in the place of each factor of 0.
    logs: Array
    #: How many factors are 0. None if none can be.
    zeros: Array | None = None

    def exact_logs(self) -> Array:
        """The logarithm of the product itself."""
        if self.zeros is None:
            return self.logs
        return np.where(self.zeros, -np.inf, self.logs)


def value_factors(n_vc: Array, prior: Array, m: float) -> tuple[Array, Array]:
    """The logs and zeros of P(c|v) / P(c), from the weight n(v,c) of each value in each class.

    P(c|v) is Cestnik's m-estimate (1990): (n(v,c) + m P(c)) / (n(v) + m). By Bayes' rule the ratio
    is P(v|c) / P(v): the textbook's likelihood, over a number that is the same for all classes.
    """
    n_v = n_vc.sum(axis=0)
    observed = n_vc + m * prior
    expected = (n_v + m) * prior
    is_informative = expected > 0  # a value or a class that has no rows gets the factor 1
    is_zero = is_informative & (observed == 0)
    observed += is_zero * prior  # which makes such a factor 1 / n(v), as `Factors` keeps it
    factors = np.divide(observed, expected, out=np.ones(observed.shape), where=is_informative)
    return np.log(factors), is_zero


def log_posterior(log_prior: Array, terms: Iterable[Factors]) -> Array:
    """log P(c | row) up to a constant, rows by classes: the log prior plus the log factors."""
    logs = log_prior
    zeros = None
    for factors in terms:
        logs = logs + factors.logs
        if factors.zeros is not None:
            zeros = factors.zeros + (0 if zeros is None else zeros)
    if zeros is not None:
        # Of the classes that have rows, only those with the fewest zeros stay possible.
        zeros = np.where(log_prior > -np.inf, zeros, np.inf)
        logs = np.where(zeros == zeros.min(axis=0), logs, -np.inf)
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
        moments = None
        variances = None
        if data.domain.continuous_features:
            moments = class_moments(data)
            variances = class_variances(moments, self.ddof)
        return NaiveClassifier(
            data.domain,
            self.name,
            self.m,
            self.ddof,
            class_weights=counts.classes,
            counts=counts.table,
            moments=moments,
            variances=variances,
        )

    def _leave_one_out(self, data: Table) -> Prediction:
        """An optional short cut: each row's answer from all the other rows, in one pass."""
        priors = priors_without(data)
        terms = self._factors_without_each_row(data, priors)
        return Prediction(logs=log_posterior(log(priors), terms))

    def _factors_without_each_row(self, data: Table, priors: Array) -> Iterator[Factors]:
        prior = priors[:, None]  # the same for every feature
        for n_vc in counts_without(data):
            logs, zeros = value_factors(n_vc, prior, self.m)
            yield Factors(logs.sum(axis=1), zeros.sum(axis=1))
        for x, moments in moments_without(data):
            mean = class_means(moments)
            variance = class_variances(moments, self.ddof)
            yield Factors(log_densities(x, mean, variance, prior).sum(axis=1))


@register("naive-bayes")
@attrs.define(slots=False, repr=False, eq=False)
class NaiveClassifier(Classifier):
    """Has the `prior`, `means` and `deviations` that it learned, and can `explain` a row."""

    domain: Domain
    name: str
    m: float
    ddof: float
    _class_weights: Array
    #: n(v,c), classes by slots. Each discrete feature has a slot for unknown, then one per value.
    _counts: Array
    #: Classes by continuous features, if there are any.
    _moments: Moments | None
    _variances: Array | None

    def __attrs_post_init__(self) -> None:
        self._prior = (self._class_weights / self._class_weights.sum())[:, None]
        self._log_prior = log(self._prior)

        self._slots = Slots.of(self.domain)
        n_vc = self._counts.copy()
        n_vc[:, self._slots.starts] = 0  # an unknown value tells nothing
        self._logs, self._zeros = value_factors(n_vc, self._prior, self.m)
        self._lookup = FactorLookup(self._slots, self._logs, self._zeros)

        # Without continuous features, these have no columns.
        self._mean = self._variance = np.empty((len(self._prior), 0))
        if self._moments is not None and self._variances is not None:
            self._mean = class_means(self._moments)
            self._variance = self._variances

    def _predict(self, data: Table) -> Prediction:
        terms = [Factors(*self._lookup.sums(data))]
        if self._moments is not None:
            for which, x in data.blocks(self.domain.continuous_features, _FEATURES_AT_ONCE):
                mean = self._mean[:, which]
                variance = self._variance[:, which]
                terms.append(Factors(summed_log_densities(x, mean, variance, self._prior)))
        return Prediction(logs=log_posterior(self._log_prior, terms))

    def explain(self, row: object) -> Explanation:
        """What each feature of one row contributes to its prediction."""
        table = self._input(row)
        if len(table) != 1:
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
        factors = self._factors_by_feature(table)
        posterior = softmax(log_posterior(self._log_prior, factors.values()))[0]
        row = table[0]
        return Explanation(
            self.prior,
            values={name: row[name] for name in factors},
            log_factors=ByFeature({name: x.exact_logs()[:, 0] for name, x in factors.items()}),
            probabilities=Distribution(self.prior.variable, posterior),
        )

    def _factors_by_feature(self, table: Table) -> dict[str, Factors]:
        """Each feature's own factor, for a table of one row."""
        factors = {}
        if discrete := self.domain.discrete_features:
            slots = table.block(discrete)[:, 0] + self._slots.firsts[:, 0]
            for feature, slot in zip(discrete, slots):
                factors[feature.name] = Factors(self._logs[:, [slot]], self._zeros[:, [slot]])
        if continuous := self.domain.continuous_features:
            x = table.block(continuous)[:, 0]
            logs = log_densities(x, self._mean, self._variance, self._prior)
            for at, number in enumerate(continuous):
                factors[number.name] = Factors(logs[:, [at]])
        return factors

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
        if self._moments is None:
            return ByFeature()
        return ByFeature.of(self.domain, self._moments.total().mean)

    @property
    def overall_deviations(self) -> ByFeature:
        """The standard deviation of each continuous feature over all classes."""
        if self._moments is None:
            return ByFeature()
        variances = self._moments.total().variance(self.ddof)
        return ByFeature.of(self.domain, np.sqrt(variances))

    def _grids(self) -> list[Grid]:
        factors = np.exp(Factors(self._logs, self._zeros).exact_logs())
        p_c_given_v = self._prior * factors
        # The slots of unknown values are not shown.
        given = np.delete(p_c_given_v, self._slots.starts, axis=1).T
        n_v = np.delete(self._counts.sum(axis=0), self._slots.starts)
        grids = [values_grid(self.name, self.domain, self.prior, given, n_v)]
        if self._moments is not None:
            grids.append(normals_grid(self.domain, self.means, self.deviations))
        return grids
