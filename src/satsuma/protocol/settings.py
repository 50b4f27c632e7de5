"""A learner's settings are the parameters of its constructor, kept under the same names."""

import functools
import inspect
import re
from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import numpy as np

from satsuma.contents import attributes_of, content_key
from satsuma.display import shorten
from satsuma.errors import NotFound

T = TypeVar("T")

_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
# Stands for a setting that an object does not keep under its parameter's name.
_NOT_KEPT = ...
# How much of a collection, and of any other value, is shown.
_MOST_ITEMS = 12
_MOST_CHARACTERS = 400


def parameters(cls: type) -> dict[str, inspect.Parameter]:
    """The named parameters of a class's constructor."""
    everything = list(inspect.signature(cls.__init__).parameters.values())[1:]  # type: ignore[misc]
    return {parameter.name: parameter for parameter in everything if parameter.kind in _NAMED}


def takes_any_keyword(cls: type) -> bool:
    """Whether a class's constructor has `**keywords`."""
    initialise = cls.__init__  # type: ignore[misc]
    return initialise is not object.__init__ and bool(inspect.getfullargspec(initialise).varkw)


def settings_of(holder: object) -> dict[str, object]:
    """The settings of a learner, a step or a scorer; none for anything else."""
    if not isinstance(holder, Configured):
        return {}
    # Settings that pass through **keywords belong to a base class's constructor.
    names: dict[str, inspect.Parameter] = {}
    for cls in type(holder).__mro__:
        names |= parameters(cls)
        if not takes_any_keyword(cls):
            break
    return {name: _setting(holder, name) for name in names}


def _setting(holder: object, name: str) -> object:
    """attrs keeps the parameter `x` of a private field as `_x`."""
    private = getattr(holder, f"_{name}", _NOT_KEPT)
    return getattr(holder, name, private)


def _has_settings(thing: object) -> bool:
    return isinstance(thing, Configured) or hasattr(thing, "get_params")


def _one_level_down(holder: object) -> dict[str, object]:
    """What holds settings one level down: a list's items by position, or an object's settings."""
    if isinstance(holder, list):
        return {str(at): item for at, item in enumerate(holder) if _has_settings(item)}
    if isinstance(holder, type) and issubclass(holder, Configured):
        holder = holder()
    return settings_of(holder)


def setting_paths(holder: object) -> dict[str, object]:
    """All settings, with those of inner learners, steps and estimators as `outer__inner`."""
    if hasattr(holder, "get_params") and not isinstance(holder, type):
        return dict(holder.get_params())
    paths = _one_level_down(holder)
    for name, value in _one_level_down(holder).items():
        for inner_path, inner_value in setting_paths(value).items():
            paths[f"{name}__{inner_path}"] = inner_value
    return paths


def with_settings(holder: T, changes: Mapping[str, object]) -> T:
    """A new learner with some settings changed.

    An inner learner's setting is `"base_learner.m"` or `"base_learner__m"`; the path may be left
    out, and then the outermost setting of that name is meant.
    """
    by_path = {name.replace(".", "__"): value for name, value in changes.items()}

    def order(path: str) -> tuple[bool, int]:
        """Learners go first, from the outside in: a new one would undo any change inside it."""
        return not callable(by_path[path]), _depth(path)

    for path in sorted(by_path, key=order):
        holder = _with_setting(holder, _full_path(holder, path), by_path[path])
    return holder


def _depth(path: str) -> int:
    return path.count("__")


def _full_path(holder: object, ending: str) -> str:
    """The outermost setting whose path ends like this."""
    paths = setting_paths(holder)
    matching = [path for path in paths if path == ending or path.endswith(f"__{ending}")]
    if not matching:
        names = dict.fromkeys(path.split("__")[-1] for path in paths)
        raise NotFound.of("setting", ending, names)
    return min(matching, key=_depth)


