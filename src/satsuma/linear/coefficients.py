"""A linear model's coefficients and their errors, in the features' own units."""

from __future__ import annotations

from collections.abc import Sequence

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Discrete
from satsuma.display import Cell, Figure, Grid, Printable
from satsuma.errors import DataError, check_choice
from satsuma.feature import most_frequent
from satsuma.linear.matrix import Design
from satsuma.linear.wild import Tamed
from satsuma.tags import register


@register("coefficients")
@attrs.frozen(eq=False, repr=False)
class Coefficients(Printable):
    """`coefficients["sex=female"]`, or "intercept": a number, or one for each outcome."""

    terms: tuple[str, ...]
    #: Terms by outcomes; None for errors that are unavailable, with the reason in `notes`.
    values: Array | None
    outcomes: tuple[str, ...]
    #: What the numbers are, such as "std. error".
    kind: str
    notes: tuple[str, ...] = ()

    def __getitem__(self, term: str) -> float | Array:
        check_choice("term", term, self.terms)
        if self.values is None:
            raise DataError(" ".join(self.notes))
        row: Array = self.values[self.terms.index(term)]
        return float(row[0]) if len(row) == 1 else row.copy()

    def keys(self) -> tuple[str, ...]:
        """The terms, so that `dict(coefficients)` works."""
        return self.terms

    _ipython_key_completions_ = keys

    def _grids(self) -> list[Grid]:
        if self.values is None:
            return [Grid("", notes=self.notes)]
        header = ["term", *(self.outcomes if len(self.outcomes) != 1 else [self.kind])]
        pairs = zip(self.terms, self.values.tolist())
        rows: list[list[Cell]] = [[term, *map(_figure, row)] for term, row in pairs]
        return [Grid("", header, rows, self.notes)]

    def beside(self, errors: Coefficients, title: str) -> Grid:
        """The grid that a model prints."""
        (own,), notes = self._grids(), [*self.notes, *errors.notes]
        header, rows = ["term", *self.outcomes], own.rows
        if errors.values is not None and len(self.outcomes) == 1:
            header.append(errors.kind)
            rows = [[*row, _figure(error)] for row, (error,) in zip(rows, errors.values.tolist())]
        elif errors.values is not None and self.values is not None:
            pairs = zip(self.terms, self.values.tolist(), errors.values.tolist())
            rows = [[term, *map(_figure, values, spreads)] for term, values, spreads in pairs]
        return Grid(title, header, rows, notes)


def _figure(value: float, spread: float | None = None) -> Figure:
    numbers = [value] if spread is None else [value, spread]
    texts = (f"{x:.3f}" if 0.01 <= abs(x) < 1000 else f"{x:.4g}" for x in numbers)
    return Figure(value, " ± ".join(texts), spread)


