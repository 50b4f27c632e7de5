"""Reading a large CSV file, against pandas."""

import tempfile
from pathlib import Path

import numpy as np
import pandas

from tests.benchmarks.measuring import MB, in_new_process


def main(rows=1_000_000):
    random, rows = np.random.default_rng(0), int(rows)
    words = np.array(["red", "green", "blue", "yellow", "purple"])
    columns = {f"real{at}": random.normal(50, 20, rows).round(4) for at in range(8)}
    columns |= {f"whole{at}": random.integers(0, 1000, rows) for at in range(4)}
    columns |= {f"word{at}": words[random.integers(0, 5, rows)] for at in range(8)}
    columns["real0"][::20] = np.nan
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "large.csv"))
        pandas.DataFrame(columns).to_csv(path, index=False)
        size = Path(path).stat().st_size / MB
        # Both have their imports behind them when the clock starts.
        ours = [
            in_new_process("from satsuma import Table; Table('iris')", f"Table({path!r})")
            for _ in range(3)
        ]
        theirs = [in_new_process("import pandas", f"pandas.read_csv({path!r})") for _ in range(3)]
        one_thread = "import pandas"
        if hasattr(pandas.options.mode, "max_threads"):
            one_thread += "; pandas.options.mode.max_threads = 1"
        alone = [in_new_process(one_thread, f"pandas.read_csv({path!r})") for _ in range(3)]
    print(
        f"CSV of {rows:,} x 20, {size:.0f} MB: {min(theirs)[0] / min(ours)[0]:.2f}x "
        f"the speed of pandas"
    )
    for name, runs in (("Satsuma", ours), ("pandas", theirs), ("pandas on one thread", alone)):
        peak = max(peak for _, peak in runs)
        print(
            f"{name}: {min(runs)[0]:.2f}s, {peak:.0f} MB for the whole process, "
            f"{peak / size:.1f}x the file"
        )
