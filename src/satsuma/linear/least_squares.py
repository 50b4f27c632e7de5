"""Least squares with a ridge, and its loss on rows that are left out."""

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.evaluation import make_splits
from satsuma.linear.design_matrix import Design
from satsuma.linear.predictor import Predictor

_GROUP_FOLDS = 10
# How exactly the equations are solved where they are not diagonal.
_TOLERANCE = 1e-9
# A row whose leverage is this near to 1 cannot be predicted without itself.
_ROUNDING = 1e-9
# A loss below this share of the variance has lost its digits in the subtraction from that.
_LOST_DIGITS = 1e-6


class LeastSquares:
    """The normal equations (X'WX + ridge) b = X'Wy, with `y` measured from its `mean`."""

    def __init__(self, design: Design) -> None:
        y = design.data.y
        self.design = design
        # Measured from one of its own values, a constant class is exactly 0.
        self.mean = y[0] + design.shares @ (y - y[0])
        self.y = y - self.mean
        #: X'Wy.
        self.xy = _products_with_class(design, self.y)

    def parameters(self, ridges: Array) -> Array:
        """A set of parameters for each ridge."""
        if self.design.columns.unrotated:
            return np.vstack([self._by_conjugate_gradients(ridge) for ridge in ridges])
        return np.asarray(self.xy / self._diagonals(ridges))

    def _diagonals(self, ridges: Array) -> Array:
        return np.asarray(self.design.diagonal + ridges[:, None] * self.design.is_slope)

    def _by_conjugate_gradients(self, ridge: float) -> Array:
        diagonal = self._diagonals(np.array([ridge]))
        parameters, _ = self.design.solve(
            weigh=lambda scores: scores * self.design.shares,
            ridge=ridge,
            b=self.xy[None],
            precondition=lambda b: b / diagonal,
            tolerance=_TOLERANCE,
        )
        return parameters

    def losses_on_new_rows(self, ridges: Array) -> Array:
        """For each ridge, the mean squared error on rows or groups that are left out."""
        if self.design.group_count < 2:
            return self._leaving_one_out(ridges)
        return self._leaving_groups_out(ridges)

    def _leaving_groups_out(self, ridges: Array) -> Array:
        """Cross-validation, with one fit in each fold for all of the ridges."""
        data = self.design.data
        splits = make_splits(data.reweighted(self.design.shares), _folds_of_groups(data))
        losses = np.zeros(len(ridges))
        for fold in range(len(splits)):
            train, test = splits.tables(fold)
            rest = LeastSquares(Design.of(train))
            predictor = Predictor.bare(rest.design, rest.parameters(ridges))
            residuals = (test.y - rest.mean)[:, None] - predictor(test)
            losses += test.weights @ residuals**2
        return losses

    def _leaving_one_out(self, ridges: Array) -> Array:
        """A row's residual without it is its residual / (1 - its leverage) (Allen, 1974)."""
        design = self.design
        of_rotated, of_unrotated = np.hsplit(self.parameters(ridges), [design.rotated_width])
        inverses = 1 / self._diagonals(ridges)[:, : design.rotated_width]
        label_shares = design.diagonal[design.rotated_width :]
        losses = np.zeros(len(ridges))
        for rows in design.columns.batches:
            X = design.at(rows)
            shares = design.single_shares[rows]
            residuals = self.y[rows] - of_rotated @ X
            remainders = 1 - inverses @ X**2 * shares  # 1 - the leverage
            growth = 1 / np.maximum(remainders, _ROUNDING)
            if design.columns.unrotated:
                indicators = design.columns.indicators[rows, -design.columns.unrotated :]
                residuals -= (indicators @ of_unrotated.T - of_unrotated @ label_shares).T
                # Each adds to the growth what it would if it were the only column.
                for of_labels in label_shares[indicators.indices].reshape(len(shares), -1).T:
                    growth += shares / (abs(of_labels - shares) + ridges[:, None])
            # Where rounding leaves no estimate, the mean stands in for the model.
            left_out = np.where(remainders > _ROUNDING, residuals * growth, self.y[rows])
            losses += left_out**2 @ design.shares[rows]
        return losses

    def plain_loss(self) -> float:
        """The plain fit's mean squared error on the training rows, where X'WX is diagonal."""
        variance = self.design.shares @ self.y**2
        parameters = self.xy / self.design.diagonal
        loss = variance - parameters @ self.xy
        if loss < _LOST_DIGITS * variance:
            loss = self.design.shares @ self.residuals(parameters) ** 2
        return float(loss)

    def residuals(self, parameters: Array) -> Array:
        """The class less its prediction, for each row."""
        return np.asarray(self.y - self.design.scores(parameters[None])[0])


def _folds_of_groups(data: Table) -> Array:
    """Each row's fold. One row stands for each group, so weights and counts decide nothing."""
    _, first_rows, groups = np.unique(data.sampling_units, return_index=True, return_inverse=True)
    one_of_each = data[first_rows].with_weights(None).with_groups(None)
    folds = make_splits(one_of_each, min(_GROUP_FOLDS, len(one_of_each))).pooled.fold
    return np.asarray(folds)[groups]


def _products_with_class(design: Design, y: Array) -> Array:
    if design.axes.with_class is None or design.columns.unrotated:
        return np.asarray(design.sums(y[None] * design.shares)[0])
    return np.append(0, design.axes.with_class)
