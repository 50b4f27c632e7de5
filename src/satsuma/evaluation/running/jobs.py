"""A job is one learner on the splits of one table. Each split takes one fit."""

from __future__ import annotations

from collections.abc import Generator, Mapping, Sequence
from itertools import chain
from time import perf_counter
from typing import NamedTuple, TypeAlias

import attrs

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.errors import DataError, locate
from satsuma.evaluation.results import Results
from satsuma.evaluation.running.seeds import Seeds
from satsuma.evaluation.splitting.splits import Splits
from satsuma.protocol import (
    Classifier,
    LearnerLike,
    Prediction,
    answers_without_each_row,
    domain_of,
    fit,
    fresh,
    predict,
)


class Outcome(NamedTuple):
    """What one fit gave."""

    prediction: Prediction
    training_seconds: float
    prediction_seconds: float = 0.0
    classifiers: Sequence[Classifier] = ()
    #: Whether it drew from the global generator of NumPy or of Python.
    has_drawn: bool = False
    #: The names of the training table's metas that the model reads.
    metas_used: Sequence[str] = ()


@attrs.define(eq=False)
class Job:
    """One learner's fits. It ends with an outcome for each split in `numbers`, or with an error."""

    name: str
    learner: LearnerLike
    splits: Splits
    keeps_models: bool = False
    numbers: Sequence[int] = attrs.Factory(lambda job: range(len(job.splits)), takes_self=True)
    outcomes: dict[int, Outcome] = attrs.Factory(dict)
    error: Exception | None = None

    def test(self, number: int, train: Table, test: Table, seeds: Seeds | None) -> Outcome:
        """Train and test on the tables of one split."""
        if seeds:
            seeds.seed_fold(number)
        try:
            learner = fresh(self.learner)
            start = perf_counter()
            model = fit(learner, train)
            trained = perf_counter()
            prediction = predict(model, test, train.domain).aligned(test.domain.require_class())
        except Exception as error:
            locate(error, f"learner {self.name!r}, fold {self.splits.labels[number].item()!r}")
            raise
        return Outcome(
            prediction,
            training_seconds=trained - start,
            prediction_seconds=perf_counter() - trained,
            classifiers=[model] if self.keeps_models else (),
            has_drawn=seeds is not None and seeds.have_moved(number),
            metas_used=_metas_used(model, train),
        )

    def restore(
        self, arrays: Mapping[str, Array], seconds: Sequence[float], metas_used: Sequence[str] = ()
    ) -> Prediction:
        """Take the next outcome from an earlier run, whose prediction was made of these arrays."""
        class_var = self.splits.table.domain.require_class()
        rows = max(map(len, arrays.values()))
        prediction = Prediction.checked(class_var, rows, Prediction(**arrays))
        self.outcomes[len(self.outcomes)] = Outcome(
            prediction, seconds[0], seconds[1], metas_used=metas_used
        )
        return prediction

    def raise_error(self) -> None:
        """Raise the error that it ended with, if any."""
        if self.error is not None:
            raise self.error

    def end_at_once(self) -> bool:
        """Do leave-one-out in one call, if the learner can. Its one outcome has all the rows."""
        splits = self.splits
        if not splits.is_by_row or splits.subsample or splits.repeats > 1 or self.keeps_models:
            return False
        start = perf_counter()
        try:
            prediction = answers_without_each_row(self.learner, splits.data)
            if prediction is not None:
                self.outcomes[0] = Outcome(prediction, perf_counter() - start)
        except DataError:
            pass  # the first fold reports it
        except Exception as error:
            self.error = error
        return bool(self.outcomes or self.error)

    def results(self, *others: Job) -> Results:
        """Its results, and those of others that went through all of the same splits."""
        jobs = [self, *others]
        by_job = [[job.outcomes[number] for number in sorted(job.outcomes)] for job in jobs]
        return Results(
            self.splits,
            names=[job.name for job in jobs],
            predictions=[[x.prediction for x in outcomes] for outcomes in by_job],
            training_seconds=[sum(x.training_seconds for x in outcomes) for outcomes in by_job],
            prediction_seconds=[sum(x.prediction_seconds for x in outcomes) for outcomes in by_job],
            classifiers=[[m for x in outcomes for m in x.classifiers] for outcomes in by_job],
            metas_used=frozenset(name for x in chain(*by_job) for name in x.metas_used),
        )


def _metas_used(model: Classifier, train: Table) -> list[str]:
    metas = train.domain.metas
    domain = domain_of(model) if metas else None
    if domain is None:
        return []
    read = {variable.name for variable in domain._raw_features}
    return [meta.name for meta in metas if meta.name in read]


#: A job, and the number of one of its splits.
Task: TypeAlias = tuple[Job, int]
#: Tasks with what came of them, as they finish.
Stream: TypeAlias = Generator[tuple[Task, Outcome | Exception], None, None]