def _with_setting(holder: Any, path: str, value: object) -> Any:
    if isinstance(holder, type):
        holder = holder()
    if hasattr(holder, "get_params"):
        from sklearn.base import clone

        return clone(holder).set_params(**{path: value})
    name, _, inner_path = path.partition("__")
    if inner_path:
        value = _with_setting(_one_level_down(holder)[name], inner_path, value)
    if isinstance(holder, list):
        return [value if str(at) == name else item for at, item in enumerate(holder)]
    return _rebuilt(holder, {name: value})


def _rebuilt(holder: object, changes: dict[str, object]) -> object:
    """A copy made by the constructor, which may compute things from the settings.

    A second copy is built without the changes. An attribute in which that differs from the
    original came by `**keywords`, or was set later, and is carried over. If it is a setting, or
    the changes would alter it, nobody can tell what it should be, and that is an error.
    """
    settings = settings_of(holder)
    for name, value in settings.items():
        if value is _NOT_KEPT:
            raise _not_kept(holder, name)
    unchanged = type(holder)(**settings)
    changed = type(holder)(**settings | changes)
    for name, value in attributes_of(holder).items():
        as_built = content_key(getattr(unchanged, name, _NOT_KEPT))
        if content_key(value) == as_built:
            continue
        follows_the_change = content_key(getattr(changed, name, _NOT_KEPT)) != as_built
        if name in settings or follows_the_change:
            raise _not_kept(holder, name)
        object.__setattr__(changed, name, value)
    return changed


def _not_kept(holder: object, name: str) -> TypeError:
    return TypeError(
        f"{type(holder).__name__} cannot be copied with other settings, because it does not "
        f"keep {name!r} as it was given. In __init__, write self.{name} = {name}."
    )


def source_of(value: Any) -> str:
    """A value as it would be typed, shortened if it is long."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, functools.partial):
        arguments = [source_of(argument) for argument in (value.func, *value.args)]
        arguments += [f"{name}={source_of(given)}" for name, given in value.keywords.items()]
        return f"partial({', '.join(arguments)})"
    if isinstance(value, type) or inspect.isroutine(value):
        return str(value.__name__)
    if type(value) is list:
        return f"[{_source_of_items(value)}]"
    if type(value) is tuple:
        comma = "," if len(value) == 1 else ""
        return f"({_source_of_items(value)}{comma})"
    if type(value) is dict:
        return f"{{{_source_of_items(value)}}}"
    if type(value) is set and value:
        return f"{{{_source_of_items(sorted(value, key=str))}}}"
    if value is _NOT_KEPT:
        return "..."
    text = repr(value)
    if " at 0x" in text:  # an address differs from run to run
        return f"{type(value).__name__}(...)"
    return shorten(re.sub(r"\n\s*", " ", text), _MOST_CHARACTERS)


def _source_of_items(items: Collection[object]) -> str:
    first = list(items)[:_MOST_ITEMS]
    if isinstance(items, dict):
        shown = [f"{source_of(key)}: {source_of(items[key])}" for key in first]
    else:
        shown = [source_of(item) for item in first]
    if len(items) > _MOST_ITEMS:
        shown.append("...")
    return ", ".join(shown)


def name_of(thing: object) -> str:
    """What to call a learner or a classifier in messages and results."""
    name = getattr(thing, "name", None)
    if isinstance(name, str) and name:
        return name
    return str(getattr(thing, "__name__", type(thing).__name__))


class Configured:
    """Prints as the call that builds it, without the settings that have their default."""

    def __repr__(self) -> str:
        known: dict[str, inspect.Parameter] = {}
        for cls in reversed(type(self).__mro__):
            known |= parameters(cls)
        arguments = []
        for name, value in settings_of(self).items():
            parameter = known[name]
            text = source_of(value)
            is_required = parameter.default is parameter.empty
            if is_required and parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                arguments.append(text)
            elif text != source_of(parameter.default):
                arguments.append(f"{name}={text}")
        return f"{type(self).__name__}({', '.join(arguments)})"
