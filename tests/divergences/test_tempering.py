"""Divergences that are a power of the ratio, where one uncertain row could rule the sum."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats

from varest import GENERATORS, alpha, divergence
from varest.divergences.auto.tempering import growth_rates, tempered


@given(st.floats(-4, 4))
def test_the_growth_of_an_alpha_divergence(a):
    np.testing.assert_allclose(growth_rates(alpha(a)), [max(a - 1, 0), max(-a, 0)], atol=1e-4)


@pytest.mark.parametrize("a", [200, -200])
def test_an_extreme_alpha_has_a_finite_growth(a):
    assert growth_rates(alpha(a)).tolist() == [100 * (a > 0), 100 * (a < 0)]


@pytest.mark.parametrize("name", GENERATORS)
def test_of_the_named_divergences_only_chi_squared_is_tempered(name):
    assert growth_rates(GENERATORS[name]).tolist() == [name == "chi2", 0]


@given(st.floats(-30, 30), st.floats(0, 1e3))
def test_a_log_ratio_moves_towards_zero_and_no_further(log_ratio, variance):
    moved = tempered(np.array(log_ratio), np.array(variance), np.ones(2), 100, 200)
    assert min(log_ratio, 0) <= moved <= max(log_ratio, 0)
    assert 1 / 100.1 < np.exp(moved) < 200.1


def test_tempering_undoes_the_bias_from_noise(rng):
    noisy = rng.normal(5, 1, 100_000)
    ratios = np.exp(tempered(noisy, np.ones(1), np.ones(2), 10**9, 10**9))
    assert ratios.mean() == pytest.approx(np.exp(5), rel=0.02)


def test_chi_squared_stays_large_as_the_samples_move_apart(rng):
    x, y = rng.normal(size=(2, 500, 3))
    near, *far = (divergence(x + shift, y, f="chi2").estimate for shift in (1, 2, 3, 5))
    assert min(far) > 4 * near


def test_the_interval_reaches_a_chi_squared_that_the_rows_cannot(rng):
    fits = [divergence(x + 1.5, y, f="chi2") for x, y in rng.normal(size=(20, 2, 500, 3))]
    assert sum(fit.interval[1] > np.expm1(3 * 1.5**2) for fit in fits) >= 16


def test_chi_squared_does_not_overshoot_in_heavy_tails(rng):
    p, q = stats.t(3, scale=2.5), stats.t(3)
    truth = integrate.quad(lambda z: p.pdf(z) ** 2 / q.pdf(z), -np.inf, np.inf)[0] ** 2 - 1
    draws = zip(p.rvs((20, 2000, 2), rng), q.rvs((20, 2000, 2), rng), strict=True)
    fits = [divergence(x, y, f="chi2") for x, y in draws]
    estimates = np.array([fit.estimate for fit in fits])
    assert estimates.max() < 3 * truth
    assert np.median(estimates) == pytest.approx(truth, rel=0.35)
    assert sum(fit.interval[0] <= truth <= fit.interval[1] for fit in fits) >= 17
