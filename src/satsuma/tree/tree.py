"""A decision tree for classes and for numbers, whose answers shrink towards its root's."""

from __future__ import annotations

from math import isclose
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table
from satsuma.display import Grid
from satsuma.protocol import Classifier, Learner
from satsuma.statistics import evidence
from satsuma.tags import register
from satsuma.tree.growing import Nodes, grow, label_keys

_PATHS_AT_ONCE = 2**16
_ROWS_TO_SHOW_A_SPREAD = 20
_RULES_ON_A_SCREEN = 31
_LEVELS_ON_A_SCREEN = 7


def _check(learner: object, field: attrs.Attribute[Any], value: object) -> None:
    kind, words = (Integral, "a whole number") if field.name == "depth" else (Real, "a number")
    if value != field.default and not (isinstance(value, kind) and 0 <= float(value) < np.inf):
        raise ValueError(f"{field.name} must be {words}, at least 0, but it is {value!r:.60}.")


@attrs.define(slots=False, repr=False, eq=False)
class TreeLearner(Learner):
    """A binary tree, at most `depth` splits deep, with at least `least` rows in each leaf.

    A split of n rows moves the answer by n / (n + `shrink`) of what the rows say.

    >>> TreeLearner(depth=1)(Table("titanic"))
    tree: 2 leaves, depth 1, shrink 186.1
    rule          support  survived  probability
    all rows        2,201  no              0.677
    sex = female      470  yes             0.700
    sex = male      1,731  no              0.779
    """

    depth: int | None = attrs.field(default=None, validator=_check)
    least: float = attrs.field(default=2, validator=_check, kw_only=True)
    shrink: float | Literal["auto"] = attrs.field(default="auto", validator=_check, kw_only=True)
    name: str = attrs.field(default="tree", kw_only=True)

    task = "both"
    weighs_evidence = True

    def _fit(self, data: Table) -> TreeClassifier:
        weights, class_var = evidence(data), data.domain.class_var
        if isinstance(class_var, Discrete):  # by name, which thereby settles ties
            outputs, unit = np.argsort(class_var.values), 1.0
            targets = (data.y == outputs[:, None]).astype(float)
        else:
            outputs, unit = np.array([0]), abs(data.y).max() or 1.0
            targets = data.y[None] / unit
        nodes = grow(data, targets, weights, self.depth, self.least)
        shrink = self.shrink
        if shrink == "auto":  # the more of the error is noise, the less a small node is believed
            error = nodes.variance[0] * nodes.weight[0]
            noise = 1 - nodes.explained.sum() / error if error else 1
            shrink = float(5 * np.sqrt(weights.sum()) * noise)
        shrunk = _shrunk(nodes, shrink, isinstance(class_var, Discrete))
        answers = unit * shrunk[:, outputs.argsort()]
        support = nodes.weight * (data.weights.sum() / weights.sum())
        splits = nodes.feature, nodes.cut, nodes.unknown, nodes.labels
        return TreeClassifier(data.domain, self.name, shrink, answers, support, *splits)


def _shrunk(nodes: Nodes, shrink: float, of_classes: bool) -> Array:
    """Hierarchical shrinkage: each split on a node's path pulls its mean back a little."""
    parents = np.flatnonzero(nodes.feature >= 0).repeat(2)
    strength = np.full(len(parents), shrink, dtype=float)
    if not of_classes:  # many rows that agree are not drawn to a wild value beside them
        spread, rows = nodes.variance[1:] / nodes.variance[parents], nodes.weight[1:]
        strength *= spread.clip(1e-12, 1) ** (rows / (rows + _ROWS_TO_SHOW_A_SPREAD))
    doubt = strength / (nodes.weight[parents] + strength)
    pulls = np.zeros_like(nodes.means)
    pulls[1:] = doubt[:, None] * (nodes.means[parents] - nodes.means[1:])
    for child, parent in enumerate(parents.tolist(), 1):
        pulls[child] += pulls[parent]
    return np.asarray(nodes.means + pulls)


class Rule(NamedTuple):
    """A node: the rows that pass its `test` of a `feature`, and the tests of the nodes above it."""

    depth: int
    feature: str
    test: str
    support: float
    #: A class with its probability, or a number and None.
    answer: str | float
    probability: float | None
    is_leaf: bool


