"""One progress bar for the outermost run, on a terminal or in a notebook, after a second."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from satsuma.data import is_inner

#: The seconds before the bar appears, so that a quick run shows none.
DELAY = 1.0
# The first drawing is asked for a little later, when tqdm is sure that the delay has passed.
_MARGIN = 0.1


def _is_watched() -> bool:
    """Whether this is a notebook or a terminal, and not a log."""
    get_shell = getattr(sys.modules.get("IPython"), "get_ipython", None)
    if get_shell is not None and hasattr(get_shell(), "kernel"):
        return True
    return hasattr(sys.stderr, "isatty") and sys.stderr.isatty()


@contextmanager
def progress(total: int, unit: str = "fold") -> Iterator[Callable[[int], object]]:
    """A function to call with each number of finished folds."""
    if is_inner() or not _is_watched():
        yield lambda _: None
        return
    from tqdm import tqdm

    with tqdm(total=total, delay=DELAY, leave=False, unit=unit, miniters=0) as bar:
        # tqdm draws only when told of progress, and the first fold may take long.
        timer = threading.Timer(DELAY + _MARGIN, bar.update, [0])
        try:
            timer.start()
            yield bar.update
        finally:
            timer.cancel()
