"""The columns that an estimator names. It gets those even if they were set aside.

A name counts only where a column may be meant: in a `ColumnTransformer`, in a setting for each
column, among a frozen model's inputs, or in its user's own code. Elsewhere a word such as the
"content" of `TfidfVectorizer(input="content")` would match a column by chance.
"""

import inspect
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import NamedTuple, TypeGuard

from satsuma.bridge.families import VECTORIZERS, is_a
from satsuma.bridge.parts import Estimator, is_estimator, is_frozen, is_opaque, parts, settings
from satsuma.errors import import_extra

#: Settings that say something of each column, by its position or its name.
FOR_EACH_COLUMN = (
    *("categorical_features", "monotonic_cst", "interaction_cst", "monotone_constraints"),
    *("interaction_constraints", "feature_types", "feature_weights", "transformers"),
)


class Mention(NamedTuple):
    """A word that may name a column: in quotes, or as an attribute, as in `frame.review`."""

    word: str
    is_attribute: bool = False


def mentions_text(mentions: set[Mention], name: str) -> bool:
    """Whether a column of text is named, in either way.

    For numbers, only quotes count. Given by mistake, those would be learned from without an error.
    """
    return Mention(name) in mentions or Mention(name, is_attribute=True) in mentions


def thawed_parts(estimator: Estimator) -> list[Estimator]:
    """The parts of an estimator, with those inside frozen ones."""
    found = []
    for part in parts(estimator):
        found.append(part)
        if is_frozen(part):
            found += thawed_parts(part.estimator)
    return found


def mentions_in(estimator: Estimator) -> set[Mention]:
    """The words by which an estimator may pick a column."""
    mentions: set[Mention] = set()
    for setting in settings(estimator):
        if setting.name == "transformers":
            for _name, _transformer, columns in setting.value:
                mentions.update(_in_value(getattr(columns, "pattern", columns)))
        elif setting.name in FOR_EACH_COLUMN or is_opaque(setting.part):
            mentions.update(_in_value(setting.value))
    for part in parts(estimator):
        if is_frozen(part):
            mentions.update(_in_fit(part.estimator))
        elif is_opaque(part):
            mentions.update(_in_methods(part))
    return mentions


def mentions_for_vectorizers(estimator: Estimator) -> set[Mention]:
    """The words by which it may pick a column for a vectorizer, which reads any text."""
    if not _has_vectorizer(estimator):
        return set()
    mentions: set[Mention] = set()
    for part in thawed_parts(estimator):
        if is_a(part, "ColumnTransformer"):
            for _name, transformer, columns in part.transformers:
                if is_estimator(transformer) and _has_vectorizer(transformer):
                    mentions.update(_in_value(columns))
    return mentions or mentions_in(estimator)  # then it is the user's code that picks


def _has_vectorizer(estimator: Estimator) -> bool:
    return any(is_a(part, *VECTORIZERS) for part in thawed_parts(estimator))


def _in_fit(estimator: Estimator) -> Iterable[Mention]:
    """A model insists on the columns of its fit, unless a `ColumnTransformer` dropped them."""
    while is_a(estimator, "Pipeline"):
        _name, estimator = estimator.steps[0]
    if is_a(estimator, "ColumnTransformer") and estimator.remainder == "drop":
        return _in_value([columns for _, x, columns in estimator.transformers_ if x != "drop"])
    return _in_value(getattr(estimator, "feature_names_in_", ()))


def _in_methods(part: Estimator) -> Iterator[Mention]:
    members = [member for cls in type(part).__mro__ for member in vars(cls).values()]
    for mention in _in_value([x for x in members if isinstance(x, FunctionType)]):
        is_own_attribute = mention.is_attribute and hasattr(part, mention.word)
        if not is_own_attribute:
            yield mention


def _in_value(value: object) -> Iterator[Mention]:
    """The words in a setting's value, also in its lists, dicts and functions."""
    if isinstance(value, str):
        yield Mention(value)
    elif isinstance(value, dict):
        yield from _in_value([*value, *value.values()])
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _in_value(item)
    elif getattr(value, "ndim", None) == 1 and hasattr(value, "tolist"):  # such as frame.columns
        yield from _in_value(value.tolist())
    elif isinstance(value, partial):
        yield from _in_value([value.func, value.args, value.keywords])
    elif isinstance(value, CodeType):
        yield from _in_code(value)
    elif _is_users_function(value):
        yield from _in_function(value)


def _in_function(function: FunctionType) -> Iterator[Mention]:
    """In its code, its defaults and what it reads from outside, and so in its helpers too."""
    functions = [function]
    for current in functions:  # the list grows as helpers are found
        yield from _in_value([current.__code__, current.__defaults__])
        for item in _read_from_outside(current):
            if isinstance(item, str):
                yield Mention(item)
            elif _is_users_function(item) and item not in functions:
                functions.append(item)


def _read_from_outside(function: FunctionType) -> Iterator[object]:
    """The values of the outer variables that a function reads; of a list, its items."""
    outside = inspect.getclosurevars(function)
    for variable in [*outside.nonlocals.values(), *outside.globals.values()]:
        if isinstance(variable, list | tuple):
            yield from variable
        else:
            yield variable


def _in_code(code: CodeType) -> Iterator[Mention]:
    yield from _in_value(code.co_consts)
    pandas = import_extra("pandas", "sklearn")
    for name in code.co_names:
        if not (hasattr(pandas.DataFrame, name) or hasattr(pandas.Series, name)):
            yield Mention(name, is_attribute=True)


def _is_users_function(value: object) -> TypeGuard[FunctionType]:
    """A library's code knows no column of the user's, so its words could match only by chance."""
    if not isinstance(value, FunctionType):
        return False
    folders = Path(value.__code__.co_filename).parts
    return "site-packages" not in folders and "dist-packages" not in folders
