"""Splitting a table once, into a training and a test table."""

from satsuma.data import Table
from satsuma.evaluation.splitting.dealing import draw_part
from satsuma.hints import keyword_hints
from satsuma.protocol import require_table


@keyword_hints
def split(
    data: Table, proportion: float = 0.5, seed: int = 0, stratified: bool = True
) -> tuple[Table, Table]:
    """Two tables with all the rows, `proportion` of them in the first. Groups stay together.

    >>> train, test = split(Table("iris"), 0.7)
    >>> len(train), len(test)
    (105, 45)
    """
    require_table(data)
    is_first = draw_part(data, proportion, seed, stratified)
    return data[is_first], data[~is_first]
