"""Data and measurements that the benchmarks share."""

import subprocess
import sys
import time
import tracemalloc

import numpy as np

from satsuma import Continuous, Discrete, Domain, Table

MB = 2**20


def arrays(rows, discrete=0, continuous=0, classes=2, seed=0):
    """X, y and a domain. Features have 4 values or are normal; the first ten tell a little."""
    random = np.random.default_rng(seed)
    y = random.integers(0, classes, rows, dtype=np.uint8)
    X = random.integers(0, 4, (rows, discrete), dtype=np.uint8)
    for column in range(min(10, discrete)):
        X[:, column] = np.where(random.random(rows) < 0.1, y % 4, X[:, column])
    if continuous:
        normal = random.normal(size=(rows, continuous))
        normal[:, :10] += 0.2 * y[:, None]
        X = np.hstack([X, normal])
    features = [Discrete(f"d{at}", list("acgt")) for at in range(discrete)]
    features += [Continuous(f"c{at}") for at in range(continuous)]
    return X, y, Domain(features, Discrete("y", range(classes)))


def seconds(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def peak_megabytes(work, *arguments):
    """What Python and NumPy allocate at most, in a run of its own, because tracing slows it."""
    tracemalloc.start()
    try:
        work(*arguments)
        return tracemalloc.get_traced_memory()[1] / MB
    finally:
        tracemalloc.stop()


def on_fresh_tables(work, X, y, domain, weights=None, times=5):
    """The best time to build a table, the best time of `work` on a new one, and its result."""

    def build():
        return Table.from_numpy(X, y, domain).with_weights(weights)

    builds, runs = [], []
    for _ in range(times):
        took, table = seconds(build)
        builds.append(took)
        took, result = seconds(work, table)
        runs.append(took)
    return min(builds), min(runs), peak_megabytes(work, build()), result


def in_new_process(setup, work):
    """The seconds that `work` takes, and the peak megabytes of the whole process. Linux only."""
    script = f"""
import time
{setup}
start = time.perf_counter()
{work}
took = time.perf_counter() - start
print(took, next(line.split()[1] for line in open("/proc/self/status") if "VmHWM" in line))
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    took, kilobytes = map(float, done.stdout.split())
    return took, kilobytes / 1024
