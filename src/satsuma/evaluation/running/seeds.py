"""Seeds for the global generators of NumPy and Python, so that a fit draws the same anywhere."""

# ruff: noqa: NPY002
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

# NumPy's seeds have 32 bits. One of them is left free, so that a fold's number can be added.
_NUMPY_SEEDS = 2**31


class Seeds:
    """A seed for each fold, from the next number of each generator."""

    def __init__(self) -> None:
        self._numpy, self._python = _draw()
        self.were_used = False

    def seed_fold(self, fold: int) -> None:
        """Seed both generators for a fit."""
        np.random.seed(self._numpy + fold)
        random.seed(self._python + fold)

    def have_moved(self, fold: int) -> bool:
        """Whether anything was drawn since `seed_fold`."""
        # Drawing once more is quicker than reading the generators' states.
        following = _draw()
        self.seed_fold(fold)
        return following != _draw()


def _draw() -> tuple[int, int]:
    return int(np.random.random() * _NUMPY_SEEDS), random.getrandbits(32)


@contextmanager
def borrowed_generators() -> Iterator[Seeds]:
    """The caller gets the generators back as they were; or one draw further, if a fit drew."""
    numpy_state = np.random.get_state(legacy=False)
    python_state = random.getstate()
    seeds = Seeds()
    try:
        yield seeds
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)
        if seeds.were_used:
            _draw()
