import numpy as np

import satsuma as s
from tests.linear.tables import flat, table


def test_the_reference_labels_are_printed_and_exported(titanic):
    model = s.LogRegLearner(titanic)
    for text in repr(model), repr(model.coefficients), model.to_markdown(), model.to_latex():
        assert "compared with status=crew, age=adult, sex=male." in flat(text)


def test_long_reference_labels_are_all_printed(kind):
    random = np.random.default_rng(0)
    labels = ["the usual answer to this question", "another"]
    columns = {f"q{at}": random.choice(labels, 200, p=[0.8, 0.2]) for at in range(12)}
    printed = flat(kind(table(kind, np.zeros(200), **columns)))
    assert all(f"{name}={labels[0]}" in printed for name in columns)


def test_a_screen_shows_the_terms_that_matter_most_whatever_their_units(kind):
    random = np.random.default_rng(0)
    state = random.choice([f"state {at}" for at in range(40)], 3000)
    income, chance = random.normal(size=(2, 3000))
    data = table(kind, income, state=state, income=1e4 * income, chance=1e-4 * chance)
    shown = [line.split()[0] for line in repr(kind(data)).splitlines()]
    assert {"intercept", "income"} <= set(shown)
    assert len(kind(data).to_pandas()) == 42
