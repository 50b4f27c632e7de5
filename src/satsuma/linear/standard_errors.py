"""The standard errors of a linear model: classical, or by leaving out each group or row."""

from collections.abc import Callable, Iterator

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.linear.coefficients import Coefficients
from satsuma.linear.columns import MOST_LABELS, batches
from satsuma.linear.design_matrix import Design
from satsuma.linear.terms import Terms

#: For some rows: a square root of each one's curvature of the loss, and its Pearson residuals.
ByRow = Callable[[Array], tuple[Array, Array]]
#: A square root of the inverse Hessian, with a block for each score; the factor that makes that
#: inverse the classical covariance; its degrees of freedom; and the rows' own parts.
Spread = tuple[Array, float, float, ByRow]


def errors(
    own: Coefficients,
    terms: Terms,
    mix: Array,
    ridge: float,
    spread: Callable[[], Spread | str],
    has_dropped: bool,
) -> Coefficients:
    """The errors of the coefficients, whose outcomes `mix` makes of the scores."""
    design, notes = terms.design, []
    if isinstance(found := _why_none(design) or spread(), str):
        note = f"There are no standard errors, because {found}."
        return attrs.evolve(own, values=None, kind="std. error", notes=(note,))
    root, noise, freedom, by_row = found
    contrasts = terms.of(np.eye(design.width))
    rooted = contrasts @ np.tensordot(mix, root, 1)
    lengths = np.vecdot(rooted, rooted)
    variances = noise * lengths
    if design.groups is not None:
        freedom = float(design.groups.max())
        notes.append(f"Errors are clustered by {freedom + 1:,.0f} groups.")
    elif design.effective_rows < (1 - 1e-12) * len(design.data):
        freedom = max(1, min(freedom, design.effective_rows - 1))
        notes.append("The weights differ, so errors come from leaving out each row.")
    if notes and root.size:
        covariance, lost = _jackknife(design, root, by_row)
        slopes = np.vstack(list(root[:, 1:]))
        covariance += noise * ridge * slopes.T @ slopes  # for the ridge's bias
        variances = abs(np.vecdot(rooted @ covariance, rooted))
        variances[np.vecdot(rooted @ lost, rooted) > 1e-9 * lengths] = np.inf
    # The data do not determine a contrast that sticks out of the axes, nor a constant's slope.
    whole = terms.squared_lengths()
    outside = whole - (contrasts[:, 1:] ** 2).sum(axis=1)
    sticks_out = outside > (1e-3 if has_dropped else 1e-9) * whole
    prior = noise * (mix[:1] ** 2).sum() / ridge if ridge else np.inf
    variances[:, sticks_out] += prior * outside[sticks_out]
    variances[:, 1:][:, whole[1:] == 0] = np.inf
    if ridge:
        notes.append(
            "Intervals are posterior ones, and lean to 0. For classical ones, use ridge=0."
        )
    if np.isinf(variances).any():
        notes.append("An error of inf means that the data do not determine that coefficient.")
    kind, values = "posterior sd" if ridge else "std. error", np.sqrt(variances).T
    return attrs.evolve(own, values=values, kind=kind, notes=tuple(notes), freedom=freedom)


def _why_none(design: Design) -> str:
    if design.columns.unrotated:
        labels = np.count_nonzero(design.columns.survey.counts)
        return f"the features have {labels:,} labels, and the limit is {MOST_LABELS:,}"
    if design.groups is not None and not design.groups.any():
        return "all rows are in one group"
    return ""


def _jackknife(design: Design, root: Array, by_row: ByRow) -> tuple[Array, Array]:
    """The covariance, and the directions that one group alone determines, as a sum of vv'.

    Both are in the coordinates of `root`, in which the Hessian is I. There a group's own part of it
    is Z'Z, and its gradient Z'r, so a Newton step without it is Z'(I - ZZ')⁻¹r.
    """
    units, width = design.data.sampling_units, root.shape[2]
    covariance, lost = np.zeros((2, width, width))
    for members in _of_one_size(units, len(root) * width):
        zr = np.empty((len(members), 0, width + 1))
        for some in batches(members.shape[1], width):
            rows = members[:, some].ravel()
            roots, residuals = by_row(rows)
            more = np.einsum("rck,krw->rcw", roots, design.at(rows).T @ root)
            more = np.dstack([more, residuals]) * np.sqrt(design.shares[rows])[:, None, None]
            zr = np.hstack([zr, more.reshape(len(members), -1, width + 1)])
            if zr.shape[1] > width + 1:  # fewer lines with the same Z'Z and Z'r
                zr = np.asarray(np.linalg.qr(zr, mode="r"))
        z, r = zr[..., :-1], zr[..., -1:]
        leverages = z @ z.mT
        moves = (z.mT @ np.linalg.solve((1 + 1e-10) * np.eye(z.shape[1]) - leverages, r))[..., 0]
        covariance += moves.T @ moves
        _, values, axes = np.linalg.svd(z[np.linalg.trace(leverages) > 0.99], full_matrices=False)
        alone = axes[values > 1 - 1e-7]
        lost += alone.T @ alone
    return covariance * units.max() / (units.max() + 1), lost


def _of_one_size(units: Array, width: int) -> Iterator[Array]:
    """Batches of groups by their rows."""
    order, sizes = units.argsort(kind="stable"), np.bincount(units)
    for size in np.unique(sizes):
        members = order[sizes[units[order]] == size].reshape(-1, size)
        for batch in batches(len(members), size * width, least=1):
            yield members[batch]
