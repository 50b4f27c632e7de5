"""Learning a skewed amount on another scale, and answering in its own units.

Undoing the transform of a prediction gives about the median, which for a skewed amount lies well
below the mean. Smearing gives the mean: add each residual in turn to the prediction, undo the
transform, and average (Duan, 1983, "Smearing estimate: a nonparametric retransformation method").
For these transforms that average has a closed form, so a model keeps no residuals.
"""

from __future__ import annotations

from typing import ClassVar

import attrs
import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array
from satsuma.data import Continuous, Domain, Table
from satsuma.display import Grid
from satsuma.errors import DataError, check_choice
from satsuma.evaluation import InnerFolds, as_inner_folds
from satsuma.protocol import LearnerLike, PyClassifier, predict, require_table
from satsuma.tags import register
from satsuma.wrappers.base import Wrapper, inner_cross_validation, is_learner, needed_by

# Just below the logarithm of the largest float, so that a far-out row gets a finite answer.
_LARGEST_EXPONENT = 700.0


class Transform:
    """A change of scale, and the way back.

    `apply` transforms the amounts before training. Afterwards `smearing` makes an instance, which
    keeps a summary of the residuals e. Its `mean` turns a prediction x back into an amount.
    """

    #: The amounts that it takes, in words, and what to do with others.
    takes: ClassVar[str]
    remedy: ClassVar[str] = "Correct that row, or learn the class as it is."

    @staticmethod
    def apply(y: Array) -> Array:
        """The transformed class, which is not finite where the transform is undefined."""
        raise NotImplementedError

    @classmethod
    def smearing(cls, residuals: Array, weights: Array) -> Transform:
        """The instance whose `mean` averages over these residuals."""
        raise NotImplementedError

    def mean(self, predicted: Array) -> Array:
        """For predictions of the transformed class, the mean in the class's own units."""
        raise NotImplementedError

    def formula(self) -> str:
        """`mean`, as it prints."""
        raise NotImplementedError


@register("transform-log")
@attrs.frozen
class Log(Transform):
    """The mean of exp(x + e) is exp(x) times the mean of exp(e)."""

    #: The logarithm of the mean of exp(e).
    shift: float

    takes = "above 0"
    remedy = "For amounts that may be 0, use by='log1p' or by='sqrt'."

    @staticmethod
    def apply(y: Array) -> Array:
        return np.asarray(np.log(y))

    @classmethod
    def smearing(cls, residuals: Array, weights: Array) -> Log:
        largest = residuals.max()  # taken out, so that exp cannot overflow
        mean_factor = np.average(np.exp(residuals - largest), axis=0, weights=weights)
        return cls(shift=float(largest + np.log(mean_factor)))

    def mean(self, predicted: Array) -> Array:
        return np.asarray(np.exp(np.minimum(predicted + self.shift, _LARGEST_EXPONENT)))

    def formula(self) -> str:
        return f"{np.exp(self.shift):.4g} * exp(x)"


@register("transform-log1p")
class Log1p(Log):
    """The logarithm of 1 + y."""

    takes = "above -1"
    remedy = Transform.remedy

    @staticmethod
    def apply(y: Array) -> Array:
        return np.asarray(np.log1p(y))

    def mean(self, predicted: Array) -> Array:
        return np.asarray(np.expm1(np.minimum(predicted + self.shift, _LARGEST_EXPONENT)))

    def formula(self) -> str:
        return f"{super().formula()} - 1"


@register("transform-sqrt")
@attrs.frozen
class Sqrt(Transform):
    """The mean of (x + e)² is the square of the mean of x + e, plus the variance of e."""

    #: The mean and the variance of e.
    shift: float
    variance: float

    takes = "of 0 or more"

    @staticmethod
    def apply(y: Array) -> Array:
        return np.asarray(np.sqrt(y))

    @classmethod
    def smearing(cls, residuals: Array, weights: Array) -> Sqrt:
        shift = float(np.average(residuals, weights=weights))
        variance = float(np.average((residuals - shift) ** 2, weights=weights))
        return cls(shift, variance)

    def mean(self, predicted: Array) -> Array:
        # No root is negative, and squaring one would turn a low prediction into a high answer.
        return np.asarray(np.maximum(predicted + self.shift, 0) ** 2 + self.variance)

    def formula(self) -> str:
        sign = "-" if self.shift < 0 else "+"
        return f"(x {sign} {abs(self.shift):.4g})**2 + {self.variance:.4g}"


