import numpy as np
import pytest

import satsuma as s
from tests.linear.tables import messy, score, table

pytestmark = pytest.mark.filterwarnings("ignore:.* that training never saw")


@pytest.mark.parametrize("ridge", [0, 0.1])
def test_the_coefficients_add_up_to_the_score(kind, ridge):
    data = messy(kind, 3, 300).select("x", "label")[2:]
    data = data.with_column("z", np.where(np.arange(298) % 5, np.arange(298.0), np.nan))
    model = kind(data, ridge=ridge)
    found = dict(model.coefficients)
    total = found["intercept"] + found["x"] * data["x"] + found["z=?"] * np.isnan(data["z"])
    total += found["z"] * np.nan_to_num(data["z"], nan=np.nanmean(data["z"]))
    total += [found.get(f"label={label or '?'}", 0) for label in data["label"]]
    np.testing.assert_allclose(total, score(model, data))
    assert model.coefficients.to_pandas()["coefficient"].to_dict() == found


def test_terms_never_share_a_name(kind):
    x, y = np.random.default_rng(0).normal(size=(2, 40))
    data = table(kind, x, intercept=x, a=["b", "c", "c", "c"] * 10, **{"a=b": y})
    assert kind(data).coefficients.keys() == ("(intercept)", "intercept", "a=b", "a=b'")


def test_coefficients_are_against_the_most_frequent_values(titanic):
    model = s.LogRegLearner(titanic)
    found = dict(model.coefficients)
    assert (round(found["intercept"], 2), round(found["sex=female"], 2)) == (-1.23, 2.42)
    X = np.column_stack(
        [
            np.ones(2201),
            *(titanic.column(t.split("=")[0]) == t.split("=")[1] for t in list(found)[1:]),
        ]
    )
    p = model(titanic, s.GetProbabilities)[:, 1]
    np.testing.assert_allclose(X @ list(found.values()), np.log(p / (1 - p)))
    errors = np.sqrt(np.linalg.inv(X.T * (p * (1 - p)) @ X).diagonal())
    np.testing.assert_allclose(list(dict(model.standard_errors).values()), errors, rtol=1e-6)
