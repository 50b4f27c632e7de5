"""Parquet files, and the seal that shows a saved one to be whole.

Parquet's own checksums leave out its footer, which holds the names, roles and values. The seal is
a mark and the CRC-32 of all other bytes. It lies just before the footer, where other programs
neither read it nor copy it into the files that they derive.
"""

import zlib
from io import BufferedIOBase
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from satsuma.errors import DataError
from satsuma.files.arrow import read_arrow, to_arrow
from satsuma.files.options import Options
from satsuma.files.source import Column, Source
from satsuma.limits import check_limit

_MARK = b"satsuma"
_CHECKSUM_BYTES = 4


def _split(content: pa.Buffer) -> tuple[memoryview, memoryview]:
    """All before the footer, and the footer, which ends in its length and four letters."""
    view = memoryview(content).cast("B")
    ending = view[-8:]
    footer_length = int.from_bytes(ending[:4], "little")
    start = len(view) - len(ending) - footer_length
    return view[:start], view[start:]


def _seal(body: memoryview, footer: memoryview) -> bytes:
    checksum = zlib.crc32(footer, zlib.crc32(body))
    return _MARK + checksum.to_bytes(_CHECKSUM_BYTES, "little")


def write_parquet(columns: list[Column], file: BufferedIOBase) -> None:
    """Write columns so that nothing is lost."""
    check_limit("The table", "cells in a Parquet file", len(columns) * len(columns[0].cells))
    written = pa.BufferOutputStream()
    parquet.write_table(to_arrow(columns), written, write_page_checksum=True)
    body, footer = _split(written.getvalue())
    file.writelines([body, _seal(body, footer), footer])


def read_parquet(path: Path, _: Options) -> Source:
    """The columns of a Parquet file."""
    with open(path, "rb") as opened:
        try:
            file = parquet.ParquetFile(opened, page_checksum_verification=True)
            _check_limits(path.name, file.metadata)
            _check_seal(path)
            table = file.read()
            table.validate(full=True)
            return read_arrow(path.name, table)
        except DataError:
            raise
        except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
            raise DataError(
                f"{path.name} is not a whole Parquet file ({error!s:.200}). Write it again."
            ) from None


def _check_limits(name: str, about: parquet.FileMetaData) -> None:
    size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    check_limit(name, "cells in a Parquet file", about.num_rows * about.num_columns)
    check_limit(name, "bytes of Parquet data", size)


def _check_seal(path: Path) -> None:
    """Another program's file has no seal, and passes."""
    seal_length = len(_MARK) + _CHECKSUM_BYTES
    with pa.memory_map(str(path)) as file:
        front, footer = _split(file.read_buffer())
        body = front[:-seal_length]
        seal = bytes(front[-seal_length:])
        if seal.startswith(_MARK) and seal != _seal(body, footer):
            raise ValueError("it does not match its checksum")
