"""The one runner: it trains and tests every learner on every split, here or through joblib."""

from __future__ import annotations

import pickle
import sys
import warnings
from collections import Counter
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from functools import cached_property
from itertools import product
from numbers import Integral
from time import perf_counter
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from satsuma.arrays import Array
from satsuma.data import Table
from satsuma.errors import DataError, listing, locate
from satsuma.evaluation.progress_bar import progress
from satsuma.evaluation.results import Results
from satsuma.evaluation.splits import Splits
from satsuma.protocol import (
    Classifier,
    LearnerLike,
    Prediction,
    answers_without_each_row,
    as_learner,
    fit,
    fresh,
    inner,
    is_inner,
    name_of,
    predict,
    source_of,
)

#: One learner, a list of them, or a dict by name.
Learners: TypeAlias = LearnerLike | Iterable[LearnerLike] | Mapping[str, LearnerLike]

# Learners of one name go by the calls that build them, or by number if those are this long.
_LONGEST_NAME = 60


class WorkerDied(RuntimeError):
    """A process that ran folds ended without an answer."""


def distinct_names(names: list[str]) -> list[str]:
    """The names, numbered where they repeat."""
    counts, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(f"{name} #{seen[name]}" if counts[name] > 1 else name)
    return numbered


def named_learners(learners: Learners) -> dict[str, LearnerLike]:
    """The learners by distinct names."""
    if isinstance(learners, Mapping):
        chosen, names = [as_learner(x) for x in learners.values()], list(map(str, learners))
    else:
        if not isinstance(learners, Iterable) or isinstance(learners, Table | str):
            learners = [learners]
        chosen = [as_learner(learner) for learner in learners]
        names = [name_of(learner) for learner in chosen]
        for name in {name for name in names if names.count(name) > 1}:
            calls = {at: source_of(chosen[at]) for at, own in enumerate(names) if own == name}
            if max(map(len, calls.values())) <= _LONGEST_NAME:
                names = [calls.get(at, own) for at, own in enumerate(names)]
    if not chosen:
        raise ValueError("There are no learners to test. Give a list of at least one.")
    return dict(zip(distinct_names(names), chosen))


class _Outcome(NamedTuple):
    prediction: Prediction
    training_seconds: float
    prediction_seconds: float
    classifiers: list[Classifier]


class _Job:
    """All that a worker needs besides the number of a split and the name of a learner."""

    def __init__(self, learners: Mapping[str, LearnerLike], splits: Splits, store: bool) -> None:
        self.learners, self.splits, self.store = learners, splits, store
        self._latest: tuple[int, tuple[Table, Table]] | None = None

    def tables(self, number: int) -> tuple[Table, Table]:
        """The same two tables for all learners, so that they share what is counted on them."""
        latest = self._latest
        if latest is None or latest[0] != number:
            latest = self._latest = number, self.splits.tables(number)
        return latest[1]

    @cached_property
    def _parcel(self) -> Array:
        import cloudpickle

        return np.frombuffer(cloudpickle.dumps((self.learners, self.splits, self.store)), np.uint8)

    def __reduce__(self) -> tuple[object, ...]:
        # Packed once, as an array: joblib hands a large one to all tasks through shared memory.
        return _unpacked, (self._parcel,)


def _unpacked(parcel: Array) -> _Job:
    return _Job(*pickle.loads(parcel.data))


def _test(job: _Job, number: int, name: str) -> _Outcome:
    train, test = job.tables(number)
    try:
        with inner():
            learner, start = fresh(job.learners[name]), perf_counter()
            classifier, trained = fit(learner, train), perf_counter()
            prediction = predict(classifier, test, train.domain)
        prediction = prediction.aligned(test.domain.require_class())
    except Exception as error:
        locate(error, f"learner {name!r}, fold {job.splits.labels[number].item()!r}")
        raise
    kept = [classifier] if job.store else []
    return _Outcome(prediction, trained - start, perf_counter() - trained, kept)


