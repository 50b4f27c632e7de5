"""What a header declares, in one line of names or in Orange's three lines.

Orange's lines have the names, the types (or lists of values), and flags such as `class`.
"""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote

from satsuma.errors import DataError, did_you_mean
from satsuma.files.source import RawColumn

Row = list[str]
#: How many rows are looked at to find the header and the delimiter.
HEAD_ROWS = 60

_KINDS = {
    **dict.fromkeys(("d", "discrete"), "discrete"),
    **dict.fromkeys(("c", "continuous"), "continuous"),
    **dict.fromkeys(("s", "string", "text", "t", "time"), "string"),
}
_ROLES = {
    **{role[0]: role for role in ("class", "meta", "ignore", "weight")},
    **{role: role for role in ("class", "multiclass", "meta", "ignore", "weight")},
}
looks_like_a_number = re.compile(r"[-+]?[.,]?\d[\d.,]*(?<!,)([eE][-+]?\d+)?").fullmatch
#: A name such as cD#outcome, with a small letter for its role and a capital for its type.
TAGS = re.compile(r"([cmiwg][CDST]?|[CDST][cmiwg]?)#(\S.*)", re.DOTALL)
#: Text that a spreadsheet would run, behind any apostrophes that already guard it.
FORMULA = r"'*\s*[=+\-@]|'*[\t\r]"
_is_guarded_name = re.compile(f"'(?:{FORMULA}|'*(?:{TAGS.pattern}))").match


class Declaration(NamedTuple):
    """The second and third lines of Orange's header, and the position of the row after them."""

    types: Row
    flags: Row
    end: int


def filled(row: Row) -> int:
    """The number of cells that hold something."""
    return sum(1 for cell in row if cell.strip())


def extent(row: Row) -> int:
    """The number of cells up to the last one that holds something; 0 for an empty row."""
    count = len(row)
    while count and not row[count - 1].strip():
        count -= 1
    return count


def usual(counts: list[int]) -> int:
    """The most common count, and the larger of two."""
    frequencies = Counter(counts)
    return max(frequencies, key=lambda count: (frequencies[count], count), default=0)


def are_numbers(texts: list[str]) -> bool:
    """Whether most of the cells that hold something look like numbers."""
    known = [text for text in texts if text not in ("", "?", "NA")]
    return sum(1 for text in known if looks_like_a_number(text)) > len(known) / 2


def tidy(text: str) -> str:
    """Text with plain spaces, and with its accents composed in one way."""
    with_plain_spaces = text.replace("\xa0", " ").replace("\u202f", " ")
    return unicodedata.normalize("NFC", with_plain_spaces.strip())


def unescape(text: str) -> str:
    """Undo the escapes of a saved `.tab` file, in which % alone is the empty text."""
    return "" if text == "%" else unquote(text)


def _words(cell: str) -> list[str]:
    """The words of a type or of flags. A space after a backslash is part of a word."""
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell.strip()) if word]


def _all_words(row: Row) -> list[str]:
    return [word.lower() for cell in row for word in _words(cell)]


def _is_type(cell: str) -> bool:
    """Whether this is a keyword, a list of values, or nothing."""
    return cell.strip().lower() in _KINDS or len(_words(cell)) != 1


def _is_flag(word: str) -> bool:
    return word.lower() in _ROLES or "=" in word[1:]


def _names_a_role(row: Row) -> bool:
    """Whether this is a line of flags of which one is more than a letter."""
    words = _all_words(row)
    return all(map(_is_flag, words)) and any(len(word) > 1 and word in _ROLES for word in words)


def declaration(rows: list[Row], at: int, is_tab: bool) -> Declaration | None:
    """The types and the flags, if rows[at] starts a three-line header."""
    below = [place for place in range(at + 1, len(rows)) if extent(rows[place])]
    if not below or below[0] + 1 >= len(rows):
        return None
    types = rows[below[0]]
    # The flags follow the types. A blank line there is an empty line of flags, or only a gap.
    flags_at = below[0] + 1
    is_blank = len(rows[flags_at]) < 2 <= len(types) and not filled(rows[flags_at])
    if is_blank and len(below) > 1 and _names_a_role(rows[below[1]]):
        flags_at = below[1]
    flags = rows[flags_at]
    first_data = next((rows[place] for place in below if place > flags_at), [])
    if not _are_types_and_flags(types, flags, first_data, is_tab):
        return None
    return Declaration(types, flags, flags_at + 1)


