"""Tests of whether learners differ: on the folds of one table, and over many tables."""

import math
import sys
from collections import Counter

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.display import Grid, Printable, figure
from satsuma.errors import UndefinedScore, check_level, check_number
from satsuma.evaluation import Results, Score

_MOST_TABLES_EXACTLY = 200


@attrs.frozen(repr=False)
class TTest(Printable):
    """The t-test of the first score less the second."""

    names: tuple[str, str]
    difference: float
    interval: tuple[float, float]
    level: float
    t: float
    p: float
    #: "corrected t-test", which is Nadeau and Bengio's, or "bootstrap t-test".
    method: str

    def _grids(self) -> list[Grid]:
        low, high = map(figure, self.interval)
        interval = f"{100 * self.level:g}% interval {low} to {high}"
        test = f"{self.method.removesuffix('-test')} = {figure(self.t)}, p = {figure(self.p)}"
        return [Grid(f"{' - '.join(self.names)}: {figure(self.difference)}, {interval}; {test}")]


@attrs.frozen(repr=False)
class BayesianTest(Printable):
    """Corani and Benavoli's correlated t-test: the chance that the first learner is better or
    worse by more than `rope`, or that the two are practically equivalent."""

    names: tuple[str, str]
    rope: float
    better: float
    equivalent: float
    worse: float
    #: The t-test whose error it uses.
    method: str

    def _grids(self) -> list[Grid]:
        return [
            Grid(
                f"{' against '.join(self.names)}: better {self.better:.3f}, equivalent within "
                f"{self.rope:g} {self.equivalent:.3f}, worse {self.worse:.3f} ({self.method})"
            )
        ]


@attrs.frozen(repr=False)
class Friedman(Printable):
    """Friedman's chi-squared, corrected for ties, with Iman and Davenport's F and its p."""

    chi2: float
    f: float
    p: float

    def _grids(self) -> list[Grid]:
        statistics = f"chi-squared = {figure(self.chi2)}, Iman-Davenport F = {figure(self.f)}"
        return [Grid(f"Friedman: {statistics}, p = {figure(self.p)}")]


class Difference:
    """The first learner's score less the second's on one table, and the tests of it."""

    def __init__(self, results: Results, score: Score, names: tuple[str, str]) -> None:
        self._names, self._sign = names, 1 if score.higher_is_better else -1
        try:
            self._estimate = score._difference(results, *map(results.names.index, names))
        except UndefinedScore as error:
            raise UndefinedScore(f"The t-test of {score.name} is undefined: {error}") from None

    def t_test(self, level: float = 0.95) -> TTest:
        """The two-sided test of no difference."""
        from scipy import stats

        value, error, _, freedom, method = self._estimate
        unbounded = -math.inf, math.inf
        interval = self._estimate.interval(level, unbounded)
        if not error:  # the learners agree on every row, and there is no spread to go by
            return TTest(self._names, value, unbounded, level, 0.0, 1.0, method)
        p = max(2 * float(stats.t.sf(abs(value) / error, freedom)), sys.float_info.min)  # never 0
        return TTest(self._names, value, interval, level, value / error, p, method)

    def bayesian_test(self, rope: float = 0.01) -> BayesianTest:
        """The chances of a gain or a loss beyond `rope`."""
        from scipy import stats

        check_number("rope", rope, 0, whole=False)
        value, error, _, freedom, method = self._estimate
        better = worse = 0.0
        if error:
            posterior = stats.t(freedom, self._sign * value, error)
            better, worse = float(posterior.sf(rope)), float(posterior.cdf(-rope))
        return BayesianTest(self._names, rope, better, max(0.0, 1 - better - worse), worse, method)


def ranks_of(merits: Array) -> Array:
    """Each row's ranks, with 1 for the highest and the mean rank for ties."""
    from scipy import stats

    ranks: Array = stats.rankdata(-merits, axis=1)
    return ranks


def friedman(merits: Array) -> Friedman:
    """The test for an array of tables by learners."""
    from scipy import stats

    (tables, learners), ranks = merits.shape, ranks_of(merits)
    if learners < 3 or tables < 2:
        raise UndefinedScore("Friedman's test needs at least 3 learners and 2 tables.")
    if (ranks == ranks[0, 0]).all():
        return Friedman(0.0, 0.0, 1.0)
    chi2 = max(0.0, float(stats.friedmanchisquare(*ranks.T).statistic))
    if (ranks == ranks[0]).all():
        # F is infinite when all tables agree. The exact chance of that is small, but not 0.
        ties = math.prod(math.factorial(count) for count in Counter(ranks[0].tolist()).values())
        return Friedman(chi2, math.inf, (ties / math.factorial(learners)) ** (tables - 1))
    f = (tables - 1) * chi2 / (tables * (learners - 1) - chi2)
    return Friedman(chi2, f, float(stats.f.sf(f, learners - 1, (learners - 1) * (tables - 1))))


def critical_difference(learners: int, tables: int, alpha: float = 0.05) -> float:
    """The least difference of mean ranks that Nemenyi's test finds significant.

    >>> round(critical_difference(4, 14), 2)
    1.25
    """
    from scipy import stats

    check_number("learners", learners, 2)
    check_number("tables", tables, 1)
    check_level(alpha)
    q = float(stats.studentized_range.ppf(1 - alpha, learners, np.inf)) / math.sqrt(2)
    return q * math.sqrt(learners * (learners + 1) / (6 * tables))


def wilcoxon(first: Array, second: Array) -> float:
    """The two-sided p of the signed-rank test. Tables on which the two tie are left out."""
    from scipy import stats

    differ = first != second
    if not differ.any():
        return 1.0
    differences = first[differ] - second[differ]
    # Only ranks matter. Rounding first lets equal differences tie, and an infinite one take part.
    ranks = stats.rankdata([float(f"{abs(x):.9g}") for x in differences])
    lesser = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    # SciPy's own test treats ties differently from one release to the next.
    if len(ranks) > _MOST_TABLES_EXACTLY:
        tail = stats.norm.cdf(lesser, ranks.sum() / 2, math.sqrt(ranks @ ranks) / 2)
        return 2 * float(tail)
    # The chance of each sum up to the lesser one, in halves, if a coin decides on each rank.
    chances = np.zeros(round(2 * lesser) + 1)
    chances[0] = 0.5 ** len(ranks)
    for halves in (2 * ranks).astype(int):
        chances[halves:] = chances[halves:] + chances[:-halves]
    return min(1.0, 2 * float(chances.sum()))


def holm(p_values: list[float]) -> list[float]:
    """The p-values adjusted by Holm's step-down method."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(1.0, p) for p in adjusted.tolist()]
