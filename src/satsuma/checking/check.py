"""`check_learner`: runs the laws, shrinks what breaks them, and reports."""

import warnings

from satsuma.checking.explaining import Explanation
from satsuma.checking.laws.answers import valid_answers
from satsuma.checking.laws.applicable import Law
from satsuma.checking.laws.skill import not_worse_than_guessing, skill_in_words
from satsuma.checking.plan import Plan
from satsuma.checking.reporting import Report, facts_to_paste, told
from satsuma.checking.search import Findings, raised, search, shrunk
from satsuma.checking.statements import Statements
from satsuma.checking.variants import underived, unmarked
from satsuma.data import Table
from satsuma.display import counted
from satsuma.errors import DataError, check_number, import_extra
from satsuma.protocol import LearnerLike, as_learner, require_table, source_of
from satsuma.wrappers import with_inner_folds_aside


def check_learner(
    learner: LearnerLike, tables: int = 40, *, data: Table | None = None, tolerance: float = 1e-6
) -> Report:
    """Test a learner's behaviour on generated tables, the same at every call, and on `data`.

    Raises an `AssertionError` with every broken law, and the smallest table found that shows it.
    Answers within `tolerance` count as equal. The facts that the learner states, such as its
    `task`, say which laws apply; the error starts with any that would explain its faults.

    >>> from satsuma import MeanLearner
    >>> check_learner(MeanLearner(), tables=5)
    MeanLearner() keeps all ... laws that apply to it, on 7 tables:
    ...
    """
    import_extra("hypothesis", "check")
    learner = as_learner(learner)
    check_number("tables", tables, 1 if data is None else 0)
    check_number("tolerance", tolerance, 0, whole=False)
    if data is not None:
        data = unmarked(underived(require_table(data)))
        # Laws change the features, and a column that gives inner folds is none.
        data = with_inner_folds_aside(learner, data)
    plan = Plan(learner, Statements.of(learner), tables, data, tolerance)
    with warnings.catch_warnings(action="ignore"):
        if data is not None:
            error = raised(valid_answers, plan.trials[-1])
            if type(error) is DataError:
                raise error  # the table is past the learner's limits, which breaks no law
        findings = search(plan.work)
        if findings.faults:
            raise AssertionError(_failure(plan, findings))
        return _success(plan, findings)


def _failure(plan: Plan, findings: Findings) -> str:
    faults = findings.faults
    explanation = Explanation(plan, faults)
    heading = f"{source_of(plan.learner)} breaks {len(faults)} of {len(plan.laws)} laws."
    if explanation.facts:
        heading += f"\n{facts_to_paste(explanation)}"
    parts = [heading]
    for law, fault in faults.items():
        parts.append(told(shrunk(fault), _advice(law, plan, findings, explanation)))
    return "\n\n".join(parts)


def _advice(law: Law, plan: Plan, findings: Findings, explanation: Explanation) -> str:
    """What to do if a fault is no mistake."""
    if law in explanation.explained:
        return f"If that is meant, state {' and '.join(explanation.explained[law])}, as above."
    takes_own_table = plan.data is not None and plan.trials[-1] not in findings.invalid
    if law is valid_answers and takes_own_table:
        return "If it is made for your table's columns or classes, pass tables=0."
    return ""


def _success(plan: Plan, findings: Findings) -> Report:
    name = source_of(plan.learner)
    used = [trial for trial in plan.trials if trial not in findings.invalid]
    if not used:
        refusal = findings.invalid[plan.trials[-1]]
        raise AssertionError(f"{name} refuses every table. Pass one as data=. {refusal}")
    laws = [str(law.__doc__) for law in plan.laws]
    title = f"{name} keeps all {len(laws)} laws that apply to it, on {counted(len(used), 'table')}:"
    answered = [trial for trial in used if not raised(not_worse_than_guessing, trial)]
    skill = [skill_in_words(trial) for trial in answered]
    return Report(title, laws, [sentence for sentence in skill if sentence])
