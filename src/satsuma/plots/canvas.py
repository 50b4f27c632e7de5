"""What all plots share: axes, colours, and text that is shown as typed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array
from satsuma.display import shorten, shorten_apart
from satsuma.errors import import_extra

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D
    from matplotlib.text import Text

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and markers differ too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
MARKERS = "os^Dv"

# In characters: the width of a legend, and the part of an entry that its line takes.
_LEGEND_WIDTH = 56
_KEY_WIDTH = 6
# In inches, between the ticks and a legend.
_ROOM_FOR_A_LABEL = 0.26
# In inches, the height of a line of a legend.
_LEGEND_LINE = 0.22
# The most characters in a line of a title or of an axis's label.
_LONGEST_LINE = 70
# Beyond this, a PDF or SVG file holds the points as a picture, to stay small.
_MOST_VECTOR_POINTS = 5_000
# In square points, the area of a row of mean weight, and the limits for lighter and heavier rows.
_USUAL_AREA = 14
_LEAST_AREA = 1
_LARGEST_AREA = 300
# What fits along the bottom: so many names, and so many characters without slanting them.
_MOST_TICKS = 25
_MOST_UPRIGHT_CHARACTERS = 40


def axes(ax: Axes | None, width: float = 5.5, height: float = 4.2) -> Axes:
    """The given axes, or those of a new figure of this size in inches."""
    if ax is not None:
        if not hasattr(ax, "figure"):
            raise TypeError(f"ax must be matplotlib axes, not {ax!r:.60}. Give options by name.")
        return ax
    pyplot = import_extra("matplotlib.pyplot", "plot")
    new: Axes = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    return new


def panels(ax: Axes | None, count: int, height: float = 3.2) -> list[Axes]:
    """Axes with the same scales, up to three in a row, which divide the place of `ax`."""
    rows = math.ceil(count / 3)
    columns = math.ceil(count / rows)
    ax = axes(ax, 1.5 + 3.6 * columns, 0.6 + height * rows)
    if count == 1:
        return [ax]
    # Axes that were placed by hand are in no grid, so one is made that fills their place.
    left, bottom, right, top = ax.get_position().extents
    whole = ax.figure.add_gridspec(left=left, bottom=bottom, right=right, top=top)[0]
    cells = (ax.get_subplotspec() or whole).subgridspec(rows, columns)
    ax.set_subplotspec(cells[0])
    others = [ax.figure.add_subplot(cells[at], sharex=ax, sharey=ax) for at in range(1, count)]
    return [ax, *others]


def as_typed(ax: Axes, x: str = "", y: str = "", title: str = "") -> Axes:
    """Label the axes, and keep matplotlib from reading any name as mathematics."""
    title = "\n".join(shorten(line, _LONGEST_LINE) for line in title.split("\n"))
    ax.set(xlabel=shorten(x, _LONGEST_LINE), ylabel=shorten(y, _LONGEST_LINE), title=title)
    texts = [ax.xaxis.label, ax.yaxis.label, ax.title, *ax.texts]
    if box := ax.get_legend():
        texts += box.get_texts()
    for text in texts:
        text.set_parse_math(False)
    texts += _named_ticks_as_typed(ax)
    fonts = _fonts_for("".join(text.get_text() for text in texts))
    for text in texts:
        text.set(usetex=False, family=[*text.get_fontfamily(), *fonts])
    return ax


def _named_ticks_as_typed(ax: Axes) -> list[Text]:
    """The ticks that were given as a list of names, set so that none is read as mathematics.

    Only names with a dollar sign could be misread, and only those are changed. If the user later
    chooses a log scale, the same ticks get texts such as 10², which must be read as mathematics.
    """
    from matplotlib.ticker import FuncFormatter

    ticks = []
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(axis.get_major_formatter(), FuncFormatter):
            ticks += axis.get_ticklabels()
    for tick in ticks:
        tick.set_parse_math("$" not in tick.get_text())
    return ticks


def _fonts_for(text: str) -> list[str]:
    """Installed fonts for the characters that the default font lacks, as it does Chinese."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

    def lacking(codes: set[int], family: str | None) -> set[int]:
        """The characters that a font lacks. The family None is the default font."""
        font = get_font(findfont(FontProperties(family=family and [family])))
        return {code for code in codes if not font.get_char_index(code)}

    fonts = []
    codes = lacking(set(map(ord, text)) - {ord("\n")}, family=None)
    # The "Last Resort" fonts have a box for every character.
    installed = {font.name for font in fontManager.ttflist if not font.name.startswith("Last")}
    for name in sorted(installed):
        if not codes:
            break
        rest = lacking(codes, name)
        if rest != codes:
            fonts.append(name)
            codes = rest
    return fonts


