"""Linear regression."""

from __future__ import annotations

from functools import cache, partial

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import Grid, quoted
from satsuma.linear.design_matrix import Design
from satsuma.linear.model import CLEARLY, LinearClassifier, LinearLearner
from satsuma.linear.predictor import Predictor
from satsuma.linear.standard_errors import Spread
from satsuma.tags import register

_GROUP_FOLDS = 10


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
        squares = LeastSquares(self._design(data))
        if self.ridge == "auto":
            is_fenced = bool(squares.design.fences)
            plain = LeastSquares(self._design(data, may_fence=False)) if is_fenced else squares
            ridge = _best_ridge(squares, plain)
            squares = squares if ridge else plain
        else:
            ridge = float(self.ridge)
        parameters = squares.parameters(np.array([ridge]))
        spread = partial(squares.spread, parameters[0].copy(), ridge)
        parameters[:, 0] += squares.mean
        return self._model(LinearModel, data.domain, squares.design, ridge, parameters, spread)


def _best_ridge(squares: LeastSquares, plain: LeastSquares) -> float:
    """The largest ridge that is as good as any, or 0 if the plain fit is nearly as good."""
    design = squares.design
    if design.groups is None and design.needs_no_search(design.amount / len(design.variances)):
        return 0.0
    # With loose indicators, each ridge is a system of its own to solve.
    ridges = design.ridges()[:: 2 if design.loose else 1]
    losses = squares.losses_on_new_rows(ridges)
    # The least ridge stands for none, with which a row may have no estimate.
    if plain is not squares:
        plain_loss = plain.losses_on_new_rows(plain.design.ridges()[-1:])[0]
    else:
        plain_loss = losses[-1]
    if len(design.data) > len(plain.design.variances) and plain_loss <= CLEARLY * losses.min():
        return 0.0
    return float(ridges[(losses <= 1.0001 * losses.min()).argmax()])


class LeastSquares:
    """The equations (X'WX + ridge) b = X'Wy of one table, with y measured from its `mean`."""

    def __init__(self, design: Design) -> None:
        self.design, data = design, design.data
        first = data.y[0]  # measured from one of its values, a constant is exactly 0
        self.mean = first + design.shares @ (data.y - first)
        self.y = data.y - self.mean
        xy = design.with_class
        self.xy: Array = design.sums(self.y[None] * design.shares)[0] if xy is None else xy

    def parameters(self, ridges: Array) -> Array:
        """A line of parameters for each ridge."""
        design = self.design
        if design.loose:
            return np.vstack([self._iterated(ridge) for ridge in ridges])
        return np.asarray(self.xy / (design.variances + ridges[:, None] * design.penalised))

    def _iterated(self, ridge: float) -> Array:
        design = self.design
        diagonal = design.variances + ridge * design.penalised
        weigh, roughly = lambda scores: scores * design.shares, lambda xy: xy / diagonal
        return design.solve(weigh, ridge, roughly, self.xy[None], tolerance=1e-9)[0]

    def losses_on_new_rows(self, ridges: Array) -> Array:
        """For each ridge, the mean squared error on rows or groups that are left out."""
        design = self.design
        if design.groups is None or not design.groups.any():
            return self._leaving_one_out(ridges)
        losses, folds = np.zeros(len(ridges)), design.groups % _GROUP_FOLDS
        for test in (folds == fold for fold in range(folds.max() + 1)):
            rest = LeastSquares(Design(design.data[~test]))
            predictor = Predictor.bare(rest.design, rest.parameters(ridges))
            residuals = (design.data.y[test] - rest.mean)[:, None] - predictor(design.data[test])
            losses += design.shares[test] @ residuals**2
        return losses

    def _leaving_one_out(self, ridges: Array) -> Array:
        """A row's residual without it is its residual / (1 - its leverage)."""
        design, losses = self.design, np.zeros(len(ridges))
        turned = len(design.variances) - design.loose
        parameters, of_labels = np.hsplit(self.parameters(ridges), [turned])
        inverses = 1 / (design.variances + ridges[:, None] * design.penalised)[:, :turned]
        for rows in design.runs:
            lines = design.lines_at(rows)
            residuals, shares = self.y[rows] - parameters @ lines, design.shares[rows]
            left = 1 - inverses @ lines**2 * shares
            growth = 1 / np.maximum(left, 1e-9)
            if design.loose:  # each adds what it would if it were the only column
                labels = design.indicators[rows, -design.loose :]
                residuals -= (labels @ of_labels.T - of_labels @ design.variances[turned:]).T
                for own in design.variances[turned + labels.indices].reshape(len(shares), -1).T:
                    growth += shares / (abs(own - shares) + ridges[:, None])
            # Where rounding leaves no estimate, the mean stands in for the model.
            losses += np.where(left > 1e-9, residuals * growth, self.y[rows]) ** 2 @ shares
        return losses

    def spread(self, b: Array, ridge: float) -> Spread | str:
        """What the errors of the solution `b` follow from, or why it has none."""
        design = self.design
        inverse = 1 / (design.variances + ridge * design.penalised)
        count = max(design.amount, len(design.data))  # a frequency table stands for more rows
        freedom = float(count - design.variances @ inverse)
        if freedom < 1e-6:
            return "the fit uses up all of the rows"
        residuals = cache(lambda: self.y - design.scores(b[None])[0])
        variance = design.shares @ self.y**2
        loss = variance - b @ (2 * self.xy - design.variances * b)
        if loss < 1e-6 * variance:  # the difference has lost its digits
            loss = design.shares @ residuals() ** 2
        root, noise = np.diag(np.sqrt(inverse))[None], loss / freedom * count / design.amount
        return root, noise, freedom, lambda at: (np.ones((len(at), 1, 1)), residuals()[at, None])


@register("linear")
class LinearModel(LinearClassifier):
    """Has `ridge`, `coefficients` and `standard_errors`."""

    def _predict(self, data: Table) -> Array:
        return self._predictor(data)[:, 0]

    def _grids(self) -> list[Grid]:
        title = f"{self.name}: least squares for {quoted(self.domain.require_class().name)}"
        return [self.coefficients._beside(self.standard_errors, title)]
