"""The ridge: its setting, the values that are tried, and equations that have one."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, TypeAlias

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.errors import check_number
from satsuma.linear.matrix import Design
from satsuma.linear.products import runs

Ridge: TypeAlias = float | Literal["auto"]

#: The plain fit is kept unless its estimated loss on new rows is this many times the ridge's.
CLEARLY = 1.02
#: With this many rows for each parameter, chance costs the plain fit far less than that.
PLENTY = 500


def check_ridge(_: object, field: attrs.Attribute[Ridge], ridge: Ridge) -> None:
    """An attrs validator."""
    if not (isinstance(ridge, str) and ridge == "auto"):
        check_number('ridge, unless it is "auto",', ridge, 0, whole=False)


def candidates(variances: Array) -> Array:
    """1000, 500, 200, 100 and so on, down to a ridge that is slight on the faintest axis."""
    least = int(np.log10(min(1e-5, variances.min() / 30)))
    return np.array(
        [1000, *(float(f"{m}e{e}") for e in range(2, least - 2, -1) for m in (5, 2, 1))]
    )


def design_effect(design: Design, residuals: Array) -> float:
    """How many rows of a group are worth one independent row: Moulton's factor."""
    if design.groups is None or len(design.variances) == 1:
        return 1.0
    members = design.by_group(design.shares)
    size = design.amount * (members.sum(axis=1) ** 2).sum()
    parts = runs(members.shape[0], len(design.variances))
    between_x = sum((design.sums(members[part])[:, 1:] ** 2).sum() for part in parts)
    between_y = ((members @ residuals.T) ** 2).sum()
    # Each is (size - 1) times a correlation within groups.
    alike_x = design.amount * between_x / design.variances[1:].sum() - 1
    alike_y = design.amount * between_y / (residuals**2 @ design.shares).sum() - 1
    if min(alike_x, alike_y) <= 1e-9:
        return 1.0
    # A heavy row is left out whole, which already allows for its likeness to itself.
    left_out = max(1, design.shares @ design.units)
    return float(max(1, (1 + alike_x * alike_y / (size - 1)) / left_out))


def solve(
    design: Design,
    weigh: Callable[[Array], Array],
    ridge: float,
    roughly: Callable[[Array], Array],
    b: Array,
    tolerance: float,
) -> tuple[Array, Array]:
    """The x for which X' weigh(X x) + ridge x = b, by conjugate gradients; and its scores X x.

    `roughly(b)` is a guess at x. The residual ends at `tolerance` times its first size.
    """
    x, scores, direction = np.zeros_like(b), np.zeros((len(b), len(design.data))), roughly(b)
    size = first = np.vdot(b, direction)
    for _ in range(100 + 2 * b.size):
        change = design.scores(direction)
        image = design.sums(weigh(change)) + ridge * design.penalised * direction
        curvature = np.vdot(direction, image)
        if curvature <= 0:  # nothing is left but rounding error
            break
        length = size / curvature
        x, b = x + length * direction, b - length * image
        scores += length * change
        guess = roughly(b)
        size, before = np.vdot(b, guess), size
        if size <= tolerance**2 * first:
            break
        direction = guess + size / before * direction
    return x, scores
