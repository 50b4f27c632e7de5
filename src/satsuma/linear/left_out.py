"""An estimate of logistic regression's loss on new rows, which takes no further fits.

Each row's scores are moved by one Newton step without that row (Pregibon, 1981), or without its
group. For a row, that is its own pull on its scores, undone, and divided by 1 - its leverage.
"""

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.linear.design_matrix import Design
from satsuma.linear.log_loss import Fit

# One Newton step cannot follow a greater leverage, so this is taken as the most.
_MOST_LEVERAGE = 0.99
# A group's step is solved for to this share of its gradient, or for so many rounds.
_TOLERANCE = 0.01
_MOST_ROUNDS = 30
# Keeps the step finite for a group that alone determines a coefficient.
_MARGIN = 1e-6


def loss_on_new_rows(fit: Fit, ridge: float) -> float:
    """The mean log loss of rows that the fit with this ridge has not seen."""
    curvature = fit.curvature
    gradients = curvature.directions @ (fit.p - fit.y)
    sensitivities = curvature.sensitivities(ridge) * fit.dependence.shares
    remainders = 1 - np.minimum(sensitivities * curvature.variances, _MOST_LEVERAGE)
    if curvature.eigenvectors is not None and fit.design.group_count > 1:
        blocks = zip(curvature.whitened(ridge), gradients, curvature.variances)
        pulls = remainders * [_moves_without_groups(fit.design, *block) for block in blocks]
    else:
        pulls = sensitivities * gradients
    # The blocks ignore that the classes share the row, so its greatest leverage holds for all.
    moves = pulls / remainders.min(axis=0)
    return fit.moved(0, curvature.directions.T @ moves).loss


def _moves_without_groups(design: Design, z: Array, gradients: Array, variances: Array) -> Array:
    """How far each row's score moves without its group. `z` is X where the Hessian is I.

    The step solves (I - the group's part of the Hessian) step = the group's gradient. That is done
    by conjugate gradients for all groups at once, which takes one round if they are copies.
    """
    rows = np.ascontiguousarray(z.T)
    residuals = design.by_group(design.shares * gradients) @ rows
    directions = residuals.copy()
    sizes = np.vecdot(residuals, residuals)
    target_sizes = _TOLERANCE**2 * sizes
    moves = np.zeros(len(rows))
    for _ in range(_MOST_ROUNDS):
        scores = np.vecdot(directions[design.units], rows)
        own_parts = design.by_group(design.shares * variances * scores) @ rows
        images = (1 + _MARGIN) * directions - own_parts
        step_sizes = ratio(sizes, np.vecdot(directions, images)) * (sizes > target_sizes)
        moves += step_sizes[design.units] * scores
        residuals -= step_sizes[:, None] * images
        new_sizes = np.vecdot(residuals, residuals)
        if (new_sizes <= target_sizes).all():
            break
        directions = residuals + ratio(new_sizes, sizes)[:, None] * directions
        sizes = new_sizes
    return moves
