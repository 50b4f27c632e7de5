"""Logistic regression."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.display import Grid, quoted
from satsuma.errors import DataError
from satsuma.linear.curvature import Curvature
from satsuma.linear.design_matrix import Design
from satsuma.linear.model import CLEARLY, LinearClassifier, LinearLearner
from satsuma.linear.standard_errors import Spread
from satsuma.protocol import Prediction
from satsuma.tags import register

#: The most parameters that get errors, which need the whole Hessian: with ridge=0, and otherwise.
MOST_ERRORS, MOST_ERRORS_UNASKED = 5000, 300
# A step to the next ridge must save this share of the loss, or it may be chasing noise.
# A loss below a fifth of the priors' counts as that fifth: there is little left to save.
_WORTH_A_STEP = 0.005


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
        start = Fit.of_priors(self._design(data))
        if len(start.y) == 1:
            fit, ridge = start, 0.0 if self.ridge == "auto" else float(self.ridge)
        elif self.ridge == "auto":
            fit, ridge = _best_fit(start, lambda: self._design(data, may_fence=False))
        else:
            fit, ridge = _converged(start, self.ridge), float(self.ridge)
        class_var = data.domain.require_discrete_class()
        present = np.flatnonzero(np.bincount(data.stored(class_var)))
        parameters = np.zeros((len(class_var.values), fit.theta.shape[1]))
        parameters[:, 0], parameters[present] = -np.inf, fit.basis.T @ fit.theta
        spread = partial(fit.spread, ridge, MOST_ERRORS if self.ridge == 0 else MOST_ERRORS_UNASKED)
        return self._model(LogRegClassifier, data.domain, fit.design, ridge, parameters, spread)


class Fit:
    """The mean log loss of p = softmax(X theta), and its derivatives, at one `theta`.

    `y`, `scores` and `p` are classes by rows. Scores matter only up to a shift, so `theta` has a
    line for each vector of an orthonormal `basis` of those that add up to 0. That treats all
    classes alike, whatever their order.
    """

    def __init__(self, design: Design, y: Array, basis: Array, theta: Array, scores: Array) -> None:
        self.design, self.y, self.basis, self.theta, self.scores = design, y, basis, theta, scores
        self.p = scores - scores.max(axis=0)
        of_true_class = np.einsum("cr,cr->r", self.p, y)
        totals = np.exp(self.p, out=self.p).sum(axis=0)
        self.p /= totals
        self.loss = float(design.shares @ (np.log(totals) - of_true_class))

    @classmethod
    def of_priors(cls, design: Design) -> Fit:
        """The fit without slopes."""
        classes = design.data.stored(design.data.domain.require_class())
        y = np.equal.outer(np.flatnonzero(np.bincount(classes)), classes).astype(float)
        basis = np.linalg.svd(np.ones((1, len(y))))[2][1:]
        theta = np.zeros((len(basis), len(design.variances)))
        theta[:, 0] = basis @ np.log(y @ design.shares)
        return cls(design, y, basis, theta, np.broadcast_to(basis.T @ theta[:, :1], y.shape))

    @property
    def is_large(self) -> bool:
        """Whether steps take so long that the last digits are not worth them."""
        return len(self.design.data) * self.theta.size > 5e6

    @cached_property
    def gradient(self) -> Array:
        """X'W(p - y)."""
        return self.design.sums(self.basis @ (self.p - self.y) * self.design.shares)

    def weigh(self, scores: Array) -> Array:
        """W(diag(p) - pp') times scores in the basis. The Hessian is X' times this times X."""
        change = np.dot(self.basis.T, scores)
        change -= np.einsum("cr,cr->r", self.p, change)
        change *= self.p
        return np.asarray(self.basis @ change * self.design.shares)

    def hessian(self) -> Array:
        """The whole Hessian. Classes a and b share the block -X'W diag(p[a] p[b]) X."""
        classes, width = len(self.p), self.theta.shape[1]
        blocks = np.zeros((classes, classes, width, width))
        for rows in self.design.runs:
            lines, p = self.design.lines_at(rows), self.p[:, rows]
            for a in range(1, classes):
                rooted = lines * np.sqrt(p[a] * p[:a] * self.design.shares[rows])[:, None]
                blocks[a, :a] -= rooted @ rooted.mT
        blocks += blocks.swapaxes(0, 1)
        blocks[np.diag_indices(classes)] = -blocks.sum(axis=1)
        turned = np.tensordot(self.basis, np.tensordot(self.basis, blocks, (1, 1)), (1, 1))
        return turned.swapaxes(1, 2).reshape(self.theta.size, self.theta.size)

    @cached_property
    def curvature(self) -> Curvature:
        """Roughly the Hessian."""
        return Curvature(self.design, self.p, self.basis)

    def step(self, ridge: float, curvature: Curvature, tolerance: float) -> tuple[Fit, float]:
        """A step of Newton's method, and twice the gain that it promised."""
        penalty = ridge * self.design.penalised
        gradient = self.gradient + penalty * self.theta
        roughly = partial(curvature.solve, ridge=ridge)
        step, change = self.design.solve(self.weigh, ridge, roughly, -gradient, tolerance)
        gain, change = float(-np.vdot(gradient, step)), np.dot(self.basis.T, change)

        def cost(fit: Fit) -> float:
            return fit.loss + float(np.vdot(penalty * fit.theta, fit.theta)) / 2

        for length in 0.5 ** np.arange(60):
            theta, scores = self.theta + length * step, self.scores + length * change
            fit = Fit(self.design, self.y, self.basis, theta, scores)
            if cost(fit) <= cost(self) - length * gain / 4 + 1e-14:
                break
        return fit, gain

    def converged(self, ridge: float, is_patient: bool = True) -> Fit | None:
        """The optimum, or None. Without patience, a fit near to separation is None as well."""
        fit, curvature, moved, is_still = self, self.curvature, 1.0, False
        for _ in range(200 if is_patient else 15):
            curvature = fit.curvature if moved > 0.3 else curvature
            tolerance = 1e-8 if is_still else 0.1 if moved > 0.3 or self.is_large else 0.01
            before, was_still, (fit, gain) = fit, is_still, fit.step(ridge, curvature, tolerance)
            change = abs(fit.scores - before.scores)
            moved, is_still = change.max(), bool((change < 1e-4 * (1 + abs(fit.scores))).all())
            if not ridge and gain <= 0 and before is not self and not was_still:
                return None  # the curvature has vanished in rounding
            if self.is_large and moved < 0.5 and gain * self.design.amount < fit.theta.size / 100:
                return fit  # the step was about a tenth of each standard error
            # A rough step can miss a way to infinity, so the plain fit ends with an exact one.
            if is_still and gain < 1e-6 and (ridge or was_still):
                return fit
            if not is_patient and moved > 0.9 and gain * self.design.amount < 0.3:
                return None
            if gain < 1e-14 and not is_still:  # on the way to infinity, but for a ridge
                return fit if ridge else None
        return None

    def nearly_converged(self, ridge: float) -> Fit:
        """Near enough to the optimum to judge the ridge."""
        fit = anchor = self
        for _ in range(20):
            anchor = fit if fit.loss < anchor.loss / 2 else anchor  # its curvature is out of date
            fit, gain = fit.step(ridge, anchor.curvature, 0.3)
            if gain < 0.01 * fit.loss:
                break
        return fit

    def loss_on_new_rows(self, ridge: float, amount: float) -> float:
        """Leave-one-out, by one step of Newton's method for each row."""
        reach = self.curvature.reach(ridge) * (self.design.shares * self.design.amount / amount)
        left = np.maximum(1 - (reach * self.curvature.doubt).max(axis=0), 0.01)
        to_blocks = self.curvature.directions
        scores = self.scores + to_blocks.T @ (reach / left * (to_blocks @ (self.p - self.y)))
        return Fit(self.design, self.y, self.basis, self.theta, scores).loss

    def spread(self, ridge: float, most: int) -> Spread | str:
        """What the errors follow from, or why there are none."""
        if self.theta.size > most:
            return (
                f"the model has {self.theta.size:,} parameters. They are computed for up to "
                f"{MOST_ERRORS_UNASKED}, or {MOST_ERRORS:,} with ridge=0"
            )
        hessian, penalty = self.hessian(), np.tile(ridge * self.design.penalised, len(self.theta))
        lower = np.linalg.cholesky(hessian + np.diag(penalty + 1e-12 * hessian.diagonal() + 1e-30))
        root = np.linalg.inv(lower).T.reshape(*self.theta.shape, self.theta.size)

        def by_row(rows: Array) -> tuple[Array, Array]:
            p, y = self.p.T[rows], self.y.T[rows]
            roots = np.sqrt(np.maximum(p, 1e-16))
            return roots[:, :, None] * (np.eye(len(self.p)) - p[:, None]), (y - p) / roots

        return np.tensordot(self.basis.T, root, 1), 1 / self.design.amount, np.inf, by_row


