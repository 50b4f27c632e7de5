"""The learner of trees: it grows one, and then shrinks the answers of its nodes."""

from typing import Any, Literal

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Table
from satsuma.errors import at_least
from satsuma.protocol import Learner
from satsuma.tree.classifier import TreeClassifier
from satsuma.tree.columns import Columns, columns_of
from satsuma.tree.growing import grow
from satsuma.tree.level import Sample
from satsuma.tree.shrinking import automatic_shrink, shrunk_answers


def _check_depth(learner: object, field: Any, value: object) -> None:
    if value is not None:
        at_least(0)(learner, field, value)


def _check_shrink(learner: object, field: Any, value: object) -> None:
    if value != "auto":
        at_least(0, whole=False)(learner, field, value)


@attrs.define(slots=False, repr=False, eq=False)
class TreeLearner(Learner):
    """A binary tree, at most `depth` splits deep, with at least `least` rows in each leaf.

    A split of n rows moves the answer by n / (n + `shrink`) of what the rows say, but leaves it
    within four standard errors of them. `shrink=0` gives each node's own frequencies or mean.

    >>> TreeLearner(depth=1)(Table("titanic"))
    tree: 2 leaves, depth 1, shrink 186.1
    rule          support  survived  probability  observed
    all rows        2,201  no              0.677     0.677
    sex = female      470  yes             0.700     0.732
    sex = male      1,731  no              0.779     0.788
    """

    depth: int | None = attrs.field(default=None, validator=_check_depth)
    least: float = attrs.field(default=2, validator=at_least(0, whole=False), kw_only=True)
    shrink: float | Literal["auto"] = attrs.field(
        default="auto", validator=_check_shrink, kw_only=True
    )
    name: str = attrs.field(default="tree", kw_only=True)

    task = "both"
    weighs_evidence = True
    takes_counts = True

    def _fit(self, data: Table) -> TreeClassifier:
        has_classes = isinstance(data.domain.class_var, Discrete)
        counts = data.weights if data.is_counted else np.ones(len(data))
        columns = columns_of(data, counts)
        # The tree is grown for `targets`. Their means, times `decoding`, are in the class's terms.
        if has_classes:
            targets, decoding = _indicators(data, counts, columns)
        else:
            targets, decoding = _scaled_numbers(data)
        sample = Sample(targets, data.weights, counts, has_classes)

        splits, nodes = grow(data, columns, sample, self.depth, self.least)
        shrink = automatic_shrink(nodes) if self.shrink == "auto" else self.shrink
        answers = shrunk_answers(splits, nodes, shrink, has_classes)
        # Only rounding errors could take an average out of the range of its terms.
        answers = answers.clip(targets.min(), targets.max())
        return TreeClassifier(
            data.domain,
            self.name,
            shrink,
            splits,
            support=nodes.weight,
            rows=nodes.rows,
            answers=answers @ decoding,
            observed=nodes.means @ decoding,
        )


def _indicators(data: Table, counts: Array, columns: Columns) -> tuple[Array, Array]:
    """A 0/1 output for each class that has rows, and the matrix that leads back to all classes.

    The order of the outputs settles ties between splits. So that renaming a class changes no
    answer, they are sorted by their number of rows, then by those rows' features, and last by name.
    """
    names = data.domain.classes
    y = data.y.astype(np.intp)
    rows = np.bincount(y, counts, len(names))
    rank_sums = np.bincount(y, counts * columns.rank_sums, len(names))
    order = np.lexsort((np.array(names), rank_sums, rows))
    classes = order[rows[order] > 0]
    targets = np.equal.outer(classes, y)
    decoding = np.equal.outer(classes, np.arange(len(names)))
    return targets.astype(float), decoding.astype(float)


def _scaled_numbers(data: Table) -> tuple[Array, Array]:
    """The class in a unit in which its squares cannot overflow, and the matrix that leads back."""
    _, exponent = np.frexp(abs(data.y).max())
    unit = np.ldexp(1.0, exponent - 1)  # dividing by a power of 2 is exact
    return data.y[None] / unit, np.array([[unit]])
