"""The one form in which an estimator gets a table's features. It follows from the parts."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.bridge.classes import natives
from satsuma.bridge.parts import Estimator, Refusal, Setting, children, is_a, is_foreign, settings
from satsuma.data import Discrete, Table
from satsuma.errors import import_extra
from satsuma.feature import MOST_INDICATORS, value_weights

# Dense is faster, and exact in more solvers, until the matrix is wide and mostly zeros.
_SPARSE_FROM_LABELS, _SPARSE_FROM_WIDENING = 100, 5
_KNOWN_LIBRARIES = "sklearn.", "imblearn.", "xgboost.", "lightgbm."
_TAKING_LABELS = "BaseHistGradientBoosting", "LGBMModel", "RandomOverSampler", "RandomUnderSampler"
_FOR_EACH_COLUMN = (
    *("categorical_features", "monotonic_cst", "interaction_cst", "monotone_constraints"),
    *("interaction_constraints", "feature_types", "feature_weights", "transformers"),
)


def _readers(part: Estimator) -> list[Estimator]:
    """The parts that read the columns, without those that only hand them on or never see them."""
    aside = getattr(part, "transformer", None)
    if is_a(part, "_BaseStacking") and not part.passthrough:
        aside = part.final_estimator
    inside = [reader for x in children(part) if x is not aside for reader in _readers(x)]
    reads = is_a(part, "BaseEnsemble", "_BaseImputer", "SelectorMixin") or is_foreign(part)
    return [part, *inside] if reads or not inside else inside


def _is_opaque(part: Estimator) -> bool:
    """Whether a part may do anything with a frame: it is its user's code, or was fitted before."""
    fitting = [cls.__module__ for cls in type(part).__mro__ if "fit" in vars(cls)]
    is_known = any(module.startswith(_KNOWN_LIBRARIES) for module in fitting)
    return not is_known or is_a(part, "FunctionTransformer", "FunctionSampler", "FrozenEstimator")


def _may_impute(part: Estimator) -> bool:
    is_imputer = is_a(part, "_BaseImputer", "MissingIndicator", "FrozenEstimator")
    return is_imputer or (_is_opaque(part) and hasattr(part, "transform"))


def select_labels_as_text(setting: Setting) -> None:
    """Labels arrive as categories, so a selector that asks for text must mean those too."""
    for *_, selector in setting.value if setting.name == "transformers" else ():
        for option in ("dtype_include", "dtype_exclude"):
            given = getattr(selector, option, None)
            kinds = list(given) if isinstance(given, list | tuple) else [given]
            if any(kind in (object, str, "object", "O", "str", "string") for kind in kinds):
                setattr(selector, option, [*kinds, "category"])


