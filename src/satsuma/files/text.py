"""A file's bytes as UTF-8 text."""

from __future__ import annotations

import codecs
import gzip
import io
import re
import warnings
import zlib
from itertools import filterfalse, islice
from pathlib import Path

import pyarrow as pa

from satsuma.errors import DataError
from satsuma.limits import check_limit

# Unicode, and what Windows saves. The Baltic and Vietnamese pages would be chosen for Western
# words such as Tromsø, and so would cp949, the wider Korean one, for °C.
_GUESSED = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("cp932", "gb18030", "big5", "euc-kr"),
)
# One accented word fits many code pages. A little English beside it tips the guess to the Western
# one, which is the commonest, and a few words of another language outweigh it.
_WESTERN_PRIOR = b"The values of this table are in the rows below. "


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


def _is_utf8(content: bytes) -> bool:
    """Checked in place, where decoding would make a copy. Zero bytes are a sign of UTF-16."""
    ends = pa.array([0, len(content)], pa.int64()).buffers()[1]
    text = pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(content)])
    try:
        text.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return b"\0" not in content


def _guess_encoding(content: bytes) -> str:
    import chardet

    sample = content
    if b"\0" not in content:  # chardet looks only at the start, which may be all ASCII
        telling = islice(filterfalse(bytes.isascii, io.BytesIO(content)), 1000)
        # A label that is repeated in many rows is no more evidence than it is once.
        cells = dict.fromkeys(re.split(rb'[,;\t\r\n"]', b"".join(telling)))
        sample = _WESTERN_PRIOR + b" ".join(cell for cell in cells if not cell.isascii())
    found = chardet.detect(sample, include_encodings=_GUESSED, compat_names=False)
    return found["encoding"] or "utf-8"


def read_text(path: Path, encoding: str | None) -> bytes:
    """UTF-8 without a byte-order mark."""
    content = _unpacked(path) if split_name(path)[2] else path.read_bytes()
    if encoding is None and _is_utf8(content):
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
