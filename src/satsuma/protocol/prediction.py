"""What a classifier answers for a table, and the modes in which users ask for it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, Final

import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array, log, read_only, softmax
from satsuma.data import Discrete, LabelArray, Unseen, Value, Variable
from satsuma.display import shorten
from satsuma.errors import listing
from satsuma.labels import name_key
from satsuma.statistics import Distribution

# Probabilities this close, relative to their size, differ only by the order of additions.
TIE = 1e-9
# Wide enough for a model that computes in single precision.
_SLACK = 1e-5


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


class BadOutput(ValueError):
    """A classifier's answer breaks the protocol."""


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

    #: Set once the answer has been checked against it.
    class_var: Variable
    #: The far-out numbers that the model reported, if it met any.
    _unseen: Unseen | None = None
    logs: Array | None
    margins: Array | None
    _probabilities: Array | None

    def __init__(
        self,
        probabilities: ArrayLike | None = None,
        *,
        logs: ArrayLike | None = None,
        margins: ArrayLike | None = None,
        values: ArrayLike | None = None,
    ) -> None:
        given: dict[str, Array] = {}
        self._given, self._probabilities, self.logs, self.margins = given, None, None, None
        if probabilities is not None:
            self._probabilities = given["probabilities"] = _numbers(probabilities)
        if logs is not None:
            self.logs = given["logs"] = _numbers(logs)
        if margins is not None:
            self.margins = given["margins"] = _numbers(margins)
        if values is not None:
            given["values"] = _numbers(values)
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
                self._probabilities = read_only(np.equal.outer(self.values, classes) * 1.0)
        return self._probabilities

    @property
    def log_probabilities(self) -> Array:
        """The logarithms of the probabilities, which are exact if the model gave its `logs`."""
        if self.logs is None:
            return log(self.probabilities)
        relative = self.logs - self.logs.max(axis=1, keepdims=True)
        return relative - log(np.exp(relative).sum(axis=1, keepdims=True))  # type: ignore[no-any-return]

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
        discrete = isinstance(class_var, Discrete)
        if not isinstance(output, Prediction):
            output = cls(output) if discrete else cls(values=output)
        answer = output
        if not rows and isinstance(class_var, Discrete):  # an empty list has no width to check
            answer = cls(np.empty((0, len(class_var.values))))
        given, was_checked = answer._given, hasattr(answer, "class_var")
        class_var = answer.class_var if was_checked else class_var
        classes = len(class_var.values) if isinstance(class_var, Discrete) else None
        if not given or (classes is None and list(given) != ["values"]):
            raise BadOutput("returned no values" if classes is None else "returned nothing")
        for name, array in given.items():
            shape = (rows,) if name == "values" else (rows, classes)
            if array.shape != shape:
                layout = "one number for each row" if name == "values" else "rows by classes"
                raise BadOutput(f"returned the wrong shape, {array.shape}, for {shape}: {layout}")
            if not was_checked:
                _check(name, array, classes)
        if classes is not None and "values" in given:
            given["values"] = read_only(given["values"].astype(np.intp, copy=False))
        answer.class_var = class_var
        return answer

    @classmethod
    def joined(cls, parts: Sequence[Prediction], order: Array) -> Prediction:
        """The checked answers for several tables as one, with its rows in this order."""
        given = {name for part in parts for name in part.given()}
        columns = {"values": [part.values for part in parts]}
        if all(part.has_probabilities for part in parts):
            if "logs" in given:
                columns["logs"] = [
                    log(p.probabilities) if p.logs is None else p.logs for p in parts
                ]
            else:
                columns["probabilities"] = [part.probabilities for part in parts]
        if "margins" in given:
            columns["margins"] = [
                p.probabilities if p.margins is None else p.margins for p in parts
            ]
        whole = cls(**{name: np.concatenate(arrays)[order] for name, arrays in columns.items()})
        return cls.checked(parts[0].class_var, len(order), whole)

    def aligned(self, class_var: Variable) -> Prediction:
        """The same answer, with the classes in another variable's order."""
        own = self.class_var
        if own == class_var:
            return self
        renamed = name_key(own.name) != name_key(class_var.name) or own.derivation
        if type(own) is not type(class_var) or (renamed and not isinstance(own, Discrete)):
            raise BadOutput(f"predicts {own!r}, but the class is {class_var!r}")
        if not (isinstance(own, Discrete) and isinstance(class_var, Discrete)):
            return self
        places = np.array([-1 if (at := class_var.find(x)) is None else at for x in own.values])
        is_predicted = np.array(self.probabilities.any(axis=0))
        is_predicted[self.values] = True
        if len(strays := own.labels(np.flatnonzero(is_predicted & (places < 0)))):
            raise BadOutput(
                f"predicts {strays[0]!r}, but the classes are {listing(class_var.values)}"
            )
        parts = {"values": places[self.values]}
        for name, array in self.given().items():
            if name != "values":
                add = np.add if name == "probabilities" else np.logaddexp
                parts[name] = np.full((len(array), len(class_var.values)), add.identity, float)
                add.at(parts[name].T, places[places >= 0], array.T[places >= 0])
        moved = Prediction.checked(class_var, len(parts["values"]), Prediction(**parts))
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
        return (
            LabelArray.of(class_var, self.values)
            if isinstance(class_var, Discrete)
            else self.values
        )

    def __repr__(self) -> str:
        rows = max(map(len, self.given().values()), default=0)
        return f"<satsuma.Prediction with {' and '.join(self.given())} for {rows:,} rows>"


def _numbers(given: ArrayLike) -> Array:
    """A copy, because a classifier may reuse its array. Each class's numbers lie together."""
    try:
        return read_only(np.array(given, float, order="F"))
    except (TypeError, ValueError):
        shown = shorten(repr(given))
        raise BadOutput(f"returned {shown}, which is not an array of numbers") from None


def _check(name: str, array: Array, classes: int | None) -> None:
    """Refuse one part of an answer for its first bad row."""
    if name == "logs":
        if not math.isfinite(np.vdot(array.T, array.T)):  # one quick pass settles the usual case
            _require(np.isfinite(array.max(axis=1)), "logs with NaN, +inf or no finite one", array)
    elif name == "margins":
        _require(~np.isnan(array).any(axis=1), "NaN among its margins", array)
    elif name == "probabilities":
        least = array.min(axis=1)
        _require(least == least, "NaN among its probabilities", array)
        _require(least >= 0, "a negative probability", array)
        _require(abs(array.sum(axis=1) - 1) <= _SLACK, "probabilities that do not sum to 1", array)
    elif classes is None:
        _require(np.isfinite(array), "NaN or an infinite value", array)
    else:
        is_position = (array >= 0) & (array < classes) & (array == np.floor(array))
        _require(is_position, "a value that is not the position of a class", array)


def _require(is_sound: Array | np.bool_, fault: str, array: Array) -> None:
    if np.count_nonzero(is_sound) < len(array):
        row = int(is_sound.argmin())
        raise BadOutput(f"returned {fault}: {array[row].tolist()!r:.200} for row {row}")
