"""Boosted trees as plain arrays, and their sums for new rows.

All trees are walked at once, one split of each at a time, with a parent before its children.
A split divides what reaches it between its two branches. Usually the whole row takes one of them.
A row that leaves the question undecided takes both, in the shares in which the training rows did.

A tree's answer starts as that of its leftmost leaf. Each turn to the right adds a *step*, which
changes it into the answer of the leftmost leaf beyond that turn. Take four leaves that answer 1, 2,
5 and 9, from the left. The root's step is 5 - 1, and its right child's is 9 - 5. So a row that
turns right twice gets 1 + 4 + 4 = 9.
"""

from __future__ import annotations

from functools import cached_property

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.boosting.questions import RIGHT, UNDECIDED, Cuts, LabelSets
from satsuma.data import Table
from satsuma.tags import register

#: The branch that leads to a tree's root. `branches_of` numbers the others.
TRUNK = 0
# Splits times rows in one pass: enough to hide Python's overhead, and few enough for the cache.
_SPLITS_AT_ONCE = 2**22


def branches_of(split: int) -> tuple[int, int]:
    """The numbers of the left and the right branch that leave a split."""
    return 2 * split + 1, 2 * split + 2


@register("boosting-trees")
@attrs.frozen(eq=False, slots=False)
class Trees:
    """The trees of all boosters. Each score of each booster is a *sum* of one tree per round.

    The last four arrays are splits by sums by rounds. A small tree is filled up with steps of 0.
    """

    cuts: Cuts
    label_sets: LabelSets
    #: Boosters by scores: the sums for a row that always turns left.
    leftmost: Array
    #: The position of a split's question, among the cuts and then the label sets.
    question: Array
    #: The branch of its own tree that leads to it.
    branch: Array
    #: The share of its training rows' weight that went to the right.
    right_share: Array
    step: Array

    @property
    def rows_at_once(self) -> int:
        """How many rows to give to `scores`, so that its memory does not grow with the table."""
        return max(1, _SPLITS_AT_ONCE // max(1, self.step.size))

    @cached_property
    def _source(self) -> Array:
        """`branch`, as a position among the branches of all trees."""
        _, sums, rounds = self.step.shape
        tree = np.arange(sums * rounds).reshape(sums, rounds)
        return self.branch.astype(np.intp) * tree.size + tree

    def scores(self, data: Table) -> Array:
        """Boosters by rows by scores."""
        splits, sums, rounds = self.step.shape
        rows = len(data)
        outcomes = np.concatenate([self.cuts.outcomes(data), self.label_sets.outcomes(data)])
        is_right = (outcomes == RIGHT).view(np.uint8)
        is_undecided = outcomes == UNDECIDED
        is_divided = bool(is_undecided.any())

        # How much of each row takes each branch. Whole rows need only a byte.
        precision = np.float32 if is_divided else np.uint8
        flow = np.empty((1 + 2 * splits, sums, rounds, rows), precision)
        flow[TRUNK] = 1
        totals = np.zeros((sums, rows))
        for split in range(splits):
            question = self.question[split]
            to_the_right = is_right.take(question, axis=0)
            if is_divided:
                shares = self.right_share[split, :, :, None].astype(precision)
                to_the_right = to_the_right + shares * is_undecided.take(question, axis=0)
            arriving = flow.reshape(-1, rows).take(self._source[split], axis=0)
            left, right = branches_of(split)
            np.multiply(arriving, to_the_right, out=flow[right])
            np.subtract(arriving, flow[right], out=flow[left])
            # For each sum (s) and row (r), add up the steps taken in the trees (t) of all rounds.
            totals += np.einsum("st,str->sr", self.step[split], flow[right])
        by_booster = totals.reshape(*self.leftmost.shape, rows)
        scores: Array = (self.leftmost[:, :, None] + by_booster).transpose(0, 2, 1)
        return scores
