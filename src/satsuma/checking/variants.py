"""The changes to a table that laws make."""

from collections.abc import Callable, Collection, Sequence

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table, Variable

# Too little to change what a model should say, and enough to outweigh any rounding.
_NUDGE = 1e-3
#: Weights times this are never whole, so that they cannot be the counts of a frequency table.
NOT_WHOLE = np.pi / 3


def copied(data: Table) -> Table:
    """The same rows, for which nothing has been counted yet."""
    return data[np.arange(len(data))]


def unmarked(data: Table) -> Table:
    """The table without the mark of a frequency table, which is exempt from the law of ratios."""
    return data.with_weights(data.weights * NOT_WHOLE) if data.is_counted else data


def repeated(data: Table, times: int | Array) -> Table:
    """Each row so many times, in place."""
    return data[np.arange(len(data)).repeat(times)]


def spread(count: int, most: int) -> list[int]:
    """All positions below `count`; or `most` of them, from the first to the last."""
    return [round(x) for x in np.linspace(0, count - 1, min(count, most))]


def underived(data: Table) -> Table:
    """The table without derivations, which would not survive the changes to it."""
    for variable in data.domain._derived:
        data = data.with_column(attrs.evolve(variable, derivation=None), data[variable])
    return data


def blank_row(data: Table) -> Table:
    """One row of the table's domain, in which everything is unknown."""
    return Table(data.domain, [[None] * len(data.domain)])


def blanked(data: Table, feature: Variable, rows: int | slice) -> Table:
    """The table with one feature unknown in some rows."""
    column = np.array(data[feature])
    column[rows] = None
    return data.with_column(feature, column)


def unused(name: str, taken: Collection[str]) -> str:
    """A name that is not taken."""
    return unused(f"{name} 2", taken) if name in taken else name


def relisted(
    data: Table, which: Collection[Variable], change: Callable[[tuple[str, ...]], Sequence[str]]
) -> Table:
    """The same rows, with another list of labels for some variables."""
    variables = [
        Discrete(v.name, change(v.values)) if isinstance(v, Discrete) and v in which else v
        for v in data.domain
    ]
    return Table(Domain(variables, metas=data.domain.metas), data)


def with_classes(data: Table, labels: Sequence[str]) -> Table:
    """The table with these as the first labels of its class, in place of its own."""
    class_var = data.domain.class_var
    if not (labels and isinstance(class_var, Discrete)):
        return data
    others = [label for label in class_var.values if label not in labels]
    count = max(len(labels), len(class_var.values))
    renamed = Discrete(class_var.name, [*labels, *others][:count])
    return data.with_column(renamed, renamed.labels(data.stored(class_var)))


def with_positive_class(data: Table) -> Table:
    """The table with its continuous class shifted, so that its least value is 1."""
    return data.with_column(data.domain.require_class(), data.y - np.nanmin(data.y) + 1)


def with_other_classes(data: Table, rows: Array | bool = True) -> Table:
    """The table with another class in every row, or in those of a mask."""
    class_var = data.domain.require_class()
    y = np.nan_to_num(data.y)
    if isinstance(class_var, Discrete):
        other = class_var.labels((y.astype(np.intp) - 1) % len(class_var.values))
    else:
        # Mirrored within its range, so that a positive class stays positive. Adding 1 makes even
        # a constant class another.
        other = np.nanmin(data.y) + np.nanmax(data.y) - y + 1
    return data.with_column(class_var, np.where(rows, other, data[class_var]))


def contradicted(data: Table, own: float, other: float) -> Table:
    """Each usable row with one weight, followed by a twin of another class with the other."""
    twice = repeated(data.usable(), 2)
    is_twin = np.arange(len(twice)) % 2 == 1
    return with_other_classes(twice, is_twin).with_weights(np.where(is_twin, other, own))


def untied(data: Table, seed: int, discrete_only: bool, weighted: bool) -> Table:
    """The usable rows, nudged so that no two distances, and no two sums of weights, are equal."""
    random = np.random.default_rng(seed)
    data = data.usable()
    if not discrete_only:
        # A column of noise parts the rows whose labels are all alike.
        names = [variable.name for variable in data.domain.columns]
        data = data.with_column(unused("nudge", names), np.zeros(len(data)))
        for feature in data.domain.continuous_features:
            size = _NUDGE * (np.nan_to_num(data[feature]).std() or 1)
            data = data.with_column(feature, data[feature] + size * random.normal(size=len(data)))
    if weighted:
        return data.with_weights(data.weights * random.uniform(1, 1 + 10 * _NUDGE, len(data)))
    # Without weights, copies make the sums differ.
    return repeated(data, random.integers(1, 8, len(data)))
