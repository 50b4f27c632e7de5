"""Features from a column of text: which of the commonest words each row has."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count, repeat

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Computed, Discrete, StoredDerivation, Table, Texts, Variable
from satsuma.errors import at_least
from satsuma.feature.step import FromOneColumn
from satsuma.tags import register

# Persian and the scripts of India write these invisible joiners inside words.
_JOINERS = "\u200c\u200d"
# Marks that only choose how an emoji is drawn.
_EMOJI_STYLES = "\ufe0e\ufe0f"
# Shares of the weight that agree in so many decimals differ only by rounding, and so tie.
_DECIMALS = 12
# The words of so many texts are held as Python strings at one time.
_TEXTS_AT_ONCE = 2000


class _Separators(dict[int, int]):
    """For `str.translate`: makes a space of every character that is no part of a word.

    The `\\w` of regular expressions would not do: it cuts a Hindi word at each vowel sign.
    """

    def __missing__(self, code: int) -> int:
        character = chr(code)
        is_letter_mark_or_digit = unicodedata.category(character)[0] in "LMN"
        is_in_word = is_letter_mark_or_digit or character in _JOINERS
        self[code] = code if is_in_word and character not in _EMOJI_STYLES else ord(" ")
        return self[code]


def _occurrences(texts: Sequence[str]) -> tuple[list[str], Array, Array]:
    """The distinct words; and for each word that a text has, the word's and the text's position."""
    separators = _Separators()
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    word_numbers = [np.empty(0, np.int32)]
    sizes: list[int] = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        normalized = map(
            unicodedata.normalize, repeat("NFKC"), texts[start : start + _TEXTS_AT_ONCE]
        )
        spaced = map(str.translate, map(str.casefold, normalized), repeat(separators))
        words_by_text = list(map(set, map(str.split, spaced)))
        sizes += map(len, words_by_text)
        found = map(numbers.__getitem__, chain.from_iterable(words_by_text))
        word_numbers.append(np.fromiter(found, np.int32))
    text_numbers = np.arange(len(texts), dtype=np.int32).repeat(sizes)
    return list(numbers), np.concatenate(word_numbers), text_numbers


def _text_of_each_row(texts: Texts) -> list[str]:
    rows: list[str] = np.array([*texts.distinct, ""], dtype=object)[texts.positions].tolist()
    return rows


@register("has-words")
@attrs.frozen
class HasWords(StoredDerivation):
    """For each of the `words`, 1 if a text has it, and else 0."""

    source: Variable
    words: tuple[str, ...]

    def compute_stored(self, stored: Array) -> Computed:
        texts = Texts.of(self.source, stored)
        found, word_numbers, rows = _occurrences(_text_of_each_row(texts))
        places = dict(zip(self.words, count()))
        columns = np.array([places.get(word, -1) for word in found], dtype=np.int32)[word_numbers]
        is_listed = columns >= 0
        block = np.zeros((len(self.words), len(stored)), dtype=np.int8)
        block[columns[is_listed], rows[is_listed]] = 1
        block[:, texts.positions < 0] = Discrete.unknown
        return Computed(block)


@attrs.frozen(repr=False)
class Words(FromOneColumn):
    """Adds a 0/1 feature for each of the `most` words that the most training rows have.

    A word is a run of letters and digits, in any case. The column itself stays as a meta.

    >>> from satsuma import Domain, String
    >>> notes = Table(Domain([], None, [String("note")]), [["Good tea."], ["Cold, bad TEA"]])
    >>> [feature.name for feature in Words("note", most=2)(notes).domain.features]
    ['note: tea', 'note: bad']
    """

    most: int = attrs.field(default=1000, validator=at_least(1))

    def _features_from(self, source: Variable, texts: Texts, data: Table) -> list[Variable]:
        words, word_numbers, text_numbers = _occurrences(texts.distinct)
        is_known = texts.positions >= 0
        text_weights = np.bincount(texts.positions[is_known], data.weights[is_known])
        word_weights = np.bincount(word_numbers, text_weights[text_numbers])
        shares = np.round(word_weights / data.weights.sum(), _DECIMALS)
        # Among equals the alphabet decides, so that the order of the rows does not.
        ranked = sorted(zip((-shares).tolist(), words))
        has_words = HasWords(source, tuple(word for _, word in ranked[: self.most]))
        return [
            Discrete(f"{source.name}: {word}", ("0", "1"), derivation=has_words.output(at))
            for at, word in enumerate(has_words.words)
        ]
