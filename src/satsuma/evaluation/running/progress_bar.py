"""One progress bar for the outermost run, on a terminal or in a notebook, after a second."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from satsuma.data import is_inner

DELAY = 1.0


def _is_watched() -> bool:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return hasattr(shell, "kernel") or bool(getattr(sys.stderr, "isatty", bool)())


@contextmanager
def progress(total: int, unit: str = "fold") -> Iterator[Callable[[int], object]]:
    """A function to call with each number of finished folds."""
    if is_inner() or not _is_watched():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, delay=DELAY, leave=False, unit=unit, miniters=0) as bar:
        # tqdm draws only when told of progress, and the first fold may take long.
        timer = threading.Timer(DELAY + 0.1, bar.update, [0])
        try:
            timer.start()
            yield bar.update
        finally:
            timer.cancel()
