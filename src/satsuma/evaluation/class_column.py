"""The class that is scored: its positive label, and its column in a separate test table."""

import numpy as np

from satsuma.data import Discrete, Domain, Table, Variable, distinct_values
from satsuma.errors import DataError, listing
from satsuma.labels import label_key, label_of, sort_labels
from satsuma.protocol import Learner, require_table

# Pairs of labels of which the second means yes.
_OPPOSITES = (
    ("0", "1"),
    ("-1", "1"),
    ("no", "yes"),
    ("n", "y"),
    ("false", "true"),
    ("f", "t"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("-", "+"),
)
# Weights that differ by a smaller share differ only by rounding, and tie.
_ROUNDING = 1e-9


def positive_class(data: Table) -> str | None:
    """Of two classes, the one that means yes, or else the rarer one. None if there are more."""
    data = data.usable()
    class_var = data.domain.require_discrete_class()
    totals = np.bincount(data.stored(class_var), data.explicit_weights, len(class_var.values))
    classes = np.arange(len(totals))
    if len(classes) > 2:  # of more labels, only those that have rows count
        classes = np.flatnonzero(totals)
    if len(classes) != 2:
        return None
    first, second = (class_var.values[at] for at in classes)
    by_key = {label_key(first): first, label_key(second): second}
    for no, yes in _OPPOSITES:
        if by_key.keys() == {label_key(no), label_key(yes)}:
            return by_key[label_key(yes)]
    first_weight, second_weight = totals[classes]
    first_is_rarer = first_weight < second_weight * (1 - _ROUNDING)
    return first if first_is_rarer else second


def check_trained(name: str, classifier: object) -> None:
    """Refuse a learner in the place of a model."""
    if isinstance(classifier, Learner | type):
        raise TypeError(f"{name} is a learner. Train it first, or use cross_validation.")


def with_class(test: Table, trained: list[Variable]) -> Table:
    """`test` with the trained class, whatever role and type that column had.

    The class lists the first one's values, then any others, so that no test row is lost.
    """
    require_table(test)
    if not trained:
        return test
    class_var = trained[0]
    column = test.domain.find(class_var.name)
    if class_var.derivation is None:
        if column is None:
            names = [variable.name for variable in test.domain.columns]
            raise DataError(
                f"The test data has no column {class_var.name!r} to score against. It has "
                f"{listing(names)}. Add or rename it."
            )
        if isinstance(class_var, Discrete):
            values, _ = distinct_values(column, test.stored(column))
            class_var = _with_further_labels(class_var, list(map(label_of, values)), trained[1:])
    if class_var == test.domain.class_var:
        return test
    rest = [variable for variable in test.domain.columns if variable is not column]
    old_metas = set(test.domain.metas)
    features = [variable for variable in rest if variable not in old_metas]
    metas = [variable for variable in rest if variable in old_metas]
    return Table(Domain(features, class_var, metas), test)


def _with_further_labels(
    class_var: Discrete, tested: list[str], other_classes: list[Variable]
) -> Discrete:
    """The class, followed by the labels that only the test rows or the other models have."""
    if tested and all(class_var.find(label) is None for label in tested):
        raise DataError(
            f"No class in the test data can be matched: it holds {listing(tested)}, and "
            f"{listing(class_var.values)} were expected. Recode the column {class_var.name!r}."
        )
    labels = set(tested)
    for other in other_classes:
        if isinstance(other, Discrete):
            labels.update(other.values)
    new = sort_labels(label for label in labels if class_var.find(label) is None)
    return Discrete(class_var.name, [*class_var.values, *new]) if new else class_var
