"""Linear regression."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import quoted
from satsuma.linear.cross_products import squared_sums_of_groups
from satsuma.linear.design_matrix import Design
from satsuma.linear.least_squares import LeastSquares
from satsuma.linear.model import LinearClassifier, LinearLearner
from satsuma.linear.ridges import CLEARLY, PLENTY_OF_ROWS, candidate_ridges
from satsuma.linear.screening import Screened
from satsuma.linear.standard_errors import Estimate, NoErrors
from satsuma.tags import register

# Losses within this factor of the least are a tie, which the largest ridge wins.
_TIE = 1.0001
# A search is skipped if the forecast saving is at most half of what would count as clear.
_LITTLE_SAVING = (CLEARLY - 1) / 2
# The forecast holds as long as the plain fit takes in no more than this share of the noise.
_MOST_OVERFIT = 0.5
# A search by groups takes ten more fits, so the forecast is heeded from fewer rows for a parameter.
_PLENTY_WITH_GROUPS = 100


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
        parameters[:, 0] += squares.mean
        return self._model(LinearModel, data, screened, ridge, parameters, _unpenalised)


def _unpenalised(design: Design) -> Estimate:
    """Ordinary least squares, for the standard errors."""
    freedom = design.rows - design.width
    if freedom <= 0:
        raise NoErrors("the unpenalised fit uses up all of the rows")
    squares = LeastSquares(design)
    parameters = squares.parameters(np.zeros(1))
    residuals = squares.residuals(parameters[0])
    parameters[:, 0] += squares.mean
    noise = design.shares @ residuals**2 * design.rows / freedom
    return Estimate(
        parameters=parameters,
        root=np.diag(1 / np.sqrt(design.diagonal))[None],
        scale=noise / design.effective_rows,
        freedom=float(freedom),
        by_row=lambda rows: (np.ones((len(rows), 1, 1)), residuals[rows, None]),
    )


def _choose_ridge(screened: Screened, unfenced: Screened) -> float:
    """The best ridge on rows left out, or 0 if the plain fit, without fences, is nearly as good."""
    design = screened.design
    squares = LeastSquares(design)
    ridges = candidate_ridges(design)
    if not screened.fences and _plain_is_safe(squares, ridges):
        return 0.0
    if design.columns.unrotated:  # each ridge is then a system of its own to solve
        ridges = ridges[::2]
    losses = squares.losses_on_new_rows(ridges)
    # The least ridge stands for none, with which a row may have no estimate.
    plain_loss = losses[-1]
    if screened.fences:
        least_ridge = candidate_ridges(unfenced.design)[-1:]
        plain_loss = LeastSquares(unfenced.design).losses_on_new_rows(least_ridge)[0]
    if design.rows > unfenced.design.width and plain_loss <= CLEARLY * losses.min():
        return 0.0
    is_best = losses <= _TIE * losses.min()
    return float(ridges[is_best].max())


def _plain_is_safe(squares: LeastSquares, ridges: Array) -> bool:
    """Whether a large table needs no search, because Mallows's Cp sees little for a ridge to save.

    This takes only statistics that merge, so that a fold's model need not look at its rows.
    """
    design = squares.design
    has_groups = design.data.has_groups
    if design.rows <= (_PLENTY_WITH_GROUPS if has_groups else PLENTY_OF_ROWS) * design.width:
        return False
    if design.columns.unrotated:  # Cp needs uncorrelated columns
        return not has_groups and design.effective_rows > PLENTY_OF_ROWS * design.width

    # The share of the noise that each axis fits. At worst, the rows of a group share all of theirs.
    variances = design.axes.variances
    overfit = np.full(len(variances), 1 / design.effective_rows)
    if has_groups:
        of_groups = squared_sums_of_groups(design.columns, design.axes.directions)
        overfit = np.maximum(overfit, of_groups / variances)
    if overfit.sum() > _MOST_OVERFIT:
        return False
    noise = squares.plain_loss() / (1 - overfit.sum())
    explained = squares.xy[1:] ** 2 / variances
    shrinkage = ridges[:, None] / (variances + ridges[:, None])
    # A ridge saves the noise that it no longer fits, and loses some of what the axes explain.
    savings = shrinkage @ (2 * noise * overfit) - shrinkage**2 @ explained
    return bool(savings.max() <= _LITTLE_SAVING * noise)


@register("linear")
class LinearModel(LinearClassifier):
    """Its `coefficients` are in units of the class for each unit of a feature."""

    def _predict(self, data: Table) -> Array:
        return self._predictor(data)[:, 0]

    def _title(self) -> str:
        return f"{self.name}: least squares for {quoted(self.domain.require_class().name)}"
