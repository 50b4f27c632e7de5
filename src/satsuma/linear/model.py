"""What the learners and the models of linear and logistic regression have in common."""

from collections.abc import Callable
from functools import partial
from typing import Literal, TypeVar

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table
from satsuma.display import Grid
from satsuma.errors import check_number
from satsuma.linear.coefficients import Coefficients
from satsuma.linear.design_matrix import Design
from satsuma.linear.predictor import Predictor
from satsuma.linear.printout import model_grids
from satsuma.linear.screening import Screened
from satsuma.linear.standard_errors import Estimate, Inference, infer
from satsuma.linear.terms import Terms
from satsuma.protocol import Classifier, Learner

Model = TypeVar("Model", bound="LinearClassifier")


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class LinearLearner(Learner):
    """A learner with a `ridge`: a number, or "auto"."""

    ridge: float | Literal["auto"] = attrs.field(default="auto")

    takes_counts = True

    @ridge.validator
    def _check_ridge(self, _: object, ridge: object) -> None:
        if not (isinstance(ridge, str) and ridge == "auto"):
            check_number('ridge, unless it is "auto",', ridge, 0, whole=False)

    @property
    def weighs_evidence(self) -> bool:
        """Choosing a ridge takes judging how much data there is."""
        return self.ridge == "auto"

    def _screened(self, data: Table) -> Screened:
        return Screened.of(
            data, seeks_wild_values=self.ridge != 0, seeks_noise=self.ridge == "auto"
        )

    def _unfenced(self, data: Table) -> Screened:
        """The design for the plain fit that "auto" considers."""
        return Screened.of(data, seeks_wild_values=False, seeks_noise=True)

    def _model(
        self,
        kind: type[Model],
        data: Table,
        screened: Screened,
        ridge: float,
        parameters: Array,
        estimator: Callable[[Design], Estimate] | str,
    ) -> Model:
        """The model with a set of parameters for each score.

        `estimator` gives the estimate that the errors belong to, or is the reason for having none.
        """
        coefficients = _coefficients(screened, ridge, parameters)
        predictor = Predictor.of(screened, parameters, "followed" if self.ridge == 0 else "ignored")
        is_plain = not ridge and not screened.combinations.is_noise.any()
        inference: Inference | Callable[[], Inference]
        if isinstance(estimator, str):
            inference = Inference.refused(estimator, coefficients, is_plain)
        else:
            has_fences = bool(screened.fences)
            inference = partial(infer, data, estimator, coefficients, is_plain, has_fences)
        return kind(data.domain, self.name, ridge, predictor, coefficients, inference)


def against_first(of_classes: Array) -> Array:
    """From what holds for each class's score, what holds for its log-odds against the first."""
    return np.asarray(of_classes[1:] - of_classes[0])


def _coefficients(screened: Screened, ridge: float, parameters: Array) -> Coefficients:
    class_var = screened.design.data.domain.class_var
    outcomes: tuple[str, ...] = ("coefficient",)
    if isinstance(class_var, Discrete):
        with_rows = np.flatnonzero(np.isfinite(parameters[:, 0]))
        outcomes = tuple(class_var.labels(with_rows[1:]))
        parameters = against_first(parameters[with_rows])
    terms = Terms(screened.design)
    values = terms.of(parameters)
    fit = f"Penalised, with ridge={ridge:g}." if ridge else "The plain fit, with no ridge."
    coefficients = terms.coefficients(values, outcomes, [fit, *screened.notes()])
    return attrs.evolve(coefficients, influences=terms.influences(values))


@attrs.define(slots=False, repr=False, eq=False)
class LinearClassifier(Classifier):
    """A model whose scores are linear in the features."""

    domain: Domain
    name: str
    #: The ridge that was used: 0 for the plain fit, and NaN if an old file does not say.
    ridge: float
    _predictor: Predictor
    #: The coefficients that the model predicts with.
    coefficients: Coefficients
    #: Until it is needed, this is the function that computes it, which holds the training rows.
    _inference: Inference | Callable[[], Inference]

    def _inferred(self) -> Inference:
        inference = self._inference
        if not isinstance(inference, Inference):
            inference = inference()
            self._inference = inference  # which lets go of the rows
        return inference

    def __getstate__(self) -> object:
        self._inferred()  # so that no copy, pickle or file holds the rows
        return super().__getstate__()

    @property
    def unpenalised(self) -> Coefficients:
        """The estimates that errors and intervals belong to. A plain fit's are its coefficients."""
        estimates = self._inferred().estimates
        return self.coefficients if estimates is None else estimates

    @property
    def standard_errors(self) -> Coefficients:
        """The standard errors of the `unpenalised` estimates."""
        return self._inferred().errors

    @property
    def limits(self) -> dict[str, tuple[float, float]]:
        """The range of each number that the model follows as it is, and without a warning."""
        bounds = self._predictor.bounds
        if bounds is None:
            return {}
        names = (feature.name for feature in self.domain.continuous_features)
        return dict(zip(names, zip(bounds.lows.tolist(), bounds.highs.tolist())))

    def interval(self, term: str, level: float = 0.95) -> tuple[float | Array, float | Array]:
        """The two ends of a confidence interval for a term; arrays for several outcomes.

        It lies around the `unpenalised` estimate, whatever the model's ridge.

        >>> from satsuma import LogRegLearner, Table
        >>> [round(end, 2) for end in LogRegLearner(Table("titanic")).interval("sex=female")]
        [2.14, 2.7]
        """
        errors = self.standard_errors
        margin = errors[term] * errors._critical_value(level)
        return self.unpenalised[term] - margin, self.unpenalised[term] + margin

    def _title(self) -> str:
        raise NotImplementedError

    def _grids(self) -> list[Grid]:
        return model_grids(self._title(), self.coefficients, self._inferred(), is_export=False)

    def _exported(self) -> list[Grid]:
        return model_grids(self._title(), self.coefficients, self._inferred(), is_export=True)
