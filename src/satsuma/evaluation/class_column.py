"""The class that is scored: its positive label, and its column in a separate test table."""

import numpy as np

from satsuma.data import Discrete, Domain, Table, Variable, distinct_values
from satsuma.errors import DataError, listing
from satsuma.labels import label_key, label_of, sort_labels
from satsuma.protocol import Learner, require_table

_OPPOSITES = (
    *(("0", "1"), ("-1", "1"), ("no", "yes"), ("n", "y"), ("false", "true"), ("f", "t")),
    *(("negative", "positive"), ("neg", "pos"), ("-", "+")),
)


def positive_class(data: Table) -> str | None:
    """Of two classes, the one that means yes, or else the rarer one. None if there are more."""
    data = data.usable()
    class_var = data.domain.require_discrete_class()
    totals = np.bincount(data.stored(class_var), data.explicit_weights, len(class_var.values))
    classes = np.flatnonzero(totals) if len(totals) > 2 else np.arange(len(totals))
    if len(classes) != 2:
        return None
    first, second = (class_var.values[at] for at in classes)
    by_key = {label_key(first): first, label_key(second): second}
    for no, yes in _OPPOSITES:
        if by_key.keys() == {label_key(no), label_key(yes)}:
            return by_key[label_key(yes)]
    # Weights that differ only by rounding tie, and the second class takes a tie.
    return first if totals[classes[0]] < totals[classes[1]] * (1 - 1e-9) else second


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
    class_var, columns = trained[0], test.domain.columns
    column = test.domain.find(class_var.name)
    if column is None and class_var.derivation is None:
        raise DataError(
            f"The test data has no column {class_var.name!r} to score against. It has "
            f"{listing([variable.name for variable in columns])}. Add or rename it."
        )
    if isinstance(class_var, Discrete) and column is not None and class_var.derivation is None:
        own = class_var
        found = [label_of(x) for x in distinct_values(column, test.stored(column))[0]]
        if found and all(own.find(label) is None for label in found):
            raise DataError(
                f"No class in the test data can be matched: it holds {listing(found)}, and "
                f"{listing(own.values)} were expected. Recode the column {class_var.name!r}."
            )
        others = {*found, *(x for other in trained[1:] for x in getattr(other, "values", ()))}
        new = sort_labels(label for label in others if own.find(label) is None)
        class_var = Discrete(own.name, [*own.values, *new]) if new else own
    if class_var == test.domain.class_var:
        return test
    rest = [variable for variable in columns if variable is not column]
    metas = set(test.domain.metas)
    features = [variable for variable in rest if variable not in metas]
    return Table(Domain(features, class_var, [v for v in rest if v in metas]), test)
