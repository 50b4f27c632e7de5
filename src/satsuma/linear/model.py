"""What the models of linear and logistic regression have in common."""

from __future__ import annotations

import attrs

from satsuma.data import Domain
from satsuma.linear.coefficients import Coefficients
from satsuma.linear.predictor import Predictor
from satsuma.protocol import Classifier


@attrs.define(slots=False, repr=False, eq=False)
class LinearClassifier(Classifier):
    """A model whose scores are linear in the features."""

    domain: Domain
    name: str
    #: The ridge that was used: 0 for the plain fit, and NaN if an old file does not say.
    ridge: float
    predictor: Predictor
    coefficients: Coefficients
    standard_errors: Coefficients

    @property
    def limits(self) -> dict[str, tuple[float, float]]:
        """For a penalised fit, the range of each number in which the coefficients hold."""
        if self.predictor.limits is None:
            return {}
        names = (feature.name for feature in self.domain.continuous_features)
        return dict(zip(names, zip(*self.predictor.limits[:2].tolist())))
