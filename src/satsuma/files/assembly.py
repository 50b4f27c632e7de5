"""From a source and the user's options to columns with settled roles."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import attrs
import pyarrow as pa

from satsuma.errors import listing
from satsuma.files.choices import apply_options
from satsuma.files.kinds import interpret
from satsuma.files.labelled import Labelled
from satsuma.files.numbers import are_whole
from satsuma.files.options import Options
from satsuma.files.roles import counts_the_rows, why_not_numbers
from satsuma.files.slips import refuse_a_code_in_the_class
from satsuma.files.source import Column, RawColumn, Source
from satsuma.labels import in_one_spelling
from satsuma.remarks import COUNTS_THE_ROWS, IS_LAST, NUMBERS_THE_ROWS

_ROWS_WORTH_THREADS = 50_000
# Each thread holds a column both as text and as numbers, so more would cost memory.
_MOST_THREADS = 4


def assemble(source: Source, options: Options) -> list[Column]:
    """Apply the options, read every column, and settle its role."""
    _refuse_duplicate_names(source)
    givers = apply_options(source, options)
    raw_columns = [column for column in source.columns if column.role != "ignore"]
    columns = _read_all(raw_columns, source, options)
    columns = _settle_roles(columns, raw_columns)
    for column, raw in zip(columns, raw_columns):
        # The type in a three-line header counts as given, so a saved table always opens.
        is_given = raw.has_given_type or source.declares_roles
        if column.role == "class" and column.kind == "continuous" and not is_given:
            refuse_a_code_in_the_class(column.cells, raw, source, options)
    by_name = {column.name: (column, raw) for column, raw in zip(columns, raw_columns)}
    for role, name in givers.items():
        columns.append(_in_role(role, *by_name[name]))
    if any(column.role == "weight" for column in columns):
        columns += _ignored_columns(source)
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
    """A column that the file marks so. Its kind is not guessed."""
    is_numeric = raw.role == "weight" or raw.kind == "continuous"
    declared = attrs.evolve(raw, kind="continuous" if is_numeric else "string")
    column = interpret(declared, source, Options(decimal=options.decimal))
    kind = "whole" if raw.kind == "whole" else column.kind
    return _in_role(raw.role, attrs.evolve(column, kind=kind), raw)


def _in_role(role: str, column: Column, raw: RawColumn) -> Column:
    """The column as weights or groups. Leeds and leeds are one group where they are one label."""
    if column.kind == "string" and raw.kind is None:
        return attrs.evolve(column, role=role, cells=in_one_spelling(column.cells))
    return attrs.evolve(column, role=role)


def _ignored_columns(source: Source) -> list[Column]:
    """These may be what tells the cells of a frequency table apart. Nothing in them is an error."""
    columns = []
    for raw in source.columns:
        if raw.role == "ignore":
            with suppress(pa.ArrowException):  # lists and their like have no text
                as_text = attrs.evolve(raw, cells=raw.cells.cast(pa.string()))
                columns.append(Column(raw.name, "whole", "ignore", Labelled.of(as_text, []).rows))
    return columns


def _settle_roles(columns: list[Column], raw_columns: list[RawColumn]) -> list[Column]:
    """Make the guesses that depend on the other columns, and note the reason for each guess."""
    columns = [_with_own_role(column, raw) for column, raw in zip(columns, raw_columns)]
    has_classes = any(column.role == "class" and column.kind == "discrete" for column in columns)
    features = [at for at, column in enumerate(columns) if column.role == "feature"]
    for at in features:
        column = columns[at]
        if not _has_guessed_whole_numbers(column, raw_columns[at]):
            continue
        leads_others = at == features[0] and len(features) > 1
        if not counts_the_rows(column.name, column.cells, at == 0, leads_others):
            continue
        if has_classes:  # in a sorted file it would give the class away
            columns[at] = attrs.evolve(column, role="meta", reason=NUMBERS_THE_ROWS)
        else:  # it may be a trend
            columns[at] = attrs.evolve(column, reason=COUNTS_THE_ROWS)
    return columns


def _with_own_role(column: Column, raw: RawColumn) -> Column:
    """The column with the role that its own name and values give it."""
    if column.role in ("feature", "last") and _has_guessed_whole_numbers(column, raw):
        reason = why_not_numbers(column.name, column.cells)
        if reason:
            return attrs.evolve(column, role="meta", reason=reason)
    if column.role == "last":
        return attrs.evolve(column, role="class", reason=IS_LAST)
    return attrs.evolve(column, reason=column.reason or raw.reason or "")


def _has_guessed_whole_numbers(column: Column, raw: RawColumn) -> bool:
    return raw.kind is None and column.kind == "continuous" and are_whole(column.cells)
