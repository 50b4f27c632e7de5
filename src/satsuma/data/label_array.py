"""A discrete column as users get it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Set
from functools import lru_cache
from typing import Any, TypeGuard, cast

import numpy as np

from satsuma.arrays import Array
from satsuma.data.value import (
    LABEL_LIKE,
    NO_LABEL,
    Value,
    is_unknown,
    label_meant,
    warn_of_no_label,
)
from satsuma.data.variable import Discrete
from satsuma.errors import DataError, listing
from satsuma.labels import label_of


class LabelArray(np.ndarray[tuple[int], np.dtype[np.object_]]):
    """Labels, with None for unknown, that compare as cells do.

    "male" equals "Male", "4" equals 4, and None equals "?". A word that is no label gets a
    warning. An array with a number that is no label is refused, since it may hold positions.
    """

    #: It lists the labels, also those that no cell has.
    _variable = Discrete("labels")

    @classmethod
    def of(cls, variable: Discrete, positions: Array) -> LabelArray:
        """The labels at these positions."""
        labels = variable.labels(positions).view(cls)
        labels._variable = variable
        return labels

    def __array_finalize__(self, source: Array | None) -> None:
        if isinstance(source, LabelArray):  # this is a slice or a copy of it
            self._variable = source._variable

    def __reduce__(self) -> tuple[object, ...]:
        return _restored, (np.asarray(self), self._variable)

    def __eq__(self, other: object) -> Any:
        cells = np.asarray(self)
        if not _has_labels(self):
            return cells == other
        if _has_labels(other) and other._variable == self._variable:
            return cells == np.asarray(other)
        labels, strays = self._as_labels(other)
        if np.ndim(labels) > 0:
            self._refuse_numbers(strays)
        warn_of_no_label(self._variable, strays)
        return cells == labels

    def __ne__(self, other: object) -> Any:
        return ~(self == other)

    def __contains__(self, item: object) -> bool:
        label, _ = self._as_labels(item)  # to ask whether a label is there is no slip
        return bool((np.asarray(self) == label).any())

    def _as_labels(self, other: object) -> tuple[Any, list[object]]:
        """`other` in this array's spelling, and those of its words and numbers that are no label.

        Values and labels of another column are no slips, and so are not listed.
        """
        if not _has_labels(self):
            return other, []
        variable = self._with_assigned_labels()
        strays: list[object] = []

        @lru_cache(maxsize=None, typed=True)
        def spelled(item: Hashable, could_be_a_slip: bool) -> object:
            label = label_meant(variable, item)
            if label is NO_LABEL and could_be_a_slip:
                strays.append(item)
            return label

        is_a_column = _has_labels(other)

        def label(item: object) -> object:
            if isinstance(item, Value):
                return spelled(item.native(), False)
            if item is None or isinstance(item, LABEL_LIKE):
                return spelled(cast(Hashable, item), not is_a_column)
            return None if is_unknown(item) else item

        return np.frompyfunc(label, 1, 1)(np.asarray(other, dtype=object)), strays

    def _with_assigned_labels(self) -> Discrete:
        """The variable, with any other labels that the user has written into this array."""
        variable = self._variable
        if not self.flags.writeable:  # a table's own column
            return variable
        others = set(self.ravel().tolist()).difference(variable.values)
        assigned = [label for label in others if isinstance(label, str)]
        return Discrete(variable.name, [*variable.values, *assigned]) if assigned else variable

    def _refuse_numbers(self, strays: list[object]) -> None:
        numbers = [label_of(item) for item in strays if not isinstance(item, str)]
        if numbers:
            name = self._variable.name
            raise DataError(
                f"The labels of {name!r} are {listing(self._variable.values)}, but they are "
                f"compared with numbers that are no label: {listing(numbers, 5, str)}. data.y and "
                f"data.X hold the positions of labels. Compare with data[{name!r}] instead."
            )

    def __array_function__(
        self,
        function: Callable[..., object],
        types: Iterable[type],
        arguments: Iterable[Any],
        keywords: Mapping[str, object],
    ) -> Any:
        given = list(arguments)
        if function is np.isin and len(given) > 1 and given[0] is self:
            # NumPy would take a set for one item, which no cell equals.
            wanted = list(given[1]) if isinstance(given[1], Set) else given[1]
            labels, strays = self._as_labels(wanted)
            warn_of_no_label(self._variable, strays)
            given[:2] = np.asarray(self), labels
        return super().__array_function__(function, types, tuple(given), keywords)

    def __array_wrap__(self, result: Array, context: object = None, is_scalar: bool = False) -> Any:
        """What is computed from labels is a plain array."""
        return result[()] if is_scalar else np.asarray(result)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _has_labels(thing: object) -> TypeGuard[LabelArray]:
    """NumPy keeps the class through `astype`, after which the array holds no labels."""
    return isinstance(thing, LabelArray) and thing.dtype == object


def _restored(cells: Array, variable: Discrete) -> LabelArray:
    labels = cells.view(LabelArray)
    labels._variable = variable
    return labels
