"""Plots with named rows."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from satsuma.arrays import ratio
from satsuma.comparison import Comparison
from satsuma.display import counted, figure, shorten, shorten_apart
from satsuma.errors import UndefinedScore, check_level, check_number
from satsuma.evaluation import ConfusionMatrix, Results, Score, ScoreLike, default_score
from satsuma.feature import Ranking
from satsuma.plots.canvas import COLOURS, as_typed, axes, slant

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Interval = tuple[float, float]

# With more classes than this, the zeros of a confusion matrix would hide its counts.
_MOST_CLASSES_WITH_ZEROS = 10
# On a cell whose share is larger, black text cannot be read.
_DARK = 0.6
# Longer labels would run into each other along the bottom.
_LONGEST_UPRIGHT_LABEL = 4
# From here on, three digits would need an exponent or drop units.
_WHOLE_COUNT = 100


def plot_confusion(matrix: ConfusionMatrix, ax: Axes | None = None) -> Axes:
    """One of `confusion_matrices(results)`, shaded by each cell's share of its actual class."""
    if not isinstance(matrix, ConfusionMatrix):
        raise TypeError("This plot takes one matrix, such as confusion_matrices(results)[0].")
    labels = shorten_apart(matrix.class_var.values, 24)
    counts = matrix.counts
    side = min(3 + 0.45 * len(labels), 16)
    ax = axes(ax, side + 0.4, side)
    shares = ratio(counts, counts.sum(axis=1, keepdims=True))
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (row, column), count in np.ndenumerate(counts):
        if count or len(labels) <= _MOST_CLASSES_WITH_ZEROS:
            text = f"{count:.0f}" if count >= _WHOLE_COUNT else f"{count:.3g}"
            colour = "white" if shares[row, column] > _DARK else "black"
            ax.text(column, row, text, ha="center", va="center", color=colour)
    ax.set_xticks(range(len(labels)), labels)
    ax.set_yticks(range(len(labels)), labels)
    if max(map(len, labels)) > _LONGEST_UPRIGHT_LABEL:
        slant(ax)
    name = matrix.class_var.name
    return as_typed(ax, f"Predicted {name}", f"Actual {name}", matrix.titled(matrix.name))


def plot_feature_scores(ranking: Ranking, most: int = 20, ax: Axes | None = None) -> Axes:
    """The best features of `scorer.rank(data)` or of `permutation_importance`, with any spread."""
    if not isinstance(ranking, Ranking):
        raise TypeError("This plot takes a ranking, such as InfoGain().rank(data).")
    check_number("most", most, 1)
    scores = {feature.name: ranking[feature] for feature in ranking.features[:most]}
    spreads = {name: x for name, x in ranking.spreads.items() if name in scores}
    ranges = {name: (scores[name] - x, scores[name] + x) for name, x in spreads.items()}
    label = f"{ranking.name} ± deviation" if ranges else ranking.name
    title = f"The best {most} of {len(ranking):,}" if most < len(ranking) else ""
    return as_typed(_bars(ax, scores, ranges), label, "Feature", title)


def plot_scores(
    comparison: Comparison | Results,
    ax: Axes | None = None,
    *,
    score: ScoreLike | None = None,
    level: float = 0.95,
) -> Axes:
    """Each learner's score in a comparison or in results, with its interval.

    For several tables it is the mean score, and the range from the worst table to the best.
    """
    check_level(level)
    if isinstance(comparison, Results):
        chosen = default_score(comparison.class_var, score)
        scores = dict(zip(comparison.names, chosen(comparison)))
        return _on_one_table(ax, scores, comparison, chosen, level, comparison.table_name)
    if not isinstance(comparison, Comparison):
        raise TypeError("This plot takes the result of compare or of cross_validation.")
    found = comparison if score is None else comparison.using(score)
    names, merits = found.complete()
    # A merit is a score, negated if lower is better.
    by_table = merits if found.score.higher_is_better else -merits
    columns = dict(zip(names, by_table.T))
    scores = {name: float(column.mean()) for name, column in columns.items()}
    if len(found.tables) == 1:
        (table,) = found.tables
        return _on_one_table(ax, scores, found.results[table], found.score, level, table)
    ranges = {name: (column.min(), column.max()) for name, column in columns.items()}
    title = f"Mean and range of {counted(len(merits), 'table')}"
    return as_typed(_bars(ax, scores, ranges), f"{found.label} in {found.method}", "Learner", title)


def _on_one_table(
    ax: Axes | None,
    scores: dict[str, float],
    results: Results,
    score: Score,
    level: float,
    table: str,
) -> Axes:
    intervals = {}
    for name in scores:
        with suppress(UndefinedScore):
            intervals[name] = score._interval_of(results, results.names.index(name), level)
    remark = f"{100 * level:g}% intervals" if intervals else "no interval applies"
    title = f"{shorten(table or 'Table')}, {remark}"
    label = f"{score.label(results)} in {results.method}"
    return as_typed(_bars(ax, scores, intervals), label, "Learner", title)


def _bars(ax: Axes | None, scores: dict[str, float], ranges: dict[str, Interval]) -> Axes:
    """A bar for each name, a line over its range if it has one, and its number beyond both."""
    ax = axes(ax, 6, 1.4 + 0.28 * len(scores))
    lengths = np.nan_to_num(list(scores.values()), posinf=0, neginf=0)
    ax.barh(range(len(scores)), lengths, color=COLOURS[5])
    for row, (name, length) in enumerate(zip(scores, lengths)):
        end = max(length, 0)
        if name in ranges and np.isfinite(ranges[name]).all():
            ax.plot(ranges[name], [row, row], color="black", linewidth=1, marker="|")
            end = max(end, ranges[name][1])
        text = figure(scores[name])
        ax.annotate(text, (end, row), (4, 0), textcoords="offset points", va="center", size="small")
    ax.set_yticks(range(len(scores)), shorten_apart(list(scores), 30))
    ax.margins(x=0.15, y=0.02)
    ax.invert_yaxis()
    return ax
