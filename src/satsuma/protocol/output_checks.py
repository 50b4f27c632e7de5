"""The checks on the arrays that a classifier returns. Each names the first bad row."""

import math

import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array, read_only
from satsuma.display import shorten

# How far from 1 probabilities may sum. It allows for a model that computes in single precision.
_SUM_TOLERANCE = 1e-5


class BadOutput(ValueError):
    """A classifier's answer breaks the protocol."""


def as_numbers(given: ArrayLike) -> Array:
    """A read-only copy, because a classifier may reuse its array.

    It is laid out column by column, which makes a sum or a maximum over few classes quick.
    """
    try:
        return read_only(np.array(given, float, order="F"))
    except (TypeError, ValueError):
        shown = shorten(repr(given))
        raise BadOutput(f"returned {shown}, which is not an array of numbers") from None


def check_shapes(given: dict[str, Array], rows: int, classes: int | None) -> None:
    """Refuse an answer without the arrays that it needs. In regression, `classes` is None."""
    if classes is None and list(given) != ["values"]:
        raise BadOutput("returned no values")
    if not given:
        raise BadOutput("returned nothing")
    for name, array in given.items():
        shape = (rows,) if name == "values" else (rows, classes)
        if array.shape != shape:
            layout = "one number for each row" if name == "values" else "rows by classes"
            raise BadOutput(f"returned the wrong shape, {array.shape}, for {shape}: {layout}")


def check_numbers(given: dict[str, Array], classes: int | None) -> None:
    """Refuse numbers that cannot be what their array is named for."""
    for name, array in given.items():
        if name == "logs":
            # If the sum of squares is finite, all are: one quick pass settles the usual case.
            if not math.isfinite(np.vdot(array.T, array.T)):
                has_finite_top = np.isfinite(array.max(axis=1))
                _require(has_finite_top, "logs with NaN, +inf or no finite one", array)
        elif name == "margins":
            _require(~np.isnan(array).any(axis=1), "NaN among its margins", array)
        elif name == "probabilities":
            _check_probabilities(array)
        elif classes is None:
            _require(np.isfinite(array), "NaN or an infinite value", array)
        else:
            is_position = (array >= 0) & (array < classes) & (array == np.floor(array))
            _require(is_position, "a value that is not the position of a class", array)


def _check_probabilities(array: Array) -> None:
    least = array.min(axis=1)
    _require(~np.isnan(least), "NaN among its probabilities", array)
    _require(least >= 0, "a negative probability", array)
    sums_to_one = abs(array.sum(axis=1) - 1) <= _SUM_TOLERANCE
    _require(sums_to_one, "probabilities that do not sum to 1", array)


def _require(is_sound: Array | np.bool_, fault: str, array: Array) -> None:
    """Refuse the first row that is not sound. On few rows, counting is quicker than `all`."""
    if np.count_nonzero(is_sound) < len(array):
        row = int(is_sound.argmin())
        raise BadOutput(f"returned {fault}: {array[row].tolist()!r:.200} for row {row}")
