"""A scikit-learn transformer as a preprocessing step."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.columns import Columns
from satsuma.bridge.fitting import EstimatorFacts, Fitted, refusals
from satsuma.bridge.learner import SklearnLearner
from satsuma.bridge.parts import Estimator, is_estimator, parts
from satsuma.contents import Immutable
from satsuma.data import Continuous, Derivation, Discrete, Domain, String, Table, Variable
from satsuma.feature import Preprocessor


def as_step(thing: Any, later: Sequence[object] = ()) -> Any:
    """A step for a transformer, given the steps and the learner after it. All else stays as is."""
    if not (is_estimator(thing) and hasattr(thing, "transform")):
        return thing
    held = [x.estimator if isinstance(x, SklearnLearner) else x for x in later]
    return _Step(thing, list(takewhile(is_estimator, held)))


@attrs.define(slots=False)
class _Step(EstimatorFacts):
    estimator: Estimator
    later: list[Estimator]

    def __call__(self, data: Table) -> Table:
        fitted = Fitted(self.estimator, data, self.later)
        # As in a pipeline, the learner gets what fitting returns: a target encoder cross-fits that.
        if hasattr(self.estimator, "fit_transform"):
            X = _dense(fitted.fit("fit_transform", data))
        else:
            X = _dense(fitted.fit("fit", data).transform(fitted.columns.of_table(data)))
        domain = Transformed(_sources(fitted.columns), fitted, X.shape[1]).domain_for(data)
        result = Table.from_numpy(X, data.y, Domain(domain.features, domain.class_var))
        for meta in domain.metas:
            result = result.with_column(meta, data.column(meta))
        return data.with_cells_of(Table(domain, result))


def _sources(columns: Columns) -> list[Variable]:
    """The features and then the texts. Labels come as texts too, if new ones are wanted."""
    labels = [x for x in columns.features if isinstance(x, Discrete) and x.derivation is None]
    as_texts = [String(x.name) for x in labels if columns.takes_new_labels]
    return [*columns.features, *columns.texts, *as_texts]


@attrs.frozen(eq=False, repr=False)
class Transformed(Preprocessor, Derivation, Immutable):
    """Replaces the features by the columns of a fitted transformer, and computes them together."""

    sources: list[Variable]
    fitted: Fitted
    width: int

    _reads_unlisted = True

    def _derive_all(self, data: Table) -> list[Continuous]:
        transformer = self.fitted.estimator
        names = [f"{type(transformer).__name__.lower()}{at}" for at in range(self.width)]
        inside = [part for part in parts(transformer) if hasattr(part, "transform")]
        if all(hasattr(part, "get_feature_names_out") for part in inside):
            knows_its_inputs = any(hasattr(part, "feature_names_in_") for part in inside)
            inputs = None if knows_its_inputs else self.fitted.columns.names
            names = transformer.get_feature_names_out(inputs)
        return [Continuous(str(x), derivation=self.output(at)) for at, x in enumerate(names)]

    def compute(self, *sources: Array) -> Array:
        rows = len(sources[0])
        if rows == 0:
            return np.empty((0, self.width))
        count = len(self.fitted.columns.features)
        X = np.column_stack([np.empty((rows, 0)), *sources[:count]])
        texts = {x.name: column for x, column in zip(self.sources[count:], sources[count:])}
        transformer = self.fitted.estimator
        with refusals(transformer):
            return _dense(transformer.transform(self.fitted.columns.of_arrays(X, texts)))


def _dense(output: Any) -> Array:
    array = output.toarray() if hasattr(output, "toarray") else np.asarray(output, dtype=float)
    return array.reshape(len(array), -1)
