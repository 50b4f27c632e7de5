"""Giving a source's columns the kinds and roles that the user chose."""

from satsuma.errors import NotFound, listing, locate
from satsuma.files.groups import holds_guessed_groups
from satsuma.files.options import Options
from satsuma.files.roles import names_the_index
from satsuma.files.source import RawColumn, Source
from satsuma.labels import Matcher, label_of, name_key
from satsuma.remarks import NAMES_THE_ROWS


class _Columns:
    """Finds a source's columns by name, in any case."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._names = Matcher((column.name for column in source.columns), name_key)

    def __getitem__(self, name: object) -> RawColumn:
        at = self._names.find(label_of(name))
        if at is None:
            error = NotFound.of("column", name, self._names.exact)
            locate(error, f"in {self._source.name}")
            raise error
        return self._source.columns[at]


def apply_options(source: Source, options: Options) -> dict[str, str]:
    """Set kinds and roles. Returns, by role, the metas that are to give weights and groups."""
    named = _Columns(source)
    _apply_types(source, named, options)
    _apply_metas(source, named, options)
    for name in options.ignore:
        named[name].role = "ignore"

    target = None
    if options.target is not None and options.target is not False:
        target = named[options.target]
    may_guess = options.target is None
    givers = {}
    if options.groups is False:
        _unmark(source, "group")
    for role, choice in (("weight", options.weights), ("group", options.groups)):
        if choice is None or choice is False:
            _refuse_several(source, role)
            continue
        giver = named[choice]
        if giver is target or (giver.role == "class" and may_guess):
            raise source.error(f"the class cannot give the {role}s. Choose another.", giver)
        _unmark(source, role)
        giver.role = "meta"
        if role == "weight":
            giver.kind = "continuous"
        givers[role] = giver.name
    _choose_class(source, target, may_guess)
    return givers


def _with_role(source: Source, *roles: str) -> list[RawColumn]:
    return [column for column in source.columns if column.role in roles]


def _apply_types(source: Source, named: _Columns, options: Options) -> None:
    """A column that a reader would set aside stays a feature if the user gives its type."""
    for column in _with_role(source, "feature"):
        if column.kind is None and column.reason is None and names_the_index(column.name):
            column.reason = NAMES_THE_ROWS
    for name, kind in options.types.items():
        column = named[name]
        column.reason = None
        column.has_given_type = True
        if isinstance(kind, str):
            column.kind = kind
        else:
            column.kind = "discrete"
            column.values = tuple(map(label_of, kind))
    for column in _with_role(source, "feature"):
        if column.reason is not None:
            column.role = "meta"


def _apply_metas(source: Source, named: _Columns, options: Options) -> None:
    if options.metas is True:
        metas = _with_role(source, "feature", "class", "multiclass", "meta")
    else:
        metas = [named[name] for name in options.metas]
    for column in metas:
        column.role = "meta"
        column.reason = None


def _refuse_several(source: Source, role: str) -> None:
    names = [column.name for column in _with_role(source, role)]
    if len(names) > 1:
        raise source.error(f"{listing(names)} are all {role}s. Keep one.")


def _unmark(source: Source, role: str) -> None:
    """Make metas of the columns that the file marks as weights or as groups."""
    for column in _with_role(source, role):
        # Guessed groups are a copy of an id, which the table has as well.
        column.role = "ignore" if holds_guessed_groups(column) else "meta"
        if column.kind == "whole":  # only groups are stored so
            column.kind = None


def _choose_class(source: Source, target: RawColumn | None, may_guess: bool) -> None:
    """The class is the target, or else the marked column, or else the last feature."""
    marked = _with_role(source, "class", "multiclass")
    if may_guess and len(marked) > 1:
        raise source.error(
            f"there are several class columns: {listing([column.name for column in marked])}. "
            f"Choose one, as in target={marked[-1].name!r}."
        )
    for column in marked:
        # Of several classes, one would give another away.
        column.role = "meta" if len(marked) > 1 else "feature"
    features = _with_role(source, "feature")
    if may_guess and marked:
        target = marked[0]
    elif may_guess and features and not source.declares_roles:
        features[-1].role = "last"
    if target is not None:
        target.role = "class"
        target.reason = None
        if target.kind == "string":
            target.kind = "discrete"
