"""Evidence: the number of rows that a weighted table is worth."""

from __future__ import annotations

from satsuma.arrays import Array
from satsuma.data import Table


def evidence(data: Table) -> Array:
    """The weights, scaled to the rows that they are worth. Only their ratios matter.

    They then sum to Kish's effective number of rows, (Σw)² / Σw². The counts of a frequency table
    are rows already, and stay as they are.

    >>> evidence(Table("iris")[:3].with_weights([200, 100, 100])).round(2).tolist()
    [1.33, 0.67, 0.67]
    """
    weights = data.weights
    if data.explicit_weights is None or data.is_counted or not weights.any():
        return weights
    relative = weights / weights.max()  # so that no square overflows
    scaled: Array = relative * (relative.sum() / (relative * relative).sum())
    return scaled
