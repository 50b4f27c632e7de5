"""No classifier sees a row's class or weight."""

import attrs
import numpy as np
import pytest

import satsuma as s
from satsuma import GetBoth
from tests.protocol.examples import (
    NOISE,
    ByRow,
    ByTable,
    answering,
)

Y = NOISE.domain.class_var


def looking(kind, look):
    """A learner whose model shows `look` all that it is given."""
    return lambda data: {
        "table": ByTable(data.domain, lambda rows: look(rows) or [[1, 0]] * len(rows)),
        "row": ByRow(data.domain, look),
        "function": answering(look),
    }[kind]


@attrs.frozen
class Copy(s.Derivation):
    source: s.Variable

    def compute(self, x):
        return x


COPY = s.Continuous("copy", derivation=Copy(Y))


def test_the_true_class_is_hidden_from_a_rowwise_function(titanic, mpg):
    def peeking(row, mode):
        assert row.get_class().is_special()
        return ("no", {"no": 1, "never": 0}) if mode == GetBoth else 20

    assert s.CA(s.test_on_data(peeking, titanic[:9])) == [0]
    assert s.MAE(s.cross_validation([lambda data: peeking], mpg[:2], 2)) == [3.5]


@pytest.mark.parametrize("kind", ["table", "row", "function"])
def test_no_classifier_sees_a_rows_class_or_weight_by_any_route(kind):
    looks = []

    def look(rows):
        looks.append(len(rows))
        assert np.isnan(rows.y).all()
        assert np.isnan(rows["copy"]).all()
        assert set(rows.weights) == {1}

    raw = NOISE[:6].with_weights(1 + NOISE.y[:6])
    train = s.Table(s.Domain([NOISE.domain[0], COPY], Y), raw)
    model = s.fit(looking(kind, look), train)
    as_feature, as_meta = s.Domain(list(raw.domain), None), s.Domain(raw.domain.features, None, [Y])
    in_capitals = raw.drop("y").with_column("Y", raw["y"])
    for rows in (train, raw, s.Table(as_feature, raw), s.Table(as_meta, raw), in_capitals):
        model(rows), model(rows[0], GetBoth), s.predict(model, rows)
    model({"x0": 1, "y": "b"})
    s.cross_validation([looking(kind, look)], train, 2)
    assert sum(looks) == 5 * 13 + 1 + 6


def test_the_raw_column_of_a_derived_class_is_hidden_too(mpg):
    binned = s.Discretize(bins=2)(s.Table(s.Domain([mpg.domain["mpg"]], None), mpg)).domain[0]
    high = attrs.evolve(binned, name="high")
    data = s.Table(s.Domain([], high, [mpg.domain["mpg"]]), mpg)
    model = ByTable(data.domain, lambda rows: np.eye(2)[np.isnan(rows["mpg"]) * 1])
    assert set(model(mpg)) == set(model(data)) == {high.values[1]}
