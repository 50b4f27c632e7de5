"""Tables: a domain and rows."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from os import PathLike
from typing import Any, Never, Protocol, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array, read_only
from satsuma.contents import Immutable
from satsuma.data import building, conversion, description, frequencies
from satsuma.data.cells import Cells, by_storage
from satsuma.data.crosstab import Crosstab, crosstab
from satsuma.data.domain import Domain
from satsuma.data.edits import edited
from satsuma.data.formula.derivation import derived_column
from satsuma.data.instance import Instance, rows_of
from satsuma.data.label_array import LabelArray
from satsuma.data.matching import UNLISTED, causes_of
from satsuma.data.rows import Rows, checked_groups, checked_weights, positions
from satsuma.data.scope import current_cache
from satsuma.data.variable import Discrete, String, Variable
from satsuma.display import Grid, Printable
from satsuma.errors import DataError
from satsuma.hints import with_hints


class _Sized(Protocol):
    @property
    def nbytes(self) -> int: ...


T = TypeVar("T", bound=_Sized)

# Work on this many cells at a time stays in the processor's cache.
CELLS_AT_ONCE = 2**16
_NO_OPTION = ("self", "source", "rows", "mistyped")


def is_frame(source: object) -> bool:
    """Whether `source` offers Arrow's stream interface, as pandas and Polars frames do."""
    return hasattr(source, "__arrow_c_stream__")


def _places_by_storage(domain: Domain) -> list[tuple[tuple[Variable, ...], Array]]:
    """The features that are stored together, with their positions among all."""
    places = {feature.name: at for at, feature in enumerate(domain.features)}
    kinds = by_storage(domain.features).values()
    return [(tuple(kind), np.array([places[x.name] for x in kind])) for kind in kinds]


