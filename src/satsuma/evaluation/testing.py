"""Ways of testing learners. Each makes splits for the runner, and all learners get the same."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from satsuma.data import Discrete, Domain, Table, Unseen, unseen_labels
from satsuma.errors import DataError, check_number
from satsuma.evaluation.class_column import check_trained, positive_class, with_class
from satsuma.evaluation.curve import LearningCurve
from satsuma.evaluation.naming import Learners, distinct_names, named_learners
from satsuma.evaluation.results import Results
from satsuma.evaluation.running.runner import run, run_on_each
from satsuma.evaluation.splitting.dealing import check_not_counted, draw_part, unit_count
from satsuma.evaluation.splitting.options import Folds, make_splits
from satsuma.evaluation.splitting.splits import Apart, Dealt, Listed, Splits
from satsuma.protocol import ClassifierLike, PyClassifier, domain_of, name_of, require_table


def _check_arguments(call: str, first: object, data: Table) -> None:
    """Refuse a table in the place of the learners, and anything else in the place of the table."""
    if isinstance(first, Table):
        raise TypeError(f"The table is in the wrong place. Type {call}.")
    require_table(data)


def cross_validation(
    learners: Learners,
    data: Table,
    folds: Folds = 10,
    seed: int = 0,
    stratified: bool = True,
    repeats: int = 1,
    n_jobs: int = 1,
    store_classifiers: bool = False,
) -> Results:
    """Test on each fold after training on the others.

    `folds` is a number; a column's name, or a label for each row; (train, test) pairs of row
    numbers; or `ForwardFolds`.

    >>> from satsuma import NaiveLearner, MajorityLearner
    >>> cross_validation([NaiveLearner(), MajorityLearner()], Table("titanic"))
    titanic: 10-fold cross-validation, 2,201 rows
    learner     AUC     CA  Brier_score
    naive     0.715  0.779        0.339
    majority  0.500  0.677        0.437
    """
    _check_arguments("cross_validation(learners, data)", learners, data)
    splits = make_splits(data, folds, seed, stratified, repeats)
    return run(named_learners(learners), splits, n_jobs, store_classifiers)


def leave_one_out(
    learners: Learners, data: Table, n_jobs: int = 1, store_classifiers: bool = False
) -> Results:
    """Test on each row, or on each group if there are groups, after training on all the others."""
    _check_arguments("leave_one_out(learners, data)", learners, data)
    check_not_counted(data)
    usable = data.usable()
    count = unit_count(usable)
    if count < 2:
        raise DataError("Leave-one-out needs at least 2 usable rows or groups, but there is 1.")
    method = "leave-one-out" if data.groups is None else "leave-one-group-out"
    splits = Dealt(data, method, np.arange(count), [usable.sampling_units], leaves_one_out=True)
    splits.objection = method
    return run(named_learners(learners), splits, n_jobs, store_classifiers)


def proportion_test(
    learners: Learners,
    data: Table,
    proportion: float = 0.7,
    repeats: int = 10,
    seed: int = 0,
    stratified: bool = True,
    n_jobs: int = 1,
    store_classifiers: bool = False,
) -> Results:
    """Train on `proportion` of the rows and test on the rest, `repeats` times."""
    _check_arguments("proportion_test(learners, data)", learners, data)
    check_number("repeats", repeats, 1)
    parts = (draw_part(data.usable(), proportion, seed + r, stratified, r) for r in range(repeats))
    pairs = [(np.flatnonzero(part), np.flatnonzero(~part)) for part in parts]
    method = f"{repeats} × training on {proportion:.0%}"
    splits = Listed(data, method, np.arange(repeats), pairs, repeats=repeats)
    return run(named_learners(learners), splits, n_jobs, store_classifiers)


def learn_and_test_on_test_data(
    learners: Learners, train: Table, test: Table, n_jobs: int = 1, store_classifiers: bool = False
) -> Results:
    """Train on one table and test on another. A class that training never saw counts as missed."""
    _check_arguments("learn_and_test_on_test_data(learners, train, test)", learners, train)
    return run(named_learners(learners), Apart.of(train, test), n_jobs, store_classifiers)


def test_on_data(
    classifiers: ClassifierLike | Iterable[ClassifierLike] | Mapping[str, ClassifierLike],
    data: Table,
) -> Results:
    """Test classifiers that are trained already."""
    _check_arguments("test_on_data(classifiers, data)", classifiers, data)
    if not isinstance(classifiers, Mapping):
        given = list(classifiers) if isinstance(classifiers, Iterable) else [classifiers]
        classifiers = dict(zip(distinct_names([name_of(x) for x in given]), given))
    for name, classifier in classifiers.items():
        check_trained(name, classifier)
    known = [(x, domain) for x in classifiers.values() if (domain := domain_of(x)) is not None]
    classes = [domain.require_class() for _, domain in known]
    test = with_class(data, classes)
    splits = Apart(test, "test data", np.arange(1), test.usable(), are_models_given=True)
    # The training table is not at hand, so the models say which labels and classes it had.
    splits.unseen, rows = Unseen(), splits.data._rows
    for model, domain in known:
        absent = getattr(model, "absent_labels", {})
        splits.unseen |= unseen_labels(rows, test.domain, domain, absent)
    if classes and isinstance(classes[0], Discrete):
        is_binary = len(classes[0].values) == 2
        splits.positive = positive_class(Table(Domain([], classes[0]), test)) if is_binary else None
    # Wrapped, because training tells the model that it gets of its table.
    wrapped = {name: PyClassifier(x, name, domain_of(x)) for name, x in classifiers.items()}
    learners = {name: lambda _, *, trained=x: trained for name, x in wrapped.items()}
    return run(named_learners(learners), splits)


test_on_data.__test__ = False  # type: ignore[attr-defined]  # pytest collects by name


def learning_curve(
    learners: Learners,
    data: Table,
    proportions: Sequence[float] = (0.1, 0.2, 0.4, 0.6, 0.8, 1.0),
    folds: Folds = 10,
    seed: int = 0,
    stratified: bool = True,
    repeats: int = 1,
    n_jobs: int = 1,
    store_classifiers: bool = False,
    training: bool = False,
) -> LearningCurve:
    """Cross-validate on the same folds with each proportion of the training rows.

    With `training=True`, the curve also shows the score on the training rows themselves.
    """
    _check_arguments("learning_curve(learners, data)", learners, data)
    proportions = [float(proportion) for proportion in proportions]
    if not proportions or not all(0 < proportion <= 1 for proportion in proportions):
        raise ValueError(f"Proportions must be above 0 and at most 1, but they are {proportions}.")
    named, whole = named_learners(learners), make_splits(data, folds, seed, stratified, repeats)
    steps = [
        whole if x == 1 else attrs.evolve(whole, thinning=(x, seed, stratified))
        for x in proportions
    ]
    count = len(steps)
    steps += [_on_training_rows(step) for step in steps if training]
    results = run_on_each(named, steps, n_jobs, store_classifiers)
    return LearningCurve(proportions, results[:count], results[count:])


def _on_training_rows(splits: Splits) -> Listed:
    pairs = [(rows, rows) for rows in map(splits.trained, range(len(splits)))]
    method = f"{splits.method}, on the training rows"
    own = Listed(splits.table, method, splits.labels, pairs, repeats=len(pairs))
    return attrs.evolve(own, objection="a model's own training rows")
