"""One format for a column of numbers, so that their points line up and their sizes compare."""

import numpy as np

from satsuma.arrays import Array

_LEAST_DECIMALS = 3
# The smallest number of a column keeps this many digits.
_SIGNIFICANT_DIGITS = 2
# Numbers that would need more digits get exponents.
_MOST_DIGITS = 11
# A number below this share of the largest is rounding error, and asks for no digits.
_ROUNDING = 1e-12


def number_format(numbers: Array) -> str:
    """A specification for `format` that suits all of the numbers.

    >>> number_format(np.array([42.6, -0.0049])), number_format(np.array([3e9, 0.2]))
    ('z.4f', 'z.2e')
    """
    sizes = abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    if not len(sizes):
        return f"z.{_LEAST_DECIMALS}f"
    smallest = sizes[sizes >= _ROUNDING * sizes.max()].min()
    decimals = max(_LEAST_DECIMALS, _SIGNIFICANT_DIGITS - 1 - int(np.floor(np.log10(smallest))))
    whole_digits = 1 + max(0, int(np.log10(sizes.max())))
    return f"z.{decimals}f" if whole_digits + decimals <= _MOST_DIGITS else "z.2e"
