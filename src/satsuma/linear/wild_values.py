"""Wild values, such as 999999, which would hide a feature from a linear model.

They are found by Tukey's fences, drawn from the outer deciles instead of the quartiles. Repeating
rows or scaling weights makes no difference to them.
"""

from typing import Literal, NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Continuous, Domain, Table
from satsuma.display import quoted
from satsuma.linear.survey import survey

# No threshold is quite round, so that rounding error does not decide on round data.
# Fences take a sort, so a feature is examined only if one extreme is _LOPSIDED times as far from
# the mean as the other, or _FAR_OUT standard deviations from it.
_LOPSIDED = 2.001
_FAR_OUT = 7.001
# The fences lie _REACH times the width of the middle beyond it. The middle leaves out two tails.
_TAIL = 0.1 - 1e-9
_REACH = 1.5001
# Values are wild if capping divides the standard deviation by _WILD, and multiplies the squared
# correlation with the class by _BETTER.
_WILD = 2.001
_BETTER = 1.001
# They are a code for "not measured" if capping divides the deviation by _CODE, and yet taking them
# as unknown multiplies the squared correlation by _MUCH_BETTER.
_CODE = 10.001
_MUCH_BETTER = 1.5001


class Fence(NamedTuple):
    """The numbers of a feature that are below `low` or above `high` are wild."""

    feature: Continuous
    low: float
    high: float
    treatment: Literal["capped", "unknown"]
    #: The range of the wild values below, and of those above; NaN where there are none.
    tails: Array

    def apply(self, x: Array) -> Array:
        """The feature's numbers without the wild values."""
        if self.treatment == "capped":
            return np.asarray(x.clip(self.low, self.high))
        return np.where((x < self.low) | (x > self.high), np.nan, x)

    def note(self) -> str:
        """What the model prints about it."""
        fate = "are capped" if self.treatment == "capped" else "count as unknown"
        name = quoted(self.feature.name)
        return f"Wild values of {name} {fate}. Its fences: {self.low:g} and {self.high:g}."


def find_fences(data: Table) -> list[Fence]:
    """The fences of the features that have wild values."""
    found = survey(data)
    above = found.highs - found.moments.mean
    below = found.moments.mean - found.lows
    farther = np.maximum(above, below)
    deviations = np.sqrt(found.moments.variance())
    is_lopsided = farther > _LOPSIDED * np.minimum(above, below)
    is_far_out = farther > _FAR_OUT * deviations
    suspects = np.flatnonzero((is_lopsided | is_far_out) & (deviations > 0))
    features = data.domain.continuous_features
    fences = (_fence(data, features[at]) for at in suspects)
    return [fence for fence in fences if fence is not None]


def within_fences(data: Table, fences: list[Fence]) -> Table:
    """The table without its wild values."""
    if not fences:
        return data
    domain = Domain(data.domain.features, data.domain.class_var)
    X = data.X.copy()
    for fence in fences:
        at = domain.features.index(fence.feature)
        X[:, at] = fence.apply(X[:, at])
    return data.with_cells_of(Table.from_numpy(X, data.y, domain))


def _fence(data: Table, feature: Continuous) -> Fence | None:
    """The feature's fences, if they shrink its spread and help it to predict the class."""
    is_known = ~np.isnan(data.stored(feature))
    x = data.stored(feature)[is_known]
    shares = data.weights[is_known] / data.weights[is_known].sum()
    weights = None if data.explicit_weights is None else shares  # None saves a sort
    first, last = np.quantile(x, [_TAIL, 1 - _TAIL], method="inverted_cdf", weights=weights)
    low = first - _REACH * (last - first)
    high = last + _REACH * (last - first)
    is_inside = (low <= x) & (x <= high)
    if first == last or is_inside.all():
        return None

    # Three readings of the column: as it is given, capped, and with wild values unknown.
    mean_inside = np.average(x[is_inside], weights=shares[is_inside])
    readings = np.array([x, x.clip(low, high), np.where(is_inside, x, mean_inside)]) - mean_inside
    readings -= (readings @ shares)[:, None]
    variances = readings**2 @ shares
    shrinking = np.sqrt(variances[0] / variances[1])
    if shrinking < _WILD:
        return None

    covariances = readings * shares @ standardised_class(data)[:, is_known].T
    as_given, as_capped, as_unknown = ratio((covariances**2).sum(axis=1), variances)
    tails = np.array([_range(x[x < low]), _range(x[x > high])])
    if shrinking > _CODE and as_unknown > _MUCH_BETTER * max(as_given, as_capped):
        return Fence(feature, low, high, "unknown", tails)
    if as_capped > _BETTER * as_given:
        return Fence(feature, low, high, "capped", tails)
    return None


def _range(x: Array) -> tuple[float, float]:
    return (x.min(), x.max()) if len(x) else (np.nan, np.nan)


def standardised_class(data: Table) -> Array:
    """The class as columns of mean 0 and deviation 1: itself, or an indicator for each label."""
    shares = data.weights / data.weights.sum()
    if isinstance(data.domain.class_var, Continuous):
        columns = data.y[None] - data.y[0]  # so that a constant is exactly 0
    else:
        columns = np.equal.outer(np.unique(data.y), data.y)
    columns = columns - (columns @ shares)[:, None]
    return ratio(columns, np.sqrt(columns**2 @ shares)[:, None])
