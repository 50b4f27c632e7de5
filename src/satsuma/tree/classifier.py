"""A grown tree: how it answers, and how it prints."""

from collections.abc import Iterator
from functools import cached_property
from math import isclose, isinf
from typing import Any, NamedTuple

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table
from satsuma.display import Grid
from satsuma.protocol import Classifier
from satsuma.tags import register
from satsuma.tree.nodes import LEFT, RIGHT, Splits

# Rows with many unknown values take many paths. This bounds the memory for them.
_PATHS_AT_ONCE = 2**16
# Of probabilities this close, a classifier takes the first class.
_TIE = 1e-9
_RULES_ON_A_SCREEN = 31
_LEVELS_ON_A_SCREEN = 7


class Rule(NamedTuple):
    """A node: the rows that pass its `test` of a `feature`, and the tests of the nodes above it."""

    depth: int
    feature: str
    test: str
    #: The weight of the node's training rows.
    support: float
    #: A class with its probability, or a number and None.
    answer: str | float
    probability: float | None
    is_leaf: bool
    #: The share of the training rows that have that class, or their mean.
    observed: float | None
    #: Their number. This and `observed` are None in a tree that Satsuma 0.3.0 saved.
    rows: int | None


class _Paths(NamedTuple):
    """Rows on their way down. One that cannot answer a test takes both branches, in shares."""

    row: Array
    node: Array
    share: Array

    def chosen(self, which: Array | slice) -> "_Paths":
        return _Paths(self.row[which], self.node[which], self.share[which])


