"""Comparing, sizing and protecting any Python object by what it holds."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Iterator, Mapping
from types import BuiltinFunctionType, FunctionType
from typing import Any, Self

import attrs
import numpy as np


class Immutable:
    """Never changes, so it stands for itself in a key, and a copy is the object itself."""

    __slots__ = ()

    def __deepcopy__(self, _: object) -> Self:
        return self


_ATOMS = (str, int, float, type(None), bytes, type, FunctionType, BuiltinFunctionType, Immutable)


def content_key(thing: Any, _within: tuple[int, ...] = ()) -> Hashable:
    """A key that is equal for equal contents, and differs once anything inside has changed."""
    if isinstance(thing, float | bool):  # Python holds 1, 1.0 and True to be equal
        return isinstance(thing, bool), thing if thing == thing else "NaN"
    if isinstance(thing, _ATOMS):
        return thing
    if id(thing) in _within:
        return "a cycle", _within.index(id(thing))
    within = (*_within, id(thing))
    if type(thing) in (tuple, list):
        return type(thing), *[content_key(item, within) for item in thing]
    if type(thing) is dict:
        return dict, *[(name, content_key(item, within)) for name, item in thing.items()]
    if isinstance(thing, np.ndarray) and thing.dtype != object:
        return thing.dtype, thing.shape, thing.tobytes()
    try:
        recipe = thing.__reduce_ex__(4)  # how `copy` would build it again
    except TypeError:  # a stream, a lock or a module
        return "unseen", id(thing)
    return content_key([list(x) if isinstance(x, Iterator) else x for x in recipe], within)


def attributes_of(thing: object) -> dict[str, Any]:
    """An object's attributes, whether they are in a dict or in slots."""
    state: Any = object.__getstate__(thing) or {}
    return (state[0] or {}) | state[1] if isinstance(state, tuple) else dict(state)


def is_atom(thing: object) -> bool:
    """Whether a thing cannot change, or is code."""
    return isinstance(thing, _ATOMS)


def parts_of(thing: object) -> list[object]:
    """The object and everything that it holds, each once."""
    found: dict[int, object] = {}
    pending = [thing]
    while pending:
        part = pending.pop()
        if id(part) not in found and not isinstance(part, np.ndarray | np.generic):
            if isinstance(part, Mapping):
                pending += part.values()
            elif isinstance(part, tuple | list | set):
                pending += part
            elif not isinstance(part, _ATOMS):
                pending += attributes_of(part).values()
        found[id(part)] = part
    return list(found.values())


def size_of(part: object) -> int:
    """The bytes of one part, without those that it holds."""
    return part.nbytes if isinstance(part, np.ndarray) else sys.getsizeof(part)


def is_fixed(part: object) -> bool:
    """Whether a part refuses to be changed, given that arrays have been made read-only."""
    is_frozen = type(part).__setattr__ is _Frozen.__setattr__
    return is_frozen or isinstance(part, (*_ATOMS, np.ndarray, np.generic, tuple))


@attrs.frozen
class _Frozen:
    """All of attrs' frozen classes share its `__setattr__`."""
