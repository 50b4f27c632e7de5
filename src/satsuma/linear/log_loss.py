"""The loss that logistic regression minimises, and its derivatives."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from satsuma.arrays import Array
from satsuma.linear.curvature import Curvature
from satsuma.linear.dependence import Dependence
from satsuma.linear.design_matrix import Design

# Beyond so many rows times parameters, steps take so long that the last digits are not worth them.
_LARGE = 5e6
# A share of the diagonal, and an amount, that keep the Hessian positive definite in floating point.
_ROUNDING = 1e-12
_TINY = 1e-30


class Fit:
    """The mean log loss of p = softmax(scores), at one value of the parameters.

    `y`, `scores` and `p` are classes by rows, for the classes that have rows. Scores matter only up
    to a shift, so K classes have K - 1 sets of parameters: one for each vector of an orthonormal
    `basis` of the scores that add up to 0. That treats all classes alike, whatever their order.
    """

    def __init__(
        self,
        design: Design,
        dependence: Dependence,
        y: Array,
        basis: Array,
        parameters: Array,
        scores: Array,
    ) -> None:
        self.design = design
        self.dependence = dependence
        self.y = y
        self.basis = basis
        self.parameters = parameters
        self.scores = scores
        shifted = scores - scores.max(axis=0)  # so that exp cannot overflow
        of_true_class = np.einsum("cr,cr->r", shifted, y)
        odds = np.exp(shifted, out=shifted)
        totals = odds.sum(axis=0)
        self.p: Array = np.divide(odds, totals, out=odds)
        self.loss = float(design.shares @ (np.log(totals) - of_true_class))

    @classmethod
    def of_priors(cls, design: Design) -> Fit:
        """The fit without slopes."""
        classes = design.data.stored(design.data.domain.require_class())
        with_rows = np.flatnonzero(np.bincount(classes))
        y = np.equal.outer(with_rows, classes).astype(float)
        # The first singular vector is along the ones, so each of the others adds up to 0.
        basis = np.linalg.svd(np.ones((1, len(y)))).Vh[1:]
        parameters = np.zeros((len(basis), design.width))
        priors = y @ design.shares
        parameters[:, 0] = basis @ np.log(priors)
        scores = np.broadcast_to(basis.T @ parameters[:, :1], y.shape)
        dependence = Dependence.of(design, residuals=y - priors[:, None])
        return cls(design, dependence, y, basis, parameters, scores)

    def moved(self, in_parameters: Array | float, in_scores: Array) -> Fit:
        """The fit after a change of the parameters, and the change of the scores that it brings."""
        parameters = self.parameters + in_parameters
        scores = self.scores + in_scores
        return Fit(self.design, self.dependence, self.y, self.basis, parameters, scores)

    @property
    def is_large(self) -> bool:
        """Whether the fit trades its last digits for time."""
        return self.design.rows * self.parameters.size > _LARGE

    def penalised_loss(self, ridge: float) -> float:
        """The loss plus `ridge` / 2 times the squared slopes."""
        slopes = self.parameters[:, 1:]
        return self.loss + ridge * float(np.vdot(slopes, slopes)) / 2

    @cached_property
    def gradient(self) -> Array:
        """X'W(p - y), for each vector of the basis."""
        return self.design.sums(self.basis @ (self.p - self.y) * self.design.shares)

    def weigh(self, scores: Array) -> Array:
        """W(diag(p) - pp') times scores in the basis. The Hessian is X' times this times X."""
        change = np.dot(self.basis.T, scores)
        change -= np.einsum("cr,cr->r", self.p, change)
        change *= self.p
        return np.asarray(self.basis @ change * self.design.shares)

    def hessian(self) -> Array:
        """The whole Hessian.

        Classes a and b share the block -X'W diag(p[a] p[b]) X. The blocks of a class add up to 0,
        which gives the one on the diagonal.
        """
        classes = len(self.p)
        width = self.design.width
        blocks = np.zeros((classes, classes, width, width))
        for rows in self.design.columns.batches:
            X = self.design.at(rows)
            p = self.p[:, rows]
            for a in range(1, classes):
                rooted = X * np.sqrt(p[a] * p[:a] * self.design.shares[rows])[:, None]
                blocks[a, :a] -= rooted @ rooted.mT
        blocks += blocks.swapaxes(0, 1)
        blocks[np.diag_indices(classes)] = -blocks.sum(axis=1)
        in_basis = np.tensordot(self.basis, np.tensordot(self.basis, blocks, (1, 1)), (1, 1))
        return in_basis.swapaxes(1, 2).reshape(self.parameters.size, self.parameters.size)

    def hessian_root(self) -> Array:
        """The Hessian's Cholesky factor."""
        hessian = self.hessian()
        hessian += np.diag(_ROUNDING * hessian.diagonal() + _TINY)
        return np.asarray(np.linalg.cholesky(hessian))

    def inverse_root(self, hessian_root: Array) -> Array:
        """A square root of the inverse Hessian, as classes by columns of X by coordinates."""
        in_basis = np.linalg.inv(hessian_root).T.reshape(*self.parameters.shape, -1)
        return np.tensordot(self.basis.T, in_basis, 1)

    @cached_property
    def curvature(self) -> Curvature:
        """Roughly the Hessian."""
        return Curvature.at(self.design, self.p, self.basis, self.dependence.independent_rows)
