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
from satsuma.files.frames import read_arrow, to_arrow
from satsuma.files.options import Options
from satsuma.files.source import Column, Source
from satsuma.limits import check_limit

_MARK = b"satsuma"


def _split(content: pa.Buffer) -> tuple[memoryview, memoryview]:
    """All before the footer, and the footer, which ends in its length and four letters."""
    view = memoryview(content).cast("B")
    start = len(view) - 8 - int.from_bytes(view[-8:-4], "little")
    return view[:start], view[start:]


def _seal(body: memoryview, footer: memoryview) -> bytes:
    return _MARK + zlib.crc32(footer, zlib.crc32(body)).to_bytes(4, "little")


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
            about = file.metadata
            size = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
            check_limit(path.name, "cells in a Parquet file", about.num_rows * about.num_columns)
            check_limit(path.name, "bytes of Parquet data", size)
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


def _check_seal(path: Path) -> None:
    with pa.memory_map(str(path)) as file:
        front, footer = _split(file.read_buffer())
        body, seal = front[: -len(_MARK) - 4], bytes(front[-len(_MARK) - 4 :])
        if seal.startswith(_MARK) and seal != _seal(body, footer):
            raise ValueError("it does not match its checksum")
