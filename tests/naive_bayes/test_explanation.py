import numpy as np

import satsuma as s


def many_words():
    """Of 60 columns of 0 and 1, one late column follows the class. One rare one does by chance."""
    random = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = random.random((400, 60)) < 0.1
    X[:, 50] = (y == 1) & (random.random(400) < 0.5)
    X[:, 40] = np.arange(400) == 1
    features = [s.Discrete(f"word{at}", ["0", "1"]) for at in range(60)]
    return s.Table.from_numpy(X, y, s.Domain(features, s.Discrete("y", ["no", "yes"])))


def test_a_long_model_prints_its_most_telling_value_first():
    lines = str(s.NaiveLearner(many_words(), m=1)).splitlines()
    assert [line.split()[0] for line in lines[2:4]] == ["(prior)", "word50=1"]


def test_exports_have_every_value_in_the_order_of_the_features():
    frame = s.NaiveLearner(many_words()).to_pandas()
    assert list(frame.index[1:]) == [f"word{at}={value}" for at in range(60) for value in (0, 1)]
