"""Reads one table's column as another's variable: by label, and as its file spelled it."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Final

import numpy as np

from satsuma.arrays import Array
from satsuma.data.building import store
from satsuma.data.cells import note_on
from satsuma.data.rows import Rows
from satsuma.data.variable import Continuous, Discrete, String, Variable
from satsuma.errors import DataError, listing
from satsuma.labels import is_number, label_of

#: An unknown cell had a label that its variable does not list.
UNLISTED: Final = 0
_MAYBE_LABELS = "NA", "Na", "na", "N/A", "N/a", "n/a", "NULL", "Null", "null", "NAN", "Nan"
#: An unknown cell was one of these words, which another table's variable may list as a label.
WORDS: Final = {word: at for at, word in enumerate(_MAYBE_LABELS, 1)}

# In fewer known cells than this, labels that are all new may be chance rather than a mix-up.
_SUSPICIOUS_CELLS = 5


def causes_of(name: str) -> Discrete:
    """The note that says why some cells of a column are unknown."""
    return Discrete(note_on(name, "causes"), ["unlisted", *WORDS])


def spellings_of(name: str) -> String:
    """The note with a column's cells as they were written, before they became numbers or merged."""
    return String(note_on(name, "spellings"))


def distinct_values(variable: Variable, stored: Array) -> tuple[list[float | str], Array]:
    """The labels, numbers or texts that occur, and each row's position in them (-1: unknown)."""
    if stored.dtype == object:
        texts = stored.tolist()
        places = {text: at for at, text in enumerate(dict.fromkeys(filter(None, texts)))}
        return list(places), np.array([places.get(text, -1) for text in texts], dtype=np.intp)
    is_known = stored >= 0 if isinstance(variable, Discrete) else ~np.isnan(stored)
    distinct, of_known = np.unique(stored[is_known], return_inverse=True)
    inverse = np.full(len(stored), -1)
    inverse[is_known] = of_known
    if isinstance(variable, Discrete):
        return [variable.values[at] for at in distinct.tolist()], inverse
    return distinct.tolist(), inverse


def _for_each_row(
    by_value: Sequence[object], inverse: Array, unknown: object, dtype: type | None = None
) -> Array:
    """An item for each row, from one for each distinct value. Position -1 gets `unknown`."""
    column: Array = np.array([*by_value, unknown], dtype)[inverse]
    return column


def as_written(rows: Rows, source: Variable) -> tuple[list[float | str], Array]:
    """`distinct_values`, with the cells as their file spelled them if that was kept."""
    spellings = spellings_of(source.name)
    if spellings.name in rows.cells.places:
        source = spellings
    return distinct_values(source, rows.column(source))


def position_of(variable: Discrete, value: object) -> int:
    """The place of a value among the labels, or -1. A code may have lost its leading zeros."""
    if value == "NA" and value not in variable.values:  # it is not the label Na
        return -1
    at = variable._matcher.find_label_or_code(label_of(value))
    return -1 if at is None else at


def as_numbers_or_texts(rows: Rows, source: Variable, variable: Variable) -> Array:
    """The source's column, for a variable that is not discrete."""
    if isinstance(source, Continuous) and isinstance(variable, Continuous):
        return rows.column(source)
    values, inverse = as_written(rows, source)
    stored = [store(variable, value) for value in values]
    return _for_each_row(stored, inverse, variable.unknown, variable._storage)


def as_labels(
    rows: Rows, source: Variable, variable: Discrete, every_label: bool
) -> tuple[Array, Array]:
    """The source's column as positions in the variable's labels, and its `causes_of`.

    With `every_label`, it is an error for any value to be unlisted.
    """
    values, inverse = as_written(rows, source)
    positions = [position_of(variable, value) for value in values]
    has_unmatched = -1 in positions
    if values and isinstance(values[0], float):
        _check_spelling(source, variable, values, has_unmatched)
    none_matches = all(position < 0 for position in positions)
    is_mixed_up = none_matches and _has_another_coding(source, variable, values, inverse)
    if is_mixed_up or (every_label and has_unmatched):
        raise DataError(
            f"No value of column {source.name!r} can be matched: it holds "
            f"{listing([label_of(value) for value in values])}, and "
            f"{listing(variable.values)} were expected. Recode the column."
        )

    # Why each cell would be unknown: by its own value, or by what the reader noted of it.
    own_causes = _for_each_row([WORDS.get(str(value), UNLISTED) for value in values], inverse, -1)
    causes = np.where(inverse < 0, rows.column(causes_of(source.name)), own_causes)
    # A word such as NA is a label where the variable lists it, and else unknown.
    position_by_cause = [-1, *(position_of(variable, word) for word in WORDS)]
    column = _for_each_row(positions, inverse, -1)
    column = np.where(column < 0, _for_each_row(position_by_cause, causes, -1), column)
    causes = np.where(column < 0, causes, -1)
    return column.astype(variable._storage), causes.astype(np.int8)


def _has_another_coding(
    source: Variable, variable: Discrete, values: list[float | str], inverse: Array
) -> bool:
    """For a column of which no value matches: whether that is more than chance."""
    is_telling = _for_each_row([value not in WORDS for value in values], inverse, False)
    if not variable.values or is_telling.sum() < _SUSPICIOUS_CELLS:
        return False
    # Variables that share a label use one coding, whichever rows happen to be here.
    source_labels = source.values if isinstance(source, Discrete) else ()
    return all(position_of(variable, label) < 0 for label in source_labels)


def _check_spelling(
    source: Variable, variable: Discrete, values: list[float | str], has_unmatched: bool
) -> None:
    """Refuse labels that are lost when they are read as numbers, as 1.1 and 1.10, or 1,5."""
    labels = variable.values
    sizes = Counter(Decimal(label) for label in labels if is_number(label))
    fits_two_labels = any(sizes[Decimal(label_of(value))] > 1 for value in values)
    has_commas = any("," in label and is_number(label.replace(",", ".")) for label in labels)
    if fits_two_labels or (has_unmatched and has_commas):
        raise DataError(
            f"Column {source.name!r} was read as numbers, which lost the spelling of "
            f"{listing(labels)}. Pass types={{{source.name!r}: 'discrete'}}."
        )
