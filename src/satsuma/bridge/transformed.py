"""A scikit-learn transformer as a preprocessing step."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.estimators import Estimator
from satsuma.bridge.fitting import Fitted, fitted, refusals
from satsuma.contents import Immutable
from satsuma.data import Continuous, Derivation, Domain, Table, Variable
from satsuma.feature import Preprocessor


@attrs.frozen(eq=False)
class Transformed(Derivation, Immutable):
    """All the columns of a fitted transformer."""

    sources: list[Variable]
    fitted: Fitted
    width: int

    def compute(self, *columns: Array) -> Array:
        if not len(columns[0]):
            return np.empty((0, self.width))
        transformer, encoding = self.fitted.estimator, self.fitted.encoding
        with refusals(transformer):
            return _dense(transformer.transform(encoding(np.column_stack(columns), {})))


@attrs.frozen(repr=False)
class _Replace(Preprocessor):
    features: list[Continuous]

    def _derive_all(self, data: Table) -> list[Continuous]:
        return self.features


def transformed(transformer: Estimator, data: Table) -> Table:
    """The table with the columns of a transformer that is fitted to it."""
    found, output = fitted(transformer, data, "fit_transform")
    X = _dense(output)
    joint = Transformed(data.domain.features, found, X.shape[1])
    names = [f"{type(transformer).__name__.lower()}{at}" for at in range(joint.width)]
    with suppress(AttributeError, ValueError):  # not every transformer names its columns
        names = list(found.estimator.get_feature_names_out(found.encoding.names))
    features = [Continuous(str(x), derivation=joint.output(at)) for at, x in enumerate(names)]
    domain = _Replace(features).domain_for(data)
    # As in a pipeline, the learner gets what fitting returned: a target encoder cross-fits that.
    result = Table.from_numpy(X, data.y, Domain(domain.features, domain.class_var))
    for meta in domain.metas:
        result = result.with_column(meta, data.column(meta))
    return Table(domain, result).with_weights(data._explicit_weights).with_groups(data.groups)


def _dense(output: Any) -> Array:
    array = output.toarray() if hasattr(output, "toarray") else np.asarray(output, dtype=float)
    return array.reshape(len(array), -1)
