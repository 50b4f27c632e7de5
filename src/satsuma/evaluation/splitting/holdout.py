"""Splitting a table once into a training and a test table: at random, or by time."""

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table, Variable, distinct_values
from satsuma.errors import DataError
from satsuma.evaluation.splitting.dealing import check_proportion, draw_part
from satsuma.evaluation.splitting.forward import time_ranks
from satsuma.evaluation.splitting.groups import check_groups_together, for_dealing
from satsuma.hints import keyword_hints
from satsuma.protocol import require_table


@keyword_hints
def split(
    data: Table,
    proportion: float = 0.5,
    seed: int = 0,
    stratified: bool = True,
    *,
    by: str | Variable | None = None,
) -> tuple[Table, Table]:
    """Two tables with all the rows, `proportion` of them in the first. Groups stay together.

    The rows are drawn at random. With `by`, a column of numbers or dates, the first table has the
    earliest rows instead, and rows of equal time stay together.

    >>> train, test = split(Table("iris"), 0.7)
    >>> len(train), len(test)
    (105, 45)
    >>> past, future = split(Table("auto-mpg"), 0.8, by="model_year")
    >>> sorted(set(future["model_year"]))
    ['80', '81', '82']
    """
    require_table(data)
    if by is None:
        is_first = draw_part(for_dealing(data), proportion, seed, stratified)
    else:
        is_first = _earliest(data, proportion, by)
    return data[is_first], data[~is_first]


def _earliest(data: Table, proportion: float, by: str | Variable) -> Array:
    """A mask of the rows up to the time that comes nearest to `proportion` of them."""
    check_proportion(proportion)
    if not isinstance(by, str | Variable):
        raise TypeError(f"by must name a column of numbers or dates, but it is {by!r:.60}.")
    column = data.domain[by]
    if column == data.domain.class_var:
        raise DataError(f"The class {column.name!r} cannot give the times. Name another column.")
    times = _times(data, column)
    counts = data.weights if data.is_counted else None
    rows_at_each_time = np.bincount(times, counts)
    shares = rows_at_each_time.cumsum() / rows_at_each_time.sum()
    last_time = abs(shares[:-1] - proportion).argmin()  # the latest rows are always tested
    is_first: Array = times <= last_time
    check_groups_together(data, is_first)
    return is_first


def _times(data: Table, column: Variable) -> Array:
    """Each row's rank in time. A row that cannot be learned from may lack one, and comes first."""
    values, places = distinct_values(column, data.stored(column))
    lacks_time = places < 0
    if data.domain.class_var is not None:
        lacks_time &= data._usable_rows()
    if lacks_time.any():
        raise DataError(
            f"Row {lacks_time.argmax()} has no time, because its value in {column.name!r} is "
            "unknown. Give it one, or leave the row out."
        )
    ranks = time_ranks(column.name, values) if values else np.zeros(0, int)
    if not ranks.any():
        raise DataError(
            f"Splitting by {column.name!r} needs at least 2 distinct times. Name another column."
        )
    return np.where(places < 0, 0, ranks[places])
