import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from satsuma.wrappers.shares import LogLoss, RootMeanSquare, best_shares

ROWS = 20_000


@st.composite
def losses(draw):
    """Members that are alike, perfect, or wildly wrong."""
    random = np.random.default_rng(draw(st.integers(0, 999)))
    shape = draw(st.sampled_from([2, 30, 500])), draw(st.integers(1, 5))
    errors = random.normal(size=shape) + random.normal(size=(shape[0], 1))
    errors *= random.choice([0, 1, 1, 1, 1e3, 1e9], shape[1])
    if draw(st.booleans()):
        return RootMeanSquare(errors * draw(st.sampled_from([1e-20, 1, 1e20])), np.ones(shape[0]))
    return LogLoss(np.exp(-abs(errors)).clip(1e-6), np.ones(shape[0]))


@given(losses())
def test_shares_are_not_negative_and_sum_to_one(loss):
    shares = best_shares(loss)
    assert shares.min() >= 0
    assert shares.sum() == pytest.approx(1)


@given(losses())
def test_with_enough_rows_the_mix_is_about_as_good_as_its_best_member(loss):
    loss = type(loss)(loss.outcomes, loss.weights * 1000 / len(loss.weights))
    mixed, _ = loss.with_gradient(best_shares(loss))

    assert mixed <= 1.01 * min(loss.of_members())


def test_with_many_rows_the_shares_are_those_of_constrained_least_squares():
    random = np.random.default_rng(0)
    common = random.normal(size=(ROWS, 1))
    errors = random.normal(size=(ROWS, 4)) * [1, 2, 0.7, 1] + common * [1, 1, 1, 3]
    expected, _ = nnls(np.vstack([errors, np.full(4, 1e6)]), np.append(np.zeros(ROWS), 1e6))
    found = best_shares(RootMeanSquare(errors, np.ones(ROWS)))
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_the_shares_of_a_true_mixture_are_recovered():
    random = np.random.default_rng(0)
    chances = random.random((ROWS, 2))
    is_yes = random.random(ROWS) < chances @ [0.8, 0.2]
    loss = LogLoss(np.where(is_yes[:, None], chances, 1 - chances), np.ones(ROWS))
    np.testing.assert_allclose(best_shares(loss), [0.8, 0.2], atol=0.02)


def test_few_rows_keep_the_shares_nearer_to_equal():
    errors = np.array([[1.0, 1.1], [-1.0, -1.1]])
    few, many = (best_shares(RootMeanSquare(errors, np.full(2, x)))[0] for x in (2.5, 500))
    assert 0.5 < few < 0.6 < many
