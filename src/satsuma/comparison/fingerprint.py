"""A digest of all that decides what a learner does: its settings, its code, and what that reads.

It is the same in every process, and leaves out comments and file names. A library's
functions and classes count by name and release. A user's own are followed to the end.
"""

from __future__ import annotations

import builtins
import copyreg
import dis
import hashlib
import importlib
import io
import logging
import sys
import threading
import types
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from operator import attrgetter
from random import Random
from typing import ParamSpec, TypeVar

import numpy as np

from satsuma.comparison.libraries import release_of
from satsuma.contents import attributes_of
from satsuma.data import Continuous, Discrete, Domain, String, Table, Variable

_PLAIN = {type(None), type(...), bool, int, float, complex, str, bytes}
# These hold nothing that a prediction could depend on.
_INERT = (
    *(logging.Logger, type(threading.Lock()), type(threading.RLock())),
    *(types.GetSetDescriptorType, types.MemberDescriptorType, TypeVar, ParamSpec),
)
# What Python notes on a class or a module about where it stands, or in passing.
_BOOKKEEPING = {
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"),
    *("__doc__", "__firstlineno__", "__static_attributes__"),
    *("__slotnames__", "__warningregistry__", "_abc_impl"),
    *("__annotations__", "__annotations_cache__", "__annotate__", "__annotate_func__"),
    *("__hash__", "__repr__"),  # attrs writes these with what differs in every process
}
# With these, code reaches other code that it does not name.
_INDIRECT = {id(x) for x in (eval, exec, globals, __import__, importlib.import_module, sys.modules)}
_INDIRECT_ATTRIBUTES = {"__globals__", "__subclasses__", "f_globals", "f_locals", "import_module"}
_READS_GLOBAL = {"LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"}
_CACHED_FUNCTION = type(cache(len))
_IS_MADE_AT_RUN_TIME = 1 << 9  # in a class's __flags__


class Unknowable(Exception):
    """Something cannot be looked into, so nobody can tell whether it has changed."""


class Fingerprint:
    """Has the `digest` of a thing."""

    def __init__(self, thing: object) -> None:
        #: The user's modules in which there was code, apart from the running script.
        self.modules: set[str] = set()
        #: Those that another process would have to import, even if it were sent the code.
        self.imported: set[str] = set()
        # Each thing is kept with its digest, so that its id is not given to another.
        self._seen: dict[int, tuple[object, str]] = {}
        self._depth = 0
        try:
            self.digest = self._digest([release_of("satsuma"), thing])
        except Unknowable:
            raise
        except Exception as error:
            raise Unknowable(f"{error}") from error
        finally:
            self._seen.clear()
        own = {x for x in self.modules | self.imported if x in sys.modules and not release_of(x)}
        self.modules, self.imported = own - {"__main__"}, self.imported & own - {"__main__"}

    def _digest(self, thing: object) -> str:
        if type(thing) in _PLAIN:
            return ascii(thing)
        if id(thing) not in self._seen:
            self._seen[id(thing)] = thing, f"<cycle {self._depth}>"
            self._depth += 1
            parts = ",".join(map(self._digest, self._parts(thing)))
            self._depth -= 1
            self._seen[id(thing)] = thing, f"<{hashlib.sha256(parts.encode()).hexdigest()}>"
        return self._seen[id(thing)][1]

    def _parts(self, thing: object) -> list[object]:
        """What a thing consists of, beginning with its kind."""
        if id(thing) in _INDIRECT:
            raise Unknowable(f"it uses {getattr(thing, '__name__', 'sys.modules')}")
        kind = type(thing)
        match thing:
            case list() | tuple() if kind in (list, tuple):
                return [kind.__name__, *thing]
            case Mapping() if kind in (dict, types.MappingProxyType):
                return ["dict", *thing.keys(), *thing.values()]
            case set() | frozenset():
                return [kind, getattr(thing, "__dict__", None), *sorted(map(self._digest, thing))]
            case np.ndarray() if kind is np.ndarray:
                return ["array", str(thing.dtype), str(thing.shape), _cells(thing)]
            case Table() if kind is Table:
                columns = [_cells(thing._stored(variable)) for variable in thing.domain.columns]
                rows = thing._explicit_weights, thing.groups, thing._unlisted
                return ["table", thing.name, len(thing), thing.domain, *rows, *columns]
            case Domain() if kind is Domain:
                return ["domain", thing.features, thing.class_var, thing.metas]
            case Variable() if kind in (Continuous, Discrete, String):
                labels = ascii(getattr(thing, "values", ()))
                return [kind.__name__, thing.name, labels, thing.derivation]
            case types.CellType():
                return ["cell"] if thing == types.CellType() else ["cell", thing.cell_contents]
            case types.CodeType():
                return _code_parts(thing)
            case types.ModuleType():
                if release := release_of(thing.__name__):
                    return ["module", thing.__name__, release]
                self.modules.add(thing.__name__)
                return ["module", _members(thing)]
            case type():
                return self._class_parts(thing)
            case types.MethodType():
                return [kind, thing.__func__, thing.__self__]
            case staticmethod() | classmethod():
                return [kind, thing.__func__]
            case property():
                return [kind, thing.fget, thing.fset, thing.fdel]
        if name := _name_in_library(thing):
            return ["library", *name]
        if isinstance(thing, types.FunctionType):
            return self._function_parts(thing)
        if kind is _CACHED_FUNCTION:  # it is pickled by name
            self.imported.add(thing.__module__)
            return [kind, vars(thing)]
        return _object_parts(thing)

    def _class_parts(self, cls: type) -> list[object]:
        if not cls.__flags__ & _IS_MADE_AT_RUN_TIME and release_of(cls.__module__):
            return ["class", cls.__module__, cls.__qualname__, release_of(cls.__module__)]
        if name := _name_in_library(cls):
            patches = [x for base in cls.__mro__ for x in _members(base).values() if _is_users(x)]
            return ["class", *name, *patches]
        self.modules.add(cls.__module__)
        return ["class", cls.__qualname__, type(cls), cls.__bases__, _members(cls)]

    def _function_parts(self, function: types.FunctionType) -> list[object]:
        home = function.__globals__.get("__name__")
        defaults = function.__defaults__, function.__kwdefaults__
        parts = ["function", function.__code__, function.__closure__, *defaults, vars(function)]
        if not _is_users(function):
            return [*parts, home, release_of(home)]
        self.modules.add(str(home))
        return [*parts, *self._read_by(function.__code__, function.__globals__)]

    def _read_by(self, code: types.CodeType, namespace: dict[str, object]) -> Iterator[object]:
        """The globals that code reads, and what it imports. Of `module.name`, only that member."""
        if indirect := _INDIRECT_ATTRIBUTES.intersection(code.co_names):
            raise Unknowable(f"it uses {min(indirect)}")
        if {"sys", "modules"} <= {*code.co_names}:
            raise Unknowable("it uses sys.modules")
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for at, step in enumerate(steps):
            if step.opname in _READS_GLOBAL:
                found = namespace.get(step.argval, getattr(builtins, step.argval, "<undefined>"))
                for following in steps[at + 1 :]:
                    is_member = following.opname in ("LOAD_ATTR", "LOAD_METHOD")
                    if not (is_member and isinstance(found, types.ModuleType)):
                        break
                    found = getattr(found, following.argval, "<undefined>")
                yield found
            elif step.opname == "IMPORT_NAME":
                level, members = steps[at - 2].argval, steps[at - 1].argval
                try:
                    module = __import__(step.argval, namespace, None, members, level)
                except ImportError:
                    yield "<undefined>"
                else:
                    self.imported.add(module.__name__)
                    yield [getattr(module, x, "<undefined>") for x in members or ()] or module
        for constant in code.co_consts:
            if isinstance(constant, types.CodeType):
                yield from self._read_by(constant, namespace)


