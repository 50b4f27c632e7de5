"""Tables: how one is made, and how it gives another. `Columnar` has the arrays that it gives."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, Never, overload

import numpy as np
from numpy.typing import ArrayLike

from satsuma.arrays import Array
from satsuma.contents import Immutable
from satsuma.data import arranging, building, description, frequencies
from satsuma.data.cells import Cells
from satsuma.data.columnar import Columnar
from satsuma.data.conversion import convert
from satsuma.data.crosstab import Crosstab, crosstab
from satsuma.data.domain import Domain
from satsuma.data.edits import edited
from satsuma.data.formula.derivation import derived_column
from satsuma.data.instance import Instance, rows_of
from satsuma.data.rows import Rows, checked_groups, checked_weights, positions
from satsuma.data.variable import String, Variable
from satsuma.display import Grid, Printable
from satsuma.errors import DataError
from satsuma.hints import with_hints
from satsuma.labels import in_one_spelling

# The arguments of `Table` that are not passed on to a reader.
_NO_OPTION = ("self", "source", "rows", "mistyped")


def is_frame(source: object) -> bool:
    """Whether `source` offers Arrow's stream interface, as pandas and Polars frames do."""
    return hasattr(source, "__arrow_c_stream__")


def _domain_of_instances(source: Any) -> Domain:
    is_list = isinstance(source, list | tuple) and len(source) > 0
    if not (is_list and all(isinstance(row, Instance) for row in source)):
        raise _not_a_source(source)
    domain: Domain = source[0].domain
    return domain


def _not_a_source(source: object) -> TypeError:
    return TypeError(
        f"Cannot make a table from this {type(source).__name__}. Use Table(name), Table(path), "
        "Table(frame), Table(domain, rows), Table(instances) or Table.from_numpy(X, y)."
    )


