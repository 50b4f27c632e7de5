"""Collects the answers of a classifier that takes one row at a time."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from satsuma.data import Discrete, Instance, Value, Variable
from satsuma.errors import listing
from satsuma.protocol.output_checks import BadOutput
from satsuma.protocol.prediction import GetProbabilities, GetValue, Mode, Prediction
from satsuma.statistics import Distribution


class Question(NamedTuple):
    """How to ask a classifier about one row, and the mode in which it then answers."""

    ask: Callable[[Instance], object]
    mode: Mode


def collected(answers: list[Any], mode: Mode, class_var: Variable) -> Prediction:
    """The answers for each row in one mode, aligned with `class_var` by label."""
    if not isinstance(class_var, Discrete):
        return Prediction(values=answers)
    if mode == GetValue:
        return Prediction(values=[_position(class_var, answer) for answer in answers])
    if mode == GetProbabilities:
        return Prediction([_in_order(class_var, answer) for answer in answers])
    for answer in answers:
        _check_pair(answer)
    values = [_position(class_var, value) for value, _ in answers]
    probabilities = [_in_order(class_var, of_row) for _, of_row in answers]
    return Prediction(probabilities, values=values)


def class_named_in(answer: object) -> Variable | None:
    """The class that an answer in any mode says it is for."""
    first = answer[0] if isinstance(answer, tuple) and answer else answer
    return first.variable if isinstance(first, Value | Distribution) else None


def _check_pair(answer: object) -> None:
    is_pair = isinstance(answer, tuple | list) and len(answer) == 2 and np.iterable(answer[1])
    if not is_pair:
        raise BadOutput(f"returned {answer!r:.60} for GetBoth, instead of (value, probabilities)")


def _position(class_var: Discrete, value: object) -> int:
    """The position of a label. A number that could mean another class as a position is refused."""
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
    """Probabilities that come with their labels, in the order of `class_var`."""
    if not isinstance(probabilities, Distribution | Mapping):
        return probabilities
    ordered = [0.0] * len(class_var.values)
    for label, probability in probabilities.items():
        if probability != 0:
            ordered[_position(class_var, label)] += probability
    return ordered
