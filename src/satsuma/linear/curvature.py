"""A stand-in for the Hessian of logistic regression, which can be inverted for any ridge.

It is the Hessian's blocks X'W diag(v) X, with nothing between them. Each block is for one direction
in the space of classes, and v is the variance of each row's class in that direction: p (1 - p) for
a single class. Two classes have one block, which is the Hessian itself. In a large table all rows
get the mean variance, so that the blocks are diagonal.
"""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.linear.design_matrix import Design

# The multiplications that exact blocks may take. They are worth more where an axis has few rows.
_CHEAP = 2e7
_AFFORDABLE = 2e9
_FEW_ROWS_EACH = 30
# An eigendecomposition costs about as much as this many rows for each axis.
_ROWS_FOR_EIGENVECTORS = 10
# Floors that keep a block invertible: an absolute one, and one as a share of the diagonal.
_TINY = 1e-30
_ROUNDING = 1e-16


@attrs.frozen(eq=False)
class Curvature:
    """The blocks, by their eigenvalues. The first axis of each array runs over the blocks."""

    design: Design
    #: Each block's direction in the space of classes, and the same in the fit's basis.
    directions: Array
    in_basis: Array
    #: The variance of each row's class, and its weighted sum, as a column.
    variances: Array
    totals: Array
    #: The intercept is eliminated by centring the other columns of X at these means.
    means: Array
    eigenvalues: Array
    #: None if the blocks are diagonal.
    eigenvectors: Array | None

    @classmethod
    def at(cls, design: Design, p: Array, basis: Array, independent_rows: float) -> Curvature:
        """The curvature where the probabilities are `p`, as classes by rows."""
        is_affordable = _can_afford_blocks(design, len(basis), independent_rows)
        # If all rows have the same probabilities, the diagonal is exact already.
        is_exact = is_affordable and np.ptp(p, axis=1).any()
        looks_at_rows = is_exact or design.columns.unrotated > 0
        if len(p) > 2 and looks_at_rows:
            directions = np.eye(len(p))
        else:
            directions = _uncorrelated_directions(design, p, basis)
        variances = np.maximum(directions**2 @ p - (directions @ p) ** 2, _TINY)
        variances /= len(basis) / len(directions)  # see `_free_share`
        weights = variances * design.shares
        totals = weights.sum(axis=1, keepdims=True)
        eigenvalues = totals * design.diagonal[1:]
        means = np.zeros_like(eigenvalues)
        eigenvectors = None
        if looks_at_rows:
            means = design.sums(weights)[:, 1:] / totals
            # An unrotated indicator's own weight is its centred sum, with the centring undone.
            unrotated = slice(design.rotated_width - 1, None)
            own_weights = eigenvalues[:, unrotated] + means[:, unrotated] * totals
            eigenvalues[:, unrotated] = np.maximum(own_weights, _TINY)
        if is_exact:
            rooted = (_centred(design, mean) * np.sqrt(w) for mean, w in zip(means, weights))
            exact, eigenvectors = np.linalg.eigh([matrix @ matrix.T for matrix in rooted])
            eigenvalues = np.maximum(exact, _ROUNDING * eigenvalues)
        in_basis = directions @ basis.T
        return cls(
            design, directions, in_basis, variances, totals, means, eigenvalues, eigenvectors
        )

    @property
    def _free_share(self) -> float:
        """Scores add up to 0, so a block for each of K classes counts only (K - 1) / K times."""
        blocks, free = self.in_basis.shape
        return float(free / blocks)

    def _along_eigenvectors(self, gradient: Array) -> Array:
        """A gradient for each block, less its intercept's part, in the block's eigenvectors."""
        gradient = self.in_basis @ gradient
        slopes: Array = gradient[:, 1:] - self.means * gradient[:, :1]
        if self.eigenvectors is None:
            return slopes
        return np.asarray((slopes[:, None] @ self.eigenvectors)[:, 0])

    def solve(self, gradient: Array, ridge: float) -> Array:
        """Roughly the inverse Hessian times a gradient."""
        slopes = self._along_eigenvectors(gradient) / (self.eigenvalues + ridge)
        if self.eigenvectors is not None:
            slopes = (self.eigenvectors @ slopes[:, :, None])[:, :, 0]
        intercepts = self.in_basis @ gradient[:, 0] / self.totals[:, 0]
        intercepts -= np.vecdot(self.means, slopes)
        return np.asarray(self.in_basis.T @ np.concatenate([intercepts[:, None], slopes], axis=1))

    def whitened(self, ridge: float) -> Iterator[Array]:
        """For each exact block, X in the coordinates in which the penalised block is I."""
        assert self.eigenvectors is not None
        for at, vectors in enumerate(self.eigenvectors):
            of_slopes = vectors.T @ _centred(self.design, self.means[at])
            of_slopes /= np.sqrt(self.eigenvalues[at] + ridge)[:, None]
            of_intercept = np.full(len(self.design.data), 1 / np.sqrt(self.totals[at, 0]))
            yield np.vstack([of_intercept, of_slopes])

    def sensitivities(self, ridge: float) -> Array:
        """x' inverse(block) x for each block and row: how far a row's gradient moves its score.

        With diagonal blocks, all rows get the mean.
        """
        if self.eigenvectors is not None:
            return np.array([np.einsum("pr,pr->r", z, z) for z in self.whitened(ridge)])
        of_slopes = 1 / (self.eigenvalues + ridge) @ self.design.diagonal[1:]
        return np.asarray(1 / self.totals + of_slopes[:, None])

    def forecasts(self, parameters: Array, gradient: Array, ridges: Array, rows: float) -> Array:
        """For each ridge, roughly the loss on new rows less the loss at `parameters`.

        It takes the loss to be quadratic, and adds degrees of freedom / `rows`, as Akaike does.
        """
        slopes = self._along_eigenvectors(parameters * self.design.is_slope)
        gradient = self._along_eigenvectors(gradient)
        ridges = ridges[:, None, None]
        step = -(gradient + ridges * slopes) / (self.eigenvalues + ridges)
        freedom = self._free_share * self.eigenvalues / (self.eigenvalues + ridges)
        changes = gradient * step + self.eigenvalues * step**2 / 2 + freedom / rows
        return np.asarray(changes.sum(axis=(1, 2)))


def _can_afford_blocks(design: Design, blocks: int, independent_rows: float) -> bool:
    if design.columns.unrotated:
        return False
    axes = design.width - 1
    work = blocks * axes**2 * (design.rows + _ROWS_FOR_EIGENVECTORS * axes)
    has_few_rows = round(independent_rows) <= _FEW_ROWS_EACH * axes
    return work < (_AFFORDABLE if has_few_rows else _CHEAP)


def _uncorrelated_directions(design: Design, p: Array, basis: Array) -> Array:
    """The directions in which the classes are uncorrelated, on average over the rows."""
    covariances = np.diag(p @ design.shares) - p * design.shares @ p.T
    _, vectors = np.linalg.eigh(basis @ covariances @ basis.T)
    return np.asarray(vectors.T @ basis)


def _centred(design: Design, means: Array) -> Array:
    return np.asarray(design.whole[1:] - means[:, None])