@with_hints("table")
class Table(Columnar, Printable, Immutable, Sequence[Instance]):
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

    #: The name of the data set or file, if there was one.
    name: str

    def __init__(
        self,
        source: Any,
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
        given = locals() | mistyped  # the reader refuses a mistyped option, and names the nearest
        options = {name: x for name, x in given.items() if x is not None and name not in _NO_OPTION}
        if rows is None and (isinstance(source, str | PathLike) or is_frame(source)):
            from satsuma.data.exchange import read  # it loads pyarrow

            self._set(*read(source, options))
        elif options:
            raise TypeError(f"{next(iter(options))}= is for reading a file or a frame.")
        elif not isinstance(source, Domain) and rows is None:
            domain = _domain_of_instances(source)
            self._set(domain, rows_of(domain, source), "")
        elif not isinstance(source, Domain):
            raise _not_a_source(source)
        elif isinstance(rows, Table) or is_frame(rows):
            table = rows if isinstance(rows, Table) else Table(rows, metas=True)
            self._set(source, convert(table._rows, table.domain, source), table.name)
        else:
            self._set(source, rows_of(source, () if rows is None else rows), "")

    def _set(self, domain: Domain, rows: Rows, name: str) -> None:
        attributes = self.__dict__  # because `__setattr__` refuses
        attributes["domain"] = domain
        attributes["_rows"] = rows
        attributes["name"] = name

    @classmethod
    def _of(cls, domain: Domain, rows: Rows, name: str = "") -> Table:
        table = object.__new__(cls)
        table._set(domain, rows, name)
        return table

    def _with_rows(self, rows: Rows) -> Table:
        return self._of(self.domain, rows, self.name)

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

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Instance: ...
    @overload
    def __getitem__(self, key: slice | Array | Sequence[int]) -> Table: ...
    @overload
    def __getitem__(self, key: str | Variable) -> Array: ...
    def __getitem__(self, key: Any) -> Instance | Table | Array:
        size = self._rows.size
        if isinstance(key, (int, np.integer)):
            if not -size <= key < size:
                raise IndexError(f"There is no row {key}: the table has {size} rows.")
            at = int(key) % size
            return Instance._of(self.domain, self._rows.choose(slice(at, at + 1)))
        if isinstance(key, str | Variable):
            return self.column(key)
        return self._with_rows(self._rows.choose(positions(key, size)))

    def _ipython_key_completions_(self) -> list[str]:
        return self.domain._ipython_key_completions_()

    def __iter__(self) -> Iterator[Instance]:
        for at in range(len(self)):
            yield Instance._of(self.domain, self._rows.choose(slice(at, at + 1)))

    def select(self, *names: arranging.Names) -> Table:
        """The table with only these features, in this order. It keeps the class and the metas.

        >>> Table("titanic").select("sex", "age")[0]
        ['male', 'adult', 'yes']
        """
        return Table(arranging.selected(self.domain, names), self)

    def drop(self, *names: arranging.Names) -> Table:
        """The table without these columns."""
        return Table(arranging.dropped(self.domain, names), self)

    def with_class(self, name: str | Variable) -> Table:
        """The table with another column as its class. The old class becomes a meta."""
        column = self.domain[name]
        if isinstance(column, String):
            as_labels = self.drop(column).with_column(column.name, self.column(column))
            return as_labels.with_class(column.name)
        return Table(arranging.with_class(self.domain, column), self)

    def with_column(self, name: str | Variable, values: Iterable[object]) -> Table:
        """The table with one more feature, or with the column of this name replaced in its role.

        Numbers make a continuous column, and labels or truth values a discrete one. Give a
        variable instead of a name to say otherwise. For a column that a model is to compute by
        itself, use `derive`.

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
        rows = self._rows
        has_all_cells = isinstance(rows.index, slice) and rows.size == rows.cells.size
        if not has_all_cells:  # the new column has no cells for the other rows
            rows = rows.compact(self.domain.columns)
        rows = rows.on(rows.cells.with_column(variable, stored))
        return self._of(arranging.with_variable(self.domain, variable), rows, self.name)

    def crosstab(self, down: str | Variable, across: str | Variable | None = None) -> Crosstab:
        """The weight of the rows with each pair of values. `across` defaults to the class.

        >>> Table("titanic").crosstab("sex", "survived")["female", "yes"]
        344.0
        """
        second = self.domain.require_class() if across is None else self.domain[across]
        return crosstab(self._rows, self.domain[down], second)

    def set_aside(self, name: str | Variable, purpose: str) -> Table:
        """The table with this column as a meta, because it gives the weights, groups or folds."""
        variable = self.domain[name]
        if variable in self.domain.metas:
            return self
        return Table(arranging.with_meta(self.domain, variable, purpose), self)

    def with_cells_of(self, other: Table) -> Table:
        """The columns of `other`, which has as many rows, with this table's weights and groups."""
        rows = self._rows.on(other._rows.cells, other._rows.index)
        return self._of(other.domain, rows, self.name)

    def with_weights(self, weights: ArrayLike | Variable | None) -> Table:
        """The table with other weights: an array, None, or a column, which becomes a meta."""
        old = self._rows.weights
        if weights is old:
            return self
        if isinstance(weights, str | Variable):
            return self.set_aside(weights, "weights").with_weights(self.column(weights))
        new = None if weights is None else checked_weights(weights, len(self))
        if new is not None and old is not None and np.array_equal(new, old):
            return self._with_rows(self._rows)  # what was counted for these rows still holds
        return self._with_rows(frequencies.judged(self.domain, self._rows.with_weights(new)))

    def reweighted(self, weights: Array) -> Table:
        """The table with weights that were computed, and so are no counts."""
        return self._with_rows(self._rows.with_weights(checked_weights(weights, len(self))))

    def with_groups(self, groups: ArrayLike | Variable | None) -> Table:
        """The table with other groups: an array, None, or a column, which becomes a meta."""
        if isinstance(groups, str | Variable):
            cells = self.column(groups)
            if isinstance(self.domain[groups], String):
                cells = in_one_spelling(cells)
            return self.set_aside(groups, "groups").with_groups(cells)
        if groups is None or groups is False:
            return self._with_rows(self._rows.with_groups(None))
        return self._with_rows(self._rows.with_groups(checked_groups(groups, len(self))))

    def repeat(self) -> Table:
        """Each row as many times as its whole weight says, with weight 1.

        >>> len(Table("iris")[:3].with_weights([2, 0, 3]).repeat())
        5
        """
        return self._with_rows(frequencies.repeated(self._rows))

    def usable(self) -> Table:
        """The rows that can be learned from; it is an error to have none."""
        name = self.domain.require_class().name
        if self._rows.usable_for == name:
            return self
        is_usable = self._usable_rows()
        if not is_usable.any():
            raise DataError(self._why_unusable(name))
        if is_usable.all():
            self._rows.usable_for = name
            return self
        rows = self._rows.choose(np.flatnonzero(is_usable))
        rows.key = (self._rows.key, "usable", name)  # every call chooses the same rows
        rows.usable_for = name
        return self._with_rows(rows)

    def _why_unusable(self, name: str) -> str:
        if not len(self):
            return "The table has no rows. Give it at least one with a known class."
        cause = "is known only in rows of zero weight"
        if np.isnan(self.y).all():
            cause = "is unknown in all rows"
        return f"The class {name!r} {cause}. Label some rows, or choose another class."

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
