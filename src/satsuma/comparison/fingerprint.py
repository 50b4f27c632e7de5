"""A digest of settings, and of the user's code with the values that it names.

It is the same in every process. Libraries count by name and version. What it cannot see, such as
a file's contents, is left to the fold that the store runs again.
"""

import builtins
import copyreg
import dis
import hashlib
import importlib
import os
import sys
import types
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

import numpy as np

from satsuma.contents import attributes_of
from satsuma.data import Table
from satsuma.protocol import Learner

_PLAIN = {type(None), type(...), bool, int, float, complex, str, bytes}
# Docstrings, and what Python notes about where a thing stands, or in passing.
_BOOKKEEPING = {
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"),
    *("__doc__", "__firstlineno__", "__static_attributes__"),
    *("__slotnames__", "__warningregistry__", "_abc_impl"),
    *("__annotations__", "__annotations_cache__", "__annotate__", "__annotate_func__"),
    *("__dataclass_fields__", "__attrs_attrs__"),  # the constructor has all that matters of them
    "__hash__",  # attrs writes it with a number that differs in every process
}
# With these, code reaches other code that it does not name.
_INDIRECT = {id(x) for x in (eval, exec, globals, __import__, importlib.import_module, sys.modules)}
_INDIRECT_NAMES = {"__globals__", "__subclasses__", "f_globals", "import_module"}


class Fingerprint:
    """Has the `digest` of a thing. It is an error if the thing hides code."""

    def __init__(self, thing: object) -> None:
        #: The user's modules whose code was read.
        self.modules: set[str] = set()
        # Each thing is kept with its digest, so that its id is not given to another.
        self._seen: dict[int, tuple[object, str]] = {}
        self._depth = 0
        self._constructors: list[object] = []  # of learners
        self.digest = self._digest([_own_source(), thing])
        self.modules = {x for x in self.modules & sys.modules.keys() if not _release_of(x)}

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
            raise ValueError(f"it uses {getattr(thing, '__name__', 'sys.modules')}")
        kind = type(thing)
        match thing:
            case list() | tuple() if kind in (list, tuple):
                return [kind.__name__, *thing]
            case Mapping() if kind in (dict, types.MappingProxyType):
                return ["dict", *(item for item in thing.items() if item[0] not in _BOOKKEEPING)]
            case set() | frozenset():
                return [kind, getattr(thing, "__dict__", None), *sorted(map(self._digest, thing))]
            case np.ndarray() if kind is np.ndarray:
                return ["array", str(thing.dtype), str(thing.shape), _cells(thing)]
            case Table() if kind is Table:
                columns = [_cells(thing.stored(variable)) for variable in thing.domain.columns]
                rows = thing.explicit_weights, thing.is_counted, thing.groups, thing.unlisted
                return ["table", thing.name, len(thing), thing.domain, *rows, *columns]
            case Learner() if not isinstance(thing, list | tuple | dict):
                return [kind, _unnamed(attributes_of(thing))]
            case types.CellType():
                return ["cell"] if thing == types.CellType() else ["cell", thing.cell_contents]
            case types.CodeType():
                return _code_parts(thing, thing in self._constructors)
            case types.ModuleType():
                self.modules.add(thing.__name__)
                return ["module", thing.__name__, _release_of(thing.__name__) or vars(thing)]
            case type():
                return self._class_parts(thing)
            case types.MethodType() | staticmethod() | classmethod():
                return [kind, thing.__func__, getattr(thing, "__self__", None)]
            case property():
                return [kind, thing.fget, thing.fset, thing.fdel]
        if thing is sys.stdout or thing is sys.stderr:
            return ["output"]
        if name := _name_in_library(thing):
            return ["library", name]
        if isinstance(thing, types.FunctionType):
            return self._function_parts(thing)
        if hasattr(kind, "cache_clear"):  # functools.cache
            return [kind, vars(thing)]
        return _object_parts(thing)

    def _class_parts(self, cls: type) -> list[object]:
        if name := _name_in_library(cls):
            patches = [x for base in cls.__mro__ for x in vars(base).values() if _is_users(x)]
            return ["class", name, *patches]
        self.modules.add(cls.__module__)
        if issubclass(cls, Learner):
            self._constructors.append(getattr(cls.__init__, "__code__", None))
            return ["learner", cls.__bases__, _unnamed(vars(cls))]
        return ["class", cls.__qualname__, type(cls), cls.__bases__, vars(cls)]

    def _function_parts(self, function: types.FunctionType) -> list[object]:
        code, home = function.__code__, str(function.__globals__.get("__name__"))
        last = code.co_varnames[: code.co_argcount][::-1]
        defaults = dict(zip(last, reversed(function.__defaults__ or ())))
        defaults |= function.__kwdefaults__ or {}
        defaults = _unnamed(defaults) if code in self._constructors else defaults
        parts = ["function", code, function.__closure__, defaults, _unnamed(vars(function))]
        self.modules.add(home)
        return [*parts, _release_of(home) or list(self._read_by(code, function.__globals__))]

    def _read_by(self, code: types.CodeType, namespace: dict[str, object]) -> Iterator[object]:
        """The globals that code reads, and what it imports. Of `module.name`, only that member."""
        if _INDIRECT_NAMES & {*code.co_names} or {"sys", "modules"} <= {*code.co_names}:
            raise ValueError(f"{code.co_name} looks up code by its name")
        steps = _steps(code)
        for at, step in enumerate(steps):
            if step.opname in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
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
                    continue
                yield [getattr(module, x, "<undefined>") for x in members or ()] or module
            elif isinstance(step.argval, types.CodeType):
                yield from self._read_by(step.argval, namespace)


