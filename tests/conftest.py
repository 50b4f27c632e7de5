import os

import pytest
from hypothesis import HealthCheck, settings

from satsuma import Table

os.environ["MPLBACKEND"] = "agg"
settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=int(os.environ.get("EXAMPLES", 40)),
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def _data_set(name):
    return pytest.fixture(lambda: Table(name))


titanic, iris, promoters = _data_set("titanic"), _data_set("iris"), _data_set("promoters")
heart, mpg, zoo = _data_set("heart_disease"), _data_set("auto-mpg"), _data_set("zoo")


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes as a file."""

    def read_file(content, name="trial.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Table(path, **options)

    return read_file
