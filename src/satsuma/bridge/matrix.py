"""A table's features as a matrix of numbers, with an indicator for each label."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.form import Form, Numbers
from satsuma.bridge.parts import Refusal
from satsuma.data import Discrete, Table
from satsuma.feature import MOST_INDICATORS, value_weights


class _SeenLabels(NamedTuple):
    """The labels of a feature that training saw, and the share of the weight that each had."""

    positions: Array
    shares: Array

    def dense(self, x: Array) -> Array:
        """Rows by labels. An unknown or new label gets the shares, which are the means."""
        indicators = np.equal.outer(x, self.positions).astype(float)
        indicators[~indicators.any(axis=1)] = self.shares
        return indicators

    def sparse(self, x: Array) -> Any:
        """An unknown or new label sets no indicator, because the shares would fill its row."""
        from scipy.sparse import csr_matrix

        rows = np.flatnonzero(np.isin(x, self.positions))
        columns = np.searchsorted(self.positions, x[rows])
        shape = (len(x), len(self.positions))
        return csr_matrix((np.ones(len(rows)), (rows, columns)), shape=shape)


class Matrix:
    """Learns from a training table how to make a matrix of any table's `X`."""

    def __init__(self, data: Table, form: Form) -> None:
        self._is_sparse = form.is_sparse
        self._numbers = Numbers(data, form.needs_filling)
        #: The positions of the features that are used. One that is never known cannot be filled.
        self._kept: list[int] = []
        self._labels: dict[int, _SeenLabels] = {}
        self.names: list[str] = []
        for at, feature in enumerate(data.domain.features):
            if form.needs_filling and not self._numbers.is_ever_known[at]:
                continue
            self._kept.append(at)
            if isinstance(feature, Discrete) and at not in self._numbers.flags:
                seen = self._seen_labels(feature, data)
                self._labels[at] = seen
                self.names += [f"{feature.name}={x}" for x in feature.labels(seen.positions)]
            else:
                self.names.append(feature.name)

    def _seen_labels(self, feature: Discrete, data: Table) -> _SeenLabels:
        weights = value_weights(feature, data)
        positions = np.flatnonzero(weights)
        if len(positions) > MOST_INDICATORS and not self._is_sparse:
            raise Refusal(
                f"{feature.name!r} has {len(positions):,} values, and at most "
                f"{MOST_INDICATORS:,} can become dense indicators. Make it a meta, merge its rare "
                "values, or choose an estimator that takes a sparse matrix."
            )
        return _SeenLabels(positions, weights[positions] / weights.sum())

    def __call__(self, X: Array, texts: Mapping[str, Array]) -> Any:
        """The matrix. It has no use for texts."""
        numbers = self._numbers.filled(self._numbers.unfilled(X))
        if not self._labels:
            return np.ascontiguousarray(numbers[:, self._kept])
        blocks = []
        for at in self._kept:
            if at not in self._labels:
                blocks.append(numbers[:, [at]])
            elif self._is_sparse:
                blocks.append(self._labels[at].sparse(X[:, at]))
            else:
                blocks.append(self._labels[at].dense(X[:, at]))
        if self._is_sparse:
            from scipy.sparse import csr_matrix, hstack

            return hstack([csr_matrix(block) for block in blocks], format="csr")
        return np.hstack(blocks)
