"""Labels as the Python values that a frame would hold. In a table they are all text."""

import re
from collections.abc import Sequence

import numpy as np

from satsuma.arrays import Array
from satsuma.labels import CODE, is_number

# Any number of up to 18 digits fits in 64 bits.
_is_whole = re.compile(r"[+-]?[0-9]{1,18}(\.0*)?").fullmatch
# A float keeps 15 digits, and a longer run of them is more likely a code.
_has_long_digits = re.compile(r"[0-9]{16}").match


def as_number(label: str) -> int | float | None:
    """The number that a label spells, or None. A code such as 007 is no number."""
    if re.fullmatch(CODE, label):
        return None
    if _is_whole(label):
        return int(label.partition(".")[0])
    if is_number(label) and not _has_long_digits(label):
        return float(label)
    return None


def native_values(labels: Sequence[str], fractions: bool = False) -> Array:
    """Truth values, whole numbers or, if asked for, any numbers; or else the texts themselves.

    Labels that would become one value, as 1 and 1.0 would, stay text.
    """
    words = sorted(label.lower() for label in labels)
    if words in (["false"], ["true"], ["false", "true"]):
        return np.array([label.lower() == "true" for label in labels])
    numbers = [as_number(label) for label in labels]
    allowed = (int, float) if fractions else (int,)
    are_numbers = all(isinstance(number, allowed) for number in numbers)
    if are_numbers and len(set(numbers)) == len(numbers):
        return np.array(numbers)
    return np.array(labels, dtype=object)
