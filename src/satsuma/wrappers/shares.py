"""The shares in which a mix of several models has the least loss on held-out rows.

For m members and n rows, the shares s are not negative, sum to 1, and minimise

    loss(s) / (the best member's loss) + (2 / n) Σ (s - 1 / m)².

The second term is the *pull* towards equal shares.
"""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Discrete, Table
from satsuma.statistics import evidence

# A member that rules out the true class of one row has a large loss, but not an endless one.
_LEAST_PROBABILITY = 1e-6
# Shares that are fitted to few rows are mostly chance, so they are pulled towards equal ones.
# The pull is that of about two rows, and fades as the table grows.
_PULL = 2.0
# The search ends when the loss changes by less than this share of itself.
_TOLERANCE = 1e-14
# A share below this is the search's rounding of 0.
_NEGLIGIBLE = 1e-9


@attrs.frozen(eq=False)
class Loss:
    """The loss of a mix, as a function of the shares."""

    #: Rows by members: the probability of the true class, or the error of a number. Either way, a
    #: mix's outcome is the mean of its members' outcomes, weighted by their shares.
    outcomes: Array
    #: The rows' weights, scaled so that their sum is the effective number of rows.
    weights: Array

    def with_gradient(self, shares: Array) -> tuple[float, Array]:
        """The loss, and how it changes with each share."""
        raise NotImplementedError

    def of_members(self) -> list[float]:
        """The loss of each member alone."""
        return [self.with_gradient(shares)[0] for shares in np.eye(self.outcomes.shape[1])]

    def _mixed(self, shares: Array) -> Array:
        """The outcomes of the mix, as a column."""
        mixed: Array = (self.outcomes * shares).sum(axis=1, keepdims=True)
        return mixed

    def _mean(self, columns: Array) -> Array:
        # Not a matrix product, whose rounding may depend on the number of threads.
        means: Array = np.average(columns, axis=0, weights=self.weights)
        return means


class LogLoss(Loss):
    """An outcome is the probability that was given to the true class."""

    def with_gradient(self, shares: Array) -> tuple[float, Array]:
        mixed = self._mixed(shares)
        loss = -self._mean(np.log(mixed)).item()
        gradient = -self._mean(self.outcomes / mixed)
        return loss, gradient


class RootMeanSquare(Loss):
    """An outcome is an error."""

    def with_gradient(self, shares: Array) -> tuple[float, Array]:
        mixed = self._mixed(shares)
        loss = np.sqrt(self._mean(mixed**2)).item()
        gradient = ratio(self._mean(self.outcomes * mixed), loss)
        return loss, gradient


def loss_for(data: Table, answers: Sequence[Array]) -> Loss | None:
    """The loss of a mix of each member's answers, which are NaN for a row that was not tested.

    It is None if no row was.
    """
    is_discrete = isinstance(data.domain.class_var, Discrete)
    if is_discrete:
        true_class = np.arange(len(data)), data.y.astype(np.intp)
        outcomes = np.column_stack([probabilities[true_class] for probabilities in answers])
    else:
        outcomes = np.column_stack([numbers - data.y for numbers in answers])
    is_tested = ~np.isnan(outcomes).any(axis=1)
    if not is_tested.any():
        return None
    weights = evidence(data[is_tested])
    if is_discrete:
        return LogLoss(np.maximum(outcomes[is_tested], _LEAST_PROBABILITY), weights)
    return RootMeanSquare(outcomes[is_tested], weights)


def best_shares(loss: Loss) -> Array:
    """The shares, not negative and with a sum of 1, that minimise the loss and the pull."""
    from scipy.optimize import minimize

    losses = np.array(loss.of_members())
    members = len(losses)
    # The best member is the yardstick and the start, so that a wild one has no say in either.
    least_loss = losses.min()
    is_best = losses == least_loss
    start: Array = is_best / is_best.sum()
    if least_loss <= 0:
        return start
    pull = _PULL / loss.weights.sum()

    def cost(shares: Array) -> tuple[float, Array]:
        value, gradient = loss.with_gradient(shares)
        from_equal = shares - 1 / members
        penalty = pull * (from_equal @ from_equal)
        penalty_gradient = 2 * pull * from_equal
        return value / least_loss + penalty, gradient / least_loss + penalty_gradient

    found = minimize(
        cost,
        start,
        jac=True,
        method="SLSQP",
        bounds=[(0, 1)] * members,
        constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1, "jac": np.ones_like},
        tol=_TOLERANCE,
    )
    shares: Array = np.where(found.x < _NEGLIGIBLE, 0, found.x)
    shares /= shares.sum()
    return shares
