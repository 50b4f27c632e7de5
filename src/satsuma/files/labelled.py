"""A column of text as its distinct labels, cleaned, and each row's position among them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, DTypeLike

from satsuma.arrays import Array
from satsuma.files.header import FORMULA, tidy, unescape
from satsuma.files.source import Arrow, RawColumn, chunks_of, text_array, to_numpy

_FULL_WIDTH_NUMBER = re.compile("^－?[０-９．，]*[０-９]$|[０-９]+")


def _cleaned(labels: Arrow, column: RawColumn, unknown: list[str]) -> Arrow:
    """What each text of this column stands for: a label, or a null for unknown."""
    if column.spelling != "exact":
        labels = pc.utf8_trim_whitespace(labels)
        unknown = ["", "?", *unknown]
    if column.is_informal and not pc.all(pc.string_is_ascii(labels), min_count=0).as_py():
        texts = [tidy(text) for text in labels.to_pylist()]
        if not column.values and column.kind != "string":  # a saved table keeps its digits
            texts = [_with_plain_digits(text) for text in texts]
        labels = text_array(texts)
    labels = pc.if_else(pc.is_in(labels, text_array(unknown)), None, labels)
    if column.spelling == "percent":
        labels = text_array([text and unescape(text) for text in labels.to_pylist()])
    if column.spelling == "guarded" and pc.any(pc.starts_with(labels, "'")).as_py():
        labels = pc.replace_substring_regex(labels, f"^'({FORMULA})", r"\1")
    return labels


def _with_plain_digits(text: str) -> str:
    return _FULL_WIDTH_NUMBER.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


@attrs.frozen(eq=False)
class Labelled:
    """`labels` is an Arrow array, and `rows` has -1 for unknown."""

    labels: Arrow
    rows: Array

    @classmethod
    def of(cls, column: RawColumn, unknown: list[str]) -> Labelled:
        """The labels of a text column, without the blank ones and those that mean unknown."""
        chunks = chunks_of(pc.dictionary_encode(column.cells))
        # Arrow adds to one dictionary as it goes, so the last chunk has it all.
        labels = chunks[-1].dictionary if chunks else text_array([])
        rows = pa.chunked_array([chunk.indices for chunk in chunks], pa.int32())
        return cls(labels, to_numpy(rows, null=-1)).relabelled(_cleaned(labels, column, unknown))

    @classmethod
    def of_numbers(cls, numbers: Array, spell: Callable[[float], str]) -> Labelled:
        """A label for each different number. NaN is unknown."""
        is_known = ~np.isnan(numbers)
        distinct = np.unique(numbers[is_known])
        rows = np.where(is_known, np.searchsorted(distinct, numbers), -1)
        return cls(text_array([spell(number) for number in distinct]), rows)

    def relabelled(self, labels: Arrow) -> Labelled:
        """The column with a new label, or a null, for each old one. Equal labels merge."""
        if labels.equals(self.labels):
            return self
        encoded = labels.dictionary_encode()
        new_positions = to_numpy(encoded.indices, null=-1)
        return Labelled(encoded.dictionary, self.spread(new_positions, -1, np.int32))

    def without(self, dropped: Array) -> Labelled:
        """The column with the labels in a mask made unknown."""
        return self.relabelled(pc.if_else(pa.array(dropped, pa.bool_()), None, self.labels))

    def matching(self, pattern: str) -> Array:
        """A mask of the labels that the whole of a regular expression matches."""
        return to_numpy(pc.match_substring_regex(self.labels, f"^(?:{pattern})$"))

    def among(self, words: Iterable[str]) -> Array:
        """A mask of the labels that are one of these lower-case words, in any case."""
        return to_numpy(pc.is_in(pc.utf8_lower(self.labels), text_array(list(words))))

    def counts(self) -> Array:
        """The number of rows with each label."""
        return np.bincount(self.rows + 1, minlength=len(self.labels) + 1)[1:]

    def first(self, mask: Array) -> tuple[int, str]:
        """The first row with a label in the mask, and that label."""
        row = int(self.spread(mask, False, bool).argmax())
        return row, self.labels[int(self.rows[row])].as_py()

    def spread(self, values: ArrayLike, unknown: object, dtype: DTypeLike) -> Array:
        """A value for each row, from one for each label."""
        lookup = np.full(len(self.labels) + 1, unknown, dtype=dtype)
        lookup[:-1] = values
        column: Array = lookup[self.rows]
        return column
