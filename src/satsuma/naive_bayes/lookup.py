"""Sums the factors of many discrete features with one look-up for each cell."""

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.statistics import Slots


class FactorLookup:
    """Each value's log factor, and its number of zero counts if the model has any.

    Only differences between classes matter. So all are taken relative to the first class, which
    then needs no look-up. With two classes, that halves the work.
    """

    def __init__(self, slots: Slots, logs: Array, zeros: Array) -> None:
        """`logs` and `zeros` are classes by slots."""
        self._slots = slots
        self._class_count = len(logs)
        self._has_zeros = bool(zeros.any())
        terms = [logs]
        if self._has_zeros:
            terms.append(zeros.astype(float))
        self._term_count = len(terms)
        differences = [term[1:] - term[0] for term in terms]
        self._by_slot = np.concatenate(differences).T.copy()

    def sums(self, data: Table) -> tuple[Array, Array | None]:
        """The logs and the zeros, summed over each row's values. Both are classes by rows."""
        sums = np.zeros((self._term_count, self._class_count, len(data)))
        later_classes = sums[:, 1:]
        looked_up = self._slots.add_up(data, self._by_slot)
        later_classes[:] = looked_up.T.reshape(later_classes.shape)
        if self._has_zeros:
            return sums[0], sums[1]
        return sums[0], None
