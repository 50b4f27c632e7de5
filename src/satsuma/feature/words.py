"""Features from a column of text: which of the commonest words each row has."""

import heapq
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import count, repeat

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Computed, Discrete, StoredDerivation, Table, Texts, Variable
from satsuma.errors import at_least
from satsuma.feature.step import FromOneColumn
from satsuma.labels import in_any_case
from satsuma.tags import register

_SPACE = ord(" ")
_APOSTROPHE = ord("'")
_CURLY_APOSTROPHE = 0x2019
# Persian and the scripts of India write these invisible joiners inside words.
_JOINERS = "\u200c\u200d"
# Marks that only choose how an emoji is drawn.
_EMOJI_STYLES = "\ufe0e\ufe0f"
# Shares of the weight that agree in so many decimals differ only by rounding, and so tie.
_DECIMALS = 12
# The words of so many texts are held as Python strings at one time.
_TEXTS_AT_ONCE = 2000


def _is_in_words(code: int) -> bool:
    """The `\\w` of regular expressions would not do: it cuts a Hindi word at each vowel sign."""
    character = chr(code)
    if character in _EMOJI_STYLES:
        return False
    is_letter_mark_or_digit = unicodedata.category(character)[0] in "LMN"
    return is_letter_mark_or_digit or character in _JOINERS


def _split(texts: Sequence[str]) -> tuple[list[str], Array]:
    """All words of all texts, in lower case, and for each the position of its text.

    The texts are joined, so that NumPy looks at their characters in one go.
    """
    folded = list(map(in_any_case, texts))
    joined = " ".join(["", *folded])  # with a space before each text
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), "<u4")
    spaced = _with_spaces_between_words(codes)
    words = spaced.tobytes().decode("utf-32-le").split()

    # A word belongs to the text in which the space before it lies.
    is_space = spaced == _SPACE
    spaces_before_words = np.flatnonzero(is_space[:-1] & ~is_space[1:])
    text_ends = np.cumsum(np.fromiter(map(len, folded), np.intp) + 1)
    words_by_text = np.diff(spaces_before_words.searchsorted(text_ends), prepend=0)
    return words, np.arange(len(texts)).repeat(words_by_text)


def _with_spaces_between_words(codes: Array) -> Array:
    """The characters' codes, with a space for each that is no part of a word."""
    counts = np.bincount(codes)
    separators = [code for code in np.flatnonzero(counts).tolist() if not _is_in_words(code)]
    replacements = np.arange(len(counts), dtype="<u4")
    replacements[separators] = _SPACE
    spaced: Array = replacements.take(codes)

    # As in Unicode's rules for words (UAX 29), an apostrophe inside a word is part of it.
    is_inside = (spaced[:-2] != _SPACE) & (spaced[2:] != _SPACE)
    is_apostrophe = (codes[1:-1] == _APOSTROPHE) | (codes[1:-1] == _CURLY_APOSTROPHE)
    spaced[1:-1][is_inside & is_apostrophe] = _APOSTROPHE
    return spaced


def _pieces(size: int) -> list[slice]:
    return [slice(start, start + _TEXTS_AT_ONCE) for start in range(0, size, _TEXTS_AT_ONCE)]


def _word_weights(texts: list[str], weights: Array) -> dict[str, float]:
    """For each word, the weight of the texts that have it."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)  # a new word gets the next
    totals = np.zeros(0)
    for piece in _pieces(len(texts)):
        words, text_numbers = _split(texts[piece])
        word_numbers = np.fromiter(map(numbers.__getitem__, words), np.intp)
        # A word counts once in a text. Each pair of a word and a text is packed into one number,
        # and sorting brings the repeats together, where they are dropped.
        pairs = np.sort(word_numbers * _TEXTS_AT_ONCE + text_numbers)
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        word_numbers, text_numbers = np.divmod(pairs, _TEXTS_AT_ONCE)
        totals = np.pad(totals, (0, len(numbers) - len(totals)))
        totals += np.bincount(word_numbers, weights[piece][text_numbers], len(numbers))
    return dict(zip(numbers, totals.tolist()))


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
        texts = Texts.of(self.source, stored).without_marks()
        by_row = _text_of_each_row(texts)
        places = dict(zip(self.words, count()))
        block = np.zeros((len(self.words), len(by_row)), dtype=np.int8)
        for piece in _pieces(len(by_row)):
            words, rows = _split(by_row[piece])
            columns = np.fromiter(map(places.get, words, repeat(-1)), np.intp)
            is_listed = columns >= 0
            block[columns[is_listed], piece.start + rows[is_listed]] = 1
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
        weights = _word_weights(_text_of_each_row(texts.without_marks()), data.weights)
        shares = np.round(np.array(list(weights.values())) / data.weights.sum(), _DECIMALS)
        # Among equals the alphabet decides, so that the order of the rows does not.
        commonest = heapq.nsmallest(self.most, zip((-shares).tolist(), weights))
        has_words = HasWords(source, tuple(word for _, word in commonest))
        return [
            Discrete(f"{source.name}: {word}", ("0", "1"), derivation=has_words.output(at))
            for at, word in enumerate(has_words.words)
        ]
