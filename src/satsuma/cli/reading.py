"""The reader's options as flags."""

import argparse
import csv
import re
from collections.abc import Iterable
from typing import Any

from satsuma.data import Table
from satsuma.errors import NotFound

DATA_HELP = "a file's path, or a data set's name"
#: For a flag that takes several words, and may be given again.
LIST: dict[str, Any] = {"nargs": "+", "action": "extend"}

_LISTS = ("types", "ignore", "metas", "unknown")
_WORDS = ("target", "header", "delimiter", "decimal", "encoding", "sheet", "weights", "groups")
OPTIONS = (*_LISTS, *_WORDS)


def add_flags(parser: argparse.ArgumentParser) -> None:
    """A flag for each option of `Table`."""
    add = parser.add_argument_group("reading the files").add_argument
    add("--target", metavar="COLUMN", help="the class (default: as flagged, or the last column)")
    add("--types", metavar="COLUMN=TYPE", help="discrete, continuous or string", **LIST)
    add("--ignore", metavar="COLUMN", help="columns to leave out", **LIST)
    add("--metas", metavar="COLUMN", help="columns to keep without learning from them", **LIST)
    add("--unknown", metavar="TEXT", help="further ways of writing an unknown value", **LIST)
    add("--header", type=int, metavar="LINE", help="the line that has the names, from 1")
    add("--no-header", dest="header", action="store_const", const=False, help="no line has names")
    add("--delimiter", metavar="CHARACTER", help=r"such as ';', or '\t' for a tab")
    add("--decimal", metavar="MARK", help="'.' or ','")
    add("--encoding", metavar="NAME", help="such as cp1250")
    add("--sheet", metavar="NAME", help="a sheet's name, or its position from 0")
    add("--weights", metavar="COLUMN", help="the rows' weights")
    add("--counts", metavar="COLUMN", help="how many times each row occurs")
    add("--groups", metavar="COLUMN", help="rows with the same value stay in one fold")
    add("--no-groups", dest="groups", action="store_const", const=False, help="not even by an id")


def number_or_column(word: str) -> int | str:
    """The value of `--folds`."""
    return int(word) if word.removeprefix("-").isdecimal() else word


def split_commas(words: Iterable[str]) -> list[str]:
    """`a,b` is two words, unless it stands in double quotes."""
    return [part for parts in csv.reader(words) for part in parts if part]


def read(source: str, given: argparse.Namespace) -> Table:
    """The table, read as the flags say."""
    data = table(source, options(given))
    return data.repeat() if given.counts else data


def options(given: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as the keywords of `Table`."""
    _check_unknown(given.unknown or [])
    found = {name: getattr(given, name) for name in _WORDS}
    found |= {name: split_commas(getattr(given, name) or []) for name in _LISTS}
    found["types"] = _types(found["types"])
    if given.delimiter in (r"\t", "tab"):
        found["delimiter"] = "\t"
    if given.counts:
        if given.weights:
            raise ValueError("Give --counts or --weights, not both.")
        found["weights"] = given.counts
    return {name: value for name, value in found.items() if value not in (None, [], {})}


def _check_unknown(words: list[str]) -> None:
    for word in words:
        if re.fullmatch(r"-?\d+,\d+", word):
            raise ValueError(
                f"--unknown {word} may be one number or two. Write two with a space between "
                f"them, or one as '\"{word}\"'."
            )


def _types(words: list[str]) -> dict[str, str]:
    types = {}
    for word in words:
        if "=" not in word:
            raise ValueError(f"--types takes COLUMN=TYPE, such as age=discrete, not {word!r}.")
        name, kind = word.rsplit("=", 1)
        types[name] = kind
    return types


def table(source: str, keywords: dict[str, Any]) -> Table:
    """`Table(source, **keywords)`. In a shell, a sheet called 2 and the position 2 look alike."""
    try:
        return Table(source, **keywords)
    except NotFound as error:
        sheet = keywords.get("sheet", "")
        if not (sheet.isdecimal() and f"sheet {sheet!r}" in str(error)):
            raise
    by_position: dict[str, Any] = keywords | {"sheet": int(sheet)}
    return Table(source, **by_position)