@register("tree")
@attrs.define(slots=False, repr=False, eq=False)
class TreeClassifier(Classifier):
    """A tree, which prints as its `rules()`. All its arrays have an item for each node."""

    domain: Domain
    name: str
    shrink: float
    _splits: Splits
    _support: Array
    _rows: Array | None
    #: Probabilities, nodes by classes; in regression, one column of numbers.
    _answers: Array
    #: The same before shrinking: the training rows' frequencies, or their mean.
    _observed: Array | None

    def _predict(self, data: Table) -> Array:
        X = data.X_with_unlisted()
        totals = np.zeros((len(data), self._answers.shape[1]))
        at_the_root = np.zeros(len(data), dtype=np.intp)
        waiting = [_Paths(np.arange(len(data)), at_the_root, np.ones(len(data)))]
        while waiting:
            paths = waiting.pop()
            is_leaf = self._splits.is_leaf[paths.node]
            ended = paths.chosen(is_leaf)
            np.add.at(totals, ended.row, ended.share[:, None] * self._answers[ended.node])
            waiting.extend(self._one_step_down(X, paths.chosen(~is_leaf)))
        # Shares sum to 1 only up to rounding, which must not take an answer out of the range.
        totals = totals.clip(self._answers.min(), self._answers.max())
        return totals if isinstance(self.domain.class_var, Discrete) else totals[:, 0]

    def _one_step_down(self, X: Array, paths: _Paths) -> Iterator[_Paths]:
        """Each path goes on to one child, or divides in two. They come back in batches."""
        x = X[paths.row, self._splits.feature[paths.node]]
        right = self._share_to_the_right(x, paths.node)
        shares = paths.share[:, None] * np.column_stack([1 - right, right])
        path, side = np.nonzero(shares)
        child = self._splits.left_child[paths.node[path]] + side
        moved = _Paths(paths.row[path], child, shares[path, side])
        for start in range(0, len(path), _PATHS_AT_ONCE):
            yield moved.chosen(slice(start, start + _PATHS_AT_ONCE))

    def _share_to_the_right(self, x: Array, node: Array) -> Array:
        """How much of a row goes right from each node, given its value of the tested feature."""
        splits = self._splits
        is_unknown = np.isnan(x)
        share = np.where(is_unknown, splits.unknown_share[node], x > splits.cut[node])
        is_label = self._is_label[splits.feature[node]] & ~is_unknown
        share[is_label] = self._share_of_labels(x[is_label], node[is_label])
        return share

    @cached_property
    def _is_label(self) -> Array:
        return np.array([isinstance(x, Discrete) for x in self.domain.features], dtype=bool)

    def _share_of_labels(self, label: Array, node: Array) -> Array:
        """A label that the node never saw divides as the training rows did."""
        left = self._splits.left_child[node]
        right = left + 1
        share: Array = self._support[right] / self._support[node]
        share[self._splits.has_label(self.domain, left, label)] = 0
        share[self._splits.has_label(self.domain, right, label)] = 1
        return share

    def rules(self) -> list[Rule]:
        """Every node, each followed by those below it. The first is the root."""
        features = self.domain.features
        rules = []
        waiting = [(0, 0, "", "all rows")]  # a node, its depth, and the test that leads to it
        while waiting:
            node, depth, name, test = waiting.pop()
            rules.append(self._rule(node, depth, name, test))
            if self._splits.is_leaf[node]:
                continue
            tested = features[self._splits.feature[node]]
            for side in RIGHT, LEFT:  # the last to wait is the first to be taken
                child = self._splits.left_child[node] + side
                waiting.append((child, depth + 1, tested.name, self._test(node, side)))
        return rules

    def _rule(self, node: int, depth: int, feature: str, test: str) -> Rule:
        class_var = self.domain.class_var
        answers = self._answers[node]
        if isinstance(class_var, Discrete):
            output = int(np.argmax(answers >= answers.max() * (1 - _TIE)))
            answer = class_var.values[output]
            probability = answers[output].item()
        else:
            output = 0
            answer = answers[output].item()
            probability = None
        return Rule(
            depth,
            feature,
            test,
            self._support[node].item(),
            answer,
            probability,
            is_leaf=bool(self._splits.is_leaf[node]),
            observed=None if self._observed is None else self._observed[node, output].item(),
            rows=None if self._rows is None else int(self._rows[node]),
        )

    def _test(self, node: int, side: int) -> str:
        """What the training rows that went from a node to one side have in common."""
        splits = self._splits
        feature = self.domain[int(splits.feature[node])]
        if isinstance(feature, Discrete):
            positions = splits.labels_of(self.domain, splits.left_child[node] + side)
            known = _test_of_labels([feature.values[at] for at in positions])
        else:
            known = _test_of_numbers(splits.cut[node].item(), side)
        if known is None:
            return "is unknown"
        if splits.unknown_side[node] == side:
            return f"{known} or unknown"
        return known

    def _grids(self) -> list[Grid]:
        rules = self.rules()
        columns = self._columns(rules)
        header = [name for name, _ in columns]
        rows = list(zip(*(cells for _, cells in columns)))
        depths = np.array([rule.depth for rule in rules])
        leaf_count = sum(rule.is_leaf for rule in rules)
        leaves = f"{leaf_count:,} leaves" if leaf_count > 1 else "1 leaf"
        title = f"{self.name}: {leaves}, depth {depths.max()}, shrink {self.shrink:.4g}"
        return [Grid(title, header, rows, shown=_top_levels(depths), whole_cells=True)]

    def _columns(self, rules: list[Rule]) -> list[tuple[str, list[Any]]]:
        """The printed columns, each with its heading."""
        class_var = self.domain.require_class()
        columns: list[tuple[str, list[Any]]] = [("rule", [_outlined(rule) for rule in rules])]
        if self._rows is not None and (self._rows != self._support).any():
            columns.append(("rows", [rule.rows for rule in rules]))
        columns.append(("support", [_whole_if_near(rule.support) for rule in rules]))
        columns.append((class_var.name, [rule.answer for rule in rules]))
        if isinstance(class_var, Discrete):
            columns.append(("probability", [rule.probability for rule in rules]))
        if self._observed is not None:
            columns.append(("observed", [rule.observed for rule in rules]))
        return columns


def _test_of_labels(labels: list[str]) -> str | None:
    """None if no known value passes."""
    if not labels:
        return None
    if len(labels) == 1:
        return f"= {labels[0]}"
    return f"in {{{', '.join(labels)}}}"


def _test_of_numbers(cut: float, side: int) -> str | None:
    """None if no known value passes. The signs are in ASCII, which every code page has."""
    if isinf(cut):
        side_of_the_known = LEFT if cut > 0 else RIGHT
        return "is known" if side == side_of_the_known else None
    sign = "<=" if side == LEFT else ">"
    return f"{sign} {repr(cut + 0.0).removesuffix('.0')}"  # adding 0 turns -0 into 0


def _outlined(rule: Rule) -> str:
    return "|  " * (rule.depth - 1) + f"{rule.feature} {rule.test}".lstrip()


def _whole_if_near(number: float) -> float:
    return round(number) if isclose(number, round(number)) else number


def _top_levels(depths: Array) -> list[int]:
    """The positions of the rules in as many whole levels as fit on a screen."""
    rules_down_to_level = np.bincount(depths).cumsum()
    levels = min(np.count_nonzero(rules_down_to_level <= _RULES_ON_A_SCREEN), _LEVELS_ON_A_SCREEN)
    positions: list[int] = np.flatnonzero(depths < levels).tolist()
    return positions
