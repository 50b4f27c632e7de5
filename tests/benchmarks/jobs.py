"""Two jobs against one with a slow learner, and the time that importing takes."""

import tempfile

from satsuma import NaiveLearner, Table, cross_validation
from tests.benchmarks.measuring import in_new_process, seconds


def slow(data):
    sum(number * number for number in range(30_000_000))
    return NaiveLearner(data)


def main():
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
