"""One cell, which knows its variable."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from satsuma.data.variable import Continuous, Discrete, Variable
from satsuma.display import quoted
from satsuma.errors import DataError, did_you_mean, listing, warn
from satsuma.labels import NO_NUMBER, is_number, label_of

T = TypeVar("T")

#: What can stand for a label: 1, 1.0 and "1" are one.
LABEL_LIKE = (str, Real, np.bool_)
#: What a word or a number means if it is no label. It equals no cell.
NO_LABEL = object()


def is_unknown(item: object) -> bool:
    """Whether a Python value stands for 'not known': None, NaN, '?' or ''."""
    if isinstance(item, str):
        return item.strip() in ("?", "")
    if isinstance(item, (float, np.floating)):
        return math.isnan(item)
    return item is None or type(item).__name__ in ("NAType", "NaTType")  # those of pandas


def number_of(item: object, variable: Variable) -> float:
    """The finite number that `item` stands for, or NaN if it is unknown."""
    if isinstance(item, float) and not math.isinf(item):
        return float(item)
    if is_unknown(item) or (isinstance(item, str) and item.strip().lower() in NO_NUMBER):
        return math.nan
    if isinstance(item, Real | np.bool_):
        number = float(item)
    elif is_number(str(item).strip()):
        number = float(str(item))
    else:
        raise DataError(
            f"{variable.name!r} is continuous, but {str(item)!r:.60} is not a number. "
            "Correct it, or make it unknown."
        )
    if math.isinf(number):
        raise DataError(f"{variable.name!r} has an infinite value. Correct it, or make it unknown.")
    return number


def label_meant(variable: Discrete, item: object) -> object:
    """The label that a word or a number is matched to; None for unknown; or else `NO_LABEL`."""
    if is_unknown(item) and not (isinstance(item, str) and item in variable.values):
        return None
    at = variable.find(item)
    return NO_LABEL if at is None else variable.values[at]


def warn_of_no_label(variable: Discrete, items: Sequence[object]) -> None:
    """Warn that a comparison with these items, if there are any, is false for every row."""
    if not items:
        return
    words = [label_of(item) for item in items]
    hint = did_you_mean(words[0], variable.values)
    warn(
        f"{variable.name!r} has no label {listing(words, 3)}, so no cell is equal to that.{hint} "
        f"Its labels are {listing(variable.values)}."
    )


def _like_a_number(
    operation: Callable[..., T], reflected: bool = False
) -> Callable[[Value, object], T]:
    """A method that applies an operator to a value's number, on its left unless `reflected`."""

    def method(self: Value, other: object) -> T:
        number = self._number()
        if isinstance(other, Value):
            other = other._number()
        return operation(other, number) if reflected else operation(number, other)

    return method


class Value:
    """A value that equals its label or its number.

    A discrete value is made from a label or from a position, which `int` and `float` return.

    >>> Value(Discrete("survived", ["no", "yes"]), 0)
    <satsuma.Value 'survived'='no'>
    >>> Value(Continuous("age"), 31) + 1
    32.0
    """

    __slots__ = ("_stored", "_variable")

    def __init__(self, variable: Variable, value: Any = None) -> None:
        if isinstance(value, Value):
            value = value.native()
        self._variable = variable
        #: A number, a position or a text; None if unknown.
        self._stored: Any
        if isinstance(variable, Continuous):
            self._stored = None if is_unknown(value) else number_of(value, variable)
        elif not isinstance(variable, Discrete):
            self._stored = None if value is None else str(value)
        elif is_unknown(value) and value not in variable.values:
            self._stored = None
        elif isinstance(value, str):
            self._stored = variable.index(value)
        elif 0 <= value < len(variable.values) and value == int(value):
            self._stored = int(value)
        else:
            raise DataError(
                f"{variable.name!r} has no value at position {value}. "
                f"Give a position from 0, or one of the labels {listing(variable.values)}."
            )

    @property
    def variable(self) -> Variable:
        """The variable that this is a value of."""
        return self._variable

    def is_special(self) -> bool:
        """Whether the value is unknown."""
        return self._stored is None

    def native(self) -> Any:
        """The label, number or text; None if unknown."""
        if isinstance(self._variable, Discrete) and self._stored is not None:
            return self._variable.values[self._stored]
        return self._stored

    def _number(self) -> float:
        if not isinstance(self._variable, Continuous):
            raise TypeError(
                f"{self._variable.name!r} is not continuous, so its values are not numbers. "
                "Compare with a label, or use int(value) for the position."
            )
        return float(self)

    def _key(self) -> object:
        """What the value prints as, and is equal to."""
        return "?" if self._stored is None else self.native()

    def __eq__(self, other: object) -> Any:
        variable = self._variable
        own = self.native()
        if isinstance(other, Value):
            theirs = other.native()
            if isinstance(variable, Discrete) and isinstance(theirs, str) and own != theirs:
                theirs = label_meant(variable, theirs)  # another file may spell it otherwise
            return own == theirs
        if not (isinstance(variable, Discrete) and isinstance(other, LABEL_LIKE)):
            return self._key() == other
        if own == other:
            return True
        label = label_meant(variable, other)
        if label is NO_LABEL:
            warn_of_no_label(variable, [other])
        return own == label

    def __bool__(self) -> bool:
        return not isinstance(self._variable, Continuous) or bool(float(self))

    def __hash__(self) -> int:
        return hash(self._key())

    def __float__(self) -> float:
        return math.nan if self._stored is None else float(self._stored)

    def __int__(self) -> int:
        if self._stored is None:
            raise DataError(f"{self._variable.name!r} is unknown here. Test is_special() first.")
        return int(self._stored)

    def __str__(self) -> str:
        return label_of(self._key())

    def __format__(self, spec: str) -> str:
        if isinstance(self._variable, Continuous) and spec and not spec.endswith("s"):
            return format(float(self), spec)
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"<satsuma.Value {quoted(self._variable.name)}={quoted(self._key()):.200}>"

    def __neg__(self) -> float:
        return -self._number()

    def __abs__(self) -> float:
        return abs(self._number())

    def __round__(self, digits: int | None = None) -> float:
        return round(self._number(), digits)

    __lt__ = _like_a_number(operator.lt)
    __le__ = _like_a_number(operator.le)
    __gt__ = _like_a_number(operator.gt)
    __ge__ = _like_a_number(operator.ge)
    __add__ = _like_a_number(operator.add)
    __sub__ = _like_a_number(operator.sub)
    __mul__ = _like_a_number(operator.mul)
    __truediv__ = _like_a_number(operator.truediv)
    __pow__ = _like_a_number(operator.pow)
    __radd__ = _like_a_number(operator.add, reflected=True)
    __rsub__ = _like_a_number(operator.sub, reflected=True)
    __rmul__ = _like_a_number(operator.mul, reflected=True)
    __rtruediv__ = _like_a_number(operator.truediv, reflected=True)
    __rpow__ = _like_a_number(operator.pow, reflected=True)
