"""Reusing a finished comparison against running logistic regression in it."""

import tempfile

from satsuma import LogRegLearner, Table, compare
from tests.benchmarks.measuring import arrays, in_new_process, seconds

BUNDLED = ["promoters", "titanic", "iris", "voting", "zoo", "heart_disease", "wdbc", "car"]


def bundled():
    return [Table(name) for name in BUNDLED]


def generated():
    return [Table.from_numpy(*arrays(20_000, 20, 30, classes=count)) for count in (2, 3, 5)]


def main():
    compare(LogRegLearner, "iris")  # so that no import is timed
    for tables in (bundled, generated):
        running = min(seconds(compare, LogRegLearner, tables())[0] for _ in range(3))
        with tempfile.TemporaryDirectory() as folder:

            def stored(data, verify=True):
                return compare(LogRegLearner, data, store=folder, verify=verify)

            count = len(stored(tables()).tables)
            checking, trusting = (
                min(seconds(stored, tables(), verify)[0] for _ in range(3))
                for verify in (True, False)
            )
            setup = f"from {__name__} import *; data = {tables.__name__}()"
            work = f"assert compare(LogRegLearner, data, store={folder!r}).reused == len(data)"
            first = min(in_new_process(setup, work)[0] for _ in range(3))
        print(
            f"{count} {tables.__name__} tables: running {running:.3f}s; reusing "
            f"{checking / running:.3f}x, as a process's first call {first / running:.3f}x, "
            f"with verify=False {trusting / running:.3f}x"
        )
