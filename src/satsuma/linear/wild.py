"""Wild values, such as 999999 for "not measured", and the limits that a penalised fit sets."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Continuous, Discrete, Domain, Table
from satsuma.linear.products import Survey, survey
from satsuma.statistics import evidence

# The thresholds are not quite round, so that rounding error does not decide on round data.
_TAIL = 0.1 - 1e-9
_HALF_THE_DEVIATION = 0.2499
# On the scale of chi-squared, so chance seldom gives as much.
_MORE_EVIDENCE = 3.841
# Evenly spread values, such as years, span 3.5 deviations. With no thin tails to say that they end
# there, they may go on for many widths of their range.
_EVEN_WIDTH = 4.501
_ROOM_FOR_A_TREND = 10


class Tamed(NamedTuple):
    """A table without wild values, the `limits` that made it, and a note on what they changed.

    For each number, `limits` has the lowest and the highest value, and then what stands in for
    values below and above: the limit itself, or unknown.
    """

    data: Table
    limits: Array
    notes: list[str]


def within(x: Array, limits: Array) -> Array:
    """Rows by numbers, with the stand-ins for values beyond the limits."""
    below, above = x < limits[0], x > limits[1]
    if not np.count_nonzero(below | above):
        return x
    return np.where(below, limits[2], np.where(above, limits[3], x))


def tamed(data: Table) -> Tamed:
    """A number with no wild values may go one width beyond its range, and a trend further."""
    found, features = survey(data), data.domain.continuous_features
    widths = found.highs - found.lows
    is_suspect = _suspects(found)
    may_be_trend = ~is_suspect & (widths < _EVEN_WIDTH * np.sqrt(found.moments.variance()))
    room = np.where(may_be_trend, _ROOM_FOR_A_TREND * widths, widths)
    limits, notes = np.nan_to_num([found.lows - room, found.highs + room] * 2), []
    for at in np.flatnonzero(is_suspect):
        if own := _limits_if_wild(data, features[at]):
            limits[:, at] = own
            fate = "count as unknown" if np.isnan(own[2]) else "are capped"
            notes.append(f"{features[at].name!r} outside {own[0]:.4g} to {own[1]:.4g} {fate}")
    if notes:
        domain, X = Domain(data.domain.features, data.domain.class_var), data.X.copy()
        is_number = [isinstance(feature, Continuous) for feature in domain.features]
        X[:, is_number] = within(X[:, is_number], limits)
        table = Table.from_numpy(X, data.y, domain)
        data = table.with_weights(data._explicit_weights).with_groups(data.groups)
    return Tamed(data, limits, [f"Wild values of {note}." for note in notes])


def _suspects(found: Survey) -> Array:
    """Which numbers have a lopsided or very far extreme. The others' rows need not be read."""
    sides = found.highs - found.moments.mean, found.moments.mean - found.lows
    far, near = np.maximum(*sides), np.minimum(*sides)
    deviations = np.sqrt(found.moments.variance())
    return np.asarray((deviations > 0) & ((far > 2.001 * near) | (far > 7.001 * deviations)))


def _limits_if_wild(data: Table, feature: Continuous) -> tuple[float, ...] | None:
    """Tukey's fences, but from the outer deciles, if they halve the deviation and help."""
    x = data._stored(feature)
    known = ~np.isnan(x)
    x, weights = x[known], evidence(data)[known]
    given = None if data._explicit_weights is None else weights  # which saves a sort
    low, high = np.quantile(x, [_TAIL, 1 - _TAIL], method="inverted_cdf", weights=given)
    fences = low - 1.5001 * (high - low), high + 1.5001 * (high - low)
    inside = (fences[0] <= x) & (x <= fences[1])
    if low == high or inside.all():
        return None
    middle = np.average(x[inside], weights=weights[inside])
    lines = np.array([x, x.clip(*fences), np.where(inside, x, middle)]) - middle
    lines -= (lines @ weights / weights.sum())[:, None]
    spreads = lines**2 @ weights
    if spreads[1] > _HALF_THE_DEVIATION * spreads[0]:
        return None
    y = data.y[known]
    if isinstance(data.domain.class_var, Discrete):
        classes = np.equal.outer(y, np.unique(y))
        explained = ((lines * weights @ classes) ** 2 / (weights @ classes)).sum(axis=1)
    else:
        y = y - y[0] - weights @ (y - y[0]) / weights.sum()
        explained = ratio(lines @ (weights * y), np.sqrt(weights @ y**2)) ** 2
    # Each is n times the squared correlation with the class.
    as_given, capped, as_unknown = weights.sum() * ratio(explained, spreads)
    if as_unknown > max(as_given, capped) + _MORE_EVIDENCE:
        return *fences, np.nan, np.nan
    return (*fences, *fences) if capped > as_given + _MORE_EVIDENCE else None
