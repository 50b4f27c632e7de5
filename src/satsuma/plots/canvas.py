"""What all plots share: axes, colours, and text that is shown as typed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from satsuma.display import shorten, shorten_apart
from satsuma.errors import import_extra

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# Okabe and Ito's colours, which colour-blind readers can tell apart. Dashes and markers differ too.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", "-.", ":")
MARKERS = "os^Dv"

# In characters: the width of a legend, and the part of an entry that its line takes.
_LEGEND_WIDTH = 56
_KEY_WIDTH = 6


def axes(ax: Axes | None, width: float = 5.5, height: float = 4.2) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is not None:
        if not hasattr(ax, "figure"):
            raise TypeError(f"ax must be matplotlib axes, not {ax!r:.60}. Give options by name.")
        return ax
    pyplot = import_extra("matplotlib.pyplot", "plot")
    new: Axes = pyplot.subplots(figsize=(width, height), layout="constrained")[1]
    return new


def as_typed(ax: Axes, x: str = "", y: str = "", title: str = "") -> Axes:
    """Label the axes, and keep matplotlib from reading any name as mathematics."""
    ax.set(xlabel=shorten(x, 70), ylabel=shorten(y, 70), title=shorten(title, 70))
    texts = [ax.xaxis.label, ax.yaxis.label, ax.title, *ax.texts]
    texts += [*ax.get_xticklabels(), *ax.get_yticklabels()]
    if box := ax.get_legend():
        texts += box.get_texts()
    fonts = _fonts_for("".join(text.get_text() for text in texts))
    for text in texts:
        text.set(parse_math=False, usetex=False, family=[*text.get_fontfamily(), *fonts])
    return ax


def _fonts_for(text: str) -> list[str]:
    """Installed fonts for the characters that the default font lacks, as it does Chinese."""
    from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font

    def lacking(codes: set[int], family: str | None) -> set[int]:
        font = get_font(findfont(FontProperties(family=family and [family])))
        return {code for code in codes if not font.get_char_index(code)}

    fonts = []
    codes = lacking(set(map(ord, text)) - {ord("\n")}, None)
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


def legend(ax: Axes, lines: Sequence[Artist], names: Sequence[str]) -> None:
    """A legend below the plot, where it covers no line."""
    from matplotlib.transforms import ScaledTranslation

    names = shorten_apart(names, 60)
    # The names are set afterwards, because matplotlib hides one that starts with an underscore.
    box = ax.legend(
        lines,
        ["name"] * len(names),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -0.5, ax.figure.dpi_scale_trans),
        ncols=legend_columns(names),
        frameon=False,
    )
    for text, name in zip(box.get_texts(), names):
        text.set_text(name)


def legend_columns(names: Sequence[str]) -> int:
    """How many names fit side by side."""
    entry_width = max(map(len, names)) + _KEY_WIDTH
    return max(1, min(len(names), _LEGEND_WIDTH // entry_width))


def axes_with_legend(ax: Axes | None, names: Sequence[str], height: float = 4.2) -> Axes:
    """As `axes`, with room below for these names."""
    return axes(ax, 5.5, height + 0.22 * len(names) / legend_columns(names))


def slant(ax: Axes) -> None:
    """Turn the labels along the bottom, so that long ones do not run into each other."""
    for label in ax.get_xticklabels():
        label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")
