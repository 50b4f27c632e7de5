"""Plots of a learner's score against its training size or its settings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from satsuma.errors import UndefinedScore
from satsuma.evaluation import LearningCurve, Results, ScoreLike, default_score
from satsuma.plots.canvas import as_typed, axes, axes_with_legend, draw_line, legend, name_ticks
from satsuma.protocol import Classifier
from satsuma.wrappers import OptimizedSmallClassifier, TunedClassifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


def plot_learning_curve(
    curve: LearningCurve, score: ScoreLike | None = None, ax: Axes | None = None
) -> Axes:
    """A score against the number of training rows. The default is AUC, or RMSE in regression."""
    if not isinstance(curve, LearningCurve):
        raise TypeError("This plot takes the result of learning_curve(learners, data).")
    first = curve[0]
    score = default_score(first.class_var, score)
    names = list(first.names)
    if curve.training:
        names += [f"{name} (training)" for name in first.names]
    ax = axes_with_legend(ax, names)
    order = np.argsort(curve.sizes)
    sizes = np.array(curve.sizes)[order]

    def draw(steps: Sequence[Results]) -> list[Line2D]:
        values = np.array([score(steps[at]) for at in order])
        return [draw_line(ax, sizes, y, number) for number, y in enumerate(values.T)]

    lines = draw(curve.results)
    if curve.training:
        for line in draw(curve.training):  # each learner's own look, but paler
            line.set(alpha=0.45, fillstyle="none")
            lines.append(line)
    legend(ax, lines, names)
    return as_typed(ax, "Training rows", score.label(first), first.table_name)


def plot_tuning(model: Classifier, ax: Axes | None = None) -> Axes:
    """The inner score of each m of an `OptimizedSmallLearner`, or of each tuned candidate."""
    if isinstance(model, OptimizedSmallClassifier):
        x = list(model.scores)
        scores = list(model.scores.values())
        names = ["m"]
        labels = list(map(str, x))
        chosen = x.index(model.m)
    elif isinstance(model, TunedClassifier):
        candidates = model.candidates
        x = list(range(len(candidates)))
        scores = model.scores
        names = list(dict.fromkeys(name for each in candidates for name in each))
        labels = [", ".join(str(each.get(name, "-")) for name in names) for each in candidates]
        chosen = candidates.index(model.settings)
    else:
        raise TypeError("This plot takes a model trained by OptimizedSmallLearner or TunedLearner.")
    y = np.array(scores, dtype=float)
    if np.isnan(y).all():
        raise UndefinedScore(f"There is nothing to plot. {model.note}")
    ax = axes(ax)
    line = draw_line(ax, x, y, 0)
    if len(names) > 1:  # combinations have no order for a line to follow
        line.set_linestyle("")
    (ring,) = ax.plot(x[chosen], y[chosen], "o", markersize=11, fillstyle="none", color="black")
    name_ticks(ax, x, labels)
    ax.legend([line, ring], ["candidate", "chosen"], frameon=False)
    return as_typed(ax, ", ".join(names), f"{model.score_name} in inner folds", model.name)
