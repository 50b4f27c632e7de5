"""The terms that a model reports, in the features' own units."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satsuma.arrays import Array, ratio
from satsuma.data import Discrete
from satsuma.feature import most_frequent
from satsuma.linear.coefficients import Coefficients
from satsuma.linear.columns import Columns
from satsuma.linear.design_matrix import Design

# In place of a column whose slope is 0. `Terms` appends one such to the encoded columns.
_NO_COLUMN = -1
# A smaller share of a squared length is rounding error.
_ROUNDING = 1e-9


class Term(NamedTuple):
    """A coefficient is the slope of one encoded column, less that of another."""

    name: str
    column: int
    against: int
    #: The standard deviation of what the coefficient multiplies.
    deviation: float
    #: For a label, the one that it is compared with, as in "cut=Ideal".
    reference: str = ""


class Terms:
    """The intercept, and then a `Term` for each number, each kind of gap, and each label.

    A label is compared with its feature's *reference*, which is the most frequent label.
    """

    def __init__(self, design: Design) -> None:
        columns = design.columns
        terms, reference_columns = _terms(columns)
        self.design = design
        self.names = _distinct([term.name for term in terms])
        self._deviations = np.array([term.deviation for term in terms])
        self._references = ("", *(term.reference for term in terms))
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

    def coefficients(
        self, values: Array, outcomes: tuple[str, ...], notes: Sequence[str]
    ) -> Coefficients:
        """These numbers, terms by outcomes, under their names."""
        return Coefficients(
            self.names, values, outcomes, "coefficient", tuple(notes), references=self._references
        )

    def influences(self, values: Array) -> Array:
        """How far each term moves the scores, as a standard deviation. The intercept has inf."""
        return np.append(np.inf, np.linalg.norm(values[1:], axis=1) * self._deviations)

    def is_determined(self) -> Array:
        """Which terms the data determine: those that lie within the span of the axes.

        A constant's slope does not, nor does the slope of a column that others add up to.
        """
        columns = self.design.columns
        along_columns = self._of_slopes(
            np.zeros(columns.rotated), columns.balanced(np.eye(columns.rotated))
        )
        along_axes = self.of(np.eye(self.design.width)[1:])
        whole = np.vecdot(along_columns, along_columns)
        is_within = np.vecdot(along_axes, along_axes) >= (1 - _ROUNDING) * whole
        return np.asarray(is_within & np.append(True, whole[1:] > 0))


def _terms(columns: Columns) -> tuple[list[Term], list[int]]:
    """The terms in the order of the features, and the columns of the reference labels."""
    domain = columns.data.domain
    column_of_slot = {slot: columns.dense + i for i, slot in enumerate(columns.slots.tolist())}
    column_of_slot |= dict.fromkeys(columns.bases.tolist(), _NO_COLUMN)
    by_feature: dict[str, list[Term]] = {}
    reference_columns = []

    deviations = ratio(1, columns.scales).tolist()
    for at, number in enumerate(domain.continuous_features):
        by_feature[number.name] = [Term(number.name, at, _NO_COLUMN, deviations[at])]
    deviations = _of_indicators(columns.known_shares).tolist()
    for place, at in enumerate(columns.with_gaps.tolist()):
        name = domain.continuous_features[at].name
        known = len(columns.scales) + place  # that column is 1 where the number is known
        by_feature[name].append(Term(f"{name}=?", _NO_COLUMN, known, deviations[place]))

    deviations = _of_indicators(columns.survey.counts / columns.data.weights.sum()).tolist()
    for feature, unknown in zip(domain.discrete_features, columns.numbering.starts.tolist()):
        labels = dict(enumerate(feature.values, unknown + 1)) | {unknown: "?"}
        names = {
            slot: f"{feature.name}={x}" for slot, x in labels.items() if slot in column_of_slot
        }
        reference = _reference_slot(feature, unknown, columns.survey.counts)
        against = column_of_slot[reference]
        reference_columns.append(against)
        by_feature[feature.name] = [
            Term(name, column_of_slot[slot], against, deviations[slot], names[reference])
            for slot, name in names.items()
            if slot != reference
        ]
    return [term for x in domain.features for term in by_feature[x.name]], reference_columns


def _of_indicators(shares: Array) -> Array:
    """The standard deviations of columns that are 1 in these shares of the rows."""
    return np.asarray(np.sqrt(abs(shares * (1 - shares))))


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
