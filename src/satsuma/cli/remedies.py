"""The library's messages name remedies in Python. These are the same remedies in a shell."""

import ast
import re
import shlex

from satsuma.cli.reading import OPTIONS

# Patterns for a string as Python prints it, and for a list and a dict of such strings.
_TEXT = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_LIST = rf"\[(?:{_TEXT}|[, ])*\]"
_DICT = rf"\{{(?:{_TEXT}|[,: ])*\}}"
_KEYWORDS = "|".join([*OPTIONS, "n_jobs", "repeats"])

# The remedies that are neither a keyword nor a step.
_PHRASES = {
    "n_jobs must": "--jobs must",
    "repeat needs": "--counts needs",
    "repeat would give": "--counts would give",
    "data.repeat(), or the command's --counts": "--counts in place of --weights",
    "Leave repeats at 1": "Leave out --repeats",
    ", or leave_one_out": "",
    "drop them with data.with_weights(None)": "leave out --weights",
    "drop the groups with data.with_groups(None)": "leave out --groups",
    "day_first=True or False": "--day-first or --month-first",
    "preprocess with": "run train with",
}

# A remedy is a keyword as in ignore=['id'], a step as in Calendar('sold'), or one of the phrases.
_REMEDY = re.compile(
    rf"""
    (?<![\w-])
    (?: (?P<keyword>{_KEYWORDS}) = (?: (?P<value>{_TEXT}|{_LIST}|{_DICT}|\d+|False) | (?=[.,;\s]) )
      | (?P<step>Calendar|Words) \( (?P<column>{_TEXT}) \)
      | {_TEXT}  # the user's own, which is matched only to be passed over
    )
    | {"|".join(map(re.escape, _PHRASES))}
    """,
    re.VERBOSE,
)


def with_flags(message: str) -> str:
    """The message, with each remedy such as `ignore=['id']` as it is typed in a shell."""
    return _REMEDY.sub(_in_a_shell, message)


def _in_a_shell(found: re.Match[str]) -> str:
    if found["step"]:
        return _flag(found["step"].lower(), [ast.literal_eval(found["column"])])
    if found["keyword"]:
        option = found["keyword"].removeprefix("n_")
        if found["value"] is None:
            return f"--{option}"
        return _flag(option, ast.literal_eval(found["value"]))
    return _PHRASES.get(found[0], found[0])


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
