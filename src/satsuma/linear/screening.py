"""What a fit must not learn from: wild values, such as 999999, and rounding between columns."""

from itertools import compress

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Continuous, Domain, Table
from satsuma.display import quoted
from satsuma.errors import listing
from satsuma.linear.design_matrix import Design
from satsuma.linear.products import survey

# The thresholds are not quite round, so that rounding error does not decide on round data.
_TAIL = 0.1 - 1e-9
# The variance below which a combination of standardised numbers is nearly constant.
_FAINT = 1e-3
# Chance puts a slope so many standard errors from 0 once in 2,000 times.
_CLEAR = 3.5


def within(x: Array, limits: Array) -> Array:
    """The numbers with stand-ins. `limits` are the least, the greatest, and a stand-in for each."""
    return np.where(x < limits[0], limits[2], np.where(x > limits[1], limits[3], x))


def fenced(data: Table) -> Design:
    """The design without wild values. Repeating rows or scaling weights makes no difference."""
    found, features = survey(data), data.domain.continuous_features
    sides = found.highs - found.moments.mean, found.moments.mean - found.lows
    far, near = np.maximum(*sides), np.minimum(*sides)
    deviations = np.sqrt(found.moments.variance())
    is_suspect = (deviations > 0) & ((far > 2.001 * near) | (far > 7.001 * deviations))
    suspects = (features[at] for at in np.flatnonzero(is_suspect))
    fences = {x: limits for x in suspects if (limits := _fences(data, x)) is not None}
    if not fences:
        return Design(data)
    domain, X, notes = Domain(data.domain.features, data.domain.class_var), data.X.copy(), []
    for feature, (low, high, below, _) in fences.items():
        at = domain.features.index(feature)
        X[:, at] = within(X[:, at], fences[feature])
        fate = "count as unknown" if np.isnan(below) else "are capped"
        name = quoted(feature.name)
        notes.append(f"Wild values of {name} {fate}. Its fences: {low:g} and {high:g}.")
    design = Design(data.with_cells_of(Table.from_numpy(X, data.y, domain)))
    design.fences, design.notes = fences, notes
    return design


def _fences(data: Table, feature: Continuous) -> Array | None:
    """Tukey's fences, but from the outer deciles, if they halve the deviation and help."""
    x = data.stored(feature)
    known = ~np.isnan(x)
    x, shares = x[known], data.weights[known] / data.weights[known].sum()
    given = None if data.explicit_weights is None else shares  # which saves a sort
    first, last = np.quantile(x, [_TAIL, 1 - _TAIL], method="inverted_cdf", weights=given)
    low, high = first - 1.5001 * (last - first), last + 1.5001 * (last - first)
    inside = (low <= x) & (x <= high)
    if first == last or inside.all():
        return None
    middle = np.average(x[inside], weights=shares[inside])
    readings = np.array([x, x.clip(low, high), np.where(inside, x, middle)]) - middle
    readings -= (readings @ shares)[:, None]
    variances = readings**2 @ shares
    shrinking = np.sqrt(variances[0] / variances[1])
    if shrinking < 2.001:
        return None
    explained = ((readings * shares @ _class_lines(data)[:, known].T) ** 2).sum(axis=1)
    as_given, capped, as_unknown = ratio(explained, variances)
    if shrinking > 10.001 and as_unknown > 1.5001 * max(as_given, capped):  # a code, not a tail
        return np.array([low, high, np.nan, np.nan])
    return np.array([low, high, low, high]) if capped > 1.001 * as_given else None


def _class_lines(data: Table) -> Array:
    """The class as lines of mean 0 and deviation 1: itself, or an indicator for each label."""
    shares, y = data.weights / data.weights.sum(), data.y
    is_number = isinstance(data.domain.class_var, Continuous)
    lines = y[None] - y[0] if is_number else np.equal.outer(np.unique(y), y)
    lines = lines - (lines @ shares)[:, None]
    return ratio(lines, np.sqrt(lines**2 @ shares)[:, None])


def sift(design: Design) -> None:
    """Drop the nearly constant axes that do not clearly predict the class, by least squares."""
    loadings, end = design.axes[: len(design.scales)], 1 + design.axes.shape[1]
    faint = np.flatnonzero(design.variances[1:end] < _FAINT * (loadings**2).sum(axis=0))
    if not len(faint) or len(design.data) <= end:
        return
    y, variances = _class_lines(design.data), design.variances[1 + faint]
    parameters = design.sums(y * design.shares) / design.variances
    parameters[:, end:] = 0
    residuals = (y - design.scores(parameters)) / np.sqrt(1 - end / len(design.data))
    slopes, lines = parameters[:, 1 + faint], design.along(design.axes[:, faint], slice(None))
    errors = np.array([_error_of_sums(design, lines, line) for line in residuals]) / variances
    is_clear = (abs(slopes) > _CLEAR * errors).any(axis=0)
    # Axes of like size mix by chance, as in a spectrum, so they stay or go together.
    is_kept = (abs(np.log10(variances[:, None] / variances[is_clear])) < 2).any(axis=1)
    design.is_faint[1 + faint] = True
    # Through the kept axes, one unit of such a column moves the class by more than its deviation.
    is_steep = (abs(slopes * is_kept @ design.axes[:, faint].T) > 1).any(axis=0)
    numbers, domain = len(design.scales), design.data.domain
    steep_labels = design.slots[np.flatnonzero(is_steep[design.dense :])]
    design.is_fragile[:numbers] = is_steep[:numbers]
    design.is_fragile[numbers + design.features_at(steep_labels)] = True
    if design.is_fragile.any():
        fragile = compress(domain.continuous_features + domain.discrete_features, design.is_fragile)
        names = listing([feature.name for feature in fragile])
        design.notes.append(f"Small differences between {names} count only where all are known.")
    if not is_kept.all():
        design.drop(faint[~is_kept])
        design.notes.append("A nearly constant combination of numbers is left out as noise.")


def _error_of_sums(design: Design, lines: Array, residuals: Array) -> Array:
    """The error of X'Wy: the largest of the classical one, and the robust by row and by group."""
    squares = (lines * design.shares) ** 2
    variances = [squares.sum(axis=1) * (residuals**2 @ design.shares), squares @ residuals**2]
    if design.groups is not None:
        variances.append(((design.by_group(residuals * design.shares) @ lines.T) ** 2).sum(axis=0))
    return np.asarray(np.sqrt(np.max(variances, axis=0)))
