"""Collects the answers of a classifier that takes one row at a time."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from satsuma.data import Discrete, Table, Value, Variable
from satsuma.errors import listing
from satsuma.protocol.prediction import BadOutput, GetBoth, GetValue, Prediction
from satsuma.statistics import Distribution


def predict_rowwise(call: Callable[..., Any], data: Table, class_var: Variable) -> Prediction:
    """Call `call(row, mode)` for each row, and align the answers with `class_var` by label."""
    if not isinstance(class_var, Discrete):
        return Prediction.checked(class_var, len(data), [call(row, GetValue) for row in data])
    values, probabilities = [], []
    for row in data:
        answer = call(row, GetBoth)
        if not isinstance(answer, tuple | list) or len(answer) != 2 or not np.iterable(answer[1]):
            raise BadOutput(
                f"returned {answer!r:.60} for GetBoth, instead of (value, probabilities)"
            )
        values.append(_position(class_var, answer[0]))
        probabilities.append(_in_order(class_var, answer[1]))
    output = probabilities or np.empty((0, len(class_var.values)))
    checked = Prediction.checked(class_var, len(data), output)
    return Prediction(class_var, checked.probabilities, np.array(values, dtype=np.intp))


def _position(class_var: Discrete, value: Any) -> int:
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
        return list(probabilities)
    ordered = [0.0] * len(class_var.values)
    for label, probability in probabilities.items():
        if probability != 0:
            ordered[_position(class_var, label)] += probability
    return ordered
