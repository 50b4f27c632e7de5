"""A table's columns as the pandas frame that an estimator would get by hand."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from satsuma.arrays import Array
from satsuma.bridge.families import is_a
from satsuma.bridge.form import Form, Numbers, first_reader, label_codes, takes_labels
from satsuma.bridge.labels import as_number, native_values
from satsuma.bridge.naming import thawed_parts
from satsuma.bridge.parts import (
    Estimator,
    Refusal,
    Setting,
    estimators_in,
    has_a,
    is_frozen,
    is_opaque,
    parts,
)
from satsuma.data import Discrete, String, Table, Variable, remark_on
from satsuma.errors import import_extra
from satsuma.remarks import HOLDS_TIMESTAMPS

# What LightGBM or XGBoost refuses in a name. LightGBM also writes _ for a space.
_REFUSED_BY_BOOSTERS = re.compile(r'[\[\]{}<",:\s]')
_TEXT_TYPES = (object, str, "object", "O", "str", "string")


def booster_spelling(name: str) -> str:
    """A column's name as the boosting libraries take it."""
    return _REFUSED_BY_BOOSTERS.sub("_", name)


def select_labels_as_text(setting: Setting) -> None:
    """Labels arrive as categories, so a selector that asks for text must mean those too."""
    if setting.name != "transformers":
        return
    for _name, _transformer, selector in setting.value:
        for option in ("dtype_include", "dtype_exclude"):
            given = getattr(selector, option, None)
            kinds = list(given) if isinstance(given, list | tuple) else [given]
            if any(kind in _TEXT_TYPES for kind in kinds):
                setattr(selector, option, [*kinds, "category"])


class Frame:
    """Learns from a training table how to make a frame of its features and of the named texts."""

    def __init__(
        self,
        estimator: Estimator,
        data: Table,
        form: Form,
        texts: Sequence[String],
        names: list[str],
    ) -> None:
        """`names` are those of the features and the `texts`, in the order to give them."""
        self._features = data.domain.features
        self._texts = list(texts)
        self._numbers = Numbers(data, form.needs_filling)
        fractions = not takes_labels(estimator)  # XGBoost refuses them as categories
        listed = list(_listed_categories(estimator))
        #: By name, the categories of each discrete feature.
        self._categories = {
            feature.name: _categories_of(feature, listed, fractions)
            for feature in self._features
            if isinstance(feature, Discrete)
        }
        self.names = _in_fitted_order(names, estimator)
        self._headings = _for_boosters(self.names) if _may_rename(estimator) else self.names

    def __call__(self, X: Array, texts: Mapping[str, Array]) -> Any:
        """The frame. `texts` has the text columns, and features in which X marks a new label."""
        pandas = import_extra("pandas", "sklearn")
        unfilled = self._numbers.unfilled(X)
        numbers = self._numbers.filled(unfilled)
        columns: dict[str, Any] = {x.name: _as_given(x, texts[x.name]) for x in self._texts}
        for at, feature in enumerate(self._features):
            if not isinstance(feature, Discrete):
                columns[feature.name] = numbers[:, at]
                continue
            codes, categories = self._coded(feature, X[:, at], texts)
            if at in self._numbers.flags:
                columns[feature.name] = _plain(codes, categories)
            else:
                columns[feature.name] = pandas.Categorical.from_codes(codes, categories)
        return pandas.DataFrame({x: columns[name] for x, name in zip(self._headings, self.names)})

    def _coded(
        self, feature: Discrete, x: Array, texts: Mapping[str, Array]
    ) -> tuple[Array, list[Any]]:
        """A column's codes and categories. Its new labels follow those that the feature lists."""
        codes = label_codes(x)
        categories = self._categories[feature.name]
        is_new = x == -1
        if feature.name not in texts or not is_new.any():
            return codes, categories
        new_labels, places = np.unique(texts[feature.name][is_new], return_inverse=True)
        are_numbered = not any(isinstance(category, str) for category in categories)
        code_of = {category: code for code, category in enumerate(categories)}
        new_codes = []
        for label in new_labels:
            number = as_number(label) if are_numbered else None
            category = label if number is None else number
            code_of.setdefault(category, len(code_of))
            new_codes.append(code_of[category])
        codes[is_new] = np.take(new_codes, places)
        return codes, list(code_of)


