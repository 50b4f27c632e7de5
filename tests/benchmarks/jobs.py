"""Workers against one job, and the time that importing takes."""

import tempfile
import time

import joblib

from satsuma import NaiveLearner, Table, compare, cross_validation
from tests.benchmarks.measuring import in_new_process, seconds


def slow(data):
    sum(number * number for number in range(30_000_000))
    return NaiveLearner(data)


def sleeper(data):
    time.sleep(0.5)
    return NaiveLearner(data)


def sleepers():
    """Sixteen learners in two folds: only a queue over all of them can keep 16 workers busy."""
    from distributed import Client

    def took(n_jobs=1):
        return seconds(lambda: compare([sleeper] * 16, "iris", folds=2, n_jobs=n_jobs))[0]

    one = took()
    with joblib.parallel_config("threading"):
        threads = took(16)
    cluster = Client(n_workers=4, threads_per_worker=4, host="127.0.0.1", dashboard_address=None)
    with cluster, joblib.parallel_config("dask"):
        first, second = took(), took()
    print(
        f"16 sleepers: {one:.1f}s; as a share of that, {threads / one:.2f} on 16 threads, and "
        f"{second / one:.2f} on 4 Dask workers of 4 threads ({first / one:.2f} with their imports)"
    )


def main():
    sleepers()
    data = Table("promoters")
    one, two = (seconds(lambda n=n: cross_validation([slow], data, n_jobs=n))[0] for n in (1, 2))
    print(
        f"A slow learner: {one:.1f}s, and {two:.1f}s with two jobs and their start: "
        f"{one / two:.2f}x"
    )
    statements = ("import numpy", "import satsuma", "from satsuma import *")
    with tempfile.TemporaryDirectory() as cache:
        # With compiled files at hand, as they are after installing.
        setup = f"import sys; sys.dont_write_bytecode = False; sys.pycache_prefix = {cache!r}"
        times = [min(in_new_process(setup, x) for _ in range(9))[0] for x in statements]
    for statement, took in zip(statements, times):
        print(f"{statement}: {took:.3f}s, {took / times[0]:.2f}x")
