"""How learners and tables travel to another process, and how errors come back."""

import pickle
import traceback
from functools import cached_property
from typing import Any

import cloudpickle
import numpy as np

from satsuma.arrays import Array
from satsuma.contents import attributes_of


class Parcel:
    """Something for the workers, which is pickled once however many tasks it goes with.

    The pickle is an array, because joblib shares a large array between its processes.
    """

    def __init__(self, contents: object) -> None:
        self.contents = contents

    @cached_property
    def contents(self) -> Any:
        """Only another process gets here: it has the pickle, but not what `__init__` set."""
        return pickle.loads(self._packed.data)

    @cached_property
    def _packed(self) -> Array:
        return np.frombuffer(cloudpickle.dumps(self.contents), np.uint8)

    def __getstate__(self) -> dict[str, Array]:
        return {"_packed": self._packed}


class Raised:
    """A worker's error on its way back. It arrives as the error itself.

    Pickle would call the error's class with the wrong arguments if it has an `__init__` of its
    own. So the error is rebuilt by its nearest built-in base class, and given its attributes.
    """

    def __init__(self, error: Exception) -> None:
        self.error = error

    def __reduce__(self) -> tuple[object, ...]:
        error = self.error
        base: Any = type(error)
        while base.__module__ != "builtins":
            base = base.__base__
        arguments = [_portable(x) for x in base.__reduce__(error)[1]]
        if isinstance(error, ExceptionGroup):
            arguments = [error.message, list(map(Raised, error.exceptions))]
        attributes = {name: _portable(x) for name, x in attributes_of(error).items()}
        trace = "".join(traceback.format_exception(error))
        return _rebuilt, (cloudpickle.dumps((type(error), base, arguments, attributes)), trace)


def _rebuilt(parts: bytes, trace: str) -> Exception:
    cause = RuntimeError(f"In the worker:\n{trace}")
    try:
        kind, base, arguments, attributes = pickle.loads(parts)
        error: Exception = base.__new__(kind, *arguments)
    except (TypeError, ImportError):  # its class is compiled, or only the worker has it
        return cause
    base.__init__(error, *arguments)
    for name, value in attributes.items():
        object.__setattr__(error, name, value)
    error.__cause__ = cause
    return error


def _portable(value: object) -> object:
    """The value, or its text if it cannot travel."""
    try:
        return pickle.loads(cloudpickle.dumps(value))
    except Exception:
        return repr(value)
