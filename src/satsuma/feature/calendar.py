"""Features from a column of dates."""

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import Continuous, Dates, Derivation, Discrete, Table, Texts, Variable
from satsuma.feature.step import FromOneColumn
from satsuma.tags import register

#: The parts of a date that recur, with their labels.
_CYCLES = {"month": range(1, 13), "weekday": range(1, 8), "hour": range(24)}


@register("date-parts")
@attrs.frozen
class DateParts(Derivation):
    """The days since 1970, and then the value index of each of the `cycles`."""

    source: Variable
    day_first: bool | None
    cycles: tuple[str, ...]

    def compute(self, x: Array) -> Array:
        stored = x
        if isinstance(self.source, Discrete):  # a derived one, which gives value indices
            stored = np.nan_to_num(x, nan=-1).astype(np.intp)
        dates = Dates(self.source.name, Texts.of(self.source, stored), self.day_first)
        indices = [dates.part(cycle) - _CYCLES[cycle].start for cycle in self.cycles]
        return np.column_stack([dates.part("days"), *indices])


@attrs.frozen(repr=False)
class Calendar(FromOneColumn):
    """Adds the time in days, and as labels those of month, weekday and hour that vary.

    Monday is weekday 1. `day_first` is for dates such as 03/04/2024, if the training rows do not
    show their order. The column itself stays as a meta.

    >>> from satsuma import Domain, String
    >>> visits = Table(Domain([], None, [String("date")]), [["2024-03-01"], ["2024-03-02"]])
    >>> [feature.name for feature in Calendar("date")(visits).domain.features]
    ['days(date)', 'weekday(date)']
    """

    day_first: bool | None = attrs.field(
        default=None, kw_only=True, validator=attrs.validators.in_((None, True, False))
    )

    def _features_from(self, source: Variable, texts: Texts, data: Table) -> list[Variable]:
        dates = Dates(source.name, texts, self.day_first)
        cycles = tuple(cycle for cycle in _CYCLES if _varies(dates.part(cycle)))
        parts = DateParts(source, dates.day_first, cycles)
        features: list[Variable] = [Continuous(f"days({source.name})", derivation=parts.output(0))]
        for at, cycle in enumerate(cycles, start=1):
            name = f"{cycle}({source.name})"
            features.append(Discrete(name, _CYCLES[cycle], derivation=parts.output(at)))
        return features


def _varies(column: Array) -> bool:
    known = column[~np.isnan(column)]
    return bool((known != known[:1]).any())
