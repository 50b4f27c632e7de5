"""The baseline for regression."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Domain, Table
from satsuma.display import Grid, quoted
from satsuma.protocol import Classifier, Learner
from satsuma.statistics import Moments
from satsuma.tags import register


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class MeanLearner(Learner):
    """Ignores the features, and predicts the weighted mean of the class."""

    name: str = "mean"

    task = "regression"

    def _fit(self, data: Table) -> MeanModel:
        class_var = data.domain.require_class()
        mean = Moments.overall(data, [class_var]).mean[0]
        return MeanModel(Domain([], class_var), self.name, float(mean))


@register("mean")
@attrs.define(slots=False, repr=False, eq=False)
class MeanModel(Classifier):
    """Gives every row the same number, `mean`."""

    domain: Domain
    name: str
    mean: float

    def _predict(self, data: Table) -> Array:
        return np.full(len(data), self.mean)

    def _grids(self) -> list[Grid]:
        name = self.domain.require_class().name
        return [Grid(f"{self.name}: {quoted(name)} is {self.mean:.6g} for every row")]
