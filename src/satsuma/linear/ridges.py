"""What `ridge="auto"` means in both regressions: the candidates, and when none is taken."""

import numpy as np

from satsuma.arrays import Array
from satsuma.linear.design_matrix import Design

#: The plain fit is kept unless its estimated loss on new rows is this many times the ridge's.
CLEARLY = 1.02
#: With this many rows for each parameter, no ridge is clearly better than the plain fit.
PLENTY_OF_ROWS = 500

# The least candidate is below _SMALL_RIDGE, and below this share of the least variance of an axis.
_SMALL_RIDGE = 1e-5
_SLIGHT_SHARE = 1 / 30


def candidate_ridges(design: Design) -> Array:
    """1000, 500, 200, 100 and so on, down to a ridge that barely shrinks any axis."""
    least_power = int(np.log10(min(_SMALL_RIDGE, _SLIGHT_SHARE * design.diagonal.min()))) - 1
    powers = range(2, least_power - 1, -1)
    # Read from text, each is the very number that a user would type.
    return np.array([1000, *(float(f"{digit}e{power}") for power in powers for digit in (5, 2, 1))])
