"""The critical-difference diagram (Demšar, 2006)."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from satsuma.arrays import Array
from satsuma.comparison import Comparison
from satsuma.display import counted, shorten_apart
from satsuma.plots.canvas import COLOURS, as_typed, axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In lines of text.
_BAR_SPACING = 0.55


def _groups(ranks: Array, distance: float) -> list[Array]:
    """Of ascending ranks, the longest runs in which no two are as far apart as `distance`."""
    ends = np.searchsorted(ranks, ranks + distance)
    reaches_further = np.diff(ends, prepend=0) > 0
    runs = (ranks[start : ends[start]] for start in np.flatnonzero(reaches_further))
    return [run for run in runs if len(run) > 1]


def plot_critical_difference(
    comparison: Comparison, alpha: float = 0.05, ax: Axes | None = None
) -> Axes:
    """Mean ranks on a line. A bar joins learners that Nemenyi's test cannot tell apart."""
    if not isinstance(comparison, Comparison):
        raise TypeError("This plot takes the result of compare(learners, tables).")
    distance, (names, merits) = comparison.critical_difference(alpha), comparison.complete()
    mean_ranks = comparison.ranks[~np.isnan(comparison.ranks)]
    count, names = len(names), shorten_apart(names)
    order = np.argsort(mean_ranks, kind="stable")
    ranks, labels = mean_ranks[order], [f"{names[x]} ({mean_ranks[x]:.2f})" for x in order]
    groups, half = _groups(ranks, distance), (count + 1) // 2
    top = 0.4 + _BAR_SPACING * (len(groups) + 1)
    depth = top + half
    ax = axes(ax, max(4, 0.4 * count) + 0.17 * max(map(len, labels)), 1.4 + 0.26 * depth)

    write = partial(ax.annotate, textcoords="offset points", va="center", annotation_clip=False)
    margin = 0.04 * (count - 1)
    for place, (rank, label) in enumerate(zip(ranks, labels)):
        is_left = place < half
        edge = 1 - margin if is_left else count + margin
        y = top + (place if is_left else count - 1 - place)
        ax.plot([rank, rank, edge], [0, y, y], color="black", linewidth=0.8, clip_on=False)
        write(label, (edge, y), (-4 if is_left else 4, 0), ha="right" if is_left else "left")
    # A bar ends exactly at its outer members, whose dots show it even where their ranks tie.
    for level, group in enumerate(groups, 1):
        ends, y = [group[0], group[-1]], _BAR_SPACING * level
        (bar,) = ax.plot(ends, [y, y], "o-", color=COLOURS[0], linewidth=3, markersize=4)
        bar.set(solid_capstyle="butt", clip_on=False)

    caption = f"Critical difference {distance:.2f} (Nemenyi, α = {alpha:g})"
    if distance > count - 1:
        caption += ":\ntoo few tables for any ranks to differ"
    else:
        ax.plot([1, 1 + distance], [depth, depth], color=COLOURS[1], marker="|", clip_on=False)
    write(caption, (1, depth), (0, -15), ha="left")
    ax.set(xlim=(1, count), ylim=(depth, 0), xticks=range(1, count + 1), yticks=[])
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.xaxis.set(ticks_position="top", label_position="top")
    return as_typed(ax, f"Mean rank on {counted(len(merits), 'table')} by {comparison.label}")
