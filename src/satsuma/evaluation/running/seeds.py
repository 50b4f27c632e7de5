"""Seeds for the global generators of NumPy and Python, so that a fit draws the same anywhere."""

# ruff: noqa: NPY002
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


class Seeds:
    """A seed for each fold, from the next number of each generator."""

    def __init__(self) -> None:
        self._numpy, self._python = _draw()
        self.were_used = False

    def sow(self, fold: int) -> None:
        """Seed both generators for a fit."""
        np.random.seed(self._numpy + fold)
        random.seed(self._python + fold)

    def have_moved(self, fold: int) -> bool:
        """Whether anything was drawn since `sow`. Drawing is quicker than reading the states."""
        following = _draw()
        self.sow(fold)
        return following != _draw()


def _draw() -> tuple[int, int]:
    return int(np.random.random() * 2**31), random.getrandbits(32)


@contextmanager
def borrowed_generators() -> Iterator[Seeds]:
    """The caller gets the generators back as they were; or one draw further, if a fit drew."""
    states, seeds = (np.random.get_state(legacy=False), random.getstate()), Seeds()
    try:
        yield seeds
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])
        if seeds.were_used:
            _draw()
