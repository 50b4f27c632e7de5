"""Predictions as a table, to look at or to save."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import attrs
import numpy as np

from satsuma.arrays import Array
from satsuma.data import (
    Continuous,
    Discrete,
    Domain,
    String,
    Table,
    Variable,
    distinct_values,
    is_frame,
)
from satsuma.errors import DataError
from satsuma.evaluation.class_column import check_trained, with_class
from satsuma.evaluation.results import Results
from satsuma.protocol import ClassifierLike, Prediction, name_of, predict, require_table


def predictions(source: ClassifierLike | Results, data: Any = None) -> Table:
    """A table of a model's answers for a table or a frame, or of all those in some results.

    It has "predicted", a probability for each class, the actual class if that is known, and the
    metas, which include those of the training table, such as ids and names. From results, it also
    has each answer's "learner", "fold", "row" and "weight".

    >>> from satsuma import NaiveLearner
    >>> data = Table("titanic")
    >>> [column.name for column in predictions(NaiveLearner(data), data).domain.columns]
    ['predicted', 'P(no)', 'P(yes)', 'survived']
    """
    if isinstance(source, Results) != (data is None):
        raise TypeError("Use predictions(model, data), or predictions(results).")
    if isinstance(source, Results):
        return _of_results(source)
    return _of_model(source, data)


def _of_model(model: ClassifierLike, data: Any) -> Table:
    check_trained(name_of(model), model)
    table: Table = Table(data, metas=True) if is_frame(data) else data
    require_table(table)
    prediction = predict(model, table)
    actual = table.domain.find(prediction.class_var.name)
    with suppress(DataError):  # new rows need not have the class, nor one that can be matched
        table = with_class(table, [prediction.class_var])
        actual = table.domain.class_var
    trained = getattr(model, "training_domain", None)
    metas = _to_keep(table.domain, actual, trained, is_frame(data))
    if actual is not None and _is_all_unknown(table, actual):
        actual = None
    if isinstance(actual, String):  # text cannot be a class
        metas.insert(0, actual)
        actual = None
    kept = Table(Domain([], actual, metas), table)
    return _table(_answers([prediction]), kept, actual, metas)


def _is_all_unknown(table: Table, column: Variable) -> bool:
    values, _ = distinct_values(column, table.stored(column))
    return not values


def _to_keep(
    domain: Domain, actual: Variable | None, trained: Domain | None, of_frame: bool
) -> list[Variable]:
    """The metas, and whatever was a meta in training, though a few rows may not show it."""
    if trained is None:
        trained = Domain([], None)
    meta_in_training = {domain.find(meta.name): meta for meta in trained.metas}
    shown = {*domain.metas, *meta_in_training} - {actual}
    if of_frame:  # all of a frame's columns are read as metas, also those that the model uses
        shown -= {domain.find(feature.name) for feature in trained._raw_features}
    kept: list[Variable] = []
    for column in domain.columns:
        if column in shown:
            was_text = isinstance(meta_in_training.get(column), String)
            kept.append(String(column.name) if was_text else column)
    return kept


def _of_results(results: Results) -> Table:
    count = len(results.names)
    rows = results.rows
    labels, folds = np.unique(results.folds, return_inverse=True)
    columns: list[tuple[Variable, Array]] = [
        (Discrete("learner", results.names), np.arange(count).repeat(len(rows))),
        (Discrete("fold", labels.tolist()), np.tile(folds, count)),
        (Continuous("row"), np.tile(rows, count)),
        (Continuous("weight"), np.tile(results.weights, count)),
        *_answers([tested.prediction for tested in results._pooled]),
    ]
    tested = results._splits.table[np.tile(rows, count)]
    return _table(columns, tested, results.class_var, tested.domain.metas)


def _answers(several: Sequence[Prediction]) -> list[tuple[Variable, Array]]:
    """The columns for predictions that follow each other. Probabilities not given are unknown."""
    class_var = several[0].class_var
    values = np.hstack([each.values for each in several])
    if not isinstance(class_var, Discrete):
        return [(Continuous("predicted"), values)]
    columns: list[tuple[Variable, Array]] = [(Discrete("predicted", class_var.values), values)]
    if any(each.has_probabilities for each in several):
        stacked = np.vstack(
            [np.where(x.has_probabilities, x.probabilities, np.nan) for x in several]
        )
        columns += zip((Continuous(f"P({label})") for label in class_var.values), stacked.T)
    return columns


def _table(
    new: list[tuple[Variable, Array]], data: Table, actual: Variable | None, metas: list[Variable]
) -> Table:
    """The new columns beside the class and the metas, which keep their names if any clash."""
    kept = metas if actual is None else [actual, *metas]
    taken = {column.name for column in kept}
    features = []
    for variable, _ in new:
        while variable.name in taken:
            variable = attrs.evolve(variable, name=f"{variable.name}_")
        features.append(variable)
    columns = [*(column for _, column in new), *map(data.stored, kept)]
    return data._with_stored(Domain(features, actual, metas), columns)
