"""Linear regression."""

from __future__ import annotations

from functools import partial

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import Grid, quoted
from satsuma.linear.least_squares import LeastSquares
from satsuma.linear.model import LinearClassifier, LinearLearner
from satsuma.linear.ridges import CLEARLY, PLENTY_OF_ROWS, candidate_ridges
from satsuma.linear.screening import Screened
from satsuma.tags import register

# Losses within this factor of the least are a tie, which the largest ridge wins.
_TIE = 1.0001


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class LinearRegressionLearner(LinearLearner):
    """Least squares: the least mean squared error plus `ridge` times the squared slopes.

    With "auto" it keeps the plain fit, unless a ridge is clearly better on rows left out.

    >>> from satsuma import Table
    >>> model = LinearRegressionLearner(Table("auto-mpg"))
    >>> model.ridge, round(model.coefficients["weight"], 4)
    (0.0, -0.0055)
    """

    name: str = "linear"

    task = "regression"

    def _fit(self, data: Table) -> LinearModel:
        screened = self._screened(data)
        if self.ridge == "auto":
            unfenced = self._unfenced(data) if screened.fences else screened
            ridge = _choose_ridge(screened, unfenced)
            screened = screened if ridge else unfenced
        else:
            ridge = float(self.ridge)
        squares = LeastSquares(screened.design)
        parameters = squares.parameters(np.array([ridge]))
        spread = partial(squares.spread, parameters[0].copy(), ridge)
        parameters[:, 0] += squares.mean
        return self._model(LinearModel, data.domain, screened, ridge, parameters, spread)


def _choose_ridge(screened: Screened, unfenced: Screened) -> float:
    """The best ridge on rows left out, or 0 if the plain fit, without fences, is nearly as good."""
    design = screened.design
    has_plenty = design.groups is None and design.effective_rows / design.width > PLENTY_OF_ROWS
    if has_plenty and not screened.fences:
        return 0.0
    ridges = candidate_ridges(design)
    if design.columns.unrotated:  # each ridge is then a system of its own to solve
        ridges = ridges[::2]
    losses = LeastSquares(design).losses_on_new_rows(ridges)
    # The least ridge stands for none, with which a row may have no estimate.
    plain_loss = losses[-1]
    if screened.fences:
        least_ridge = candidate_ridges(unfenced.design)[-1:]
        plain_loss = LeastSquares(unfenced.design).losses_on_new_rows(least_ridge)[0]
    if len(design.data) > unfenced.design.width and plain_loss <= CLEARLY * losses.min():
        return 0.0
    return float(ridges[(losses <= _TIE * losses.min()).argmax()])


@register("linear")
class LinearModel(LinearClassifier):
    """Has `ridge`, `coefficients` and `standard_errors`."""

    def _predict(self, data: Table) -> Array:
        return self._predictor(data)[:, 0]

    def _grids(self) -> list[Grid]:
        title = f"{self.name}: least squares for {quoted(self.domain.require_class().name)}"
        return [self.coefficients._beside(self.standard_errors, title)]
