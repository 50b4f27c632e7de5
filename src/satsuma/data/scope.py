"""The outermost call that a user made. What is computed inside it is shared, and ends with it."""

from collections import OrderedDict
from collections.abc import Hashable
from contextvars import ContextVar
from threading import Lock
from typing import Any

# The cache holds this many bytes, plus a few times its largest table, so that what is kept about a
# table can grow with it.
_LEAST_BUDGET = 16 * 2**20
_TABLES_IN_BUDGET = 3
# About what a key and the objects around a value take.
_ENTRY_OVERHEAD = 1024

_lock = Lock()  # threads may share a call


class Cache(OrderedDict[Hashable, tuple[Any, int]]):
    """Values with their sizes in bytes. When it is full, the oldest goes."""

    used = 0
    largest_table = 0

    def put(self, key: Hashable, value: object, size: int, table_size: int) -> None:
        """Keep a value of so many bytes, if it fits."""
        self.largest_table = max(self.largest_table, table_size)
        budget = _LEAST_BUDGET + _TABLES_IN_BUDGET * self.largest_table
        size += _ENTRY_OVERHEAD
        if size > budget:
            return
        with _lock:
            _, replaced_size = self.pop(key, (None, 0))
            self[key] = value, size
            self.used += size - replaced_size
            while self.used > budget:
                _, (_, oldest_size) = self.popitem(last=False)
                self.used -= oldest_size


_cache: ContextVar[Cache | None] = ContextVar("cache", default=None)
current_cache = _cache.get


def is_inner() -> bool:
    """Whether this call is part of another, which reports on the whole."""
    return current_cache() is not None


class inner:
    """`with inner():` marks the calls inside as parts of this one."""

    def __enter__(self) -> None:
        self._token = _cache.set(Cache()) if current_cache() is None else None

    def __exit__(self, *_: object) -> None:
        if self._token:
            _cache.reset(self._token)
