"""How a naive Bayes model and one of its predictions are shown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Domain, Value, Variable
from satsuma.display import Cell, Figure, Grid, Printable, quoted
from satsuma.errors import NotFound
from satsuma.protocol import most_probable, source_of
from satsuma.statistics import Distribution

# A model prints within one screen, which its two grids share if it has both kinds of feature.
_ROWS_ALONE = 14
_ROWS_SHARED = 8


class ByFeature(dict[str, Any]):
    """A dict by feature name, which also takes the variable."""

    @classmethod
    def of(cls, domain: Domain, values: Iterable[Any]) -> ByFeature:
        """A copy of one entry for each continuous feature."""
        entries = (x.copy() if x.ndim else float(x) for x in values)
        return cls(zip((feature.name for feature in domain.continuous_features), entries))

    def __missing__(self, key: Variable | str) -> Any:
        if isinstance(key, Variable):
            return self[key.name]
        raise NotFound.of("feature", key, self)

    def __repr__(self) -> str:
        return source_of({name: np.round(x, 4) for name, x in self.items()})


def _most_rows(domain: Domain) -> int:
    if domain.discrete_features and domain.continuous_features:
        return _ROWS_SHARED
    return _ROWS_ALONE


def values_grid(
    name: str, domain: Domain, prior: Distribution, given: Array, weights: Array
) -> Grid:
    """The prior, then P(class | value). `given` and `weights` have each value of each feature."""
    features = domain.discrete_features
    values = [f"{feature.name}={label}" for feature in features for label in feature.values]
    rows: list[list[Cell]] = [["(prior)", *prior]]
    rows += [[value, *probabilities] for value, probabilities in zip(values, given)]
    title = f"{name}: probability of {quoted(prior.variable.name)}"
    header = ["given", *prior.variable.values]
    room = _most_rows(domain) - 1
    if len(values) <= room:
        return Grid(title, header, rows)
    telling = _most_telling(np.array(prior), given, weights)[:room]
    shown = [0, *(telling + 1).tolist()]  # row 0 is the prior
    return Grid(f"{title}, for the most telling values", header, rows, shown=shown)


def _most_telling(prior: Array, given: Array, weights: Array) -> Array:
    """The values' positions, by what each adds to the information gain, the largest first.

    That is its weight times the Kullback-Leibler divergence of P(class | value) from the prior.
    """
    log_ratios = np.log(ratio(given, prior), out=np.zeros(given.shape), where=given > 0)
    divergences = (given * log_ratios).sum(axis=1)
    return np.argsort(-weights * divergences, kind="stable")


def normals_grid(domain: Domain, means: ByFeature, deviations: ByFeature) -> Grid:
    """Each continuous feature's normal distribution in each class."""
    rows = []
    for name in means:
        row: list[Cell] = [name]
        for mean, deviation in zip(means[name], deviations[name]):
            row.append(Figure(mean, f"{mean:.4g} ± {deviation:.3g}", deviation))
        rows.append(row)
    header = ["feature", *domain.classes]
    return Grid("Mean ± standard deviation", header, rows, most_rows=_most_rows(domain))


@attrs.frozen(repr=False, eq=False)
class Explanation(Printable):
    """log `prior` plus the sum of `log_factors`, normalised, gives `probabilities`.

    The exception is a row for which every class is ruled out.
    """

    prior: Distribution
    values: dict[str, Value]
    log_factors: ByFeature
    probabilities: Distribution

    def _grids(self) -> list[Grid]:
        labels = self.prior.variable.values
        has_rows = np.array(self.prior) > 0
        relative = {}
        for name, logs in self.log_factors.items():
            relative[name] = np.where(has_rows, logs - logs[has_rows].max(), -np.inf)
        # The strongest evidence is the feature that speaks most against some class.
        strongest_first = sorted(relative, key=lambda name: relative[name][has_rows].min())

        rows: list[list[Cell]] = [["(result)", "", *self.probabilities]]
        rows.append(["(prior)", "", *self.prior])
        for name in strongest_first:
            rows.append([name, str(self.values[name]), *np.exp(relative[name])])

        is_best = most_probable(np.array([self.probabilities]))
        winner = quoted(labels[is_best.argmax()])
        title = f"Why {quoted(self.prior.variable.name)} is {winner}, strongest evidence first"
        note = "Each feature multiplies the prior by its factor, shown with the largest as 1."
        return [Grid(title, ["feature", "value", *labels], rows, [note])]
