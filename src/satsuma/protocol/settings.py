"""A learner's settings are the parameters of its constructor, kept under the same names."""

import functools
import inspect
import re
from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from satsuma.contents import attributes_of, content_key
from satsuma.display import shorten
from satsuma.errors import NotFound

T = TypeVar("T")

_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_NOT_KEPT = ...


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
    return {n: getattr(holder, n, getattr(holder, f"_{n}", _NOT_KEPT)) for n in names}


def _parts(holder: object) -> dict[str, object]:
    """What holds settings one level down: a list's items by position, or an object's settings."""
    if isinstance(holder, list):
        items = {str(at): item for at, item in enumerate(holder)}
        return {
            at: x
            for at, x in items.items()
            if isinstance(x, Configured) or hasattr(x, "get_params")
        }
    if isinstance(holder, type) and issubclass(holder, Configured):
        holder = holder()
    return settings_of(holder)


def setting_paths(holder: object) -> dict[str, object]:
    """All settings, with those of inner learners, steps and estimators as `outer__inner`."""
    if hasattr(holder, "get_params") and not isinstance(holder, type):
        return dict(holder.get_params())
    paths = _parts(holder)
    for name, value in _parts(holder).items():
        paths |= {f"{name}__{inner}": x for inner, x in setting_paths(value).items()}
    return paths


def with_settings(holder: T, changes: Mapping[str, object]) -> T:
    """A new learner with some settings changed.

    An inner learner's setting is `"base_learner.m"` or `"base_learner__m"`; the path may be left
    out, and then the outermost setting of that name is meant.
    """
    by_path = {name.replace(".", "__"): value for name, value in changes.items()}
    # Replacing an inner learner would undo any change made inside it before.
    for path in sorted(by_path, key=lambda path: (not callable(by_path[path]), path.count("__"))):
        paths = setting_paths(holder)
        found = [known for known in paths if f"__{known}".endswith(f"__{path}")]
        if not found:
            raise NotFound.of(
                "setting", path, dict.fromkeys(known.split("__")[-1] for known in paths)
            )
        holder = _with_setting(holder, min(found, key=lambda x: x.count("__")), by_path[path])
    return holder


def _with_setting(holder: Any, path: str, value: object) -> Any:
    holder = holder() if isinstance(holder, type) else holder
    if hasattr(holder, "get_params"):
        from sklearn.base import clone

        return clone(holder).set_params(**{path: value})
    name, _, inner = path.partition("__")
    value = _with_setting(_parts(holder)[name], inner, value) if inner else value
    if isinstance(holder, list):
        return [value if str(at) == name else item for at, item in enumerate(holder)]
    return _rebuilt(holder, {name: value})


def _rebuilt(holder: object, changes: dict[str, object]) -> object:
    """A copy made by the constructor, which may compute things from the settings."""

    def refusal(name: str) -> TypeError:
        return TypeError(
            f"{type(holder).__name__} cannot be copied with other settings, because it does not "
            f"keep {name!r} as it was given. In __init__, write self.{name} = {name}."
        )

    settings = settings_of(holder)
    for name in (name for name, value in settings.items() if value is _NOT_KEPT):
        raise refusal(name)
    same, changed = type(holder)(**settings), type(holder)(**settings | changes)
    for name, value in attributes_of(holder).items():
        built, rebuilt = (content_key(getattr(x, name, _NOT_KEPT)) for x in (same, changed))
        if content_key(value) != built:
            if name in settings or built != rebuilt:
                raise refusal(name)
            object.__setattr__(changed, name, value)  # it came by **keywords, or was set later
    return changed


def source_of(value: Any) -> str:
    """A value as it would be typed, shortened if it is long."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, functools.partial):
        given = [
            *map(source_of, value.args),
            *(f"{k}={source_of(v)}" for k, v in value.keywords.items()),
        ]
        return f"partial({', '.join([source_of(value.func), *given])})"
    if isinstance(value, type) or inspect.isroutine(value):
        return str(value.__name__)
    if type(value) in (list, tuple, dict):
        items = [
            source_of(item) + (f": {source_of(value[item])}" if isinstance(value, dict) else "")
            for item in list(value)[:12]
        ]
        inside = ", ".join(items + (["..."] if len(value) > 12 else []))
        comma = "," if len(value) == 1 else ""
        if isinstance(value, tuple):
            return f"({inside}{comma})"
        return f"[{inside}]" if isinstance(value, list) else f"{{{inside}}}"
    if type(value) is set and value:
        return f"{{{source_of(sorted(value, key=str))[1:-1]}}}"
    if value is _NOT_KEPT:
        return "..."
    if " at 0x" in (text := repr(value)):
        return f"{type(value).__name__}(...)"
    return shorten(re.sub(r"\n\s*", " ", text), 400)


def name_of(thing: object) -> str:
    """What to call a learner or a classifier in messages and results."""
    name = getattr(thing, "name", None)
    if isinstance(name, str) and name:
        return name
    return str(getattr(thing, "__name__", type(thing).__name__))


class Configured:
    """Prints as the call that builds it, without the settings that have their default."""

    def __repr__(self) -> str:
        known = {k: p for cls in reversed(type(self).__mro__) for k, p in parameters(cls).items()}
        given = []
        for name, value in settings_of(self).items():
            default, text = known[name].default, source_of(value)
            if default is inspect.Parameter.empty and known[name].kind == _NAMED[0]:
                given.append(text)
            elif text != source_of(default):
                given.append(f"{name}={text}")
        return f"{type(self).__name__}({', '.join(given)})"
