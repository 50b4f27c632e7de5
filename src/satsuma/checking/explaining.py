"""The facts that a learner does not state, and that would explain its faults.

A fact is not guessed from a fault: the check is run again as if the learner stated it. It counts
only if a broken law then holds or no longer applies, and the laws that take its place hold too.
Facts that choose the tables are tried first, since wrong tables hide every other fault.
"""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import attrs

from satsuma.checking.laws.answers import modes_agree, valid_answers
from satsuma.checking.laws.applicable import ORDERS, Law
from satsuma.checking.laws.order import row_order_is_irrelevant
from satsuma.checking.laws.skill import beats_guessing, not_worse_than_guessing
from satsuma.checking.laws.training import refitting_repeats
from satsuma.checking.laws.weights import (
    WeightsIgnored,
    heavy_rows_prevail,
    weights_are_ratios,
    weights_are_repeats,
    weights_count_either_way,
)
from satsuma.checking.plan import Plan
from satsuma.checking.search import Fault, raised, search
from satsuma.checking.trial import Broken, Trial

_ON_WEIGHTS = (
    weights_are_repeats,
    weights_are_ratios,
    heavy_rows_prevail,
    weights_count_either_way,
)

# How well a learner copes with a kind of table.
_FAILS = 0
_ANSWERS = 1
_LEARNS = 2


class Explanation:
    """Starts from a check with faults, and states one fact after another."""

    def __init__(self, plan: Plan, faults: Mapping[Law, Fault]) -> None:
        self._stated = plan.facts
        self._plan = plan
        #: The faults that remain with all the facts stated.
        self.remaining = dict(faults)
        #: For each law that no longer fails, the facts that ended it.
        self.explained: dict[Law, list[str]] = {}
        self._try_other_tables()
        self._try_without_weights()
        # If two fits differ anyway, every change of a table seems to matter.
        if refitting_repeats not in self.remaining:
            self._try_other_laws()

    @property
    def facts(self) -> dict[str, object]:
        """The facts to state, by name."""
        stated = attrs.asdict(self._stated)
        found = attrs.asdict(self._plan.facts)
        return {name: value for name, value in found.items() if value != stated[name]}

    def _try_other_tables(self) -> None:
        """The table with the simple rule has nothing awkward, so only a wrong kind of table, or a
        plain bug, keeps a learner from learning it."""
        if valid_answers not in self.remaining or self._plan.tables == 0:
            return
        at_present = _coping(self._plan)
        candidates = sorted(self._other_tables(may_change_task=at_present == _FAILS), key=len)
        # Of those that cope best, max takes the first, which has the fewest facts.
        best = max(candidates, key=lambda facts: _coping(self._plan.stating(**facts)))
        if best:
            self._state_for_tables(best)

    def _other_tables(self, may_change_task: bool) -> Iterator[dict[str, Any]]:
        """Each set of facts that gives other tables, and the empty one."""
        facts = self._plan.facts
        tasks: list[dict[str, Any]] = [{}]
        if may_change_task and self._plan.data is None:
            tasks += [{"task": x} for x in ("classification", "regression") if x != facts.task]
        for task, discrete, positive, unweighted in product(
            tasks,
            [{}, {"discrete_only": True}],
            [{}, {"positive_only": True}],
            [{}, {"takes_weights": False}],
        ):
            yield task | discrete | positive | unweighted

    def _try_without_weights(self) -> None:
        """Refusing weights would hide any bug in them, so it is only for a model that has no use
        for them at all."""
        if not any(law in self.remaining for law in _ON_WEIGHTS):
            return
        trials = [x for x in self._plan.telling_trials if not raised(valid_answers, x)]
        if trials and all(map(_has_no_use_for_weights, trials)):
            self._state_for_tables({"takes_weights": False})

    def _try_other_laws(self) -> None:
        if self._differs(modes_agree):
            self._try(modes_agree, own_decisions=True)
        # Either of these alone has a narrower explanation, which leaves more laws in force.
        if self._differs(weights_are_repeats) and self._differs(row_order_is_irrelevant):
            self._try(weights_are_repeats, draws_samples=True)
        if self._differs(weights_are_repeats):
            self._try(weights_are_repeats, weighs_evidence=True)
        for law, order in ORDERS.items():
            if self._differs(law):
                self._try(law, uses_order=(*self._plan.facts.uses_order, order))

    def _differs(self, law: Law) -> bool:
        """Whether a law is broken by answers that differ. No fact explains a crash."""
        return law in self.remaining and isinstance(self.remaining[law].error, Broken)

    def _state_for_tables(self, facts: dict[str, Any]) -> None:
        plan = self._plan.stating(**facts)
        faults = search(plan.work).faults
        self._accept(plan, faults, list(facts))

    def _try(self, broken: Law, **facts: Any) -> None:
        """State facts that only waive or replace laws, if they explain this broken one."""
        plan = self._plan.stating(**facts)
        new_laws = set(plan.laws) - set(self._plan.laws)
        in_doubt = {valid_answers, *new_laws, *self.remaining}
        faults = search([(trial, law) for trial, law in plan.work if law in in_doubt]).faults
        if broken not in faults and new_laws.isdisjoint(faults):
            self._accept(plan, faults, list(facts))

    def _accept(self, plan: Plan, faults: dict[Law, Fault], names: list[str]) -> None:
        for law in self.remaining:
            if law not in faults:
                self.explained[law] = names
        self._plan = plan
        self.remaining = faults


def _has_no_use_for_weights(trial: Trial) -> bool:
    error = raised(heavy_rows_prevail, trial)
    return isinstance(error, WeightsIgnored) or _is_crash(error)


def _is_crash(error: Exception | None) -> bool:
    return error is not None and not isinstance(error, Broken)


def _coping(plan: Plan) -> int:
    """How well the learner copes with the simple rule, in the task that suits it least."""
    if any(_is_crash(raised(not_worse_than_guessing, trial)) for trial in plan.plain_trials):
        return _FAILS
    if all(map(beats_guessing, plan.plain_trials)):
        return _LEARNS
    return _ANSWERS
