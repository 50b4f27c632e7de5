"""What a table's groups ask of its folds.

Groups that the user gave must stay together, and folds that split one are refused. Groups that the
reader guessed from an id stay together in random folds, and give way to anything else.
"""

from collections.abc import Iterable

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table, is_inner
from satsuma.errors import DataError, listing


def for_dealing(data: Table) -> Table:
    """The table as it is dealt at random. If its ids cross, the user is asked to choose."""
    guess = data._rows.guess
    if guess is None:
        return data
    # Inner folds only choose among models, and a learner's user asked for none.
    if guess.crossed and not is_inner():
        choices = " or ".join(f"groups={name!r}" for name in guess.crossed)
        raise DataError(
            f"The ids {listing(guess.crossed)} recur and cross, so random folds cannot keep the "
            "rows of each together. Which will be new when the model is used? Read the table "
            f"with {choices}; or with groups=False if none will."
        )
    if data.groups_are_guessed and not _can_deal_groups(data, guess.column):
        return data.with_groups(None)
    return data


def _can_deal_groups(data: Table, id_name: str | None) -> bool:
    """Not if the id has since become the class, or if the usable rows are all of one group."""
    class_var = data.domain.class_var
    if class_var is not None and class_var.name == id_name:
        return False
    groups = data.sampling_units
    if class_var is not None:
        groups = groups[data._usable_rows()]
    differs_from_first = groups != groups[:1]
    return bool(differs_from_first.any())


def is_astray(groups: Array, sides: Array) -> Array:
    """A mask with a row of each group that lies on several sides. Both are numbers for each row."""
    # Each group takes the side of one of its rows. Any row on another side shows it to be split.
    side_of_group = np.empty(groups.max() + 1, sides.dtype)
    side_of_group[groups] = sides
    astray: Array = side_of_group[groups] != sides
    return astray


def check_groups_together(data: Table, sides: Array) -> None:
    """Refuse a given group whose rows lie on different sides."""
    if data.groups is None or data.groups_are_guessed:
        return
    split_groups = data.groups[is_astray(data.sampling_units, sides)]
    if len(split_groups):
        raise DataError(
            f"The folds split the group {split_groups.tolist()[0]!r}. "
            "Keep each group in one fold, or drop the groups with data.with_groups(None)."
        )


def check_pairs(data: Table, pairs: Iterable[tuple[Array, Array]]) -> None:
    """Refuse a given group that is both trained and tested on in one of the pairs."""
    if data.groups is None or data.groups_are_guessed:
        return
    for train, test in pairs:
        sides = np.repeat([0, 1], [len(train), len(test)])
        check_groups_together(data[np.append(train, test)], sides)
