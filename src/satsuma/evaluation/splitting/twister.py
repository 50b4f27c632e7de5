"""Random draws that are the same on every machine and NumPy version, and the same as Orange 2's."""

import numpy as np

from satsuma.arrays import Array
from satsuma.data import rows_by_key
from satsuma.errors import check_number

# The Mersenne Twister's state has 624 words. Its first publication (Matsumoto and Nishimura, 1998)
# fills them with the seed times the powers of this multiplier.
_STATE_WORDS = 624
_MULTIPLIER = 69069


def random_stream(seed: int) -> np.random.MT19937:
    """A generator whose `random_raw` gives the Mersenne Twister's 32-bit outputs."""
    check_number("seed", seed, 0)
    factors = np.full(_STATE_WORDS, _MULTIPLIER, dtype=np.uint32)
    factors[0] = (2 * int(seed) + 1) % 2**32
    key = factors.cumprod(dtype=np.uint32)
    generator = np.random.MT19937(0)
    generator.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": _STATE_WORDS}}
    return generator


def shuffled(strata: Array, seed: int) -> Array:
    """The rows of each stratum in turn, each list shuffled from one stream."""
    stream = random_stream(seed)
    lists = [rows for rows in rows_by_key(strata) if len(rows)]
    return np.concatenate([rows[_shuffled_order(stream, len(rows))] for rows in lists])


def _shuffled_order(stream: np.random.MT19937, size: int) -> Array:
    """The order that this loop would leave, worked out without a loop over the items.

        for step in range(1, size):
            target = next_output() % step
            items[step], items[target] = items[target], items[step]

    No position is touched before its own step. So each step puts item number `step` into its
    target, and receives what the latest earlier step with that target put there. If there was no
    such step, it receives whatever the target itself received at its own step.
    """
    steps = np.arange(1, size, dtype=np.uint32)
    targets = np.asarray(stream.random_raw(size - 1), dtype=np.uint32) % steps

    # Sort by target and then by step. One sort of both, packed in 64 bits, is the quickest.
    packed = np.sort(targets.astype(np.int64) << 32 | steps)
    targets = (packed >> 32).astype(np.int32)
    steps = packed.astype(np.int32)
    is_boundary = np.ones(size, dtype=bool)
    is_boundary[1:-1] = targets[1:] != targets[:-1]
    is_first_to_target = is_boundary[:-1]
    is_last_to_target = is_boundary[1:]

    # A negative entry, ~target, refers to what that target received. Follow those to their ends.
    order = np.zeros(size, dtype=np.int32)
    order[steps] = np.where(is_first_to_target, ~targets, np.roll(steps, 1))
    referring = np.flatnonzero(order < 0)
    while len(referring):
        followed = order[~order[referring]]
        order[referring] = followed
        referring = referring[followed < 0]

    # The last item to be swapped into a position stays there.
    last = np.flatnonzero(is_last_to_target)
    order[targets[last]] = steps[last]
    return order
