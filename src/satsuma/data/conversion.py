"""Conversion of rows from one domain to another.

This is how a model takes raw rows. Each variable of the target is looked for in three ways:

1. The source has that very variable, and its column is used as it is.
2. The variable is derived, and is computed from its sources, which are looked for in turn.
3. The source has a column of that name, whose cells are matched by label or read as numbers.
"""

from collections.abc import Collection, Sequence

import numpy as np

from satsuma.arrays import Array
from satsuma.data import matching
from satsuma.data.building import stored_block
from satsuma.data.cells import Cells
from satsuma.data.domain import Domain
from satsuma.data.edits import refuse_raw_for_replaced
from satsuma.data.matching import UNLISTED, causes_of, spellings_of
from satsuma.data.rows import Rows
from satsuma.data.variable import (
    NEW_LABEL,
    Continuous,
    Derivation,
    Discrete,
    Output,
    StoredDerivation,
    String,
    Variable,
    joint_of,
    sources_of,
)
from satsuma.errors import DataError, did_you_mean, listing

# The user has to add every missing column, so all but a flood of them are named.
_MOST_MISSING_NAMED = 200


class _Missing(DataError):
    """The rows lack the columns named in `args`."""


def as_floats(variable: Variable, stored: Array) -> Array:
    """A stored column as users see it in `X`: NaN for an unknown value index."""
    if isinstance(variable, Discrete):
        return np.where(stored < 0, np.nan, stored)
    return stored


def convert(rows: Rows, source: Domain, target: Domain) -> Rows:
    """Rows of the source domain, with a column for each variable of the target."""
    if target is source:
        return rows
    refuse_raw_for_replaced(source, target.continuous_features)
    if source._has_all(target.columns):
        return rows
    refuse_raw_for_replaced(source, target._raw_features)
    return Converter(rows, source).convert(target.columns, ())