def _cells(array: np.ndarray) -> object:
    if array.dtype.hasobject:
        return array.tolist()
    return hashlib.sha256(array.ravel().view(np.uint8).data).hexdigest()


def _members(holder: type | types.ModuleType) -> dict[str, object]:
    return {name: x for name, x in vars(holder).items() if name not in _BOOKKEEPING}


def _code_parts(code: types.CodeType) -> list[object]:
    names = code.co_name, code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    signature = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags
    return ["code", code.co_code, code.co_exceptiontable, code.co_consts, *names, *signature]


def _is_users(thing: object) -> bool:
    """Whether this is a function that no library defined."""
    if not isinstance(thing, types.FunctionType):
        return False
    return not release_of(thing.__globals__.get("__name__"))


def _name_in_library(thing: object) -> tuple[str, str, str] | None:
    """The module, the name and the release, if a library offers this very thing by name."""
    # The state of a global generator is set by its user's seed.
    if _is_users(thing) or isinstance(thing, Random | np.random.RandomState):
        return None
    homes = [getattr(thing, "__module__", None), type(thing).__module__]
    if isinstance(thing, np.ufunc):
        homes = ["numpy", "scipy.special"]
    for home in homes:
        if home in sys.modules and (release := release_of(home)):
            module = sys.modules[home]
            path = str(getattr(thing, "__qualname__", getattr(thing, "__name__", "")))
            with suppress(AttributeError):
                if attrgetter(path)(module) is thing:
                    return home, path, release
            for name, member in list(vars(module).items()):
                if member is thing and name != "_":  # the prompt's last result
                    return home, name, release
    return None


def _object_parts(thing: object) -> list[object]:
    """Any other object counts as the recipe by which `copy` would build it again."""
    kind = type(thing)
    is_output = isinstance(thing, io.IOBase) and (thing.closed or not thing.readable())
    if is_output or thing is sys.stdout or thing is sys.stderr:
        return ["output"]
    if isinstance(thing, _INERT):
        return [kind]
    recipe = copyreg.dispatch_table.get(kind, lambda x: x.__reduce_ex__(4))(thing)
    if isinstance(recipe, str):
        raise Unknowable(f"it uses {recipe}, whose code cannot be read")
    # From its fourth place on, a recipe has iterators over a container's items.
    items = [list(x) if isinstance(x, Iterator) else x for x in recipe[3:]]
    parts = [kind, *recipe[:3], *items]
    # A user's own recipe may leave something out.
    return parts if release_of(kind.__module__) else [*parts, attributes_of(thing)]
