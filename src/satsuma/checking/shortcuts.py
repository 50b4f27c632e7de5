"""The laws on what makes evaluation fast: it must give what the slow way gives."""

from __future__ import annotations

from collections.abc import Mapping
from numbers import Number
from typing import Any

import numpy as np

from satsuma.checking.trial import Broken, Trial, numbers_in
from satsuma.checking.variants import copied
from satsuma.contents import Immutable, attributes_of
from satsuma.data import Partition, Table
from satsuma.protocol import answers_without_each_row, fit
from satsuma.statistics import Call, recorded_calls

# With one fold held out, three are left: a merged result is then merged again.
_FOLDS = 4


def merging_agrees(trial: Trial) -> None:
    """Statistics that are merged from folds agree with those computed on all their rows."""
    data = trial.data.usable()
    with recorded_calls() as calls:
        fit(trial.learner, copied(data))
    for call in {call[0]: call for call in reversed(calls)}.values():
        _require_merging(call, trial.tolerance)
    if calls and len(data) >= _FOLDS:
        train = Partition(data, np.arange(len(data)) % _FOLDS).train(0)
        trial.require_same(
            trial.trained(copied(train)),
            trial.trained(train),
            "{} from a training set, but {} from the same one inside a cross-validation",
        )


def _require_merging(call: Call, tolerance: float) -> None:
    statistic, data, arguments, keywords = call
    if len(data) < _FOLDS or not data.domain.class_var or not data._usable_rows().all():
        return
    train = Partition(data, np.arange(len(data)) * _FOLDS // len(data)).train(_FOLDS - 1)
    parts = {"merge": train}
    if statistic.select is not None:
        parts["select"] = train.select(data.domain.features[:0:-1] or data.domain.features)
    for function, rows in parts.items():
        try:
            direct = statistic.function(copied(rows), *arguments, **keywords)
        except Exception:  # its arguments name a feature that the selection lacks
            continue
        merged = statistic(rows, *arguments, **keywords)
        if not _agree(direct, merged, tolerance):
            raise Broken(
                f"{statistic!r} gives {direct!r:.200} for {len(rows)} rows, but {merged!r:.200} "
                f"by way of its `{function}`."
            )


def _agree(first: Any, second: Any, tolerance: float) -> bool:
    """Whether two results hold the same, up to rounding."""
    if hasattr(first, "toarray"):
        first, second = first.toarray(), second.toarray()
    if isinstance(first, Number) or hasattr(first, "__array__"):
        first, second = np.asarray(first), np.asarray(second)
        if first.shape == second.shape and first.dtype.kind in "biufc":
            return bool(np.allclose(first, second, tolerance, tolerance, equal_nan=True))
        return np.array_equal(first, second)
    if isinstance(first, tuple | list):
        first, second = dict(enumerate(first)), dict(enumerate(second))
    elif not isinstance(first, Mapping | Immutable) and attributes_of(first):
        first, second = attributes_of(first), attributes_of(second)
    if isinstance(first, Mapping):
        same_keys = first.keys() == second.keys()
        return same_keys and all(_agree(first[key], second[key], tolerance) for key in first)
    return bool(first == second)


def leaving_one_out_agrees(trial: Trial) -> None:
    """The `_leave_one_out` shortcut gives what training without the row gives."""
    data: Table = trial.data.usable()
    quick = answers_without_each_row(trial.learner, data) if len(data) > 1 else None
    if quick is not None:
        rows = np.arange(len(data))
        slow = [trial.trained(data[rows != at], data[[at]])[0] for at in rows[:6].tolist()]
        what = "{} from training without it, but {} from _leave_one_out"
        trial.require_same(slow, numbers_in(quick)[: len(slow)], what)
