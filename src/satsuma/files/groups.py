"""The guess that an id which recurs gives the groups.

Random folds that split a patient's visits test a model on patients whom it knows already. So the
rows that share an id become a group, unless the user or the file says what the groups are.
"""

from collections.abc import Iterable
from typing import NamedTuple

import attrs
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from satsuma.arrays import Array
from satsuma.errors import listing
from satsuma.files.options import Options
from satsuma.files.roles import names_an_id
from satsuma.files.source import Column, RawColumn, Source, to_numpy
from satsuma.labels import in_one_spelling, spellings_to_merge

# One of the usual ten folds has a tenth of the rows. A group of twice that size cannot be balanced,
# and its column is more likely a counter within a household, or has a code for "no id".
_LARGEST_SHARE = 0.2
# Guessed groups are stored under this name and their id's, so they are read back as a guess.
_STORED_PREFIX = "group guessed from "


@attrs.frozen
class GroupGuess:
    """What the reader made of a table's recurring ids."""

    #: The id that gives the groups, or None if none does.
    column: str | None = None
    #: Ids of which none contains the others, so that the user must choose.
    crossed: tuple[str, ...] = ()
    #: Ids that were passed over, because one value has too many of the rows.
    too_large: tuple[str, ...] = ()

    @property
    def stored_name(self) -> str:
        """What a file or a frame calls the column of these groups."""
        return f"{_STORED_PREFIX}{self.column}"

    def notes(self) -> list[str]:
        """What was decided, in sentences that say how to decide otherwise."""
        notes = []
        if self.column is not None:
            notes.append(
                f"The id {self.column!r} recurs, so it gives the groups. "
                "Read the table with groups=False to decline."
            )
        return notes + self.notes_on_unused()

    def notes_on_unused(self) -> list[str]:
        """The notes on the recurring ids that do not give the groups."""
        notes = [
            f"The id {name!r} recurs, but gives no groups: one value has too many of the rows. "
            f"To use it, read the table with groups={name!r}."
            for name in self.too_large
        ]
        if self.crossed:
            notes.append(
                f"The ids {listing(self.crossed)} recur and cross, so none gives the groups. "
                f"Choose one, as in groups={self.crossed[0]!r}."
            )
        return notes


class _Id(NamedTuple):
    """An id column as its distinct values, and each row's place among them (-1 if blank)."""

    name: str
    values: Array
    places: Array

    @property
    def largest_group(self) -> int:
        return int(np.bincount(self.places + 1)[1:].max(initial=0))

    @property
    def group_count(self) -> int:
        return len(self.values) + int(np.count_nonzero(self.places < 0))

    def contains(self, finer: "_Id") -> bool:
        """Whether each value of the `finer` id goes with only one value of this id."""
        known = (self.places >= 0) & (finer.places >= 0)
        owners = np.empty(len(finer.values), np.intp)
        owners[finer.places[known]] = self.places[known]
        return np.array_equal(owners[finer.places[known]], self.places[known])


def holds_guessed_groups(column: Column | RawColumn) -> bool:
    """Whether a column has groups that a reader guessed, now or before they were stored."""
    return column.role == "group" and column.name.startswith(_STORED_PREFIX)


def with_guessed_groups(
    columns: list[Column], source: Source, options: Options
) -> tuple[list[Column], GroupGuess | None]:
    """The columns, with one more if an id gives the groups; and the guess, if there was one."""
    for column in columns:
        if holds_guessed_groups(column):
            return columns, GroupGuess(column.name.removeprefix(_STORED_PREFIX))
        if column.role == "group":
            return columns, None
    # With metas=True, the rows are read for a domain that exists already.
    if options.groups is False or options.metas is True or source.declares_roles:
        return columns, None

    ids = [_as_id(x) for x in columns if x.role == "meta" and names_an_id(x.name)]
    recurring = [x for x in ids if x.largest_group > 1]
    if not recurring:
        return columns, None
    most_rows = _LARGEST_SHARE * len(recurring[0].places)
    too_large = _names(x for x in recurring if x.largest_group > most_rows)
    usable = [x for x in recurring if x.largest_group <= most_rows]

    coarsest_first = sorted(usable, key=lambda x: x.group_count)
    for candidate in coarsest_first:
        others = [x for x in coarsest_first if x is not candidate]
        if all(map(candidate.contains, others)):
            guess = GroupGuess(candidate.name, too_large=too_large)
            return [*columns, _group_column(guess.stored_name, candidate, others)], guess
    return columns, GroupGuess(crossed=_names(usable), too_large=too_large)


def _names(ids: Iterable[_Id]) -> tuple[str, ...]:
    return tuple(x.name for x in ids)


def _as_id(column: Column) -> _Id:
    cells = column.cells
    if column.kind == "discrete":
        cells = np.array([*column.values, None], dtype=object)[cells]
    arrow_type = pa.float64() if column.kind == "continuous" else pa.large_string()
    encoded = pa.array(cells, arrow_type, from_pandas=True).dictionary_encode()
    values = to_numpy(encoded.dictionary)
    places = to_numpy(encoded.indices, null=-1)
    if column.kind == "string" and spellings_to_merge(values.tolist(), places):
        return _as_id(attrs.evolve(column, cells=in_one_spelling(cells)))
    return _Id(column.name, values, places)


def _group_column(name: str, coarsest: _Id, finer_ids: list[_Id]) -> Column:
    """The id's values. A row with a blank goes where its finer id goes, or else stands alone."""
    places = coarsest.places.astype(np.intp)
    for finer in finer_ids:
        is_known = finer.places >= 0
        tells_owner = is_known & (places >= 0)
        # A finer value that never shows its owner is a new group.
        owners = places.max() + 1 + np.arange(len(finer.values))
        owners[finer.places[tells_owner]] = places[tells_owner]
        places = np.where(is_known & (places < 0), owners[finer.places], places)
    is_blank = places < 0
    places[is_blank] = places.max() + 1 + np.arange(np.count_nonzero(is_blank))

    new_count = int(places.max()) + 1 - len(coarsest.values)
    values = np.concatenate([coarsest.values, _unused_values(coarsest.values, new_count)])
    kind = "string" if values.dtype == object else "continuous"
    return Column(name, kind, "group", values[places])


def _unused_values(used: Array, count: int) -> Array:
    """So many numbers or texts that are not among the `used` ones."""
    if count == 0:
        return used[:0]
    # There are enough candidates even if every used value is one of them.
    numbers = np.arange(1, count + len(used) + 1)
    if used.dtype == object:
        candidates = np.char.add("blank ", numbers.astype(str))
    else:
        candidates = -numbers.astype(float)
    is_used = to_numpy(pc.is_in(pa.array(candidates), pa.array(used)))
    return candidates[~is_used][:count].astype(used.dtype)
