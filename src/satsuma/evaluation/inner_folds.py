"""The `folds` of a learner that tests itself inside its training table."""

from collections.abc import Iterable
from typing import TypeAlias

from satsuma.data import Table, Variable
from satsuma.errors import check_number
from satsuma.evaluation.splitting.forward import ForwardFolds

#: A number, a column's name, or `ForwardFolds`.
InnerFolds: TypeAlias = int | str | ForwardFolds


def as_inner_folds(folds: InnerFolds | Variable) -> InnerFolds:
    """Checked `folds` of a learner, which does not know in advance which rows it will get."""
    if isinstance(folds, Variable):
        return folds.name
    if isinstance(folds, str | ForwardFolds):
        return folds
    if isinstance(folds, Iterable) or hasattr(folds, "split"):
        raise TypeError(
            "Inner folds are a number, a column's name or ForwardFolds. Folds that are given row "
            "by row would mean other rows in each training table. Put their labels in a column, "
            "as in data.with_column('fold', labels), and pass folds='fold'."
        )
    check_number("folds", folds, 2)
    return int(folds)


def set_folds_aside(data: Table, folds: object) -> Table:
    """The table with the column that gives the folds as a meta, if a column gives them."""
    if isinstance(folds, ForwardFolds):
        return data.set_aside(folds.column, "folds")
    if isinstance(folds, str):
        return data.set_aside(folds, "folds")
    return data
