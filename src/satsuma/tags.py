"""The types that a model file may hold, each under a tag that never changes."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T", bound=type)

TYPES: dict[str, type] = {}
TAGS: dict[type, str] = {}


def is_built_in(tag: str) -> bool:
    """Whether a tag is Satsuma's own. Files name its fields, so a change needs a migration."""
    return "." not in tag


def register(tag: str) -> Callable[[T], T]:
    """A class decorator that lets `save` and `load` handle a classifier or a derivation of yours.

    `tag` names the class in files, and has a dot, as in "mylab.centroid". The attributes are
    saved: numbers, text, arrays, lists, dicts, variables, domains and other models.
    """
    advice = 'Give a tag with a dot, as in @register("mylab.centroid").'
    if not isinstance(tag, str):
        raise ValueError(advice)

    def decorate(cls: T) -> T:
        is_satsumas_own = cls.__module__.startswith("satsuma.")
        if is_built_in(tag) != is_satsumas_own:
            raise ValueError(f"{advice} Satsuma's own classes have their tags already.")
        # The same name again is a class redefined at the prompt.
        if TYPES.get(tag, cls).__qualname__ != cls.__qualname__:
            raise ValueError(f"The tag {tag!r} is registered already. Choose another.")
        TYPES[tag] = cls
        TAGS[cls] = tag
        return cls

    return decorate
