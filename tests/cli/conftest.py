import shlex
import sys

import pytest

from satsuma import cli


@pytest.fixture
def satsuma(capsys, tmp_path, monkeypatch):
    """Runs a line in an empty folder, and gives its status, its output and its errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def command(line):
        try:
            status = cli.main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return command


@pytest.fixture
def run(satsuma):
    return lambda line: satsuma(f"compare {line}")
