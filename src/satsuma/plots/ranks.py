"""The critical-difference diagram (Demšar, 2006)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from satsuma.arrays import Array
from satsuma.comparison import Comparison
from satsuma.display import counted, shorten_apart
from satsuma.plots.canvas import COLOURS, as_typed, axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Point = tuple[float, float]

# The distance between two bars. Heights in this plot are in lines of text, from the axis down.
_BAR_SPACING = 0.55


def _groups(ranks: Array, distance: float) -> list[Array]:
    """Of ascending ranks, the longest runs in which no two are as far apart as `distance`."""
    ends = np.searchsorted(ranks, ranks + distance)
    reaches_further = np.diff(ends, prepend=0) > 0  # any other run lies within the one before
    runs = (ranks[start : ends[start]] for start in np.flatnonzero(reaches_further))
    return [run for run in runs if len(run) > 1]


def plot_critical_difference(
    comparison: Comparison, alpha: float = 0.05, ax: Axes | None = None
) -> Axes:
    """Mean ranks on a line. A bar joins learners that Nemenyi's test cannot tell apart."""
    if not isinstance(comparison, Comparison):
        raise TypeError("This plot takes the result of compare(learners, tables).")
    distance = comparison.critical_difference(alpha)
    names, merits = comparison.complete()
    names = shorten_apart(names)
    count = len(names)
    mean_ranks = comparison.ranks[~np.isnan(comparison.ranks)]
    order = np.argsort(mean_ranks, kind="stable")
    ranks = mean_ranks[order]
    labels = [f"{names[at]} ({mean_ranks[at]:.2f})" for at in order]
    groups = _groups(ranks, distance)

    # From the top down come the axis, the bars, the names in two columns, and the caption.
    top_of_names = 0.4 + _BAR_SPACING * (len(groups) + 1)
    depth = top_of_names + (count + 1) // 2
    # In inches: room for the axis, and for the longest name on either side of it.
    width = max(4, 0.4 * count) + 0.17 * max(map(len, labels))
    ax = axes(ax, width, 1.4 + 0.26 * depth)
    _draw_names(ax, ranks, labels, top_of_names)
    _draw_bars(ax, groups)

    caption = f"Critical difference {distance:.2f} (Nemenyi, α = {alpha:g})"
    if distance > count - 1:
        caption += ":\ntoo few tables for any ranks to differ"
    else:
        ax.plot([1, 1 + distance], [depth, depth], color=COLOURS[1], marker="|", clip_on=False)
    _write(ax, caption, (1, depth), (0, -15), "left")
    ax.set(xlim=(1, count), ylim=(depth, 0), xticks=range(1, count + 1), yticks=[])
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.xaxis.set(ticks_position="top", label_position="top")
    return as_typed(ax, f"Mean rank on {counted(len(merits), 'table')} by {comparison.label}")


def _draw_names(ax: Axes, ranks: Array, labels: list[str], top: float) -> None:
    """A line from each rank to its name. The better half stands on the left."""
    count = len(ranks)
    margin = 0.04 * (count - 1)
    for place, (rank, label) in enumerate(zip(ranks, labels)):
        if place < count / 2:
            edge = 1 - margin
            y = top + place
            _write(ax, label, (edge, y), (-4, 0), "right")
        else:
            edge = count + margin
            y = top + count - 1 - place
            _write(ax, label, (edge, y), (4, 0), "left")
        ax.plot([rank, rank, edge], [0, y, y], color="black", linewidth=0.8, clip_on=False)


def _draw_bars(ax: Axes, groups: list[Array]) -> None:
    """A bar ends exactly at its outer members, whose dots show it even where their ranks tie."""
    for level, group in enumerate(groups, 1):
        y = _BAR_SPACING * level
        ends = [group[0], group[-1]]
        (bar,) = ax.plot(ends, [y, y], "o-", color=COLOURS[0], linewidth=3, markersize=4)
        bar.set(solid_capstyle="butt", clip_on=False)


def _write(ax: Axes, text: str, at: Point, offset: Point, alignment: str) -> None:
    """Text near a point, moved by `offset` typographic points. It may lie outside the axes."""
    ax.annotate(
        text,
        at,
        offset,
        textcoords="offset points",
        horizontalalignment=alignment,
        verticalalignment="center",
        annotation_clip=False,
    )
