"""The search for a smallest table that shows a fault."""

from collections.abc import Callable
from functools import cache
from itertools import compress, count
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import hypothesis
import numpy as np
from hypothesis import configuration
from hypothesis import strategies as st

from satsuma.data import Table
from satsuma.evaluation import progress


class _Choice(NamedTuple):
    """What to keep of a table."""

    rows: tuple[bool, ...]
    columns: tuple[bool, ...]
    heaviest: float
    keeps_unknowns: bool
    keeps_decimals: bool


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
        is_in_time = next(tries) < _MOST_TRIES
        advance(is_in_time)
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
    """One round of the search. It gives the table itself if no part of it fails."""
    row_count, column_count = data.X.shape
    rows = st.tuples(*[_KEEPS] * row_count)
    columns = st.tuples(*[_KEEPS] * column_count)
    heaviest = st.sampled_from([1, 2, np.inf, np.inf])
    choices = st.tuples(rows, columns, heaviest, _KEEPS, _KEEPS).map(_Choice._make)

    @cache
    def still_fails(choice: _Choice) -> bool:
        part = _part(data, choice)
        return part is not None and fails(part)

    try:
        found = hypothesis.find(choices, still_fails, settings=_SEARCH, random=Random(0))
    except hypothesis.errors.NoSuchExample:
        return data
    return _part(data, found) or data


def _part(data: Table, choice: _Choice) -> Table | None:
    """Some rows and columns, with simpler cells; or None if that leaves nothing to learn from."""
    rows = np.array(choice.rows)
    if not any(choice.columns) or not data._usable_rows()[rows].any():
        return None
    part = data[rows].select(list(compress(data.domain.features, choice.columns)))
    cells = np.column_stack([part.X, part.y])
    if not choice.keeps_unknowns:
        cells = np.nan_to_num(cells)
    if not choice.keeps_decimals:
        cells = cells.round() + 0  # adding 0 turns -0.0 into 0.0
    simpler = Table.from_numpy(cells[:, :-1], cells[:, -1], part.domain)
    return simpler.with_weights(np.minimum(part.weights, choice.heaviest))