def _unnamed(members: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in members.items() if key != "name"}


def _cells(array: np.ndarray) -> object:
    if array.dtype.hasobject:
        return array.tolist()
    return hashlib.sha256(array.ravel().view(np.uint8).data).hexdigest()


def _steps(code: types.CodeType) -> list[dis.Instruction]:
    return [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]


def _code_parts(code: types.CodeType, names_a_learner: bool) -> list[object]:
    """The steps with the constants that they use. No step uses a function's docstring."""
    signature = code.co_argcount, code.co_kwonlyargcount, code.co_varnames, code.co_exceptiontable
    parts: list[object] = ["code", *signature]
    for step in _steps(code):
        if step.opname == "STORE_NAME" and step.argval in _BOOKKEEPING:
            del parts[-2:]  # in a class's body, with the step that loaded it
        elif names_a_learner and (step.opname, step.argval) == ("STORE_ATTR", "name"):
            del parts[-4:]  # self.name = "mine"
        elif step.opcode in dis.hasconst:
            constant = code.co_consts[step.arg or 0]
            if names_a_learner and isinstance(constant, tuple) and constant[-1:] == ("name",):
                del parts[-2:]  # super().__init__(name="mine")
            parts += step.opname, constant
        else:
            parts += step.opname, step.argrepr or step.arg
    return parts


def _object_parts(thing: object) -> list[object]:
    """Any other object counts as the recipe by which `copy` would build it again."""
    kind = type(thing)
    try:
        recipe = copyreg.dispatch_table.get(kind, lambda x: x.__reduce_ex__(4))(thing)
    except TypeError:  # a stream, a lock or a connection
        return [kind]
    # From its fourth place on, a recipe has iterators over a container's items.
    parts = [kind, *(list(x) if isinstance(x, Iterator) else x for x in recipe)]
    # A user's own recipe may leave something out.
    return parts if _release_of(kind.__module__) else [*parts, attributes_of(thing)]


def _is_users(thing: object) -> bool:
    """Whether this is a function that no library defined."""
    is_function = isinstance(thing, types.FunctionType)
    return is_function and not _release_of(thing.__globals__.get("__name__"))  # type: ignore[attr-defined]


def _name_in_library(thing: object) -> str:
    """The module, its version and the name, if a library offers this very thing."""
    for home in (getattr(thing, "__module__", None), type(thing).__module__):
        if (release := _release_of(home)) and home in sys.modules and not _is_users(thing):
            for name, member in list(vars(sys.modules[home]).items()):
                if member is thing and name != "_":  # the prompt's last result
                    return f"{home} {release} {name}"
    return ""


def _release_of(module_name: object) -> str:
    """The library of a loaded module, with its version. Empty if the module is a user's own."""
    name = str(module_name).partition(".")[0]
    members = getattr(sys.modules.get(name), "__dict__", {})
    place = members.get("__file__") or next(iter(members.get("__path__", ())), "")
    is_installed = "site-packages" in place or "dist-packages" in place or name == "satsuma"
    is_standard = name in sys.stdlib_module_names and (
        not place or place.startswith(os.path.dirname(os.__file__))
    )
    is_library = (is_installed or is_standard) and name != "__main__"
    return f"{name} {members.get('__version__')}" if is_library else ""


@cache
def _own_source() -> str:
    """It stands for Satsuma's version, which an edited copy would keep."""
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()
