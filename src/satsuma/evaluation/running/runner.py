"""The one runner: it takes the fits of all jobs as one stream, in turn or through workers."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import groupby
from numbers import Integral

from satsuma.data import inner, is_inner
from satsuma.evaluation.results import Results
from satsuma.evaluation.running.jobs import Job, Outcome, Stream, Task
from satsuma.evaluation.running.progress_bar import progress
from satsuma.evaluation.running.seeds import Seeds, borrowed_generators
from satsuma.evaluation.splitting.splits import Splits
from satsuma.protocol import LearnerLike


class Runner(ExitStack):
    """Within one `with`, a fold has the same seed for every job."""

    def __init__(self, n_jobs: int) -> None:
        super().__init__()
        if isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0:
            raise ValueError(f"n_jobs must be a number of workers, or -1 for all, not {n_jobs!r}.")
        self._stream: Callable[[Iterable[Task], Seeds | None], Stream] = _in_turn
        seeded = not is_inner()  # an inner fit draws on from its outer one
        # Dask's backend needs no n_jobs, but nobody can have chosen it without joblib.
        if n_jobs != 1 or (not is_inner() and "joblib" in sys.modules):
            from satsuma.evaluation.running.workers import Workers

            workers = Workers(n_jobs)
            if n_jobs != 1 or workers.client:
                self._stream = workers.stream
                seeded = seeded and not workers.are_threads  # which would reseed each other
        self.has_workers: bool = self._stream is not _in_turn
        self._seeds: Seeds | None = self.enter_context(borrowed_generators()) if seeded else None

    def perform(
        self, jobs: list[Job], on_end: Callable[[Job], None], in_step: bool = False
    ) -> None:
        """Do the jobs one after another, or `in_step`: those on one table split by split."""
        with progress(sum(len(job.numbers) for job in jobs)) as advance, inner():
            waiting = []
            for job in jobs:
                if job.end_at_once():
                    advance(len(job.numbers))
                    on_end(job)
                else:
                    waiting.append(job)
            tasks = (task for task in _tasks(waiting, in_step) if task[0].error is None)
            stream = self._stream if waiting else _in_turn
            with closing(stream(tasks, self._seeds)) as outcomes:
                for (job, number), outcome in outcomes:
                    advance(1)
                    if job.error is None and self._ends(job, number, outcome):
                        on_end(job)

    def _ends(self, job: Job, number: int, outcome: Outcome | Exception) -> bool:
        if isinstance(outcome, Exception):
            job.error = outcome
            return True
        job.outcomes[number] = outcome
        if outcome.has_drawn and self._seeds:
            self._seeds.were_used = True
        return len(job.outcomes) == len(job.numbers)


def _tasks(jobs: list[Job], in_step: bool) -> Iterator[Task]:
    for _, group in groupby(jobs, lambda job: job.splits if in_step else job):
        together = list(group)
        for number in together[0].numbers:
            for job in together:
                yield job, number


def _in_turn(tasks: Iterable[Task], seeds: Seeds | None) -> Stream:
    """Jobs that are in step get the same two tables, and so share what is counted on them."""
    latest = None
    for job, number in tasks:
        if latest != (job.splits, number):
            latest, tables = (job.splits, number), job.splits.tables(number)
        try:
            outcome: Outcome | Exception = job.test(number, *tables, seeds)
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
    groups = [[Job(name, x, each, store) for name, x in learners.items()] for each in several]
    with Runner(n_jobs) as runner:
        runner.perform([job for jobs in groups for job in jobs], Job.raise_error, in_step=True)
    return [Job.results(*jobs) for jobs in groups]
