"""What the learners and the models of linear and logistic regression have in common."""

from collections.abc import Callable
from typing import Literal, TypeVar

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete, Domain, Table
from satsuma.errors import check_number
from satsuma.linear.coefficients import Coefficients
from satsuma.linear.predictor import Predictor
from satsuma.linear.screening import Screened
from satsuma.linear.standard_errors import Spread, errors
from satsuma.linear.terms import Terms
from satsuma.protocol import Classifier, Learner

Model = TypeVar("Model", bound="LinearClassifier")


@attrs.define(slots=False, repr=False, eq=False, kw_only=True)
class LinearLearner(Learner):
    """A learner with a `ridge`: a number, or "auto"."""

    ridge: float | Literal["auto"] = attrs.field(default="auto")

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
        domain: Domain,
        screened: Screened,
        ridge: float,
        parameters: Array,
        spread: Callable[[], Spread | str],
    ) -> Model:
        """From a line of parameters for each score. `spread` may say why there are no errors."""
        design = screened.design
        terms, present = Terms(design), np.flatnonzero(np.isfinite(parameters[:, 0]))
        outcomes, mix = ("coefficient",), np.ones((1, 1))
        if isinstance(domain.class_var, Discrete):  # each class against the first
            outcomes = tuple(domain.class_var.labels(present[1:]))
            mix = np.eye(len(present))[1:] - np.eye(len(present))[0]
        notes = [f"Penalised, with ridge={ridge:g}." if ridge else "The plain fit, with no ridge."]
        if terms.has_labels:
            notes.append("A discrete value is compared with its feature's most frequent one.")
        values = terms.of(mix @ parameters[present])
        own = Coefficients(
            terms.names, values, outcomes, "coefficient", (*notes, *screened.notes())
        )
        predictor = Predictor.of(screened, parameters, "followed" if self.ridge == 0 else "ignored")
        spreads = errors(own, terms, mix, ridge, spread, bool(screened.combinations.is_noise.any()))
        return kind(domain, self.name, ridge, predictor, own, spreads)


@attrs.define(slots=False, repr=False, eq=False)
class LinearClassifier(Classifier):
    """A model whose scores are linear in the features."""

    domain: Domain
    name: str
    #: The ridge that was used: 0 for the plain fit, and NaN if an old file does not say.
    ridge: float
    _predictor: Predictor
    coefficients: Coefficients
    standard_errors: Coefficients

    @property
    def limits(self) -> dict[str, tuple[float, float]]:
        """The range of each number that the model follows without a warning."""
        bounds = self._predictor.bounds
        if bounds is None:
            return {}
        names = (feature.name for feature in self.domain.continuous_features)
        return dict(zip(names, zip(bounds.lows.tolist(), bounds.highs.tolist())))

    def interval(self, term: str, level: float = 0.95) -> tuple[float | Array, float | Array]:
        """The low and the high end of a coefficient's interval; arrays for several outcomes.

        >>> from satsuma import LogRegLearner, Table
        >>> [round(end, 2) for end in LogRegLearner(Table("titanic")).interval("sex=female")]
        [2.14, 2.7]
        """
        reach = self.standard_errors[term] * self.standard_errors._multiple(level)
        return self.coefficients[term] - reach, self.coefficients[term] + reach
