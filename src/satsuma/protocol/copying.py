"""Copies of a learner, so that every fit of an evaluation starts from the learner as given."""

import copy
from typing import Any, TypeVar

from satsuma.contents import attributes_of, is_atom
from satsuma.protocol.settings import Configured

T = TypeVar("T")


def fresh(learner: T) -> T:
    """A copy through which training cannot change the learner. A function is used as it is."""
    copied: T = _copy(learner, {})
    return copied


def _copy(thing: Any, memo: dict[int, object]) -> Any:
    """As `deepcopy`, but a part that cannot be copied, such as a stream or a lock, is shared."""
    if is_atom(thing):
        return thing
    if id(thing) in memo:
        return memo[id(thing)]
    if isinstance(thing, Configured) and not hasattr(thing, "__deepcopy__"):
        is_plain = type(thing).__new__ is object.__new__
        copied = memo[id(thing)] = object.__new__(type(thing)) if is_plain else copy.copy(thing)
        for name, value in attributes_of(thing).items():
            object.__setattr__(copied, name, _copy(value, memo))
        return copied
    if type(thing) in (list, tuple) and any(map(callable, thing)):
        return type(thing)(_copy(item, memo) for item in thing)
    finished = len(memo)
    try:
        return copy.deepcopy(thing, memo)
    except (TypeError, RuntimeError):
        while len(memo) > finished:  # half-made copies
            memo.popitem()
        return thing
