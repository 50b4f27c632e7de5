"""Reading a large CSV file, against pandas."""

import csv
import tempfile
from pathlib import Path

import numpy as np
import pandas

from tests.benchmarks.measuring import MB, in_new_process

#: How each file is written, and what pandas must be told to read it.
DIALECTS = {
    "plain": ({}, ""),
    "quoted text, CRLF": ({"quoting": csv.QUOTE_NONNUMERIC, "lineterminator": "\r\n"}, ""),
    "decimal commas": ({"sep": ";", "decimal": ","}, "sep=';', decimal=','"),
}


def large_frame(rows):
    """Eight columns of fractions, four of whole numbers and eight of words, with some unknowns."""
    random = np.random.default_rng(0)
    words = np.array(["red", "green", "blue", "yellow", "purple"])
    columns = {f"real{at}": random.normal(50, 20, rows).round(4) for at in range(8)}
    columns |= {f"whole{at}": random.integers(0, 1000, rows) for at in range(4)}
    columns |= {f"word{at}": words[random.integers(0, 5, rows)] for at in range(8)}
    columns["real0"][::20] = np.nan
    return pandas.DataFrame(columns)


def main(rows=1_000_000):
    frame = large_frame(int(rows))
    for dialect, (writing, reading) in DIALECTS.items():
        ours = []
        theirs = []
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "large.csv"))
            frame.to_csv(path, index=False, **writing)
            size = Path(path).stat().st_size / MB
            for _ in range(3):
                # Both have their imports behind them when the clock starts.
                ours.append(
                    in_new_process("from satsuma import *; Table('iris')", f"Table({path!r})")
                )
                theirs.append(
                    in_new_process("import pandas", f"pandas.read_csv({path!r}, {reading})")
                )
        ratio = min(ours)[0] / min(theirs)[0]
        title = f"CSV of {len(frame):,} x 20, {dialect}, {size:.0f} MB"
        print(f"{title}: {ratio:.2f}x the time of pandas")
        for name, runs in (("Satsuma", ours), ("pandas", theirs)):
            peak = max(peak for _, peak in runs)
            print(f"  {name}: {min(runs)[0]:.2f}s, {peak:.0f} MB for the whole process")
