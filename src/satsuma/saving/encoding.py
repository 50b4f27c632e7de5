"""A model as JSON and a list of arrays, and back.

Text, finite numbers, None and lists are themselves in JSON. Anything else is a dict with one key,
which says what it is: {"tuple": [1, 2]}, {"float": "inf"}, {"array": 0} for the first array, or
{"object": 3} for the fourth object. An object is its class's tag and its fields.
"""

import math
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.contents import all_parts, parts_of
from satsuma.data import Discrete, Domain, Instance, LabelArray, String, Table
from satsuma.errors import DataError
from satsuma.protocol import TOLD_BY_TRAINING, Classifier
from satsuma.saving.migrations import migrated
from satsuma.statistics import Distribution
from satsuma.tags import TAGS, TYPES, is_built_in

_CONTAINERS = {"tuple": tuple, "dict": dict}
# By tag, the fields that a constructor loops over. `_listed` makes sure that they are lists.
_LISTS = {"discrete": ["values"], "domain": ["variables", "metas"]}


def _fields(thing: object) -> dict[str, object]:
    """What a file keeps of a registered object."""
    if isinstance(thing, Domain):
        # A meta's labels are left out, because they are often the training rows' names or ids.
        metas = [String(meta.name) if isinstance(meta, Discrete) else meta for meta in thing.metas]
        return {"variables": thing.features, "class_var": thing.class_var, "metas": metas}
    if isinstance(thing, Distribution):
        return {"variable": thing.variable, "probabilities": np.array(thing)}
    cls = type(thing)
    _, attributes = parts_of(thing)
    attributes.pop("_belongs_to_user", None)  # it holds for every model that is loaded
    if not (attrs.has(cls) and is_built_in(TAGS[cls])):
        return attributes
    thing.__getstate__()  # as for a pickle, a model finishes here what it computes on first use
    # A built-in attrs class is kept as its constructor's arguments, but for those with eq=False.
    arguments = {field.alias: getattr(thing, field.name) for field in attrs.fields(cls) if field.eq}
    told = {name: value for name, value in attributes.items() if name in TOLD_BY_TRAINING}
    return arguments | told


def _built(tag: str, fields: dict[str, object]) -> object:
    """Satsuma's own classes are built by their constructors. No code of a user's class is run."""
    if tag not in TYPES:
        raise DataError(
            f"it holds a {tag!r:.80}, which is not registered here. "
            "Import the module that defines it before loading."
        )
    cls = TYPES[tag]
    if is_built_in(tag):
        attributes = {name: fields.pop(name) for name in TOLD_BY_TRAINING if name in fields}
        thing = cls(**fields)
    else:
        attributes = fields
        thing = object.__new__(cls)
    for name, value in attributes.items():
        if name.startswith("__"):
            raise ValueError(f"{name} is not data")
        object.__setattr__(thing, name, value)
    if isinstance(thing, Classifier):
        object.__setattr__(thing, "_belongs_to_user", True)
    return thing


class Encoder:
    """Collects `objects`, each after those it refers to, and `arrays`. Each is written once."""

    def __init__(self) -> None:
        self.objects: list[dict[str, object]] = []
        self.arrays: list[Array] = []
        # By id, an object's number. The object is kept, so that its id is not given to another.
        self._seen: dict[int, tuple[int, object]] = {}

    def encode(self, value: object, path: str) -> object:
        """JSON for a value. `path` says where it is, for errors."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, LabelArray):
            value = np.asarray(value)
        if isinstance(value, float) and not math.isfinite(value):
            return {"float": repr(value)}
        if value is None or type(value) in (bool, int, float, str):
            return value
        if type(value) is list:
            return [self.encode(item, f"{path}[{at}]") for at, item in enumerate(value)]
        # A domain's discrete or continuous features are a tuple too.
        if isinstance(value, tuple) and type(value).__name__ in ("tuple", "Variables"):
            return {"tuple": self.encode(list(value), path)}
        if type(value) is dict:
            return {"dict": self.encode([list(pair) for pair in value.items()], path)}
        if type(value) is np.ndarray and value.dtype.kind in "biufU":
            self.arrays.append(value)
            return {"array": len(self.arrays) - 1}
        if type(value) is np.ndarray and value.ndim == 1:
            return {"labels": self.encode(value.tolist(), path)}
        if type(value) not in TAGS:
            raise TypeError(f"Cannot save {path}, a {type(value).__name__}. {_advice(value)}")
        if id(value) not in self._seen:
            fields = {name: self.encode(x, f"{path}.{name}") for name, x in _fields(value).items()}
            self._seen[id(value)] = len(self.objects), value
            self.objects.append({"type": TAGS[type(value)], "fields": fields})
        return {"object": self._seen[id(value)][0]}


def holds_estimator(thing: object) -> bool:
    """Whether an estimator is anywhere among a thing's attributes and items."""
    parts = all_parts(thing, is_leaf=lambda part: isinstance(part, type | ModuleType))
    return any(hasattr(type(part), "get_params") for part in parts)


def _advice(value: object) -> str:
    if isinstance(value, Table | Instance):
        return "A model file holds no rows. Keep arrays of what the model needs instead."
    return (
        "Only plain data and registered classes are saved. Mark a class of your own, or a "
        'subclass, with @satsuma.register("mylab.name"); or use pickle within one version.'
    )


def _listed(items: object) -> Sequence[object]:
    """Refuse to loop over anything but a list. Only a list's length is bounded by the file's."""
    if not isinstance(items, list | tuple):
        raise ValueError(f"a list is a {type(items).__name__}")
    return items


def decode(objects: list[dict[str, Any]], arrays: list[Array], version: int) -> object:
    """The model. Objects are built in order, each from earlier ones, and the model is the last."""
    built: list[object] = []
    unused = dict(enumerate(arrays))  # each is used once, so a small file cannot grow huge

    def value_of(item: object) -> object:
        if isinstance(item, list):
            return [value_of(part) for part in item]
        if not isinstance(item, dict):
            return item
        ((kind, content),) = item.items()
        if kind == "object":
            return built[content]
        if kind == "array":
            return unused.pop(content)
        if kind == "float":
            return float(content)
        parts = _listed(value_of(content))
        if kind == "labels":
            return np.fromiter(parts, object)
        return _CONTAINERS[kind](parts)

    for entry in objects:
        fields = {name: value_of(item) for name, item in entry["fields"].items()}
        for name in _LISTS.get(entry["type"], ()):
            _listed(fields[name])
        tag, content = migrated(entry["type"], fields, version)
        # Without a tag, an object of an older format has become a plain value.
        built.append(content if tag is None else _built(tag, content))
    return built[-1]
