"""Fits on joblib's threads or processes, or on a Dask cluster."""

import os
import random
import sys
import warnings
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, nullcontext, suppress
from contextvars import copy_context
from importlib import import_module
from itertools import islice
from typing import Any, TypeAlias

import joblib

from satsuma.data import inner, is_inner
from satsuma.evaluation.running.jobs import Job, Outcome, Stream, Task
from satsuma.evaluation.running.pickling import Parcel, Raised
from satsuma.evaluation.running.seeds import Seeds

#: The arguments of `_work`, and what it returns.
_Calls: TypeAlias = Iterator[tuple[Any, ...]]
_Answer: TypeAlias = tuple[int, Outcome | Raised | Exception]

_DIED = (
    "A worker process died while testing {!r}. It may have crashed or run out of memory. "
    "Use fewer jobs, or n_jobs=1 to see the cause."
)


class Workers:
    """Those of joblib's active backend."""

    def __init__(self, n_jobs: int) -> None:
        self.n_jobs, self.backend = n_jobs, joblib.parallel.get_active_backend()[0]
        self.client: Any = None if is_inner() else getattr(self.backend, "client", None)
        self.are_threads = getattr(self.backend, "uses_threads", False)
        if n_jobs != 1 and isinstance(self.backend, joblib.parallel.MultiprocessingBackend):
            raise ValueError(
                "joblib's multiprocessing backend waits forever for a worker that has died, so it "
                "is not used. Leave the backend at its default, loky, or choose threading or dask."
            )

    def stream(self, tasks: Iterable[Task], seeds: Seeds | None) -> Stream:
        """The outcomes, as they come. Tasks are taken only as workers become free."""
        while True:
            lost: dict[int, Task] = {}
            try:
                return (yield from self._attempt(tasks, seeds, lost))
            except Exception:
                if not lost:
                    raise
            # A death takes bystanders with it, so each job tries its lost fits again, alone.
            for job in dict.fromkeys(job for job, _ in lost.values() if job.error is None):
                own = [task for task in lost.values() if task[0] is job]
                try:
                    yield from self._attempt(own, seeds, {})
                except BrokenExecutor:
                    yield own[0], RuntimeError(_DIED.format(job.name))
                except Exception as error:
                    yield own[0], error

    def _attempt(self, tasks: Iterable[Task], seeds: Seeds | None, sent: dict[int, Task]) -> Stream:
        """`sent` holds the tasks that were taken and are not yet answered."""
        sklearn = sys.modules.get("sklearn")
        config = sklearn and sklearn.get_config()  # each thread has its own

        def calls() -> _Calls:
            shared: dict[object, object] = {}
            for task in tasks:
                job, number = sent[id(task)] = task
                if job.splits not in shared:
                    shared = {job.splits: self._shared(job.splits)}
                if job not in shared:
                    shared[job] = self._shared((job.name, job.learner, job.keeps_models))
                yield id(task), shared[job], shared[job.splits], number, seeds, config

        send = self._on_dask if self.client else self._by_joblib
        with closing(send(calls())) as answers:
            for key, outcome in answers:
                yield sent.pop(key), outcome.error if isinstance(outcome, Raised) else outcome

    def _shared(self, thing: object) -> object:
        if not self.client:
            return Parcel(thing)
        # As one task's result, it travels to each worker once, and can be made again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(lambda parcel: parcel, Parcel(thing), pure=False)

    def _by_joblib(self, calls: _Calls) -> Generator[_Answer, None, None]:
        options: dict[str, object] = {"return_as": "generator_unordered", "batch_size": 1}
        if isinstance(self.backend, joblib.parallel.LokyBackend):
            # It keeps its processes from call to call, for as long as these stay the same.
            options |= {"initializer": id, "initargs": [_surroundings()]}
            options |= self.backend.backend_kwargs
        context = copy_context()
        work = (lambda *call: context.copy().run(_work, *call)) if self.are_threads else _work
        answers = joblib.Parallel(self.n_jobs, **options)(joblib.delayed(work)(*x) for x in calls)
        try:
            for answer in answers:  # noqa: UP028
                yield answer
        finally:
            with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
                answers.close()

    def _on_dask(self, calls: _Calls) -> Generator[_Answer, None, None]:
        """Not through joblib, which waits forever for a task that keeps killing its worker."""
        from distributed import KilledWorker, wait

        running, failed = set[Any](), None
        try:
            while True:
                room = 0 if failed else 2 * sum(self.client.nthreads().values()) + 2 - len(running)
                for call in islice(calls, max(0, room)):
                    running.add(self.client.submit(_work_on_dask, *call, pure=False))
                if not running:
                    break
                with suppress(TimeoutError):  # workers may have joined meanwhile
                    wait(running, 1, "FIRST_COMPLETED")  # type: ignore[no-untyped-call]
                done = {future for future in running if future.done()}
                running -= done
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


def _work_on_dask(*call: Any) -> _Answer:
    # A worker samples each message that it sends, which would take numbers from a running fit.
    vars(import_module("dask.sizeof"))["random"] = random.Random()
    return _work(*call)


def _work(
    key: int, learner: Parcel, table: Parcel, number: int, seeds: Seeds | None, config: Any
) -> _Answer:
    try:
        name, given, keeps_models = learner.contents
        job = Job(name, given, table.contents, keeps_models)
        configured = import_module("sklearn").config_context(**config) if config else nullcontext()
        with configured, inner():
            return key, job.test(number, *job.splits.tables(number), seeds)
    except Exception as error:
        return key, Raised(error)
