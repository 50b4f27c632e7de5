"""When two spellings are one name or one label, and how labels sort."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import repeat

import numpy as np

from satsuma.arrays import Array

#: Digits with a leading zero, as in a postcode.
CODE = r"0[0-9]+"
#: What programs and spreadsheets write for a number that is not known, in lower case.
NO_NUMBER = (
    *("na", "n/a", "nan", "null", "<na>", "#n/a", "#div/0!", "#value!"),
    *("#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"),
)

is_number = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,4})?").fullmatch
_is_code = re.compile(CODE).fullmatch
# Python prints larger floats with an exponent, because their last digits mean nothing.
_PRINTED_WITH_EXPONENT = 1e16
# Codes of up to this length differ by case on purpose, as the genotypes Aa and AA do.
_LONGEST_CODE = 2


def label_of(item: object) -> str:
    """The label that a Python value stands for: 1, 1.0 and "1" are all "1"."""
    if isinstance(item, float | np.floating):
        number = float(item)
        if number.is_integer() and abs(number) < _PRINTED_WITH_EXPONENT:
            return str(int(number))
    return str(item)


def name_key(name: str) -> str:
    """What is left of a name without its case, outer spaces and choice of Unicode forms."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def in_any_case(text: str) -> str:
    """A text in the form in which it is searched for words."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.replace("i\u0307", "i")  # Turkish İ folds to an i with a second dot


def label_key(label: str) -> object:
    """As `name_key`, also without a final period and single quotes; and a number is its size.

    A code such as 007 is not a number.
    """
    key = name_key(label).removesuffix(".").strip("'") or label
    return Decimal(key) if is_number(key) and not _is_code(key) else key


def spellings_to_merge(labels: Sequence[str], positions: Array) -> dict[str, str]:
    """For each label that differs from a commoner one only in case or a final period, that one.

    `positions` has each row's place among the labels, or -1.
    """
    # Where no label recurs, two spellings may well be two names.
    nothing_recurs = np.count_nonzero(positions >= 0) == len(labels)
    if nothing_recurs or all(map(_is_short_code, labels)):
        return {}
    keys = [name_key(label).removesuffix(".") for label in labels]
    if len(set(keys)) == len(keys):
        return {}
    variants = defaultdict(list)
    for at, key in enumerate(keys):
        if not is_number(labels[at]):  # 1E3 and 1e3 may be two codes
            variants[key].append(at)
    twins = [places for places in variants.values() if len(places) > 1]

    counts = np.bincount(positions[positions >= 0], minlength=len(labels))

    def preference(at: int) -> tuple[int, int, str]:
        # A tie goes to the shorter spelling and then to lower case, whatever the order of rows.
        return counts[at], -len(labels[at]), labels[at]

    merged = {}
    for places in twins:
        commonest = max(places, key=preference)
        merged.update({labels[at]: labels[commonest] for at in places if at != commonest})
    return merged


def _is_short_code(label: str) -> bool:
    return len(label) <= _LONGEST_CODE and not label.endswith(".")


def in_one_spelling(texts: Array) -> Array:
    """A column of texts, with None for unknown, in which spellings are merged as labels are."""
    cells = texts.tolist()
    labels = list(filter(None, dict.fromkeys(cells)))
    places = {label: at for at, label in enumerate(labels)}
    positions = np.fromiter(map(places.get, cells, repeat(-1)), np.intp, len(cells))
    merged = spellings_to_merge(labels, positions)
    if not merged:
        return texts
    return np.array(list(map(merged.get, cells, cells)), dtype=object)


def has_lost_its_zeros(text: str, code: str) -> bool:
    """Whether a spreadsheet would make this text of the code, as it makes 7 of 007."""
    if not _is_code(code) or _is_code(text) or not is_number(text):
        return False
    return Decimal(text) == Decimal(code)


def sort_labels(labels: Iterable[str]) -> list[str]:
    """Numbers by size, then words."""
    return sorted(labels, key=_place_in_order)


def _place_in_order(label: str) -> tuple[int, float, str]:
    if is_number(label):
        return 0, float(label), label
    return 1, 0.0, label


class Matcher:
    """Finds a word's position: by its exact spelling, or else by a key that only one word has."""

    def __init__(self, words: Iterable[str], key: Callable[[str], object]) -> None:
        self.exact = {word: at for at, word in enumerate(words)}
        self._key = key

    @cached_property
    def _by_key(self) -> dict[object, int | None]:
        """The position for each key; None if several words have it."""
        return _positions_by(self._key, self.exact)

    def find(self, word: str) -> int | None:
        """The position of `word`, or None."""
        if word in self.exact:
            return self.exact[word]
        return self._by_key.get(self._key(word))

    @cached_property
    def _by_size(self) -> dict[object, int | None]:
        """The position of each number or code of digits, by its size; None if several have it."""
        numbers = {word: at for word, at in self.exact.items() if is_number(word)}
        return _positions_by(Decimal, numbers)

    def find_label_or_code(self, word: str) -> int | None:
        """As `find`; and a number finds the one code, such as 007, whose zeros it has lost."""
        at = self.find(word)
        if at is None and is_number(word) and not _is_code(word):
            return self._by_size.get(Decimal(word))
        return at


def _positions_by(key: Callable[[str], object], words: dict[str, int]) -> dict[object, int | None]:
    positions: dict[object, int | None] = {}
    for word, at in words.items():
        found = key(word)
        positions[found] = None if found in positions else at
    return positions
