import os
import subprocess
import sys

import pytest

import satsuma as s
from satsuma.checking.laws import applicable
from tests.checking.planted import (
    FAULTS,
)
from tests.tables import ROOT


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found_and_its_table_can_be_pasted(fault):
    statement = getattr(applicable, fault.split(",")[0]).__doc__
    with pytest.raises(AssertionError) as caught:
        s.check_learner(FAULTS[fault], tables=12)
    report = str(caught.value).split(f"* {statement}")[1].split("\n\n* ")[0]
    exec(report[report.index("from satsuma") :], pasted := {})
    most_rows = 4 if fault.startswith("merging") else 3  # a row for each fold
    assert len(pasted["data"]) <= most_rows
    assert len(pasted["data"].domain.features) <= 2


@pytest.mark.slow
def test_a_check_leaves_no_folder_behind(tmp_path):
    script = (
        "import satsuma as s\n"
        "try: s.check_learner(lambda data: s.MajorityLearner(data[:1]), 3)\n"
        "except AssertionError: print('shrunk')"
    )
    source = {**os.environ, "PYTHONPATH": str(ROOT / "src")}
    assert b"shrunk" in subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, env=source
    )
    assert not list(tmp_path.iterdir())
