"""Counting once: a training set's statistic is the merge of the other folds'."""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable, Hashable, Mapping
from functools import update_wrapper
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import attrs
import numpy as np

from satsuma.arrays import Array, read_only
from satsuma.contents import attributes_of, content_key, is_atom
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
        self.function, self.merge, self.select = function, merge, select
        update_wrapper(self, function)

    def __call__(self, data: Table, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        if not isinstance(data, Table):
            raise TypeError(f"{self!r} takes a Table first, not this {type(data).__name__}.")
        given = content_key([arguments, sorted(keywords.items())]) if arguments or keywords else ()
        key = self.function, self.merge, given

        def compute(rows: Table) -> T:
            with inner():
                return self.function(rows, *arguments, **keywords)

        if (origin := held_out(data)) is None:
            return _shared(data, (key, data.domain), lambda: compute(data))
        partition, fold = origin
        whole, part = partition.data.domain, data.domain
        select = self.select if part is not whole and _is_selection(part, whole) else None
        tree = _Tree(partition, whole if select else part, key, compute, self.merge)
        result = _shared(data, tree.key, lambda: tree.without(fold))
        return select(result, whole, part) if select else result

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
    return part.class_var == whole.class_var and all(x.name in whole._places for x in part.features)


@attrs.frozen
class _Frozen:
    """All of attrs' frozen classes share its `__setattr__`."""


class _Shared:
    """A result that later models are built from, so that nobody may change it."""

    def __init__(self, result: object) -> None:
        self.result, self.nbytes, self.is_fixed = result, 0, True
        self.arrays: dict[int, Array] = {}
        pending, seen = [result], set()
        while pending:
            if id(part := pending.pop()) in seen:
                continue
            seen.add(id(part))
            self.nbytes += part.nbytes if isinstance(part, np.ndarray) else sys.getsizeof(part)
            if isinstance(part, np.ndarray):
                self.arrays[id(part)] = read_only(part)
            elif not (is_atom(part) or isinstance(part, np.generic)):
                is_frozen = type(part).__setattr__ is _Frozen.__setattr__
                self.is_fixed &= is_frozen or isinstance(part, tuple)
                held = (
                    part if isinstance(part, Mapping | tuple | list | set) else attributes_of(part)
                )
                pending += held.values() if isinstance(held, Mapping) else held

    def handed_out(self) -> Any:
        """The result itself, or a copy of any lists and dicts around its read-only arrays."""
        return self.result if self.is_fixed else copy.deepcopy(self.result, dict(self.arrays))


def _shared(rows: Table, key: Hashable, compute: Callable[[], T]) -> T:
    result: T = (rows._recall(key) or rows._keep(key, _Shared(compute()))).handed_out()
    return result


class _Path(dict[tuple[int, int], _Shared]):
    """By run of folds, the statistic of all folds outside it."""

    # It is not counted, so that it stays however large a result is. Each fold replaces it.
    nbytes = 0


class _Tree(Generic[T]):
    """Halves the folds again and again; all but one fold is the merge of the halves passed by.

    Nothing is ever subtracted, so a held-out outlier leaves no trace. Visiting every fold in order
    takes a constant number of merges for each, as long as the halves fit in the cache.
    """

    def __init__(
        self,
        partition: Partition,
        domain: Domain,
        key: Hashable,
        compute: Callable[[Table], T],
        merge: Callable[[T, T], T],
    ) -> None:
        self.partition, self.domain, self.key = partition, domain, (key, domain)
        self.compute, self.merge = compute, merge

    def without(self, fold: int) -> T:
        """The statistic of all other folds."""
        # The next fold goes much the same way, so what lies outside each run on this way is kept.
        whole, first, end = self.partition.by_fold, 0, len(self.partition)
        earlier = whole._recall((self.key, "path")) or _Path()
        path, outside = _Path(), None
        while end - first > 1:
            middle = (first + end) // 2
            other = (middle, end) if fold < middle else (first, middle)
            first, end = (first, middle) if fold < middle else (middle, end)
            if (first, end) not in earlier:
                half = self._inside(*other)
                merged = half if outside is None else self.merge(outside.handed_out(), half)
                earlier[first, end] = _Shared(merged)
            outside = path[first, end] = earlier[first, end]
        whole._keep((self.key, "path"), path)
        result: T = path[first, end].handed_out()
        return result

    def _inside(self, first: int, end: int) -> T:
        """The statistic of the folds from `first` up to, but without, `end`."""

        def compute() -> T:
            if end - first == 1:
                return self.compute(Table(self.domain, self.partition.test(first)))
            middle = (first + end) // 2
            return self.merge(self._inside(first, middle), self._inside(middle, end))

        return _shared(self.partition.by_fold, (self.key, "inside", first, end), compute)
