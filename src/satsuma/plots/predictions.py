"""Plots of an evaluation's predictions against the truth."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, cast

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete
from satsuma.display import figure, shorten, shorten_apart
from satsuma.errors import UndefinedScore, check_number, listing
from satsuma.evaluation import AP, AUC, RMSE, Results, Score
from satsuma.plots.canvas import (
    COLOURS,
    as_typed,
    axes_with_legend,
    draw_line,
    draw_rows,
    legend,
    panels,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# What fits a narrow panel: characters in its title, and gaps between ticks such as 1,250,000.
_PANEL_TITLE = 30
_PANEL_TICKS = 4


def _check_results(results: object) -> None:
    if not isinstance(results, Results):
        raise TypeError(
            "This plot takes the results of a test, such as cross_validation(learners, data), or "
            "a comparison's results[table]."
        )


def _target(results: Results, target: str | int | None) -> tuple[int, str]:
    """The position of the class to plot, and its name for a title."""
    _check_results(results)
    class_var = results.class_var
    if not isinstance(class_var, Discrete):
        raise ValueError(f"This plot needs a discrete class, but {class_var.name!r} is continuous.")
    target = results._splits.positive if target is None else target
    if target is None:
        raise ValueError(
            f"Say which class to plot with target=, one of {listing(class_var.values)}."
        )
    at = class_var.index(target)
    return at, f"{shorten(class_var.name, 20)} = {shorten_apart(class_var.values, 24)[at]}"


def _mean_curve(
    curves: Sequence[tuple[Array, Array]], weights: Sequence[float]
) -> tuple[Array, Array]:
    """Curves averaged vertically, so that the area under the result is the mean of their areas."""
    x = np.unique(np.concatenate([own_x for own_x, _ in curves]))
    # A curve may go straight up or down, so each x has a height on its left and one on its right.
    # `np.interp` gives the last of several heights at one x, and so the first in a mirror image.
    left = [np.interp(-x, -own_x[::-1], y[::-1]) for own_x, y in curves]
    right = [np.interp(x, own_x, y) for own_x, y in curves]
    mean_left, mean_right = np.average([left, right], axis=1, weights=weights)
    return x.repeat(2), np.column_stack([mean_left, mean_right]).ravel()


def _roc(positives: Array, negatives: Array) -> tuple[Array, Array]:
    """The two rates, from the weight of each kind of row at or above each rank."""
    false_positive_rate = negatives / negatives[-1]
    true_positive_rate = positives / positives[-1]
    return np.append(0, false_positive_rate), np.append(0, true_positive_rate)


def _precision_steps(positives: Array, negatives: Array) -> tuple[Array, Array]:
    """Each gain in recall is drawn level, at the precision with which it is reached."""
    gains = np.diff(positives, prepend=0) > 0
    recall = positives[gains] / positives[-1]
    precision = (positives / (positives + negatives))[gains]
    corners = np.append(0, recall.repeat(2)[:-1])  # 0, r1, r1, r2, r2, ..., the last recall
    return corners, precision.repeat(2)


def _unit_square(ax: Axes | None, names: Sequence[str], guide: tuple[float, float]) -> Axes:
    """Axes from 0 to 1, with a faint line between two heights to compare the others with."""
    ax = axes_with_legend(ax, names, height=5.2)
    ax.plot([0, 1], guide, color="0.7", linewidth=0.8, zorder=0)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return ax


def _draw_areas(
    results: Results,
    at: int,
    score: Score,
    pooled: bool,
    curve: Callable[[Array, Array], tuple[Array, Array]],
    by_chance: tuple[float, float],
    ax: Axes | None,
) -> Axes:
    """For each learner, the mean of its folds' curves. The area under it is its score."""
    target = cast(Discrete, results.class_var).values[at]
    areas = zip(shorten_apart(results.names), score(results, target=target, pooled=pooled))
    names = [f"{name} ({score.name} {area:.3f})" for name, area in areas]
    ax = _unit_square(ax, names, by_chance)
    lines = []
    for learner in range(len(names)):
        folds = results._by_rank(learner, at, pooled)
        curves = [curve(positives, negatives) for positives, negatives, _ in folds]
        x, y = _mean_curve(curves, [weight for _, _, weight in folds])
        lines.append(draw_line(ax, x, y, learner, marked=False))
    legend(ax, lines, names)
    return ax


