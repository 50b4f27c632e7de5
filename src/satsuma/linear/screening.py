"""A design without what a fit must not learn from: wild values, and rounding between columns."""

from __future__ import annotations

from itertools import compress

import attrs
import numpy as np

from satsuma.data import Table
from satsuma.display import quoted
from satsuma.errors import listing
from satsuma.linear.design_matrix import Design
from satsuma.linear.nearly_constant import Combinations, find_combinations
from satsuma.linear.wild_values import Fence, find_fences, within_fences

_MOST_NAMED = 5


@attrs.frozen(eq=False)
class Screened:
    """A design, and what was found on the way to it."""

    design: Design
    fences: list[Fence]
    #: Their masks are of the axes as they were before the noise was dropped.
    combinations: Combinations

    @classmethod
    def of(cls, data: Table, *, seeks_wild_values: bool, seeks_noise: bool) -> Screened:
        """The design of a training table."""
        fences = find_fences(data) if seeks_wild_values else []
        design = Design.of(within_fences(data, fences))
        combinations = find_combinations(design) if seeks_noise else Combinations.none(design)
        if combinations.is_noise.any():
            design = design.without(np.flatnonzero(combinations.is_noise))
        return cls(design, fences, combinations)

    def real_combinations(self) -> list[int]:
        """The columns of the design that are small real differences."""
        is_real = self.combinations.is_real[~self.combinations.is_noise]
        return list(1 + np.flatnonzero(is_real))

    def notes(self) -> list[str]:
        """What the model prints about it."""
        notes = [fence.note() for fence in self.fences]
        domain = self.design.data.domain
        features = domain.continuous_features + domain.discrete_features
        if needed := [x.name for x in compress(features, self.combinations.is_needed)]:
            notes.append(_about_differences(needed))
        if self.combinations.is_noise.any():
            notes.append("A nearly constant combination of numbers is left out as noise.")
        return notes


def _about_differences(names: list[str]) -> str:
    if len(names) == 1:
        return f"A small difference that rests on {quoted(names[0])} counts only where it is known."
    listed = listing(names, _MOST_NAMED, quoted)
    if len(names) <= _MOST_NAMED:
        listed = f"{listing(names[:-1], quote=quoted)} and {listing(names[-1:], quote=quoted)}"
    return f"Small differences between {listed} count only where all are known."
