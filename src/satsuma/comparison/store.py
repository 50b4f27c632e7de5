"""A folder with each learner's predictions on each table. docs/store.md has the format."""

import hashlib
import json
import math
import sys
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from os import PathLike
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from satsuma.arrays import Array
from satsuma.atomic import check_writable, replacing
from satsuma.comparison.fingerprint import Fingerprint
from satsuma.data import Unseen
from satsuma.display import counted
from satsuma.errors import listing, warn
from satsuma.evaluation import Job, Runner
from satsuma.protocol import TIE, Far

FORMAT = 2


class Store:
    """The entries for some jobs, each of which is given with its table's name."""

    def __init__(
        self, folder: str | PathLike[str], jobs: Mapping[Job, str], runner: Runner
    ) -> None:
        self._folder = folder
        self._jobs = jobs
        self._runner = runner
        home = Path(folder).expanduser().absolute()
        if home.is_file():
            raise NotADirectoryError(f"The store {folder} is a file. Give the name of a folder.")
        home.mkdir(parents=True, exist_ok=True)
        check_writable(home / "results")
        #: Why each job that is not reused is computed.
        self._reasons = dict.fromkeys(jobs, "not stored, since a change could go unseen")
        #: The user's modules whose code is part of a key.
        self._modules: set[str] = set()
        # All digests are taken now, before any training can change a global.
        learners = {job.name: job.learner for job in jobs}
        #: The entry of each job that can be stored.
        self._paths = {job: home / f"{key}.run" for job, key in self._keys(learners).items()}
        if runner.has_workers:
            self._send_code(learners)

    def _keys(self, learners: Mapping[str, object]) -> dict[Job, str]:
        """The key of each job whose learner and table both have a digest."""
        of_learners = {name: self._digest(name, learner) for name, learner in learners.items()}
        splits_by_table = {table: job.splits for job, table in self._jobs.items()}
        of_tables = {}
        for name, splits in splits_by_table.items():
            train = getattr(splits, "train", None)  # only a (train, test) pair has one
            of_tables[name] = self._digest(name, [splits.table, train, splits.fingerprint()])
        keys = {}
        # Jobs with the same digests are numbered, since they may differ in what no digest sees.
        twins = Counter[str]()
        for job, table in self._jobs.items():
            if of_learners[job.name] and of_tables[table]:
                both = f"{FORMAT} {of_learners[job.name]} {of_tables[table]}"
                twins[both] += 1
                keys[job] = hashlib.sha256(f"{both} {twins[both]}".encode()).hexdigest()
        return keys

    def _send_code(self, learners: object) -> None:
        """Workers get the very code that was keyed, if it can travel. Otherwise they import it."""
        with ExitStack() as registered, suppress(Exception):
            for name in self._modules - cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(sys.modules[name])
                registered.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            cloudpickle.dumps(learners)  # if this trial fails, the modules are unregistered at once
            self._runner.push(registered.pop_all())  # otherwise when the runner closes

    def _digest(self, name: str, thing: object) -> str:
        """The digest of a learner or a table; or nothing, with a warning, if it has none."""
        try:
            found = Fingerprint(thing)
        except Exception as error:
            warn(f"{name!r} is not stored, since a change could go unseen: {error}.")
            return ""
        self._modules |= found.modules
        return found.digest

    def recall(self, rerun: Collection[str], verify: bool) -> None:
        """Give the jobs the outcomes that can be reused."""
        for job, path in self._paths.items():
            try:
                read_entry(path, job)
                del self._reasons[job]
            except FileNotFoundError:
                self._reasons[job] = "new, or with other code, settings, data or folds"
            except (OSError, ValueError):
                self._reasons[job] = "the entry was damaged"
        for name in rerun:
            self._discard(name, "asked for by rerun")
        if verify:
            self._check_last_folds()

    def _check_last_folds(self) -> None:
        """Run one fold of each entry again: the last, which of forward folds has the most rows."""
        stored = [job for job in self._paths if job.outcomes]
        checks = [Job(job.name, job.learner, job.splits, False, job.numbers[-1:]) for job in stored]
        self._runner.perform(checks, lambda _: None)
        for job, check in zip(stored, checks):
            if check.error:  # the entry stays, since the cause may pass
                self._compute_again(job, "a stored fold could not be run again")
            elif job.outcomes and not _agrees(check, job):
                self._discard(job.name, f"a stored fold of {self._jobs[job]!r} gave other answers")

    def _compute_again(self, job: Job, why: str) -> None:
        job.outcomes = {}
        self._reasons[job] = why

    def _discard(self, learner: str, why: str) -> None:
        """Drop a learner's entries on all tables.

        Their files go too, or a run that is cut short would leave stale ones to be reused.
        """
        for job, path in self._paths.items():
            if job.name == learner:
                self._compute_again(job, why)
                with suppress(OSError):
                    path.unlink()

    def keep(self, job: Job) -> None:
        """Write a finished job's entry. If that fails, the run goes on."""
        try:
            if job in self._paths:
                write_entry(self._paths[job], job)
        except OSError as error:
            warn(f"Results are not being kept in the store {self._folder}: {error.strerror}.")

    def summary(self) -> str:
        """What was reused, and what was computed and why."""
        reused = len(self._jobs) - len(self._reasons)
        asked = counted(len(self._jobs), "result")
        line = f"Reused {reused:,} of {asked} from the store {self._folder}."
        for why in dict.fromkeys(self._reasons.values()):
            names = [job.name for job, own in self._reasons.items() if own == why]
            line += f" Computed {len(names):,} of {listing(dict.fromkeys(names), 3)}: {why}."
        return line


