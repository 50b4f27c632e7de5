"""Fits on joblib's threads or processes, or on a Dask cluster."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, nullcontext
from contextvars import copy_context
from importlib import import_module
from itertools import groupby, islice
from typing import Any, NamedTuple, TypeAlias

import joblib

from satsuma.data import inner, is_inner
from satsuma.evaluation.jobs import Job, Outcome, Stream, Task
from satsuma.evaluation.parcels import Parcel, Raised
from satsuma.evaluation.seeds import Seeds

#: The arguments of `_work`, and what it returns.
_Calls: TypeAlias = Iterator[tuple[Any, ...]]
_Answer: TypeAlias = tuple[int, Outcome | Raised]

_DIED = (
    "A worker process died while testing {!r}. It may have crashed or run out of memory. "
    "Use fewer jobs, or n_jobs=1 to see the cause."
)


def active_workers(n_jobs: int) -> Workers | None:
    """Those of joblib's active backend. One job needs none, except that Dask needs no `n_jobs`."""
    backend = joblib.parallel.get_active_backend()[0]
    client = None if is_inner() else getattr(backend, "client", None)
    if n_jobs != 1 and isinstance(backend, joblib.parallel.MultiprocessingBackend):
        raise ValueError(
            "joblib's multiprocessing backend waits forever for a worker that has died, so it is "
            "not used. Leave the backend at its default, loky, or choose threading or dask."
        )
    return Workers(n_jobs, backend, client) if n_jobs != 1 or client else None


class Workers(NamedTuple):
    n_jobs: int
    backend: Any
    client: Any

    @property
    def are_threads(self) -> bool:
        return bool(getattr(self.backend, "uses_threads", False))

    def stream(self, tasks: Iterable[Task], seeds: Seeds | None) -> Stream:
        """The outcomes, as they come. Tasks are taken only as workers become free."""
        while True:
            lost: dict[int, Task] = {}
            try:
                yield from self._attempt(tasks, seeds, lost)
                return
            except Exception:
                if not lost:
                    raise
            # A death takes bystanders with it, so each job tries its lost fits again, alone.
            for job in dict.fromkeys(job for job, _ in lost.values() if not job.error):
                own = [task for task in lost.values() if task[0] is job]
                try:
                    yield from self._attempt(own, seeds, {})
                except Exception as error:
                    has_died = isinstance(error, BrokenExecutor)
                    yield own[0], RuntimeError(_DIED.format(job.name)) if has_died else error

    def _attempt(self, tasks: Iterable[Task], seeds: Seeds | None, sent: dict[int, Task]) -> Stream:
        """`sent` holds the tasks that were taken and are not yet answered."""
        sklearn = sys.modules.get("sklearn")
        config = sklearn and sklearn.get_config()  # each thread has its own

        def calls() -> _Calls:
            for splits, group in groupby(tasks, lambda task: task[0].splits):
                table, learners = self._shared(splits), {}
                for task in group:
                    job, number = sent[id(task)] = task
                    if job not in learners:
                        learners[job] = self._shared((job.name, job.learner, job.keeps_models))
                    yield id(task), learners[job], table, number, seeds, config

        with closing(
            self._on_dask(calls()) if self.client else self._by_joblib(calls())
        ) as answers:
            for key, outcome in answers:
                yield sent.pop(key), outcome.error if isinstance(outcome, Raised) else outcome

    def _shared(self, thing: object) -> object:
        if not self.client:
            return Parcel(thing)
        # As one task's result, it travels to each worker once, and can be made again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(_same, Parcel(thing), pure=False)

    def _by_joblib(self, calls: _Calls) -> Generator[_Answer, None, None]:
        context, options = copy_context(), {}
        if isinstance(self.backend, joblib.parallel.LokyBackend):
            # It keeps its processes from call to call, for as long as these stay the same.
            options = {
                "initializer": id,
                "initargs": [_surroundings()],
            } | self.backend.backend_kwargs

        def in_context(*call: Any) -> _Answer:
            return context.copy().run(_work, *call)

        work = joblib.delayed(in_context if self.are_threads else _work)
        parallel = joblib.Parallel(
            self.n_jobs, return_as="generator_unordered", batch_size=1, **options
        )
        answers = parallel(work(*call) for call in calls)
        try:
            for answer in answers:  # noqa: UP028
                yield answer
        finally:
            with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
                answers.close()

    def _on_dask(self, calls: _Calls) -> Generator[_Answer, None, None]:
        """Not through joblib, which waits forever for a task that keeps killing its worker."""
        from distributed import KilledWorker, wait

        running: set[Any] = set()
        failed = None
        try:
            while True:
                room = 0 if failed else 2 * sum(self.client.nthreads().values()) + 2 - len(running)
                for call in islice(calls, max(0, room)):
                    running.add(self.client.submit(_work, *call, pure=False))
                if not running:
                    break
                done, running = wait(running, return_when="FIRST_COMPLETED")  # type: ignore[no-untyped-call]
                failed = next((x for x in done if x.status == "error"), failed)
                yield from (x.result() for x in done if x.status != "error")
            if failed:
                failed.result()
        except KilledWorker as error:
            raise BrokenExecutor from error
        finally:
            self.client.cancel(list(running))


def _surroundings() -> object:
    """What a process takes in when it starts: the environment, the folder and the modules."""
    files = [getattr(x, "__dict__", {}).get("__file__") for x in list(sys.modules.values())]
    edited = max(os.path.getmtime(file) for file in files if file and os.path.exists(file))
    return dict(os.environ), os.getcwd(), edited


def _same(parcel: Parcel) -> Parcel:
    return parcel


def _work(
    key: int, learner: Parcel, table: Parcel, number: int, seeds: Seeds | None, config: Any
) -> _Answer:
    try:
        name, given, keeps_models = learner.contents
        job = Job(name, given, table.contents, [number], keeps_models)
        with (
            inner(),
            import_module("sklearn").config_context(**config) if config else nullcontext(),
        ):
            return key, job.test(number, *job.splits.tables(number), seeds)
    except Exception as error:
        return key, Raised(error)