def draw_line(ax: Axes, x: ArrayLike, y: ArrayLike, number: int, marked: bool = True) -> Line2D:
    """One of several lines, each with a look of its own."""
    (line,) = ax.plot(
        x,
        y,
        color=COLOURS[number % len(COLOURS)],
        linestyle=_DASHES[number % len(_DASHES)],
        marker=MARKERS[number % len(MARKERS)] if marked else None,
        markersize=4,
    )
    return line


def draw_rows(ax: Axes, x: Array, y: Array, sizes: Array, **look: Any) -> Artist:
    """A point for each row. `sizes` are the rows' weights, as shares of the mean weight."""
    areas = np.clip(_USUAL_AREA * sizes, _LEAST_AREA, _LARGEST_AREA)
    return ax.scatter(x, y, s=areas, rasterized=len(x) > _MOST_VECTOR_POINTS, **look)


def name_ticks(ax: Axes, positions: Sequence[float], names: Sequence[str]) -> None:
    """Names along the bottom: as many as fit, and slanted if they need it."""
    step = 1 + len(names) // _MOST_TICKS
    ax.set_xticks(positions[::step], shorten_apart(names[::step], 30))
    if sum(map(len, names)) > _MOST_UPRIGHT_CHARACTERS:
        slant(ax)


def legend(ax: Axes, lines: Sequence[Artist], names: Sequence[str]) -> None:
    """A legend below the plot, where it covers no line."""
    from matplotlib.transforms import ScaledTranslation

    names = shorten_apart(names, 60)
    inches_down = _depth_of_ticks(ax) + _ROOM_FOR_A_LABEL
    # The names are set afterwards, because matplotlib hides one that starts with an underscore.
    box = ax.legend(
        lines,
        ["name"] * len(names),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -inches_down, ax.figure.dpi_scale_trans),
        ncols=legend_columns(names),
        frameon=False,
    )
    for text, name in zip(box.get_texts(), names):
        text.set_text(name)


def _depth_of_ticks(ax: Axes) -> float:
    """In inches, how far the ticks along the bottom reach below the plot."""
    _named_ticks_as_typed(ax)  # to measure a text, matplotlib sets it
    bottoms = [tick.get_window_extent().y0 for tick in ax.get_xticklabels()]
    return float(ax.bbox.y0 - min(bottoms, default=ax.bbox.y0)) / ax.figure.dpi


def legend_columns(names: Sequence[str]) -> int:
    """How many names fit side by side."""
    entry_width = max(map(len, names)) + _KEY_WIDTH
    return max(1, min(len(names), _LEGEND_WIDTH // entry_width))


def legend_height(names: Sequence[str]) -> float:
    """In inches, the room that a legend of these names takes."""
    return _LEGEND_LINE * len(names) / legend_columns(names)


def axes_with_legend(ax: Axes | None, names: Sequence[str], height: float = 4.2) -> Axes:
    """As `axes`, with room below for these names."""
    return axes(ax, 5.5, height + legend_height(names))


def slant(ax: Axes) -> None:
    """Turn the labels along the bottom, so that long ones do not run into each other."""
    for label in ax.get_xticklabels():
        label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")
