"""Fits on joblib's threads or processes, or on a Dask cluster."""

import os
import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import closing, nullcontext, suppress
from contextvars import copy_context
from importlib import import_module
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

import joblib

from satsuma.data import inner, is_inner
from satsuma.evaluation.running.jobs import Job, Outcome, Stream, Task
from satsuma.evaluation.running.pickling import Parcel, Raised
from satsuma.evaluation.running.seeds import Seeds

# Two tasks for each thread, and two more, keep a cluster busy while answers travel back.
_TASKS_PER_THREAD = 2
_SPARE_TASKS = 2
# After so many seconds without an answer, look whether workers have joined the cluster.
_POLLING_SECONDS = 1

_DIED = (
    "A worker process died while testing {!r}. It may have crashed or run out of memory. "
    "Use fewer jobs, or n_jobs=1 to see the cause."
)


class _Call(NamedTuple):
    """The arguments of `_work`. On Dask, the two parcels are sent as futures."""

    key: int
    learner: Any
    splits: Any
    number: int
    seeds: Seeds | None
    sklearn_config: Any


#: A call's key, and what came of it.
_Answer: TypeAlias = tuple[int, Outcome | Raised | Exception]


class Workers:
    """Those of joblib's active backend."""

    def __init__(self, n_jobs: int) -> None:
        self.n_jobs = n_jobs
        self.backend, _ = joblib.parallel.get_active_backend()
        #: The Dask client, if that is the backend.
        self.client: Any = None if is_inner() else getattr(self.backend, "client", None)
        self.are_threads = getattr(self.backend, "uses_threads", False)
        if n_jobs != 1 and isinstance(self.backend, joblib.parallel.MultiprocessingBackend):
            raise ValueError(
                "joblib's multiprocessing backend waits forever for a worker that has died, so it "
                "is not used. Leave the backend at its default, loky, or choose threading or dask."
            )

    def stream(self, tasks: Iterable[Task], seeds: Seeds | None) -> Stream:
        """The outcomes, as they come. Tasks are taken only as workers become free.

        If the workers break down, the tasks that they had are retried, and then the rest go on.
        """
        while True:
            lost: dict[int, Task] = {}
            try:
                return (yield from self._attempt(tasks, seeds, lost))
            except Exception:
                if not lost:
                    raise
            yield from self._retry(list(lost.values()), seeds)

    def _retry(self, lost: list[Task], seeds: Seeds | None) -> Stream:
        """A worker's death takes bystanders with it, so each job tries its lost fits alone."""
        for job in dict.fromkeys(job for job, _ in lost if job.error is None):
            own = [task for task in lost if task[0] is job]
            try:
                yield from self._attempt(own, seeds, {})
            except BrokenExecutor:
                yield own[0], RuntimeError(_DIED.format(job.name))
            except Exception as error:
                yield own[0], error

    def _attempt(self, tasks: Iterable[Task], seeds: Seeds | None, sent: dict[int, Task]) -> Stream:
        """`sent` holds the tasks that were taken and are not yet answered."""
        # scikit-learn's configuration belongs to a thread, so it is read here, in the caller's.
        sklearn = sys.modules.get("sklearn")
        config = sklearn.get_config() if sklearn else None
        send = self._on_dask if self.client else self._by_joblib
        with closing(send(self._calls(tasks, seeds, config, sent))) as answers:
            for key, outcome in answers:
                if isinstance(outcome, Raised):  # from a thread, it was never pickled
                    outcome = outcome.error
                yield sent.pop(key), outcome

    def _calls(
        self, tasks: Iterable[Task], seeds: Seeds | None, config: Any, sent: dict[int, Task]
    ) -> Iterator[_Call]:
        """A call for each task. Only the parcels for the current table are held on to."""
        parcels: dict[object, object] = {}
        for task in tasks:
            key = id(task)
            sent[key] = task
            job, number = task
            if job.splits not in parcels:
                parcels = {job.splits: self._parcel(job.splits)}
            if job not in parcels:
                parcels[job] = self._parcel((job.name, job.learner, job.keeps_models))
            yield _Call(key, parcels[job], parcels[job.splits], number, seeds, config)

    def _parcel(self, contents: object) -> object:
        if not self.client:
            return Parcel(contents)
        # As one task's result, it travels to each worker once, and can be made again.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self.client.submit(lambda parcel: parcel, Parcel(contents), pure=False)

    def _by_joblib(self, calls: Iterator[_Call]) -> Generator[_Answer, None, None]:
        options: dict[str, object] = {"return_as": "generator_unordered", "batch_size": 1}
        if isinstance(self.backend, joblib.parallel.LokyBackend):
            # loky keeps its processes from call to call, until the initializer's arguments change.
            # So `id`, which does nothing here, makes it start new ones in new surroundings.
            options |= {"initializer": id, "initargs": [_surroundings()]}
            options |= self.backend.backend_kwargs
        work = _in_this_context(_work) if self.are_threads else _work
        parallel = joblib.Parallel(self.n_jobs, **options)
        answers = parallel(joblib.delayed(work)(*call) for call in calls)
        try:
            # `yield from` would close the answers itself, before the warning is silenced.
            for answer in answers:  # noqa: UP028
                yield answer
        finally:
            with warnings.catch_warnings(action="ignore"):  # that tasks were cancelled
                answers.close()

    def _on_dask(self, calls: Iterator[_Call]) -> Generator[_Answer, None, None]:
        """Not through joblib, which waits forever for a task that keeps killing its worker."""
        from distributed import KilledWorker, wait

        running: set[Any] = set()
        failed = None
        try:
            while True:
                if failed is None:  # after a failure, only the running tasks are awaited
                    for call in islice(calls, max(0, self._capacity() - len(running))):
                        running.add(self.client.submit(_work, *call, pure=False))
                if not running:
                    break
                with suppress(TimeoutError):
                    wait(running, _POLLING_SECONDS, "FIRST_COMPLETED")  # type: ignore[no-untyped-call]
                for future in [future for future in running if future.done()]:
                    running.remove(future)
                    if future.status == "error":
                        failed = future
                    else:
                        yield future.result()
            if failed is not None:
                failed.result()  # raises its error
        except KilledWorker as error:
            raise BrokenExecutor from error
        finally:
            self.client.cancel(list(running))

    def _capacity(self) -> int:
        """How many tasks the cluster should have at a time."""
        threads: int = sum(self.client.nthreads().values())
        return _TASKS_PER_THREAD * threads + _SPARE_TASKS


def _surroundings() -> object:
    """What a process takes in when it starts: the environment, the folder and the modules."""
    # Reading `__dict__` wakes no module that loads itself lazily.
    files = [getattr(x, "__dict__", {}).get("__file__") for x in list(sys.modules.values())]
    last_edit = max(os.path.getmtime(file) for file in files if file and os.path.exists(file))
    return dict(os.environ), os.getcwd(), last_edit


def _in_this_context(work: Callable[..., _Answer]) -> Callable[..., _Answer]:
    """`work` for another thread, which then sees the caller's context variables."""
    context = copy_context()
    return lambda *call: context.copy().run(work, *call)


def _work(
    key: int, learner: Parcel, splits: Parcel, number: int, seeds: Seeds | None, config: Any
) -> _Answer:
    """One fit, as a worker does it."""
    try:
        name, given, keeps_models = learner.contents
        job = Job(name, given, splits.contents, keeps_models)
        configured = import_module("sklearn").config_context(**config) if config else nullcontext()
        with configured, inner():
            train, test = job.splits.tables(number)
            return key, job.test(number, train, test, seeds)
    except Exception as error:
        return key, Raised(error)
