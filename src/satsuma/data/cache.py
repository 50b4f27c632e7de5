"""What has been computed from a table, kept for it and for its selections."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Hashable
from threading import Lock
from typing import Any

_LEAST_BUDGET = 16 * 2**20
_ENTRY_OVERHEAD = 1024


class Cache:
    """Holds at most 16 MB plus three times the table's size; the least recently used goes first.

    A value says its size as `nbytes`. It must not refer to a table, so that the cache is in no
    cycle and is freed the moment its last table is.
    """

    def __init__(self, table_bytes: int) -> None:
        self.budget = _LEAST_BUDGET + 3 * table_bytes
        self.used = 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = Lock()

    def get(self, key: Hashable) -> Any:
        """The value kept under `key`, or None."""
        with self._lock:
            entry = self._entries.get(key)
            if entry is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: Hashable, value: Any) -> None:
        """Keep `value`, if it fits."""
        size = value.nbytes + _ENTRY_OVERHEAD
        if size > self.budget:
            return
        with self._lock:
            self.used += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self.used > self.budget:
                self.used -= self._entries.popitem(last=False)[1][1]
