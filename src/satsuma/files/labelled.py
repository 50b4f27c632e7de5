"""A column of text as its distinct labels, cleaned, and each row's position among them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, DTypeLike

from satsuma.arrays import Array
from satsuma.files.header import FORMULA, tidy, unescape
from satsuma.files.source import Arrow, RawColumn, text_array, to_numpy

_FULL_WIDTH_NUMBER = re.compile("^－?[０-９．，]*[０-９]$|[０-９]+")


def _narrow(text: str) -> str:
    return _FULL_WIDTH_NUMBER.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)


@attrs.frozen(eq=False)
class Labelled:
    """`labels` is an Arrow array, and `rows` has -1 for unknown."""

    labels: Arrow
    rows: Array

    @classmethod
    def of(cls, column: RawColumn, unknown: list[str]) -> Labelled:
        """The labels of a text column, without the blank ones and those that mean unknown."""
        encoded = pc.dictionary_encode(column.cells)
        chunks = getattr(encoded, "chunks", [encoded])
        labels = chunks[-1].dictionary if chunks else text_array([])
        rows = to_numpy(pa.chunked_array([chunk.indices for chunk in chunks], pa.int32()), -1)
        found = cls(labels, rows)
        if column.spelling != "exact":
            labels, unknown = pc.utf8_trim_whitespace(labels), ["", "?", *unknown]
        if column.is_typed and pc.all(pc.string_is_ascii(labels)).as_py() is False:
            texts = map(tidy, labels.to_pylist())
            keeps_digits = column.values or column.kind == "string"  # as a saved table needs
            labels = text_array(list(texts if keeps_digits else map(_narrow, texts)))
        labels = pc.if_else(pc.is_in(labels, text_array(unknown)), None, labels)
        if column.spelling == "percent":
            labels = text_array([x and unescape(x) for x in labels.to_pylist()])
        if column.spelling == "guarded" and pc.any(pc.starts_with(labels, "'")).as_py():
            labels = pc.replace_substring_regex(labels, f"^'({FORMULA})", r"\1")
        return found.relabelled(labels)

    def relabelled(self, labels: Arrow) -> Labelled:
        """The column with a new label, or a null, for each old one. Equal labels merge."""
        if labels.equals(self.labels):
            return self
        encoded = labels.dictionary_encode()
        return Labelled(
            encoded.dictionary, self.spread(to_numpy(encoded.indices, -1), -1, np.int32)
        )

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
