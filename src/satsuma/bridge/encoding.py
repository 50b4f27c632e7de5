"""A table's features in the forms that scikit-learn takes. Each is learned from training rows."""

from __future__ import annotations

from typing import Any

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Discrete, Table
from satsuma.errors import DataError, import_extra
from satsuma.feature import MOST_INDICATORS, value_weights

_UNLISTED = "(not listed)"


class Encoding:
    """A matrix with an indicator for each seen label, and the mean for an unknown value.

    It is called with a table's `X`. Unless it `imputes`, unknown numbers stay NaN.
    """

    def __init__(self, data: Table, imputes: bool) -> None:
        self.features = data.domain.features
        known = data.weights @ ~np.isnan(data.X)
        self.fills = ratio(data.weights @ np.nan_to_num(data.X), known) if imputes else np.nan
        #: By position, the features that are not dropped for being never known.
        self.kept = {at: v for at, v in enumerate(self.features) if known[at] or not imputes}
        #: By position, a discrete feature's seen labels, and the share of each.
        self.seen: dict[int, tuple[Array, Array]] = {}
        for at, feature in self.kept.items():
            if isinstance(feature, Discrete):
                weights = value_weights(feature, data)
                self.seen[at] = np.flatnonzero(weights), weights[weights > 0] / known[at]

    @property
    def names(self) -> list[str]:
        """The name of each column."""
        names = []
        for at, feature in self.kept.items():
            if isinstance(feature, Discrete):
                names += [f"{feature.name}={label}" for label in feature.labels(self.seen[at][0])]
            else:
                names.append(feature.name)
        return names

    def __call__(self, X: Array, unlisted: dict[str, Array]) -> Any:
        filled = np.where(np.isnan(X), self.fills, X)
        if not self.seen:
            return np.ascontiguousarray(filled[:, list(self.kept)])
        return self._joined(
            [
                self._indicators(at, X[:, at]) if at in self.seen else filled[:, [at]]
                for at in self.kept
            ]
        )

    def _indicators(self, at: int, x: Array) -> Any:
        labels, shares = self.seen[at]
        if len(labels) > MOST_INDICATORS:
            raise DataError(
                f"{self.features[at].name!r} has {len(labels):,} values, and at most "
                f"{MOST_INDICATORS:,} can become dense indicators. Make it a meta, merge its rare "
                "values, or choose an estimator that takes a sparse matrix."
            )
        indicators = np.equal.outer(x, labels).astype(float)
        indicators[~indicators.any(axis=1)] = shares
        return indicators

    def _joined(self, blocks: list[Any]) -> Any:
        return np.hstack(blocks)


class SparseEncoding(Encoding):
    """The same, but sparse. An unknown label sets no indicator: means would fill its row."""

    def _indicators(self, at: int, x: Array) -> Any:
        from scipy.sparse import csr_matrix

        labels = self.seen[at][0]
        rows = np.flatnonzero(np.isin(x, labels))
        places = rows, np.searchsorted(labels, x[rows])
        return csr_matrix((np.ones(len(rows)), places), shape=(len(x), len(labels)))

    def _joined(self, blocks: list[Any]) -> Any:
        from scipy.sparse import csr_matrix, hstack

        return hstack([csr_matrix(block) for block in blocks], format="csr")


class FrameEncoding(Encoding):
    """A pandas frame with every feature under its name, and with labels as categories."""

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def __call__(self, X: Array, unlisted: dict[str, Array]) -> Any:
        pandas = import_extra("pandas", "sklearn")
        columns = dict(zip(self.names, np.where(np.isnan(X), self.fills, X).T))
        for feature, x in zip(self.features, X.T):
            if isinstance(feature, Discrete):
                codes, labels = np.nan_to_num(x, nan=-1).astype(np.intp), list(feature.values)
                if feature.name in unlisted:  # an encoder tells a new label from an unknown one
                    codes[unlisted[feature.name]] = len(labels)
                    labels.append(_UNLISTED)
                columns[feature.name] = pandas.Categorical.from_codes(codes, labels)
        return pandas.DataFrame(columns)
