"""Runs the laws, shrinks what breaks them, and reports."""

from __future__ import annotations

import textwrap
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path

import attrs

from satsuma.bridge import Refusal
from satsuma.checking.cases import generated, plain_case
from satsuma.checking.laws import (
    BROKEN_BY_TIES,
    ORDERS,
    Law,
    absent_classes_are_handled,
    laws_for,
    valid_answers,
    weights_are_repeats,
)
from satsuma.checking.trial import Broken, SlightlyBroken, Trial
from satsuma.checking.variants import underived, unmarked, untied, with_classes
from satsuma.data import Discrete, Table, inner
from satsuma.display import counted
from satsuma.errors import DataError, check_choice, check_number, import_extra
from satsuma.evaluation import progress
from satsuma.protocol import (
    UNSTATED,
    LearnerLike,
    as_learner,
    require_table,
    setting_paths,
    source_of,
    stated,
)
from satsuma.wrappers import Wrapper


@attrs.frozen(repr=False)
class Report:
    """The `laws` that held, in words."""

    title: str
    laws: list[str]

    def __repr__(self) -> str:
        return "\n".join([self.title, *(f"- {law}" for law in self.laws)])


def check_learner(
    learner: LearnerLike, tables: int = 40, *, data: Table | None = None, tolerance: float = 1e-6
) -> Report:
    """Test a learner's behaviour on generated tables, the same at every call, and on `data`.

    Raises an `AssertionError` with every broken law, and the smallest table found that shows it.
    Answers within `tolerance` count as equal. What the learner states, such as its `task` and
    `takes_weights`, says which laws apply.

    >>> from satsuma import MeanLearner
    >>> check_learner(MeanLearner(), tables=5)
    MeanLearner() keeps all ... laws that apply to it, on 7 tables:
    ...
    """
    import_extra("hypothesis", "check")
    learner = as_learner(learner)
    check_number("tables", tables, 1 if data is None else 0)
    check_number("tolerance", tolerance, 0, whole=False)
    if isinstance(orders := stated(learner, "uses_order"), str):
        raise TypeError(f"uses_order is a tuple. Write uses_order = ({orders!r},).")
    for order in orders:
        check_choice("order", order, dict.fromkeys(ORDERS.values()))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        trials = list(_trials(learner, tables, data, tolerance))
        by_task = {task: laws_for(learner, task) for task in {_task_of(x.data) for x in trials}}
        work = [(trial, law) for trial in trials for law in by_task[_task_of(trial.data)]]
        broken, passed_over = _search(work)
        faults = [_told(law, *found) for law, found in broken.items()]
    name, laws = source_of(learner), list(dict.fromkeys(str(law.__doc__) for _, law in work))
    if faults:
        heading = f"{name} breaks {len(faults)} of {len(laws)} laws."
        raise AssertionError("\n\n".join([heading, *faults]))
    if len(passed_over) == len(trials):
        refusal = passed_over[trials[-1]]
        raise AssertionError(f"{name} refuses every table. Pass one as data=. {refusal}")
    used = counted(len(trials) - len(passed_over), "table")
    return Report(f"{name} keeps all {len(laws)} laws that apply to it, on {used}:", laws)


def _search(
    work: list[tuple[Trial, Law]],
) -> tuple[dict[Law, tuple[Trial, Exception]], dict[Trial, Exception]]:
    """For each law its first fault, or first clear one; and the trials without valid answers."""
    broken, invalid = dict[Law, tuple[Trial, Exception]](), dict[Trial, Exception]()
    with progress(len(work), "check") as advance:
        for trial, law in work:
            advance(1)
            _, known = broken.get(law, (None, None))
            is_open = law is valid_answers or isinstance(known, SlightlyBroken | None)
            if is_open and trial not in invalid and (error := _raised(law, trial)):
                if law is valid_answers:
                    invalid[trial] = error  # the other laws would only repeat it
                is_news = not known or (law is not valid_answers and type(error) is not type(known))
                if is_news and not _is_excused(law, trial, error):
                    broken[law] = trial, error
    return broken, invalid


def _task_of(data: Table) -> str:
    return "classification" if isinstance(data.domain.class_var, Discrete) else "regression"


def _named_classes(learner: LearnerLike) -> list[str]:
    """The classes that settings name, as `target="yes"` does. Generated tables must list them."""
    named: list[object] = []
    for path, value in setting_paths(learner).items():
        if path.endswith(("target", "pos_label")) and isinstance(value, str | int):
            named.append(value)
        elif path.endswith(("weights", "class_weight")) and isinstance(value, dict):
            named += value
    return list(dict.fromkeys(map(str, named)))


