"""Rows drawn in proportion to their weights."""

import numpy as np

from satsuma.arrays import Array


def draw_rows(weights: Array, count: int, stream: np.random.MT19937) -> Array:
    """So many row numbers, in random order. With equal weights and all rows, it is a permutation.

    The rows lie on a line, each as long as its weight. The line is cut into `count` equal parts,
    and a random point in each part draws the row that it falls on.
    """
    # The raw stream gives whole numbers of 32 bits, which are the same in every version of NumPy.
    parts = np.argsort(np.asarray(stream.random_raw(count)), kind="stable")  # in random order
    offsets = (np.asarray(stream.random_raw(count)) + 0.5) / 2**32  # between 0 and 1
    ends = weights.cumsum()
    points = (parts + offsets) * (ends[-1] / count)
    rows: Array = ends[:-1].searchsorted(points)
    return rows
