"""A learner's settings are the parameters of its constructor, kept under the same names."""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from satsuma.display import shorten
from satsuma.errors import not_found

_NAMED = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
_NOT_KEPT: Any = object()


def parameters(cls: type) -> dict[str, inspect.Parameter]:
    """The named parameters of a class's constructor."""
    everything = list(inspect.signature(cls.__init__).parameters.values())[1:]  # type: ignore[misc]
    return {parameter.name: parameter for parameter in everything if parameter.kind in _NAMED}


def takes_any_keyword(cls: type) -> bool:
    """Whether a class's constructor has `**keywords`."""
    initialise = cls.__init__  # type: ignore[misc]
    return initialise is not object.__init__ and bool(inspect.getfullargspec(initialise).varkw)


def settings_of(holder: Any) -> dict[str, Any]:
    """The settings of a learner, a step or a scikit-learn estimator; none for anything else."""
    if isinstance(holder, type):
        return {}
    if hasattr(holder, "get_params"):
        return dict(holder.get_params(deep=False))
    if not isinstance(holder, Configured):
        return {}
    # Settings that pass through **keywords belong to a base class's constructor.
    names: dict[str, Any] = {}
    for cls in type(holder).__mro__:
        names |= parameters(cls)
        if not takes_any_keyword(cls):
            break
    return {n: getattr(holder, n, getattr(holder, f"_{n}", _NOT_KEPT)) for n in names}


def setting_paths(holder: Any) -> dict[str, Any]:
    """All settings, with those of inner learners as `outer__inner`."""
    paths = {}
    for name, value in settings_of(holder).items():
        if isinstance(value, type) and issubclass(value, Configured):
            value = value()
        paths[name] = value
        paths |= {f"{name}__{inner}": x for inner, x in setting_paths(value).items()}
    return paths


def with_settings(holder: Any, changes: Mapping[str, Any]) -> Any:
    """A new learner with some settings changed.

    An inner learner's setting is `"base_learner.m"` or `"base_learner__m"`; the path may be left
    out, and then the outermost setting of that name is meant.
    """
    for name, value in changes.items():
        path = name.replace(".", "__")
        if hasattr(holder, "get_params") and path in holder.get_params():
            from sklearn.base import clone

            holder = clone(holder).set_params(**{path: value})
            continue
        paths = setting_paths(holder)
        if not any(f"__{known}".endswith(f"__{path}") for known in paths):
            paths |= _estimator_paths(paths)
        found = [known for known in paths if f"__{known}".endswith(f"__{path}")]
        if not found:
            raise not_found("setting", name, [known.split("__")[-1] for known in paths])
        outer, _, inner = min(found, key=lambda known: known.count("__")).partition("__")
        changed = with_settings(paths[outer], {inner: value}) if inner else value
        holder = _rebuilt(holder, {outer: changed})
    return holder


def _estimator_paths(paths: dict[str, Any]) -> dict[str, Any]:
    estimators = {path: x for path, x in paths.items() if hasattr(x, "get_params")}
    return {f"{path}__{k}": v for path, x in estimators.items() for k, v in x.get_params().items()}


def _rebuilt(holder: Any, changes: dict[str, Any]) -> Any:
    settings = settings_of(holder) | changes
    for name, value in settings.items():
        if value is _NOT_KEPT:
            raise TypeError(
                f"{type(holder).__name__} cannot be copied with other settings, "
                f"because it does not "
                f"keep {name!r}. In __init__, write self.{name} = {name}."
            )
    return type(holder)(**settings)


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
        inside = ", ".join(items + ["..."] * (len(value) > 12))
        comma = "," * (len(value) == 1)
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
