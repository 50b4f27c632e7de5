"""From a source and the user's options to columns with settled roles."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import attrs
import pyarrow as pa

from satsuma.errors import listing
from satsuma.files.choices import apply_options
from satsuma.files.kinds import interpret
from satsuma.files.numbers import are_whole
from satsuma.files.options import Options
from satsuma.files.roles import why_not_numbers
from satsuma.files.source import Column, RawColumn, Source

_ROWS_WORTH_THREADS = 50_000
# Each thread holds a column both as text and as numbers, so more would cost memory.
_MOST_THREADS = 4


def assemble(source: Source, options: Options) -> list[Column]:
    """Apply the options, read every column, and set aside those that number the rows."""
    _refuse_duplicate_names(source)
    givers = apply_options(source, options)
    raw_columns = [column for column in source.columns if column.role != "ignore"]
    columns = _read_all(raw_columns, source, options)
    columns = _settle_roles(columns, raw_columns)
    by_name = {column.name: column for column in columns}
    for role, name in givers.items():
        columns.append(attrs.evolve(by_name[name], role=role))
    return columns


def _refuse_duplicate_names(source: Source) -> None:
    counts = Counter(column.name for column in source.columns)
    duplicates = [name for name, count in counts.items() if count > 1]
    if duplicates:
        raise source.error(f"there are duplicate column names: {listing(duplicates)}. Rename them.")


def _read_all(raw_columns: list[RawColumn], source: Source, options: Options) -> list[Column]:
    def read(raw: RawColumn) -> Column:
        if raw.role in ("weight", "group"):
            return _weights_or_groups(raw, source, options)
        column = interpret(raw, source, options)
        raw.cells = None  # its memory serves the next column
        return column

    if not raw_columns or len(raw_columns[0].cells) < _ROWS_WORTH_THREADS:
        return [read(raw) for raw in raw_columns]
    with ThreadPoolExecutor(min(_MOST_THREADS, pa.cpu_count())) as threads:
        columns = list(threads.map(read, raw_columns))
    # The text is gone, and NumPy cannot use the memory that Arrow keeps.
    pa.default_memory_pool().release_unused()
    return columns


def _weights_or_groups(raw: RawColumn, source: Source, options: Options) -> Column:
    """A column that the file marks so. Nothing about it is guessed."""
    is_numeric = raw.role == "weight" or raw.kind == "continuous"
    declared = attrs.evolve(raw, kind="continuous" if is_numeric else "string")
    column = interpret(declared, source, Options(decimal=options.decimal))
    kind = "whole" if raw.kind == "whole" else column.kind
    return attrs.evolve(column, role=raw.role, kind=kind)


def _settle_roles(columns: list[Column], raw_columns: list[RawColumn]) -> list[Column]:
    """Make the guesses that had to wait until the kind of the class was known."""
    has_classes = any(
        column.role in ("class", "last") and column.kind == "discrete" for column in columns
    )
    settled = []
    for at, (column, raw) in enumerate(zip(columns, raw_columns)):
        role = column.role
        reason = column.reason or raw.reason or ""
        is_undeclared = raw.kind is None and role in ("feature", "last")
        if is_undeclared and column.kind == "continuous" and are_whole(column.cells):
            reason = why_not_numbers(column.name, column.cells, at == 0, has_classes)
            if reason:
                role = "meta"
        if role == "last":
            role = "class"
        settled.append(attrs.evolve(column, role=role, reason=reason))
    return settled
