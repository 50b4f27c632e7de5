"""The baseline for classification."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Domain, Table
from satsuma.display import Grid
from satsuma.protocol import Classifier, Learner
from satsuma.statistics import Distribution
from satsuma.tags import register


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class MajorityLearner(Learner):
    """Ignores the features, and predicts the weighted class frequencies."""

    name: str = "majority"

    def _fit(self, data: Table) -> MajorityClassifier:
        class_var = data.domain.require_discrete_class()
        counts = np.bincount(data.stored(class_var), data.weights, len(class_var.values))
        return MajorityClassifier(Domain([], class_var), self.name, counts / counts.sum())


@register("majority")
@attrs.define(slots=False, repr=False, eq=False)
class MajorityClassifier(Classifier):
    """Gives every row the same probabilities, `prior`."""

    domain: Domain
    name: str
    frequencies: Array

    @property
    def prior(self) -> Distribution:
        """The weighted class frequencies."""
        return Distribution(self.domain.require_discrete_class(), self.frequencies)

    def _predict(self, data: Table) -> Array:
        return np.tile(self.frequencies, (len(data), 1))

    def _grids(self) -> list[Grid]:
        rows = self.prior.items()
        header = [self.prior.variable.name, "probability"]
        return [Grid(f"{self.name}: the same answer for every row", header, rows)]
