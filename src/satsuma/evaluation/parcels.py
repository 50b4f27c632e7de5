"""How learners and tables travel to another process, and how errors come back."""

from __future__ import annotations

import pickle
import traceback
from functools import cached_property
from typing import Any

import cloudpickle
import numpy as np

from satsuma.arrays import Array
from satsuma.contents import attributes_of


class Parcel:
    """Packed once, if it travels at all. As an array, joblib shares it between all tasks."""

    def __init__(self, contents: object) -> None:
        self.contents = contents

    @cached_property
    def contents(self) -> Any:
        return pickle.loads(self._packed.data)

    @cached_property
    def _packed(self) -> Array:
        return np.frombuffer(cloudpickle.dumps(self.contents), np.uint8)

    def __getstate__(self) -> dict[str, Array]:
        return {"_packed": self._packed}


class Raised:
    """An error that travels as itself. Pickle would call its class with the wrong arguments."""

    def __init__(self, error: Exception) -> None:
        self.error = error

    def __getstate__(self) -> bytes:
        error, kind = self.error, type(self.error)
        base = next(x for x in kind.__mro__ if x.__module__ == "builtins")
        arguments = [_portable(x) for x in base.__reduce__(error)[1]]  # type: ignore[call-arg]
        attributes = {name: _portable(x) for name, x in attributes_of(error).items()}
        trace = "".join(traceback.format_exception(error))
        return bytes(cloudpickle.dumps((kind, base, arguments, attributes, trace)))

    def __setstate__(self, state: bytes) -> None:
        kind, base, arguments, attributes, trace = pickle.loads(state)
        self.error = kind.__new__(kind, *arguments)
        base.__init__(self.error, *arguments)
        for name, value in attributes.items():
            object.__setattr__(self.error, name, value)
        self.error.__cause__ = RuntimeError(f"In the worker:\n{trace}")


def _portable(value: object) -> object:
    """The value, or its text if it cannot travel."""
    try:
        return pickle.loads(cloudpickle.dumps(value))
    except Exception:
        return repr(value)
