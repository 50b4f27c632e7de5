"""Satsuma's errors and warnings, the phrases that they share, and checks of settings."""

import math
import sys
import warnings
from collections.abc import Callable, Collection, Iterable
from importlib import import_module
from itertools import islice
from numbers import Integral, Real
from typing import Any, Self, TypeGuard


class DataError(ValueError):
    """A file, a table or a row cannot be used as it is. The message says what to do."""


class NotFound(KeyError, ValueError):
    """No column or label has the given name."""

    # KeyError would print the message in quotes.
    __str__ = ValueError.__str__

    @classmethod
    def of(cls, what: str, word: object, known: Collection[str]) -> Self:
        """The error for a mistyped name."""
        hint = did_you_mean(word, known)
        return cls(f"There is no {what} {word!r}.{hint} The choices are {listing(known)}.")


class UndefinedScore(ValueError):
    """A score or a test has no value on these results. The message says why."""


def listing(
    items: Collection[object], most: int = 10, quote: Callable[[object], str] = repr
) -> str:
    """The first few items, quoted, and how many more there are."""
    shown = ", ".join(f"{quote(item):.60}" for item in islice(items, most))
    if len(items) > most:
        return f"{shown} and {len(items) - most:,} more"
    return shown or "none"


def did_you_mean(word: object, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence that names the closest known word, or nothing if none is close."""
    from difflib import get_close_matches

    spellings = {name.casefold(): name for name in known}
    closest = get_close_matches(str(word).casefold(), spellings, n=1, cutoff=cutoff)
    if not closest:
        return ""
    return f" Did you mean {spellings[closest[0]]!r}?"


def warn(message: str) -> None:
    """Warn at the user's own line, however deep in Satsuma the cause was found."""
    level = 1  # `warnings.warn` counts this frame as 1, and `_getframe` as 0
    while sys._getframe(level - 1).f_globals.get("__name__", "").startswith("satsuma."):
        level += 1
    warnings.warn(message, stacklevel=level)


def check_choice(what: str, word: str, known: Collection[str]) -> None:
    """Refuse a word that is not among the known ones."""
    if word not in known:
        raise NotFound.of(what, word, known)


def _is_number(value: object, whole: bool) -> TypeGuard[float]:
    """To Python, True is the whole number 1. As a setting it is a slip."""
    return isinstance(value, Integral if whole else Real) and not isinstance(value, bool)


def check_number(name: str, value: object, least: float, whole: bool = True) -> None:
    """Refuse a setting that is not a finite number of at least `least`."""
    if not (_is_number(value, whole) and least <= value < math.inf):
        number = "a whole number" if whole else "a number"
        raise ValueError(f"{name} must be {number}, at least {least}, but it is {value!r:.60}.")


def check_level(level: float) -> None:
    """Refuse a level of confidence or significance that is not a probability."""
    if not (_is_number(level, whole=False) and 0 < level < 1):
        raise ValueError(f"A level must be between 0 and 1, but it is {level!r}.")


def at_least(least: float, whole: bool = True) -> Callable[[object, Any, object], None]:
    """`check_number` as an attrs validator."""
    return lambda _, field, value: check_number(field.name, value, least, whole)


def locate(error: BaseException, where: str) -> None:
    """Say where an error arose, keeping its type and its traceback."""
    is_only_a_message = error.args == (str(error),)
    if is_only_a_message:
        error.args = (f"{error} ({where})",)
    else:
        error.add_note(f"({where})")


def import_extra(module: str, extra: str) -> Any:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f'This needs {module}. Install it with: pip install "{_requirement(extra)}"'
        ) from error


def _requirement(extra: str) -> str:
    """Satsuma with an extra, from where pip recorded that it came; it is on no package index."""
    import json
    from importlib.metadata import distributions
    from urllib.request import url2pathname

    # pip writes this file when it installs from a folder or a URL (PEP 610).
    records = (found.read_text("direct_url.json") for found in distributions(name="satsuma"))
    origin = json.loads(next(filter(None, records), "{}"))
    url = origin.get("url", "file:///path/to/satsuma")
    if url.startswith("file://"):
        return f"{url2pathname(url.removeprefix('file://'))}[{extra}]"
    if "vcs_info" in origin:
        url = f"git+{url}"
    return f"satsuma[{extra}] @ {url}"
