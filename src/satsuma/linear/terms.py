"""The terms that a model reports, in the features' own units."""

from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete
from satsuma.feature import most_frequent
from satsuma.linear.columns import Columns
from satsuma.linear.design_matrix import Design

# In place of a column whose slope is 0. `Terms` appends one such to the encoded columns.
_NO_COLUMN = -1


class Term(NamedTuple):
    """A coefficient is the slope of one encoded column, less that of another."""

    name: str
    column: int
    against: int = _NO_COLUMN


class Terms:
    """The intercept, and then a `Term` for each number, each kind of gap, and each label.

    A label is compared with its feature's *reference*, which is the most frequent label.
    """

    def __init__(self, design: Design) -> None:
        columns = design.columns
        terms, reference_columns = _terms(columns)
        self.design = design
        self.names = _distinct([term.name for term in terms])
        self.has_labels = bool(len(columns.slots))
        self._columns = np.array([term.column for term in terms], dtype=np.intp)
        self._against = np.array([term.against for term in terms], dtype=np.intp)
        # What turns each column's slope into its feature's own units.
        indicators = len(columns.with_gaps) + len(columns.slots)
        self._units = np.concatenate([columns.scales, np.ones(indicators), [0]])
        # The row that the intercept is for: numbers at 0, all known, and the reference labels.
        means = columns.survey.moments.mean
        origin = np.concatenate([-means, 1 - columns.known_shares, -columns.label_shares, [0]])
        origin[reference_columns] += 1
        self._origin = origin * self._units

    def of(self, parameters: Array) -> Array:
        """The coefficients, as terms by sets of parameters."""
        return self._of_slopes(parameters[:, 0], self.design.slopes(parameters).T)

    def _of_slopes(self, intercepts: Array, slopes: Array) -> Array:
        slopes = np.vstack([slopes, np.zeros(len(intercepts))])
        at_origin = intercepts + self._origin @ slopes
        slopes *= self._units[:, None]
        return np.vstack([at_origin, slopes[self._columns] - slopes[self._against]])

    def squared_lengths(self) -> Array:
        """The squared length of each term, as a direction among the balanced columns."""
        columns = self.design.columns
        directions = columns.balanced(np.eye(columns.rotated))
        return np.asarray((self._of_slopes(np.zeros(columns.rotated), directions) ** 2).sum(axis=1))


def _terms(columns: Columns) -> tuple[list[Term], list[int]]:
    """The terms in the order of the features, and the columns of the reference labels."""
    domain = columns.data.domain
    numbers = len(columns.scales)
    column_of_gap = {at: numbers + i for i, at in enumerate(columns.with_gaps.tolist())}
    column_of_slot = {slot: columns.dense + i for i, slot in enumerate(columns.slots.tolist())}
    column_of_slot |= dict.fromkeys(columns.bases.tolist(), _NO_COLUMN)
    by_feature: dict[str, list[Term]] = {}
    reference_columns = []

    for at, number in enumerate(domain.continuous_features):
        by_feature[number.name] = [Term(number.name, at)]
        if at in column_of_gap:  # that column is 1 where the number is known
            by_feature[number.name].append(Term(f"{number.name}=?", _NO_COLUMN, column_of_gap[at]))

    for feature, unknown in zip(domain.discrete_features, columns.numbering.starts.tolist()):
        labels = dict(enumerate(feature.values, unknown + 1)) | {unknown: "?"}
        reference = _reference_slot(feature, unknown, columns.survey.counts)
        against = column_of_slot[reference]
        reference_columns.append(against)
        by_feature[feature.name] = [
            Term(f"{feature.name}={label}", column_of_slot[slot], against)
            for slot, label in labels.items()
            if slot in column_of_slot and slot != reference
        ]
    return [term for x in domain.features for term in by_feature[x.name]], reference_columns


def _reference_slot(feature: Discrete, unknown: int, counts: Array) -> int:
    """The slot of the most frequent label; or the one for unknown, if no label is ever known."""
    of_labels = counts[unknown + 1 : unknown + 1 + len(feature.values)]
    return unknown + 1 + most_frequent(feature, of_labels) if of_labels.any() else unknown


def _distinct(names: list[str]) -> tuple[str, ...]:
    """The intercept's name and then these, with a prime added to one that is taken."""
    distinct: dict[str, None] = {}
    for name in names:
        while name in distinct:
            name += "'"
        distinct[name] = None
    return ("(intercept)" if "intercept" in distinct else "intercept", *distinct)
