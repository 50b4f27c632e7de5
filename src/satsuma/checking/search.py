"""The search for faults: each law on each table, less what is no fault of the learner.

A *trial* is the learner with one table. A *law* is a function that raises if a trial breaks it.
"""

from collections.abc import Sequence

import attrs

from satsuma.bridge import Refusal
from satsuma.checking.laws.answers import valid_answers
from satsuma.checking.laws.applicable import BROKEN_BY_TIES, Law
from satsuma.checking.laws.labels import absent_classes_are_handled
from satsuma.checking.trial import Broken, SlightlyBroken, Trial, task_of
from satsuma.checking.variants import untied
from satsuma.data import Discrete, Table, inner
from satsuma.errors import DataError
from satsuma.evaluation import progress

# A nudge may leave a tie by chance, but hardly so many times.
_NUDGES = 3


@attrs.frozen
class Fault:
    """A law, a trial that breaks it, and what was raised."""

    law: Law
    trial: Trial
    error: Exception


@attrs.define
class Findings:
    """What a search found."""

    #: For each broken law its first clear fault, or else its first slight one.
    faults: dict[Law, Fault] = attrs.Factory(dict)
    #: The trials without valid answers, on which the other laws would only repeat that.
    invalid: dict[Trial, Exception] = attrs.Factory(dict)


def search(work: Sequence[tuple[Trial, Law]]) -> Findings:
    """Try each law on its trial. A trial's first law is that of valid answers."""
    findings = Findings()
    with progress(len(work), "check") as advance:
        for trial, law in work:
            advance(1)
            if law is valid_answers:
                _try_answers(trial, findings)
            elif trial not in findings.invalid:
                _try_law(law, trial, findings.faults)
    return findings


def _try_answers(trial: Trial, findings: Findings) -> None:
    error = raised(valid_answers, trial)
    if error is None:
        return
    findings.invalid[trial] = error
    if valid_answers not in findings.faults and not _is_excused(valid_answers, trial, error):
        findings.faults[valid_answers] = Fault(valid_answers, trial, error)


def _try_law(law: Law, trial: Trial, faults: dict[Law, Fault]) -> None:
    known = faults.get(law)
    if known and not isinstance(known.error, SlightlyBroken):
        return
    error = raised(law, trial)
    if error is None or (known and isinstance(error, SlightlyBroken)):
        return
    if not _is_excused(law, trial, error):
        faults[law] = Fault(law, trial, error)


def raised(law: Law, trial: Trial) -> Exception | None:
    """What a law raises on a trial, if anything."""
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
        return _holds_without_ties(law, trial)
    if law is valid_answers and trial.kind == "own":
        return False
    if isinstance(error, Refusal):
        return True
    class_var = trial.data.domain.class_var
    if type(error) is DataError and isinstance(class_var, Discrete):
        return len(class_var.values) != 2 or law is absent_classes_are_handled
    return False


def _holds_without_ties(law: Law, trial: Trial) -> bool:
    facts = trial.facts
    for seed in range(_NUDGES):
        nudged = untied(trial.data, seed, facts.discrete_only, facts.takes_weights)
        if raised(law, attrs.evolve(trial, data=nudged)) is None:
            return True
    return False


def shrunk(fault: Fault) -> Fault:
    """The fault on a smallest table that fails in the same way."""
    from satsuma.checking.shrinking import smallest  # it loads hypothesis

    # A part of the plain table would have ties again, and slight differences come and go.
    if fault.trial.kind != "random" or isinstance(fault.error, SlightlyBroken):
        return fault
    law = fault.law

    def fails(data: Table) -> bool:
        if fault.trial.facts.positive_only and task_of(data) == "regression" and 0 in data.y:
            return False  # filling in an unknown class has made a table that it may refuse
        part = attrs.evolve(fault.trial, data=data)
        if law is not valid_answers and raised(valid_answers, part):
            return False
        is_alike = type(raised(law, part)) is type(fault.error)
        return is_alike and not _is_excused(law, part, fault.error)

    small = attrs.evolve(fault.trial, data=smallest(fault.trial.data, fails))
    error = raised(law, small)
    if error is None:  # an unseeded learner may now pass
        return fault
    return Fault(law, small, error)