@with_hints("table")
class Table(Printable, Immutable, Sequence[Instance]):
    """Immutable rows of values, with weights and groups that follow them everywhere.

    - `Table("titanic")` is a bundled data set, and `Table("trial.csv", target="outcome")` a file.
    - `Table(frame, target="outcome")` takes a pandas or Polars frame.
    - `Table(domain, other_table)` converts; `Table(domain, lists)` and `Table(instances)` build.

    The options are for files and frames:

    - `target` is the class, which is otherwise the last column; False for none.
    - `types` says by name that a column is "discrete", "continuous" or "string", or lists labels.
    - `weights` and `groups` each name a column. `metas` are not learned from; `ignore` is not read.
    - An id that recurs gives the groups, unless `groups=False`.
    - `unknown` lists further marks for an unknown value.
    - `decimal`, `delimiter`, `encoding`, `header` (its line) and `sheet` replace the guesses.

    >>> data = Table("titanic")
    >>> len(data), data[0]
    (2201, ['first', 'adult', 'male', 'yes'])
    """

    # Plain attributes, because IPython completes no column names behind a property.
    domain: Domain
    #: The name of the data set or file, if there was one.
    name: str
    _rows: Rows

    def __init__(
        self,
        source: object,
        rows: Table | Iterable[object] | None = None,
        *,
        target: str | bool | None = None,
        types: Mapping[str, str | Sequence[object]] | None = None,
        weights: str | None = None,
        groups: str | bool | None = None,
        metas: str | Iterable[str] | bool | None = None,
        ignore: str | Iterable[str] | None = None,
        unknown: object = None,
        decimal: str | None = None,
        delimiter: str | None = None,
        encoding: str | None = None,
        header: int | None = None,
        sheet: str | int | None = None,
        **mistyped: Never,
    ) -> None:
        given = locals() | mistyped
        options = {name: x for name, x in given.items() if x is not None and name not in _NO_OPTION}
        if rows is None and (isinstance(source, str | PathLike) or is_frame(source)):
            from satsuma.data.exchange import read

            self._set(*read(source, options))
            return
        if options:
            raise TypeError(f"{next(iter(options))}= is for reading a file or a frame.")
        if not isinstance(source, Domain):
            listed = source if isinstance(source, list | tuple) and rows is None else ()
            if not (listed and all(isinstance(row, Instance) for row in listed)):
                raise TypeError(
                    f"Cannot make a table from this {type(source).__name__}. Use Table(name), "
                    "Table(path), Table(frame), Table(domain, rows), Table(instances) or "
                    "Table.from_numpy(X, y)."
                )
            source, rows = listed[0].domain, listed
        if not isinstance(rows, Table) and is_frame(rows):
            rows = Table(rows, metas=True)
        if isinstance(rows, Table):
            self._set(source, conversion.convert(rows._rows, rows.domain, source), rows.name)
        else:
            self._set(source, rows_of(source, () if rows is None else rows), "")

    def _set(self, domain: Domain, rows: Rows, name: str) -> None:
        vars(self).update(domain=domain, _rows=rows, name=name)

    @classmethod
    def _of(cls, domain: Domain, rows: Rows, name: str = "") -> Table:
        table = object.__new__(cls)
        state = table.__dict__
        state["domain"], state["_rows"], state["name"] = domain, rows, name
        return table

    def _with_stored(self, domain: Domain, columns: Sequence[Array]) -> Table:
        """As many unweighted rows, with other columns, which are in stored form."""
        cells = Cells.from_columns(domain.columns, columns, len(self))
        return self._of(domain, Rows(cells), self.name)

    @classmethod
    def from_numpy(
        cls, X: ArrayLike, y: ArrayLike | None = None, domain: Domain | None = None
    ) -> Table:
        """Copy arrays into a table. NaN is unknown.

        With a domain, discrete columns hold value indices. Without one, the features are
        continuous, and the class is discrete unless `y` is float.
        """
        return cls._of(*building.from_numpy(X, y, domain))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(
            f"A table cannot be changed, so {name!r} cannot be set. Make a new one."
        )

    def __len__(self) -> int:
        return self._rows.size

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Instance: ...
    @overload
    def __getitem__(self, key: slice | Array | Sequence[int]) -> Table: ...
    @overload
    def __getitem__(self, key: str | Variable) -> Array: ...
    def __getitem__(self, key: Any) -> Instance | Table | Array:
        size = self._rows.size
        if not isinstance(key, (int, np.integer)):
            if isinstance(key, str | Variable):
                return self.column(key)
            return self._of(self.domain, self._rows.choose(positions(key, size)), self.name)
        if not -size <= key < size:
            raise IndexError(f"There is no row {key}: the table has {size} rows.")
        at = int(key) % size
        return Instance._of(self.domain, self._rows.choose(slice(at, at + 1)))

    def _ipython_key_completions_(self) -> list[str]:
        return self.domain._ipython_key_completions_()

    def __iter__(self) -> Iterator[Instance]:
        domain, choose = self.domain, self._rows.choose
        return (Instance._of(domain, choose(slice(at, at + 1))) for at in range(len(self)))

    def stored(self, variable: Variable) -> Array:
        """A column as it is kept: value indices with -1 for unknown, floats, or texts."""
        return self._rows.column(variable)

    def block(self, variables: Sequence[Variable]) -> Array:
        """One or more stored columns, as columns by rows: a read-only view, or a copy."""
        return self._rows.cells.block(variables, self._rows.index)

    def blocks(
        self, variables: Sequence[Variable], least: int = 1
    ) -> Iterator[tuple[slice, Array]]:
        """`block` for a few columns at a time, as (which of `variables`, their block)."""
        step = max(least, CELLS_AT_ONCE // max(1, len(self)))
        for start in range(0, len(variables), step):
            which = slice(start, min(start + step, len(variables)))
            yield which, self.block(variables if step >= len(variables) else variables[which])

    def column(self, key: int | str | Variable) -> Array:
        """Labels (None for unknown) for a discrete column; floats for a continuous one."""
        variable = self.domain[key]
        stored = self.stored(variable)
        return (
            read_only(LabelArray.of(variable, stored)) if isinstance(variable, Discrete) else stored
        )

    @cached_property
    def X(self) -> Array:
        """The features as floats, rows by features: value indices if discrete, NaN if unknown."""
        domain, matrix = self.domain, np.empty((len(self.domain.features), len(self)))
        for kind, places in domain._remember("X", _places_by_storage, domain):
            for which, block in self.blocks(kind):
                matrix[places[which]] = conversion.as_floats(kind[0], block)
        return read_only(matrix).T

    @cached_property
    def y(self) -> Array:
        """The class as floats: value indices if discrete, NaN if unknown."""
        class_var = self.domain.require_class()
        return read_only(conversion.as_floats(class_var, self.stored(class_var)))

    @property
    def weights(self) -> Array:
        """The weight of each row; all ones on an unweighted table."""
        weights = self._rows.weights
        return read_only(np.ones(len(self))) if weights is None else weights

    @property
    def explicit_weights(self) -> Array | None:
        """The weights, or None on an unweighted table."""
        return self._rows.weights

    @property
    def groups(self) -> Array | None:
        """The group of each row, or None. Sampling keeps a group's rows together."""
        return self._rows.groups

    @property
    def groups_are_guessed(self) -> bool:
        """Whether the reader took the groups from an id. Such groups never cause a refusal."""
        return self._rows.groups is not None and self._rows.guess is not None

    @property
    def unlisted(self) -> dict[str, Array]:
        """By column, a mask of the rows that are unknown because their label is not listed."""
        cells, masks = self._rows.cells, {}
        for name in cells.noted:
            if name in self.domain._places and (causes := causes_of(name)).name in cells.places:
                masks[name] = self.stored(causes) == UNLISTED
        return masks

    def X_with_unlisted(self) -> Array:
        """A copy of `X` in which an `unlisted` label is -1, so that it is no unknown one."""
        X = np.array(self.X)
        for name, is_unlisted in self.unlisted.items():
            X[is_unlisted, self.domain.features.index(self.domain[name])] = -1
        return X

    @property
    def sampling_units(self) -> Array:
        """For each row, the number of what is sampled as a whole: its group, or else itself."""
        if self.groups is None:
            return np.arange(len(self))
        return np.unique(self.groups, return_inverse=True)[1]

    @property
    def is_counted(self) -> bool:
        """Whether this is a frequency table, or was made from one."""
        return self._rows.are_counts

    def _named(self, names: Iterable[str | Variable | Iterable[str | Variable]]) -> list[Variable]:
        """The variables for names, or for collections of them."""
        lists = (x if isinstance(x, Iterable) and not isinstance(x, str) else [x] for x in names)
        return list(dict.fromkeys(self.domain[name] for each in lists for name in each))

    def select(self, *names: str | Variable | Iterable[str | Variable]) -> Table:
        """The table with only these features, in this order. It keeps the class and the metas.

        >>> Table("titanic").select("sex", "age")[0]
        ['male', 'adult', 'yes']
        """
        chosen, class_var = self._named(names), self.domain.class_var
        features = [v for v in chosen if v != class_var and not isinstance(v, String)]
        metas = [meta for meta in self.domain.metas if meta not in features]
        return Table(Domain(features, class_var, metas), self)

    def drop(self, *names: str | Variable | Iterable[str | Variable]) -> Table:
        """The table without these columns."""
        dropped, domain = set(self._named(names)), self.domain
        features = [v for v in domain.features if v not in dropped]
        class_var = None if domain.class_var in dropped else domain.class_var
        return Table(
            Domain(features, class_var, [v for v in domain.metas if v not in dropped]), self
        )

    def with_class(self, name: str | Variable) -> Table:
        """The table with another column as its class. The old class becomes a meta."""
        class_var, old = self.domain[name], self.domain.class_var
        if isinstance(class_var, String):
            labelled = self.drop(name).with_column(class_var.name, self.column(name))
            return labelled.with_class(class_var.name)
        rest = self.drop(class_var).domain
        metas = rest.metas if old is None or old == class_var else [*rest.metas, old]
        # A feature that is computed from the class would give it away.
        only_class = Domain([], class_var)
        features = [x for x in rest.features if not only_class.comes_from_class(x)]
        leaking = [x for x in rest.features if only_class.comes_from_class(x)]
        return Table(Domain(features, class_var, [*metas, *leaking]), self)

    def with_column(self, name: str | Variable, values: Iterable[object]) -> Table:
        """The table with one more feature, or with the column of this name replaced in its role.

        Numbers make a continuous column, and labels or truth values a discrete one. Give a
        variable instead of a name to say otherwise.

        >>> data = Table("iris")
        >>> data.with_column("area", data["petal length"] * data["petal width"]).domain["area"]
        Continuous('area')
        """
        variable, stored = building.new_column(name, values, len(self))
        if variable.name in self.domain:
            old = self.domain[variable.name]
            if old != self.domain.class_var:
                variable = edited(old, self.stored(old), variable, stored)
        return self._with(variable, stored)

    def derive(self, name: str, formula: str, *, day_first: bool | None = None) -> Table:
        """The table with one more feature, which a model then computes from raw rows by itself.

        The formula is in Python's syntax, with backticks around a name that needs them.
        `day_first` is for dates such as 03/04/2024, if the table does not show their order.

        >>> Table("iris").derive("area", "`petal length` * `petal width`")[50]["area"]
        <satsuma.Value 'area'=6.58>
        """
        return self._with(*derived_column(name, formula, day_first, self.domain, self._rows))

    def _with(self, variable: Variable, stored: Array) -> Table:
        old, rows = self.domain, self._rows
        features, class_var, metas = old.features, old.class_var, old.metas
        if variable.name not in old:
            (metas if isinstance(variable, String) else features).append(variable)
        elif old[variable.name] == class_var:
            class_var = variable
        else:
            role = metas if old[variable.name] in metas else features
            role[role.index(old[variable.name])] = variable
        if not isinstance(rows.index, slice) or rows.size != rows.cells.size:
            rows = rows.compact(old.columns)
        rows = rows.on(rows.cells.with_column(variable, stored))
        return self._of(Domain(features, class_var, metas), rows, self.name)

    def crosstab(self, down: str | Variable, across: str | Variable | None = None) -> Crosstab:
        """The weight of the rows with each pair of values. `across` defaults to the class.

        >>> Table("titanic").crosstab("sex", "survived")["female", "yes"]
        344.0
        """
        second = self.domain.require_class() if across is None else self.domain[across]
        return crosstab(self._rows, self.domain[down], second)

    def set_aside(self, name: str | Variable, purpose: str) -> Table:
        """The table with this column as a meta, because it gives the weights, groups or folds."""
        domain = self.domain
        variable = domain[name]
        if variable == domain.class_var:
            raise DataError(f"The class {variable.name!r} cannot give the {purpose}.")
        if variable in domain.metas:
            return self
        features = [feature for feature in domain.features if feature != variable]
        return Table(Domain(features, domain.class_var, [*domain.metas, variable]), self)

    def with_cells_of(self, other: Table) -> Table:
        """The columns of `other`, which has as many rows, with this table's weights and groups."""
        rows = self._rows.on(other._rows.cells, other._rows.index)
        return self._of(other.domain, rows, self.name)

    def with_weights(self, weights: ArrayLike | Variable | None) -> Table:
        """The table with other weights: an array, None, or a column, which becomes a meta."""
        old = self._rows
        if weights is old.weights:
            return self
        if isinstance(weights, str | Variable):
            return self.set_aside(weights, "weights").with_weights(self.column(weights))
        domain = self.domain
        array = None if weights is None else checked_weights(weights, len(self))
        if array is not None and old.weights is not None and np.array_equal(array, old.weights):
            return self._of(domain, old, self.name)
        rows = old.with_weights(array)
        return self._of(domain, frequencies.judged(domain, rows), self.name)

    def reweighted(self, weights: Array) -> Table:
        """The table with weights that were computed, and so are no counts."""
        old, array = self._rows, checked_weights(weights, len(self))
        return self._of(self.domain, old.with_weights(array), self.name)

    def with_groups(self, groups: ArrayLike | Variable | None) -> Table:
        """The table with other groups: an array, None, or a column, which becomes a meta."""
        if isinstance(groups, str | Variable):
            return self.set_aside(groups, "groups").with_groups(self.column(groups))
        old = self._rows
        array = None if groups is None or groups is False else checked_groups(groups, len(self))
        rows = old.with_groups(array)
        return self._of(self.domain, rows, self.name)

    def repeat(self) -> Table:
        """Each row as many times as its whole weight says, with weight 1.

        >>> len(Table("iris")[:3].with_weights([2, 0, 3]).repeat())
        5
        """
        return self._of(self.domain, frequencies.repeated(self._rows), self.name)

    def _usable_rows(self) -> Array:
        """A mask of the rows that can be learned from: a known class and a positive weight."""
        class_var = self.domain.require_class()
        stored = self.stored(class_var)
        known: Array = stored >= 0 if isinstance(class_var, Discrete) else ~np.isnan(stored)
        return known if self._rows.weights is None else known & (self._rows.weights > 0)

    def usable(self) -> Table:
        """The rows that can be learned from; it is an error to have none."""
        name = self.domain.require_class().name
        if self._rows.usable_for == name:
            return self
        if not len(self):
            raise DataError("The table has no rows. Give it at least one with a known class.")
        mask = self._usable_rows()
        if not mask.any():
            unknown = np.isnan(self.y).all()
            cause = "is unknown in all rows" if unknown else "is known only in rows of zero weight"
            raise DataError(
                f"The class {name!r} {cause}. Label some rows, or choose another class."
            )
        if mask.all():
            self._rows.usable_for = name
            return self
        rows = self._rows.choose(np.flatnonzero(mask))
        rows.key, rows.usable_for = (self._rows.key, "usable", name), name
        return self._of(self.domain, rows, self.name)

    def _recall(self, key: Hashable) -> Any:
        """What was kept under `key` for these rows and weights, by any choice of columns."""
        cache = current_cache()
        entry = None if cache is None else cache.get((self._rows.key, key))
        return entry and entry[0]

    def _keep(self, key: Hashable, value: T) -> T:
        """Keep a value for `_recall` until the outermost call ends, if there is room."""
        if (cache := current_cache()) is not None:
            # A row's fold, position, weight and group are kept too, however narrow the table.
            size = self._rows.cells.nbytes + 16 * self._rows.cells.size
            cache.put((self._rows.key, key), value, value.nbytes, size)
        return value

    def describe(self) -> description.Description:
        """A weighted summary of each column."""
        return description.describe(self.name, self.domain, self._rows)

    def save(self, path: str | PathLike[str]) -> None:
        """Write `.tab` or `.parquet`, which keep everything, or `.csv` or `.tsv`."""
        from satsuma.data.exchange import write

        write(self.domain, self._rows, path)

    def to_pandas(self) -> Any:
        """A data frame with the class last. `Table(frame)` gives this table again."""
        from satsuma.data.exchange import to_pandas

        return to_pandas(self.domain, self._rows)

    def __reduce__(self) -> tuple[object, ...]:
        return Table._of, (self.domain, self._rows.compact(self.domain.columns), self.name)

    def _grids(self) -> list[Grid]:
        return [description.rows_grid(self.name, self.domain, self._rows)]
