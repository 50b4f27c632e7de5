"""What the checker tells the author: the laws that held, or each fault with a table to paste."""

import textwrap
import traceback
from pathlib import Path

import attrs

from satsuma.checking.search import Fault
from satsuma.checking.trial import Broken, SlightlyBroken
from satsuma.data import Table

_WIDTH = 96


@attrs.frozen(repr=False)
class Report:
    """The `laws` that held, in words."""

    title: str
    laws: list[str]

    def __repr__(self) -> str:
        return "\n".join([self.title, *(f"- {law}" for law in self.laws)])


def told(fault: Fault, advice: str) -> str:
    """A broken law, what was seen, and the table."""
    error = fault.error
    seen = str(error)
    if not isinstance(error, Broken):
        seen = f"{type(error).__name__}: {error}{_users_line(error)}"
    if isinstance(error, SlightlyBroken):
        seen += " If an optimiser stops that early, pass a larger tolerance=."
    text = textwrap.fill(f"{seen} {advice}", _WIDTH, initial_indent="  ", subsequent_indent="  ")
    if fault.trial.kind == "own":
        where = (
            "This is on the table that was given as data=. The laws on weights give it new ones."
        )
    else:
        where = _code(fault.trial.data)
    return f"* {fault.law.__doc__}\n{text}\n\n{where}"


def _code(data: Table) -> str:
    """Python that builds the table as `data`."""
    names = {type(variable).__name__ for variable in data.domain} | {"Domain", "Table"}
    lines = [f"from satsuma import {', '.join(sorted(names))}", "domain = Domain(["]
    lines += [f"    {variable!r}," for variable in data.domain]
    lines += ["])", "data = Table(domain, ["]
    for row in zip(*(data[variable].tolist() for variable in data.domain)):
        cells = [None if cell != cell else cell for cell in row]  # NaN has no literal
        lines.append(f"    {cells!r},")
    if data.explicit_weights is None:
        lines.append("])")
    else:
        weights = ", ".join(f"{weight:.12g}" for weight in data.weights)
        lines.append(f"]).with_weights([{weights}])")
    return "\n".join(lines)


def _users_line(error: Exception) -> str:
    """The last place in the traceback that is neither Satsuma nor an installed library."""
    ours = str(Path(__file__).parents[1])
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not any(part in frame.filename for part in (ours, "site-packages", "functools")):
            return f" (in {frame.name}, line {frame.lineno} of {Path(frame.filename).name})"
    return ""
