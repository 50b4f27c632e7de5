"""What a linear model prints: its coefficients, and beside them the errors and intervals."""

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.display import Cell, Figure, Grid
from satsuma.linear.coefficients import Coefficients, Column
from satsuma.linear.number_format import number_format
from satsuma.linear.standard_errors import Inference

_LEVEL = 0.95


def model_grids(title: str, own: Coefficients, inference: Inference, is_export: bool) -> list[Grid]:
    """The grids of a model with the coefficients `own`. An export has all of it in one."""
    notes = _notes(own, inference)
    if inference.errors.values is None:
        return [own._grid(title, own._columns(), notes)]
    if len(own.outcomes) == 1:
        estimates = _with_intervals(own, inference)
    else:
        estimates = _with_errors(own, inference)
    if inference.estimates is None:
        return [own._grid(title, estimates, notes)]
    if len(own.outcomes) == 1:
        return [own._grid(title, own._columns() + estimates, notes)]
    if is_export:
        renamed = [(f"{outcome} unpenalised", cells) for outcome, cells in estimates]
        return [own._grid(title, own._columns() + renamed, notes)]
    # Side by side, several outcomes would not fit on a screen.
    above = attrs.evolve(own._grid(title, own._columns(), []), notes=())
    return [above, own._grid("The unpenalised estimate ± its std. error", estimates, notes)]


def _notes(own: Coefficients, inference: Inference) -> list[str]:
    """Which fit it is, how the errors were found, and what screening found."""
    errors = inference.errors
    about_fit, *about_screening = own.notes
    about_errors = list(errors.notes)
    if errors.values is not None and inference.estimates is not None:
        about_fit += " Errors and intervals belong to the unpenalised estimate."
    if errors.values is not None and errors._freedom is not None and len(own.outcomes) > 1:
        times = errors._critical_value(_LEVEL)
        about_errors.append(f"A 95% interval reaches {times:.2f} times the ± to either side.")
    # The notes on errors go together, because a screen shows only a few notes.
    return [note for note in (about_fit, " ".join(about_errors), *about_screening) if note]


def _with_intervals(own: Coefficients, inference: Inference) -> list[Column]:
    """The estimate, its error and the ends of its interval, which share a format."""
    estimates = _values(inference.estimates or own, own)[:, 0]
    errors = _values(inference.errors, own)[:, 0]
    numbers = {"coefficient" if inference.estimates is None else "unpenalised": estimates}
    numbers["std. error"] = errors
    if inference.errors._freedom is not None:
        margins = inference.errors._critical_value(_LEVEL) * errors
        numbers["95% low"] = estimates - margins
        numbers["95% high"] = estimates + margins
    spec = _shared_format(own, estimates, errors)
    return [
        (name, [Figure(x, _text(x, spec)) for x in column.tolist()])
        for name, column in numbers.items()
    ]


def _with_errors(own: Coefficients, inference: Inference) -> list[Column]:
    """For each outcome, the estimate ± its error."""
    estimates = _values(inference.estimates or own, own)
    errors = _values(inference.errors, own)
    columns: list[Column] = []
    for at, outcome in enumerate(own.outcomes):
        spec = _shared_format(own, estimates[:, at], errors[:, at])
        cells: list[Cell] = [
            Figure(estimate, f"{_text(estimate, spec)} ± {_text(error, spec)}", error)
            for estimate, error in zip(estimates[:, at].tolist(), errors[:, at].tolist())
        ]
        columns.append((outcome, cells))
    return columns


def _values(numbers: Coefficients, own: Coefficients) -> Array:
    """The numbers for the terms of `own`, with NaN for one that they lack.

    Wild values that count as unknown give a model a term that the unpenalised estimate has not.
    """
    assert numbers.values is not None
    places = {term: at for at, term in enumerate(numbers.terms)}
    padded = np.pad(numbers.values, ((0, 1), (0, 0)), constant_values=np.nan)
    return padded[[places.get(term, -1) for term in own.terms]]


def _shared_format(own: Coefficients, estimates: Array, errors: Array) -> str:
    """A format that shows the errors. An estimate that is smaller than its error needs no more."""
    shown = own._on_screen()
    sizes = np.maximum(abs(estimates), np.where(np.isfinite(errors), errors, 0))
    return number_format(np.append(sizes[shown], errors[shown]))


def _text(number: float, spec: str) -> str:
    return "?" if np.isnan(number) else format(number, spec)
