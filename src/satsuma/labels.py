"""When two spellings are one name or one label, and how labels sort."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal

import numpy as np

CODE = r"0[0-9]+"
#: What programs and spreadsheets write for a number that is not known, in lower case.
NO_NUMBER = (
    *("na", "n/a", "nan", "null", "<na>", "#n/a", "#div/0!", "#value!"),
    *("#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!"),
)

is_number = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,4})?").fullmatch
_is_code = re.compile(CODE).fullmatch


def label_of(item: object) -> str:
    """The label that a Python value stands for: 1, 1.0 and "1" are all "1"."""
    if (
        isinstance(item, float | np.floating)
        and float(item).is_integer()
        and abs(float(item)) < 1e16
    ):
        return str(int(item))
    return str(item)


def name_key(name: str) -> str:
    """What is left of a name without its case, outer spaces and choice of Unicode forms."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def label_key(label: str) -> object:
    """As `name_key`, also without a final period and single quotes; and a number is its size.

    A code such as 007 is not a number.
    """
    key = name_key(label).removesuffix(".").strip("'") or label
    return Decimal(key) if is_number(key) and not _is_code(key) else key


def sort_labels(labels: Iterable[str]) -> list[str]:
    """Numbers by size, then words."""
    return sorted(labels, key=lambda x: (0, float(x), x) if is_number(x) else (1, 0.0, x))


class Matcher:
    """Finds a word's position: by its exact spelling, or else by a key that only one word has."""

    def __init__(self, words: Iterable[str], key: Callable[[str], object]) -> None:
        self.exact = {word: at for at, word in enumerate(words)}
        self._key = key
        self._loose: dict[object, int | None] | None = None

    def find(self, word: str) -> int | None:
        """The position of `word`, or None."""
        if word in self.exact:
            return self.exact[word]
        if self._loose is None:
            loose: dict[object, int | None] = {}
            for known, at in self.exact.items():
                key = self._key(known)
                loose[key] = None if key in loose else at
            self._loose = loose
        return self._loose.get(self._key(word))
