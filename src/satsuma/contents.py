"""What any Python object holds. Keys, fingerprints, copies, caches and model files all ask here."""

import copyreg
from collections.abc import Callable, Collection, Hashable, Iterator
from itertools import chain
from types import BuiltinFunctionType, FunctionType, MappingProxyType
from typing import Any, Self

import numpy as np


class Immutable:
    """Never changes, so it stands for itself in a key, and a copy is the object itself."""

    __slots__ = ()

    def __deepcopy__(self, _: object) -> Self:
        return self


_ATOMS = (str, int, float, type(None), bytes, type, FunctionType, BuiltinFunctionType, Immutable)
_COLLECTIONS = (list, tuple, set, frozenset)
_MAPPINGS = (dict, MappingProxyType)
#: The types that are nothing but their items. A subclass of one may hold more.
CONTAINERS = frozenset([*_COLLECTIONS, *_MAPPINGS])


def is_atom(thing: object) -> bool:
    """Whether a thing cannot change, or is code."""
    return isinstance(thing, _ATOMS)


def parts_of(thing: object) -> tuple[Collection[Any], dict[str, Any]]:
    """A thing's items and its attributes, one level down.

    The items of a dict are its keys and values in turn. An array of numbers has no parts.
    """
    if type(thing) is np.ndarray:
        cells = thing.ravel().tolist() if thing.dtype.hasobject else ()
        return cells, {}
    items: Collection[Any] = ()
    if isinstance(thing, _COLLECTIONS):
        items = thing
    elif isinstance(thing, _MAPPINGS):
        items = list(chain.from_iterable(thing.items()))
    if type(thing) in CONTAINERS:
        return items, {}
    return items, attributes_of(thing)


def attributes_of(thing: object) -> dict[str, Any]:
    """An object's attributes, whether they are in a dict or in slots."""
    state: Any = object.__getstate__(thing)
    if isinstance(state, tuple):
        in_dict, in_slots = state
        return {**(in_dict or {}), **in_slots}
    return dict(state or {})


def all_parts(thing: object, is_leaf: Callable[[object], bool]) -> Collection[Any]:
    """The thing and its parts at any depth, each once. Leaves are neither listed nor opened."""
    found = {}
    pending = [thing]
    while pending:
        part = pending.pop()
        if not is_leaf(part) and id(part) not in found:
            found[id(part)] = part
            items, attributes = parts_of(part)
            pending += items
            pending += attributes.values()
    return found.values()


def recipe_of(thing: object) -> list[Any] | None:
    """How `copy` would build a thing again; None for a stream, a lock or a module.

    It has what a type written in C keeps outside its attributes, and leaves out caches.
    """
    registered = copyreg.dispatch_table.get(type(thing))
    try:
        recipe = registered(thing) if registered else thing.__reduce_ex__(4)  # as `copy` asks
    except TypeError:
        return None
    # From its fourth place on, a recipe has iterators over a container's items.
    return [list(step) if isinstance(step, Iterator) else step for step in recipe]


def content_key(thing: Any, _within: tuple[int, ...] = ()) -> Hashable:
    """A key that is equal for equal contents, and differs once anything inside has changed.

    `_within` has the ids of the things that hold this one, so that a cycle is noticed.
    """
    if isinstance(thing, float | bool):  # Python holds 1, 1.0 and True to be equal, and NaN not
        return isinstance(thing, bool), float(thing).hex()
    if isinstance(thing, _ATOMS):
        return thing
    if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
        return thing.dtype, thing.shape, thing.tobytes()
    if id(thing) in _within:
        return "a cycle", _within.index(id(thing))
    container = thing if type(thing) in CONTAINERS else recipe_of(thing)
    if container is None:
        return "opaque", id(thing)
    items, _ = parts_of(container)
    within = (*_within, id(thing))
    return type(thing), *[content_key(item, within) for item in items]
