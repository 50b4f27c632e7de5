"""A file's bytes as UTF-8 text."""

import codecs
import gzip
import io
import re
import warnings
import zlib
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from satsuma.errors import DataError
from satsuma.limits import check_limit

# Unicode, and what Windows saves. The Baltic and Vietnamese pages would be chosen for Western
# words such as Tromsø, and so would cp949, the wider Korean one, for °C.
_GUESSED = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "gb18030", "big5", "euc-kr"),
)


def split_name(path: Path) -> tuple[str, str, bool]:
    """The bare name, the extension that says the format, and whether `.gz` follows it."""
    packed = path.suffix.lower() == ".gz"
    inner = Path(path.stem) if packed else path
    return inner.stem, inner.suffix.lower(), packed


def _unpacked(path: Path) -> bytes:
    try:
        with gzip.open(path) as file:
            # Measured before it is kept, so that a refusal takes no memory.
            while file.read(2**22):
                check_limit(path.name, "bytes when unpacked", file.tell())
            file.seek(0)
            return file.read()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise DataError(f"{path.name} is not a whole gzip file ({error}). Get it again.") from None


def _guess_encoding(content: bytes) -> str:
    from chardet import detect

    found = detect(content, max_bytes=len(content), include_encodings=_GUESSED, compat_names=False)
    return found["encoding"] or "utf-8"


def read_text(path: Path, encoding: str | None) -> bytes:
    """UTF-8 without a byte-order mark."""
    content = _unpacked(path) if split_name(path)[2] else path.read_bytes()
    if encoding is None and b"\0" not in content:  # UTF-16 can pass for UTF-8 with zero bytes
        with suppress(UnicodeDecodeError):
            if not content.isascii():  # which is checked without a copy
                content.decode()
            return content.removeprefix(codecs.BOM_UTF8)
    used = encoding or _guess_encoding(content)
    remedy = "If it is a table, save it as UTF-8, or name its encoding, as in encoding='cp1252'."
    try:
        text = content.decode(used)
    except UnicodeDecodeError as error:
        at = len(content[: error.start + 1].splitlines())
        raise DataError(f"{path.name}, line {at}: this is not text in {used}. {remedy}") from None
    if "\0" in text:
        raise DataError(f"{path.name} is not text in {used}. {remedy}")
    if encoding is None and not used.startswith("utf"):
        line = next(filterfalse(str.isascii, io.StringIO(text)))
        word = next(filterfalse(str.isascii, re.split('[ \t\r\n,;|"]', line)))
        other = "cp1250" if used == "cp1252" else "cp1252"
        warnings.warn(
            f"{path.name} is not UTF-8, and was read as {used}, which gives {word!r:.60}. "
            f"If that is wrong, name the right one, as in encoding={other!r}.",
            stacklevel=6,
        )
    return text.removeprefix("\ufeff").encode()
