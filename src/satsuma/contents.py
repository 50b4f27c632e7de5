"""Comparing any Python object by what it holds."""

from collections.abc import Hashable, Iterator
from types import BuiltinFunctionType, FunctionType
from typing import Any, Self

import numpy as np


class Immutable:
    """Never changes, so it stands for itself in a key, and a copy is the object itself."""

    __slots__ = ()

    def __deepcopy__(self, _: object) -> Self:
        return self


_ATOMS = (str, int, float, type(None), bytes, type, FunctionType, BuiltinFunctionType, Immutable)


def content_key(thing: Any, _within: tuple[int, ...] = ()) -> Hashable:
    """A key that is equal for equal contents, and differs once anything inside has changed."""
    if isinstance(thing, float | bool):  # Python holds 1, 1.0 and True to be equal, and NaN not
        return isinstance(thing, bool), float(thing).hex()
    if isinstance(thing, _ATOMS):
        return thing
    if id(thing) in _within:
        return "a cycle", _within.index(id(thing))
    within = (*_within, id(thing))
    if type(thing) in (tuple, list):
        return type(thing), *[content_key(item, within) for item in thing]
    if type(thing) is dict:
        return dict, *[(content_key(x, within), content_key(thing[x], within)) for x in thing]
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
