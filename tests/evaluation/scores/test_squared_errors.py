import numpy as np
import pytest

import satsuma as s
from tests.evaluation.scores.answers import (
    Echo,
)


def with_errors(errors, **options):
    """Results in which the model is off by so much in each row."""
    data = s.Table.from_numpy(np.zeros((len(errors), 1)), errors)
    return s.cross_validation({"zero": Echo}, data, 2, **options)


def is_told(found, *scores):
    return "too narrow" in " ".join(str(found.summary(*scores)).split())


@pytest.mark.parametrize("repeats", [1, 10])
@pytest.mark.parametrize("score", [s.RMSE, s.MSE, s.R2])
def test_a_summary_points_to_mae_when_a_few_rows_carry_the_error(score, repeats):
    found = with_errors(np.random.default_rng(0).lognormal(size=200), repeats=repeats)
    text = " ".join(str(found.summary(score)).split())
    assert "squared error of 'zero'" in text
    assert "too narrow. MAE" in text


def test_the_interval_of_mae_needs_no_such_note():
    assert not is_told(with_errors(np.random.default_rng(0).lognormal(size=200)), s.MAE)


@pytest.mark.parametrize("rows", [20, 100, 1000])
def test_normal_errors_seldom_get_the_note(rows):
    random = np.random.default_rng(0)
    found = [with_errors(random.normal(size=rows)) for _ in range(40)]
    assert np.mean([bool(s.RMSE._interval_notes(x, [0])) for x in found]) <= 0.1


def test_heavy_tails_need_no_note_where_many_rows_lie_in_them():
    assert not is_told(with_errors(np.random.default_rng(0).laplace(size=5000)), s.RMSE)


def test_a_score_without_an_interval_needs_no_note():
    data = s.Table.from_numpy(np.zeros((30, 1)), np.append(np.arange(29.0), 1e4))
    assert not is_told(s.leave_one_out([Echo], data))


@pytest.mark.slow
def test_rmse_is_covered_or_the_summary_says_why_not():
    random = np.random.default_rng(0)
    truth = np.sqrt(np.exp(2))  # of a lognormal error
    are_sound = []
    for _ in range(60):
        found = with_errors(random.lognormal(size=200))
        ((low, high),) = s.RMSE.interval(found)
        are_sound.append(low <= truth <= high or is_told(found, s.RMSE))
    assert np.mean(are_sound) >= 0.9