def _best_fit(start: Fit, unfenced: Callable[[], Design]) -> tuple[Fit, float]:
    """The plain fit and 0, unless a ridge on the way from `start` is clearly better."""
    design, size = start.design, start.theta.size
    amount = design.amount / _design_effect(design, start.y - start.p)
    may_be_plain = size <= MOST_ERRORS and not _label_without_a_class(start)
    if may_be_plain and design.needs_no_search(amount / size):
        plain = start.converged(0, is_patient=False)
        if plain and size / amount < (CLEARLY - 1) * plain.loss:  # more than any ridge can save
            return plain, 0.0
    fit, ridge, loss = _best_ridge(start, amount)
    forecast = fit.loss + fit.curvature.forecasts(fit.theta, fit.gradient, np.zeros(1), amount)[0]
    if may_be_plain and forecast <= 1.01 * CLEARLY * loss:
        plain = (Fit.of_priors(unfenced()) if design.fences else fit).converged(0, is_patient=False)
        if plain and plain.loss_on_new_rows(0, amount) <= CLEARLY * loss:
            return plain, 0.0
    return _converged(fit, ridge), ridge


def _design_effect(design: Design, residuals: Array) -> float:
    """How many rows of a group are worth one independent row: Moulton's factor."""
    if design.groups is None or len(design.variances) == 1:
        return 1.0
    members = design.by_group(design.shares)
    others = design.amount * (members.sum(axis=1) ** 2).sum() - 1
    parts = (members[at : at + 2048] for at in range(0, members.shape[0], 2048))
    between_x = sum((design.sums(part)[:, 1:] ** 2).sum() for part in parts)
    # Each is the number of `others` in a group times a correlation within groups.
    alike_x = design.amount * between_x / design.variances[1:].sum() - 1
    alike_y = ((members @ residuals.T) ** 2).sum() / ((residuals * design.shares) ** 2).sum() - 1
    if min(others, alike_x, alike_y) <= 1e-9:
        return 1.0
    return float(1 + alike_y * min(1, alike_x / others))


