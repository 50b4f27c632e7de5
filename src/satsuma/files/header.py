"""What a header declares, in one line of names or in Orange's three lines."""

import re
import unicodedata
from collections import Counter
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
NUMBER_LIKE = re.compile(r"[-+]?[.,]?\d[\d.,]*(?<!,)([eE][-+]?\d+)?").fullmatch
TAGS = re.compile(r"([cmiwg][CDST]?|[CDST][cmiwg]?)#(\S.*)", re.DOTALL)
#: Text that a spreadsheet would run, behind any apostrophes that already guard it.
FORMULA = r"'*\s*[=+\-@]|'*[\t\r]"


def filled(row: Row) -> int:
    """The number of cells that hold something."""
    return sum(map(bool, map(str.strip, row)))


def extent(row: Row) -> int:
    """The number of cells up to the last one that holds something; 0 for an empty row."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def usual(counts: list[int]) -> int:
    """The most common count, and the larger of two."""
    return max(Counter(counts).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]


def are_numbers(texts: list[str]) -> bool:
    """Whether most of the cells that hold something look like numbers."""
    known = [text for text in texts if text not in ("", "?", "NA")]
    return 2 * sum(map(bool, map(NUMBER_LIKE, known))) > len(known)


def tidy(text: str) -> str:
    """Text with plain spaces, and with its accents composed in one way."""
    return unicodedata.normalize("NFC", text.replace("\xa0", " ").replace("\u202f", " ").strip())


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell.strip()) if word]


def _is_type(cell: str) -> bool:
    return cell.strip().lower() in _KINDS or len(_words(cell)) != 1


def _is_flag(word: str) -> bool:
    return word.lower() in _ROLES or "=" in word[1:]


def _all_words(row: Row) -> list[str]:
    return [word.lower() for cell in row for word in _words(cell)]


def _names_a_role(row: Row) -> bool:
    """Whether this is a line of flags of which one is more than a letter."""
    words = _all_words(row)
    return all(map(_is_flag, words)) and any(len(word) > 1 and word in _ROLES for word in words)


def declaration(rows: list[Row], at: int, is_tab: bool) -> tuple[Row, Row, int] | None:
    """The types, the flags and the first row of data, if rows[at] starts a three-line header."""
    below = [place for place in range(at + 1, len(rows)) if extent(rows[place])]
    if not below or below[0] + 1 >= len(rows):
        return None
    # The flags follow the types. A blank line there is an empty line of flags, or only a gap.
    types, third = rows[below[0]], below[0] + 1
    is_blank = len(rows[third]) < 2 <= len(types) and not filled(rows[third])
    if is_blank and len(below) > 1 and _names_a_role(rows[below[1]]):
        third = below[1]
    flags, data = rows[third], next((rows[place] for place in below if place > third), [])
    keywords = [cell.strip() for cell in types if cell.strip().lower() in _KINDS]
    are_types, are_flags = all(map(_is_type, types)), all(map(_is_flag, _all_words(flags)))
    # Without a keyword, lists of values could be a row of names such as "New York".
    known = [(x.strip(), kind) for x, kind in zip(data, types) if x.strip() not in ("", "?")]
    lists_data = any(cell in _words(kind) for cell, kind in known)
    if not (are_types and are_flags):
        # One of the two lines has a slip, which is better named than read as data.
        slipped = _names_a_role(flags) or (are_types and filled(flags) < filled(types))
        is_clear = is_tab and bool(keywords) and slipped
    elif is_tab:
        is_clear = bool(keywords or filled(flags) or lists_data or not known)
    elif filled(flags):
        is_clear = _names_a_role(flags) or "continuous" in keywords or "discrete" in keywords
    else:
        is_clear = len(keywords) > 1 or bool((keywords or lists_data) and len(flags) > 1)
    return (types, flags, third + 1) if is_clear else None


def read_header(
    rows: list[Row], at: int, is_tab: bool, where: str
) -> tuple[list[RawColumn], int, bool]:
    """The columns named in rows[at], the first row of data, and whether there were three lines."""
    names = [tidy(name) for name in rows[at]]
    declared = declaration(rows, at, is_tab)
    if declared is None:
        return [_tagged(name) for name in names], at + 1, False
    types, flags, end = declared
    if max(extent(types), extent(flags)) > len(names):
        raise DataError(f"{where}: the header has more types or flags than names. Align its lines.")
    types, flags = types + [""] * len(names), flags + [""] * len(names)
    return [_declared(*parts, where) for parts in zip(names, types, flags)], end, True


def _tagged(name: str) -> RawColumn:
    column = RawColumn(name, spelling="guarded")
    if tagged := TAGS.fullmatch(name):
        tags, column.name = tagged.groups()
        for tag in tags:
            if tag.isupper():
                column.kind = _KINDS[tag.lower()]
            else:
                column.role = _ROLES.get(tag, "group")
    if re.match(f"'(?:{FORMULA}|'*(?:{TAGS.pattern}))", column.name):
        column.name = column.name[1:]
    return column


def _declared(name: str, kind: str, flags: str, where: str) -> RawColumn:
    column = RawColumn(name, kind=_KINDS.get(kind.strip().lower()))
    where = f"{where}, column {name!r:.80}"
    if not _is_type(kind):
        hint = did_you_mean(kind, _KINDS)
        raise DataError(
            f"{where}: {kind!r:.60} is not a type.{hint} Use d, c, s or a list of values."
        )
    notes = {}
    for word in _words(flags):
        if not _is_flag(word):
            hint = did_you_mean(word, _ROLES)
            raise DataError(
                f"{where}: {word!r:.60} in the header's third line is not a flag.{hint} "
                "Use class, meta, ignore or weight, or leave the line empty."
            )
        key, _, notes[key] = word.partition("=")
        column.role = _ROLES.get(word.lower(), column.role)
    values = [] if column.kind else list(map(tidy, _words(kind)))
    if "only" in notes:
        values = [notes["only"].removeprefix("label:")]
    if notes.get("escaped") == "percent":
        column.name, column.spelling = unescape(name), "percent"
        values = [unescape(value) for value in values]
    if values:
        column.kind, column.values = "discrete", tuple(dict.fromkeys(values))
    if notes.get("group") in ("whole", "continuous", "string"):
        column.role, column.kind = "group", notes["group"]
    return column


def unescape(text: str) -> str:
    """Undo the escapes of a saved `.tab` file, in which % alone is the empty text."""
    return "" if text == "%" else unquote(text)
