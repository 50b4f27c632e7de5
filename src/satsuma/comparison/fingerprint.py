"""A digest of settings, and of the user's code with the values that it names.

A thing's digest is the hash of its parts' digests, and is the same in every process. Libraries
count by name and version. What the digest cannot see, such as a file's contents, is left to the
fold that the store runs again.
"""

import hashlib
import importlib
import inspect
import os
import re
import sys
import types
from collections.abc import Iterator, Mapping
from functools import cache
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

import numpy as np

from satsuma.arrays import Array
from satsuma.contents import CONTAINERS, parts_of, recipe_of
from satsuma.data import Table
from satsuma.protocol import Learner

# The types whose `repr` says all that there is to say.
_LITERALS = {type(None), type(...), bool, int, float, complex, str, bytes}
# What Python notes about where a thing stands, or in passing.
_BOOKKEEPING = {
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"),
    *("__doc__", "__firstlineno__", "__static_attributes__"),
    *("__slotnames__", "__warningregistry__", "_abc_impl"),
    *("__annotations__", "__annotations_cache__", "__annotate__", "__annotate_func__"),
    *("__dataclass_fields__", "__attrs_attrs__"),  # the constructor has all that matters of them
    "__hash__",  # attrs writes it with a number that differs in every process
}
# With these, code reaches other code that it does not name.
_LOOKUPS = {id(x) for x in (eval, exec, globals, __import__, importlib.import_module, sys.modules)}
_LOOKUP_BUILTINS = ("eval", "exec", "globals", "__import__")
_LOOKUP_ATTRIBUTES = ("import_module", "__globals__", "__subclasses__", "f_globals")


class Fingerprint:
    """Has the `digest` of a thing. It is an error if the thing hides code."""

    def __init__(self, thing: object) -> None:
        #: The user's modules whose code was read.
        self.modules: set[str] = set()
        # Each thing is kept with its digest, so that its id is not given to another.
        self._seen: dict[int, tuple[object, str]] = {}
        self._depth = 0
        # The default of `name` in these does not count, as a learner's name does not.
        self._learner_constructors: list[object] = []
        self.digest = self._digest([_own_source(), sys.implementation.cache_tag, thing])

    def _digest(self, thing: object) -> str:
        if type(thing) in _LITERALS:
            return ascii(thing)
        if id(thing) not in self._seen:
            # A part that refers back to the thing finds this in the place of its digest.
            self._seen[id(thing)] = thing, f"<cycle {self._depth}>"
            self._depth += 1
            digests = ",".join(map(self._digest, self._description(thing)))
            self._depth -= 1
            self._seen[id(thing)] = thing, f"<{hashlib.sha256(digests.encode()).hexdigest()}>"
        _, digest = self._seen[id(thing)]
        return digest

    def _description(self, thing: object) -> list[object]:
        """A thing's kind, and then all that counts of it."""
        if id(thing) in _LOOKUPS:
            raise ValueError(f"it uses {getattr(thing, '__name__', 'sys.modules')}")
        kind = type(thing)
        match thing:
            case set() | frozenset():  # their order differs between processes
                items, attributes = parts_of(thing)
                return [kind, attributes, *sorted(map(self._digest, items))]
            case _ if kind in CONTAINERS:
                items, _ = parts_of(thing)
                return [kind.__name__, *items]
            case np.ndarray() if kind is np.ndarray:
                return ["array", str(thing.dtype), str(thing.shape), _cells(thing)]
            case Table() if kind is Table:
                return _table_description(thing)
            case Learner():
                items, attributes = parts_of(thing)
                return [kind, _without_name(attributes), *items]
            case types.CellType() if thing == types.CellType():
                return ["empty cell"]
            case types.CellType():
                return ["cell", thing.cell_contents]
            case types.CodeType():
                return _code_description(thing)
            case types.ModuleType():
                self._note_module(thing.__name__)
                return ["module", thing.__name__, _release_of(thing.__name__) or _members(thing)]
            case type():
                return self._class_description(thing)
            case types.MethodType() | staticmethod() | classmethod():
                return [kind, thing.__func__, getattr(thing, "__self__", None)]
            case property():
                return [kind, thing.fget, thing.fset, thing.fdel]
        if thing is sys.stdout or thing is sys.stderr:
            return ["output"]
        if name := _name_in_library(thing):
            return ["library", name]
        if isinstance(thing, types.FunctionType):
            return self._function_description(thing)
        if hasattr(kind, "cache_clear"):  # functools.cache, whose recipe is only its name
            return [kind, _members(thing)]
        if _release_of(kind.__module__):
            return [kind, recipe_of(thing)]
        _, attributes = parts_of(thing)  # a user's own recipe may leave something out
        return [kind, recipe_of(thing), attributes]

    def _note_module(self, name: str) -> None:
        if name in sys.modules and not _release_of(name):
            self.modules.add(name)

    def _class_description(self, cls: type) -> list[object]:
        if name := _name_in_library(cls):
            members = (member for base in cls.__mro__ for member in vars(base).values())
            patches = filter(_is_users_function, members)  # methods that the user has replaced
            return ["class", name, *patches]
        self._note_module(cls.__module__)
        if issubclass(cls, Learner):
            self._learner_constructors.append(cls.__init__)
            return ["learner", cls.__bases__, _without_name(_members(cls))]
        return ["class", cls.__qualname__, type(cls), cls.__bases__, _members(cls)]

    def _function_description(self, function: types.FunctionType) -> list[object]:
        module = str(function.__globals__.get("__name__"))
        self._note_module(module)
        defaults = _defaults(function)
        if function in self._learner_constructors:
            defaults = _without_name(defaults)
        attributes = _without_name(_members(function))
        # A library's version stands for all that its functions name.
        named = _release_of(module) or list(_named_by(function.__code__, function.__globals__))
        return ["function", function.__code__, function.__closure__, defaults, attributes, named]


