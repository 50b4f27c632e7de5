"""What the bridge relies on among scikit-learn's private names."""

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import f1_score, get_scorer, make_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import TargetEncoder

from satsuma.bridge import internals


def test_a_made_scorer_is_told_from_a_function():
    assert internals.is_made_scorer(get_scorer("f1"))
    assert internals.is_made_scorer(make_scorer(f1_score))
    assert not internals.is_made_scorer(lambda estimator, X, y: 0)


@pytest.mark.parametrize(
    ("scorer", "label"),
    [
        (make_scorer(f1_score, pos_label="bad"), "bad"),
        (get_scorer("f1"), 1),
        (get_scorer("r2"), None),
    ],
)
def test_a_scorer_tells_its_positive_label(scorer, label):
    assert internals.positive_label(scorer) == label


def test_changing_its_options_changes_a_scorer():
    X = np.zeros((2, 1))
    model = DummyClassifier(strategy="constant", constant="b").fit(X, ["a", "b"])
    scorer = make_scorer(f1_score, pos_label="a")
    internals.metric_options(scorer)["pos_label"] = "b"
    assert scorer(model, X, ["a", "b"]) == pytest.approx(2 / 3)


def test_a_scorer_tells_whether_it_takes_weights():
    assert internals.scorer_takes_weights(get_scorer("accuracy"))
    assert not internals.scorer_takes_weights(get_scorer("neg_max_error"))


def test_a_search_takes_a_splitter():
    assert internals.takes_splitter(GridSearchCV(DummyClassifier(), {}))


def test_a_target_encoder_is_said_to_take_a_splitter_only_if_it_does():
    encoder = TargetEncoder(cv=KFold(2))
    try:
        encoder.fit_transform([["a"], ["b"]] * 4, [0.5, 1.5] * 4)
    except ValueError:
        assert not internals.takes_splitter(encoder)
    else:
        assert internals.takes_splitter(encoder)
