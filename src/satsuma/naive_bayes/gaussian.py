"""Normal densities of continuous features. Classes lie along the first axis; the rest broadcast."""

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import CELLS_AT_ONCE
from satsuma.statistics import Moments

#: The least variance of a class, as a share of its feature's overall variance.
VARIANCE_FLOOR = 1e-9
# A variance below this share of the overall one, or of the squared mean, is only rounding.
_ROUNDING = 1e-26
# A variance below this has underflowed, so its feature is constant.
_UNDERFLOW = 1e-290
# Where every class is constant, the overall variance is divided by this. Two classes' means are
# then at least twenty deviations apart, so the feature decides without drowning all others.
_SEPARATED = 100
# The square of a larger z-score would overflow.
_LARGEST_Z = 1e150

# For fewer cells than this, preparing the matrix products costs more than they save.
_FEW_CELLS = 1000
# The products take blocks that fit in the processor's cache, but of at least so many rows.
_CELLS_IN_A_BLOCK = 3 * CELLS_AT_ONCE
_LEAST_ROWS = 64
# The expanded square cancels digits where its terms are large. Past these sizes, of a class's own
# term and of a row's log density, the direct formula is used.
_LARGE_CLASS_TERM = 1e3
_LARGE_LOG_DENSITY = 1e6


def class_means(moments: Moments) -> Array:
    """Each class's mean, or the overall mean for a class with no known value."""
    return np.where(moments.weight > 0, moments.mean, moments.total().mean)


def class_variances(moments: Moments, ddof: float) -> Array:
    """Each class's variance, and 0 for a feature that is constant in all rows.

    A class in which the feature is constant would get a near-infinite density at that value, so it
    takes the pooled variance within classes. If the feature is constant in every class, each takes
    a hundredth of the overall variance. A class with too few known values takes the overall one.
    """
    total = moments.total()
    overall = np.where(total.weight > ddof, total.variance(ddof), total.variance())
    own = moments.variance(ddof)
    varies = own > _ROUNDING * np.maximum(overall, moments.mean**2)

    degrees_of_freedom = np.maximum(moments.weight - ddof, 0)
    pooled = ratio((own * degrees_of_freedom).sum(axis=0), degrees_of_freedom.sum(axis=0))
    if_constant = np.where(varies.any(axis=0), pooled, overall / _SEPARATED)
    borrowed = np.where(degrees_of_freedom > 0, if_constant, overall)

    variances = np.where(varies, own, borrowed)
    variances = np.maximum(variances, VARIANCE_FLOOR * overall)
    return np.where(overall > _UNDERFLOW, variances, 0)


def log_densities(x: Array, mean: Array, variance: Array, prior: Array) -> Array:
    """log N(x; mean, variance) less that of the likeliest class; 0 for an unknown or a constant."""
    with np.errstate(over="ignore", invalid="ignore", divide="ignore"):
        z = np.clip((x - mean) / np.sqrt(variance), -_LARGEST_Z, _LARGEST_Z)
        logs = -(z**2 + np.log(variance)) / 2
    logs = np.where(np.isfinite(logs), logs, 0)
    logs = np.where(prior > 0, logs, -np.inf)
    # Without this, a far outlier that all classes share would drown the other features.
    relative: Array = logs - logs.max(axis=0)
    return relative


def summed_log_densities(x: Array, mean: Array, variance: Array, prior: Array) -> Array:
    """`log_densities` summed over the features, up to a constant for each row.

    `x` is features by rows, and the result is classes by rows. Most of the sum is taken by matrix
    products. The features and the rows for which those would lose digits are summed directly.
    """
    if x.size < _FEW_CELLS:
        return _summed_directly(x, mean, variance, prior)

    precision = ratio(0.5, variance)
    # A feature is narrow if some class's mean is very many of its deviations from the others.
    class_terms = precision * (mean - mean.mean(axis=0)) ** 2
    narrow = np.flatnonzero(class_terms.max(axis=0) > _LARGE_CLASS_TERM)
    total = _summed_directly(x[narrow], mean[:, narrow], variance[:, narrow], prior)
    precision[:, narrow] = 0  # so that the products leave them out
    _add_by_products(total, x, mean, variance, precision)

    largest = total[prior[:, 0] > 0].max(axis=0)
    is_accurate = abs(largest) < _LARGE_LOG_DENSITY  # false for NaN too
    outliers = np.flatnonzero(~is_accurate)
    total[:, outliers] = _summed_directly(x[:, outliers], mean, variance, prior)
    return total


def _summed_directly(x: Array, mean: Array, variance: Array, prior: Array) -> Array:
    logs = log_densities(x, mean[:, :, None], variance[:, :, None], prior[:, None])
    total: Array = logs.sum(axis=1)
    return total


def _add_by_products(
    total: Array, x: Array, mean: Array, variance: Array, precision: Array
) -> None:
    """Add the log densities of the features whose `precision`, 1 / (2 variance), is not 0.

    With d = x - centre and s = mean - centre, (x - mean)² = d² - 2 s d + s². Summed over the
    features, each of those terms is a matrix product.
    """
    centre = mean.mean(axis=0)
    shift = mean - centre
    linear = 2 * precision * shift
    log_deviation = np.log(np.where(precision > 0, variance, 1)) / 2
    constant = precision * shift**2 + log_deviation
    step = max(_LEAST_ROWS, _CELLS_IN_A_BLOCK // len(x))
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, x.shape[1], step):
            rows = slice(start, start + step)
            d = x[:, rows] - centre[:, None]
            part = linear @ d - constant.sum(axis=1, keepdims=True)
            if np.isnan(part).any():  # an unknown value adds none of the three terms
                is_unknown = np.isnan(d)
                np.putmask(d, is_unknown, 0)
                part = linear @ d - constant @ (1.0 - is_unknown)
            total[:, rows] += part - precision @ np.square(d, out=d)
