"""The columns that an estimator names. It gets those even if they were set aside."""

import inspect
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType

from satsuma.bridge.families import VECTORIZERS, is_a
from satsuma.bridge.parts import Estimator, is_estimator, is_frozen, is_opaque, parts, settings
from satsuma.errors import import_extra

#: Settings that say something of each column, by its position or its name.
FOR_EACH_COLUMN = (
    *("categorical_features", "monotonic_cst", "interaction_cst", "monotone_constraints"),
    *("interaction_constraints", "feature_types", "feature_weights", "transformers"),
)


def thawed_parts(estimator: Estimator) -> list[Estimator]:
    """The parts of an estimator, with those inside frozen ones."""
    found = []
    for part in parts(estimator):
        found.append(part)
        if is_frozen(part):
            found += thawed_parts(part.estimator)
    return found


def names_of_texts(estimator: Estimator) -> set[str]:
    """The words by which an estimator may pick a column for a vectorizer, which reads any text."""
    if not _has_vectorizer(estimator):
        return set()
    names: set[str] = set()
    for part in thawed_parts(estimator):
        if is_a(part, "ColumnTransformer"):
            for _name, transformer, columns in part.transformers:
                if is_estimator(transformer) and _has_vectorizer(transformer):
                    names.update(_words_in(columns))
    return names or names_in(estimator)  # then it is the user's code that picks


def _has_vectorizer(estimator: Estimator) -> bool:
    return any(is_a(part, *VECTORIZERS) for part in thawed_parts(estimator))


def names_in(estimator: Estimator) -> set[str]:
    """The words by which an estimator may pick a column."""
    names: set[str] = set()
    for setting in settings(estimator):
        if setting.name == "transformers":
            for _name, _transformer, columns in setting.value:
                names.update(_words_in(getattr(columns, "pattern", columns)))
        elif setting.name in FOR_EACH_COLUMN or is_opaque(setting.part):
            names.update(_words_in(setting.value))
    for part in parts(estimator):
        if is_frozen(part):
            names.update(_fitted_names(part.estimator))
        elif is_opaque(part):
            methods = [x for cls in type(part).__mro__ for x in vars(cls).values()]
            names.update(_words_in([x for x in methods if isinstance(x, FunctionType)]))
    return names


def _fitted_names(estimator: Estimator) -> set[str]:
    """A model insists on the columns of its fit, unless a `ColumnTransformer` dropped them."""
    while is_a(estimator, "Pipeline"):
        estimator = estimator.steps[0][1]
    if not is_a(estimator, "ColumnTransformer") or estimator.remainder != "drop":
        return set(getattr(estimator, "feature_names_in_", ()))
    return names_in(estimator)


def _words_in(value: object) -> Iterator[str]:
    """The texts in a setting's value, in lists and dicts, and in the user's own functions."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _words_in([*value, *value.values()])
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _words_in(item)
    elif getattr(value, "ndim", None) == 1 and hasattr(value, "tolist"):  # such as frame.columns
        yield from _words_in(value.tolist())
    elif isinstance(value, partial):
        yield from _words_in([value.func, value.args, value.keywords])
    elif isinstance(value, CodeType):
        yield from _words_in(value.co_consts)
        # `frame.review` picks a column, but `frame.index` does not.
        frame = import_extra("pandas", "sklearn").DataFrame
        yield from (name for name in value.co_names if not hasattr(frame, name))
    elif isinstance(value, FunctionType) and not _is_installed(value):
        outside = inspect.getclosurevars(value)
        variables = [*outside.nonlocals.values(), *outside.globals.values()]
        constants = [x for x in variables if isinstance(x, str | list | tuple)]
        yield from _words_in([value.__code__, value.__defaults__])
        yield from (x for constant in constants for x in _plain_words(constant))


def _plain_words(constant: object) -> list[str]:
    """A name, or the names in a list. Nothing is followed further, since it may lead back."""
    items = constant if isinstance(constant, list | tuple) else [constant]
    return [item for item in items if isinstance(item, str)]


def _is_installed(function: FunctionType) -> bool:
    """A library's code knows no column of the user's, so its words could match only by chance."""
    folders = Path(function.__code__.co_filename).parts
    return "site-packages" in folders or "dist-packages" in folders
