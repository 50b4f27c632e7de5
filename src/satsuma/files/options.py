"""The options of `Table(path, ...)` and `Table(frame, ...)`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import attrs

from satsuma.errors import check_choice, check_number, did_you_mean, listing
from satsuma.labels import label_of

KINDS = ("discrete", "continuous", "string")
# A tab, or any printable ASCII character but the double quote.
_is_delimiter = re.compile("[\t -!#-~]").fullmatch


def _words(given: Any) -> list[str]:
    """One name or mark, or several, as a list of texts."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = [given]
    return [label_of(word) for word in given if word is not None]


def _words_or_all(given: Any) -> list[str] | Literal[True]:
    return True if given is True else _words(given)


@attrs.frozen(kw_only=True)
class Options:
    """What a user may say about a source. docs/files.md describes each."""

    target: str | bool | None = None
    types: Mapping[str, str | Sequence[object]] = attrs.field(factory=dict)
    weights: str | None = None
    groups: str | bool | None = None
    metas: list[str] | Literal[True] = attrs.field(default=(), converter=_words_or_all)
    ignore: list[str] = attrs.field(default=(), converter=_words)
    unknown: list[str] = attrs.field(default=(), converter=_words)
    decimal: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    header: int | None = None
    sheet: str | int | None = None

    @classmethod
    def of(cls, given: dict[str, Any]) -> Options:
        """Checked options."""
        known = attrs.fields_dict(cls)
        for name in given.keys() - known:
            hint = did_you_mean(name, known)
            raise TypeError(f"There is no option {name!r}.{hint} The options are {listing(known)}.")
        options = cls(**{name: value for name, value in given.items() if value is not None})
        _check_types(options.types)
        for name in ("weights", "groups"):
            if not isinstance(given.get(name), str | int | None):
                raise TypeError(f"{name} must name a column. For an array, use with_{name}.")
        if isinstance(options.weights, bool):
            raise TypeError("weights must name a column.")
        if options.groups is True:
            raise TypeError("groups must name a column, or be False for no groups.")
        check_choice("decimal mark", options.decimal or ".", (".", ","))
        if options.header is not None and options.header is not False:
            check_number("header, the line that has the names,", options.header, 1)
        if options.delimiter is not None:
            _check_delimiter(options.delimiter)
        if options.encoding:
            _check_encoding(options.encoding)
        return options


def _check_types(types: object) -> None:
    if not isinstance(types, Mapping):
        raise TypeError("types must be a dict, such as {'age': 'discrete'}.")
    for kind in types.values():
        if not isinstance(kind, list | tuple):
            check_choice("type", str(kind), KINDS)


def _check_delimiter(delimiter: object) -> None:
    if not isinstance(delimiter, str) or not _is_delimiter(delimiter):
        raise ValueError(f"The delimiter must be one character, such as ';', not {delimiter!r}.")


def _check_encoding(encoding: str) -> None:
    try:
        "a".encode(encoding)
    except LookupError:
        raise ValueError(f"There is no encoding {encoding!r}. Try 'utf-8' or 'cp1252'.") from None
