"""Limits, far above real use, that keep a damaged or hostile file from taking the machine."""

from satsuma.errors import DataError

LIMITS = {
    "columns": 200_000,
    "bytes in one cell": 1_000_000,
    "bytes when unpacked": 2**31,
    "bytes in a model": 2**29,
    "arrays in a model": 200_000,
    "bytes in a manifest": 2**26,
    "values in a manifest": 6_000_000,
    "cells in a sheet or an ARFF file": 100_000_000,
    "cells in a Parquet file": 2**31,
    "bytes of Parquet data": 2**34,
}


def check_limit(where: str, what: str, amount: int) -> None:
    """Refuse an amount past its limit."""
    if amount > LIMITS[what]:
        raise DataError(
            f"{where}: there are more than {LIMITS[what]:,} {what}, which is the limit. "
            "Check that the file is what you think it is, and make it smaller."
        )
