"""Normal densities of continuous features. Classes lie along the first axis; the rest broadcast."""

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import CELLS_AT_ONCE
from satsuma.statistics import Moments

#: The least variance of a class, as a share of its feature's overall variance.
VARIANCE_FLOOR = 1e-9
# A variance below this share of the overall one, or of the squared mean, is only rounding.
_ROUNDING = 1e-26
# Beyond this size of a log density, a row has a far outlier.
_FAR = 1e6


def class_means(moments: Moments) -> Array:
    """Each class's mean, or the overall mean for a class with no known value."""
    return np.where(moments.weight > 0, moments.mean, moments.total().mean)


def class_variances(moments: Moments, ddof: float) -> Array:
    """Each class's variance, and 0 for a feature that is constant in all rows.

    A class in which the feature is constant would get a near-infinite density at that value, so it
    takes the pooled variance within classes. If the feature is constant in every class, each takes
    a hundredth of the overall variance.
    """
    total = moments.total()
    overall = np.where(total.weight > ddof, total.variance(ddof), total.variance())
    own, freedom = moments.variance(ddof), np.maximum(moments.weight - ddof, 0)
    varies = own > _ROUNDING * np.maximum(overall, moments.mean**2)
    pooled = ratio((own * freedom).sum(axis=0), freedom.sum(axis=0))
    borrowed = np.where(varies.any(axis=0), pooled, overall / 100)
    variances = np.where(varies, own, np.where(freedom > 0, borrowed, overall))
    return np.where(overall > 1e-290, np.maximum(variances, VARIANCE_FLOOR * overall), 0)


def log_densities(x: Array, mean: Array, variance: Array, prior: Array) -> Array:
    """log N(x; mean, variance) less that of the likeliest class; 0 for an unknown or a constant."""
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        z = np.clip((x - mean) / np.sqrt(variance), -1e150, 1e150)
        logs = -(z**2 + np.log(variance)) / 2
    logs = np.where(prior > 0, np.where(np.isfinite(logs), logs, 0), -np.inf)
    # Without this, a far outlier that all classes share would drown the other features.
    relative: Array = logs - logs.max(axis=0)
    return relative


def summed_log_densities(x: Array, mean: Array, variance: Array, prior: Array) -> Array:
    """`log_densities` summed over the features in the lines of `x`, up to a constant for each row.

    With d = x - centre and s = mean - centre, (x - mean)^2 = d^2 - 2 s d + s^2: matrix products.
    """

    def plainly(features: Array | slice, rows: Array | slice) -> Array:
        normals = mean[:, features, None], variance[:, features, None]
        total: Array = log_densities(x[features][:, rows], *normals, prior[:, None]).sum(axis=1)
        return total

    everything = slice(None)
    if x.size < 1000:
        return plainly(everything, everything)
    precision, centre = ratio(0.5, variance), mean.mean(axis=0)
    shift = mean - centre
    # The expansion would cancel digits for a class that is narrow and far from the centre.
    narrow = np.flatnonzero((precision * shift**2).max(axis=0) > 1e3)
    total = plainly(narrow, everything)
    precision[:, narrow] = 0
    linear = 2 * precision * shift
    fixed = precision * shift**2 + np.log(np.where(precision > 0, variance, 1)) / 2
    step = max(64, 3 * CELLS_AT_ONCE // len(x))
    with np.errstate(over="ignore", invalid="ignore"):
        for rows in (slice(start, start + step) for start in range(0, x.shape[1], step)):
            d = x[:, rows] - centre[:, None]
            part = linear @ d - fixed.sum(axis=1, keepdims=True)
            if np.isnan(part).any():
                unknown = np.isnan(d)
                np.putmask(d, unknown, 0)
                part = linear @ d - fixed @ (1.0 - unknown)
            total[:, rows] += part - precision @ np.square(d, out=d)
    far = np.flatnonzero(~(abs(total[prior[:, 0] > 0].max(axis=0)) < _FAR))
    total[:, far] = plainly(everything, far)
    return total
