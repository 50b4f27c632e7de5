"""The numbers of a comparison: scores, ranks and tests."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import combinations

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.comparison import significance
from satsuma.comparison.significance import DEFAULT_ROPE, Difference
from satsuma.errors import UndefinedScore, check_choice
from satsuma.evaluation import Results, Score

#: A learner's position or name.
_Which = int | str


@attrs.frozen(slots=False, eq=False, repr=False)
class Standings:
    """Scores of learners on tables."""

    learners: list[str]
    tables: list[str]
    score: Score
    #: Tables by learners, with NaN where a run failed or its score is undefined.
    scores: Array
    #: What went wrong, by (table, learner).
    failures: dict[tuple[str, str], str]
    #: By table, the results of the learners that ran.
    results: dict[str, Results]
    method: str

    @property
    def label(self) -> str:
        """The score's name, with the classes or the averages that it takes on these tables."""
        name = self.score.name
        labels = list(dict.fromkeys(map(self.score.label, self.results.values())))
        if not labels:
            return name
        if len(labels) == 1:
            return labels[0]
        details = [label.removeprefix(f"{name} (").removesuffix(")") for label in labels]
        return f"{name} ({'; '.join(details)})"

    def has_run(self, table: str, learner: str) -> bool:
        """Whether there are predictions of this learner on this table."""
        return table in self.results and learner in self.results[table].names

    def _by_cell(self, value: Callable[[Results, int], float]) -> Array:
        """Tables by learners: a value of each learner's results, or NaN where it did not run."""
        values = np.full(self.scores.shape, np.nan)
        for table, results in self.results.items():
            for at, name in enumerate(results.names):
                values[self.tables.index(table), self.learners.index(name)] = value(results, at)
        return read_only(values)

    @property
    def training_seconds(self) -> Array:
        """Tables by learners: the time of training, summed over the folds."""
        return self._by_cell(lambda results, at: results.training_seconds[at])

    @property
    def prediction_seconds(self) -> Array:
        """Tables by learners: the time of predicting, summed over the folds."""
        return self._by_cell(lambda results, at: results.prediction_seconds[at])

    @cached_property
    def deviations(self) -> Array:
        """Tables by learners: the standard deviation of the folds' scores, if there is one."""

        def deviation(results: Results, at: int) -> float:
            try:
                values = self.score._of_folds(results, at)
            except UndefinedScore:
                return np.nan
            if len(values) < 2 or not np.isfinite(values).all():
                return np.nan
            return float(np.sqrt(np.cov(values, aweights=results._splits.fold_weights)))

        return self._by_cell(deviation)

    @cached_property
    def merits(self) -> Array:
        """The scores, rounded so that ties are real, and negated if lower is better."""
        return read_only(np.array([list(map(self.score._merit, row)) for row in self.scores]))

    def complete(self) -> tuple[list[str], Array]:
        """What ranks and tests use: the learners that ever ran, on the tables where all did."""
        ran = np.flatnonzero(~np.isnan(self.scores).all(axis=0))
        merits = self.merits[:, ran]
        merits = merits[~np.isnan(merits).any(axis=1)]
        if not merits.size:
            raise UndefinedScore("There are no ranks: on no table did all learners run.")
        return [self.learners[at] for at in ran], merits

    @property
    def ranks(self) -> Array:
        """Each learner's mean rank, with 1 the best; NaN for one that always failed."""
        names, merits = self.complete()
        ranks = dict(zip(names, significance.ranks_of(merits).mean(axis=0)))
        return np.array([ranks.get(name, np.nan) for name in self.learners])

    def _name(self, learner: _Which) -> str:
        if isinstance(learner, int | np.integer):
            return self.learners[learner]
        check_choice("learner", learner, self.learners)
        return learner

    def wins(self, first: _Which, second: _Which) -> tuple[int, int, int]:
        """On how many tables the first learner wins, ties and loses against the second."""
        own = self.merits[:, self.learners.index(self._name(first))]
        other = self.merits[:, self.learners.index(self._name(second))]
        return int((own > other).sum()), int((own == other).sum()), int((own < other).sum())

    def _difference(self, first: _Which, second: _Which, table: str | None) -> Difference:
        names = (self._name(first), self._name(second))
        if table is None:
            table = self.tables[0]
            if len(self.tables) > 1:
                raise ValueError(f"This test is for one table. Name it, as in table={table!r}.")
        check_choice("table", table, self.tables)
        for name in names:
            if not self.has_run(table, name):
                raise UndefinedScore(f"There is no test for {name!r}, which failed on {table!r}.")
        return Difference(self.results[table], self.score, names)

    def t_test(
        self, first: _Which = 0, second: _Which = 1, table: str | None = None, level: float = 0.95
    ) -> significance.TTest:
        """The t-test of two learners on one table."""
        return self._difference(first, second, table).t_test(level)

    def bayesian_test(
        self,
        first: _Which = 0,
        second: _Which = 1,
        table: str | None = None,
        rope: float = DEFAULT_ROPE,
    ) -> significance.BayesianTest:
        """The Bayesian t-test. Differences within `rope` count as none."""
        return self._difference(first, second, table).bayesian_test(rope)

    def friedman(self) -> significance.Friedman:
        """Whether the learners' ranks differ at all."""
        return significance.friedman(self.complete()[1])

    def critical_difference(self, alpha: float = 0.05) -> float:
        """The least difference of mean ranks that Nemenyi's test finds significant."""
        tables, learners = self.complete()[1].shape
        if learners < 2:
            raise UndefinedScore("A critical difference needs at least 2 learners.")
        return significance.critical_difference(learners, tables, alpha)

    def wilcoxon(self, control: _Which | None = None) -> dict[tuple[str, str], float]:
        """Wilcoxon's p over the tables, for all pairs or for `control` against each of the others.

        Holm's method adjusts it for the pairs that are tested.
        """
        names, merits = self.complete()
        pairs = list(combinations(names, 2))
        if control is not None:
            control = self._name(control)
            if control not in names:
                raise UndefinedScore(f"There is no test for {control!r}, which has no score.")
            pairs = [(control, other) for other in names if other != control]
        columns = dict(zip(names, merits.T))
        p_values = [significance.wilcoxon(columns[a], columns[b]) for a, b in pairs]
        return dict(zip(pairs, significance.holm(p_values)))
