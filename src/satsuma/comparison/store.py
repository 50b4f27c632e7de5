"""A folder with each learner's predictions on each table. docs/comparing.md has the format."""

from __future__ import annotations

import hashlib
import json
import math
import pickle
import random
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from os import PathLike
from pathlib import Path

import cloudpickle
import numpy as np

from satsuma.atomic import replacing
from satsuma.comparison.fingerprint import Fingerprint, Unknowable
from satsuma.display import counted
from satsuma.evaluation import Results, Splits
from satsuma.protocol import LearnerLike

FORMAT = 1


class Store:
    """The entries for the named learners on the named splits. Without a folder, it keeps none."""

    def __init__(
        self,
        folder: str | PathLike[str] | None,
        learners: Mapping[str, LearnerLike],
        splits: Mapping[str, Splits],
        uses_workers: bool,
    ) -> None:
        self.splits, self.uses_workers = splits, uses_workers
        self.reused = self._asked = 0
        self._given, self._folder = folder, Path(folder or "").expanduser().absolute()
        self._remarks: list[str] = []
        self._modules: set[str] = set()
        self._keys: dict[tuple[str, str], str] = {}
        if folder is None:
            return
        if self._folder.is_file():
            raise NotADirectoryError(f"The store {folder} is a file. Give the name of a folder.")
        self._folder.mkdir(parents=True, exist_ok=True)
        # All digests are taken now, before any training can change a global.
        self._first_state = self._latest_state = _random_state()
        of_learners = {name: self._digest(name, x) for name, x in learners.items()}
        for table, each in splits.items():
            of_table = self._digest(table, [each.table, each.fingerprint()])
            for learner, of_learner in of_learners.items():
                if of_table and of_learner:
                    self._keys[table, learner] = f"{FORMAT} {of_table} {of_learner}"

    def _digest(self, name: str, thing: object) -> str | None:
        try:
            found = Fingerprint(thing)
            if self.uses_workers and found.modules:
                _check_travels(thing, found)
                self._modules |= found.modules
        except Unknowable as reason:
            self._remark(f"{name!r} is not stored, since a change would go unseen: {reason}.")
            return None
        return found.digest

    def _remark(self, text: str) -> None:
        """A warning too, since the results may be hours away."""
        if text not in self._remarks:
            self._remarks.append(text)
            warnings.warn(text, stacklevel=2)

    def _path(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()}.run"

    def find(self, table: str, learner: str) -> Results | None:
        """What was kept, unless it is missing or damaged."""
        self._asked += 1
        if key := self._keys.get((table, learner)):
            for path in (self._path(key), self._path(key + self._first_state)):
                with suppress(OSError, ValueError, LookupError, TypeError):
                    results = read_entry(path, self.splits[table], learner)
                    self.reused += 1
                    return results
            self._latest_state = _random_state()
        return None

    def keep(self, table: str, results: Results) -> None:
        """Keep what was computed after `find` found nothing."""
        (learner,) = results.names
        if key := self._keys.get((table, learner)):
            if not self.uses_workers and _random_state() != self._latest_state:
                key += self._first_state
                self._remark(
                    f"{learner!r} draws from the global random generator, so it is reused only "
                    "after the same seed. Give it a seeded generator of its own."
                )
            write_entry(self._path(key), results)

    def notes(self) -> tuple[str, ...]:
        """How much was reused, and what cannot be."""
        if self._given is None:
            return ()
        share = f"{self.reused:,} of {counted(self._asked, 'result')}"
        return f"Reused {share} from the store {self._given}.", *self._remarks

    def sending_code(self) -> AbstractContextManager[None]:
        """A context in which workers get the very code that was fingerprinted."""
        return _by_value(self._modules)


def _random_state() -> str:
    """A digest of Python's and NumPy's global generators, which libraries draw from unasked."""
    state = random.getstate(), np.random.get_state()  # noqa: NPY002
    return hashlib.sha256(pickle.dumps(state)).hexdigest()


@contextmanager
def _by_value(modules: Iterable[str]) -> Iterator[None]:
    """Pickle the code itself. By name, a worker would run whichever version it once imported."""
    with ExitStack() as stack:
        for name in set(modules) - cloudpickle.list_registry_pickle_by_value():
            cloudpickle.register_pickle_by_value(sys.modules[name])
            stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
        yield


def _check_travels(thing: object, found: Fingerprint) -> None:
    if found.imported:
        raise Unknowable(f"each worker would import its own {min(found.imported)}")
    try:
        with _by_value(found.modules):
            cloudpickle.dumps(thing)
    except Exception as error:
        raise Unknowable(f"its code cannot be sent to workers ({error})") from error


def _seal(path: Path, body: bytes) -> bytes:
    """An entry's first line. The checksum covers the name, so a renamed entry is damaged too."""
    checksum = hashlib.sha256(path.name.encode() + body).hexdigest()
    return f"satsuma-store {FORMAT} {checksum}".encode()


def write_entry(path: Path, results: Results) -> None:
    """Write one learner's results, all at once or not at all."""
    given = [prediction.given() for prediction in results._predictions[0]]
    about = {
        "learner": results.names[0],
        "table": results.table_name,
        "seconds": [results.training_seconds[0], results.prediction_seconds[0]],
        "shapes": [{name: array.shape for name, array in fold.items()} for fold in given],
    }
    numbers = [array.astype("<f8").tobytes("F") for fold in given for array in fold.values()]
    body = b"".join([json.dumps(about).encode(), b"\n", *numbers])
    with replacing(path) as file:
        file.write(_seal(path, body) + b"\n" + body)


def read_entry(path: Path, splits: Splits, learner: str) -> Results:
    """The results in an entry. It is a ValueError if that is damaged or of another format."""
    seal, _, body = path.read_bytes().partition(b"\n")
    if seal != _seal(path, body):
        raise ValueError(f"{path} is not a whole entry of format {FORMAT}.")
    line, _, rest = body.partition(b"\n")
    about, numbers, given = json.loads(line), np.frombuffer(rest, "<f8"), []
    for shapes in about["shapes"]:
        fold = {}
        for name, shape in shapes.items():
            size = math.prod(shape)
            fold[name], numbers = numbers[:size].reshape(shape, order="F"), numbers[size:]
        given.append(fold)
    return Results._of(splits, learner, given, *about["seconds"])
