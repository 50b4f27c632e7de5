"""Plots. Each takes an optional matplotlib `ax`, and returns the one it drew on."""

from satsuma.plots.bars import plot_confusion as plot_confusion
from satsuma.plots.bars import plot_feature_scores as plot_feature_scores
from satsuma.plots.bars import plot_scores as plot_scores
from satsuma.plots.curves import plot_learning_curve as plot_learning_curve
from satsuma.plots.curves import plot_tuning as plot_tuning
from satsuma.plots.dependence import plot_dependence as plot_dependence
from satsuma.plots.predictions import plot_calibration as plot_calibration
from satsuma.plots.predictions import plot_precision_recall as plot_precision_recall
from satsuma.plots.predictions import plot_residuals as plot_residuals
from satsuma.plots.predictions import plot_roc as plot_roc
from satsuma.plots.ranks import plot_critical_difference as plot_critical_difference
from satsuma.plots.tree import plot_tree as plot_tree
