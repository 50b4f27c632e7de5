"""The facts that a learner states about itself, and the refusal of data that does not suit them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from satsuma.data import Discrete, Table, is_inner
from satsuma.errors import DataError, check_choice, listing
from satsuma.protocol.settings import name_of

TASKS = ("classification", "regression", "both")
#: The task of a learner that does not say: whatever it is given, it may try.
UNSTATED = "unstated"
WRONG_PLACE = "The table is in the wrong place. Type (learner, data) or (model, data)."
# In fewer rows than this, a column may well equal the class by chance.
_LEAST_ROWS_TO_TELL = 5


class Facts:
    """What holds for a learner of any kind, unless it states otherwise."""

    task: Any = UNSTATED
    #: True if continuous features are refused.
    discrete_only: Any = False
    #: True if a continuous class must be above 0, so that the checker offers only such.
    positive_only: Any = False
    #: False if weighted tables are refused.
    takes_weights: Any = True
    #: True if the learner draws folds or samples, so that the order of rows matters.
    draws_samples: Any = False
    #: True if the learner judges how much data it has, so that only the ratios of weights matter.
    weighs_evidence: Any = False
    #: True if `_fit` reads a frequency table's weights as counts of rows, so none is repeated.
    takes_counts: Any = False
    #: True if the value need not follow from the probabilities, as with votes or costs.
    own_decisions: Any = False
    #: Which of "rows", "columns" and "labels" settle ties or random choices by their order.
    uses_order: Any = ()
    #: A sentence, with a space before it, that is added to the refusal of a weighted table.
    _why_no_weights: Any = ""


def stated(learner: object, fact: str) -> Any:
    """One of the `Facts`, for any kind of learner."""
    return getattr(learner, fact, getattr(Facts, fact))


def require_table(data: object, weight: ArrayLike | None = None) -> Table:
    """The table that a user gave, with `weight` in place of its own weights if that is given."""
    if not isinstance(data, Table):
        if callable(data):
            raise TypeError(WRONG_PLACE)
        raise TypeError(
            f"This needs a Table, not a bare {type(data).__name__}. Make one with "
            "Table.from_numpy(X, y), Table(frame, target=...) or Table(path)."
        )
    if weight is None or (isinstance(weight, int) and weight == 0):  # Orange 2 has 0 for none
        return data
    return data.with_weights(weight)


def check_not_the_class(data: Table, weight: Any) -> None:
    """Refuse `learner(data, y)`, which is typed from habit and would take the class for weights."""
    class_var = data.domain.class_var
    if class_var is None or weight is None or weight is data.explicit_weights:
        return
    # Inside a learner, computed weights such as `data.y == 1` may equal the class on purpose.
    is_the_class = weight is data.y or (not is_inner() and equals_the_class(data, weight))
    if is_the_class and not np.array_equal(weight, data.weights):  # those would change nothing
        raise DataError(
            "The argument after the table is for the rows' weights, but this is the class "
            f"{class_var.name!r}. The table holds its class already, so leave that argument out, "
            "as in learner(data). If these are meant as weights, use data.with_weights(...)."
        )


def equals_the_class(data: Table, column: Any) -> bool:
    """Whether an argument has the class of each row, as labels, positions or numbers."""
    given = np.asarray(column)
    if given.shape != (len(data),) or len(data) < _LEAST_ROWS_TO_TELL:
        return False
    is_known = ~np.isnan(data.y)
    items = given[is_known]
    y = data.y[is_known]
    if not len(y):
        return False
    if np.array_equal(items, y):
        return True
    class_var = data.domain.class_var
    if not isinstance(class_var, Discrete):
        return False
    # This stops at the first item that is not its row's label.
    return all(class_var.find(item) == position for item, position in zip(items, y))


def check_suitable(learner: object, data: Table) -> None:
    """Refuse a class, features or weights that the learner says it cannot use."""
    _check_task(learner, data)
    continuous = data.domain.continuous_features
    if continuous and stated(learner, "discrete_only"):
        names = listing([feature.name for feature in continuous])
        raise DataError(
            f"{name_of(learner)} takes only discrete features, but {names} are continuous. "
            "Use PreprocessedLearner(learner, [Discretize()])."
        )
    if not stated(learner, "takes_weights") and (data.weights != 1).any():
        raise DataError(
            f"{name_of(learner)} cannot use weights, and the data has them."
            f"{stated(learner, '_why_no_weights')} Choose another learner, or drop them with "
            "data.with_weights(None)."
        )


def _check_task(learner: object, data: Table) -> None:
    task = stated(learner, "task")
    if task == UNSTATED:
        return
    check_choice("task", task, TASKS)
    class_var = data.domain.require_class()
    kind = "discrete" if isinstance(class_var, Discrete) else "continuous"
    needed = "discrete" if task == "classification" else "continuous"
    if task != "both" and kind != needed:
        raise DataError(
            f"{name_of(learner)} does {task}, but the class {class_var.name!r} is {kind}. "
            f"Choose another learner, or read the table with types={{{class_var.name!r}: "
            f"{needed!r}}}. A learner of your own states what it does in its `task` attribute."
        )