def _trials(
    learner: LearnerLike, tables: int, data: Table | None, tolerance: float
) -> Iterator[Trial]:
    """The generated tables, smallest first, and then the author's."""
    usual, classes, own = "classification", _named_classes(learner), []
    if data is not None:
        require_table(data)
        data = unmarked(underived(data))
        # Laws change the features, and a column that gives inner folds is none.
        data = learner._prepared(data) if isinstance(learner, Wrapper) else data
        own = [Trial(learner, data, tolerance, "own")]
        if type(error := _raised(valid_answers, own[0])) is DataError:
            raise error  # the table is past the learner's limits, which breaks no law
        usual, classes = _task_of(data), getattr(data.domain.class_var, "values", [])
    tasks = {x: [x] for x in ("classification", "regression")}
    tasks |= {"both": [*tasks], UNSTATED: [usual]}
    check_choice("task", stated(learner, "task"), tasks)
    for task in tasks[stated(learner, "task")] if tables else ():
        limits = task, stated(learner, "discrete_only"), stated(learner, "takes_weights")
        for case in generated(*limits, tables):
            yield Trial(learner, with_classes(case, classes), tolerance)
        yield Trial(learner, with_classes(plain_case(*limits), classes), tolerance, "plain")
    yield from own


def _raised(law: Law, trial: Trial) -> Exception | None:
    try:
        with inner():
            trial.expected  # noqa: B018  # before any law can disturb the model
            law(trial)
    except Exception as error:
        return error
    return None


def _is_excused(law: Law, trial: Trial, error: Exception) -> bool:
    """Whether an error goes away without ties, or is a limit: scikit-learn's, or to two classes."""
    if isinstance(error, Broken) and law in BROKEN_BY_TIES and trial.kind != "plain":
        limits = stated(trial.learner, "discrete_only"), stated(trial.learner, "takes_weights")
        nudged = (attrs.evolve(trial, data=untied(trial.data, x, *limits)) for x in range(3))
        return any(_raised(law, other) is None for other in nudged)
    if law is valid_answers and trial.kind == "own":
        return False
    classes = len(getattr(trial.data.domain.class_var, "values", ()))
    has_not_two = classes not in (0, 2) or law is absent_classes_are_handled
    return isinstance(error, Refusal) or (type(error) is DataError and has_not_two)


def _shrunk(law: Law, trial: Trial, fault: Exception) -> tuple[Table, Exception]:
    """A smallest table that fails in the same way, and how it does."""
    from satsuma.checking.shrinking import smallest

    def fails(data: Table) -> bool:
        part = attrs.evolve(trial, data=data)
        if law is not valid_answers and _raised(valid_answers, part):
            return False
        return type(_raised(law, part)) is type(fault) and not _is_excused(law, part, fault)

    data = smallest(trial.data, fails)
    again = _raised(law, attrs.evolve(trial, data=data))
    return (data, again) if again else (trial.data, fault)  # an unseeded learner may now pass


def _told(law: Law, trial: Trial, fault: Exception) -> str:
    """A broken law, what was seen, and the table."""
    data, is_slight = trial.data, isinstance(fault, SlightlyBroken)
    # A part of the plain table would have ties again, and slight differences come and go.
    if trial.kind == "random" and not is_slight:
        data, fault = _shrunk(law, trial, fault)
    seen = str(fault)
    if not isinstance(fault, Broken):
        seen = f"{type(fault).__name__}: {fault}{_users_line(fault)}"
    elif is_slight:
        seen += " If an optimiser stops that early, pass a larger tolerance=."
    elif law is weights_are_repeats:
        seen += " If it judges how much data there is, state weighs_evidence = True."
    elif law in ORDERS:
        seen += f" If that order settles ties or draws, state uses_order = ({ORDERS[law]!r},)."
    text = textwrap.fill(seen, 96, initial_indent="  ", subsequent_indent="  ")
    own = "This is on the table that was given as data=. The laws on weights give it new ones."
    where = own if trial.kind == "own" else _code(data)
    return f"* {law.__doc__}\n{text}\n\n{where}"


def _code(data: Table) -> str:
    """Python that builds the table as `data`."""
    kinds = sorted({type(variable).__name__ for variable in data.domain} | {"Domain", "Table"})
    lines = [f"from satsuma import {', '.join(kinds)}", "domain = Domain(["]
    lines += [f"    {variable!r}," for variable in data.domain]
    lines += ["])", "data = Table(domain, ["]
    for row in zip(*(data[variable].tolist() for variable in data.domain)):
        lines.append(f"    {[cell if cell == cell else None for cell in row]!r},")
    weights = ", ".join(f"{weight:.12g}" for weight in data.weights)
    ending = "])" if data.explicit_weights is None else f"]).with_weights([{weights}])"
    return "\n".join([*lines, ending])


def _users_line(error: Exception) -> str:
    """The last place in the traceback that is neither Satsuma nor an installed library."""
    ours = str(Path(__file__).parents[1])
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not any(part in frame.filename for part in (ours, "site-packages", "functools")):
            return f" (in {frame.name}, line {frame.lineno} of {Path(frame.filename).name})"
    return ""
