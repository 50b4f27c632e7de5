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

# Gains in entropy that differ by less are equal but for rounding.
_ROUNDING = 1e-12
# A float has 15 decimal digits that are sure, and 17 tell it from all others.
_SURE_DIGITS = 15
_ALL_DIGITS = 17
# A cut is not rounded to fewer digits than numbers are printed with.
_FEWEST_DIGITS = 6
# For the sake of fewer digits, a cut may move by this share of half its gap.
_MOST_MOVED = 0.01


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
            has_class = np.equal.outer(np.arange(len(class_var.values)), data.y)
            weights = has_class * evidence(data)
        column = data.stored(feature)
        known = np.count_nonzero(~np.isnan(column))
        order = column.argsort()[:known]  # unknowns sort last
        x = column[order]
        exact_cuts = self._cuts(x, weights[..., order])
        cuts = tuple(sorted({_shortened(cut, x) for cut in exact_cuts.tolist()}))
        return [Discrete(feature.name, _interval_labels(cuts), derivation=Binned(feature, cuts))]

    def _cuts(self, x: Array, weights: Array) -> Array:
        """For sorted numbers. The weights of "entropy" are classes by rows."""
        if not len(x) or x[0] == x[-1]:
            return np.empty(0)
        if self.method == "width":
            return _equal_widths(x, self.bins)
        rises = np.append(x[1:] > x[:-1], False)  # a bin can end only where the next x is greater
        if self.method == "frequency":
            ends = bin_ends(rises[None], weights[None], self.bins)[0]
            ends = ends[ends >= 0]
        else:
            ends = _entropy_ends(rises, weights)
        below = x[ends]
        above = x[ends + 1]
        middles = below / 2 + above / 2  # their sum could overflow
        cuts: Array = np.where(middles > below, middles, above)  # adjacent floats have no middle
        return cuts


def _equal_widths(x: Array, bins: int) -> Array:
    cuts = np.linspace(float(x[0]), float(x[-1]), bins + 1)[1:-1]
    # Without its rounding error, a cut at 0.3 has the value 0.3 above it, as it should.
    whole_digits = int(np.log10(abs(x).max())) + 1
    return np.array([round(cut, _SURE_DIGITS - whole_digits) for cut in cuts.tolist()])


def _entropy(counts: Array) -> Array:
    """Of the classes, which lie along the first axis."""
    entropy: Array = entropy_terms(ratio(counts, counts.sum(axis=0))).sum(axis=0)
    return entropy


def _entropy_ends(rises: Array, weights: Array) -> Array:
    """The last position of each bin but the last, by Fayyad and Irani's method (1993).

    The rows are cut where that gains the most information, if the gain pays for describing the
    cut. Then the same is done to both parts.
    """
    ends = []
    parts = [(0, len(rises))]
    while parts:
        start, stop = parts.pop()
        end = _best_end(rises[start : stop - 1], weights[:, start:stop])
        if end is not None:
            ends.append(start + end)
            parts += [(start, start + end + 1), (start + end + 1, stop)]
    return np.array(ends, dtype=np.intp)


def _best_end(rises: Array, weights: Array) -> int | None:
    """The position after which to cut some rows, or None if no cut pays."""
    candidates = np.flatnonzero(rises)
    total = weights.sum()
    if not len(candidates) or total <= 1:
        return None
    whole = weights.sum(axis=1)
    left = weights.cumsum(axis=1)[:, candidates]
    # Summed from the other end, because subtracting from the whole would lose light rows.
    right = weights[:, ::-1].cumsum(axis=1)[:, ::-1][:, candidates + 1]
    weighted_left = left.sum(axis=0) * _entropy(left)
    weighted_right = right.sum(axis=0) * _entropy(right)
    after = (weighted_left + weighted_right) / total  # the class's entropy after each cut
    best = (after <= after.min() + _ROUNDING).argmax()  # the first of equals
    gain = _entropy(whole) - after[best]
    cost = _bits_to_describe(whole, left[:, best], right[:, best], total) / total
    return int(candidates[best]) if gain > cost + _ROUNDING else None


def _bits_to_describe(whole: Array, left: Array, right: Array, total: float) -> float:
    """log2(N - 1) + log2(3^k - 2) - k H + k1 H1 + k2 H2, for k classes with entropy H."""

    def k_times_entropy(counts: Array) -> float:
        return float(np.count_nonzero(counts) * _entropy(counts))

    k = int(np.count_nonzero(whole))
    choice_of_classes = k * np.log2(3) + np.log2(1 - 2 * 3.0**-k)  # 3^k itself could overflow
    delta = (
        choice_of_classes - k_times_entropy(whole) + k_times_entropy(left) + k_times_entropy(right)
    )
    return float(max(0, np.log2(total - 1) + delta))


def _shortened(cut: float, x: Array) -> float:
    """A cut with few digits, so that a short label is exact. It splits the sorted `x` alike."""
    place = int(x.searchsorted(cut))
    half_gap = x[min(place, len(x) - 1)] / 2 - x[max(place - 1, 0)] / 2
    for digits in range(_FEWEST_DIGITS, _ALL_DIGITS):
        shorter = float(f"{cut:.{digits}g}")
        if abs(shorter - cut) <= _MOST_MOVED * half_gap and x.searchsorted(shorter) == place:
            return shorter
    return cut


def _interval_labels(cuts: tuple[float, ...]) -> list[str]:
    if not cuts:
        return ["any"]
    ends = [repr(cut + 0.0).removesuffix(".0") for cut in cuts]  # adding 0.0 makes -0.0 plain
    later = [f"[{low}, {high})" for low, high in pairwise([*ends, "inf"])]
    return [f"(-inf, {ends[0]})", *later]
