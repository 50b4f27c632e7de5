"""Whether a column that went through `with_column` is still the raw column of its name.

A model cannot repeat such an edit. So if its training column was mostly replaced, as by its
logarithm, it must not take the raw column; and if a few cells were corrected, it must.
"""

from collections.abc import Iterable

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data.domain import Domain
from satsuma.data.variable import Continuous, Discrete, Edit, Variable
from satsuma.errors import DataError

# A column is replaced if more than this share of its numbers changed.
_MOSTLY = 0.5
# An edit that replaced most numbers in training may change fewer in the rows to predict, or none
# in a single row. So it is surely a mere correction only if it changed at most this share, and
# kept this many. Anything between is "unclear": no model refuses it, or insists on it.
_FEW = 0.25
_ENOUGH_KEPT = 5


def _numbers(variable: Variable, stored: Array) -> Array:
    """A column's numbers, also if a reader took them for labels; NaN where it has none."""
    if isinstance(variable, Continuous):
        return stored
    if isinstance(variable, Discrete) and variable._as_numbers is not None:
        return variable._as_numbers.take(stored)
    return np.full(len(stored), np.nan)


def _edit(before: Array, after: Array) -> Edit:
    # Filling or blanking a cell replaces no number. Zeros tell nothing, because a change of units,
    # a root and log1p all keep them.
    is_known = ~np.isnan(before) & ~np.isnan(after)
    stays_zero = (before == 0) & (after == 0)
    is_compared = is_known & ~stays_zero
    compared = np.count_nonzero(is_compared)
    changed = np.count_nonzero(is_compared & (before != after))
    kept = compared - changed
    if changed > _MOSTLY * compared:
        return "replaced"
    if changed <= _FEW * compared and kept >= _ENOUGH_KEPT:
        return "raw"
    return "unclear"


def _edit_so_far(column: Variable) -> Edit:
    """A step such as `Impute` keeps the name, and with it what was done to the column before."""
    for earlier in column._lineage():
        if earlier.name == column.name and isinstance(earlier, Continuous) and earlier._is_edited:
            return earlier._edit
    return "raw"


def edited(old: Variable, before: Array, new: Variable, after: Array) -> Variable:
    """The new variable, marked with what `with_column` did to the old one's stored column."""
    if not isinstance(new, Continuous) or new.derivation:
        return new
    edits = {_edit_so_far(old), _edit(_numbers(old, before), after)}
    for edit in ("replaced", "unclear"):  # of this edit and the earlier ones, the larger counts
        if edit in edits:
            return attrs.evolve(new, edit=edit)
    return unedited(new)


def unedited(variable: Variable) -> Variable:
    """The variable for raw values of this name."""
    if isinstance(variable, Continuous) and variable._is_edited:
        return attrs.evolve(variable, edit="raw")
    return variable


def refuse_raw_for_replaced(source: Domain, needed: Iterable[Variable]) -> None:
    """Refuse a raw column of `source` in the place of one that `with_column` replaced."""
    for variable in needed:
        if not (isinstance(variable, Continuous) and variable._edit == "replaced"):
            continue
        # The column may be gone, and have left features that were derived from it.
        behind_features = (raw for raw in source._raw_features if raw.name == variable.name)
        given = source.find(variable.name) or next(behind_features, None)
        if given is not None and _edit_so_far(given) == "raw":
            name = variable.name
            raise DataError(
                f"In training, with_column replaced most numbers of {name!r}, but these rows have "
                f"the raw column, and the change could not be repeated. Train with derive, as in "
                f"data.derive('log {name}', 'log(`{name}`)').drop({name!r}), which the model "
                "computes by itself; or give the column a new name in training; or apply the "
                "same with_column to the new rows."
            )
