"""Turns whatever a classifier is called with into a table."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, Final, TypeAlias

import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data.building import check_not_positions, store
from satsuma.data.cells import Cells
from satsuma.data.domain import Domain
from satsuma.data.edits import unedited
from satsuma.data.instance import Instance
from satsuma.data.matching import UNLISTED, WORDS, causes_of, position_of, spellings_of
from satsuma.data.predicting import Unseen
from satsuma.data.rows import Rows
from satsuma.data.table import Table, is_frame
from satsuma.data.value import Value, is_unknown
from satsuma.data.variable import Continuous, Discrete, String, Variable
from satsuma.errors import DataError, listing
from satsuma.hints import HINTS
from satsuma.labels import Matcher, is_number, label_of, name_key

#: A table, whether it was given as a single row, and any labels that had to be left unknown.
Input: TypeAlias = tuple[Table, bool, Unseen | None]

_LISTS = (list, tuple, np.ndarray)
_ROWS = (*_LISTS, dict, Instance)
#: Stands for a label that its variable does not list, and equals no number and no text.
_NOT_LISTED: Final = object()


def as_table(given: Any, domain: Domain | None, training_domain: Domain | None) -> Input:
    """What a classifier with these domains was called with, as a table."""
    if isinstance(given, Instance):
        return Table._of(given.domain, given._rows), True, None
    if isinstance(given, _LISTS) and not (len(given) and isinstance(given[0], _ROWS)):
        return _from_list(given, training_domain)
    if isinstance(given, Mapping):
        return _from_dict(given, domain)
    if isinstance(given, Table):
        return given, False, None
    if hasattr(given, "to_dict") and getattr(given, "ndim", None) == 1:  # a pandas Series
        with_nones = given.astype(object).where(given.notna(), None)
        return _from_dict(with_nones.to_dict(), domain)
    if is_frame(given) and domain:  # the model knows the roles, so none is guessed
        return Table(given, metas=True), False, None
    if is_frame(given):
        return Table(given, target=False), False, None
    raise TypeError(
        "A classifier takes a row, a list of values, a dict, a Table or a frame, but not this "
        f"{type(given).__name__}. {HINTS['model(X)']}"
    )


def _position(variable: Discrete, item: object) -> object:
    """A label in stored form, or `_NOT_LISTED`."""
    if isinstance(item, Value):
        item = item.native()
    if is_unknown(item):
        return int(store(variable, item))
    at = position_of(variable, item)
    if at >= 0 or item in WORDS:
        return at
    if not isinstance(item, str) and variable.values and not any(map(is_number, variable.values)):
        raise DataError(
            f"{variable.name!r} takes a label, not {item}. Give one of {listing(variable.values)}."
        )
    return _NOT_LISTED


def _storing(variable: Variable) -> Callable[[Any], object]:
    """The function that gives an item's stored form."""
    if isinstance(variable, Discrete):
        return lru_cache(typed=True)(partial(_position, variable))
    return partial(store, variable)


