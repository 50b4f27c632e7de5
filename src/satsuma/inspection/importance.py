"""How much a trained model relies on each column."""

from __future__ import annotations

import attrs
import numpy as np

from satsuma.data import Table, Variable, inner
from satsuma.errors import DataError, UndefinedScore, check_number
from satsuma.evaluation import ScoreLike, default_score, progress, random_stream, test_on_data
from satsuma.feature import Ranking
from satsuma.inspection.editing import with_values
from satsuma.inspection.sampling import draw_rows
from satsuma.protocol import ClassifierLike, domain_of, name_of, predict, require_table


def permutation_importance(
    model: ClassifierLike,
    data: Table,
    score: ScoreLike | None = None,
    repeats: int = 5,
    seed: int = 0,
) -> Ranking:
    """For each column of `data`, how much worse the score gets when its values are shuffled.

    Give rows that the model was not trained on. The score defaults to AUC, or to RMSE in
    regression. The ranking has the mean of the `repeats`, and their deviation in `spreads`.

    >>> from satsuma import NaiveLearner, split
    >>> train, test = split(Table("titanic"))
    >>> permutation_importance(NaiveLearner(train), test).features[0].name
    'sex'
    """
    check_number("repeats", repeats, 1)
    require_table(data)
    if data.is_counted:
        data = data.repeat()
    stream = random_stream(seed)
    results = test_on_data({name_of(model): model}, data)
    measure = default_score(results.class_var, score)
    test = results._splits.data
    if len(test) < 2:
        raise DataError("Shuffling needs at least 2 rows with a known class, but there is 1.")
    before = measure(results)[0]
    if np.isinf(before):
        raise UndefinedScore(f"{measure.name} is infinite before any shuffling. Use another score.")

    columns, used = _columns(model, test)  # a column that the model does not read keeps the loss 0
    losses = np.zeros((repeats, len(columns)))
    with progress(repeats * len(used), "shuffle") as advance, inner():
        for repeat in range(repeats):
            donors = draw_rows(test.weights, len(test), stream)  # whose value each row gets
            for at in used:
                shuffled = with_values(test, {columns[at]: test.stored(columns[at])[donors]})
                answer = predict(model, shuffled, test.domain)
                after = measure(attrs.evolve(results, predictions=[[answer]]))[0]
                losses[repeat, at] = measure._merit(before) - measure._merit(after)
                advance(1)

    spreads = []
    if repeats > 1:
        with np.errstate(invalid="ignore"):  # an infinite loss has no spread
            spreads = losses.std(axis=0, ddof=1).tolist()
    change = "fall" if measure.higher_is_better else "rise"
    name = f"{change} in {measure.label(results)}"
    return Ranking(name, columns, losses.mean(axis=0).tolist(), spreads)


def _columns(model: ClassifierLike, test: Table) -> tuple[list[Variable], list[int]]:
    """The columns to rank, and the positions of those among them that the model may read.

    All features are ranked, and also the metas from which the model computes a feature.
    """
    domain = domain_of(model)
    features = test.domain.features
    if domain is None:
        return features, list(range(len(features)))
    needed = {test.domain.find(x.name) for feature in domain.features for x in feature._lineage()}
    columns = [*features, *(meta for meta in test.domain.metas if meta in needed)]
    needed |= {test.domain.find(meta.name) for meta in domain.metas}
    return columns, [at for at, column in enumerate(columns) if column in needed]
