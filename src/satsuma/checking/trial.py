"""One learner trained on one table, with the comparisons that laws make."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, TypeAlias

import attrs
import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array, ratio
from satsuma.checking.statements import Statements
from satsuma.checking.variants import copied, unmarked
from satsuma.data import Discrete, Domain, Table
from satsuma.protocol import Classifier, LearnerLike, Prediction, fit, fresh, predict

# An optimiser that stops near its goal is off by less than this; most faults are off by more.
_SLIGHT = 0.01
# Answers are shown to three decimals, unless they are so near that both might look the same.
_LOOKS_ALIKE = 0.002

#: The "plain" table has a simple rule and no ties. The author's table is "own".
Kind: TypeAlias = Literal["random", "plain", "own"]


class Broken(Exception):
    """A law does not hold. The message says what was seen."""


class SlightlyBroken(Broken):
    """Answers differ by no more than an optimiser's might."""


@attrs.define(slots=False, eq=False)
class Trial:
    """`expected` is what the model trained on `data` answers for those very rows."""

    #: The learner as it was given, which is never trained.
    pristine: LearnerLike
    facts: Statements
    data: Table = attrs.field(converter=unmarked)
    tolerance: float
    kind: Kind = "random"
    #: Other rows with the same rule, if it is known.
    new_rows: Table | None = None
    #: Whether laws must leave the list of classes as it is, since the learner may be made for it.
    keeps_classes: bool = False

    @cached_property
    def learner(self) -> LearnerLike:
        """A copy that laws may train."""
        return fresh(self.pristine)

    @cached_property
    def model(self) -> Classifier:
        """A model that laws may predict with."""
        return fit(self.learner, copied(self.data))

    @cached_property
    def expected(self) -> Array:
        """The model's first answers."""
        return self.answers(self.model)

    def weighted(self) -> Trial:
        """A trial with unequal weights, which the author's table may lack."""
        if self.kind != "own":
            return self
        weights = np.random.default_rng(0).integers(1, 4, len(self.data))
        return attrs.evolve(self, data=self.data.with_weights(weights * (self.data.weights > 0)))

    def answers(
        self, model: Classifier, rows: Table | None = None, trained_on: Domain | None = None
    ) -> Array:
        """A model's answers, for the trial's rows by default, in the trial's order of classes."""
        domain = self.data.domain
        answer = predict(model, self.data if rows is None else rows, trained_on or domain)
        return numbers_in(answer.aligned(domain.require_class()))

    def trained(self, train: Table, rows: Table | None = None) -> Array:
        """The answers of a model that is trained on other rows."""
        return self.answers(fit(self.learner, train), rows, train.domain)

    def require_same_model(self, train: Table, change: str) -> None:
        """Training on other rows must give the same answers for the trial's."""
        self.require_same(self.expected, self.trained(train), f"{{}}, but {{}} {change}")

    def require_same(self, first: ArrayLike, second: ArrayLike, what: str) -> None:
        """Compare answers row by row. `what` has a {} for each of the two."""
        first = np.asarray(first, dtype=float)
        second = np.asarray(second, dtype=float)
        is_close = np.isclose(first, second, self.tolerance, self.tolerance)
        row_agrees = is_close.reshape(len(first), -1).all(axis=1)
        if row_agrees.all():
            return
        row = int(row_agrees.argmin())
        digits = 9 if np.allclose(first[row], second[row], rtol=0, atol=_LOOKS_ALIKE) else 3
        shown = [np.round(answers[row], digits).tolist() for answers in (first, second)]
        message = f"Row {row} gets {what.format(*shown)}."
        if np.allclose(first, second, _SLIGHT, _SLIGHT):
            raise SlightlyBroken(message)
        raise Broken(message)


def numbers_in(answer: Prediction) -> Array:
    """The probabilities, or the margins of a model without them, or the values in regression."""
    if answer.has_probabilities or answer.margins is None:
        return answer.numbers
    return answer.margins


def correlation(first: Array, second: Array) -> float:
    """Pearson's correlation of two sets of answers, or 0 if either is the same in all rows."""
    a = _deviations(first)
    b = _deviations(second)
    return float(ratio((a * b).sum(), np.sqrt((a * a).sum() * (b * b).sum())))


def _deviations(answers: Array) -> Array:
    finite = np.nan_to_num(answers, posinf=0, neginf=0)
    deviations: Array = finite - finite.mean(axis=0)
    return deviations


def task_of(data: Table) -> str:
    """The task that a table sets."""
    return "classification" if isinstance(data.domain.class_var, Discrete) else "regression"
