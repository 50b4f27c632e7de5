"""The search for a smallest table that shows a fault."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import count
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import hypothesis
import numpy as np
from hypothesis import configuration
from hypothesis import strategies as st

from satsuma.data import Discrete, Domain, Table
from satsuma.evaluation import progress

# Hypothesis shrinks towards the first choice. Most draws keep a part, so a fault soon shows again.
_KEEPS = st.sampled_from([False, True, True, True])
_WEIGHTS = st.sampled_from([1, 2, None, None, None])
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
    choices = st.tuples(
        st.tuples(*[_KEEPS] * len(data)),
        st.tuples(*[_KEEPS] * len(data.domain.features)),
        st.tuples(*[_WEIGHTS] * len(data)),
        *[_KEEPS] * 3,
    )

    @cache
    def still_fails(choice: tuple[Any, ...]) -> bool:
        part = _part(data, *choice)
        return bool(part.domain.features and part._usable_rows().any() and fails(part))

    try:
        return _part(
            data, *hypothesis.find(choices, still_fails, settings=_SEARCH, random=Random(0))
        )
    except hypothesis.errors.NoSuchExample:
        return data


def _part(
    data: Table,
    rows: tuple[bool, ...],
    columns: tuple[bool, ...],
    weights: tuple[int | None, ...],
    keeps_unknowns: bool,
    keeps_decimals: bool,
    keeps_labels: bool,
) -> Table:
    cells = np.column_stack([data.X, data.y])[np.ix_(rows, [*columns, True])]
    cells = cells if keeps_unknowns else np.nan_to_num(cells)
    cells = cells if keeps_decimals else cells.round() + 0
    features = [feature for feature, kept in zip(data.domain.features, columns) if kept]
    part = Table.from_numpy(cells[:, :-1], cells[:, -1], Domain(features, data.domain.class_var))
    lighter = np.array(
        [own if x is None else min(x, own or 1) for x, own in zip(weights, data.weights)]
    )
    if not lighter[list(rows)].any():
        return part[:0]
    part = part.with_weights(lighter[list(rows)])
    for variable in part.domain:
        if isinstance(variable, Discrete) and not keeps_labels:
            used = [label for label in variable.values if label in part[variable]]
            part = part.with_column(Discrete(variable.name, used or ["a"]), part[variable])
    return part
