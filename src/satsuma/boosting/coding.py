"""The numbers under which a table's features and labels are shown to LightGBM."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Table, Variable

#: The code of a label that no training row had. Splits say nothing about it.
NEW_LABEL = -1


@attrs.frozen(eq=False)
class Coding:
    """The columns of LightGBM's matrix.

    Features go in order of name, and labels are numbered as the rows bring them up. So neither
    the order of the columns nor that of the labels steers a random draw or settles a tie.
    An unknown label is a label like any other, which a split may send to either side.
    """

    features: list[Variable]
    #: For each discrete feature, the code of an unknown, and then those of its labels. A table
    #: stores an unknown as -1 and its labels from 0, so a stored value v has its code at 1 + v.
    codes: dict[Variable, Array]

    @classmethod
    def of(cls, data: Table) -> Coding:
        """The coding of a training table."""
        codes: dict[Variable, Array] = {}
        for feature in data.domain.discrete_features:
            seen, first_rows = np.unique(data.stored(feature), return_index=True)
            in_order_of_rows = seen[first_rows.argsort()].astype(np.intp)
            codes[feature] = np.full(1 + len(feature.values), NEW_LABEL, np.int32)
            codes[feature][1 + in_order_of_rows] = np.arange(len(seen))
        return cls(sorted(data.domain.features), codes)

    @property
    def discrete_columns(self) -> list[int]:
        """The positions of the columns that hold codes."""
        return [at for at, feature in enumerate(self.features) if isinstance(feature, Discrete)]

    def matrix(self, data: Table) -> Array:
        """Rows by columns. Codes alone, as of many words, need only single precision."""
        precision = np.float64 if data.domain.continuous_features else np.float32
        columns = np.empty((len(self.features), len(data)), precision)
        for at, feature in enumerate(self.features):
            if isinstance(feature, Discrete):
                columns[at] = self.codes[feature][1 + data.stored(feature).astype(np.intp)]
            else:
                columns[at] = data.stored(feature)
        return columns.T
