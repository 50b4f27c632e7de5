"""The one runner: it takes the fits of all jobs as one stream, in turn or through workers."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import groupby
from numbers import Integral
from typing import TYPE_CHECKING

from satsuma.data import inner, is_inner
from satsuma.evaluation.results import Results
from satsuma.evaluation.running.jobs import Job, Outcome, Stream, Task
from satsuma.evaluation.running.progress_bar import progress
from satsuma.evaluation.running.seeds import Seeds, borrowed_generators
from satsuma.evaluation.splitting.splits import Splits
from satsuma.protocol import LearnerLike

if TYPE_CHECKING:
    from satsuma.evaluation.running.workers import Workers


class Runner(ExitStack):
    """Performs jobs. Within one `with`, a fold has the same seed for every job."""

    def __init__(self, n_jobs: int) -> None:
        super().__init__()
        if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
            raise ValueError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}.")
        self._workers: Workers | None = _workers_for(n_jobs)
        self.has_workers: bool = self._workers is not None
        # No seeds for a run inside a fit, which has that fit's; nor for threads, which share the
        # generators and would reseed each other.
        has_threads = self._workers is not None and self._workers.are_threads
        self._seeds: Seeds | None = None
        if not (is_inner() or has_threads):
            self._seeds = self.enter_context(borrowed_generators())

    def perform(
        self, jobs: list[Job], on_end: Callable[[Job], None], in_step: bool = False
    ) -> None:
        """Do the jobs, and call `on_end` with each as it ends.

        They are done one after another. With `in_step`, jobs that have the same splits all do
        the first split, then the second, and so on.
        """
        with progress(sum(len(job.numbers) for job in jobs)) as advance, inner():
            waiting = []
            for job in jobs:
                if job.end_at_once():
                    advance(len(job.numbers))
                    on_end(job)
                else:
                    waiting.append(job)
            # A generator, so that a job's further tasks are skipped once it has failed.
            tasks = ((job, n) for job, n in _tasks(waiting, in_step) if job.error is None)
            stream = self._workers.stream if self._workers and waiting else _in_turn
            with closing(stream(tasks, self._seeds)) as outcomes:
                for (job, number), outcome in outcomes:
                    advance(1)
                    if job.error is None and self._record(job, number, outcome):
                        on_end(job)

    def _record(self, job: Job, number: int, outcome: Outcome | Exception) -> bool:
        """Note what came of one fit. True if that ends its job."""
        if isinstance(outcome, Exception):
            job.error = outcome
            return True
        job.outcomes[number] = outcome
        if outcome.has_drawn and self._seeds:
            self._seeds.were_used = True
        return len(job.outcomes) == len(job.numbers)


def _workers_for(n_jobs: int) -> Workers | None:
    """The workers that the user asked for, by `n_jobs` or by choosing joblib's Dask backend."""
    # Nobody can have chosen that backend without importing joblib, which takes time to load.
    may_have_dask = "joblib" in sys.modules and not is_inner()
    if n_jobs == 1 and not may_have_dask:
        return None
    from satsuma.evaluation.running.workers import Workers

    workers = Workers(n_jobs)
    return workers if n_jobs != 1 or workers.client else None


def _tasks(jobs: list[Job], in_step: bool) -> Iterator[Task]:
    batches = [[job] for job in jobs]
    if in_step:
        batches = [list(batch) for _, batch in groupby(jobs, lambda job: job.splits)]
    for together in batches:
        for number in together[0].numbers:
            for job in together:
                yield job, number


def _in_turn(tasks: Iterable[Task], seeds: Seeds | None) -> Stream:
    """The fits in this process. Jobs in step get the same tables, and share what is counted."""
    latest = None
    for job, number in tasks:
        if latest != (job.splits, number):
            latest = (job.splits, number)
            train, test = job.splits.tables(number)
        try:
            outcome: Outcome | Exception = job.test(number, train, test, seeds)
        except Exception as error:
            outcome = error
        yield (job, number), outcome


def run(
    learners: Mapping[str, LearnerLike], splits: Splits, n_jobs: int = 1, store: bool = False
) -> Results:
    """Test the named learners on the splits. With `store`, the results keep the models."""
    return run_on_each(learners, [splits], n_jobs, store)[0]


def run_on_each(
    learners: Mapping[str, LearnerLike], several: list[Splits], n_jobs: int, store: bool
) -> list[Results]:
    """`run` for several splits, in one stream."""
    jobs_by_splits = [
        [Job(name, learner, splits, store) for name, learner in learners.items()]
        for splits in several
    ]
    with Runner(n_jobs) as runner:
        all_jobs = [job for jobs in jobs_by_splits for job in jobs]
        runner.perform(all_jobs, on_end=Job.raise_error, in_step=True)
    return [Job.results(*jobs) for jobs in jobs_by_splits]
