"""A file's bytes as UTF-8 text."""

import codecs
import gzip
import io
import re
import zlib
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import NamedTuple

from satsuma.errors import DataError, warn
from satsuma.limits import check_limit

# Unicode, and what Windows saves. The Baltic and Vietnamese pages would be chosen for Western
# words such as Tromsø, and so would cp949, the wider Korean one, for °C.
_GUESSED = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "gb18030", "big5", "euc-kr"),
)
# Letters and spaces in any of these. A letter's second byte may be any from @ on, and only
# GB 18030 has letters of four bytes, with digits in them.
_WORD = rb"(?:[\x81-\xfe][0-9][\x81-\xfe][0-9]|[@-~\x80-\xff ])++"
_WORD_BEYOND_ASCII = rb"(?<![@-~ ])[@-~ ]*+(?=[\x80-\xff])" + _WORD
# The first names hint at the language, where a lone ñ does not. More words in plain ASCII would
# outvote the others: a Russian file with a column in English would be read as Western.
_FIRST_WORDS = 4
# Searching the rest of a large file would take longer than reading it.
_MOST_WORDS = 100_000
_BYTES_AT_ONCE = 2**22


class FileName(NamedTuple):
    """The parts of a name such as `trial.csv.gz`."""

    stem: str
    #: In lower case. It says the format.
    extension: str
    is_packed: bool


def split_name(path: Path) -> FileName:
    """The bare name, the extension, and whether `.gz` follows it."""
    is_packed = path.suffix.lower() == ".gz"
    inner = Path(path.stem) if is_packed else path
    return FileName(inner.stem, inner.suffix.lower(), is_packed)


def read_text(path: Path, encoding: str | None) -> bytes:
    """UTF-8 without a byte-order mark."""
    content = _unpacked(path) if split_name(path).is_packed else path.read_bytes()
    if encoding is None and _is_utf_8(content):
        return content.removeprefix(codecs.BOM_UTF8)
    used = encoding or _guess_encoding(content)
    text = _decoded(content, used, path.name)
    if encoding is None and not used.startswith("utf"):
        _warn_of_guess(text, used, path.name)
    return text.removeprefix("\ufeff").encode()


def _unpacked(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            # Measured before it is kept, so that a refusal takes no memory.
            while file.read(_BYTES_AT_ONCE):
                check_limit(path.name, "bytes when unpacked", file.tell())
            file.seek(0)
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{path.name} is not a whole gzip file ({error}). Get it again.") from None


def _is_utf_8(content: bytes) -> bool:
    if b"\0" in content:  # UTF-16 can pass for UTF-8 with zero bytes
        return False
    if content.isascii():  # which is checked without a copy
        return True
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _guess_encoding(content: bytes) -> str:
    from chardet import detect

    words = _distinct_words(content)
    found = detect(words, max_bytes=len(words), include_encodings=_GUESSED, compat_names=False)
    return found["encoding"] or "utf-8"


def _distinct_words(content: bytes) -> bytes:
    """What shows the encoding, once each. chardet scores only the start of what it is given."""
    if b"\0" in content:  # in UTF-16 and UTF-32, it is the places of the zeros that show it
        return content
    first_words = islice(re.finditer(_WORD, content), _FIRST_WORDS)
    telling_words = islice(re.finditer(_WORD_BEYOND_ASCII, content), _MOST_WORDS)
    words = dict.fromkeys(match[0] for match in chain(first_words, telling_words))
    # Without a comma after it, the last letter could pass for half of a longer one.
    return b"".join(word + b"," for word in words)


def _decoded(content: bytes, encoding: str, name: str) -> str:
    remedy = "If it is a table, save it as UTF-8, or name its encoding, as in encoding='cp1252'."
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = len(content[: error.start + 1].splitlines())
        raise DataError(f"{name}, line {line}: this is not text in {encoding}. {remedy}") from None
    if "\0" in text:
        raise DataError(f"{name} is not text in {encoding}. {remedy}")
    return text


def _warn_of_guess(text: str, encoding: str, name: str) -> None:
    """Show the first word that depends on the guess, so that the user can judge it."""
    line = next(filterfalse(str.isascii, io.StringIO(text)))
    word = next(filterfalse(str.isascii, re.split('[ \t\r\n,;|"]', line)))
    other = "cp1250" if encoding == "cp1252" else "cp1252"
    warn(
        f"{name} is not UTF-8, and was read as {encoding}, which gives {word!r:.60}. "
        f"If that is wrong, name the right one, as in encoding={other!r}."
    )
