"""Random draws that are the same on every machine and NumPy version, and the same as Orange 2's."""

import numpy as np

from satsuma.arrays import Array
from satsuma.data import rows_by_key
from satsuma.errors import check_number


def random_stream(seed: int) -> np.random.MT19937:
    """A generator whose `random_raw` gives the Mersenne Twister's 32-bit outputs."""
    check_number("seed", seed, 0)
    factors = np.full(624, 69069, dtype=np.uint32)
    factors[0] = (2 * int(seed) + 1) % 2**32
    generator = np.random.MT19937(0)
    key = factors.cumprod(dtype=np.uint32)
    generator.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": 624}}
    return generator


def shuffled(strata: Array, seed: int) -> Array:
    """The rows of each stratum in turn, each list shuffled from one stream."""
    stream, lists = random_stream(seed), rows_by_key(strata)
    return np.concatenate([rows[_swapped(stream, len(rows))] for rows in lists if len(rows)])


def _swapped(stream: np.random.MT19937, size: int) -> Array:
    """The order after swapping item i with item (next output mod i), for i = 1 .. size - 1."""
    steps = np.arange(1, size, dtype=np.uint32)
    targets = np.asarray(stream.random_raw(size - 1), dtype=np.uint32) % steps
    pairs = np.sort(targets.astype(np.int64) << 32 | steps)
    target, step = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
    changes = np.ones(size, dtype=bool)
    changes[1:-1] = target[1:] != target[:-1]
    # At its own step a position receives the item last swapped into its target. If there was
    # none, it receives what the target received at its own step, marked here as ~target.
    received = np.zeros(size, dtype=np.int32)
    received[step] = np.where(changes[:-1], ~target, np.roll(step, 1))
    waiting = np.flatnonzero(received < 0)
    while len(waiting):
        found = received[waiting] = received[~received[waiting]]
        waiting = waiting[found < 0]
    # The last item to be swapped into a position stays there.
    last = np.flatnonzero(changes[1:])
    received[target[last]] = step[last]
    return received
