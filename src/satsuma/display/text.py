"""Users' text on one line: as it was typed, harmless to a terminal, and cut to a width."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby
from os.path import commonprefix

CELL_WIDTH = 40
# No script needs more characters than this to fill one place on a screen.
_MOST_CHARACTERS_IN_A_PLACE = 10
_JOINER = "\u200d"
_AS_EMOJI = "\ufe0f"  # makes the character before it wide
# Controls, line breaks, half characters, and the overrides that would reverse the rest of a line.
_HARMFUL = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with its control characters spelled out, as in \\n."""
    return _HARMFUL.sub(lambda found: repr(found[0])[1:-1], text)


def quoted(thing: object) -> str:
    """`repr`, without its escapes for the joiners and the spaces that scripts need."""

    def as_typed(escape: re.Match[str]) -> str:
        if not escape[1]:  # a backslash that the user typed
            return escape[0]
        code_point = int(escape[1][1:], 16)
        return printable(chr(code_point))

    return re.sub(r"\\\\|\\(x[\da-f]{2}|u[\da-f]{4}|U000[\da-f]{5})", as_typed, repr(thing))


def _places(text: str, at: int) -> int:
    """The places that a character takes on a screen: none if it joins the one before."""
    character = text[at]
    is_wide = unicodedata.east_asian_width(character) in "WF"
    is_joined_emoji = is_wide and text[at - 1 : at] == _JOINER
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    if unicodedata.category(character) in ("Mn", "Me", "Cf") or is_joined_emoji or is_skin_tone:
        return 0
    return 2 if is_wide or text[at + 1 : at + 2] == _AS_EMOJI else 1


def width_of(text: str) -> int:
    """The places that a printable text takes on a screen."""
    return len(text) if text.isascii() else sum(_places(text, at) for at in range(len(text)))


def _start(text: str, width: int) -> str:
    """As much as fits. No letter is parted from its marks, unless they are absurdly many."""
    text = text[: _MOST_CHARACTERS_IN_A_PLACE * width]
    for at in range(len(text)):
        width -= _places(text, at)
        if width < 0:
            return text[:at]
    return text


def shorten(text: str, width: int = CELL_WIDTH) -> str:
    """One printable line of at most `width` places."""
    line = printable(text)
    return line if _start(line, width) == line else _start(line, width - 1) + "…"


def shorten_apart(texts: Iterable[str], width: int = CELL_WIDTH) -> list[str]:
    """`shorten` for texts that are shown together. Those that begin alike lose what they share.

    >>> shorten_apart(["length of the left wing", "length of the right wing"], 18)
    ['length…left wing', 'length…right wing']
    """
    lines = [printable(text) for text in texts]
    short = {line: shorten(line, width) for line in lines}
    too_long = sorted(line for line in short if short[line] != line)
    for head, lines_with_head in groupby(too_long, lambda line: _start(line, width // 3)):
        alike = list(lines_with_head)
        if head and len(alike) > 1:
            short.update(zip(alike, _without_shared_middle(alike, head, width)))
    return [short[line] for line in lines]


def _without_shared_middle(lines: list[str], head: str, width: int) -> list[str]:
    """Lines that all begin with `head`, each as that head, an ellipsis, and where it differs."""
    room = width - width_of(head) - 1
    common = commonprefix(lines)  # noqa: RUF071 (these are no paths)
    # Resume at the word in which they differ; a long word may take a third of the room.
    word_start = common.rfind(" ") + 1
    near_difference = len(_start(common, width_of(common) - room // 3))
    resume = max(word_start, near_difference)
    # If their ends leave room, resume earlier.
    longest = max(map(width_of, lines))
    where_ends_fit = len(_start(common, longest - room + 1))
    resume = max(min(resume, where_ends_fit), len(head))
    gap = "…" if resume > len(head) else ""
    tails = shorten_apart([line[resume:] for line in lines], room)
    return [head + gap + tail for tail in tails]