def _agrees(check: Job, stored: Job) -> bool:
    """Whether the fold gave the stored predictions, but for the order of additions."""
    ((number, outcome),) = check.outcomes.items()
    new = outcome.prediction.given()
    if number not in stored.outcomes:
        return False
    old = stored.outcomes[number].prediction.given()
    return old.keys() == new.keys() and all(_are_close(old[name], new[name]) for name in old)


def _are_close(old: Array, new: Array) -> bool:
    return old.shape == new.shape and np.allclose(old, new, rtol=TIE, atol=0)


def _seal(path: Path, body: bytes) -> bytes:
    """An entry's first line. The checksum covers the name, so a renamed entry is damaged too."""
    checksum = hashlib.sha256(path.name.encode() + body).hexdigest()
    return f"satsuma-store {FORMAT} {checksum}".encode()


def write_entry(path: Path, job: Job) -> None:
    """Write a job's outcomes, all at once or not at all."""
    folds = []
    numbers = []
    for _, outcome in sorted(job.outcomes.items()):
        given = outcome.prediction.given()
        seconds = outcome.training_seconds, outcome.prediction_seconds
        shapes = {name: array.shape for name, array in given.items()}
        unseen = outcome.prediction._unseen or Counter()
        far = [(column, Far(fate).value, rows) for (column, fate), rows in unseen.items()]
        metas = list(outcome.metas_used)
        folds.append({"seconds": seconds, "shapes": shapes, "far": far, "metas": metas})
        numbers += [array.astype("<f8").tobytes("F") for array in given.values()]
    about = {"learner": job.name, "table": job.splits.table.name, "folds": folds}
    body = b"".join([json.dumps(about).encode(), b"\n", *numbers])
    with replacing(path) as file:
        file.write(_seal(path, body) + b"\n" + body)


def read_entry(path: Path, job: Job) -> None:
    """Give a job an entry's outcomes. One that is damaged or of another format is a ValueError."""
    seal, _, body = path.read_bytes().partition(b"\n")
    if seal != _seal(path, body):
        raise ValueError(f"{path} is not a whole entry of format {FORMAT}.")
    line, _, rest = body.partition(b"\n")
    numbers = np.frombuffer(rest, "<f8")
    for fold in json.loads(line)["folds"]:
        arrays = {}
        for name, shape in fold["shapes"].items():
            size = math.prod(shape)
            arrays[name] = numbers[:size].reshape(shape, order="F")
            numbers = numbers[size:]
        prediction = job.restore(arrays, fold["seconds"], fold.get("metas", ()))
        prediction._unseen = _far_numbers(fold["far"])


def _far_numbers(entries: list[list[Any]]) -> Unseen:
    far = Unseen()
    for column, fate, rows in entries:
        if isinstance(column, list):  # JSON has no tuples
            column = tuple(column)
        far[column, Far(fate)] = rows
    return far
