"""Domains: which variables a table has, and in which roles."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from types import EllipsisType
from typing import Any, TypeVar

import numpy as np

from satsuma.arrays import Array
from satsuma.contents import Immutable
from satsuma.data.variable import Continuous, Discrete, String, Variable, Variables
from satsuma.display import Grid, Printable, counted, quoted
from satsuma.errors import DataError, NotFound, listing
from satsuma.labels import Matcher, name_key
from satsuma.tags import register

T = TypeVar("T")

# A model seldom gets rows in more forms than this, and each one that is kept holds a domain.
_MOST_REMEMBERED = 16
_METAS_IN_A_SUMMARY = 4


def _by_name(columns: tuple[Variable, ...]) -> dict[str, Variable]:
    """The columns, which must be variables with different names."""
    strays = [column for column in columns if not isinstance(column, Variable)]
    if strays:
        raise TypeError(
            f"A domain is made of variables, not {strays[0]!r:.60}. "
            "Take one from a table with data.domain[name]."
        )
    by_name = {column.name: column for column in columns}
    if len(by_name) < len(columns):
        counts = Counter(column.name for column in columns)
        twice = [name for name, count in counts.items() if count > 1]
        raise DataError(f"Duplicate column names: {listing(twice)}. Give each its own name.")
    return by_name


@register("domain")
class Domain(Printable, Immutable):
    """Features, at most one class, and metas, which learners do not use.

    `Domain([a, b, y])` takes the last variable as the class. `Domain([a, b], y)` says the same,
    and `Domain([a, b], None)` has no class.

    >>> Domain([Continuous("age"), Discrete("survived", ["no", "yes"])])
    Domain: 1 feature, class 'survived'
    name      role     values
    age       feature  continuous
    survived  class    no, yes
    """

    def __init__(
        self,
        variables: Iterable[Variable],
        class_var: Variable | bool | EllipsisType | None = ...,
        metas: Iterable[Variable] = (),
    ) -> None:
        features = list(variables)
        if class_var is ... or class_var is True:
            class_var = features.pop() if features else None
        self._features = tuple(features)
        self._class_var = None if class_var is False else class_var
        self._metas = tuple(metas)
        self._variables = self._features
        if self._class_var is not None:
            self._variables += (self._class_var,)
        #: The features, the class and the metas.
        self.columns: tuple[Variable, ...] = self._variables + self._metas
        self._by_name = _by_name(self.columns)
        texts = [variable.name for variable in self._variables if isinstance(variable, String)]
        if texts:
            raise DataError(f"Free text cannot be learned from. Put {listing(texts)} in metas=.")
        self._remembered: dict[Hashable, Any] = {}
        self._hash = hash(tuple(self._by_name))
        self.discrete_features = Variables([v for v in features if isinstance(v, Discrete)])
        self.continuous_features = Variables([v for v in features if isinstance(v, Continuous)])

    @property
    def features(self) -> list[Variable]:
        """The variables that learners predict from."""
        return list(self._features)

    @property
    def class_var(self) -> Variable | None:
        """The variable that learners predict."""
        return self._class_var

    @property
    def metas(self) -> list[Variable]:
        """The variables that only describe a row."""
        return list(self._metas)

    @property
    def value_counts(self) -> Array:
        """The number of values of each discrete feature."""
        return np.array([len(v.values) for v in self.discrete_features], dtype=np.intp)

    @cached_property
    def _places(self) -> dict[str, int]:
        """By name, a feature's position among the discrete features or the continuous ones."""
        kinds = self.discrete_features, self.continuous_features
        return {feature.name: at for kind in kinds for at, feature in enumerate(kind)}

    @cached_property
    def _derived(self) -> list[Variable]:
        """The columns that are computed from others."""
        return [variable for variable in self.columns if variable.derivation]

    @cached_property
    def _raw_features(self) -> list[Variable]:
        """The raw variables that the features are, or are computed from."""
        roots = [root for feature in self._features for root in feature.roots()]
        return list(dict.fromkeys(roots))

    @property
    def classes(self) -> tuple[str, ...]:
        """The labels of the class; it is an error to have none, or a continuous one."""
        return self.require_discrete_class().values

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._by_name, name_key)

    def find(self, name: str) -> Variable | None:
        """The column of this name, whatever its case or outer spaces; or None."""
        if name in self._by_name:
            return self._by_name[name]
        at = self._matcher.find(name)
        return None if at is None else self.columns[at]

    def _remember(self, key: Hashable, compute: Callable[..., T], *arguments: object) -> T:
        """What `compute` works out about this domain, kept for the next few calls."""
        found: T | None = self._remembered.get(key)
        if found is None:
            if len(self._remembered) >= _MOST_REMEMBERED:
                self._remembered.clear()
            found = compute(*arguments)
            self._remembered[key] = found
        return found

    def narrowed_for(self, readers: Iterable[Domain]) -> Domain:
        """This domain with only the features that models with those domains read.

        Labels that one of them reads as text or numbers become a meta of text, which keeps the
        labels that are new.
        """
        read = {root for reader in readers for x in reader.columns for root in x.roots()}
        other_kinds = {root.name for root in read if not isinstance(root, Discrete)}

        def is_read_as_text(column: Variable) -> bool:
            is_raw_labels = isinstance(column, Discrete) and column.derivation is None
            return is_raw_labels and column.name in other_kinds

        labelled = [x for x in self._features if not is_read_as_text(x)]
        features = [x for x in labelled if not read.isdisjoint(x.roots())]
        metas = [x for x in self._metas if not is_read_as_text(x)]
        texts = [String(x.name) for x in self._features + self._metas if is_read_as_text(x)]
        return Domain(features, self._class_var, metas + texts)

    def comes_from_class(self, column: Variable) -> bool:
        """Whether a column is the class, or is computed from it."""
        if self._class_var is None:
            return False
        return any(earlier.name == self._class_var.name for earlier in column._lineage())

    def require_class(self) -> Variable:
        """The class; it is an error to have none."""
        if self._class_var is None:
            raise DataError(
                "The table has no class. Name one with Table(..., target='column'), "
                "or with data.with_class('column')."
            )
        return self._class_var

    def require_discrete_class(self, user: str = "This") -> Discrete:
        """The class; it is an error to have none, or a continuous one."""
        class_var = self.require_class()
        if not isinstance(class_var, Discrete):
            raise DataError(
                f"{user} needs a discrete class, but {class_var.name!r} is continuous. Use one "
                f"for regression, or read the table with types={{{class_var.name!r}: 'discrete'}}."
            )
        return class_var

    def __getitem__(self, key: int | str | Variable) -> Variable:
        if isinstance(key, Variable):
            own = self[key.name]
            if own != key:
                raise DataError(f"The domain has {own!r}, which differs from {key!r}.")
            return own
        if isinstance(key, (int, np.integer, slice)):
            return self._variables[key]
        if key not in self._by_name:
            raise NotFound.of("column", key, self._by_name)
        return self._by_name[key]

    def __contains__(self, key: str | Variable) -> bool:
        if isinstance(key, str):
            return key in self._by_name
        own = self._by_name.get(key.name)
        return own is key or own == key

    def _has_all(self, variables: Iterable[Variable]) -> bool:
        """Whether each of the variables is one of the columns."""
        wanted = list(variables)
        return [self._by_name.get(variable.name) for variable in wanted] == wanted

    def __len__(self) -> int:
        return len(self._variables)

    def __iter__(self) -> Iterator[Variable]:
        return iter(self._variables)

    def _roles(self) -> tuple[object, ...]:
        return self._features, self._class_var, self._metas

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Domain) and self._roles() == other._roles()

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return Domain, self._roles()

    def _ipython_key_completions_(self) -> list[str]:
        return list(self._by_name)

    def summary(self) -> str:
        """The number of features, the class and the metas, in a line."""
        parts = [counted(len(self._features), "feature")]
        parts.append(f"class {quoted(self._class_var.name)}" if self._class_var else "no class")
        if self._metas:
            names = [meta.name for meta in self._metas]
            parts.append(f"metas {listing(names, _METAS_IN_A_SUMMARY, quoted)}")
        return ", ".join(parts)

    def _column_roles(self) -> list[str]:
        """'feature', 'class' or 'meta' for each of the columns."""
        classes = len(self._variables) - len(self._features)
        return ["feature"] * len(self._features) + ["class"] * classes + ["meta"] * len(self._metas)

    def _grids(self) -> list[Grid]:
        rows = []
        for column, role in zip(self.columns, self._column_roles()):
            values = ", ".join(column.values) if isinstance(column, Discrete) else kind_of(column)
            rows.append([column.name, role, values])
        return [Grid(f"Domain: {self.summary()}", ["name", "role", "values"], rows, most_rows=20)]


def kind_of(variable: Variable) -> str:
    """'discrete', 'continuous' or 'string'."""
    return type(variable).__name__.lower()