_TRANSFORMS: dict[str, type[Transform]] = {"log": Log, "log1p": Log1p, "sqrt": Sqrt}


def _is_transform(_: object, __: object, by: str) -> None:
    check_choice("transform", by, _TRANSFORMS)


@attrs.define(slots=False, repr=False, eq=False)
class TransformedLearner(Wrapper):
    """Trains on the "log", "log1p" or "sqrt" of the class, and answers in the class's own units.

    The answer estimates the mean, with the help of the residuals in inner `folds`.

    >>> from satsuma import LinearRegressionLearner
    >>> cars = Table("auto-mpg")
    >>> model = TransformedLearner(LinearRegressionLearner(), by="log")(cars)
    >>> round(float(model(cars).mean()), 1), round(float(cars.y.mean()), 1)
    (23.5, 23.5)
    """

    learner: LearnerLike = attrs.field(validator=is_learner)
    by: str = attrs.field(default="log", validator=_is_transform)
    folds: InnerFolds = attrs.field(default=5, converter=as_inner_folds)
    name: str = attrs.field(default="transformed", kw_only=True)

    task = "regression"
    positive_only = True
    draws_samples = True

    def __call__(self, data: Table, weight: ArrayLike | None = None) -> TransformedModel:
        # `_fit` sees only the usable rows, and so could not give a row's number in this table.
        self._check_class(require_table(data, weight))
        return super().__call__(data, weight)

    def _check_class(self, data: Table) -> None:
        transform = _TRANSFORMS[self.by]
        with np.errstate(all="ignore"):
            is_undefined = ~np.isfinite(transform.apply(data.y))
        is_refused = is_undefined & ~np.isnan(data.y) & (data.weights > 0)
        if is_refused.any():
            row = int(is_refused.argmax())
            raise DataError(
                f"by={self.by!r} takes only amounts {transform.takes}, but "
                f"{data.domain.require_class().name!r} is {data.y[row]:g} in row {row} of the "
                f"training table, {data[row]!r:.120}. {transform.remedy}"
            )

    def _fit(self, data: Table) -> TransformedModel:
        transform = _TRANSFORMS[self.by]
        transformed = _with_class(data, self.by, transform.apply(data.y))
        model = self.fit_base(transformed)

        # A flexible model's own residuals are too small, and its answers would be too low.
        results = inner_cross_validation([self.base], transformed, self.folds)
        if results is None:
            tested = transformed
            predicted = predict(model, transformed, transformed.domain).values
            note = "There are too few rows, groups or times for inner folds, so answers may be low."
        else:
            tested = transformed[results.rows]
            predicted = results.predicted[0]
            note = ""
        # One prediction far outside the class's range would otherwise scale every answer.
        predicted = predicted.clip(transformed.y.min(), transformed.y.max())
        residuals = tested.y - predicted

        needed = needed_by([model], transformed)
        return TransformedModel(
            model,
            self.name,
            Domain(needed.features, data.domain.class_var, needed.metas),
            by=self.by,
            note=note,
            _transform=transform.smearing(residuals, tested.weights),
            _lowest=min(0.0, float(data.y.min())),
        )


def _with_class(data: Table, by: str, values: Array) -> Table:
    """The table with these values in place of its class, under a name such as "log(price)"."""
    old = data.domain.require_class()
    name = f"{by}({old.name})"
    while data.domain.find(name) is not None:
        name += "'"
    return data.with_column(Continuous(name), values).with_class(name).drop(old)


@register("transformed")
class TransformedModel(PyClassifier):
    """Has the model of the transformed class as `classifier`, `by`, and perhaps a `note`."""

    by: str
    note: str
    _transform: Transform
    #: No answer is below this, so none is negative unless a training row was.
    _lowest: float

    def _predict(self, data: Table) -> Array:
        predicted = predict(self.classifier, data).values
        return np.asarray(np.maximum(self._transform.mean(predicted), self._lowest))

    def _heading(self) -> Grid:
        name = self.domain.require_class().name
        title = f"{self.name}: {name} = {self._transform.formula()}, where x is the answer of:"
        return Grid(title, notes=[self.note] if self.note else [])
