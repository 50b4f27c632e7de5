"""How a naive Bayes model and one of its predictions are shown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Domain, Value, Variable
from satsuma.display import Cell, Figure, Grid, Printable, quoted
from satsuma.errors import NotFound
from satsuma.protocol import most_probable, source_of
from satsuma.statistics import Distribution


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


def model_grids(
    name: str,
    domain: Domain,
    prior: Distribution,
    given: list[Array],
    means: ByFeature,
    deviations: ByFeature,
) -> list[Grid]:
    """The prior with P(class | value), then the means and deviations."""
    labels, class_name = prior.variable.values, prior.variable.name
    rows: list[list[Cell]] = [["(prior)", *prior]]
    rows += [
        [f"{feature.name}={label}", *probabilities]
        for feature, table in zip(domain.discrete_features, given)
        for label, probabilities in zip(feature.values, table)
    ]
    normals: list[list[Cell]] = [
        [feature, *(Figure(m, f"{m:.4g} ± {s:.3g}", s) for m, s in zip(mean, deviations[feature]))]
        for feature, mean in means.items()
    ]
    most = 8 if normals and given else 14
    grids = [
        Grid(f"{name}: probability of {quoted(class_name)}", ["given", *labels], rows, (), most)
    ]
    if normals:
        grids.append(Grid("Mean ± standard deviation", ["feature", *labels], normals, (), most))
    return grids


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
        labels, present = self.prior.variable.values, np.array(self.prior) > 0
        relative = {
            name: np.where(present, x - x[present].max(), -np.inf)
            for name, x in self.log_factors.items()
        }
        strongest = sorted(relative, key=lambda name: relative[name][present].min())
        rows: list[list[Cell]] = [["(result)", "", *self.probabilities]]
        rows.append(["(prior)", "", *self.prior])
        rows += [[n, str(self.values[n]), *np.exp(relative[n])] for n in strongest]
        winner = labels[most_probable(np.array(self.probabilities)[None]).argmax()]
        note = "Each feature multiplies the prior by its factor, shown with the largest as 1."
        class_name = quoted(self.prior.variable.name)
        title = f"Why {class_name} is {quoted(winner)}, strongest evidence first"
        return [Grid(title, ["feature", "value", *labels], rows, [note])]
