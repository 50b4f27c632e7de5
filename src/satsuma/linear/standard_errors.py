"""Standard errors. They belong to the unpenalised estimate, whatever ridge a model predicts with.

So they depend on the training table alone, and can wait until somebody asks for them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.linear.axes import principal_axes
from satsuma.linear.coefficients import Coefficients
from satsuma.linear.columns import MOST_LABELS, Columns
from satsuma.linear.design_matrix import Design
from satsuma.linear.jackknife import ByRow, jackknife
from satsuma.linear.terms import Terms
from satsuma.tags import register

# A smaller share of a squared length, or of the number of rows, is rounding error.
_ROUNDING = 1e-9


class NoErrors(Exception):
    """There are no standard errors, for the reason given, which completes "because ..."."""


class Estimate(NamedTuple):
    """An unpenalised fit, with what its errors follow from."""

    #: Outcomes by columns of X. An outcome is a number, or the log-odds of one class.
    parameters: Array
    #: A root of the mean loss's inverse Hessian: outcomes by columns of X by coordinates.
    root: Array
    #: The factor that makes that inverse the classical covariance, and its degrees of freedom.
    scale: float
    freedom: float
    #: What the jackknife needs to know of the rows at some positions.
    by_row: ByRow
    is_firths: bool = False


@register("inference")
@attrs.frozen(eq=False)
class Inference:
    """The standard errors, and the estimates that they belong to."""

    errors: Coefficients
    #: None if those are the model's own coefficients.
    estimates: Coefficients | None

    @classmethod
    def refused(cls, reason: str, own: Coefficients, is_plain: bool) -> Inference:
        """No errors for the model with the coefficients `own`, but the reason."""
        note = f"There are no standard errors or intervals, because {reason}."
        errors = attrs.evolve(own, values=None, kind="std. error", notes=(note,))
        return cls(errors, None if is_plain else attrs.evolve(errors, kind="unpenalised"))


def infer(
    data: Table,
    estimator: Callable[[Design], Estimate],
    own: Coefficients,
    is_plain: bool,
    has_fences: bool,
) -> Inference:
    """The inference for a model with the coefficients `own`, which may be the plain fit's."""
    try:
        design = _design_for_errors(data)
        terms = Terms(design)
        is_determined = terms.is_determined()
        if not is_determined.any():
            raise NoErrors("the rows are too few or too alike to determine any coefficient")
        estimate = estimator(design)
    except NoErrors as reason:
        return Inference.refused(str(reason), own, is_plain)

    variances, freedom, notes = _variances(terms, estimate)
    variances[:, ~is_determined] = np.inf
    if np.isinf(variances).any():
        notes.append("An error of inf means that the data do not determine that coefficient.")
    method = []
    if estimate.is_firths:
        method.append("The classes are separated, so the unpenalised estimate is Firth's.")
    if has_fences:
        method.append("The unpenalised estimate takes wild values as they are.")
    errors = attrs.evolve(
        terms.coefficients(np.sqrt(variances).T, own.outcomes, [*method, *notes]),
        kind="std. error",
        freedom=freedom,
    )
    if is_plain and not estimate.is_firths:
        return Inference(errors, None)
    estimates = terms.coefficients(terms.of(estimate.parameters), own.outcomes, method)
    return Inference(errors, attrs.evolve(estimates, kind="unpenalised"))


def _design_for_errors(data: Table) -> Design:
    """The design of the table as it is, with its wild values and all of its axes."""
    columns = Columns.of(data)
    if columns.unrotated:
        labels = np.count_nonzero(columns.survey.counts)
        raise NoErrors(f"the features have {labels:,} labels, and the limit is {MOST_LABELS:,}")
    design = Design(columns, principal_axes(columns))
    if design.group_count == 1:
        raise NoErrors("all rows are in one group")
    return design


def _variances(terms: Terms, estimate: Estimate) -> tuple[Array, float, list[str]]:
    """The variances, as outcomes by terms; their degrees of freedom; and how they were found."""
    design = terms.design
    # Each coefficient as a direction in the coordinates in which the Hessian is I.
    directions = terms.of(np.eye(design.width)) @ estimate.root
    lengths = np.vecdot(directions, directions)
    classical = estimate.scale * lengths
    if design.group_count:
        freedom = design.group_count - 1.0
        note = f"Errors are clustered by {design.group_count:,} groups."
    elif design.effective_rows < (1 - _ROUNDING) * design.rows:
        freedom = max(1, min(estimate.freedom, design.effective_rows - 1))
        note = "The weights differ, so errors come from leaving out each row."
    else:
        return classical, estimate.freedom, []

    covariance, undetermined = jackknife(design, estimate.root, estimate.by_row)
    variances = abs(np.vecdot(directions @ covariance, directions))
    if estimate.is_firths:
        # Separated rows all agree, so leaving some out says too little about the error.
        variances = np.maximum(variances, classical)
    variances[np.vecdot(directions @ undetermined, directions) > _ROUNDING * lengths] = np.inf
    return variances, freedom, [note]
