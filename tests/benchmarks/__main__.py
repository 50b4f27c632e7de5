"""Times Satsuma against its peers in one run: python -m tests.benchmarks [part]."""

import os
import sys

# One job each: set before NumPy loads its linear algebra.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

if __name__ == "__main__":
    from importlib import import_module

    from satsuma.errors import check_choice

    parts = ["speed", "quality", "coefficients", "models", "strong", "features", "authors"]
    parts += ["evaluation", "store", "error_rates", "scale", "csv", "roles", "jobs"]
    for part in sys.argv[1:2] or parts:
        check_choice("benchmark", part, parts)
        import_module(f"tests.benchmarks.{part}").main(*sys.argv[2:])
        print()
