"""A learner behind preprocessing steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any, TypeAlias

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.bridge import as_step
from satsuma.data import Table
from satsuma.display import Grid
from satsuma.feature import Discretize, Preprocessor
from satsuma.protocol import LearnerLike, PyClassifier, source_of, stated
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, is_learner

#: A `Preprocessor`, a function from a table to a table, or a scikit-learn transformer.
Step: TypeAlias = Callable[[Table], Table] | Any


def _steps(given: Step | Iterable[Step]) -> list[Step]:
    listed = given if isinstance(given, Iterable) else [given]
    steps = [step() if isinstance(step, type) else step for step in listed]
    for step in steps:
        if not callable(as_step(step)):
            raise TypeError(
                f"{source_of(step)} is not a step. Give a Preprocessor, a function of a table, or "
                "a scikit-learn transformer that can transform new rows."
            )
    return steps


def _of_all_parts(limit: str, combine: Callable[[Iterable[Any]], object]) -> Any:
    """A limit that is put together from those of the base learner and of the steps."""

    def combined(learner: PreprocessedLearner) -> object:
        parts = [learner.base, *map(as_step, learner.steps)]
        return combine([stated(part, limit) for part in parts])

    return property(combined)


def _union(tuples: Iterable[tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(chain(*tuples)))


@attrs.define(slots=False, repr=False, eq=False)
class PreprocessedLearner(Wrapper):
    """Learns the steps from the training rows alone; its classifier applies them to raw rows.

    A step is a `Preprocessor`, a function of a table, or a scikit-learn transformer.

    >>> from satsuma import NaiveLearner
    >>> model = PreprocessedLearner(NaiveLearner(), [Discretize("entropy")])(Table("iris"))
    >>> model([5.1, 3.5, 1.4, 0.2])
    <satsuma.Value 'iris'='Iris-setosa'>
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    steps: list[Step] = attrs.field(converter=_steps)
    name: str = attrs.field(default="preprocessed", kw_only=True)

    takes_weights = _of_all_parts("takes_weights", all)
    _why_no_weights = _of_all_parts("_why_no_weights", "".join)
    draws_samples = _of_all_parts("draws_samples", any)
    weighs_evidence = _of_all_parts("weighs_evidence", any)
    uses_order = _of_all_parts("uses_order", _union)

    @property
    def discrete_only(self) -> bool:
        discretizes = any(isinstance(step, Discretize) for step in self.steps)
        return bool(stated(self.base, "discrete_only")) and not discretizes

    def _fit(self, data: Table) -> PreprocessedClassifier:
        prepared = data
        for at, given in enumerate(self.steps):
            later = [*self.steps[at + 1 :], self.base]
            step = as_step(given, later)
            # These give derived variables, which a model computes by itself.
            is_transformer = step is not given
            if is_transformer or type(step).__call__ is Preprocessor.__call__:
                prepared = step(prepared)
            else:
                prepared = _checked(step, prepared)
        model = self.fit_base(prepared)
        steps = [source_of(step) for step in self.steps]
        return PreprocessedClassifier(model, self.name, data.domain, steps=steps)


def _distinct_rows(data: Table) -> Array:
    """The distinct rows, each as one string of bytes, which NumPy can compare as a whole."""
    cells = np.column_stack([data.X, data.y])
    cells = np.nan_to_num(cells, nan=np.inf) + 0.0  # NaN and 0 each have several forms as bytes
    row_type = f"V{cells.shape[1] * cells.itemsize}"
    return np.unique(np.ascontiguousarray(cells).view(row_type))


def _checked(step: Step, data: Table) -> Table:
    """A step may drop or add rows. The others must be what converting a raw row would give."""
    result = step(data)
    if not isinstance(result, Table):
        raise TypeError(f"The step {source_of(step)} must return a Table.")
    given = _distinct_rows(result)
    repeated = _distinct_rows(Table(result.domain, data))
    if len(np.intersect1d(given, repeated)) < min(len(given), len(repeated)):
        raise ValueError(
            f"The step {source_of(step)} changes values in a way that could not be repeated "
            "when predicting. Use data.derive, or subclass Preprocessor and return derived "
            "variables."
        )
    return result


@register("preprocessed")
class PreprocessedClassifier(PyClassifier):
    """Has the model as `classifier`, and a description of its `steps`."""

    steps: list[str]

    def _heading(self) -> Grid:
        return Grid(f"{self.name}: after {', '.join(self.steps) or 'no steps'}")
