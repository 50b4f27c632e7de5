"""Collects the answers of a classifier that takes one row at a time."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from satsuma.data import Discrete, Value, Variable
from satsuma.errors import listing
from satsuma.protocol.prediction import (
    BadOutput,
    GetBoth,
    GetProbabilities,
    GetValue,
    Mode,
    Prediction,
)
from satsuma.statistics import Distribution


def collected(answers: list[Any], mode: Mode, class_var: Variable) -> Prediction:
    """The answers for each row in one mode, aligned with `class_var` by label."""
    if not isinstance(class_var, Discrete):
        return Prediction(values=answers)
    for answer in answers:
        is_pair = isinstance(answer, tuple | list) and len(answer) == 2 and np.iterable(answer[1])
        if mode == GetBoth and not is_pair:
            raise BadOutput(
                f"returned {answer!r:.60} for GetBoth, instead of (value, probabilities)"
            )
    values = probabilities = None
    if mode != GetProbabilities:
        values = [_position(class_var, x[0] if mode == GetBoth else x) for x in answers]
    if mode != GetValue:
        probabilities = [_in_order(class_var, x[1] if mode == GetBoth else x) for x in answers]
    return Prediction(probabilities, values=values)


def class_in(answer: object) -> Variable | None:
    """The class that an answer in any mode says it is for."""
    first = answer[0] if isinstance(answer, tuple) and answer else answer
    return first.variable if isinstance(first, Value | Distribution) else None


def _position(class_var: Discrete, value: object) -> int:
    label = value.native() if isinstance(value, Value) else value
    at = None if label is None else class_var.find(label)
    could_be_position = isinstance(value, int | np.integer) and 0 <= value < len(class_var.values)
    if at is None or (could_be_position and at != value):
        raise BadOutput(
            f"returned the value {value!r:.60}, but the classes are {listing(class_var.values)}. "
            "Return a label as text, or Value(class_var, position)"
        )
    return at


def _in_order(class_var: Discrete, probabilities: Any) -> Any:
    if not isinstance(probabilities, Distribution | Mapping):
        return probabilities
    ordered = [0.0] * len(class_var.values)
    for label, probability in probabilities.items():
        if probability != 0:
            ordered[_position(class_var, label)] += probability
    return ordered
