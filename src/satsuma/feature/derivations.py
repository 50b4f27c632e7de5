"""The derivations that preprocessing attaches to variables."""

from typing import ClassVar

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Derivation, Discrete, Variable
from satsuma.tags import register


@register("binned")
@attrs.frozen
class Binned(Derivation):
    """The interval that a number falls in. A cut point belongs to the interval above it."""

    source: Variable
    cuts: tuple[float, ...]

    def compute(self, x: Array) -> Array:
        return np.where(np.isnan(x), np.nan, np.searchsorted(self.cuts, x, side="right"))


@register("filled")
@attrs.frozen
class Filled(Derivation):
    """A number or a value index in place of unknown."""

    source: Variable
    fill: float

    keeps_meaning: ClassVar[bool] = True

    def compute(self, x: Array) -> Array:
        return np.where(np.isnan(x), self.fill, x)


@register("restricted")
@attrs.frozen
class Restricted(Derivation):
    """The position among the values at `kept`. Any other value is unknown."""

    source: Discrete
    kept: tuple[int, ...]

    keeps_meaning: ClassVar[bool] = True

    def compute(self, x: Array) -> Array:
        positions: Array = np.full(len(self.source.values) + 1, np.nan)
        positions[list(self.kept)] = np.arange(len(self.kept))
        column: Array = positions[np.where(np.isnan(x), -1, x).astype(np.intp)]
        return column


@register("indicator")
@attrs.frozen
class Indicator(Derivation):
    """1 for one value and 0 for the others."""

    source: Variable
    index: int

    def compute(self, x: Array) -> Array:
        return np.where(np.isnan(x), np.nan, x == self.index)


@register("scaled")
@attrs.frozen
class Scaled(Derivation):
    """(x - offset) / scale."""

    source: Variable
    offset: float
    scale: float

    def compute(self, x: Array) -> Array:
        scaled: Array = (x - self.offset) / self.scale
        return scaled
