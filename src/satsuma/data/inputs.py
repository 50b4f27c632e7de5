"""Turns whatever a classifier is called with into a table."""

import operator
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.data.building import check_not_positions, store
from satsuma.data.cells import Cells
from satsuma.data.conversion import Unseen
from satsuma.data.domain import Domain
from satsuma.data.instance import Instance
from satsuma.data.matching import UNLISTED, WORDS, causes_of, position_of
from satsuma.data.rows import Rows
from satsuma.data.table import Table, is_frame
from satsuma.data.value import Value, is_unknown
from satsuma.data.variable import Continuous, Discrete, Variable
from satsuma.errors import DataError, listing
from satsuma.hints import HINTS
from satsuma.labels import Matcher, is_number, label_of, name_key

_LISTS = (list, tuple, np.ndarray)
_ROWS = (*_LISTS, dict, Instance)


def as_table(
    given: Any, domain: Domain | None, training_domain: Domain | None
) -> tuple[Table, bool, Unseen | None]:
    """The table, whether `given` was a single row, and any labels that it had to leave unknown."""
    if isinstance(given, Instance):
        return Table._of(given.domain, given._rows), True, None
    if isinstance(given, _LISTS) and not (len(given) and isinstance(given[0], _ROWS)):
        return _from_list(given, training_domain)
    if isinstance(given, Mapping):
        return _from_dict(given, domain)
    if isinstance(given, Table):
        return given, False, None
    if hasattr(given, "to_dict") and getattr(given, "ndim", None) == 1:
        return _from_dict(given.astype(object).where(given.notna(), None).to_dict(), domain)
    if is_frame(given):
        return (Table(given, metas=True) if domain else Table(given, target=False)), False, None
    raise TypeError(
        f"A classifier takes a row, a list of values, a dict, a Table or a frame, but not this "
        f"{type(given).__name__}. {HINTS['model(X)']}"
    )


def _position(variable: Discrete, item: object) -> int | None:
    """A label in stored form, or None if the variable does not list it."""
    item = item.native() if isinstance(item, Value) else item
    if is_unknown(item):
        return int(store(variable, item))
    if (at := position_of(variable, item)) >= 0 or item in WORDS:
        return at
    if not isinstance(item, str) and variable.values and not any(map(is_number, variable.values)):
        raise DataError(
            f"{variable.name!r} takes a label, not {item}. Give one of {listing(variable.values)}."
        )
    return None


class _RowReader:
    """Makes a table of one row from an item for each of some variables."""

    def __init__(self, variables: Sequence[Variable], keys: Sequence[object] = ()) -> None:
        self.domain, self.keys = Domain(variables, None), keys
        self.stores = [
            lru_cache(typed=True)(partial(_position, v))
            if isinstance(v, Discrete)
            else partial(store, v)
            for v in variables
        ]
        self.blank = Cells.from_columns(variables, [np.array([v.unknown]) for v in variables], 1)
        places = {variable.name: at for at, variable in enumerate(variables)}
        self.lines = [np.array([[places[name]] for name in names]) for names in self.blank.names]

    def __call__(self, items: Sequence[object] | Array) -> tuple[Table, bool, Unseen | None]:
        stored, unseen = list(map(operator.call, self.stores, items)), None
        if None in stored:
            new = [at for at, position in enumerate(stored) if position is None]
            unseen = Unseen((self.domain[at].name, label_of(items[at])) for at in new)
            stored = [-1 if position is None else position for position in stored]
        row = np.array(stored, dtype=float)
        blocks = [
            read_only(row[at].astype(x.dtype)) for at, x in zip(self.lines, self.blank.blocks)
        ]
        cells = Cells(self.blank.names, blocks, 1, self.blank.places)
        for name, _ in unseen or ():
            cells = cells.with_column(causes_of(name), np.full(1, UNLISTED, np.int8))
        return Table._of(self.domain, Rows(cells)), True, unseen


def _list_reader(domain: Domain) -> _RowReader:
    # A list holds raw values, which is clear only where preprocessing kept every name.
    raw = [root for v in domain.features for root in v.roots() if root.name == v.name]
    if len(raw) != len(domain.features):
        raise DataError(
            "This classifier was trained on derived features, so a list could be raw or "
            "derived. Pass a dict or a row of raw values, or train with PreprocessedLearner."
        )
    return _RowReader(raw)


def _from_list(
    items: Sequence[object] | Array, domain: Domain | None
) -> tuple[Table, bool, Unseen | None]:
    if domain is None:
        raise DataError(
            "This classifier cannot know which feature each item of a list is. Pass a dict, such "
            "as {'age': 31}, or give the classifier its training table's domain, as domain=."
        )
    reader = domain._remember("list", lambda: _list_reader(domain))
    if len(items) != len(reader.domain):
        raise DataError(
            f"The row has the wrong length: {len(items)} values for the {len(reader.domain)} "
            f"features {listing([v.name for v in reader.domain])}. Leave out the class; use None "
            "for unknown."
        )
    if isinstance(items, np.ndarray) and items.dtype.kind in "iuf":
        check_not_positions(reader.domain.features, items[None])
    return reader(items)


def _dict_reader(keys: Sequence[object], domain: Domain | None) -> _RowReader:
    """A reader for the keys that name the domain's raw features, in the features' order."""
    names = Matcher(map(_name, keys), name_key)
    found = [(v, names.find(v.name)) for v in (domain._raw_features if domain else ())]
    named = {at: variable for variable, at in found if at is not None}
    return _RowReader(list(named.values()), [keys[at] for at in named])


def _from_dict(
    given: Mapping[object, object], domain: Domain | None
) -> tuple[Table, bool, Unseen | None]:
    keys = tuple(given)
    if domain is None:
        reader = _dict_reader(keys, None)
    else:
        reader = domain._remember(keys, lambda: _dict_reader(keys, domain))
    # Other keys may hold metas or derived features, or show what was mistyped.
    is_enough = domain is not None and len(reader.keys) == len(domain._raw_features)
    if not is_enough or (domain is not None and domain.metas and len(keys) > len(reader.keys)):
        others = [key for key in keys if key not in reader.keys]
        guessed = [_guess(_name(key), given[key]) for key in others]
        reader = _RowReader([*reader.domain, *guessed], [*reader.keys, *others])
    return reader(list(map(given.__getitem__, reader.keys)))


def _name(key: object) -> str:
    return key.name if isinstance(key, Variable) else str(key)


def _guess(name: str, item: object) -> Variable:
    item = item.native() if isinstance(item, Value) else item
    is_number = is_unknown(item) or isinstance(item, int | float | np.number)
    return Continuous(name) if is_number else Discrete(name, [label_of(item)])
