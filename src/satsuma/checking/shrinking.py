"""The search for a smallest table that shows a fault."""

from collections.abc import Callable
from functools import cache
from itertools import compress, count
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import hypothesis
import numpy as np
from hypothesis import configuration
from hypothesis import strategies as st

from satsuma.data import Table
from satsuma.evaluation import progress

_Mask = tuple[bool, ...]

# Hypothesis shrinks towards the first choice. Most draws keep a part, so a fault soon shows again.
_KEEPS = st.sampled_from([False, True, True, True])
# Each try trains the learner a few times.
_MOST_TRIES = 250
_SEARCH = hypothesis.settings(
    database=None,
    deadline=None,
    phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    max_examples=100,
)


def smallest(data: Table, fails: Callable[[Table], bool]) -> Table:
    """A smallest part of a table that still fails. Each round starts from the last one's result."""
    tries = count()

    def fails_in_time(part: Table) -> bool:
        advance(is_in_time := next(tries) < _MOST_TRIES)
        return is_in_time and fails(part)

    before = configuration.storage_directory(intent_to_write=False)
    with TemporaryDirectory() as folder, progress(_MOST_TRIES, "try") as advance:
        configuration.set_hypothesis_home_dir(folder)  # or it leaves one in the user's directory
        try:
            while (part := _smaller(data, fails_in_time)).X.size < data.X.size:
                data = part
            return part
        finally:
            configuration.set_hypothesis_home_dir(str(getattr(before, "path", before)))


def _smaller(data: Table, fails: Callable[[Table], bool]) -> Table:
    rows, columns = (st.tuples(*[_KEEPS] * size) for size in data.X.shape)
    choices = st.tuples(rows, columns, st.sampled_from([1, 2, np.inf, np.inf]), *[_KEEPS] * 2)

    @cache
    def still_fails(choice: tuple[Any, ...]) -> bool:
        return (part := _part(data, *choice)) is not None and fails(part)

    try:
        found = hypothesis.find(choices, still_fails, settings=_SEARCH, random=Random(0))
    except hypothesis.errors.NoSuchExample:
        return data
    return _part(data, *found) or data


def _part(
    data: Table, rows: _Mask, columns: _Mask, heaviest: float, keeps_gaps: bool, keeps_digits: bool
) -> Table | None:
    """Some rows and columns, with simpler cells; or None if that leaves nothing to learn from."""
    if not any(columns) or not data._usable_rows()[list(rows)].any():
        return None
    part = data[np.array(rows)].select(list(compress(data.domain.features, columns)))
    cells = np.column_stack([part.X, part.y])
    cells = cells if keeps_gaps else np.nan_to_num(cells)
    cells = cells if keeps_digits else cells.round() + 0
    simpler = Table.from_numpy(cells[:, :-1], cells[:, -1], part.domain)
    return simpler.with_weights(np.minimum(part.weights, heaviest))
