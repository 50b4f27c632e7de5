"""The one path along which all classifiers predict.

It converts the rows and hides their class, asks the classifier, checks the answer, and tells the
user of labels and numbers that training never saw, and of formulas that were undefined.
"""

from typing import Any

from satsuma.data import (
    Domain,
    ForPrediction,
    Table,
    Unseen,
    Variable,
    inner,
    is_inner,
    unseen_labels,
)
from satsuma.protocol.output_checks import BadOutput
from satsuma.protocol.prediction import Prediction
from satsuma.protocol.rowwise import Question, class_named_in, collected
from satsuma.protocol.settings import name_of
from satsuma.protocol.unseen import Far, Reports, current_reports, merge_reports, pass_on, warn_of


def domain_of(classifier: object) -> Domain | None:
    """The domain of any kind of classifier, if it has one."""
    domain = getattr(classifier, "domain", None)
    return domain if isinstance(domain, Domain) else None


def converted(
    classifier: object, data: Table, domain: Domain, unseen: Unseen | None
) -> tuple[Table, Unseen | None, Reports]:
    """The rows as a classifier may see them, their unseen labels, and their undefined formulas.

    `unseen` has the labels that were met while a list or a dict was made into `data`.
    """
    conversion = ForPrediction.between(data.domain, domain)
    undefined: dict[str, int] = {}
    rows = Table._of(domain, conversion(data._rows, undefined), data.name)
    reports: Reports = {}
    for name, count in undefined.items():
        reports[name, Far.undefined] = count
    if is_inner():  # the outermost call looks for unseen labels in the whole
        return rows, None, reports
    absent = getattr(classifier, "absent_labels", {})
    if unseen or conversion.suspects(absent):  # otherwise no column can hold an unseen label
        unseen = unseen_labels(data._rows, data.domain, domain, absent) + (unseen or Unseen())
    return rows, unseen, reports


def checked_prediction(
    classifier: Any,
    data: Table,
    question: Question | None,
    trained_on: Domain | None = None,
    unseen: Unseen | None = None,
) -> Prediction:
    """The answer of `_predict`; or, if there is a `question`, the answers to it for each row."""
    domain = domain_of(classifier)
    if domain is None:
        domain = trained_on
    has_domain = domain is not None
    if domain is None:
        domain = data.domain
    rows, unseen, undefined = converted(classifier, data, domain, unseen)
    reports: Reports = {}  # `report_unseen` adds to these while the model predicts
    token = current_reports.set(reports)
    try:
        with inner():
            if question is None:
                output = classifier._predict(rows)
                class_var = getattr(output, "class_var", None) or domain.require_class()
            else:
                output, class_var = _row_by_row(question, rows, has_domain, reports)
        prediction = Prediction.checked(class_var, len(rows), output)
        if trained_on is not None:
            prediction = prediction.aligned(trained_on.require_class())
    except BadOutput as fault:
        raise ValueError(f"The classifier {name_of(classifier)!r} {fault}.") from None
    finally:
        current_reports.reset(token)
    if undefined:
        merge_reports(reports, undefined)
    if reports:
        prediction._unseen = Unseen(reports)
        pass_on(reports)
    if (unseen or reports) and not is_inner():
        warn_of(reports, unseen, domain)
    return prediction


def _row_by_row(
    question: Question, rows: Table, has_domain: bool, reports: Reports
) -> tuple[Prediction, Variable]:
    """The answers for all rows, and their class. What is reported for single rows adds up."""
    answers = []
    for row in rows:
        of_this_row: Reports = {}
        current_reports.set(of_this_row)
        answers.append(question.ask(row))
        for key in of_this_row:
            reports[key] = reports.get(key, 0) + 1
    class_var = None
    if answers and not has_domain:
        class_var = class_named_in(answers[0])
    class_var = class_var or rows.domain.require_class()
    return collected(answers, question.mode, class_var), class_var
