"""A stand-in for the Hessian of logistic regression, which can be inverted for any ridge."""

import numpy as np

from satsuma.arrays import Array
from satsuma.linear.design_matrix import Design

# Multiplications that exact blocks may take. They tell most where there are few rows to an axis.
_CHEAP, _AFFORDABLE = 2e7, 2e9
_FEW_ROWS_EACH = 30


class Curvature:
    """The Hessian as blocks X'W diag(doubt) X, with nothing between them.

    Each block is for one direction in the space of classes, and a row's `doubt` is the variance
    of its class in that direction: p (1 - p) for a single class. Two classes have one block,
    which is exact. In a large table all rows get the mean doubt, so that blocks are diagonal.
    """

    def __init__(self, design: Design, p: Array, basis: Array) -> None:
        self.design, turned = design, design.axes.shape[1]
        work = len(basis) * turned**2 * (len(design.data) + 10 * turned)
        has_few_rows = len(design.data) <= _FEW_ROWS_EACH * turned
        is_exact = not design.loose and work < (_AFFORDABLE if has_few_rows else _CHEAP)
        is_exact = is_exact and np.ptp(p, axis=1).any()  # or the diagonal is exact as well
        if len(p) > 2 and (is_exact or design.loose):
            directions = np.eye(len(p))
        else:  # those that are uncorrelated on average
            between = np.diag(p @ design.shares) - p * design.shares @ p.T
            directions = np.linalg.eigh(basis @ between @ basis.T)[1].T @ basis
        self.directions: Array = directions
        #: Turns lines in the basis into a line for each block.
        self.mix = directions @ basis.T
        #: The share of the blocks that counts, since scores add up to 0.
        self.free = len(basis) / len(directions)
        self.doubt = np.maximum(directions**2 @ p - (directions @ p) ** 2, 1e-30) / self.free
        weights = self.doubt * design.shares
        self.totals = weights.sum(axis=1, keepdims=True)
        #: The blocks' eigenvalues, and their eigenvectors unless they are diagonal.
        self.values = self.totals * design.variances[1:]
        self.axes: Array | None = None
        #: The intercept is eliminated by centring the columns under the weights.
        self.means = np.zeros_like(self.values)
        if is_exact or design.loose:
            self.means = design.sums(weights)[:, 1:] / self.totals
            # A loose indicator's own weight is its centred sum, with the centring undone.
            own = self.values[:, turned:] + self.means[:, turned:] * self.totals
            self.values[:, turned:] = np.maximum(own, 1e-30)
        if is_exact:
            rooted = (self._centred(at) * np.sqrt(line) for at, line in enumerate(weights))
            values, self.axes = np.linalg.eigh([lines @ lines.T for lines in rooted])
            self.values = np.maximum(values, 1e-16 * self.values)

    def _centred(self, block: int) -> Array:
        return np.asarray(self.design.lines[1:] - self.means[block, :, None])

    def along_axes(self, gradient: Array) -> Array:
        """A gradient for each block, less its intercept's part, on the block's axes."""
        gradient = self.mix @ gradient
        slopes: Array = gradient[:, 1:] - self.means * gradient[:, :1]
        return slopes if self.axes is None else (slopes[:, None] @ self.axes)[:, 0]

    def solve(self, gradient: Array, ridge: float) -> Array:
        """Roughly the inverse Hessian times a gradient."""
        slopes = self.along_axes(gradient) / (self.values + ridge)
        if self.axes is not None:
            slopes = (self.axes @ slopes[:, :, None])[:, :, 0]
        intercepts = self.mix @ gradient[:, 0] / self.totals[:, 0] - np.vecdot(self.means, slopes)
        return np.asarray(self.mix.T @ np.concatenate([intercepts[:, None], slopes], axis=1))

    def reach(self, ridge: float) -> Array:
        """x' inverse(block) x for each block and row: how far a row's gradient moves its score."""
        inverses = 1 / (self.values + ridge)
        if self.axes is None:
            return np.asarray(1 / self.totals + (inverses @ self.design.variances[1:])[:, None])
        squares = ((axes.T @ self._centred(at)) ** 2 for at, axes in enumerate(self.axes))
        return np.asarray(1 / self.totals + list(map(np.matmul, inverses, squares)))

    def forecasts(self, theta: Array, gradient: Array, ridges: Array, amount: float) -> Array:
        """For each ridge, roughly the loss on new rows less the loss at `theta`.

        It takes the loss to be quadratic, and adds parameters / rows, as Akaike does.
        """
        slopes, gradient = self.along_axes(theta * self.design.penalised), self.along_axes(gradient)
        values, ridges = self.values, ridges[:, None, None]
        step = -(gradient + ridges * slopes) / (values + ridges)
        used = self.free * values / (values + ridges)
        changes = gradient * step + values * step**2 / 2 + used / amount
        return np.asarray(changes.sum(axis=(1, 2)))
