"""Plots of how a model's answer follows one or two columns."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Continuous, Discrete, Domain, Table, Variable
from satsuma.display import shorten, shorten_apart
from satsuma.inspection import Dependence, Values, partial_dependence, rows_and_columns
from satsuma.plots.canvas import (
    COLOURS,
    MARKERS,
    as_typed,
    axes,
    axes_with_legend,
    draw_line,
    draw_rows,
    legend,
    legend_height,
    name_ticks,
    panels,
)
from satsuma.protocol import ClassifierLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The cells along each side of a map. With fewer, a slanted border looks like stairs.
_MAP_CELLS = 80
# A map reaches beyond the rows by this share of their range, so that no point is cut in half.
_MAP_MARGIN = 0.04
# More lines or panels than these cannot be told apart.
_MOST_LINES = 28
_MOST_PANELS = 12


def plot_dependence(
    model: ClassifierLike,
    data: Table,
    *features: str | Variable,
    target: str | int | None = None,
    values: Values | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The `partial_dependence` of a model on one column or two, as lines or as a map.

    Two columns of numbers give a map: of the mean answer, or of the regions of the classes with
    the rows on top. `target` names one class whose probability is shown instead.
    """
    rows, columns = rows_and_columns(data, features)
    if len(columns) == 2 and all(isinstance(column, Continuous) for column in columns):
        whole_range = {column.name: _across(rows[column]) for column in columns}
        found = partial_dependence(model, data, *columns, values={**whole_range, **(values or {})})
        if found.decisions is not None and target is None:
            return _regions(ax, found, found.decisions, rows)
        return _shades(ax, found, target)
    found = partial_dependence(model, data, *columns, values=values)
    if len(columns) == 1:
        return _line_for_each_class(ax, found, target)
    return _line_for_each_label(ax, found, target)


def _across(numbers: Array) -> Array:
    """Even steps over the whole range of a column."""
    low = np.nanmin(numbers)
    high = np.nanmax(numbers)
    margin = _MAP_MARGIN * (high - low or 1)
    return np.linspace(low - margin, high + margin, _MAP_CELLS)


def _answers(found: Dependence, target: str | int | None) -> dict[str, Array]:
    """What there is to draw, by name: the mean answer, or the probability of each class."""
    class_var = found.class_var
    if not isinstance(class_var, Discrete):
        if target is not None:
            raise ValueError(f"{class_var.name!r} is continuous, so it has no target to choose.")
        return {f"Mean predicted {shorten(class_var.name, 30)}": found.answers}
    labels = shorten_apart(class_var.values, 24)
    shown = list(range(len(labels)))
    if target is not None:
        shown = [class_var.index(target)]
    elif len(labels) == 2:  # the first would only mirror the second
        shown = [1]
    name = shorten(class_var.name, 20)
    return {f"P({name} = {labels[at]})": found.answers[..., at] for at in shown}


def _draw_lines(ax: Axes, column: Variable, x: Array, heights: dict[str, Array]) -> None:
    """Lines along a column of numbers. Labels have no order to follow, so they get only marks."""
    is_labels = isinstance(column, Discrete)
    positions = np.arange(len(x)) if is_labels else x
    lines = [draw_line(ax, positions, y, number) for number, y in enumerate(heights.values())]
    if is_labels:
        name_ticks(ax, positions.tolist(), x.tolist())
        ax.margins(x=0.5 / len(x))
        for line in lines:
            line.set(linestyle="", markersize=7)
    if len(lines) > 1:
        legend(ax, lines, list(heights))


def _line_for_each_class(ax: Axes | None, found: Dependence, target: str | int | None) -> Axes:
    answers = _answers(found, target)
    if len(answers) > _MOST_LINES:
        raise ValueError(f"{len(answers)} classes are too many to plot. Name one with target=.")
    (column,) = found.features
    ax = axes_with_legend(ax, list(answers))
    _draw_lines(ax, column, found.values[0], answers)
    y_label = "Mean probability" if len(answers) > 1 else next(iter(answers))
    return as_typed(ax, column.name, y_label, found.model_name)


def _line_for_each_label(ax: Axes | None, found: Dependence, target: str | int | None) -> Axes:
    """One column runs along the bottom, and each label of the other gets a line.

    The one along the bottom is the column of numbers, or else the first. Each class gets a panel.
    """
    answers = _answers(found, target)
    if len(answers) > _MOST_PANELS:
        raise ValueError(f"{len(answers)} classes are too many to plot. Name one with target=.")
    along = 1 if isinstance(found.features[1], Continuous) else 0
    column = found.features[along]
    other = found.features[1 - along]
    labels = found.values[1 - along]
    if len(labels) > _MOST_LINES:
        raise ValueError(
            f"{other.name!r} has {len(labels)} labels, which are too many lines. Choose some "
            f"with values={{{other.name!r}: [...]}}."
        )
    names = [f"{shorten(other.name, 20)} = {label}" for label in labels]
    each = panels(ax, len(answers), height=3.8 + legend_height(names))
    for panel, (y_label, answer) in zip(each, answers.items()):
        by_label = answer if along == 1 else answer.T
        _draw_lines(panel, column, found.values[along], dict(zip(names, by_label)))
        as_typed(panel, column.name, y_label, found.model_name)
    return each[0]


def _shades(ax: Axes | None, found: Dependence, target: str | int | None) -> Axes:
    """A map of one number: the mean answer, or the probability of one class."""
    ((name, answer),) = _answers(found, target).items()
    ax = axes(ax, 6.2, 4.6)
    mesh = ax.pcolormesh(*found.values, answer.T, shading="nearest", rasterized=True)
    bar = ax.figure.colorbar(mesh, ax=ax)
    as_typed(bar.ax, y=name)
    return as_typed(ax, found.features[0].name, found.features[1].name, found.model_name)


def _regions(ax: Axes | None, found: Dependence, decisions: Array, rows: Table) -> Axes:
    """A map of the class that the model gives. The rows lie on top, coloured by actual class."""
    from matplotlib.colors import to_rgba_array

    class_var = found.class_var
    assert isinstance(class_var, Discrete)
    labels = class_var.values
    colours = _colours(len(labels))
    ax = axes_with_legend(ax, labels, height=5)
    tints = to_rgba_array(colours, alpha=0.25)
    ax.pcolormesh(*found.values, tints[decisions.T], shading="nearest", rasterized=True)

    x, y = (rows[column] for column in found.features)
    sizes = rows.weights / rows.weights.mean()
    actual = _actual_classes(rows, class_var)
    marks = []
    for at, colour in enumerate(colours):
        own = actual == at
        marker = MARKERS[at % len(MARKERS)]
        marks.append(draw_rows(ax, x[own], y[own], sizes[own], color=colour, marker=marker))
    unknown = actual < 0
    draw_rows(ax, x[unknown], y[unknown], sizes[unknown], color="0.4", marker=".")
    legend(ax, marks, labels)
    title = f"{found.model_name}: regions of {shorten(class_var.name, 30)}"
    return as_typed(ax, found.features[0].name, found.features[1].name, title)


def _colours(count: int) -> list[str]:
    """A colour for each class. Regions have no dashes or marks, so none may be used twice."""
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    if count <= len(COLOURS):
        return list(COLOURS[:count])
    return [to_hex(colour) for colour in colormaps["turbo"](np.linspace(0, 1, count))]


def _actual_classes(rows: Table, class_var: Discrete) -> Array:
    """Each row's position among the model's classes, or -1 where that is not known."""
    if rows.domain.find(class_var.name) is None:
        return np.full(len(rows), -1)
    return Table(Domain([], class_var), rows).stored(class_var)