def _best_ridge(start: Fit, amount: float) -> tuple[Fit, float, float]:
    """Walk from the most promising ridge while that pays. Gives a rough fit, ridge and loss."""
    ridges = start.design.ridges()[:: 2 if start.is_large else 1]
    forecasts = start.curvature.forecasts(start.theta, start.gradient, ridges, amount)
    first = at = int((forecasts <= forecasts.min() + 1e-6 * start.loss).argmax())
    fit = start.nearly_converged(ridges[at])
    loss = fit.loss_on_new_rows(ridges[at], amount)
    for way in (1, -1):
        while 0 <= at + way < len(ridges) and (way == 1 or at <= first):
            other = fit.nearly_converged(ridges[at + way])
            other_loss = other.loss_on_new_rows(ridges[at + way], amount)
            if loss - other_loss < _WORTH_A_STEP * max(loss, start.loss / 5):
                break
            fit, loss, at = other, other_loss, at + way
    return fit, float(ridges[at]), loss


def _converged(start: Fit, ridge: float) -> Fit:
    """The optimum, or an error that says why there is none."""
    cause = "" if ridge else _label_without_a_class(start)
    if not cause and (fit := start.converged(ridge)):
        return fit
    cause = cause or "the features separate some rows of a class from the rest, or a value is wild"
    raise DataError(
        f"Logistic regression has no fit with ridge={ridge:g}: {cause}, so a coefficient would "
        'be infinite. Use ridge="auto", or a larger ridge.'
    )


def _label_without_a_class(fit: Fit) -> str:
    """The usual reason why there is no plain fit, if it holds."""
    design, domain = fit.design, fit.design.data.domain
    if not len(design.slots) or (counts := fit.y @ design.indicators).all():
        return ""
    line, column = np.argwhere(counts == 0)[0]
    at = design.features_at(design.slots)[column]
    feature = domain.discrete_features[at]
    label = ("?", *feature.values)[design.slots[column] - design.numbering.starts[at]]
    missing = design.data[int(fit.y[line].argmax())][domain.require_class()]
    return f"no row with {feature.name}={label} has the class '{missing}'"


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
