"""The reader's options as flags, and its remedies in their words."""

import argparse
import ast
import csv
import re
import shlex
from collections.abc import Iterable
from typing import Any

from satsuma.data import Table
from satsuma.errors import NotFound

_LISTS = ("types", "ignore", "metas", "unknown")
_WORDS = ("target", "header", "delimiter", "decimal", "encoding", "sheet", "weights", "groups")

_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_LITERAL = rf"{_TEXT}|\[(?:{_TEXT}|[, ])*\]|\{{(?:{_TEXT}|[,: ])*\}}|\d+|False"
_OPTIONS = "|".join([*_LISTS, *_WORDS, "n_jobs", "repeats"])
# The remedies that are no keyword with a value.
_IN_A_SHELL = {
    "n_jobs must": "--jobs must",
    "repeat needs": "--counts needs",
    "repeat would give": "--counts would give",
    "data.repeat(), or the command's --counts": "--counts in place of --weights",
    "Leave repeats at 1": "Leave out --repeats",
    ", or leave_one_out": "",
    "drop them with data.with_weights(None)": "leave out --weights",
    "drop the groups with data.with_groups(None)": "leave out --groups",
}
_PHRASES = "|".join(map(re.escape, _IN_A_SHELL))
# Quoted text is the user's own, and is matched only to be passed over.
_REMEDY = re.compile(rf"(?<![\w-])(?:({_OPTIONS})=({_LITERAL})|{_TEXT})|{_PHRASES}")


def add_flags(parser: argparse.ArgumentParser) -> None:
    """A flag for each option of `Table`."""
    add = parser.add_argument_group("reading the files").add_argument

    def add_list(flag: str, metavar: str, help: str) -> None:
        add(flag, nargs="+", action="extend", metavar=metavar, help=help)

    add("--target", metavar="COLUMN", help="the class (default: as flagged, or the last column)")
    add_list("--types", "COLUMN=TYPE", "discrete, continuous or string")
    add_list("--ignore", "COLUMN", "columns to leave out")
    add_list("--metas", "COLUMN", "columns to keep without learning from them")
    add_list("--unknown", "TEXT", "further ways of writing an unknown value")
    add("--header", type=int, metavar="LINE", help="the line that has the names, from 1")
    add("--no-header", dest="header", action="store_const", const=False, help="no line has names")
    add("--delimiter", metavar="CHARACTER", help=r"such as ';', or '\t' for a tab")
    add("--decimal", metavar="MARK", help="'.' or ','")
    add("--encoding", metavar="NAME", help="such as cp1250")
    add("--sheet", metavar="NAME", help="a sheet's name, or its position from 0")
    add("--weights", metavar="COLUMN", help="the rows' weights")
    add("--counts", metavar="COLUMN", help="how many times each row occurs")
    add("--groups", metavar="COLUMN", help="rows with the same value stay in one fold")


def split_commas(words: Iterable[str]) -> list[str]:
    """`a,b` is two words, unless it stands in double quotes."""
    return [part for parts in csv.reader(words) for part in parts if part]


def read(source: str, given: argparse.Namespace) -> Table:
    """The table, read as the flags say."""
    options: dict[str, Any] = {name: getattr(given, name) for name in _WORDS}
    options |= {name: split_commas(getattr(given, name) or ()) for name in _LISTS}
    for word in given.unknown or ():
        if re.fullmatch(r"-?\d+,\d+", word):
            raise ValueError(
                f"--unknown {word} may be one number or two. Write two with a space between "
                f"them, or one as '\"{word}\"'."
            )
    for word in options["types"]:
        if "=" not in word:
            raise ValueError(f"--types takes COLUMN=TYPE, such as age=discrete, not {word!r}.")
    options["types"] = dict(word.rsplit("=", 1) for word in options["types"])
    if given.delimiter in (r"\t", "tab"):
        options["delimiter"] = "\t"
    if given.counts:
        if given.weights:
            raise ValueError("Give --counts or --weights, not both.")
        options["weights"] = given.counts
    options = {name: x for name, x in options.items() if x not in (None, [], {})}
    try:
        table = Table(source, **options)
    except NotFound as error:
        if not (f"sheet {given.sheet!r}" in str(error) and given.sheet.isdecimal()):
            raise
        options["sheet"] = int(given.sheet)
        table = Table(source, **options)
    return table.repeat() if given.counts else table


def with_flags(message: str) -> str:
    """The message, with each remedy such as `ignore=['id']` as it is typed in a shell."""

    def typed(found: re.Match[str]) -> str:
        if found[1]:
            return _flag(found[1].removeprefix("n_"), ast.literal_eval(found[2]))
        return _IN_A_SHELL.get(found[0], found[0])

    return _REMEDY.sub(typed, message)


def _flag(option: str, value: object) -> str:
    if value is False:
        return f"--no-{option}"
    if isinstance(value, dict):
        value = [f"{name}={kind}" for name, kind in value.items()]
    if isinstance(value, list):
        return f"--{option} {shlex.join(map(_list_item, value))}"
    return f"--{option} " + shlex.quote(str(value).replace("\t", r"\t"))


def _list_item(word: str) -> str:
    """In double quotes if it would be split, or taken for a flag."""
    if re.search(r'[,"]|^-(?!\d*$)', word):
        return '"' + word.replace('"', '""') + '"'
    return word
