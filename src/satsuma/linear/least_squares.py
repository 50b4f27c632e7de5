"""Least squares with a ridge, and its loss on rows that are left out."""

from functools import cache

import numpy as np

from satsuma.arrays import Array
from satsuma.linear.design_matrix import Design
from satsuma.linear.predictor import Predictor
from satsuma.linear.standard_errors import Spread

_GROUP_FOLDS = 10
# How exactly the equations are solved where they are not diagonal.
_TOLERANCE = 1e-9
# A row whose leverage is this near to 1 cannot be predicted without itself.
_ROUNDING = 1e-9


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
        design = self.design
        if design.groups is None or not design.groups.any():
            return self._leaving_one_out(ridges)
        losses = np.zeros(len(ridges))
        folds = design.groups % _GROUP_FOLDS
        for fold in range(folds.max() + 1):
            is_tested = folds == fold
            rest = LeastSquares(Design.of(design.data[~is_tested]))
            predictor = Predictor.bare(rest.design, rest.parameters(ridges))
            test = design.data[is_tested]
            residuals = (test.y - rest.mean)[:, None] - predictor(test)
            losses += design.shares[is_tested] @ residuals**2
        return losses

    def _leaving_one_out(self, ridges: Array) -> Array:
        """A row's residual without it is its residual / (1 - its leverage) (Allen, 1974)."""
        design = self.design
        of_rotated, of_unrotated = np.hsplit(self.parameters(ridges), [design.rotated_width])
        inverses = 1 / self._diagonals(ridges)[:, : design.rotated_width]
        losses = np.zeros(len(ridges))
        for rows in design.columns.batches:
            X = design.at(rows)
            shares = design.shares[rows]
            residuals = self.y[rows] - of_rotated @ X
            remainders = 1 - inverses @ X**2 * shares  # 1 - the leverage
            growth = 1 / np.maximum(remainders, _ROUNDING)
            if design.columns.unrotated:
                residuals -= self._unrotated_scores(rows, of_unrotated)
                growth += self._unrotated_growth(rows, ridges)
            # Where rounding leaves no estimate, the mean stands in for the model.
            left_out = np.where(remainders > _ROUNDING, residuals * growth, self.y[rows])
            losses += left_out**2 @ shares
        return losses

    def _unrotated_scores(self, rows: slice, slopes: Array) -> Array:
        """What the indicators that are not rotated add to the scores, as ridges by rows."""
        columns = self.design.columns
        indicators = columns.indicators[rows, -columns.unrotated :]
        centring = slopes @ columns.label_shares[-columns.unrotated :]
        return np.asarray((indicators @ slopes.T - centring).T)

    def _unrotated_growth(self, rows: slice, ridges: Array) -> Array:
        """What those add to 1 / (1 - leverage), each as if it were the only column."""
        columns = self.design.columns
        shares = columns.shares[rows]
        labels = columns.indicators[rows, -columns.unrotated :].indices.reshape(len(shares), -1)
        growth = np.zeros((len(ridges), len(shares)))
        for label_shares in columns.label_shares[-columns.unrotated :][labels.T]:
            growth += shares / (abs(label_shares - shares) + ridges[:, None])
        return growth

    def spread(self, b: Array, ridge: float) -> Spread | str:
        """What the errors of the solution `b` follow from, or why it has none."""
        design = self.design
        inverse = 1 / (design.diagonal + ridge * design.is_slope)
        count = max(
            design.effective_rows, len(design.data)
        )  # a frequency table stands for more rows
        freedom = float(count - design.diagonal @ inverse)
        if freedom < 1e-6:
            return "the fit uses up all of the rows"
        residuals = cache(lambda: self.y - design.scores(b[None])[0])
        variance = design.shares @ self.y**2
        loss = variance - b @ (2 * self.xy - design.diagonal * b)
        if loss < 1e-6 * variance:  # the difference has lost its digits
            loss = design.shares @ residuals() ** 2
        root, noise = (
            np.diag(np.sqrt(inverse))[None],
            loss / freedom * count / design.effective_rows,
        )
        return root, noise, freedom, lambda at: (np.ones((len(at), 1, 1)), residuals()[at, None])


def _products_with_class(design: Design, y: Array) -> Array:
    if design.axes.with_class is None or design.columns.unrotated:
        return np.asarray(design.sums(y[None] * design.shares)[0])
    return np.append(0, design.axes.with_class)
