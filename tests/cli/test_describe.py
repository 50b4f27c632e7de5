import numpy as np

import satsuma as s


def test_every_column_gets_a_line(satsuma):
    data = s.Table.from_numpy(np.random.default_rng(0).normal(size=(20, 40)), np.arange(20) % 2)
    data.save("wide.csv")
    status, out, _ = satsuma("describe wide.csv")
    assert status == 0
    assert {x.name for x in data.domain} <= {line.split()[0] for line in out.splitlines()}


def test_the_readers_options_apply(satsuma, iris):
    iris.save("flowers.csv")
    assert "petal width" not in satsuma("describe flowers.csv --ignore 'petal width'")[1]
