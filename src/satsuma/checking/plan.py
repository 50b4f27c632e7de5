"""What one check consists of: its tables, and the laws that apply on each."""

from __future__ import annotations

import copy
from functools import cached_property
from typing import Any

import attrs

from satsuma.checking.cases import generated, new_plain_rows, plain_case
from satsuma.checking.laws.applicable import Law, laws_for
from satsuma.checking.statements import Statements
from satsuma.checking.trial import Kind, Trial, task_of
from satsuma.checking.variants import with_classes, with_positive_class
from satsuma.data import Discrete, Table
from satsuma.protocol import UNSTATED, Learner, LearnerLike, setting_paths


@attrs.frozen(slots=False, eq=False)
class Plan:
    """The check of a learner, as far as `facts` are true of it."""

    learner: LearnerLike
    facts: Statements
    #: The number of random tables.
    tables: int
    #: The author's table, if one was given.
    data: Table | None
    tolerance: float

    def stating(self, **facts: Any) -> Plan:
        """The check that the learner would get if it stated these facts too."""
        learner = self.learner
        if isinstance(learner, Learner):  # which would refuse the tables of another task
            learner = copy.copy(learner)
            vars(learner).update(facts)
        return attrs.evolve(self, learner=learner, facts=attrs.evolve(self.facts, **facts))

    @cached_property
    def plain_trials(self) -> list[Trial]:
        """For each task, the table with the simple rule."""
        return [self._plain_trial(task) for task in self._generated_tasks()]

    @property
    def telling_trials(self) -> list[Trial]:
        """The tables that are large enough to show what a model learns."""
        return [trial for trial in self.trials if trial.kind != "random"]

    @cached_property
    def trials(self) -> list[Trial]:
        """The generated tables, smallest first, and then the author's."""
        trials = []
        for task, plain in zip(self._generated_tasks(), self.plain_trials):
            cases = generated(task, self.facts.discrete_only, self.facts.takes_weights, self.tables)
            trials += [self._trial(self._suited(case), "random") for case in cases]
            trials.append(plain)
        if self.data is not None:
            trials.append(self._trial(self.data, "own"))
        return trials

    @cached_property
    def work(self) -> list[tuple[Trial, Law]]:
        """Each trial with each law that applies to it."""
        tasks = {task_of(trial.data) for trial in self.trials}
        laws = {
            task: laws_for(self.learner, self.facts, task, self._keeps_classes) for task in tasks
        }
        return [(trial, law) for trial in self.trials for law in laws[task_of(trial.data)]]

    @cached_property
    def laws(self) -> list[Law]:
        """The laws that apply to any trial."""
        return list(dict.fromkeys(law for _, law in self.work))

    @property
    def _keeps_classes(self) -> bool:
        """A learner that is checked on the author's table alone may be made for its classes."""
        return self.tables == 0

    def _generated_tasks(self) -> list[str]:
        if self.tables == 0:
            return []
        if self.facts.task == "both":
            return ["classification", "regression"]
        if self.facts.task != UNSTATED:
            return [self.facts.task]
        return ["classification" if self.data is None else task_of(self.data)]

    def _trial(self, data: Table, kind: Kind, new_rows: Table | None = None) -> Trial:
        return Trial(
            self.learner, self.facts, data, self.tolerance, kind, new_rows, self._keeps_classes
        )

    def _plain_trial(self, task: str) -> Trial:
        case = plain_case(task, self.facts.discrete_only, self.facts.takes_weights)
        new_rows = new_plain_rows(task, self.facts.discrete_only)
        return self._trial(self._suited(case), "plain", self._suited(new_rows))

    def _suited(self, case: Table) -> Table:
        """A generated table with a class that the learner can take."""
        if task_of(case) == "classification":
            return with_classes(case, self._class_labels)
        if self.facts.positive_only:
            return with_positive_class(case)
        return case

    @cached_property
    def _class_labels(self) -> list[str]:
        """The classes of the author's table; or those that settings name, as target="yes" does."""
        if self.data is not None:
            class_var = self.data.domain.class_var
            return list(class_var.values) if isinstance(class_var, Discrete) else []
        named: list[object] = []
        for path, value in setting_paths(self.learner).items():
            if path.endswith(("target", "pos_label")) and isinstance(value, str | int):
                named.append(value)
            elif path.endswith(("weights", "class_weight")) and isinstance(value, dict):
                named += value
        return list(dict.fromkeys(map(str, named)))
