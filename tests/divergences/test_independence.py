"""Shuffling the columns of y, and when the default does so."""

import numpy as np
import pytest

from varest import divergence
from varest.divergences.auto import independence
from varest.divergences.auto.independence import chance_of_independence

LAWS = {
    "normal": (lambda z: z, 0.65, 1),
    "skewed": (np.exp, 0.65, 1),
    "binary": (lambda z: (z > 1) * 1.0, 0.65, 1),
    "all a little correlated": (lambda z: z[1:] + 0.35 * z[0], 0, 0.05),
    "one pair correlated": (lambda z: np.r_[z[:-1], [z[-1] + 0.3 * z[0]]], 0, 0.05),
    "extreme together": (lambda z: z[1:] * np.exp(z[0] / 3), 0, 0.05),
    "one curved in another": (lambda z: np.r_[z[:-1], [z[-1] + z[0] ** 2 / 3]], 0, 0.05),
}


@pytest.mark.parametrize(("law", "lowest", "highest"), LAWS.values(), ids=LAWS)
def test_only_independent_columns_look_independent(rng, law, lowest, highest):
    tables = map(law, rng.normal(size=(20, 6, 500)))
    chances = [chance_of_independence(z, np.arange(len(z))) for z in tables]
    assert lowest <= np.mean(chances) <= highest


def test_shuffling_lowers_the_error(rng, monkeypatch):
    means = np.array([2, 0.4, 2, 0.4])
    truth, draws = np.sum(means - 1 - np.log(means)), rng.exponential(size=(30, 2, 400, 4))

    def estimates():
        return np.array([divergence(x * means, y[:200]).estimate for x, y in draws])

    shuffled = estimates()
    monkeypatch.setattr(independence, "MIN_ROWS", np.inf)
    assert np.mean((shuffled - truth) ** 2) < np.mean((estimates() - truth) ** 2)


def test_dependence_that_no_pair_shows_is_not_shuffled_away(rng, monkeypatch):
    """The signs of y have an even product in nine rows of ten, and those of x in half."""
    x, y = rng.laplace(size=(2, 1000, 3))
    y[:, 2] *= np.sign(y.prod(axis=1)) * rng.choice([1, -1], 1000, p=[0.9, 0.1])
    assert chance_of_independence(y.T, np.arange(3)) > 0.5
    estimate = divergence(x, y).estimate
    monkeypatch.setattr(independence, "MIN_ROWS", np.inf)
    assert 0.3 < estimate == pytest.approx(divergence(x, y).estimate, abs=1e-3)


def test_shuffles_depend_on_neither_units_nor_column_order(rng):
    x, y = rng.exponential(size=(2, 400, 4)) * [[[2]], [[1]]]
    other = (table[:, [2, 0, 3, 1]] * [1e3, 1, 1e-3, 7] for table in (x, y))
    assert divergence(*other).estimate == pytest.approx(divergence(x, y).estimate, abs=1e-3)


def test_reverse_kl_shuffles_x(rng, monkeypatch):
    independent, dependent = rng.laplace(size=(2, 500, 3))
    dependent += dependent[:, :1] / 2

    def estimates():
        pairs = (independent, dependent), (dependent, independent)
        return np.array([divergence(*pair, f="reverse_kl").estimate for pair in pairs])

    shuffled = estimates()
    monkeypatch.setattr(independence, "MIN_ROWS", np.inf)
    assert (shuffled != estimates()).tolist() == [True, False]
