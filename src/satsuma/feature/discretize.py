"""Cutting continuous features into intervals."""

from itertools import pairwise
from typing import ClassVar

import attrs
import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Continuous, Discrete, Table, Variable
from satsuma.errors import at_least
from satsuma.feature.derivations import Binned
from satsuma.feature.quantiles import bin_ends
from satsuma.feature.scoring import BINS, entropy_terms
from satsuma.feature.step import OnColumns, one_of
from satsuma.statistics import evidence


@attrs.frozen(repr=False)
class Discretize(OnColumns):
    """Cuts continuous features into `bins` of equal "frequency" or "width", or by "entropy".

    "entropy" is Fayyad and Irani's method. It chooses the number of bins.
    `columns` limits the step to some features.

    >>> from satsuma import Table
    >>> Discretize("entropy")(Table("iris")).domain["petal length"]
    Discrete('petal length', ['(-inf, 2.45)', '[2.45, 4.75)', '[4.75, inf)'])
    """

    method: str = one_of("frequency", "width", "entropy")
    bins: int = attrs.field(default=BINS, validator=at_least(2))

    _kind: ClassVar[type[Variable]] = Continuous

    @property
    def weighs_evidence(self) -> bool:
        return self.method == "entropy"

    def _derive(self, feature: Variable, data: Table) -> list[Variable]:
        weights = data.weights
        if self.method == "entropy":
            class_var = data.domain.require_discrete_class("Discretize('entropy')")
            data = data.usable()
            weights = np.equal.outer(np.arange(len(class_var.values)), data.y) * evidence(data)
        column = data.stored(feature)
        order = column.argsort()[: np.count_nonzero(column == column)]  # unknowns sort last
        x = column[order]
        found = self._cuts(x, weights[..., order])
        cuts = tuple(sorted({_shortened(cut, x) for cut in found.tolist()}))
        return [Discrete(feature.name, _interval_labels(cuts), derivation=Binned(feature, cuts))]

    def _cuts(self, x: Array, weights: Array) -> Array:
        """For sorted numbers. The weights of "entropy" are classes by rows."""
        if not len(x) or x[0] == x[-1]:
            return np.empty(0)
        if self.method == "width":
            # Without its rounding error, a cut at 0.3 has the value 0.3 above it, as it should.
            decimals = 14 - int(np.log10(abs(x).max()))
            steps = np.linspace(float(x[0]), float(x[-1]), self.bins + 1)[1:-1]
            return np.array([round(cut, decimals) for cut in steps.tolist()])
        rises = np.append(x[1:] > x[:-1], False)
        if self.method == "frequency":
            ends = bin_ends(rises[None], weights[None], self.bins)[0]
            ends = ends[ends >= 0]
        else:
            ends = _mdl_ends(rises, weights)
        middles = x[ends] / 2 + x[ends + 1] / 2
        cuts: Array = np.where(middles > x[ends], middles, x[ends + 1])
        return cuts


def _entropy(counts: Array) -> Array:
    entropy: Array = entropy_terms(ratio(counts, counts.sum(axis=0))).sum(axis=0)
    return entropy


def _mdl_ends(rises: Array, weights: Array) -> Array:
    """Split at the best gain while it pays for its description (Fayyad and Irani, 1993)."""
    ends, pending = [], [(0, len(rises))]
    while pending:
        first, stop = pending.pop()
        candidates = np.flatnonzero(rises[first : stop - 1])
        part = weights[:, first:stop]
        whole, total = part.sum(axis=1), part.sum()
        if not len(candidates) or total <= 1:
            continue
        left = part.cumsum(axis=1)[:, candidates]
        right = part[:, ::-1].cumsum(axis=1)[:, ::-1][:, candidates + 1]
        after = (left.sum(axis=0) * _entropy(left) + right.sum(axis=0) * _entropy(right)) / total
        best = (after <= after.min() + 1e-12).argmax()
        sides = (whole, left[:, best], right[:, best])
        bits = [np.count_nonzero(side) * _entropy(side) for side in sides]
        classes = int(np.count_nonzero(whole))
        delta = classes * np.log2(3) + np.log2(1 - 2 * 3.0**-classes) - bits[0] + bits[1] + bits[2]
        if _entropy(whole) - after[best] > max(0, np.log2(total - 1) + delta) / total + 1e-12:
            end = first + candidates[best]
            ends.append(end)
            pending += [(first, end + 1), (end + 1, stop)]
    return np.array(ends, dtype=np.intp)


def _shortened(cut: float, x: Array) -> float:
    """A cut with few digits, so that a short label is exact. It splits the sorted `x` alike."""
    above = int(x.searchsorted(cut))
    gap = x[min(above, len(x) - 1)] / 2 - x[max(above - 1, 0)] / 2
    shorter = (float(f"{cut:.{digits}g}") for digits in range(6, 18))
    return next(c for c in shorter if abs(c - cut) <= gap / 100 and x.searchsorted(c) == above)


def _interval_labels(cuts: tuple[float, ...]) -> list[str]:
    if not cuts:
        return ["any"]
    texts = [repr(cut + 0.0).removesuffix(".0") for cut in cuts]
    return [f"(-inf, {texts[0]})", *(f"[{a}, {b})" for a, b in pairwise([*texts, "inf"]))]
