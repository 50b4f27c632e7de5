"""A discrete column as users get it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from satsuma.arrays import Array
from satsuma.data.value import Value
from satsuma.data.variable import Discrete
from satsuma.labels import label_of


class LabelArray(np.ndarray[tuple[int], np.dtype[np.object_]]):
    """Labels, with None for unknown, that compare as cells do: "4" equals 4, and None "?"."""

    @classmethod
    def of(cls, variable: Discrete, positions: Array) -> LabelArray:
        """The labels at these positions."""
        return variable.labels(positions).view(cls)

    def _as_labels(self, other: object) -> Any:
        if self.dtype != object:  # NumPy keeps the class through astype
            return other
        items = np.asarray(other, dtype=object)
        has_mark = (items == "?").any() and "?" in np.asarray(self)

        def label(item: object) -> object:
            if isinstance(item, Value):
                return item.native()
            if isinstance(item, Real | np.bool_):
                return label_of(item)
            return None if item == "?" and not has_mark else item

        return np.frompyfunc(label, 1, 1)(items)

    def __eq__(self, other: object) -> Any:
        if isinstance(other, LabelArray):
            return np.asarray(self) == np.asarray(other)
        return np.asarray(self) == self._as_labels(other)

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __array_function__(
        self,
        function: Callable[..., object],
        types: Iterable[type],
        arguments: Iterable[Any],
        keywords: Mapping[str, object],
    ) -> Any:
        given = list(arguments)
        if function is np.isin and len(given) > 1 and given[0] is self:
            given[:2] = np.asarray(self), self._as_labels(given[1])
        return super().__array_function__(function, types, tuple(given), keywords)

    def __array_wrap__(self, result: Array, context: object = None, is_scalar: bool = False) -> Any:
        return result[()] if is_scalar else np.asarray(result)

    def __repr__(self) -> str:
        return repr(np.asarray(self))