class Converter:
    """Finds each column: as it is, or computed from its sources, or by name and label."""

    def __init__(self, rows: Rows, source: Domain, withheld: Collection[str] = ()) -> None:
        """The `withheld` columns were made unknown on purpose, and so are not missing."""
        self._withheld = withheld
        self._rows = rows
        self._source = source
        self._columns: dict[Variable, Array] = {}
        #: For a recoded column, the notes that say why cells are unknown, and what they held.
        self._notes: dict[Variable, dict[Variable, Array]] = {}
        #: By the id of a derivation, what it computed, as columns by rows.
        self._computed: dict[int, Array] = {}
        #: By name, the number of rows in which a derived column is undefined, and so unknown.
        self.undefined: dict[str, int] = {}

    def convert(self, needed: Collection[Variable], optional: Collection[Variable]) -> Rows:
        """Rows with the needed columns, and with those optional ones that can be had."""
        columns = {}
        missing: list[str] = []
        for variable in needed:
            try:
                columns[variable] = self._column(variable)
            except _Missing as error:
                missing += error.args
        if missing:
            raise self._missing_error(missing)

        undefined_in_needed = self.undefined.copy()
        for variable in optional:
            try:
                columns[variable] = self._column(variable)
            except DataError:
                continue
        self.undefined = undefined_in_needed
        return self._rows.on(self._cells(columns))

    def _missing_error(self, missing: list[str]) -> DataError:
        names = [x.name for x in self._source.columns if not self._is_absent_meta(x)]
        unused = set(names) - {variable.name for variable in self._columns}
        return DataError(
            f"Missing columns: {listing(dict.fromkeys(missing), _MOST_MISSING_NAMED)}. "
            f"The data has {listing(names)}.{did_you_mean(missing[0], sorted(unused))} "
            "Add or rename them; their values may be unknown."
        )

    def _cells(self, columns: dict[Variable, Array]) -> Cells:
        """The columns with their notes. A block that was computed in stored form is not copied."""
        copied = {}
        # By the id of a derivation, the names of its block's columns; "" for one that is not used.
        names_in_block: dict[int, list[str]] = {}
        for variable, column in columns.items():
            output = variable.derivation
            if not (isinstance(output, Output) and self._has_stored_block(output.joint)):
                copied[variable] = column
                continue
            key = id(output.joint)
            if key not in names_in_block:
                names_in_block[key] = [""] * len(self._computed[key])
            names_in_block[key][output.index] = variable.name
        cells = Cells.from_columns(list(copied), list(copied.values()), self._rows.size)
        names = [*cells.names, *names_in_block.values()]
        blocks = [*cells.blocks, *(self._computed[key] for key in names_in_block)]

        unchanged = {variable.name for variable in columns if variable in self._source}
        notes = {note: self._rows.column(note) for note in self._rows.cells.notes(unchanged)}
        for recoded in filter(columns.__contains__, self._notes):
            notes |= self._notes[recoded]
        for note, column in notes.items():
            names.append([note.name])
            blocks.append(column[None])
        return Cells(names, blocks, cells.size)

    def _has_stored_block(self, joint: Derivation) -> bool:
        return isinstance(joint, StoredDerivation) and id(joint) in self._computed

    def _column(self, variable: Variable) -> Array:
        if variable not in self._columns:
            self._columns[variable] = self._find(variable)
        return self._columns[variable]

    def _find(self, variable: Variable) -> Array:
        if variable in self._source:
            return self._rows.column(variable)
        if variable.derivation is None:
            return self._by_name(variable)
        joint = joint_of(variable.derivation)
        if id(joint) not in self._computed:
            try:
                sources = self.sources_for(joint)
            except DataError as error:
                # A derived column that went through a file has only its name and labels left.
                try:
                    return self._by_name(variable, every_label=True)
                except DataError:
                    raise error from None
            self._computed[id(joint)] = self._compute(variable, joint, sources)
        return self._own_column(variable, joint)

    def sources_for(self, derivation: Derivation) -> list[Array]:
        """The columns that a derivation reads, in the form that it takes them."""
        columns = []
        missing: list[str] = []
        for variable in sources_of(derivation):
            try:
                columns.append(self._as_source(variable, derivation))
            except _Missing as error:
                missing += error.args
        if missing:
            raise _Missing(*dict.fromkeys(missing))
        return columns

    def _as_source(self, variable: Variable, derivation: Derivation) -> Array:
        if self._is_absent_meta(variable):
            raise _Missing(variable.name)
        column = self._column(variable)
        if not isinstance(variable, Discrete):
            return column
        if isinstance(derivation, StoredDerivation):
            return self._with_unlisted(variable, column, NEW_LABEL)
        if getattr(derivation, "_reads_unlisted", False):
            return self._with_unlisted(variable, as_floats(variable, column), -1)
        return as_floats(variable, column)

    def _with_unlisted(self, variable: Discrete, column: Array, mark: int) -> Array:
        """The column with a mark where it is unknown because its label is not listed."""
        note = causes_of(variable.name)
        if variable in self._notes:
            return np.where(self._notes[variable][note] == UNLISTED, mark, column)
        if note.name in self._rows.cells.places and variable in self._source:
            return np.where(self._rows.column(note) == UNLISTED, mark, column)
        return column

    def _is_absent_meta(self, variable: Variable) -> bool:
        """An outer model goes on without a meta that its rows lack. An inner one may need it."""
        given = self._source.find(variable.name)
        if given is None or given.name in self._rows.cells.places or given.name in self._withheld:
            return False
        return given in self._source.metas

    def _compute(self, variable: Variable, joint: Derivation, sources: Sequence[Array]) -> Array:
        if not isinstance(joint, StoredDerivation):
            return np.asarray(joint.compute(*sources), dtype=float).T
        computed = joint.compute_stored(*sources)
        if computed.undefined:
            self.undefined[variable.name] = computed.undefined
        return computed.block

    def _own_column(self, variable: Variable, joint: Derivation) -> Array:
        """The variable's part of what its derivation computed, in stored form."""
        computed = self._computed[id(joint)]
        is_output = isinstance(variable.derivation, Output)
        index = variable.derivation.index if isinstance(variable.derivation, Output) else 0
        if isinstance(joint, StoredDerivation):
            stored: Array = computed[index]
            return stored
        if is_output and computed.ndim == 2 and index < len(computed):
            computed = computed[index]
        if computed.shape != (self._rows.size,):
            raise DataError(
                f"The derivation of {variable.name!r} must give one value for each row. For "
                "several variables, return rows by columns, and give each derivation.output(i)."
            )
        column: Array = stored_block([variable], computed[:, None], [0])[0]
        return column

    def _by_name(self, variable: Variable, every_label: bool = False) -> Array:
        """The source's column of the same name, read as this variable."""
        source = self._source.find(variable.name)
        if source is None:
            raise _Missing(variable.name)
        own = source.derivation
        if own and not own._stands_in_for(variable.derivation):
            raise DataError(
                f"Column {source.name!r} was preprocessed in another way than the one needed here. "
                "Pass the raw rows: a model applies its own preprocessing."
            )
        if isinstance(variable, Continuous) and isinstance(source, Discrete):
            # Labels such as 0 and 1 give the numbers quickly, unless cells were written otherwise.
            has_spellings = spellings_of(source.name).name in self._rows.cells.places
            if source._as_numbers is not None and not has_spellings:
                return source._as_numbers.take(self._rows.column(source))
        if not isinstance(variable, Discrete):
            return matching.as_numbers_or_texts(self._rows, source, variable)
        column, causes = matching.as_labels(self._rows, source, variable, every_label)
        if (causes >= 0).any():
            self._notes[variable] = {causes_of(variable.name): causes}
        is_unlisted = causes == UNLISTED
        if is_unlisted.any():  # a model that reads texts can still have them
            written = matching.as_numbers_or_texts(self._rows, source, String(variable.name))
            spellings = np.where(is_unlisted, written, variable.labels(column))
            self._notes[variable][spellings_of(variable.name)] = spellings
        return column