class _RowReader:
    """Makes a table of one row from an item for each of some variables.

    All that does not depend on the items is worked out here, because a model may get many rows.
    """

    def __init__(self, variables: Sequence[Variable], keys: Sequence[object] = ()) -> None:
        #: In the order of the items. They are raw, whatever was done to them in training.
        self.variables = list(map(unedited, variables))
        #: For a dict, the key of each item.
        self.keys = keys
        texts = [variable for variable in self.variables if isinstance(variable, String)]
        others = [variable for variable in self.variables if not isinstance(variable, String)]
        self._domain = Domain(others, None, texts)
        self._item_type = object if texts else float
        self._stores = list(map(_storing, self.variables))
        unknowns = [np.array([variable.unknown]) for variable in self.variables]
        self._blank = Cells.from_columns(self.variables, unknowns, 1)
        places = {variable.name: at for at, variable in enumerate(self.variables)}
        self._items_by_block = [
            np.array([[places[name]] for name in names]) for names in self._blank.names
        ]

    def __call__(self, items: Sequence[object] | Array) -> Input:
        stored = list(map(operator.call, self._stores, items))
        unseen = None
        if _NOT_LISTED in stored:
            new = [at for at, cell in enumerate(stored) if cell is _NOT_LISTED]
            unseen = Unseen((self.variables[at].name, label_of(items[at])) for at in new)
            for at in new:
                stored[at] = Discrete.unknown
        row = np.array(stored, dtype=self._item_type)
        blocks = [
            read_only(row[places].astype(block.dtype))
            for places, block in zip(self._items_by_block, self._blank.blocks)
        ]
        cells = Cells(self._blank.names, blocks, 1, self._blank.places)
        for name, label in unseen or ():
            cells = cells.with_column(causes_of(name), np.full(1, UNLISTED, np.int8))
            cells = cells.with_column(spellings_of(name), np.array([label], dtype=object))
        return Table._of(self._domain, Rows(cells)), True, unseen


def _list_reader(domain: Domain) -> _RowReader:
    # A list holds raw values, which is clear only where preprocessing kept every name.
    raw = [root for x in domain.features for root in x.roots() if root.name == x.name]
    if len(raw) != len(domain.features):
        raise DataError(
            "This classifier was trained on derived features, so a list could be raw or "
            "derived. Pass a dict or a row of raw values, or train with PreprocessedLearner."
        )
    return _RowReader(raw)


def _from_list(items: Sequence[object] | Array, domain: Domain | None) -> Input:
    if domain is None:
        raise DataError(
            "This classifier cannot know which feature each item of a list is. Pass a dict, such "
            "as {'age': 31}, or give the classifier its training table's domain, as domain=."
        )
    reader = domain._remember("list", _list_reader, domain)
    features = reader.variables
    if len(items) != len(features):
        for_metas = " To give metas too, pass a dict." if domain.metas else ""
        raise DataError(
            f"The row has the wrong length: {len(items)} values for the {len(features)} "
            f"features {listing([feature.name for feature in features])}. Leave out the class; "
            f"use None for unknown.{for_metas}"
        )
    if isinstance(items, np.ndarray) and items.dtype.kind in "iuf":
        check_not_positions(features, items[None])
    return reader(items)


def _dict_reader(keys: Sequence[object], needed: Sequence[Variable]) -> _RowReader:
    """A reader for the keys that name the needed variables, in the variables' order."""
    names = Matcher(map(_name, keys), name_key)
    by_place: dict[int, Variable] = {}
    for variable in needed:
        place = names.find(variable.name)
        if place in by_place:  # it is needed as two kinds, and text converts to any
            by_place[place] = String(variable.name)
        elif place is not None:
            by_place[place] = variable
    return _RowReader(list(by_place.values()), [keys[place] for place in by_place])


def _from_dict(given: Mapping[object, object], domain: Domain | None) -> Input:
    keys = tuple(given)
    if domain is None:
        reader = _dict_reader(keys, ())
        reads_others = True
    else:
        reader = domain._remember(keys, _dict_reader, keys, domain._raw_features)
        # Other keys may hold metas or derived features, or show what was mistyped.
        is_short = len(reader.keys) < len(domain._raw_features)
        reads_others = len(reader.keys) < len(keys) and (is_short or bool(domain.metas))
    if reads_others:
        others = [key for key in keys if key not in reader.keys]
        guessed = [_guess(_name(key), given[key]) for key in others]
        reader = _RowReader([*reader.variables, *guessed], [*reader.keys, *others])
    return reader(list(map(given.__getitem__, reader.keys)))


def _name(key: object) -> str:
    return key.name if isinstance(key, Variable) else str(key)


def _guess(name: str, item: object) -> Variable:
    if isinstance(item, Value):
        item = item.native()
    if is_unknown(item) or isinstance(item, int | float | np.number):
        return Continuous(name)
    return Discrete(name, [label_of(item)])
