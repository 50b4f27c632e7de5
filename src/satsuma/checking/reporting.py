"""What the checker tells the author: the laws that held, or each fault with a table to paste."""

import textwrap
import traceback
from pathlib import Path

import attrs

from satsuma.checking.explaining import Explanation
from satsuma.checking.search import Fault
from satsuma.checking.trial import Broken, SlightlyBroken
from satsuma.data import Table

_WIDTH = 96
#: What stating each fact says of a learner.
_MEANINGS = {
    "task": "The kind of class that it predicts.",
    "discrete_only": "It takes no continuous features.",
    "positive_only": "It needs a class that is above 0.",
    "takes_weights": "It cannot use weights, so a weighted table is refused.",
    "draws_samples": "It draws samples or folds, or learns from the rows in turn.",
    "weighs_evidence": "It counts rows, or judges how much data it has.",
    "own_decisions": "Its value need not follow from its probabilities.",
    "uses_order": "These orders settle ties or draws, or matter on purpose.",
}


@attrs.frozen(repr=False)
class Report:
    """The `laws` that held, and the model's `skill` beside that of guessing, in words."""

    title: str
    laws: list[str]
    skill: list[str]

    def __repr__(self) -> str:
        return "\n".join([self.title, *(f"- {law}" for law in self.laws), *self.skill])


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


def facts_to_paste(explanation: Explanation) -> str:
    """All the facts as lines of a class, and what they leave unexplained."""
    lines = ["If these facts are true of the learner, paste them into its class:"]
    for name, value in explanation.facts.items():
        lines += [f"    # {_MEANINGS[name]}", f"    {name} = {value!r}"]
    if explanation.remaining:
        lines.append("It would then break only these laws:")
        lines += [f"- {law.__doc__}" for law in explanation.remaining]
    else:
        lines.append("It would then keep all laws.")
    return "\n".join(lines)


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
