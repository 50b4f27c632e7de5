"""The jackknife's covariance, from one Newton step without each group, or without each row.

All is in coordinates in which the Hessian is I. There a group's own part of the Hessian is Z'Z and
its gradient is Z'r, so the step without it is Z'(I - ZZ')⁻¹r. For least squares that is exact, and
is the estimator known as CR3, or HC3 for single rows (MacKinnon and White, 1985).
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from satsuma.arrays import Array
from satsuma.linear.columns import batches
from satsuma.linear.design_matrix import Design

#: For some rows: a square root of each one's curvature of the loss, and its Pearson residuals.
ByRow: TypeAlias = Callable[[Array], tuple[Array, Array]]

# A group alone determines a direction in which its leverage is 1, but for rounding error. Only
# groups whose leverages add up to nearly so much are searched for one.
_FULL_LEVERAGE = 1 - 1e-7
_SUSPECT_LEVERAGE = 0.99


class Jackknife(NamedTuple):
    """Two square matrices, in the coordinates in which the Hessian is I."""

    covariance: Array
    #: The sum of vv' over the directions v that one group alone determines.
    undetermined: Array


def jackknife(design: Design, root: Array, by_row: ByRow) -> Jackknife:
    """`root` is a square root of the inverse Hessian: outcomes by columns of X by coordinates."""
    units = design.units
    outcomes, _, size = root.shape
    covariance = np.zeros((size, size))
    undetermined = np.zeros((size, size))
    for members in _groups_of_one_size(units, outcomes * size):
        z, r = _parts_of_groups(design, root, by_row, members)
        leverages = z @ z.mT
        is_suspect = np.linalg.trace(leverages) > _SUSPECT_LEVERAGE
        steps = np.empty((len(members), size))
        usual = ~is_suspect
        remainders = np.eye(z.shape[1]) - leverages[usual]
        steps[usual] = (z[usual].mT @ np.linalg.solve(remainders, r[usual]))[..., 0]
        steps[is_suspect], alone = _steps_of_suspects(z[is_suspect], r[is_suspect])
        covariance += steps.T @ steps
        undetermined += alone.T @ alone
    count = units.max() + 1
    return Jackknife(covariance * (count - 1) / count, undetermined)


def _steps_of_suspects(z: Array, r: Array) -> tuple[Array, Array]:
    """The steps, but for the directions that a group alone determines; and those directions."""
    left, singular_values, directions = np.linalg.svd(z, full_matrices=False)
    is_alone = singular_values > _FULL_LEVERAGE
    remainders = np.where(is_alone, np.inf, 1 - singular_values**2)
    lengths = singular_values / remainders * (left.mT @ r)[..., 0]
    return np.einsum("gd,gdw->gw", lengths, directions), directions[is_alone]


def _groups_of_one_size(units: Array, width: int) -> Iterator[Array]:
    """Batches of equally large groups, each as an array of groups by their rows."""
    order = units.argsort(kind="stable")
    sizes = np.bincount(units)
    for size in np.unique(sizes):
        members = order[sizes[units[order]] == size].reshape(-1, size)
        for batch in batches(len(members), size * width, least=1):
            yield members[batch]


def _parts_of_groups(
    design: Design, root: Array, by_row: ByRow, members: Array
) -> tuple[Array, Array]:
    """Z and r for each group. They are built side by side, as one matrix."""
    size = root.shape[2]
    parts = np.empty((len(members), 0, size + 1))
    for some in batches(members.shape[1], size):
        rows = members[:, some].ravel()
        roots, residuals = by_row(rows)
        z = np.einsum("rck,krw->rcw", roots, design.at(rows).T @ root)
        more = np.dstack([z, residuals]) * np.sqrt(design.shares[rows])[:, None, None]
        parts = np.hstack([parts, more.reshape(len(members), -1, size + 1)])
        if parts.shape[1] > size + 1:  # a smaller matrix has the same Z'Z and Z'r
            parts = np.asarray(np.linalg.qr(parts, mode="r"))
    return parts[..., :-1], parts[..., -1:]
