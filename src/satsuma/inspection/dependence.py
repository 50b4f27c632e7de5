"""Partial dependence (Friedman, 2001): how a model's answer follows one or two columns.

Every row is given the same value in that column, and the model's answers are averaged. That is
repeated for a grid of values. The other columns stay as they are.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, String, Table, Variable, inner
from satsuma.display import Cell, Figure, Grid, Printable, quoted
from satsuma.errors import DataError, check_number, listing
from satsuma.evaluation import check_trained, progress, random_stream
from satsuma.inspection.editing import with_dropped_sources, with_values, without_dependents
from satsuma.inspection.sampling import draw_rows
from satsuma.protocol import ClassifierLike, Prediction, domain_of, name_of, predict, require_table

#: By column, the values to try.
Values = Mapping[str, Iterable[object]]

# A grid leaves out this share of the weight at each end, so that no wild value stretches it.
_TAIL = 0.01
# Nobody waits for more answers than these, so past them a sample of the rows is averaged.
_MOST_ANSWERS = 1_000_000
# The mean of fewer rows would be too rough to read.
_LEAST_ROWS = 100
# Copies of the table are predicted together, up to about so many rows and cells.
_ROWS_AT_ONCE = 2**15
_CELLS_AT_ONCE = 2**21


@attrs.frozen(repr=False, eq=False)
class Dependence(Printable):
    """A model's mean answer at each value of one column, or at each pair of values of two."""

    model_name: str
    class_var: Variable
    features: list[Variable]
    #: For each feature, the numbers or the labels that were tried.
    values: list[Array]
    #: An axis for each feature. With a discrete class, one more holds the mean probabilities.
    answers: Array
    #: The position of the class that most of the rows are given. None in regression.
    decisions: Array | None
    #: How the rows were sampled, if they were.
    note: str

    def _grids(self) -> list[Grid]:
        if isinstance(self.class_var, Discrete):
            answer_names = [f"P({label})" for label in self.class_var.values]
        else:
            answer_names = [self.class_var.name]
        answers = self.answers.reshape(-1, len(answer_names))
        points = itertools.product(*self.values)
        rows = [[*map(_cell, point), *answer] for point, answer in zip(points, answers)]
        names = [feature.name for feature in self.features]
        title = (
            f"{self.model_name}: mean answer for {quoted(self.class_var.name)}, "
            f"by {' and '.join(map(quoted, names))}"
        )
        notes = [self.note] if self.note else []
        return [Grid(title, [*names, *answer_names], rows, notes, most_rows=20)]


def _cell(value: str | float) -> Cell:
    return value if isinstance(value, str) else Figure(value, f"{value:.8g}")


def partial_dependence(
    model: ClassifierLike,
    data: Table,
    *features: str | Variable,
    points: int = 20,
    values: Values | None = None,
) -> Dependence:
    """The model's weighted mean answer if all rows had each value of one column, or of two.

    A column of labels takes those that occur, and one of numbers up to `points` quantiles.
    `values={"age": [30, 40, 50]}` gives others.

    >>> from satsuma import NaiveLearner
    >>> data = Table("titanic")
    >>> partial_dependence(NaiveLearner(data), data, "sex")
    naive: mean answer for 'survived', by 'sex'
    sex     P(no)  P(yes)
    female  0.295   0.705
    male    0.779   0.221
    """
    check_trained(name_of(model), model)
    check_number("points", points, 2)
    data, chosen = rows_and_columns(data, features)
    given = {data.domain[name]: each for name, each in (values or {}).items()}
    if strays := [column.name for column in given if column not in chosen]:
        raise ValueError(f"values= names {listing(strays)}, which was not asked for. Leave it out.")
    grid = []
    for column in chosen:
        if column in given:
            grid.append(_stored(column, given[column]))
        else:
            grid.append(_usual_values(data, column, points))

    shape = tuple(map(len, grid))
    data = without_dependents(data, chosen)
    if _reads_only(model, chosen):
        data = data[:1]  # all rows would get the same answers
    data, note = _affordable_rows(data, math.prod(shape))
    # The rows as they are come first, so that the user gets the usual errors and warnings.
    class_var = predict(model, data).class_var
    means = []
    decisions = []
    for prediction in _predictions_on_grid(model, data, chosen, grid):
        means.append(_mean_of_each_copy(prediction.numbers, data.weights))
        if isinstance(class_var, Discrete):
            is_given = np.equal.outer(prediction.values, range(len(class_var.values)))
            decisions.append(_mean_of_each_copy(is_given, data.weights).argmax(axis=1))

    answers = np.concatenate(means)
    return Dependence(
        name_of(model),
        class_var,
        chosen,
        values=[_shown(column, stored) for column, stored in zip(chosen, grid)],
        answers=answers.reshape(shape + answers.shape[1:]),
        decisions=np.concatenate(decisions).reshape(shape) if decisions else None,
        note=note,
    )


