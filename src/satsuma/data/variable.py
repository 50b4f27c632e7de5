"""Variables: the names and kinds of columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, Final, Literal, NamedTuple, TypeAlias, TypeVar

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.contents import Immutable, content_key
from satsuma.display import quoted
from satsuma.errors import DataError, NotFound, listing
from satsuma.labels import Matcher, is_number, label_key, label_of
from satsuma.tags import register

#: What a `StoredDerivation` gets for a label that its source does not list.
NEW_LABEL: Final = -2
#: What `with_column` has done to a column's numbers; see edits.py.
Edit: TypeAlias = Literal["raw", "unclear", "replaced"]


class Derivation:
    """How a variable is computed from others. A subclass holds plain data, never a closure.

    `compute` gets a column for `source`, or one for each of `sources`, and returns the new column.
    Both are floats, with value indices for a discrete variable and NaN for unknown; a `String`
    source gives its texts. To derive several variables at once, return rows by columns, and give
    each variable its `output`.
    """

    #: Whether the result may stand in for the raw column of the same name.
    keeps_meaning: ClassVar[bool] = False
    #: Whether it gets -1, and not NaN, for a label that a source does not list.
    _reads_unlisted: ClassVar[bool] = False

    def compute(self, *columns: Any, **_: Any) -> Array:
        """The derived column, or columns."""
        raise NotImplementedError(f"{type(self).__name__} needs a compute(self, x) method.")

    def _stands_in_for(self, needed: Derivation | None) -> bool:
        """Whether its column may be taken for one of the same name with another derivation."""
        return self.keeps_meaning or same_derivation(self, needed)

    def output(self, index: int) -> Derivation:
        """The derivation of one of several columns. They are computed together, once."""
        return Output(self, index)


@register("output")
@attrs.frozen
class Output(Derivation):
    """One of the columns that `joint` computes."""

    joint: Derivation
    index: int


class Computed(NamedTuple):
    """What a `StoredDerivation` gives."""

    #: Columns by rows, in stored form.
    block: Array
    #: The number of rows that are unknown because their value is undefined.
    undefined: int = 0


class StoredDerivation(Derivation, Immutable):
    """A built-in derivation that takes and gives columns as they are stored.

    It spares the time and the memory of floats, for which a label would take 8 bytes, not 1.
    """

    def compute_stored(self, *columns: Any, **_: Any) -> Computed:
        """The derived columns. A label that a source does not list comes as `NEW_LABEL`."""
        raise NotImplementedError


def joint_of(derivation: Derivation) -> Derivation:
    """The derivation that does the computing: itself, unless it is one output of several."""
    return derivation.joint if isinstance(derivation, Output) else derivation


def sources_of(derivation: Any) -> Sequence[Variable]:
    """The variables that a derivation reads."""
    joint: Any = joint_of(derivation)
    if hasattr(joint, "sources"):
        return list(joint.sources)
    return [joint.source]


def same_derivation(first: Derivation | None, second: Derivation | None) -> bool:
    """Whether two derivations hold equal data."""
    if first is second:
        return True
    return type(first) is type(second) and content_key(first) == content_key(second)


@attrs.frozen(slots=False, repr=False, unsafe_hash=False, eq=False)
class Variable(Immutable):
    """A column's description. Variables are equal by content, and sort by name."""

    name: str = attrs.field()
    derivation: Derivation | None = attrs.field(default=None, kw_only=True)
    #: Why a reader guessed that this column is no feature. It is neither compared nor saved.
    _reason: str = attrs.field(default="", kw_only=True, eq=False)
    #: The spellings that a reader took for one label, as pairs of a spelling and that label.
    _merged: tuple[tuple[str, str], ...] = attrs.field(default=(), kw_only=True, eq=False)

    #: What a stored column holds for an unknown value.
    unknown: ClassVar[float | None] = np.nan

    @name.validator
    def _is_text(self, _: object, name: object) -> None:
        if not isinstance(name, str) or not name:
            raise DataError(f"A variable's name must be some text, but it is {name!r}.")

    @property
    def _storage(self) -> type:
        """The element type of a stored column."""
        return np.float64

    def _lineage(self) -> list[Variable]:
        """This variable, and all that it is derived from, however indirectly."""
        if self.derivation is None:
            return [self]
        lineage: dict[int, Variable] = {}  # by id: one that is reached twice is followed once
        pending = [self]
        while pending:
            variable = pending.pop()
            if id(variable) not in lineage and variable.derivation:
                pending += reversed(sources_of(variable.derivation))
            lineage[id(variable)] = variable
        return list(lineage.values())

    def roots(self) -> list[Variable]:
        """The raw variables that this one comes from; itself if it is raw."""
        return [variable for variable in self._lineage() if variable.derivation is None]

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        return (
            isinstance(other, Variable)
            and type(self) is type(other)
            and self.name == other.name
            and getattr(self, "values", None) == getattr(other, "values", None)
            and same_derivation(self.derivation, other.derivation)
        )

    def __hash__(self) -> int:
        return hash(self.name)

    def __lt__(self, other: Variable) -> bool:
        return self.name < other.name

    def __getstate__(self) -> dict[str, object]:
        return attrs.asdict(self, recurse=False)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({quoted(self.name)})"


