"""What a classifier answers for a table, and the modes in which users ask for it."""

from __future__ import annotations

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array, log, read_only, softmax
from satsuma.data import Discrete, LabelArray, Unseen, Value, Variable
from satsuma.errors import listing
from satsuma.labels import name_key
from satsuma.protocol.output_checks import BadOutput, as_numbers, check_numbers, check_shapes
from satsuma.statistics import Distribution

# Probabilities this close, relative to their size, differ only by the order of additions.
TIE = 1e-9


class Mode(IntEnum):
    """What a classifier returns: the value, the probabilities, or both."""

    GetValue = 0
    GetProbabilities = 1
    GetBoth = 2

    def __repr__(self) -> str:
        return self.name


GetValue: Final = Mode.GetValue
GetProbabilities: Final = Mode.GetProbabilities
GetBoth: Final = Mode.GetBoth


def most_probable(probabilities: Array) -> Array:
    """A mask of the most probable classes in each row."""
    mask: Array = probabilities >= probabilities.max(axis=1, keepdims=True) * (1 - TIE)
    return mask


class Prediction:
    """A model's answer for a table. `_predict` returns one to say more than its probabilities.

    - `logs` stand in for the probabilities: their logarithms, up to a constant for each row. They
      keep apart the rows whose probabilities would round to 0 or 1.
    - `margins` are any other scores by which the model ranks rows, higher for a likelier class.
    - `values` are the positions of the chosen classes, if those need not be the most probable.

    All but `values` are rows by classes. In regression there are only `values`.
    """

    #: The class that the answer is for. It is set when the answer is checked.
    class_var: Variable
    _is_checked = False
    #: The numbers far outside the training range and the undefined formulas, if there were any.
    _unseen: Unseen | None = None

    def __init__(
        self,
        probabilities: ArrayLike | None = None,
        *,
        logs: ArrayLike | None = None,
        margins: ArrayLike | None = None,
        values: ArrayLike | None = None,
    ) -> None:
        given: dict[str, Array] = {}
        if probabilities is not None:
            given["probabilities"] = as_numbers(probabilities)
        if logs is not None:
            given["logs"] = as_numbers(logs)
        if margins is not None:
            given["margins"] = as_numbers(margins)
        if values is not None:
            given["values"] = as_numbers(values)
        self._given = given
        self._probabilities = given.get("probabilities")
        self.logs = given.get("logs")
        self.margins = given.get("margins")
        #: False if the model gave none. Its `probabilities` are then 1 for its value, and else 0.
        self.has_probabilities = probabilities is not None or logs is not None

    @property
    def chosen(self) -> Array | None:
        """The values, if the model chose them itself."""
        return self._given.get("values")

    @property
    def probabilities(self) -> Array | Any:
        """Rows by classes; None in regression."""
        if self._probabilities is None:
            if self.logs is not None:
                self._probabilities = read_only(softmax(self.logs))
            elif isinstance(self.class_var, Discrete):
                classes = np.arange(len(self.class_var.values))
                is_chosen = np.equal.outer(self.values, classes)
                self._probabilities = read_only(is_chosen.astype(float))
        return self._probabilities

    @property
    def log_probabilities(self) -> Array:
        """The logarithms of the probabilities, which are exact if the model gave its `logs`."""
        if self.logs is None:
            return log(self.probabilities)
        relative = self.logs - self.logs.max(axis=1, keepdims=True)
        totals = np.exp(relative).sum(axis=1, keepdims=True)
        logs: Array = relative - log(totals)
        return logs

    @property
    def values(self) -> Array:
        """Class indices, with the first of equally probable classes; numbers in regression."""
        if self.chosen is not None:
            return self.chosen
        if self.margins is not None and not self.has_probabilities:
            return read_only(self.margins.argmax(axis=1))
        return read_only(most_probable(self.probabilities).argmax(axis=1))

    @property
    def numbers(self) -> Array:
        """The probabilities, or the values in regression."""
        return self.probabilities if isinstance(self.class_var, Discrete) else self.values

    def given(self) -> dict[str, Array]:
        """What the model gave, as the constructor takes it."""
        return dict(self._given)

    @classmethod
    def checked(cls, class_var: Variable, rows: int, output: ArrayLike | Prediction) -> Prediction:
        """Take what `_predict` returned for so many rows, or refuse it."""
        if not rows and isinstance(class_var, Discrete):  # an empty list has no width to check
            answer = cls(np.empty((0, len(class_var.values))))
        elif isinstance(output, Prediction):
            answer = output
        elif isinstance(class_var, Discrete):
            answer = cls(probabilities=output)
        else:
            answer = cls(values=output)
        if answer._is_checked:  # a wrapper passes on an inner model's answer, with its class
            class_var = answer.class_var
        classes = len(class_var.values) if isinstance(class_var, Discrete) else None
        given = answer._given
        check_shapes(given, rows, classes)
        if not answer._is_checked:
            check_numbers(given, classes)
        if classes is not None and "values" in given:
            given["values"] = read_only(given["values"].astype(np.intp, copy=False))
        answer.class_var = class_var
        answer._is_checked = True
        return answer

    @classmethod
    def joined(cls, parts: Sequence[Prediction], order: Array) -> Prediction:
        """The checked answers for several tables as one, with its rows in this order.

        If only some parts have logs or margins, the others' probabilities stand in for them.
        """
        pieces = {"values": [part.values for part in parts]}
        if all(part.has_probabilities for part in parts):
            if any(part.logs is not None for part in parts):
                pieces["logs"] = [part._some_logs() for part in parts]
            else:
                pieces["probabilities"] = [part.probabilities for part in parts]
        if any(part.margins is not None for part in parts):
            pieces["margins"] = [part._some_margins() for part in parts]
        whole = cls(**{name: np.concatenate(arrays)[order] for name, arrays in pieces.items()})
        return cls.checked(parts[0].class_var, len(order), whole)

    def _some_logs(self) -> Array:
        return log(self.probabilities) if self.logs is None else self.logs

    def _some_margins(self) -> Array:
        return self.probabilities if self.margins is None else self.margins

    def aligned(self, class_var: Variable) -> Prediction:
        """The same answer, with the classes in another variable's order."""
        own = self.class_var
        if own == class_var:
            return self
        if isinstance(own, Discrete) and isinstance(class_var, Discrete):
            return self._moved(self._new_positions(own, class_var), class_var)
        has_same_name = name_key(own.name) == name_key(class_var.name)
        if type(own) is not type(class_var) or not has_same_name or own.derivation:
            raise BadOutput(f"predicts {own!r}, but the class is {class_var!r}")
        return self

    def _new_positions(self, own: Discrete, other: Discrete) -> Array:
        """Where each class is in `other`, or -1. It is an error if one with -1 is predicted."""
        found = map(other.find, own.values)
        positions = np.array([-1 if at is None else at for at in found])
        is_predicted = np.array(self.probabilities.any(axis=0))
        is_predicted[self.values] = True
        strays = own.labels(np.flatnonzero(is_predicted & (positions < 0)))
        if len(strays):
            raise BadOutput(f"predicts {strays[0]!r}, but the classes are {listing(other.values)}")
        return positions

    def _moved(self, positions: Array, class_var: Discrete) -> Prediction:
        """The answer with each class at its new position. Classes that meet there add up."""
        is_kept = positions >= 0
        arrays = {"values": positions[self.values]}
        for name, array in self._given.items():
            if name == "values":
                continue
            # Probabilities are summed from 0. Logs and margins are summed as logarithms, from -inf.
            add = np.add if name == "probabilities" else np.logaddexp
            sums = np.full((len(array), len(class_var.values)), add.identity, float)
            add.at(sums.T, positions[is_kept], array.T[is_kept])
            arrays[name] = sums
        moved = Prediction.checked(class_var, len(arrays["values"]), Prediction(**arrays))
        moved._unseen = self._unseen
        return moved

    def answer(self, mode: Mode, one_row: bool) -> Any:
        """The form that a user asked for."""
        if mode == GetBoth:
            return self.answer(GetValue, one_row), self.answer(GetProbabilities, one_row)
        class_var = self.class_var
        if mode == GetProbabilities:
            if not isinstance(class_var, Discrete):
                raise ValueError(
                    f"{class_var.name!r} is continuous, and a regression model has no "
                    "probabilities. Ask it for the value."
                )
            return Distribution(class_var, self.probabilities[0]) if one_row else self.probabilities
        if one_row:
            return Value(class_var, self.values[0])
        if isinstance(class_var, Discrete):
            return LabelArray.of(class_var, self.values)
        return self.values

    def __repr__(self) -> str:
        rows = max(map(len, self.given().values()), default=0)
        return f"<satsuma.Prediction with {' and '.join(self.given())} for {rows:,} rows>"
