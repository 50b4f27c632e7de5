import numpy as np
import pandas


def test_a_crosstab_is_weighted_and_shows_unknowns(heart):
    weights = np.arange(len(heart)) % 4 / 2
    found = heart.with_weights(weights).crosstab("thal", "gender")
    expected = pandas.crosstab(
        pandas.Series(heart["thal"]).fillna("?"), heart["gender"], weights, aggfunc="sum"
    ).fillna(0)
    assert (
        found.to_pandas().loc[expected.index, expected.columns].values.tolist()
        == expected.values.tolist()
    )
    assert found[None, "male"] == found["?", "male"] == expected.loc["?", "male"]
    assert found["normal", None] == 0
    assert np.sum(found) == weights.sum()
    assert heart.crosstab("major vessels colored")[3, "1"] == 17
    assert "Weight by" in repr(found)
