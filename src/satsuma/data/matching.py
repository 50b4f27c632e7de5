"""Reads one table's column as another's variable: by label, and as its file spelled it."""

import re
from typing import Final

import numpy as np

from satsuma.arrays import Array
from satsuma.data.building import store
from satsuma.data.cells import note_on
from satsuma.data.rows import Rows
from satsuma.data.variable import Continuous, Discrete, String, Variable
from satsuma.errors import DataError, listing
from satsuma.labels import CODE, is_number, label_key, label_of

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
    """The note with the texts that a reader took for a column's numbers."""
    return String(note_on(name, "spellings"))


def distinct_values(variable: Variable, stored: Array) -> tuple[list[float | str], Array]:
    """The labels, numbers or texts that occur, and each row's position in them (-1: unknown)."""
    if stored.dtype == object:
        texts = stored.tolist()
        places = {text: at for at, text in enumerate(dict.fromkeys(filter(None, texts)))}
        return list(places), np.array([places.get(text, -1) for text in texts], dtype=np.intp)
    known = stored >= 0 if isinstance(variable, Discrete) else ~np.isnan(stored)
    inverse = np.full(len(stored), -1)
    distinct, inverse[known] = np.unique(stored[known], return_inverse=True)
    if isinstance(variable, Discrete):
        return [variable.values[at] for at in distinct.tolist()], inverse
    return distinct.tolist(), inverse


def as_written(rows: Rows, source: Variable) -> tuple[list[float | str], Array]:
    """`distinct_values`, with numbers as their file spelled them if that was kept."""
    spellings = spellings_of(source.name)
    source = spellings if spellings.name in rows.cells.places else source
    return distinct_values(source, rows.column(source))


def position_of(variable: Discrete, value: object) -> int:
    """The place of a value among the labels, or -1. NA is not the label Na."""
    at = variable.find(value) if value != "NA" or value in variable.values else None
    return -1 if at is None else at


def as_numbers_or_texts(rows: Rows, source: Variable, variable: Variable) -> Array:
    """The source's column, for a variable that is not discrete."""
    if isinstance(source, Continuous) and isinstance(variable, Continuous):
        return rows.column(source)
    values, inverse = as_written(rows, source)
    stored = [*(store(variable, value) for value in values), variable.unknown]
    column: Array = np.array(stored, variable._storage)[inverse]
    return column


def as_labels(
    rows: Rows, source: Variable, variable: Discrete, every_label: bool
) -> tuple[Array, Array]:
    """The source's column as positions in the variable's labels, and its `causes_of`."""
    values, inverse = as_written(rows, source)
    positions = [position_of(variable, value) for value in values]
    if values and isinstance(values[0], float):
        _check_spelling(source, variable, values, -1 in positions)
    is_telling = np.array([*(value not in WORDS for value in values), False])
    # Variables that share a label use one coding, whichever rows happen to be here.
    is_mixed_up = (
        variable.values
        and max(positions, default=0) < 0
        and is_telling[inverse].sum() >= _SUSPICIOUS_CELLS
        and all(variable.find(label) is None for label in getattr(source, "values", ()))
    )
    if is_mixed_up or (every_label and -1 in positions):
        raise DataError(
            f"No value of column {source.name!r} can be matched: it holds "
            f"{listing([label_of(value) for value in values])}, and "
            f"{listing(variable.values)} were expected. Recode the column."
        )
    # A word such as NA is a label where the variable lists it, and else unknown.
    causes = np.array([*(WORDS.get(str(value), UNLISTED) for value in values), -1])[inverse]
    causes = np.where(inverse < 0, rows.column(causes_of(source.name)), causes)
    by_cause = np.array([-1, *(position_of(variable, word) for word in WORDS), -1])[causes]
    column = np.array([*positions, -1])[inverse]
    column = np.where(column < 0, by_cause, column).astype(variable._storage)
    return column, np.where(column < 0, causes, -1).astype(np.int8)


def _check_spelling(
    source: Variable, variable: Discrete, values: list[float | str], unmatched: bool
) -> None:
    """Refuse labels that are lost when they are read as numbers, as 1.1 and 1.10, 007 or 1,5."""
    numbers = [label_key(label) for label in variable.values if is_number(label)]
    with_commas = any("," in x and is_number(x.replace(",", ".")) for x in variable.values)
    codes = {float(label) for label in variable.values if re.fullmatch(CODE, label)}
    if len(set(numbers)) < len(numbers) or codes & {*values} or (unmatched and with_commas):
        raise DataError(
            f"Column {source.name!r} was read as numbers, which lost the spelling of "
            f"{listing(variable.values)}. Pass types={{{source.name!r}: 'discrete'}}."
        )
