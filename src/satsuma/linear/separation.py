"""Separated classes, for which logistic regression has no plain fit."""

import numpy as np

from satsuma.linear.columns import features_at
from satsuma.linear.log_loss import Fit


def label_without_a_class(fit: Fit) -> str:
    """The usual cause of separation in words, if it holds. It is found without any fitting."""
    columns = fit.design.columns
    numbering = columns.numbering
    if not len(columns.slots):
        return ""
    counts = np.zeros((numbering.total, len(fit.y)))
    counts[columns.slots] = (fit.y @ columns.indicators).T
    # A base label has the rows that its feature's other labels leave.
    left_over = fit.y.sum(axis=1) - np.add.reduceat(counts, numbering.starts)
    counts[columns.bases] = left_over[features_at(numbering, columns.bases)]
    is_empty = (counts.T == 0) & (columns.survey.counts > 0)
    if not is_empty.any():
        return ""
    of_class, slot = np.argwhere(is_empty)[0]
    data = columns.data
    at = int(features_at(numbering, slot))
    feature = data.domain.discrete_features[at]
    label = ("?", *feature.values)[slot - numbering.starts[at]]
    missing = data[int(fit.y[of_class].argmax())][data.domain.require_class()]
    return f"no row with {feature.name}={label} has the class '{missing}'"
