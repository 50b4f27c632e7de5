"""Ways of testing learners. Each makes splits for the runner, and all learners get the same."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import attrs
import numpy as np

from satsuma.data import Table
from satsuma.errors import DataError, check_number
from satsuma.evaluation.class_column import check_trained
from satsuma.evaluation.curve import LearningCurve
from satsuma.evaluation.naming import Learners, distinct_names, named_learners
from satsuma.evaluation.results import Results
from satsuma.evaluation.running.runner import run, run_on_each
from satsuma.evaluation.splitting.cross_validation import Dealt
from satsuma.evaluation.splitting.dealing import check_not_counted, draw_part, unit_count
from satsuma.evaluation.splitting.groups import for_dealing
from satsuma.evaluation.splitting.options import Folds, make_splits
from satsuma.evaluation.splitting.separate import ForGivenModels, Separate
from satsuma.evaluation.splitting.splits import Listed, Splits, Subsample
from satsuma.hints import keyword_hints
from satsuma.protocol import (
    ClassifierLike,
    LearnerLike,
    PyClassifier,
    domain_of,
    name_of,
    require_table,
)


def _check_arguments(call: str, first: object, data: Table) -> None:
    """Refuse a table in the place of the learners, and anything else in the place of the table."""
    if isinstance(first, Table):
        raise TypeError(f"The table is in the wrong place. Type {call}.")
    require_table(data)


@keyword_hints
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


@keyword_hints
def leave_one_out(
    learners: Learners, data: Table, n_jobs: int = 1, store_classifiers: bool = False
) -> Results:
    """Test on each row, or on each group if there are groups, after training on all the others."""
    _check_arguments("leave_one_out(learners, data)", learners, data)
    check_not_counted(data)
    data = for_dealing(data)
    usable = data.usable()
    count = unit_count(usable)
    if count < 2:
        raise DataError("Leave-one-out needs at least 2 usable rows or groups, but there is 1.")
    method = "leave-one-out" if data.groups is None else "leave-one-group-out"
    splits = Dealt(data, method, np.arange(count), [usable.sampling_units]).leaving_one_out(method)
    return run(named_learners(learners), splits, n_jobs, store_classifiers)


@keyword_hints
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
    data = for_dealing(data)
    usable = data.usable()
    pairs = []
    for repeat in range(repeats):
        is_trained = draw_part(usable, proportion, seed + repeat, stratified, repeat)
        pairs.append((np.flatnonzero(is_trained), np.flatnonzero(~is_trained)))
    method = f"{repeats} × training on {proportion:.0%}"
    splits = Listed(data, method, np.arange(repeats), pairs, repeats=repeats)
    return run(named_learners(learners), splits, n_jobs, store_classifiers)


@keyword_hints
def learn_and_test_on_test_data(
    learners: Learners, train: Table, test: Table, n_jobs: int = 1, store_classifiers: bool = False
) -> Results:
    """Train on one table and test on another. A class that training never saw counts as missed."""
    _check_arguments("learn_and_test_on_test_data(learners, train, test)", learners, train)
    return run(named_learners(learners), Separate.of(train, test), n_jobs, store_classifiers)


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
    splits = ForGivenModels.of(classifiers.values(), data)
    learners = {name: _learner_that_returns(x, name) for name, x in classifiers.items()}
    return run(named_learners(learners), splits)


def _learner_that_returns(classifier: ClassifierLike, name: str) -> LearnerLike:
    # Training notes its table on the model that it gets, and must not do so on the user's.
    wrapped = PyClassifier(classifier, name, domain_of(classifier))
    return lambda _: wrapped


test_on_data.__test__ = False  # type: ignore[attr-defined]  # pytest collects by name


@keyword_hints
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
    named = named_learners(learners)
    whole = make_splits(data, folds, seed, stratified, repeats)
    steps = []
    for proportion in proportions:
        if proportion == 1:
            steps.append(whole)
        else:
            steps.append(attrs.evolve(whole, subsample=Subsample(proportion, seed, stratified)))
    if training:
        steps += [_on_training_rows(step) for step in steps]
    results = run_on_each(named, steps, n_jobs, store_classifiers)
    count = len(proportions)
    return LearningCurve(proportions, results[:count], results[count:])


def _on_training_rows(splits: Splits) -> Listed:
    """Splits that test each model on the rows that it learned from."""
    trained = [splits.trained(number) for number in range(len(splits))]
    return Listed(
        splits.table,
        f"{splits.method}, on the training rows",
        splits.labels,
        [(rows, rows) for rows in trained],
        repeats=len(trained),
        objection="a model's own training rows",
        remedy="Use the curve's results on the tested rows.",
    )
