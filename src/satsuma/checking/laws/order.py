"""Laws on the order of rows, columns and labels."""

from satsuma.checking.trial import Trial
from satsuma.checking.variants import (
    relisted,
)
from satsuma.data import Discrete


def row_order_is_irrelevant(trial: Trial) -> None:
    """The order of the rows does not matter."""
    trial.require_same_model(trial.data[::-1], "after training on data[::-1]")


def column_order_is_irrelevant(trial: Trial) -> None:
    """The order of the columns does not matter."""
    backwards = trial.data.select(trial.data.domain.features[::-1])
    trial.require_same_model(backwards, "after training with the features reversed")


def label_order_is_irrelevant(trial: Trial) -> None:
    """The order in which labels are listed does not matter."""
    data = trial.data
    which = set(data.domain.features)
    # Folds and samples are drawn class by class, in the order of the list.
    if not (trial.facts.draws_samples or trial.keeps_classes):
        which.add(data.domain.require_class())
    sizes = [len(variable.values) for variable in which if isinstance(variable, Discrete)]
    if sizes:
        backwards = relisted(data, which, lambda labels: labels[::-1])
        trial.require_same_model(backwards, "after training with the labels listed in reverse")
    if max(sizes, default=0) > 2:  # reversing keeps each label's neighbours
        rotated = relisted(data, which, lambda labels: (*labels[1:], *labels[:1]))
        trial.require_same_model(rotated, "after training with the first labels listed last")
