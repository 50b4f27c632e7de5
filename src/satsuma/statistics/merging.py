"""Counting once: a training set's statistic is the merge of the other folds'.

In ten-fold cross-validation each row is in nine training tables, and would be counted nine times.
Here each fold is counted once. A training table knows which fold it lacks (`held_out`), and
`_MergeTree` merges the results of the others. They are kept until the outermost call returns.
"""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable, Hashable
from functools import update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, TypeAlias, TypeVar

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.contents import all_parts, content_key, is_atom
from satsuma.data import Domain, Partition, Table, held_out, inner

P = ParamSpec("P")
T = TypeVar("T")


class Statistic(Generic[P, T]):
    """A function of a table that is computed once for each fold. Make one with `@statistic`."""

    def __init__(
        self,
        function: Callable[Concatenate[Table, P], T],
        merge: Callable[[T, T], T],
        select: Callable[[T, Domain, Domain], T] | None,
    ) -> None:
        self.function = function
        self.merge = merge
        self.select = select
        update_wrapper(self, function)

    def __call__(self, data: Table, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        if not isinstance(data, Table):
            raise TypeError(f"{self!r} takes a Table first, not this {type(data).__name__}.")
        key: Hashable = (self.function, self.merge)
        if arguments or keywords:
            key = key, content_key([arguments, sorted(keywords.items())])

        def compute(rows: Table) -> T:
            with inner():
                return self.function(rows, *arguments, **keywords)

        def merged(partition: Partition, fold: int, domain: Domain) -> T:
            tree = _MergeTree(partition, domain, key, compute, self.merge)
            return _once(data, tree.key, lambda: tree.without(fold))

        origin = held_out(data)
        if origin is None:  # this is no training table of a cross-validation
            return _once(data, (key, data.domain), lambda: compute(data))
        partition, fold = origin
        whole = partition.data.domain
        if self.select and _is_selection(data.domain, whole):
            return self.select(merged(partition, fold, whole), whole, data.domain)
        return merged(partition, fold, data.domain)

    def __deepcopy__(self, _: object) -> Statistic[P, T]:
        return self

    def __repr__(self) -> str:
        return f"<statistic {getattr(self, '__name__', '')}>"


def statistic(
    *, merge: Callable[[Any, Any], Any], select: Callable[[Any, Domain, Domain], Any] | None = None
) -> Callable[[Callable[Concatenate[Table, P], T]], Statistic[P, T]]:
    """Have cross-validation compute a function of a table once for each fold, and merge those.

    `merge(a, b)` gives the result for the rows of both, in whichever order. Further arguments are
    part of the key under which a result is kept, and its arrays are read-only. With
    `select(result, whole, part)`, which gives the result for the domain `part` from that for
    `whole`, all selections of features share one count.

    >>> @statistic(merge=np.add)
    ... def class_weights(data):
    ...     return np.bincount(data.y.astype(int), data.weights, len(data.domain.classes))
    >>> class_weights(Table("titanic")).tolist()
    [1490.0, 711.0]
    """
    if not callable(merge):
        raise TypeError(f"merge must be a function of two results, such as np.add, not {merge!r}.")
    return lambda function: Statistic(function, merge, select)


def _is_selection(part: Domain, whole: Domain) -> bool:
    """Whether a domain was made by choosing among the features of another."""
    if part is whole or part.class_var != whole.class_var:
        return False
    return all(feature.name in whole._places for feature in part.features)


@attrs.frozen
class _Frozen:
    """All of attrs' frozen classes share one `__setattr__`, by which they are recognised."""


_FROZEN_SETATTR: object = _Frozen.__setattr__


class _Shared:
    """A result that later models are built from, so that nobody may change it."""

    def __init__(self, result: object) -> None:
        self.result = result
        self.nbytes = 0
        #: Its arrays, by id. They are closed to writing, and so need never be copied.
        self.arrays: dict[int, Array] = {}
        self.has_mutable_parts = False
        for part in all_parts(result, is_atom):
            if isinstance(part, np.ndarray):
                self.nbytes += part.nbytes
                self.arrays[id(part)] = read_only(part)
                continue
            self.nbytes += sys.getsizeof(part)
            is_frozen = type(part).__setattr__ is _FROZEN_SETATTR
            if not (is_frozen or isinstance(part, tuple | np.generic)):
                self.has_mutable_parts = True

    def handed_out(self) -> Any:
        """The result itself, or a copy of any lists and dicts around its read-only arrays."""
        if self.has_mutable_parts:
            return copy.deepcopy(self.result, memo=dict(self.arrays))
        return self.result


def _once(rows: Table, key: Hashable, compute: Callable[[], T]) -> T:
    """What `compute` gives, which is computed only if it was not kept for these rows."""
    shared = rows._recall(key) or rows._keep(key, _Shared(compute()))
    result: T = shared.handed_out()
    return result


#: The folds from the first up to, but without, the second.
_Run: TypeAlias = tuple[int, int]


class _Path(dict[_Run, _Shared]):
    """For each run on the way down to one fold, the statistic of all folds outside the run."""

    # The cache refuses what is too large, and this must stay. Each fold's path replaces the last.
    nbytes = 0


class _MergeTree(Generic[T]):
    """Halves the folds again and again; all but one fold is the merge of the halves passed by.

    Of eight folds, all but fold 2 are the runs 4-7, 0-1 and 3. Nothing is ever subtracted, so a
    held-out outlier leaves no trace. Visiting every fold in order takes a constant number of
    merges for each, as long as the halves fit in the cache.
    """

    def __init__(
        self,
        partition: Partition,
        domain: Domain,
        key: Hashable,
        compute: Callable[[Table], T],
        merge: Callable[[T, T], T],
    ) -> None:
        self.partition = partition
        self.domain = domain
        self.key = (key, domain)
        self.compute = compute
        self.merge = merge

    def without(self, fold: int) -> T:
        """The statistic of all other folds."""
        # The next fold goes much the same way down, so the latest path is kept.
        whole = self.partition.by_fold
        latest_path = whole._recall((self.key, "path")) or _Path()
        path = _Path()
        outside = None  # the statistic of all folds outside the run from `first` to `end`
        first = 0
        end = len(self.partition)
        while end - first > 1:
            middle = (first + end) // 2
            if fold < middle:
                passed_by = (middle, end)
                end = middle
            else:
                passed_by = (first, middle)
                first = middle
            outside = latest_path.get((first, end)) or self._extended(outside, passed_by)
            path[first, end] = outside
        whole._keep((self.key, "path"), path)
        result: T = path[first, end].handed_out()
        return result

    def _extended(self, outside: _Shared | None, run: _Run) -> _Shared:
        """The statistic of the folds passed by so far, and of one more run."""
        inside = self._inside(*run)
        if outside is None:
            return _Shared(inside)
        return _Shared(self.merge(outside.handed_out(), inside))

    def _inside(self, first: int, end: int) -> T:
        """The statistic of a run of folds."""

        def compute() -> T:
            if end - first == 1:
                return self.compute(Table(self.domain, self.partition.test(first)))
            middle = (first + end) // 2
            return self.merge(self._inside(first, middle), self._inside(middle, end))

        return _once(self.partition.by_fold, (self.key, "inside", first, end), compute)