def _all_at_once(learner: LearnerLike, splits: Splits) -> list[_Outcome]:
    """Leave-one-out in one call, or nothing if the learner must go fold by fold."""
    if not splits.is_by_row or splits.thinning or splits.repeats > 1:
        return []
    start = perf_counter()
    try:
        prediction = answers_without_each_row(learner, splits.data)
    except DataError:
        return []  # the first fold reports it
    return [] if prediction is None else [_Outcome(prediction, perf_counter() - start, 0.0, [])]


def run(
    learners: Mapping[str, LearnerLike], splits: Splits, n_jobs: int = 1, store: bool = False
) -> Results:
    """Test the named learners on the splits. With `store`, the results keep the models."""
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be a number of processes, or -1 for all, not {n_jobs!r}.")
    if n_jobs == 1 and not is_inner() and dask_client() is not None:
        n_jobs = -1
    found = {name: [] if store else _all_at_once(x, splits) for name, x in learners.items()}
    job = _Job({name: x for name, x in learners.items() if not found[name]}, splits, store)
    tasks = list(product(range(len(splits)), job.learners))
    serial = (_test(job, *task) for task in tasks)
    stream = (
        _in_parallel(job, tasks, n_jobs, None if is_inner() else dask_client())
        if tasks and n_jobs != 1
        else serial
    )
    with progress(len(learners) * len(splits)) as advance, closing(stream), inner():
        advance((len(learners) - len(job.learners)) * len(splits))
        for outcome, (_, name) in zip(stream, tasks):
            found[name].append(outcome)
            advance(1)
    outcomes = list(found.values())
    return Results(
        splits,
        list(learners),
        [[x.prediction for x in each] for each in outcomes],
        [sum(x.training_seconds for x in each) for each in outcomes],
        [sum(x.prediction_seconds for x in each) for each in outcomes],
        [[model for x in each for model in x.classifiers] for each in outcomes],
    )


def dask_client() -> Any:
    """The client of joblib's Dask backend, if that is the active one."""
    joblib = sys.modules.get("joblib")
    return joblib and getattr(joblib.parallel.get_active_backend()[0], "client", None)


def _same(job: _Job) -> _Job:
    return job


def _in_parallel(
    job: _Job, tasks: list[tuple[int, str]], n_jobs: int, client: Any
) -> Generator[_Outcome, None, None]:
    from concurrent.futures import BrokenExecutor

    import joblib

    if isinstance(joblib.parallel.get_active_backend()[0], joblib.parallel.MultiprocessingBackend):
        raise ValueError(
            "joblib's multiprocessing backend waits forever for a worker that has died, so it is "
            "not used. Leave the backend at its default, loky, or choose threading or dask."
        )
    if client is not None:
        yield from _on_dask(client, job, tasks)
        return
    parallel = joblib.Parallel(n_jobs, return_as="generator")
    try:
        yield from parallel(joblib.delayed(_test)(job, *task) for task in tasks)
    except BrokenExecutor as error:
        raise _died(job) from error


def _on_dask(
    client: Any, job: _Job, tasks: list[tuple[int, str]]
) -> Generator[_Outcome, None, None]:
    """Not through joblib, which waits forever for a task that keeps killing its worker."""
    from distributed import KilledWorker

    # As one task's result, the job travels to each worker once, and can be made again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(_same, job, pure=False)
    futures = client.map(_test, [shared] * len(tasks), *zip(*tasks), pure=False)
    try:
        for future in futures:
            yield future.result()
    except KilledWorker as error:
        raise _died(job) from error
    finally:
        client.cancel(futures)


def _died(job: _Job) -> WorkerDied:
    return WorkerDied(
        f"A worker process died while testing {listing(job.learners)}. It may have crashed or "
        "run out of memory. Use fewer jobs, or n_jobs=1 to see the cause."
    )
