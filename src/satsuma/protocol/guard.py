"""Puts Satsuma's checks around a subclass's own `__call__`.

When a subclass of `Learner` or `Classifier` is defined, its `__call__` is replaced by a `Guarded`.
That hands each call to a guard function, which checks the input, calls the subclass's method, and
checks the result. The two guards are named `_around_own_call`.
"""

import inspect
from collections.abc import Callable
from functools import cached_property, update_wrapper
from types import MethodType
from typing import Any

from satsuma.protocol.arguments import Call


class Guarded:
    """A method that is called through `guard`."""

    def __init__(self, method: Any, guard: Callable[..., object]) -> None:
        self.method = method
        self.guard = guard
        update_wrapper(self, method)

    @cached_property
    def call(self) -> Call:
        """The method's parameters, which are the same for whatever object it is bound to."""
        bound = self.method.__get__(self, type(self))  # binding it to anything hides its `self`
        return Call(bound)

    @property
    def __closure__(self) -> object:
        # attrs rebuilds a slotted class and then repairs super() through its methods' closures,
        # which a plain wrapping function would hide.
        return getattr(self.method, "__closure__", None)

    def __get__(self, instance: object, owner: type | None = None) -> object:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, instance: object, /, *arguments: object, **keywords: object) -> object:
        bound = self.method.__get__(instance, type(instance))
        if not arguments and keywords:  # the table or the row was given by its name
            first_name = next(iter(inspect.signature(bound).parameters))
            arguments = (keywords.pop(first_name, None),)
        return self.guard(instance, bound, self.call, *arguments, **keywords)


def call_of(thing: Callable[..., object]) -> Call:
    """How a learner or a classifier of any kind is called."""
    method = type(thing).__call__
    return method.call if isinstance(method, Guarded) else Call(thing)


def guard_call(cls: type, base: type, guard: Callable[..., object]) -> None:
    """Route any `__call__` but the base's through `guard(instance, method, call, *arguments)`."""
    method = inspect.getattr_static(cls, "__call__")
    is_unguarded = hasattr(method, "__get__") and not isinstance(method, Guarded)
    if is_unguarded and method is not vars(base)["__call__"]:
        cls.__call__ = Guarded(method, guard)  # type: ignore[method-assign]
