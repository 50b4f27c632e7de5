"""Logistic regression."""

from __future__ import annotations

from functools import partial

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import Grid, quoted
from satsuma.errors import DataError
from satsuma.linear.log_loss import Fit
from satsuma.linear.logistic_ridge import choose_ridge
from satsuma.linear.model import LinearClassifier, LinearLearner
from satsuma.linear.newton import maximum_likelihood, penalised_optimum
from satsuma.linear.separation import label_without_a_class
from satsuma.linear.standard_errors import Spread
from satsuma.protocol import Prediction
from satsuma.tags import register

#: The most parameters that get errors, which need the whole Hessian: with ridge=0, and otherwise.
MOST_ERRORS = 5000
MOST_ERRORS_UNASKED = 300


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class LogRegLearner(LinearLearner):
    """Logistic regression, multinomial for more than two classes.

    It minimises the mean log loss plus `ridge` / 2 times the squared slopes. With "auto" it keeps
    the plain fit, unless a ridge is clearly better on rows left out.

    >>> from satsuma import Table
    >>> model = LogRegLearner(Table("titanic"))
    >>> model.ridge, round(model.coefficients["sex=female"], 2)
    (0.0, 2.42)
    """

    name: str = "logreg"

    def _fit(self, data: Table) -> LogRegClassifier:
        screened = self._screened(data)
        fit = Fit.of_priors(screened.design)
        if len(fit.y) == 1:  # one class, so there is nothing to fit
            ridge = 0.0 if self.ridge == "auto" else float(self.ridge)
        elif self.ridge == "auto":
            screened, ridge, fit = choose_ridge(screened, fit, lambda: self._unfenced(data))
            if ridge:
                fit = _optimum(fit, ridge)
        else:
            ridge = float(self.ridge)
            fit = _optimum(fit, ridge)
        spread = partial(
            _spread, fit, ridge, MOST_ERRORS if self.ridge == 0 else MOST_ERRORS_UNASKED
        )
        return self._model(LogRegClassifier, data.domain, screened, ridge, _by_class(fit), spread)


def _optimum(start: Fit, ridge: float) -> Fit:
    """The optimum, or an error that says why there is none."""
    cause = ""
    if ridge:
        fit = penalised_optimum(start, ridge)
    else:
        cause = label_without_a_class(start)
        fit = None if cause else maximum_likelihood(start)
    if fit is not None:
        return fit
    cause = cause or "the features separate some rows of a class from the rest, or a value is wild"
    raise DataError(
        f"Logistic regression has no fit with ridge={ridge:g}: {cause}, so a coefficient would "
        'be infinite. Use ridge="auto", or a larger ridge.'
    )


def _by_class(fit: Fit) -> Array:
    """The parameters of each class's score. That of a class without rows is always -inf."""
    data = fit.design.data
    class_var = data.domain.require_discrete_class()
    parameters = np.zeros((len(class_var.values), fit.design.width))
    parameters[:, 0] = -np.inf
    parameters[np.flatnonzero(np.bincount(data.stored(class_var)))] = fit.basis.T @ fit.parameters
    return parameters


def _spread(fit: Fit, ridge: float, most: int) -> Spread | str:
    """What the errors follow from, or why there are none."""
    if fit.parameters.size > most:
        return (
            f"the model has {fit.parameters.size:,} parameters. They are computed for up to "
            f"{MOST_ERRORS_UNASKED}, or {MOST_ERRORS:,} with ridge=0"
        )
    hessian, penalty = (
        fit.hessian(fit.design.shares),
        np.tile(ridge * fit.design.is_slope, len(fit.parameters)),
    )
    lower = np.linalg.cholesky(hessian + np.diag(penalty + 1e-12 * hessian.diagonal() + 1e-30))
    root = np.linalg.inv(lower).T.reshape(*fit.parameters.shape, fit.parameters.size)

    def by_row(rows: Array) -> tuple[Array, Array]:
        p, y = fit.p.T[rows], fit.y.T[rows]
        roots = np.sqrt(np.maximum(p, 1e-16))
        return roots[:, :, None] * (np.eye(len(fit.p)) - p[:, None]), (y - p) / roots

    return np.tensordot(fit.basis.T, root, 1), 1 / fit.design.effective_rows, np.inf, by_row


@register("logistic")
class LogRegClassifier(LinearClassifier):
    """`coefficients` and `standard_errors` are for the log-odds of each class against the first."""

    def _predict(self, data: Table) -> Prediction:
        return Prediction(logs=self._predictor(data))

    def _grids(self) -> list[Grid]:
        class_var = self.domain.require_discrete_class()
        first = class_var.values[np.isfinite(self._predictor.offsets).argmax()]
        title = f"{self.name}: log-odds of {quoted(class_var.name)} against {quoted(first)}"
        return [self.coefficients._beside(self.standard_errors, title)]
