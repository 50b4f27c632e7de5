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

# With more tables, Wilcoxon's statistic is as good as normal, and the exact count is slow.
_MOST_TABLES_EXACTLY = 200
# Differences that agree to so many digits are equal but for rounding, and share a rank.
_SIGNIFICANT_DIGITS = 9

#: The region of practical equivalence that Corani and Benavoli use for accuracy.
DEFAULT_ROPE = 0.01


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
    #: What to do, if the test can show little.
    notes: tuple[str, ...] = ()

    def _grids(self) -> list[Grid]:
        low, high = map(figure, self.interval)
        difference = f"{' - '.join(self.names)}: {figure(self.difference)}"
        interval = f"{100 * self.level:g}% interval {low} to {high}"
        test = f"{self.method.removesuffix('-test')} = {figure(self.t)}, p = {figure(self.p)}"
        return [Grid(f"{difference}, {interval}; {test}", notes=list(self.notes))]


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
    #: What to do, if the test can show little.
    notes: tuple[str, ...] = ()

    def _grids(self) -> list[Grid]:
        title = (
            f"{' against '.join(self.names)}: better {self.better:.3f}, equivalent within "
            f"{self.rope:g} {self.equivalent:.3f}, worse {self.worse:.3f} ({self.method})"
        )
        return [Grid(title, notes=list(self.notes))]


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
        self._names = names
        self._higher_is_better = score.higher_is_better
        first, second = map(results.names.index, names)
        try:
            self._estimate = score._difference(results, first, second)
        except UndefinedScore as error:
            raise UndefinedScore(f"The t-test of {score.name} is undefined: {error}") from None
        self._notes = (self._estimate.advice,) if self._estimate.advice else ()

    def t_test(self, level: float = 0.95) -> TTest:
        """The two-sided test of no difference."""
        from scipy import stats

        check_level(level)
        estimate = self._estimate
        error = estimate.error_below  # a difference has the same error each way
        if error == 0:  # the learners agree on every row, and there is no spread to go by
            t = 0.0
            interval = (-math.inf, math.inf)
        else:
            t = estimate.value / error
            interval = estimate.interval(level)
        p = 2 * float(stats.t.sf(abs(t), estimate.freedom))
        p = max(p, sys.float_info.min)  # however small, it is not 0
        return TTest(
            self._names, estimate.value, interval, level, t, p, estimate.method, self._notes
        )

    def bayesian_test(self, rope: float = DEFAULT_ROPE) -> BayesianTest:
        """The chances of a gain or a loss beyond `rope`."""
        from scipy import stats

        check_number("rope", rope, 0, whole=False)
        estimate = self._estimate
        better = 0.0
        worse = 0.0
        if estimate.error_below > 0:
            gain = estimate.value if self._higher_is_better else -estimate.value
            posterior = stats.t(estimate.freedom, gain, estimate.error_below)
            better = float(posterior.sf(rope))
            worse = float(posterior.cdf(-rope))
        equivalent = max(0.0, 1 - better - worse)
        return BayesianTest(
            self._names, rope, better, equivalent, worse, estimate.method, self._notes
        )


def ranks_of(merits: Array) -> Array:
    """Each row's ranks, with 1 for the highest and the mean rank for ties."""
    from scipy import stats

    ranks: Array = stats.rankdata(-merits, axis=1)
    return ranks


def friedman(merits: Array) -> Friedman:
    """The test for an array of tables by learners, as Demšar (2006) recommends it."""
    from scipy import stats

    tables, learners = merits.shape
    ranks = ranks_of(merits)
    if learners < 3 or tables < 2:
        raise UndefinedScore("Friedman's test needs at least 3 learners and 2 tables.")
    if (ranks == ranks[0, 0]).all():
        return Friedman(0.0, 0.0, 1.0)
    chi2 = max(0.0, float(stats.friedmanchisquare(*ranks.T).statistic))
    if (ranks == ranks[0]).all():
        # F is infinite when all tables agree. The exact chance of that is small, but not 0.
        tie_sizes = Counter(ranks[0].tolist()).values()
        orders_alike = math.prod(math.factorial(size) for size in tie_sizes)
        chance_to_agree = orders_alike / math.factorial(learners)
        return Friedman(chi2, math.inf, chance_to_agree ** (tables - 1))
    f = (tables - 1) * chi2 / (tables * (learners - 1) - chi2)
    p = float(stats.f.sf(f, learners - 1, (learners - 1) * (tables - 1)))
    return Friedman(chi2, f, p)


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
    ranks = stats.rankdata([float(f"{abs(x):.{_SIGNIFICANT_DIGITS}g}") for x in differences])
    lesser = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    # SciPy's own test treats ties differently from one release to the next.
    if len(ranks) > _MOST_TABLES_EXACTLY:
        tail = stats.norm.cdf(lesser, loc=ranks.sum() / 2, scale=math.sqrt(ranks @ ranks) / 2)
        return 2 * float(tail)
    return min(1.0, 2 * _chance_of_sum_up_to(lesser, ranks))


def _chance_of_sum_up_to(most: float, ranks: Array) -> float:
    """The chance that ranks sum to at most so much, if a coin decides whether each one counts."""
    # Tied ranks end in a half, so sums are counted in halves. chances[i] is that of i halves.
    chances = np.zeros(round(2 * most) + 1)
    chances[0] = 0.5 ** len(ranks)  # the chance of any one series of tosses
    for halves in (2 * ranks).astype(int):
        # A sum is reached without this rank, or with it from a sum that is so much lower.
        chances[halves:] = chances[halves:] + chances[:-halves]
    return float(chances.sum())


def holm(p_values: list[float]) -> list[float]:
    """The p-values adjusted by Holm's (1979) step-down method.

    Of m values, the least is multiplied by m, the next by m - 1, and so on; their order is kept.
    """
    factors = np.arange(len(p_values), 0, -1)
    adjusted = np.empty(len(p_values))
    adjusted[np.argsort(p_values)] = np.maximum.accumulate(np.sort(p_values) * factors)
    return [min(1.0, p) for p in adjusted.tolist()]