class Terms:
    """The terms that are reported. Each is a contrast of the encoded columns' slopes."""

    def __init__(self, design: Design, outcomes: Sequence[str]) -> None:
        self.design, self.outcomes = design, tuple(outcomes)
        # A term is one column less another, and a last column of zeros stands for "none".
        self.scales = np.ones(design.dense + len(design.slots) + 1)
        self.scales[: len(design.scales)], self.scales[-1] = design.scales, 0
        #: The row that the intercept is for: numbers at 0, all known, and the reference labels.
        self.origin = np.concatenate(
            [-design.survey.moments.mean, 1 - design.known_shares, -design.label_shares, [0]]
        )
        named = self._named()
        self.pairs = np.array(list(named.values()), dtype=np.intp).reshape(-1, 2).T
        self.origin *= self.scales
        self.names = ("(intercept)" if "intercept" in named else "intercept", *named)

    def _named(self) -> dict[str, tuple[int, int]]:
        """Each term's column, and the one that it is compared with."""
        design, domain = self.design, self.design.data.domain
        columns = dict(zip(design.slots.tolist(), range(design.dense, len(self.scales))))
        marks = dict(zip(design.with_gaps.tolist(), range(len(design.scales), design.dense)))
        starts, numbers = iter(design.numbering.starts.tolist()), iter(range(len(design.scales)))
        named: dict[str, tuple[int, int]] = {}

        def add(name: str, column: int, reference: int) -> None:
            while name in named:
                name += "'"
            named[name] = column, reference

        for feature in domain.features:
            if not isinstance(feature, Discrete):
                add(feature.name, at := next(numbers), -1)
                if at in marks:
                    add(f"{feature.name}=?", -1, marks[at])
                continue
            unknown = next(starts)
            labels = {**dict(enumerate(feature.values, unknown + 1)), unknown: "?"}
            counts = design.survey.counts[unknown + 1 : unknown + len(labels)]
            reference = unknown + 1 + most_frequent(feature, counts) if counts.any() else unknown
            self.origin[columns[reference]] += 1
            for slot, label in labels.items():
                if slot in columns and slot != reference:
                    add(f"{feature.name}={label}", columns[slot], columns[reference])
        return named

    def _of(self, parameters: Array) -> Array:
        """Terms by lines of parameters."""
        slopes = np.vstack([self.design.slopes(parameters).T, np.zeros(len(parameters))])
        intercept = parameters[:, 0] + self.origin @ slopes
        slopes *= self.scales[:, None]
        return np.vstack([intercept, slopes[self.pairs[0]] - slopes[self.pairs[1]]])

    def coefficients(self, parameters: Array, ridge: float, tame: Tamed | None) -> Coefficients:
        """The coefficients, with notes that say which fit this is."""
        notes = [f"Penalised, with ridge={ridge:g}." if ridge else "The plain fit, with no ridge."]
        if tame is not None and tame.limits.size:
            notes[0] += " It is linear in numbers within its `limits`."
        if (self.pairs[1] >= self.design.dense).any():
            notes.append("A discrete value is compared with its feature's most frequent one.")
        if tame is not None and tame.notes:
            notes.append(" ".join(tame.notes))
        values = self._of(parameters)
        return Coefficients(self.names, values, self.outcomes, "coefficient", tuple(notes))

    def no_errors(self, reason: str) -> Coefficients:
        """Stands for errors that are unavailable."""
        note = f"There are no standard errors, because {reason}."
        return Coefficients(self.names, None, self.outcomes, "std. error", (note,))

    def errors(self, covariances: Sequence[Array], ridge: float, prior: float) -> Coefficients:
        """The errors, from the parameters' covariance for each outcome.

        `prior` is the variance in a direction that the data say nothing about.
        """
        contrasts = self._of(np.eye(len(self.design.variances)))
        variances = np.array([abs(np.vecdot(contrasts @ c, contrasts)) for c in covariances])
        variances = variances.reshape(-1, len(self.names))
        # The data do not determine a contrast that sticks out of the axes, nor a constant's slope.
        lengths = np.append(self.origin @ self.origin, (self.scales[self.pairs] ** 2).sum(axis=0))
        outside = lengths - (contrasts[:, 1:] ** 2).sum(axis=1)
        sticks_out = outside > 1e-9 * lengths
        variances[:, sticks_out] += prior * outside[sticks_out]
        variances[:, 1:][:, lengths[1:] == 0] = np.inf
        notes = []
        if ridge:
            notes.append("The spreads are posterior deviations, not classical standard errors.")
        if self.design.groups is not None:
            notes.append(f"Errors are clustered by {self.design.groups.max() + 1:,} groups.")
        if np.isinf(variances).any():
            notes.append("An error of inf means that the data do not determine that coefficient.")
        kind = "posterior sd" if ridge else "std. error"
        return Coefficients(self.names, np.sqrt(variances).T, self.outcomes, kind, tuple(notes))


def clustered(design: Design, inverse: Array, residuals: Array, prior: Array) -> Array:
    """The sandwich covariance, from the inverse Hessian of the mean loss.

    `prior` is what a ridge adds to the variance of each parameter's gradient.
    """
    sums = np.hstack([design.sums(design.by_group(line * design.shares)) for line in residuals])
    sums -= sums.mean(axis=0)  # with a ridge they do not add up to 0
    filling = sums.T @ sums * len(sums) / (len(sums) - 1) + np.diag(prior)
    return np.asarray(inverse @ filling @ inverse)
