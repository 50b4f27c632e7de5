"""How far the rows of a group repeat each other, and so how much evidence a table holds."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.linear.columns import batches
from satsuma.linear.design_matrix import Design

# If a row's group has less than this many other rows on average, that is rounding error.
_NO_OTHER_ROWS = 1e-9


class Dependence(NamedTuple):
    """How much the rows say, if those of a group partly say the same.

    Copies of a row that form a group say as much as that one row would, with all their weight.
    """

    #: The share of the weight that says what each row says: its own, and some of its group's.
    shares: Array
    #: How many independent rows the table is worth.
    independent_rows: float

    @classmethod
    def of(cls, design: Design, residuals: Array) -> Dependence:
        """`residuals` are the classes' indicators less their priors, as classes by rows."""
        if design.group_count < 2:
            return cls(design.single_shares, design.effective_rows)
        others = np.bincount(design.units, design.shares)[design.units] - design.single_shares
        shares = design.single_shares + _likeness(design, residuals, others) * others
        return cls(shares, float(1 / (design.shares @ shares)))


def _likeness(design: Design, residuals: Array, others: Array) -> float:
    """How alike two rows of a group are: from 0, to 1 for copies.

    As in Moulton's factor, it is the correlation within groups of the columns, times that of the
    class. `others` is the share of the weight that the rest of each row's group has.
    """
    if design.width == 1 or design.shares @ others * design.effective_rows < _NO_OTHER_ROWS:
        return 0.0

    def correlation(of_groups: float, of_rows: Array) -> float:
        """From the squared lengths of the groups' weighted sums, and those of the rows."""
        between_rows = of_groups - (design.shares * design.single_shares) @ of_rows
        return float(np.clip(ratio(between_rows, (design.shares * others) @ of_rows), 0, 1))

    members = design.by_group(design.shares)
    of_class = correlation(((members @ residuals.T) ** 2).sum(), (residuals**2).sum(axis=0))
    parts = (members[some] for some in batches(design.group_count, design.width))
    of_groups = sum((design.sums(part)[:, 1:] ** 2).sum() for part in parts)
    return of_class * correlation(of_groups, design.columns.squared_lengths())
