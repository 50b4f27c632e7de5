"""The principal axes of the encoded columns: the directions along which they are uncorrelated."""

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.errors import DataError
from satsuma.linear.columns import Columns
from satsuma.linear.cross_products import covariances

# The work is the cube of the rows or of the columns, whichever are fewer.
MOST_AXES = 10_000
# A variance below this share of the largest has lost half of its digits in the cross-products.
_IMPRECISE = 1e-8
# Below this, a variance that was measured on the rows is rounding error: the axis is constant.
_CONSTANT = 1e-18
# The same for a variance from the products of rows with rows, as a share of the largest.
_CONSTANT_IN_WIDE_TABLE = 1e-13


class Axes(NamedTuple):
    """The axes along which the rotated columns vary."""

    #: Columns by axes.
    directions: Array
    variances: Array
    #: Each axis's covariance with a continuous class, if that came at no cost.
    with_class: Array | None


def principal_axes(columns: Columns) -> Axes:
    """The eigenvectors of the covariances of the `balanced` columns, as slopes of the columns."""
    rows = len(columns.data)
    if min(rows, columns.rotated) > MOST_AXES:
        raise DataError(
            f"The table has {rows:,} rows and {columns.rotated:,} encoded columns, and a linear "
            f"model needs at most {MOST_AXES:,} of one or the other. Select some features."
        )
    if rows < columns.rotated + len(columns.bases):
        return _of_wide_table(columns)
    return _of_tall_table(columns)


def _of_tall_table(columns: Columns) -> Axes:
    """From the cross-products, which seldom needs a look at the rows."""
    between_columns, with_class = covariances(columns)
    variances, vectors = np.linalg.eigh(columns.balanced(columns.balanced(between_columns).T))
    directions = columns.balanced(vectors)
    # Squaring loses a slight axis, such as the difference of two timestamps. The slight ones come
    # first, and are measured again unless constant numbers account for all of them.
    slight = np.count_nonzero(variances < _IMPRECISE * variances.max(initial=1))
    if slight > np.count_nonzero(columns.scales == 0):
        remeasured = _covariances_on_rows(columns, directions[:, :slight])
        variances[:slight], rotation = np.linalg.eigh(remeasured)
        directions[:, :slight] = directions[:, :slight] @ rotation
    else:
        variances[:slight] = 0
    varies = variances > _CONSTANT
    directions = directions[:, varies]
    return Axes(directions, variances[varies], with_class @ directions)


def _covariances_on_rows(columns: Columns, directions: Array) -> Array:
    count = directions.shape[1]
    products = np.zeros((count, count))
    means = np.zeros(count)
    for rows in columns.batches:
        positions = columns.along(directions, rows)
        products += positions * columns.shares[rows] @ positions.T
        means += positions @ columns.shares[rows]
    return np.asarray(products - np.outer(means, means))


def _of_wide_table(columns: Columns) -> Axes:
    """From XX', which has the same eigenvalues as X'X, and is smaller here."""
    labels = len(columns.rotated_slots)
    indicators = columns.indicators[:, :labels].toarray() - columns.label_shares[:labels]
    matrix = columns.balanced(np.vstack([columns.numbers, indicators.T])) * np.sqrt(columns.shares)
    variances, of_rows = np.linalg.eigh(matrix.T @ matrix)
    varies = variances > _CONSTANT_IN_WIDE_TABLE * variances.max(initial=1)
    vectors = matrix @ (of_rows[:, varies] / np.sqrt(variances[varies]))
    return Axes(columns.balanced(vectors), variances[varies], None)
