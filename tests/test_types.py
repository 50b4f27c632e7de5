"""What a user's type checker sees."""

import re

import pytest
from mypy import api

from tests.tables import ROOT

USER = """
from typing import Any, assert_type

from satsuma import *
from satsuma.naive_bayes.bayes import NaiveClassifier

data = Table("titanic")
model = NaiveLearner()(data)
assert_type(model, NaiveClassifier)
assert_type(model(data[0]), Value)
assert_type(model(["first", "adult", "male"], GetValue), Value)
assert_type(model({"sex": "male"}, GetProbabilities), Distribution)
assert_type(model(data[0], Classifier.GetBoth), tuple[Value, Distribution])
assert_type(model(data, GetBoth), tuple[Array, Array])
assert_type(SmallLearner(LogRegLearner)(data).features, list[Variable])
assert_type(fit(lambda table: model, data), Classifier)
assert_type(AUC(cross_validation([NaiveLearner(), LogRegLearner], data)), list[float])
assert_type(data.select("sex")[:5], Table)
model.prioor  # type: ignore[attr-defined]
NaiveLearner(m="many")  # type: ignore[arg-type]


class ByRow(Classifier):
    def __call__(self, row: Any, mode: Mode = GetValue) -> Any:
        return model(row, mode)
"""


@pytest.mark.slow
def test_a_users_code_and_the_manuals_learners_pass_strict_mypy(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "writing-a-learner.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "manual.py").write_text("\n".join(blocks), encoding="utf-8")
    (tmp_path / "user.py").write_text(USER)
    examples = ["own_learners", "aode"]
    files = [*tmp_path.glob("*.py"), *(ROOT / f"docs/examples/{name}.py" for name in examples)]
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("MYPYPATH", str(ROOT / "src"))
    report, _, status = api.run(["--strict", "--follow-imports=silent", *map(str, files)])
    assert status == 0, report
    assert "4 source files" in report