@register("tree")
@attrs.define(slots=False, repr=False, eq=False)
class TreeClassifier(Classifier):
    """A tree, which prints as its `rules()`. Its arrays are as in `Nodes`, so nothing recurses."""

    domain: Domain
    name: str
    shrink: float
    _answers: Array
    _support: Array
    _feature: Array
    _cut: Array
    _unknown: Array
    _labels: Array

    def _predict(self, data: Table) -> Array:
        first_child = 2 * np.cumsum(self._feature >= 0) - 1
        X = data.X_with_unlisted()
        totals = np.zeros((len(data), self._answers.shape[1]))
        # A row takes both branches where it cannot answer a test, so a path has a share of its row.
        paths = [(np.arange(len(data)), np.zeros(len(data), dtype=np.intp), np.ones(len(data)))]
        while paths:
            row, node, share = paths.pop()
            ends = self._feature[node] < 0
            np.add.at(totals, row[ends], share[ends, None] * self._answers[node[ends]])
            row, node, share = row[~ends], node[~ends], share[~ends]
            right = self._share_to_the_right(X[row, self._feature[node]], node, first_child[node])
            shares = np.column_stack([share * (1 - right), share * right])
            path, side = np.nonzero(shares)
            for start in range(0, len(path), _PATHS_AT_ONCE):
                at, to = path[start : start + _PATHS_AT_ONCE], side[start : start + _PATHS_AT_ONCE]
                paths.append((row[at], first_child[node[at]] + to, shares[at, to]))
        return totals if isinstance(self.domain.class_var, Discrete) else totals[:, 0]

    def _share_to_the_right(self, x: Array, node: Array, first_child: Array) -> Array:
        right = np.where(np.isnan(x), self._unknown[node], x > self._cut[node])
        at = np.flatnonzero(np.isnan(self._cut[node]) & ~np.isnan(x))
        # A label that went to neither child follows the training rows.
        keys = label_keys(self.domain, first_child[at] + [[0], [1]], x[at])
        went = np.searchsorted(self._labels, keys, "right") > np.searchsorted(self._labels, keys)
        shares = self._support[first_child[at] + 1] / self._support[node[at]]
        right[at] = np.where(went.any(axis=0), went[1], shares)
        return right

    def rules(self) -> list[Rule]:
        """Every node, each followed by those below it. The first is the root."""
        features, class_var = self.domain.features, self.domain.class_var
        first_child = 2 * np.cumsum(self._feature >= 0) - 1
        rules, waiting = [], [(0, 0, "", "all rows")]
        while waiting:
            node, depth, name, test = waiting.pop()
            answer, probability = self._answers[node].max().item(), None
            if isinstance(class_var, Discrete):
                answer, probability = class_var.values[self._answers[node].argmax()], answer
            support, is_leaf = self._support[node].item(), bool(self._feature[node] < 0)
            rules.append(Rule(depth, name, test, support, answer, probability, is_leaf))
            for side in () if is_leaf else (1, 0):
                child, name = first_child[node] + side, features[self._feature[node]].name
                waiting.append((child, depth + 1, name, self._test(node, child, side)))
        return rules

    def _test(self, node: int, child: int, side: int) -> str:
        """What the training rows that went from a node to one of its children have in common."""
        feature, cut = self.domain[int(self._feature[node])], self._cut[node]
        if np.isinf(cut):
            return "is known" if side == (cut < 0) else "is unknown"
        test = f"{'>' if side else '≤'} {cut:.15g}"
        if isinstance(feature, Discrete):
            first, last = label_keys(self.domain, child, np.array([0, len(feature.values)]))
            keys = self._labels[slice(*np.searchsorted(self._labels, [first, last]))]
            labels = [feature.values[key - first] for key in keys]
            if not labels:
                return "is unknown"
            test = f"in {{{', '.join(labels)}}}" if labels[1:] else f"= {labels[0]}"
        unknown = self._unknown[node] if side else 1 - self._unknown[node]
        took_unknowns = unknown > self._support[child] / self._support[node] + 1e-9
        return f"{test} or unknown" if took_unknowns else test

    def _grids(self) -> list[Grid]:
        rules, class_var = self.rules(), self.domain.require_class()
        header = ["rule", "support", class_var.name]
        header += ["probability"] if isinstance(class_var, Discrete) else []
        rows = []
        for rule in rules:
            text = "|  " * (rule.depth - 1) + f"{rule.feature} {rule.test}".lstrip()
            whole = round(rule.support)
            support = whole if isclose(rule.support, whole) else rule.support
            rows.append([text, support, rule.answer, rule.probability][: len(header)])
        depths = np.array([rule.depth for rule in rules])
        levels = np.count_nonzero(np.bincount(depths).cumsum() <= _RULES_ON_A_SCREEN)
        shown = np.flatnonzero(depths < min(levels, _LEVELS_ON_A_SCREEN)).tolist()
        leaves = f"{(len(rules) + 1) // 2:,} leaves" if rules[1:] else "1 leaf"
        title = f"{self.name}: {leaves}, depth {depths.max()}, shrink {self.shrink:.4g}"
        return [Grid(title, header, rows, shown=shown)]