def _members(thing: object) -> dict[str, object]:
    """What was defined in a module or a class, or set on a function."""
    return {name: member for name, member in vars(thing).items() if name not in _BOOKKEEPING}


def _without_name(members: Mapping[str, object]) -> dict[str, object]:
    """A learner's name only labels its results."""
    return {key: value for key, value in members.items() if key != "name"}


def _cells(array: Array) -> object:
    if array.dtype.hasobject:
        return array.tolist()
    return hashlib.sha256(array.ravel().view(np.uint8).data).hexdigest()


def _table_description(table: Table) -> list[object]:
    rows = [len(table), table.explicit_weights, table.is_counted, table.groups, table.unlisted]
    columns = [_cells(table.stored(variable)) for variable in table.domain.columns]
    return ["table", table.name, table.domain, rows, columns]


def _code_description(code: types.CodeType) -> list[object]:
    """All of a code object but its name and its place in a file."""
    arguments = [code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags]
    names = [code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars]
    return ["code", code.co_code, code.co_exceptiontable, code.co_consts, arguments, names]


def _defaults(function: types.FunctionType) -> dict[str, object]:
    """By parameter, its default. The positional defaults belong to the last parameters."""
    positional = function.__code__.co_varnames[: function.__code__.co_argcount]
    defaults = dict(zip(reversed(positional), reversed(function.__defaults__ or ())))
    return defaults | (function.__kwdefaults__ or {})


def _named_by(code: types.CodeType, namespace: dict[str, object]) -> Iterator[object]:
    """The globals that code names, and what it imports; likewise for the code inside it.

    A code object lists globals and attributes together, so `self.m` also names a global `m`.
    """
    for name in code.co_names:
        if name in _LOOKUP_ATTRIBUTES or (name in _LOOKUP_BUILTINS and not _is_method(name, code)):
            raise ValueError(f"it uses {name}")
    if "sys" in code.co_names and "modules" in code.co_names:
        raise ValueError("it uses sys.modules")
    yield {name: namespace[name] for name in code.co_names if name in namespace}
    yield from _imported_by(code, namespace)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _named_by(constant, namespace)


def _is_method(name: str, code: types.CodeType) -> bool:
    """Whether the code's source calls this name only after a dot, as in `model.eval()`."""
    try:
        source = inspect.getsource(code)
    except OSError:
        return False
    return f".{name}" in source and not re.search(rf"(?<![.\w]){name}\(", source)


def _imported_by(code: types.CodeType, namespace: dict[str, object]) -> Iterator[object]:
    """What each import statement in the code would give."""
    details: Any
    for statement, details in ModuleFinder().scan_opcodes(code):
        if statement == "absolute_import":
            level = 0
            members, name = details
        elif statement == "relative_import":
            level, members, name = details
        else:
            continue
        try:
            module = __import__(name, namespace, None, members, level)
        except ImportError:
            continue
        if members:
            yield [getattr(module, member, "<undefined>") for member in members]
        else:
            yield module


def _is_users_function(thing: object) -> bool:
    """Whether this is a function that no library defined."""
    if not isinstance(thing, types.FunctionType):
        return False
    return not _release_of(thing.__globals__.get("__name__"))


def _name_in_library(thing: object) -> str:
    """The module, its version and the name, if a library offers this very thing."""
    if _is_users_function(thing):  # `functools.wraps` can give it a library's module
        return ""
    for module in (getattr(thing, "__module__", None), type(thing).__module__):
        release = _release_of(module)
        if release and module in sys.modules:
            for name, member in list(vars(sys.modules[module]).items()):
                if member is thing and name != "_":  # `_` is the prompt's last result
                    return f"{module} {release} {name}"
    return ""


def _release_of(module_name: object) -> str:
    """The library of a loaded module, with its version. Empty if the module is a user's own."""
    package = str(module_name).partition(".")[0]
    members = getattr(sys.modules.get(package), "__dict__", {})
    path = members.get("__file__") or next(iter(members.get("__path__", ())), "")
    is_installed = "site-packages" in path or "dist-packages" in path or package == "satsuma"
    is_beside_python = not path or path.startswith(os.path.dirname(os.__file__))
    is_standard = package in sys.stdlib_module_names and is_beside_python
    if package == "__main__" or not (is_installed or is_standard):
        return ""
    return f"{package} {members.get('__version__')}"


@cache
def _own_source() -> str:
    """It stands for Satsuma's version, which an edited copy would keep."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()