V = TypeVar("V", bound=Variable)


class Variables(tuple[V, ...]):
    """Variables whose names are listed once, however many rows are read by them."""

    @cached_property
    def _names(self) -> list[str]:
        return [variable.name for variable in self]


@register("continuous")
@attrs.frozen(slots=False, repr=False, eq=False)
class Continuous(Variable):
    """A variable whose values are numbers."""

    #: It is saved with a model, but not compared: the column still answers to its old variable.
    _edit: Edit = attrs.field(default="raw", kw_only=True)

    @property
    def _is_edited(self) -> bool:
        return self._edit != "raw"


@register("string")
class String(Variable):
    """A variable that holds free text. It can only be a meta."""

    unknown = None

    @property
    def _storage(self) -> type:
        return object


def _labels(values: Iterable[object]) -> tuple[str, ...]:
    if isinstance(values, str):
        raise DataError(f"Give a variable's values as a list, not as the one string {values!r}.")
    return tuple(map(label_of, values))


@register("discrete")
@attrs.frozen(slots=False, repr=False, eq=False)
class Discrete(Variable):
    """A variable with a fixed list of labels.

    >>> Discrete("sex", ["female", "male"]).index("male")
    1
    """

    values: tuple[str, ...] = attrs.field(default=(), converter=_labels)

    unknown = -1

    @values.validator
    def _are_distinct(self, _: object, values: tuple[str, ...]) -> None:
        if len(set(values)) < len(values):
            twice = [label for label, count in Counter(values).items() if count > 1]
            raise DataError(f"{self.name!r} lists {listing(twice)} twice. List each value once.")

    @cached_property
    def _storage(self) -> type:
        """The narrowest integers that hold every position, and one more for counting by slots."""
        if len(self.values) < 2**7:
            return np.int8
        if len(self.values) < 2**15:
            return np.int16
        return np.int32

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.values, label_key)

    @cached_property
    def _as_numbers(self) -> Array | None:
        """Each label as a number, and then NaN for position -1; None if any is no number."""
        if not all(map(is_number, self.values)):
            return None
        numbers = np.array([*self.values, np.nan], dtype=float)
        return None if np.isinf(numbers).any() else numbers

    def find(self, label: object) -> int | None:
        """The position of a label, whatever its case or way of writing a number; or None."""
        return self._matcher.find(label if type(label) is str else label_of(label))

    def index(self, label: object) -> int:
        """As `find`, but a label that is not there is an error."""
        at = self.find(label)
        if at is None:
            raise NotFound.of(f"{self.name!r} value", label_of(label), self.values)
        return at

    def labels(self, indices: Array) -> Array:
        """The labels at these positions, with None for -1."""
        labels: Array = np.array([*self.values, None], dtype=object)[indices]
        return labels

    def __repr__(self) -> str:
        labels = listing(self.values, 10, quoted) if self.values else ""
        return f"Discrete({quoted(self.name)}, [{labels}])"
