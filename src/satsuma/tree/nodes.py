"""A tree as arrays with one item for each node, so that nothing recurses.

Nodes are numbered level by level, from the root, which is 0. So the children of the i-th node
that has a split are the nodes 2i + 1, on the left, and 2i + 2, on the right.
"""

from functools import cached_property

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Domain
from satsuma.tags import register

#: In place of a feature's position, for a node without a split.
LEAF = -1
LEFT = 0
RIGHT = 1
#: In place of a side, where no training row had an unknown value.
NEITHER = -1


def label_keys(domain: Domain, node: Array | int, label: Array) -> Array:
    """One number for each pair of a node and a label, so that a set of pairs is a sorted array.

    Each node has a spare number for -1, which stands for a label that the domain does not list.
    """
    keys_per_node = 1 + domain.value_counts.max(initial=0)
    return np.asarray(node * keys_per_node + label.astype(np.int64))


@register("tree-splits")
@attrs.define(slots=False)
class Splits:
    """The test that each node makes."""

    #: The position of the tested feature, or `LEAF`.
    feature: Array
    #: The greatest number that goes left. An infinity parts known numbers from unknown ones.
    cut: Array
    #: The side to which the training rows with an unknown value went, or `NEITHER`.
    unknown_side: Array
    #: How much of a new row with an unknown value goes right.
    unknown_share: Array
    #: Not by node: the sorted `label_keys` of each child with each label that went to it.
    labels: Array

    @cached_property
    def is_leaf(self) -> Array:
        """Which nodes have no split."""
        return np.asarray(self.feature == LEAF)

    @cached_property
    def left_child(self) -> Array:
        """For a node with a split, its left child. The right one is the next node."""
        return np.asarray(2 * np.cumsum(~self.is_leaf) - 1)

    def has_label(self, domain: Domain, node: Array, label: Array) -> Array:
        """Whether training rows came to each node by its label."""
        keys = label_keys(domain, node, label)
        start = np.searchsorted(self.labels, keys, "left")
        end = np.searchsorted(self.labels, keys, "right")
        return np.asarray(end > start)

    def labels_of(self, domain: Domain, node: int) -> Array:
        """The positions of the labels by which training rows came to a node."""
        bounds = label_keys(domain, np.array([node, node + 1]), np.zeros(2))
        start, end = np.searchsorted(self.labels, bounds)
        return np.asarray(self.labels[start:end] - bounds[0])
