"""Plots of an evaluation's predictions against the truth."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete
from satsuma.display import figure, shorten
from satsuma.errors import UndefinedScore, check_number, listing
from satsuma.evaluation import AP, AUC, RMSE, Results, Score, against_the_rest, weights_by_rank
from satsuma.plots.canvas import (
    COLOURS,
    MARKERS,
    as_typed,
    axes_with_legend,
    draw_guide,
    draw_line,
    legend,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Beyond this, a PDF or SVG file holds the points as a picture, to stay small.
_MOST_VECTOR_POINTS = 5_000


def _check_results(results: object) -> None:
    if not isinstance(results, Results):
        raise TypeError(
            "This plot takes the results of a test, such as cross_validation(learners, data), or "
            "a comparison's results[table]."
        )


def _target(results: Results, target: str | int | None) -> tuple[int, str]:
    """The position and the label of the class to plot."""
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
    return at, class_var.values[at]


def _folds(
    results: Results, learner: int, at: int, pooled: bool
) -> Iterator[tuple[Array, Array, float]]:
    """Each fold's positive and negative weight from the top rank down, and its own weight."""
    parts = [results._pooled[learner]] if pooled else results._parts[learner]
    for part, weight in zip(parts, results._splits.fold_weights):
        odds = against_the_rest(part.prediction)[:, at]
        ups, downs = weights_by_rank(odds, part.actual == at, part.explicit_weights)
        if ups.any() and downs.any():
            yield ups[::-1].cumsum(), downs[::-1].cumsum(), weight


def _mean_curve(
    curves: Sequence[tuple[Array, Array]], weights: Sequence[float]
) -> tuple[Array, Array]:
    """Curves averaged vertically, so that the area under the result is the mean of their areas."""
    x = np.unique(np.concatenate([own_x for own_x, _ in curves]))
    # A curve may go straight up or down, so each x has a height on its left and one on its right.
    left = [np.interp(-x, -own_x[::-1], y[::-1]) for own_x, y in curves]
    right = [np.interp(x, own_x, y) for own_x, y in curves]
    return x.repeat(2), np.average([left, right], axis=1, weights=weights).T.ravel()


def _roc(ups: Array, downs: Array) -> tuple[Array, Array]:
    return np.append(0, downs / downs[-1]), np.append(0, ups / ups[-1])


def _precision_steps(ups: Array, downs: Array) -> tuple[Array, Array]:
    """Each gain in recall is drawn level, at the precision with which it is reached."""
    gains = np.diff(ups, prepend=0) > 0
    recall, precision = ups[gains] / ups[-1], (ups / (ups + downs))[gains]
    return np.append(0, recall.repeat(2)[:-1]), precision.repeat(2)


def _unit_square(ax: Axes | None, names: Sequence[str]) -> Axes:
    ax = axes_with_legend(ax, names, 5.2)
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    return ax


def _draw_areas(
    results: Results,
    at: int,
    score: Score,
    curve: Callable[[Array, Array], tuple[Array, Array]],
    by_chance: tuple[float, float],
    ax: Axes | None,
) -> Axes:
    """For each learner, the mean of its folds' curves. The area under it is its score."""
    areas = zip(results.names, score(results))
    names = [f"{shorten(name)} ({score.name} {area:.3f})" for name, area in areas]
    ax, lines = _unit_square(ax, names), []
    draw_guide(ax, [0, 1], by_chance)
    for learner in range(len(names)):
        folds = list(_folds(results, learner, at, bool(score._options["pooled"])))
        x, y = _mean_curve([curve(ups, downs) for ups, downs, _ in folds], [w for *_, w in folds])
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
    ax = _draw_areas(results, at, AUC.using(target=label, pooled=pooled), _roc, (0, 1), ax)
    title = f"ROC for {results.class_var.name} = {label}"
    return as_typed(ax, "False positive rate", "True positive rate", title)


def plot_precision_recall(
    results: Results, target: str | int | None = None, pooled: bool = False, ax: Axes | None = None
) -> Axes:
    """Precision against recall for one class, averaged over folds. The area under it is `AP`."""
    at, label = _target(results, target)
    score, share = (
        AP.using(target=label, pooled=pooled),
        results._pooled[0].mean(results.actual == at),
    )
    ax = _draw_areas(results, at, score, _precision_steps, (share, share), ax)
    title = f"Precision and recall for {results.class_var.name} = {label}"
    return as_typed(ax, "Recall", "Precision", title)


def plot_calibration(
    results: Results, target: str | int | None = None, bins: int = 10, ax: Axes | None = None
) -> Axes:
    """How often a class occurs against its predicted probability, in bins of equal width."""
    check_number("bins", bins, 1)
    at, label = _target(results, target)
    for name, tested in zip(results.names, results._pooled):
        if not tested.prediction.has_probabilities:
            raise UndefinedScore(f"{name!r} gives no probabilities to plot. Leave it out.")
    ax, lines = _unit_square(ax, results.names), []
    draw_guide(ax, [0, 1], [0, 1])
    for number, tested in enumerate(results._pooled):
        given, weights = tested.probabilities[:, at], tested.weights
        which = np.minimum(given * bins, bins - 1).astype(np.intp)
        total, predicted, seen = (
            np.bincount(which, weights * x) for x in (1, given, tested.actual == at)
        )
        used = total > 0
        lines.append(draw_line(ax, predicted[used] / total[used], seen[used] / total[used], number))
    legend(ax, lines, results.names)
    title = f"Calibration for {results.class_var.name} = {label}"
    return as_typed(ax, "Predicted probability", "Observed frequency", title)


def plot_residuals(results: Results, ax: Axes | None = None) -> Axes:
    """Each tested row's actual less its predicted value, against the predicted one.

    A point's area follows its row's weight.
    """
    _check_results(results)
    name = results.class_var.name
    if isinstance(results.class_var, Discrete):
        raise ValueError(f"This plot needs a continuous class, but {name!r} is discrete.")
    errors = zip(results.names, RMSE(results))
    names = [f"{shorten(learner)} (RMSE {figure(error)})" for learner, error in errors]
    ax, weights, clouds = axes_with_legend(ax, names), results.weights, []
    ax.axhline(0, color="0.7", linewidth=0.8, zorder=0)
    for number, predicted in enumerate(results.predicted):
        cloud = ax.scatter(
            predicted,
            results.actual - predicted,
            s=np.clip(14 * weights / weights.mean(), 1, 300),
            color=COLOURS[number % len(COLOURS)],
            marker=MARKERS[number % len(MARKERS)],
            alpha=0.5,
            linewidths=0,
            rasterized=len(predicted) > _MOST_VECTOR_POINTS,
        )
        clouds.append(cloud)
    legend(ax, clouds, names)
    return as_typed(ax, f"Predicted {name}", "Actual − predicted", results.table_name)
