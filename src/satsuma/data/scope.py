"""The outermost call that a user made. What is computed inside it is shared, and ends with it."""

from collections import OrderedDict
from collections.abc import Hashable
from contextvars import ContextVar
from threading import Lock
from typing import Any

_LEAST_BUDGET = 16 * 2**20
_ENTRY_OVERHEAD = 1024


_lock = Lock()  # threads may share a call


class Cache(OrderedDict[Hashable, tuple[Any, int]]):
    """Values with their sizes, up to 16 MB plus three times the largest table. The oldest goes."""

    used = largest_table = 0

    def put(self, key: Hashable, value: object, size: int, table_size: int) -> None:
        """Keep a value of so many bytes, if it fits."""
        self.largest_table = max(self.largest_table, table_size)
        size, budget = size + _ENTRY_OVERHEAD, _LEAST_BUDGET + 3 * self.largest_table
        if size > budget:
            return
        with _lock:
            self.used += size - self.pop(key, (None, 0))[1]
            self[key] = value, size
            while self.used > budget:
                self.used -= self.popitem(last=False)[1][1]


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
