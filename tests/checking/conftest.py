import pytest

from satsuma.checking import shrinking


@pytest.fixture
def no_shrinking(monkeypatch):
    """For speed, in tests that do not read the tables of a report."""
    monkeypatch.setattr(shrinking, "smallest", lambda data, _: data)
