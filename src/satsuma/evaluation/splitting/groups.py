"""What a table's groups ask of its folds."""

from collections.abc import Iterable

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.errors import DataError


def check_groups_together(data: Table, sides: Array) -> None:
    """Refuse a group whose rows lie on different sides. `sides` has a number for each row."""
    if data.groups is None:
        return
    groups = data.sampling_units
    side_of_group = np.empty_like(sides)
    side_of_group[groups] = sides
    is_astray = side_of_group[groups] != sides
    if is_astray.any():
        raise DataError(
            f"The folds split the group {data.groups[is_astray].tolist()[0]!r}. "
            "Keep each group in one fold, or drop the groups with data.with_groups(None)."
        )


def check_pairs(data: Table, pairs: Iterable[tuple[Array, Array]]) -> None:
    """Refuse a group that is both trained and tested on in one of the pairs."""
    if data.groups is None:
        return
    for train, test in pairs:
        sides = np.repeat([0, 1], [len(train), len(test)])
        check_groups_together(data[np.append(train, test)], sides)