def rows_and_columns(
    data: Table, features: Sequence[str | Variable]
) -> tuple[Table, list[Variable]]:
    """The rows that have weight, and the one or two columns that were asked for."""
    require_table(data)
    if len(features) not in (1, 2) or not all(isinstance(x, str | Variable) for x in features):
        raise TypeError('Name one column or two, as in partial_dependence(model, data, "age").')
    data = with_dropped_sources(data[data.weights > 0])
    chosen = [data.domain[name] for name in features]
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"{chosen[0].name!r} is named twice. Give two different columns.")
    for column in chosen:
        if column == data.domain.class_var:
            raise DataError(f"{column.name!r} is the class. Name a column that the model reads.")
        if isinstance(column, String):
            raise DataError(
                f"{column.name!r} holds free text or dates, which have no grid of values. "
                "Name a column of labels or numbers, such as one that data.derive makes of it."
            )
        if not _is_known(data, column).any():
            raise DataError(f"{column.name!r} has no known value in these rows. Give other rows.")
    return data, chosen


def _is_known(data: Table, column: Variable) -> Array:
    stored = data.stored(column)
    return stored >= 0 if isinstance(column, Discrete) else ~np.isnan(stored)


def _usual_values(data: Table, column: Variable, points: int) -> Array:
    """The distinct values, in stored form; or weighted quantiles, if there are many numbers."""
    known = data[_is_known(data, column)]
    distinct = np.unique(known.stored(column))
    if isinstance(column, Discrete) or len(distinct) <= points:
        return distinct
    shares = np.linspace(_TAIL, 1 - _TAIL, points)
    numbers = known.stored(column)
    return np.unique(np.quantile(numbers, shares, weights=known.weights, method="inverted_cdf"))


def _stored(column: Variable, values: Iterable[object]) -> Array:
    """A user's own values in order, checked as those of a table's column are."""
    is_list = isinstance(values, Iterable) and not isinstance(values, str)
    rows = [[value] for value in values] if is_list else []
    table = Table(Domain([column], None), rows)
    if not rows or not _is_known(table, column).all():
        raise ValueError(f"values= needs a list of known values for {column.name!r}.")
    return np.unique(table.stored(column))


def _shown(column: Variable, stored: Array) -> Array:
    return column.labels(stored) if isinstance(column, Discrete) else stored


def _reads_only(model: ClassifierLike, columns: list[Variable]) -> bool:
    """Whether the model's answer is known to depend on no other columns than these."""
    domain = domain_of(model)
    if domain is None:
        return False
    read = {root.name for column in [*domain.features, *domain.metas] for root in column.roots()}
    return read <= {column.name for column in columns}


def _affordable_rows(data: Table, grid_size: int) -> tuple[Table, str]:
    """All rows; or a sample in which heavy rows are likelier, and a note that says so."""
    most = max(_LEAST_ROWS, _MOST_ANSWERS // grid_size)
    if len(data) <= most:
        return data, ""
    sample = data[draw_rows(data.weights, most, random_stream(0))].with_weights(None)
    return sample, f"Means of a sample of {most:,} of the {len(data):,} rows."


def _predictions_on_grid(
    model: ClassifierLike, data: Table, columns: list[Variable], grid: list[Array]
) -> Iterator[Prediction]:
    """The answers for one copy of the table at each point of the grid, a few copies at a time."""
    points = [axis.ravel() for axis in np.meshgrid(*grid, indexing="ij")]
    count = len(points[0])
    cells_in_a_copy = len(data) * len(data.domain.columns)
    step = max(1, min(_CELLS_AT_ONCE // cells_in_a_copy, _ROWS_AT_ONCE // len(data)))
    with progress(count, "value") as advance:
        for start in range(0, count, step):
            tried = [values[start : start + step] for values in points]
            copies = data[np.tile(np.arange(len(data)), len(tried[0]))]
            replaced = {x: values.repeat(len(data)) for x, values in zip(columns, tried)}
            with inner():
                prediction = predict(model, with_values(copies, replaced))
            advance(len(tried[0]))
            yield prediction


def _mean_of_each_copy(numbers: Array, weights: Array) -> Array:
    """The weighted means of the answers for copies of a table, which lie one after another."""
    by_copy = numbers.reshape(-1, len(weights), *numbers.shape[1:])
    means: Array = np.average(by_copy, axis=1, weights=weights)
    return means
