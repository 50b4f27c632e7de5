import contextlib
import io
import time

import pytest

import satsuma as s
from satsuma.evaluation.running import progress_bar


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stream", "delay", "totals"),
    [(Terminal, 0.01, True), (Terminal, 60, False), (io.StringIO, 0.01, False)],
)
def test_one_bar_appears_only_on_a_terminal_and_after_a_while(
    iris, monkeypatch, stream, delay, totals
):
    def slow(data):
        time.sleep(0.06)
        return s.OptimizedSmallLearner(data, ms=[1])

    monkeypatch.setattr(progress_bar, "DELAY", delay)
    with contextlib.redirect_stderr(stream()) as shown:
        s.compare([slow], [iris, iris], folds=3)
    assert ("/6 " in shown.getvalue()) == totals
    assert "/5 " not in shown.getvalue()
    assert "/3 " not in shown.getvalue()