def plot_roc(
    results: Results, target: str | int | None = None, pooled: bool = False, ax: Axes | None = None
) -> Axes:
    """Each learner's ROC curve for one class against the rest, averaged over folds.

    `target` defaults to the positive class of two. `pooled` is as for `AUC`.
    """
    at, label = _target(results, target)
    ax = _draw_areas(results, at, AUC, pooled, _roc, (0, 1), ax)
    return as_typed(ax, "False positive rate", "True positive rate", f"ROC for {label}")


def plot_precision_recall(
    results: Results, target: str | int | None = None, pooled: bool = False, ax: Axes | None = None
) -> Axes:
    """Precision against recall for one class, averaged over folds. The area under it is `AP`."""
    at, label = _target(results, target)
    share = float(np.average(results.actual == at, weights=results.weights))
    ax = _draw_areas(results, at, AP, pooled, _precision_steps, (share, share), ax)
    return as_typed(ax, "Recall", "Precision", f"Precision and recall for {label}")


def plot_calibration(
    results: Results, target: str | int | None = None, bins: int = 10, ax: Axes | None = None
) -> Axes:
    """How often a class occurs against its predicted probability, in bins of equal weight."""
    check_number("bins", bins, 1)
    at, label = _target(results, target)
    for name, tested in zip(results.names, results._pooled):
        if not tested.prediction.has_probabilities:
            raise UndefinedScore(f"{name!r} gives no probabilities to plot. Leave it out.")
    ax = _unit_square(ax, results.names, (0, 1))
    lines = []
    for number, tested in enumerate(results._pooled):
        x, y = _bin_means(tested.probabilities[:, at], tested.actual == at, tested.weights, bins)
        lines.append(draw_line(ax, x, y, number))
    legend(ax, lines, results.names)
    return as_typed(ax, "Predicted probability", "Observed frequency", f"Calibration for {label}")


def _bin_means(given: Array, occurs: Array, weights: Array, bins: int) -> list[Array]:
    """Each bin's mean probability and frequency.

    The rows are sorted by probability and cut into bins of equal weight. A bin's sum is the rise of
    the running total across it, so rows on the edge of two bins are divided between them.
    """
    rank = np.unique(given, return_inverse=True)[1]
    shares = weights / weights.sum()

    def running_total(values: Array | int) -> Array:
        """From 0, the weighted sum over the rows up to each distinct probability."""
        return np.bincount(rank + 1, shares * values).cumsum()

    def means(values: Array) -> Array:
        edges = np.linspace(0, 1, bins + 1)
        at_edges = np.interp(edges, running_total(1), running_total(values))
        return bins * np.diff(at_edges)

    return [means(given), means(occurs)]


def plot_residuals(results: Results, ax: Axes | None = None) -> Axes:
    """Each tested row's actual less its predicted value, against the predicted one.

    Each learner gets a panel, and the first is returned. A point's area follows its row's weight.
    """
    _check_results(results)
    name = results.class_var.name
    if isinstance(results.class_var, Discrete):
        raise ValueError(f"This plot needs a continuous class, but {name!r} is discrete.")
    each = panels(ax, len(results.names))
    names = shorten_apart(results.names, _PANEL_TITLE)
    for panel, learner, predicted, error in zip(each, names, results.predicted, RMSE(results)):
        panel.axhline(0, color="0.7", linewidth=0.8, zorder=0)
        residuals = results.actual - predicted
        sizes = results.weights / results.weights.mean()
        draw_rows(panel, predicted, residuals, sizes, color=COLOURS[0], alpha=0.5, linewidths=0)
        panel.locator_params(axis="x", nbins=_PANEL_TICKS)
        title = f"{learner}\nRMSE {figure(error)}"
        as_typed(panel, f"Predicted {shorten(name, 24)}", "Actual − predicted", title)
    return each[0]
