"""Linear regression."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import Grid
from satsuma.linear import (
    CLEARLY,
    PLENTY,
    Coefficients,
    Design,
    LinearClassifier,
    Predictor,
    Ridge,
    Terms,
    candidates,
    check_ridge,
    clustered,
    solve,
    tamed,
)
from satsuma.protocol import Learner
from satsuma.tags import register

_GROUP_FOLDS = 10


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class LinearRegressionLearner(Learner):
    """Least squares: the least mean squared error plus `ridge` times the squared slopes.

    With "auto" it keeps the plain fit, unless a ridge is clearly better on rows left out.

    >>> from satsuma import Table
    >>> model = LinearRegressionLearner(Table("auto-mpg"))
    >>> model.ridge, round(model.coefficients["weight"], 4)
    (0.0, -0.0055)
    """

    ridge: Ridge = attrs.field(default="auto", validator=check_ridge)
    name: str = "linear"

    task = "regression"

    def _fit(self, data: Table) -> LinearModel:
        tame = None if self.ridge == 0 else tamed(data)
        squares = LeastSquares(data if tame is None else tame.data)
        if self.ridge == "auto":
            plain = squares if squares.design.data is data else LeastSquares(data)
            if not (ridge := _best_ridge(squares, plain)):
                squares, tame = plain, None
        else:
            ridge = float(self.ridge)
        design, parameters = squares.design, squares.parameters(np.array([ridge]))
        terms = Terms(design, ["coefficient"])
        errors = squares.errors(terms, parameters, ridge)
        parameters[:, 0] += squares.mean
        predictor = Predictor.of(design, parameters, None if tame is None else tame.limits)
        coefficients = terms.coefficients(parameters, ridge, tame)
        return LinearModel(data.domain, self.name, ridge, predictor, coefficients, errors)


def _best_ridge(squares: LeastSquares, plain: LeastSquares) -> float:
    """The largest ridge that is as good as any, or 0 if the plain fit is nearly as good."""
    rows_each = plain.design.amount / len(plain.design.variances)
    if plain is squares and plain.design.groups is None and rows_each > PLENTY:
        return 0.0
    # With loose indicators, each ridge is a system of its own to solve.
    ridges = candidates(squares.design.variances)[:: 2 if squares.design.loose else 1]
    losses = squares.losses_on_new_rows(ridges)
    # The least ridge stands for none, with which a row may have no estimate.
    if plain is not squares:
        plain_loss = plain.losses_on_new_rows(candidates(plain.design.variances)[-1:])[0]
    else:
        plain_loss = losses[-1]
    if rows_each > 1.001 and plain_loss <= CLEARLY * losses.min():
        return 0.0
    return float(ridges[(losses <= 1.0001 * losses.min()).argmax()])


class LeastSquares:
    """The equations (X'WX + ridge) b = X'Wy of one table, with y measured from its `mean`."""

    def __init__(self, data: Table) -> None:
        self.design = design = Design(data)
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
        return solve(design, weigh, ridge, roughly, self.xy[None], tolerance=1e-9)[0]

    def losses_on_new_rows(self, ridges: Array) -> Array:
        """For each ridge, the mean squared error on rows or groups that are left out."""
        design = self.design
        if design.groups is None or not design.groups.any():
            return self._leaving_one_out(ridges)
        losses, folds = np.zeros(len(ridges)), design.groups % _GROUP_FOLDS
        for test in (folds == fold for fold in range(folds.max() + 1)):
            rest = LeastSquares(design.data[~test])
            predictor = Predictor.of(rest.design, rest.parameters(ridges), None)
            residuals = (design.data.y[test] - rest.mean)[:, None] - predictor(design.data[test])
            losses += design.shares[test] @ residuals**2
        return losses

    def _leaving_one_out(self, ridges: Array) -> Array:
        """A row's residual without it is its residual / (1 - its leverage)."""
        design, losses = self.design, np.zeros(len(ridges))
        turned = len(design.variances) - design.loose
        parameters, of_labels = np.hsplit(self.parameters(ridges), [turned])
        counts = design.amount * (design.variances + ridges[:, None] * design.penalised)
        others = np.maximum(counts[:, turned:] - 1, design.amount * ridges[:, None])
        for rows, lines in design.in_runs():
            residuals, units = self.y[rows] - parameters @ lines, design.units[rows]
            left = 1 - (1 / counts[:, :turned]) @ lines**2 * units
            growth = 1 / np.maximum(left, 1e-9)
            if design.loose:  # each adds what it would if it were the only column
                labels = design.indicators[rows, -design.loose :]
                residuals -= (labels @ of_labels.T - of_labels @ design.variances[turned:]).T
                growth += (labels @ (1 / others).T).T * units
            # Where rounding leaves no estimate, the mean stands in for the model.
            losses += (
                np.where(left > 1e-9, residuals * growth, self.y[rows]) ** 2 @ design.shares[rows]
            )
        return losses

    def errors(self, terms: Terms, parameters: Array, ridge: float) -> Coefficients:
        """The errors of the coefficients."""
        design = self.design
        inverse = 1 / (design.variances + ridge * design.penalised)
        freedom = design.amount - design.variances @ inverse
        if reason := design.why_no_errors():
            return terms.no_errors(reason)
        if freedom < 1e-6:
            return terms.no_errors("the fit uses up all of the rows")
        variance = design.shares @ self.y**2
        loss = variance - parameters[0] @ (2 * self.xy - design.variances * parameters[0])
        if loss < 1e-6 * variance:  # the difference has lost its digits
            loss = design.shares @ (self.y - design.scores(parameters)[0]) ** 2
        noise = loss / freedom
        if design.groups is None:
            covariance = np.diag(noise * inverse)
        else:
            residuals = (self.y - design.scores(parameters)) * np.sqrt(
                (design.amount - 1) / freedom
            )
            prior = noise * ridge * design.penalised
            covariance = clustered(design, np.diag(inverse), residuals, prior)
        return terms.errors([covariance], ridge, noise / ridge if ridge else np.inf)


@register("linear")
class LinearModel(LinearClassifier):
    """Has `ridge`, `coefficients` and `standard_errors`."""

    def _predict(self, data: Table) -> Array:
        return self.predictor(data)[:, 0]

    def _grids(self) -> list[Grid]:
        title = f"{self.name}: least squares for {self.domain.require_class().name!r}"
        return [self.coefficients.beside(self.standard_errors, title)]
