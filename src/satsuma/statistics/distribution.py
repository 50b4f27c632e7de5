"""Probabilities of a discrete variable's values."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from satsuma.arrays import Array
from satsuma.data import Discrete, Value
from satsuma.errors import DataError
from satsuma.tags import register

_MOST_SHOWN = 50


@register("distribution")
class Distribution:
    """A probability for each value of a variable, indexed by position, label or `Value`.

    >>> p = Distribution(Discrete("survived", ["no", "yes"]), [0.75, 0.25])
    >>> p, p["yes"], p[0]
    (<0.750, 0.250>, 0.25, 0.75)
    """

    __slots__ = ("_probabilities", "variable")

    def __init__(self, variable: Discrete, probabilities: ArrayLike) -> None:
        self.variable = variable
        given = np.asarray(probabilities, dtype=float)
        if given.shape != (len(variable.values),):
            raise DataError(
                f"{variable.name!r} has {len(variable.values)} values, but the probabilities "
                f"have shape {given.shape}. Give one for each value."
            )
        self._probabilities: list[float] = given.tolist()

    def __getitem__(self, key: int | str | Value) -> float:
        at = self.variable.index(str(key)) if isinstance(key, (str, Value)) else key
        return self._probabilities[at]

    def __len__(self) -> int:
        return len(self._probabilities)

    def __iter__(self) -> Iterator[float]:
        return iter(self._probabilities)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(self._probabilities, dtype=dtype)

    def items(self) -> list[tuple[str, float]]:
        """(label, probability) for each value."""
        return list(zip(self.variable.values, self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Distribution) and self.items() == other.items()

    def __hash__(self) -> int:
        return hash(tuple(self))

    def _ipython_key_completions_(self) -> list[str]:
        return list(self.variable.values)

    def __repr__(self) -> str:
        shown = [f"{p:.3f}" for p in self._probabilities[:_MOST_SHOWN]]
        if len(self) > _MOST_SHOWN:
            shown.append(f"… {len(self) - _MOST_SHOWN:,} more")
        return f"<{', '.join(shown)}>"
