"""What a reader guessed about a table's columns, in words for those who use the table."""

import json
from collections.abc import Collection

from satsuma.data.domain import Domain
from satsuma.data.variable import Variable
from satsuma.errors import listing
from satsuma.remarks import ROLES, STEPS

# A note names steps for this many columns, which is enough to show the way.
_MOST_STEPS = 4


def remark_on(variable: Variable, role: str) -> str:
    """The reader's remark, if the variable still has the role that the reader gave it."""
    if ROLES.get(variable._reason, "meta") != role:
        return ""
    return variable._reason


def step_for(meta: Variable) -> str:
    """The step that would use a column that was set aside, as it is typed; or nothing."""
    if meta._reason not in STEPS:
        return ""
    name = json.dumps(meta.name, ensure_ascii=False)
    return f"{STEPS[meta._reason]}({name})"


def guessed_metas(domain: Domain) -> list[Variable]:
    """The columns that a reader set aside, and from which no feature is derived."""
    sources = {variable.name for variable in domain._raw_features}
    return [meta for meta in domain.metas if remark_on(meta, "meta") and meta.name not in sources]


def reader_notes(domain: Domain, used: Collection[str] = ()) -> list[str]:
    """Notes for results on the reader's guesses. `used` names the metas that the learners read."""
    notes = []
    class_var = domain.class_var
    if class_var is not None and remark_on(class_var, "class"):
        notes.append(
            f"The class is {class_var.name!r:.60}, the last column. Name another with target=."
        )
    unused = [meta for meta in guessed_metas(domain) if meta.name not in used]
    if unused:
        names = listing([meta.name for meta in unused])
        notes.append(f"Set aside by a guess, and not learned from: {names}.")
    steps = [step for step in map(step_for, unused) if step]
    if steps:
        calls = ", ".join(steps[:_MOST_STEPS])
        notes.append(f"To learn from dates or text, preprocess with {calls}.")
    for feature in domain._raw_features:
        if remark_on(feature, "feature"):
            notes.append(
                f"{feature.name!r:.60} counts the rows, and was learned from. "
                "If it is no trend, set it aside with metas=."
            )
    return notes
