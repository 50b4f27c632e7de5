"""Separated classes, for which logistic regression has no plain fit, and Firth's fit in its place.

Firth (1993) adds half the log-determinant of the Hessian to the log-likelihood. That removes most
of the bias of maximum likelihood, and is always finite (Heinze and Schemper, 2002). In a table of
counts it adds a half to every cell.
"""

import numpy as np

from satsuma.arrays import Array
from satsuma.linear.columns import batches
from satsuma.linear.log_loss import Fit
from satsuma.linear.newton import rough_optimum

# The fit ends within about so many standard errors of the optimum.
_TOLERANCE = 1e-5
_TOLERANCE_IF_LARGE = 1e-2
# The errors change as the fit moves, so the search starts afresh after some steps.
_STEPS_IN_A_ROUND = 15
_MOST_ROUNDS = 40


def label_without_a_class(fit: Fit) -> str:
    """The usual cause of separation in words, if it holds. It is found without any fitting."""
    columns = fit.design.columns
    numbering = columns.numbering
    if not len(columns.slots):
        return ""
    counts = np.zeros((numbering.total, len(fit.y)))
    counts[columns.slots] = (fit.y @ columns.indicators).T
    # A base label has the rows that its feature's other labels leave.
    left_over = fit.y.sum(axis=1) - np.add.reduceat(counts, numbering.starts)
    counts[columns.bases] = left_over[numbering.features_at(columns.bases)]
    is_empty = (counts.T == 0) & (columns.survey.counts > 0)
    if not is_empty.any():
        return ""
    of_class, slot = np.argwhere(is_empty)[0]
    data = columns.data
    at = int(numbering.features_at(slot))
    feature = data.domain.discrete_features[at]
    label = ("?", *feature.values)[slot - numbering.starts[at]]
    missing = data[int(fit.y[of_class].argmax())][data.domain.require_class()]
    return f"no row with {feature.name}={label} has the class '{missing}'"


def firths_fit(start: Fit) -> Fit | None:
    """The fit with the least `_firths_loss`; None if the search does not converge."""
    fit = rough_optimum(start, 1 / start.design.effective_rows)  # a slight ridge gets near quickly
    tolerance = _TOLERANCE_IF_LARGE if start.is_large else _TOLERANCE
    for _ in range(_MOST_ROUNDS):
        fit, distance = _improved(fit, tolerance)
        if distance <= tolerance:
            return fit
    return None


def _improved(fit: Fit, tolerance: float) -> tuple[Fit, float]:
    """The fit after a round of L-BFGS, and roughly its distance from the optimum.

    The round works in units of the fit's standard errors, in which the loss is nearly a round bowl.
    """
    from scipy.optimize import minimize

    rows = fit.design.effective_rows
    to_parameters = np.linalg.inv(fit.hessian_root()).T / np.sqrt(rows)

    def moved(x: Array) -> Fit:
        change = (to_parameters @ x).reshape(fit.parameters.shape)
        return fit.moved(change, fit.basis.T @ fit.design.scores(change))

    def total_loss(x: Array) -> tuple[float, Array]:
        loss, gradient = _firths_loss(moved(x))
        return rows * loss, rows * gradient.ravel() @ to_parameters

    options = {"maxiter": _STEPS_IN_A_ROUND, "gtol": tolerance, "ftol": 0}
    start = np.zeros(fit.parameters.size)
    found = minimize(total_loss, start, method="L-BFGS-B", jac=True, options=options)
    return moved(found.x), float(abs(found.jac).max())


def _firths_loss(fit: Fit) -> tuple[float, Array]:
    """The mean log loss less half the Hessian's log-determinant for each row; and its gradient."""
    design = fit.design
    root = fit.hessian_root()
    loss = fit.loss - np.log(root.diagonal()).sum() / design.effective_rows
    adjustments = fit.basis @ firths_adjustments(fit, root)
    return loss, fit.gradient - design.sums(adjustments * design.shares)


def firths_adjustments(fit: Fit, hessian_root: Array) -> Array:
    """What Firth's equations add to each row's residuals y - p, as classes by rows."""
    design = fit.design
    inverse_root = fit.inverse_root(hessian_root)
    # The variance of each class's score, measured from the scores' mean under the row's p.
    variances = np.empty_like(fit.p)
    for rows in batches(len(design.data), len(fit.p) * fit.parameters.size):
        scores = design.at(rows).T @ inverse_root
        scores -= np.einsum("cr,crs->rs", fit.p[:, rows], scores)
        variances[:, rows] = np.vecdot(scores, scores) / design.effective_rows
    leverages = np.einsum("cr,cr->r", fit.p, variances)
    return np.asarray(fit.p * (variances - leverages) / 2)
