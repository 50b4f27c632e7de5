"""The answers of a tree's nodes. The tree is not pruned: deep splits are believed less.

In hierarchical shrinkage (Agarwal and others, 2022), a split of n rows moves the answer by only
n / (n + shrink) of the difference between a child's mean and its parent's. What it holds back is a
*pull* away from the child's mean, which the nodes below inherit.

Limited translation (Efron and Morris, 1972) then shortens a pull that the node's own rows refute.

Every answer is a weighted average of the means on its path, so it lies within the class's range.
"""

import numpy as np

from satsuma.arrays import Array
from satsuma.tree.growing import Summary
from satsuma.tree.nodes import LEFT, RIGHT, Splits

# A pull of more standard errors than this is refuted beyond doubt.
_LONGEST_PULL = 4
# A few rows may agree by chance, so a node pools its variance with up to so many of its parent's.
_ROWS_FROM_THE_PARENT = 10
# So many rows show their own variance, and need none.
_ROWS_TO_STAND_ALONE = 40
# On a table of pure noise, shrink is this times the root of its rows. Chosen on real tables.
_SHRINK_FOR_NOISE = 5


def automatic_shrink(nodes: Summary) -> float:
    """The more of the error is noise, the less a small node is believed."""
    errors = nodes.weight * nodes.variance
    error_of_the_root = errors[0]
    explained = nodes.explained @ errors / error_of_the_root if error_of_the_root else 0
    noise = max(1 - explained, 0)
    return float(_SHRINK_FOR_NOISE * np.sqrt(nodes.rows[0]) * noise)


def shrunk_answers(splits: Splits, nodes: Summary, shrink: float, has_classes: bool) -> Array:
    """Nodes by outputs: each node's mean plus its pull, from the root down."""
    pulls = np.zeros_like(nodes.means)
    level = np.array([0])
    while not splits.is_leaf[level].all():
        with_split = level[~splits.is_leaf[level]]
        parent = with_split.repeat(2)
        child = splits.left_child[parent] + np.tile([LEFT, RIGHT], len(with_split))
        held_back = shrink / (nodes.rows[parent] + shrink)
        pull = pulls[parent] + held_back[:, None] * (nodes.means[parent] - nodes.means[child])
        if has_classes:
            variance = _impurity(nodes.means[child] + pull / 2)
        else:
            variance = _pooled_variance(nodes, child, parent)
        pulls[child] = _limited(pull, standard_error=np.sqrt(variance / nodes.rows[child]))
        level = child
    return np.asarray(nodes.means + pulls)


def _impurity(probabilities: Array) -> Array:
    """Gini's. Taken halfway along the pull, it is above 0 even where all the rows agree."""
    return np.asarray(abs(probabilities * (1 - probabilities)).sum(axis=1))


def _pooled_variance(nodes: Summary, child: Array, parent: Array) -> Array:
    """The child's variance, mixed with some rows' worth of its parent's.

    A larger child borrows less. Otherwise a wild value in the parent would move a calm child.
    """
    own_rows = nodes.rows[child]
    borrowed_rows = _ROWS_FROM_THE_PARENT * np.maximum(1 - own_rows / _ROWS_TO_STAND_ALONE, 0)
    errors = own_rows * nodes.variance[child] + borrowed_rows * nodes.variance[parent]
    return np.asarray(errors / (own_rows + borrowed_rows))


def _limited(pull: Array, standard_error: Array) -> Array:
    """Each pull, cut to `_LONGEST_PULL` standard errors if it is longer."""
    length = np.linalg.norm(pull, axis=1)
    longest = _LONGEST_PULL * standard_error
    kept = np.divide(longest, length, out=np.ones(len(pull)), where=length > longest)
    return np.asarray(pull * kept[:, None])