def _are_types_and_flags(types: Row, flags: Row, first_data: Row, is_tab: bool) -> bool:
    """Whether two rows are clearly no data. A `.tab` file needs less to show it than others."""
    keywords = [cell.strip() for cell in types if cell.strip().lower() in _KINDS]
    are_types = all(map(_is_type, types))
    are_flags = all(map(_is_flag, _all_words(flags)))
    if not (are_types and are_flags):
        # One of the two lines may have a slip, which is better named than read as data.
        other_is_clear = _names_a_role(flags) or (are_types and filled(flags) < filled(types))
        return is_tab and bool(keywords) and other_is_clear

    # Without a keyword, lists of values could be a row of names such as "New York".
    cells = [cell.strip() for cell in first_data]
    known = [(cell, kind) for cell, kind in zip(cells, types) if cell not in ("", "?")]
    lists_the_data = any(cell in _words(kind) for cell, kind in known)
    if is_tab:
        return bool(keywords or filled(flags) or lists_the_data or not known)
    if filled(flags):
        return _names_a_role(flags) or "continuous" in keywords or "discrete" in keywords
    has_empty_flags = len(flags) > 1
    return len(keywords) > 1 or (has_empty_flags and bool(keywords or lists_the_data))


def read_header(
    rows: list[Row], at: int, is_tab: bool, where: str
) -> tuple[list[RawColumn], int, bool]:
    """The columns named in rows[at], the first row of data, and whether there were three lines."""
    names = [tidy(name) for name in rows[at]]
    declared = declaration(rows, at, is_tab)
    if declared is None:
        return [_tagged_column(name) for name in names], at + 1, False
    if max(extent(declared.types), extent(declared.flags)) > len(names):
        raise DataError(f"{where}: the header has more types or flags than names. Align its lines.")
    padding = [""] * len(names)
    columns = [
        _declared_column(name, kind, flags, f"{where}, column {name!r:.80}")
        for name, kind, flags in zip(names, declared.types + padding, declared.flags + padding)
    ]
    return columns, declared.end, True


def _tagged_column(name: str) -> RawColumn:
    """The column for a name in a header of one line."""
    column = RawColumn(name, spelling="guarded")
    if tagged := TAGS.fullmatch(name):
        column.name = tagged[2]
        for tag in tagged[1]:
            if tag.isupper():
                column.kind = _KINDS[tag.lower()]
            elif tag == "g":
                column.role = "group"
            else:
                column.role = _ROLES[tag]
    if _is_guarded_name(column.name):
        column.name = column.name.removeprefix("'")
    return column


def _declared_column(name: str, kind: str, flags: str, where: str) -> RawColumn:
    """The column for a name, a type and flags in Orange's header."""
    _check_declaration(kind, flags, where)
    column = RawColumn(name, kind=_KINDS.get(kind.strip().lower()))
    settings = {}
    for word in _words(flags):
        key, _, value = word.partition("=")
        settings[key] = value
        column.role = _ROLES.get(word.lower(), column.role)

    values = []
    if "only" in settings:  # a list of one value would be taken for a type
        values = [settings["only"].removeprefix("label:")]
    elif column.kind is None:
        values = [tidy(word) for word in _words(kind)]
    if settings.get("escaped") == "percent":
        column.name = unescape(name)
        column.spelling = "percent"
        values = [unescape(value) for value in values]
    if values:
        column.kind = "discrete"
        column.values = tuple(dict.fromkeys(values))
    if settings.get("group") in ("whole", "continuous", "string"):
        column.role = "group"
        column.kind = settings["group"]
    return column


def _check_declaration(kind: str, flags: str, where: str) -> None:
    if not _is_type(kind):
        hint = did_you_mean(kind, _KINDS)
        raise DataError(
            f"{where}: {kind!r:.60} is not a type.{hint} Use d, c, s or a list of values."
        )
    for word in _words(flags):
        if not _is_flag(word):
            hint = did_you_mean(word, _ROLES)
            raise DataError(
                f"{where}: {word!r:.60} in the header's third line is not a flag.{hint} "
                "Use class, meta, ignore or weight, or leave the line empty."
            )