def _plain(codes: Array, categories: list[Any]) -> Array:
    """A flag is no category: it has its own values, with NaN for an unknown one."""
    values = categories if (codes >= 0).all() else [*categories, np.nan]
    has_text = any(isinstance(value, str) for value in values)
    column: Array = np.array(values, dtype=object if has_text else None)[codes]
    return column


def _as_given(variable: Variable, texts: Array) -> Any:
    """Texts; or timestamps, if that is what the training table was read from."""
    pandas = import_extra("pandas", "sklearn")
    if remark_on(variable, "meta") != HOLDS_TIMESTAMPS:
        return pandas.Series(texts)
    times = pandas.to_datetime(pandas.Series(texts), format="ISO8601", errors="coerce")
    unread = texts[times.isna() & texts.astype(bool)]
    if len(unread):
        raise Refusal(
            f"Column {variable.name!r} held timestamps in training, but {unread[0]!r:.60} is none. "
            "Give dates such as 2024-01-31 or 2024-01-31 14:30."
        )
    return times


def _listed_categories(estimator: Estimator) -> Iterator[set[Any]]:
    """The categories that some part was told, or was fitted to, for each of its columns."""
    for part in thawed_parts(estimator):
        if isinstance(vars(part).get("categories"), list | tuple):
            yield from map(set, part.categories)
        if is_frozen(part):
            yield from _fitted_categories(part.estimator)


def _fitted_categories(part: Estimator) -> Iterator[set[Any]]:
    if is_a(part, "LGBMModel") and hasattr(part, "booster_"):
        yield from map(set, part.booster_.pandas_categorical or ())
    yield from map(set, vars(part).get("categories_", ()))
    for inner in estimators_in(vars(part)):
        yield from _fitted_categories(inner)


def _categories_of(feature: Discrete, listed: list[set[Any]], fractions: bool) -> list[Any]:
    """Numbered labels as numbers, unless the estimator knows more of them as text."""
    texts = list(feature.values)
    natives: list[Any] = native_values(texts, fractions).tolist()

    def most_known(values: list[Any]) -> int:
        return max((len(known.intersection(values)) for known in listed), default=0)

    return texts if most_known(texts) > most_known(natives) else natives


def _in_fitted_order(names: list[str], estimator: Estimator) -> list[str]:
    """The names in the order of a frozen model's fit. LightGBM would not notice another."""
    reader = first_reader(estimator)
    if not is_frozen(reader):
        return names
    fitted = getattr(reader, "feature_names_in_", ())
    places = {booster_spelling(name): at for at, name in enumerate(fitted)}
    places |= {name: at for at, name in enumerate(fitted)}

    def place(name: str) -> int:
        if name in places:
            return places[name]
        return places.get(booster_spelling(name), len(fitted))  # one that it lacks comes last

    return sorted(names, key=place)


def _may_rename(estimator: Estimator) -> bool:
    """Whether a booster gets the frame, and no part could ask for a column by its old name."""
    may_use_names = has_a(estimator, "ColumnTransformer") or any(map(is_opaque, parts(estimator)))
    return has_a(estimator, "LGBMModel", "XGBModel") and not may_use_names


def _for_boosters(names: list[str]) -> list[str]:
    """The names, changed where a booster would refuse them or would take two for one."""
    headings = []
    taken: set[str] = set()
    for name in names:
        heading = " ".join(map(booster_spelling, name.split(" ")))
        while booster_spelling(heading) in taken:
            heading += "_"
        taken.add(booster_spelling(heading))
        headings.append(heading)
    return headings
