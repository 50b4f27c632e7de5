"""From a source and the user's options to columns with settled roles."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import attrs
import pyarrow as pa

from satsuma.errors import NotFound, listing, locate
from satsuma.files.kinds import interpret
from satsuma.files.numbers import are_whole
from satsuma.files.options import Options
from satsuma.files.roles import names_the_index, why_not_numbers
from satsuma.files.source import Column, RawColumn, Source
from satsuma.labels import Matcher, label_of, name_key

_ROWS_WORTH_THREADS = 50_000


def assemble(source: Source, options: Options) -> list[Column]:
    """Apply the options, choose the class, and read every column."""
    names = Counter(column.name for column in source.columns)
    if twice := [name for name, count in names.items() if count > 1]:
        raise source.error(f"there are duplicate column names: {listing(twice)}. Rename them.")
    givers = _apply_options(source, options)
    raw = [column for column in source.columns if column.role != "ignore"]
    is_large = bool(raw) and len(raw[0].cells) >= _ROWS_WORTH_THREADS

    def read(column: RawColumn) -> Column:
        if column.role in ("weight", "group"):
            return _weights_or_groups(column, source, options)
        result = interpret(column, source, options)
        column.cells = None  # its memory serves the next column
        return result

    with ThreadPoolExecutor(min(4, pa.cpu_count())) as threads:
        columns = list(threads.map(read, raw) if is_large else map(read, raw))
    if is_large:  # the text is gone, and NumPy cannot use the memory that Arrow keeps
        pa.default_memory_pool().release_unused()
    has_classes = any(x.role in ("class", "last") and x.kind == "discrete" for x in columns)
    for at, (column, given) in enumerate(zip(columns, raw)):
        role, reason = column.role, column.reason or given.reason or ""
        is_open = given.kind is None and role in ("feature", "last")
        if is_open and column.kind == "continuous" and are_whole(column.cells):
            reason = why_not_numbers(column.name, column.cells, at == 0, has_classes)
            role = "meta" if reason else role
        columns[at] = attrs.evolve(column, role="class" if role == "last" else role, reason=reason)
    for role, name in givers.items():
        columns += [attrs.evolve(x, role=role) for x in columns if x.name == name][:1]
    return columns


def _apply_options(source: Source, options: Options) -> dict[str, str]:
    """Set kinds and roles. Returns the metas that are to give the weights and the groups."""
    columns = source.columns
    names = Matcher((column.name for column in columns), name_key)

    def named(name: object) -> RawColumn:
        at = names.find(label_of(name))
        if at is None:
            error = NotFound.of("column", name, names.exact)
            locate(error, f"in {source.name}")
            raise error
        return columns[at]

    for column in columns:
        if column.kind is None and column.role == "feature" and names_the_index(column.name):
            column.reason = "it names the rows" if column.reason is None else column.reason
    for name, kind in options.types.items():
        column = named(name)
        column.reason = None
        if isinstance(kind, str):
            column.kind = kind
        else:
            column.kind, column.values = "discrete", tuple(map(label_of, kind))
    for column in columns:
        if column.reason is not None and column.role == "feature":
            column.role = "meta"
    kept = [column for column in columns if column.role not in ("ignore", "weight", "group")]
    for column in kept if options.metas is True else map(named, options.metas):
        column.role, column.reason = "meta", None
    for column in map(named, options.ignore):
        column.role = "ignore"

    target = None if options.target is None or options.target is False else named(options.target)
    givers = {}
    for role, giver in (("weight", options.weights), ("group", options.groups)):
        flagged = [column for column in columns if column.role == role]
        if giver is None and len(flagged) > 1:
            raise source.error(f"{listing([x.name for x in flagged])} are all {role}s. Keep one.")
        if giver is not None:
            chosen = named(giver)
            if chosen is target or (chosen.role == "class" and options.target is None):
                raise source.error(f"the class cannot give the {role}s. Choose another.", chosen)
            for column in [*flagged, chosen]:
                column.role = "meta"
            if role == "weight":
                chosen.kind = "continuous"
            givers[role] = chosen.name
    _choose_class(source, target, may_guess=options.target is None)
    return givers


def _choose_class(source: Source, target: RawColumn | None, may_guess: bool) -> None:
    flagged = [column for column in source.columns if column.role in ("class", "multiclass")]
    if may_guess and len(flagged) > 1:
        raise source.error(
            f"there are several class columns: {listing([column.name for column in flagged])}. "
            f"Choose one, as in target={flagged[-1].name!r}."
        )
    for column in flagged:
        column.role = "meta" if len(flagged) > 1 else "feature"  # one would give another away
    free = [column for column in source.columns if column.role == "feature"]
    if may_guess and flagged:
        target = flagged[0]
    elif may_guess and free and not source.declares_roles:
        free[-1].role = "last"
    if target:
        target.role, target.reason = "class", None
        target.kind = "discrete" if target.kind == "string" else target.kind


def _weights_or_groups(column: RawColumn, source: Source, options: Options) -> Column:
    is_numeric = column.role == "weight" or column.kind == "continuous"
    plain = attrs.evolve(column, kind="continuous" if is_numeric else "string")
    read = interpret(plain, source, Options(decimal=options.decimal))
    kind = "whole" if column.kind == "whole" else read.kind
    return attrs.evolve(read, role=column.role, kind=kind)
