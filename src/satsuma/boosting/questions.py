"""The distinct questions that splits ask of a row. Many trees ask the same, so each is asked once.

An outcome is `LEFT`, `RIGHT`, or `UNDECIDED` for a value of a kind that training never saw.
"""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.boosting.coding import NEW_LABEL
from satsuma.data import Table
from satsuma.tags import register

LEFT = 0
RIGHT = 1
UNDECIDED = 2

BITS_IN_A_BYTE = 8


@register("boosting-cuts")
@attrs.frozen(eq=False)
class Cuts:
    """Questions to continuous features: a number above the cut goes to the right."""

    #: For each question, the position of its feature among the continuous ones.
    feature: Array
    cut: Array
    #: For each question, the outcome for an unknown.
    if_unknown: Array

    def outcomes(self, data: Table) -> Array:
        """Questions by rows."""
        if not len(self.feature):
            return np.empty((0, len(data)), np.uint8)
        numbers = data.block(data.domain.continuous_features)
        outcomes: Array = (numbers[self.feature] > self.cut[:, None]).view(np.uint8)
        is_unknown = np.isnan(numbers)
        if is_unknown.any():  # an unknown is above no cut, so its outcome is still 0
            outcomes += is_unknown[self.feature] * self.if_unknown[:, None]
        return outcomes


@register("boosting-label-sets")
@attrs.frozen(eq=False)
class LabelSets:
    """Questions to discrete features: a label in the set goes to the left.

    A set has a bit for each code of its feature. All sets lie end to end in `bits`.
    """

    #: The positions, among the discrete features, of those that are asked about.
    asked: Array
    #: Their codes, end to end, as in `Coding`; and for each feature, where its first label's is.
    codes: Array
    first_code: Array
    #: For each question, the position of its feature in `asked`, and of its set in `bits`.
    feature: Array
    first_bit: Array
    bits: Array

    def outcomes(self, data: Table) -> Array:
        """Questions by rows."""
        if not len(self.feature):
            return np.empty((0, len(data)), np.uint8)
        codes = self._codes_in(data)
        positions = self.first_bit[:, None] + np.maximum(codes, 0)[self.feature]
        # The remainder of a division by 8, taken from the last three bits because that is quick.
        place_in_byte = positions.astype(np.uint8) & (BITS_IN_A_BYTE - 1)
        is_in_set = (self.bits.take(positions // BITS_IN_A_BYTE) >> place_in_byte) & 1
        outcomes: Array = RIGHT - is_in_set  # LEFT for a label in the set
        is_new = codes == NEW_LABEL
        if is_new.any():
            outcomes[is_new[self.feature]] = UNDECIDED
        return outcomes

    def _codes_in(self, data: Table) -> Array:
        """The features that are asked about, by rows."""
        features = data.domain.discrete_features
        labels = data.block(features)[self.asked]
        codes: Array = self.codes.take(self.first_code[:, None] + labels)
        # A label that the feature does not list is stored as an unknown, though it is none.
        for name, is_unlisted in data.unlisted.items():
            is_this_feature = self.asked == features.index(data.domain[name])
            codes[np.ix_(is_this_feature, is_unlisted)] = NEW_LABEL
        return codes
