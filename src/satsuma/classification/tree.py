"""A decision tree for classes and for numbers, whose answers shrink towards its root's."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.classification.splitting import Level, ranked_columns
from satsuma.data import Discrete, Domain, Table
from satsuma.protocol import Classifier, Learner
from satsuma.statistics import evidence
from satsuma.tags import register

_PATHS_AT_ONCE = 2**16


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class TreeLearner(Learner):
    """A binary tree, `depth` splits deep at most, with at least `least` rows in each leaf."""

    depth: int | None = attrs.field(default=None, kw_only=False)
    least: float = 2
    shrink: float | None = None
    name: str = "tree"

    task = "both"
    weighs_evidence = True

    def _fit(self, data: Table) -> TreeClassifier:
        weights, class_var = evidence(data), data.domain.require_class()
        if isinstance(class_var, Discrete):
            by_name = np.argsort(class_var.values)
            targets, unit = (data.y == by_name[:, None]).astype(float), 1.0
            shrink = 100 if self.shrink is None else self.shrink
        else:
            by_name, unit = np.array([0]), abs(data.y).max() or 1.0
            targets = data.y[None] / unit
            shrink = 25 if self.shrink is None else self.shrink
        blocks = list(ranked_columns(data, len(targets)))
        span = 1 + data.domain.value_counts.max(initial=0)
        is_label = np.array([isinstance(x, Discrete) for x in data.domain.features], dtype=bool)
        rows, node = np.arange(len(data)), np.zeros(len(data), dtype=np.intp)
        parts: list[tuple[Array, ...]] = []
        labels, size = [np.zeros(0, dtype=np.intp)], 0
        while len(rows):
            level = Level(rows, node, weights, targets)
            feature, goes_right = level.best_splits(
                [] if len(parts) == self.depth else blocks, self.least
            )
            size += len(feature)
            goes_on = feature[node] >= 0
            child = (2 * (np.cumsum(feature >= 0) - 1)[node] + goes_right)[goes_on]
            rows, column = rows[goes_on], feature[node][goes_on]
            x = data.X[rows, column]
            count = 2 * int(np.count_nonzero(feature >= 0))
            cut, unknown = np.full(len(feature), np.nan), np.zeros(len(feature))
            cut[feature >= 0] = _cuts(np.where(is_label[column], np.nan, x), child, count)
            support = np.bincount(child, weights[rows], count).reshape(-1, 2)
            lacking = np.bincount(child, weights[rows] * np.isnan(x), count).reshape(-1, 2)
            votes = lacking + 5 * support / support.sum(axis=1, keepdims=True)
            unknown[feature >= 0] = votes[:, 1] / votes.sum(axis=1)
            listed = is_label[column] & ~np.isnan(x)
            labels.append(np.unique((size + child[listed]) * span + x[listed].astype(np.intp)))
            parts.append((feature, cut, unknown, level.support, level.means.T))
            order = child.argsort(kind="stable")
            rows, node = rows[order], child[order]
        feature, cut, unknown, support, means = map(np.concatenate, zip(*parts))
        means = means[:, np.argsort(by_name)] * unit
        answers, parents = means.copy(), np.flatnonzero(feature >= 0).repeat(2)
        for at, parent in enumerate(parents, 1):
            kept = support[parent] / (support[parent] + shrink)
            answers[at] = answers[parent] + kept * (means[at] - means[parent])
        model = TreeClassifier(
            data.domain, self.name, feature, cut, np.concatenate(labels), unknown, support, answers
        )
        return model


def _cuts(x: Array, child: Array, children: int) -> Array:
    low, high = np.full(children, -np.inf), np.full(children, np.inf)
    np.fmax.at(low, child, x)
    np.fmin.at(high, child, x)
    low, high = low[0::2], high[1::2]
    with np.errstate(all="ignore"):
        scale = 10 ** (2 - np.floor(np.log10(high - low)))
        middle = np.round((low / 2 + high / 2) * scale) / scale
    return np.where((low <= middle) & (middle < high), middle, np.where(high == np.inf, high, low))


@register("tree")
@attrs.define(slots=False, repr=False, eq=False)
class TreeClassifier(Classifier):
    """Arrays with an item for each node."""

    domain: Domain
    name: str
    _feature: Array
    _cut: Array
    _labels: Array
    _unknown: Array
    _support: Array
    _answers: Array

    def _predict(self, data: Table) -> Array:
        span = 1 + self.domain.value_counts.max(initial=0)
        is_label = np.array([isinstance(x, Discrete) for x in self.domain.features], dtype=bool)
        left = 2 * np.cumsum(self._feature >= 0) - 1
        total = np.zeros((len(data), self._answers.shape[1]))
        paths = [(np.arange(len(data)), np.zeros(len(data), dtype=np.intp), np.ones(len(data)))]
        while paths:
            row, node, share = paths.pop()
            ends = self._feature[node] < 0
            np.add.at(total, row[ends], share[ends, None] * self._answers[node[ends]])
            row, node, share = row[~ends], node[~ends], share[~ends]
            x = data.X[row, self._feature[node]]
            right = np.where(np.isnan(x), self._unknown[node], x > self._cut[node])
            at = np.flatnonzero(is_label[self._feature[node]] & ~np.isnan(x))
            keys = left[node[at]] * span + x[at].astype(np.intp)
            right[at] = np.select(
                [np.isin(keys, self._labels), np.isin(keys + span, self._labels)],
                [0, 1],
                self._unknown[node[at]],
            )
            row, node = np.tile(row, 2), np.concatenate([left[node], left[node] + 1])
            share = np.concatenate([share * (1 - right), share * right])
            taken = np.flatnonzero(share)
            for start in range(0, len(taken), _PATHS_AT_ONCE):
                some = taken[start : start + _PATHS_AT_ONCE]
                paths.append((row[some], node[some], share[some]))
        return total if isinstance(self.domain.class_var, Discrete) else total[:, 0]
