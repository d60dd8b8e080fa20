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


@pytest.mark.parametrize("name", GENERATORS)
def test_of_the_named_divergences_only_chi_squared_is_tempered(name):
    assert growth_rates(GENERATORS[name]).tolist() == [name == "chi2", 0]


@given(st.floats(-30, 30), st.floats(0, 1e3))
def test_a_log_ratio_moves_towards_zero_and_no_further(log_ratio, variance):
    moved = tempered(np.array(log_ratio), np.array(variance), np.ones(2), 100, 200)
    assert min(log_ratio, 0) <= moved <= max(log_ratio, 0)
    assert 1 / 100.1 < np.exp(moved) < 200.1


def test_chi_squared_does_not_overshoot_in_heavy_tails(rng):
    p, q = stats.t(3, scale=2.5), stats.t(3)
    truth = integrate.quad(lambda z: p.pdf(z) ** 2 / q.pdf(z), -np.inf, np.inf)[0] ** 2 - 1
    draws = zip(p.rvs((20, 2000, 2), rng), q.rvs((20, 2000, 2), rng), strict=True)
    fits = [divergence(x, y, f="chi2") for x, y in draws]
    estimates = np.array([fit.estimate for fit in fits])
    assert estimates.max() < 3 * truth
    assert np.median(estimates) == pytest.approx(truth, rel=0.35)
    assert sum(fit.interval[0] <= truth <= fit.interval[1] for fit in fits) >= 17
