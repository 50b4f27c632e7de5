"""The outermost call that a user made. What is computed inside it is shared, and ends with it."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable
from contextvars import ContextVar
from threading import Lock
from typing import Any

_LEAST_BUDGET = 16 * 2**20
_ENTRY_OVERHEAD = 1024


class Cache:
    """Holds 16 MB plus three times the largest table; the least recently used value goes first."""

    def __init__(self) -> None:
        self.budget, self.used = _LEAST_BUDGET, 0
        self._entries: OrderedDict[Hashable, tuple[object, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable) -> Any:
        """The value kept under `key`, or None."""
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: Hashable, value: object, size: int, table_size: int) -> None:
        """Keep a value of so many bytes, if it fits."""
        size += _ENTRY_OVERHEAD
        self.budget = max(self.budget, _LEAST_BUDGET + 3 * table_size)
        if size > self.budget:
            return
        with self._lock:
            self.used += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self.used > self.budget:
                self.used -= self._entries.popitem(last=False)[1][1]


_cache: ContextVar[Cache | None] = ContextVar("cache", default=None)
current_cache = _cache.get


def is_inner() -> bool:
    """Whether this call is part of another, which reports on the whole."""
    return current_cache() is not None


class inner:
    """`with inner():` marks the calls inside as parts of this one."""

    def __enter__(self) -> None:
        self._token = None if current_cache() else _cache.set(Cache())

    def __exit__(self, *_: object) -> None:
        if self._token:
            _cache.reset(self._token)
