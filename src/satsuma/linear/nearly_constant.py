"""Nearly constant combinations of numbers, which are either noise or a small real difference.

A total less its rounded parts is noise. An end time less a start time is real. Both are principal
axes of very small variance, and only the class can tell them apart, by a test of their slopes.
"""

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.linear.design_matrix import Design
from satsuma.linear.wild_values import standardised_class

# The variance below which a combination of standardised numbers is nearly constant.
_NEARLY_CONSTANT = 1e-3
# Chance puts a slope so many standard errors from 0 once in 2,000 times.
_SIGNIFICANT = 3.5
# Axes whose variances differ by fewer powers of ten mix by chance, as in a spectrum. So they stay
# or go together.
_ALIKE = 2


class Combinations(NamedTuple):
    """The nearly constant axes of a design, as masks of its axes."""

    is_noise: Array
    is_real: Array
    #: The features without which the real ones do not cancel, the continuous ones first.
    is_needed: Array

    @classmethod
    def none(cls, design: Design) -> "Combinations":
        """No axis is set apart."""
        no_axes = np.zeros(len(design.axes.variances), dtype=bool)
        return cls(no_axes, no_axes, np.zeros(len(design.data.domain.features), dtype=bool))


def find_combinations(design: Design) -> Combinations:
    """The nearly constant axes. Those that clearly predict the class are real."""
    directions, variances, _ = design.axes
    share_of_numbers = (directions[: len(design.columns.scales)] ** 2).sum(axis=0)
    is_slight = variances < _NEARLY_CONSTANT * share_of_numbers
    has_rows_for_a_test = design.rows > design.rotated_width
    if not (is_slight.any() and has_rows_for_a_test):
        return Combinations.none(design)

    slopes, errors = _least_squares(design, is_slight)
    is_significant = (abs(slopes) > _SIGNIFICANT * errors).any(axis=0)
    slight = variances[is_slight]
    is_kept = (abs(np.log10(slight[:, None] / slight[is_significant])) < _ALIKE).any(axis=1)
    is_real = is_slight.copy()
    is_real[is_slight] = is_kept
    is_needed = _is_steep(design, directions[:, is_slight] @ (slopes * is_kept).T)
    return Combinations(is_slight & ~is_real, is_real, is_needed)


def _least_squares(design: Design, is_chosen: Array) -> tuple[Array, Array]:
    """The slopes of the standardised class on some axes, and their errors, as classes by axes."""
    y = standardised_class(design.data)
    parameters = design.sums(y * design.shares) / design.diagonal
    parameters[:, design.rotated_width :] = 0
    share_of_freedom = 1 - design.rotated_width / design.rows
    residuals = (y - design.scores(parameters)) / np.sqrt(share_of_freedom)
    positions = design.columns.along(design.axes.directions[:, is_chosen], slice(None))
    errors = np.array([_error_of_sums(design, positions, of_class) for of_class in residuals])
    slopes = parameters[:, 1 : design.rotated_width][:, is_chosen]
    return slopes, errors / design.axes.variances[is_chosen]


def _error_of_sums(design: Design, positions: Array, residuals: Array) -> Array:
    """The error of X'Wy: the largest of the classical one, and the robust by row and by group."""
    squares = positions**2 * (design.shares * design.single_shares)
    classical = squares.sum(axis=1) * (residuals**2 @ design.shares)
    by_row = squares @ residuals**2
    variances = np.maximum(classical, by_row)
    if design.group_count:
        of_groups = design.by_group(residuals * design.shares) @ positions.T
        variances = np.maximum(variances, (of_groups**2).sum(axis=0))
    return np.asarray(np.sqrt(variances))


def _is_steep(design: Design, slopes: Array) -> Array:
    """The features in which one unit of a column moves the class by more than its deviation.

    The slopes are rotated columns by classes.
    """
    columns = design.columns
    is_steep_number = (abs(slopes[: len(columns.scales)]) > 1).any(axis=1)
    of_labels = np.pad(slopes[columns.dense :], ((0, columns.unrotated), (0, 0)))
    steep_slots = np.flatnonzero((abs(columns.label_effects(of_labels)) > 1).any(axis=1))
    is_steep_discrete = np.zeros(len(design.data.domain.discrete_features), dtype=bool)
    is_steep_discrete[columns.numbering.features_at(steep_slots)] = True
    return np.append(is_steep_number, is_steep_discrete)
