"""Logistic regression."""

from __future__ import annotations

from functools import partial

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import quoted
from satsuma.errors import DataError
from satsuma.linear.design_matrix import Design
from satsuma.linear.log_loss import Fit
from satsuma.linear.logistic_ridge import MOST_PLAIN_PARAMETERS, choose_ridge
from satsuma.linear.model import LinearClassifier, LinearLearner, against_first
from satsuma.linear.newton import maximum_likelihood, penalised_optimum
from satsuma.linear.separation import firths_adjustments, firths_fit, label_without_a_class
from satsuma.linear.standard_errors import Estimate, NoErrors
from satsuma.protocol import Prediction
from satsuma.tags import register

#: Errors take the whole Hessian, and a penalised model needs another fit for them, perhaps Firth's.
#: With more parameters than this, printing or saving it would take too long.
MOST_ERRORS_OF_PENALISED = 300
# Keeps Pearson's residuals finite.
_LEAST_PROBABILITY = 1e-16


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
            if ridge:  # the search left that fit rough
                fit = _optimum(fit, ridge)
        else:
            ridge = float(self.ridge)
            fit = _optimum(fit, ridge)
        estimator = _why_no_errors(fit, ridge) or _unpenalised  # a reason, or else the function
        return self._model(LogRegClassifier, data, screened, ridge, _by_class(fit), estimator)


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
        'be infinite. Use ridge="auto", or a larger ridge. Those give intervals too, by '
        "Firth's fit."
    )


def _by_class(fit: Fit) -> Array:
    """The parameters of each class's score. That of a class without rows is always -inf."""
    data = fit.design.data
    class_var = data.domain.require_discrete_class()
    parameters = np.zeros((len(class_var.values), fit.design.width))
    parameters[:, 0] = -np.inf
    parameters[np.flatnonzero(np.bincount(data.stored(class_var)))] = fit.basis.T @ fit.parameters
    return parameters


def _why_no_errors(fit: Fit, ridge: float) -> str:
    """The reason, if the model itself shows one."""
    if len(fit.y) == 1:
        return "all rows have one class"
    if fit.parameters.size > (MOST_ERRORS_OF_PENALISED if ridge else MOST_PLAIN_PARAMETERS):
        return (
            f"the model has {fit.parameters.size:,} parameters. The limit is "
            f"{MOST_ERRORS_OF_PENALISED} with a ridge, and {MOST_PLAIN_PARAMETERS:,} without. "
            "Select some features"
        )
    return ""


def _unpenalised(design: Design) -> Estimate:
    """Maximum likelihood for the standard errors; or Firth's fit, if the classes are separated."""
    if design.rows <= design.width:
        raise NoErrors("the unpenalised fit uses up all of the rows")
    start = Fit.of_priors(design)
    plain = None if label_without_a_class(start) else maximum_likelihood(start)
    fit = firths_fit(start) if plain is None else plain
    if fit is None:
        raise NoErrors("the classes are separated, and Firth's fit does not converge")
    hessian_root = fit.hessian_root()
    residuals = fit.y - fit.p
    if plain is None:
        residuals += firths_adjustments(fit, hessian_root)
    return Estimate(
        parameters=against_first(fit.basis.T @ fit.parameters),
        root=against_first(fit.inverse_root(hessian_root)),
        scale=1 / design.effective_rows,
        freedom=np.inf,
        by_row=partial(_parts_of_rows, fit, residuals),
        is_firths=plain is None,
    )


def _parts_of_rows(fit: Fit, residuals: Array, rows: Array) -> tuple[Array, Array]:
    """For each row, a square root of diag(p) - pp' for the log-odds, and Pearson's residuals."""
    p = fit.p.T[rows]
    roots = np.sqrt(np.maximum(p, _LEAST_PROBABILITY))
    of_scores = roots[:, :, None] * (np.eye(len(fit.p)) - p[:, None])
    return of_scores[:, :, 1:], residuals.T[rows] / roots


@register("logistic")
class LogRegClassifier(LinearClassifier):
    """`coefficients` and `standard_errors` are for the log-odds of each class against the first."""

    def _predict(self, data: Table) -> Prediction:
        return Prediction(logs=self._predictor(data))

    def _title(self) -> str:
        class_var = self.domain.require_discrete_class()
        first, *others = class_var.labels(np.flatnonzero(np.isfinite(self._predictor.offsets)))
        name = quoted(class_var.name)
        if not others:
            return f"{self.name}: {name} is always {quoted(first)}"
        raised = quoted(others[0]) if len(others) == 1 else "each class"
        return f"{self.name}: log-odds of {raised} against {quoted(first)}, for {name}"