class Columns:
    """Makes a frame or a matrix of a table's `X`, in which -1 stands for a new label.

    `later` are the estimators that a transformer's result goes to, as in a pipeline.
    """

    def __init__(self, estimator: Estimator, data: Table, later: Sequence[Estimator]) -> None:
        self.features = data.domain.features
        labels = {at: natives(x) for at, x in enumerate(self.features) if isinstance(x, Discrete)}
        #: By position, the values of a feature that holds 0 and 1, or truth values.
        self.flags = {at: found for at, found in labels.items() if set(found) <= {0, 1}}
        widths = {at: len(found) for at, found in labels.items() if at not in self.flags}

        readers = _readers(estimator)
        self.takes_labels = all(
            is_a(x, *_TAKING_LABELS) or getattr(x, "enable_categorical", False) for x in readers
        )
        listed = (x.value for x in settings(estimator) if x.name in _FOR_EACH_COLUMN)
        self.is_frame = (
            self.takes_labels
            or any(_is_opaque(x) or is_a(x, "_BaseEncoder", "SMOTEN") for x in readers)
            or any(str(value) not in ("None", "from_dtype") for value in listed)
            or (not widths and any(is_foreign(x) and not is_a(x, "XGBModel") for x in readers))
        )
        readers += [reader for following in later for reader in _readers(following)]
        tags = [reader.__sklearn_tags__().input_tags for reader in readers]
        least = max(_SPARSE_FROM_LABELS, _SPARSE_FROM_WIDENING * len(widths))
        is_wide = sum(widths.values()) > least
        self.is_sparse = is_wide and not self.is_frame and all(tag.sparse for tag in tags)
        takes_nan = all(tag.allow_nan for tag in tags) and not self.is_sparse
        imputes = not takes_nan and not any(map(_may_impute, readers))

        X = self._numbers(data.X)
        known = data.weights @ ~np.isnan(X)
        self.fills = ratio(data.weights @ np.nan_to_num(X), known) if imputes else np.nan
        #: The positions of the features that are not dropped for being never known.
        self.kept = [at for at in range(X.shape[1]) if known[at] or not imputes or self.is_frame]
        #: By position, the labels that get an indicator, and the share of each.
        self.seen: dict[int, tuple[Array, Array]] = {}
        self.names: list[str] = []
        for at in self.kept:
            feature = self.features[at]
            if isinstance(feature, Discrete) and at in widths and not self.is_frame:
                weights = value_weights(feature, data)
                self.seen[at] = np.flatnonzero(weights), weights[weights > 0] / weights.sum()
                self.names += [f"{feature.name}={x}" for x in feature.labels(self.seen[at][0])]
            else:
                self.names.append(feature.name)
        if is_a(readers[0], "FrozenEstimator"):
            # LightGBM takes columns in any order without a word, and writes _ for a space.
            fitted = [x.replace(" ", "_") for x in getattr(readers[0], "feature_names_in_", ())]
            places = {name: at for at, name in enumerate(fitted)}
            self.names.sort(key=lambda name: places.get(name.replace(" ", "_"), len(places)))

    def __call__(self, X: Array) -> Any:
        X = self._numbers(X)
        filled = np.where(np.isnan(X), self.fills, X)
        if self.is_frame:
            return self._frame(X, filled)
        if not self.seen:
            return np.ascontiguousarray(filled[:, self.kept])
        blocks = {at: filled[:, [at]] for at in self.kept}
        blocks |= {at: self._indicators(at, X[:, at]) for at in self.seen}
        if self.is_sparse:
            from scipy.sparse import csr_matrix, hstack

            return hstack([csr_matrix(block) for block in blocks.values()], format="csr")
        return np.hstack(list(blocks.values()))

    def _numbers(self, X: Array) -> Array:
        """With 0 and 1 for a flag's labels, in whatever order it lists them."""
        X = X.copy(order="K")
        for at, values in self.flags.items():
            X[:, at] = np.append(values, np.nan)[np.nan_to_num(X[:, at], nan=-1).astype(np.intp)]
        return X

    def _indicators(self, at: int, x: Array) -> Any:
        labels, shares = self.seen[at]
        if self.is_sparse:  # an unknown label sets no indicator: the shares would fill its row
            from scipy.sparse import csr_matrix

            rows = np.flatnonzero(np.isin(x, labels))
            places = rows, np.searchsorted(labels, x[rows])
            return csr_matrix((np.ones(len(rows)), places), shape=(len(x), len(labels)))
        if len(labels) > MOST_INDICATORS:
            raise Refusal(
                f"{self.features[at].name!r} has {len(labels):,} values, and at most "
                f"{MOST_INDICATORS:,} can become dense indicators. Make it a meta, merge its rare "
                "values, or choose an estimator that takes a sparse matrix."
            )
        indicators = np.equal.outer(x, labels).astype(float)
        indicators[~indicators.any(axis=1)] = shares
        return indicators

    def _frame(self, X: Array, filled: Array) -> Any:
        pandas = import_extra("pandas", "sklearn")
        columns = {feature.name: x for feature, x in zip(self.features, filled.T)}
        for at, (feature, x) in enumerate(zip(self.features, X.T)):
            if at in self.flags:
                columns[feature.name] = x if np.isnan(x).any() else x.astype(self.flags[at].dtype)
            elif isinstance(feature, Discrete):
                codes, labels = np.nan_to_num(x, nan=-1).astype(np.intp), list(feature.values)
                if (x == -1).any() and not self.takes_labels:  # to an encoder it is no unknown
                    codes[x == -1] = len(labels)
                    labels.append("(not listed)")
                columns[feature.name] = pandas.Categorical.from_codes(codes, labels)
        return pandas.DataFrame({name: columns[name] for name in self.names})
