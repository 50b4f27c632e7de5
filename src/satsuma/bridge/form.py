"""Whether an estimator gets a frame or a matrix, and with which columns. Its parts decide."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.bridge.families import ENCODERS, HISTOGRAM_BOOSTING, IMPUTERS, STACKING, is_a
from satsuma.bridge.labels import native_values
from satsuma.bridge.naming import FOR_EACH_COLUMN
from satsuma.bridge.parts import Estimator, children, is_foreign, is_frozen, is_opaque, settings
from satsuma.data import Discrete, Table, Variable

# Dense is faster, and exact in more solvers, until the matrix is wide and mostly zeros.
_SPARSE_FROM_LABELS = 100
_SPARSE_FROM_LABELS_PER_FEATURE = 5
_TAKING_LABELS = (*HISTOGRAM_BOOSTING, "LGBMModel", "RandomOverSampler", "RandomUnderSampler")


class Form(NamedTuple):
    """What an estimator can take."""

    is_frame: bool
    is_sparse: bool
    #: Whether unknown numbers must be filled for it.
    needs_filling: bool

    @classmethod
    def of(
        cls, estimator: Estimator, features: Sequence[Variable], later: Sequence[Estimator]
    ) -> "Form":
        """`later` are the estimators that a transformer's result goes to, as in a pipeline."""
        readers = _readers(estimator)
        # The number of indicators that each discrete feature would have in a matrix.
        widths = [len(x.values) for x in features if isinstance(x, Discrete) and not is_flag(x)]
        # Without labels, a frame is as good as a matrix, and is what such code gets by hand.
        has_foreign_reader = any(is_foreign(x) and not is_a(x, "XGBModel") for x in readers)
        is_frame = (
            picks_columns(estimator)
            or takes_labels(estimator)
            or (has_foreign_reader and not widths)
        )

        readers += [reader for following in later for reader in _readers(following)]
        tags = [reader.__sklearn_tags__().input_tags for reader in readers]
        most_dense = max(_SPARSE_FROM_LABELS, _SPARSE_FROM_LABELS_PER_FEATURE * len(widths))
        is_wide = sum(widths) > most_dense
        is_sparse = is_wide and not is_frame and all(tag.sparse for tag in tags)
        takes_nan = not is_sparse and all(tag.allow_nan for tag in tags)
        needs_filling = not takes_nan and not any(map(_may_impute, readers))
        return cls(is_frame, is_sparse, needs_filling)


def _readers(part: Estimator) -> list[Estimator]:
    """The parts that read the columns, without those that only hand them on or never see them."""
    blind_part = getattr(part, "transformer", None)  # it transforms the class
    if is_a(part, *STACKING) and not part.passthrough:
        blind_part = part.final_estimator
    inside = [x for child in children(part) if child is not blind_part for x in _readers(child)]
    reads_itself = is_a(part, "BaseEnsemble", "SelectorMixin", *IMPUTERS) or is_foreign(part)
    return [part, *inside] if reads_itself or not inside else inside


def takes_labels(estimator: Estimator) -> bool:
    """Whether every part that reads the columns takes categories as they are."""
    return all(
        is_a(reader, *_TAKING_LABELS) or getattr(reader, "enable_categorical", False)
        for reader in _readers(estimator)
    )


def first_reader(estimator: Estimator) -> Estimator:
    """The part that meets the columns first."""
    return _readers(estimator)[0]


def picks_columns(estimator: Estimator) -> bool:
    """Whether it may pick columns by name, position or type, or treat labels in its own way."""
    if any(is_opaque(x) or is_a(x, *ENCODERS, "SMOTEN") for x in _readers(estimator)):
        return True
    values = (x.value for x in settings(estimator) if x.name in FOR_EACH_COLUMN)
    return any(str(value) not in ("None", "from_dtype") for value in values)


def _may_impute(part: Estimator) -> bool:
    if is_a(part, *IMPUTERS, "MissingIndicator") or is_frozen(part):
        return True
    return is_opaque(part) and hasattr(part, "transform")


def is_flag(feature: Discrete) -> bool:
    """Whether a feature holds 0 and 1, or truth values, and so is a number already."""
    return len(feature.values) <= 2 and set(native_values(feature.values)) <= {0, 1}


class Numbers:
    """Gives flags their own values, and fills unknown numbers if the estimator needs that."""

    def __init__(self, data: Table, needs_filling: bool) -> None:
        features = data.domain.features
        #: By position, the values of the features that are flags.
        self.flags = {
            at: native_values(feature.values)
            for at, feature in enumerate(features)
            if isinstance(feature, Discrete) and is_flag(feature)
        }
        X = self.unfilled(data.X)
        known_weights = data.weights @ ~np.isnan(X)
        self.is_ever_known: Array = known_weights > 0
        self._means: Any = np.nan
        if needs_filling:
            self._means = ratio(data.weights @ np.nan_to_num(X), known_weights)

    def unfilled(self, X: Array) -> Array:
        """With 0 and 1 for a flag's labels, in whatever order it lists them."""
        X = X.copy(order="K")
        for at, values in self.flags.items():
            by_code = np.append(values, np.nan)  # the code -1 takes the last
            X[:, at] = by_code[label_codes(X[:, at])]
        return X

    def filled(self, unfilled: Array) -> Array:
        """With the weighted mean of the training rows for each unknown, if that is needed."""
        return np.where(np.isnan(unfilled), self._means, unfilled)


def label_codes(x: Array) -> Array:
    """A discrete column of `X` as whole numbers, with -1 for a label that is unknown or new."""
    return np.nan_to_num(x, nan=-1).astype(np.intp)
