"""Plots of a learner's score against its training size or its settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from satsuma.display import shorten_apart
from satsuma.errors import UndefinedScore
from satsuma.evaluation import LearningCurve, ScoreLike, default_score
from satsuma.plots.canvas import as_typed, axes, axes_with_legend, draw_line, legend, slant
from satsuma.protocol import Classifier
from satsuma.wrappers import OptimizedSmallClassifier, TunedClassifier

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot_learning_curve(
    curve: LearningCurve, score: ScoreLike | None = None, ax: Axes | None = None
) -> Axes:
    """A score against the number of training rows. The default is AUC, or RMSE in regression."""
    if not isinstance(curve, LearningCurve):
        raise TypeError("This plot takes the result of learning_curve(learners, data).")
    first, order = curve[0], np.argsort(curve.sizes)
    score = default_score(first.class_var, score)
    names, lines = list(first.names), []
    if curve.training:
        names += [f"{name} (training)" for name in first.names]
    ax, sizes = axes_with_legend(ax, names), np.array(curve.sizes)[order]
    for steps in filter(None, (curve.results, curve.training)):
        values = np.array([score(steps[at]) for at in order])
        lines += [draw_line(ax, sizes, y, number) for number, y in enumerate(values.T)]
    for line in lines[len(first.names) :]:  # each learner's own look, but paler
        line.set(alpha=0.45, fillstyle="none")
    legend(ax, lines, names)
    return as_typed(ax, "Training rows", score.label(first), first.table_name)


def plot_tuning(model: Classifier, ax: Axes | None = None) -> Axes:
    """The inner score of each m of an `OptimizedSmallLearner`, or of each tuned candidate."""
    if isinstance(model, OptimizedSmallClassifier):
        x, scores = list(model.scores), list(model.scores.values())
        names, labels, chosen = ["m"], list(map(str, x)), x.index(model.m)
    elif isinstance(model, TunedClassifier):
        x, scores, candidates = list(range(len(model.scores))), model.scores, model.candidates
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
    step = 1 + len(labels) // 25
    ax.set_xticks(x[::step], shorten_apart(labels[::step], 30))
    if sum(map(len, labels)) > 40:
        slant(ax)
    ax.legend([line, ring], ["candidate", "chosen"], frameon=False)
    return as_typed(ax, ", ".join(names), f"{model.score_name} in inner folds", model.name)
