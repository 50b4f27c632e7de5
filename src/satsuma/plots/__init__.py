"""Plots. Each takes an optional matplotlib `ax`, and returns the one it drew on."""

from satsuma.plots.bars import plot_confusion, plot_feature_scores, plot_scores
from satsuma.plots.curves import plot_learning_curve, plot_tuning
from satsuma.plots.predictions import (
    plot_calibration,
    plot_precision_recall,
    plot_residuals,
    plot_roc,
)
from satsuma.plots.ranks import plot_critical_difference
from satsuma.plots.tree import plot_tree

__all__ = [
    "plot_calibration",
    "plot_confusion",
    "plot_critical_difference",
    "plot_feature_scores",
    "plot_learning_curve",
    "plot_precision_recall",
    "plot_residuals",
    "plot_roc",
    "plot_scores",
    "plot_tree",
    "plot_tuning",
]
