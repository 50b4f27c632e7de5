"""The array type that all layers use, and arithmetic that they share."""

import math
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]


def read_only(array: Array) -> Array:
    """The array itself, closed to writing."""
    array.setflags(write=False)
    return array


def ratio(top: Array | float, bottom: Array | float) -> Array:
    """top / bottom for a bottom that is not negative, and 0 where it is 0."""
    result: Array = top / np.where(bottom > 0, bottom, np.inf)
    return result


@np.errstate(divide="ignore")
def log(x: Array) -> Array:
    """The logarithm, with log 0 = -inf."""
    logs: Array = np.log(x)
    return logs


def softmax(logs: Array) -> Array:
    """Probabilities, rows by classes, from their logarithms up to a constant for each row."""
    if len(logs) == 1:  # Python is several times as quick as NumPy or SciPy on a few numbers
        row = logs[0].tolist()
        largest = max(row)
        row_odds = [math.exp(x - largest) for x in row]
        total = sum(row_odds)
        return np.array([[x / total for x in row_odds]])
    odds: Array = np.exp(logs - logs.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds
