"""Copies of a learner, so that every fit of an evaluation starts from the learner as given."""

import copy
from typing import Any, TypeVar

from satsuma.contents import is_atom, parts_of
from satsuma.protocol.settings import Configured

T = TypeVar("T")


def fresh(learner: T) -> T:
    """A copy through which training cannot change the learner. A function is used as it is."""
    copied: T = _copy(learner, {})
    return copied


def _copy(thing: Any, copies: dict[int, object]) -> Any:
    """As `deepcopy`, but a part that cannot be copied, such as a stream or a lock, is shared.

    Learners and lists of them are copied part by part, so that only that part is shared.
    `copies` has what was copied so far, by the id of its original.
    """
    if is_atom(thing):
        return thing
    if id(thing) in copies:
        return copies[id(thing)]
    if isinstance(thing, Configured) and not hasattr(type(thing), "__deepcopy__"):
        return _copy_by_attributes(thing, copies)
    if type(thing) in (list, tuple) and any(map(callable, thing)):
        return type(thing)(_copy(item, copies) for item in thing)
    finished = len(copies)  # a dict keeps its order, so whatever `deepcopy` adds comes after these
    try:
        return copy.deepcopy(thing, copies)
    except (TypeError, RuntimeError):
        while len(copies) > finished:  # forget the half-made copies
            copies.popitem()
        return thing


def _copy_by_attributes(thing: Configured, copies: dict[int, object]) -> Configured:
    if type(thing).__new__ is object.__new__:
        copied = object.__new__(type(thing))
    else:  # it is also a dict or the like, and has items
        copied = copy.copy(thing)
    copies[id(thing)] = copied
    _, attributes = parts_of(thing)
    for name, value in attributes.items():
        object.__setattr__(copied, name, _copy(value, copies))
    return copied
