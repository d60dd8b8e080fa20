"""The closed forms for normal samples, and when the default listens to them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from varest import divergence
from varest.divergences.auto.normal import opinion
from varest.divergences.auto.normal.closed_forms import (
    common_covariance,
    separate_covariances,
    weight_of_common_covariance,
)
from varest.divergences.auto.normal.normality import chance_of_normality
from varest.divergences.auto.normal.samples import Sample

MEAN, VARIANCES = np.array([1, -0.5, 0, 0.3]), np.array([2, 1, 0.5, 1.5])


def samples(*tables):
    return [Sample(table.T) for table in tables]


def true_kl(mean, variances):
    return np.sum(variances + mean**2 - 1 - np.log(variances)) / 2


@pytest.mark.parametrize(
    ("closed_form", "variances"),
    [(common_covariance, np.ones(4)), (separate_covariances, VARIANCES)],
)
def test_closed_forms_are_unbiased_and_know_their_variance(rng, closed_form, variances):
    forms = [
        closed_form(*samples(MEAN + variances**0.5 * z[:60], z[60:]))
        for z in rng.normal(size=(4000, 160, 4))
    ]
    estimates = np.array([form.estimate for form in forms])
    assert estimates.mean() == pytest.approx(true_kl(MEAN, variances), abs=3 * stats.sem(estimates))
    x, y = rng.normal(size=(2, 1500, 400, 4))
    forms = [closed_form(*samples(MEAN + variances**0.5 * a, b)) for a, b in zip(x, y, strict=True)]
    claimed = np.mean([form.first_order + form.second_order for form in forms])
    assert np.var([form.estimate for form in forms]) == pytest.approx(claimed, rel=0.2)


@given(seed=st.integers(0, 1000), columns=st.integers(1, 6))
def test_closed_forms_ignore_any_linear_map(seed, columns):
    rng = np.random.default_rng(seed)
    x, y = rng.exponential(size=(2, 40, columns))
    mixing = np.triu(rng.normal(size=(columns, columns)), 1) + np.diag(rng.uniform(1, 5, columns))
    for closed_form in (common_covariance, separate_covariances):
        before, after = (
            closed_form(*samples(*pair))[:3] for pair in ((x, y), (x @ mixing + 3, y @ mixing + 3))
        )
        assert after == pytest.approx(before, abs=1e-6)


def test_box_tells_common_covariances_from_separate_ones(rng):
    draws = rng.normal(size=(20, 2, 300, 4))
    common, separate = (
        np.mean([weight_of_common_covariance(*samples(spread * x + 1, y)) for x, y in draws])
        for spread in (1, VARIANCES**0.5)
    )
    assert common > 0.75
    assert separate < 0.01


@pytest.mark.parametrize(
    ("law", "lowest", "highest"),
    [
        (stats.norm(), 0.7, 1),
        (stats.t(10), 0, 0.1),
        (stats.gamma(20), 0, 0.1),
        (stats.uniform(), 0, 0.001),
    ],
    ids=["normal", "Student", "gamma", "uniform"],
)
def test_only_normal_samples_look_normal(rng, law, lowest, highest):
    chances = [chance_of_normality(*samples(*pair)) for pair in law.rvs((20, 2, 500, 4), rng)]
    assert lowest <= np.mean(chances) <= highest


def test_normal_samples_are_followed_past_the_reach_of_their_rows(rng):
    truth, draws = true_kl(np.zeros(5), np.full(5, 9.0)), rng.normal(size=(5, 2, 2000, 5))
    assert truth > np.log(2000)
    assert np.mean([divergence(3 * x, y).estimate for x, y in draws]) == pytest.approx(
        truth, rel=0.08
    )


def test_ranks_count_the_many_slight_changes_that_terms_miss(rng, monkeypatch):
    variances = np.exp(np.linspace(-0.6, 0.6, 30))
    mixing, draws = stats.ortho_group.rvs(30, random_state=rng), rng.normal(size=(4, 2, 600, 30))
    pairs = [(np.exp(x * variances**0.5 @ mixing), np.exp(y @ mixing)) for x, y in draws]

    def error():
        estimates = np.array([divergence(*pair).estimate for pair in pairs])
        return np.abs(estimates - true_kl(np.zeros(30), variances)).mean()

    with_ranks = error()
    monkeypatch.setattr(opinion, "MAX_COLUMN_SHARE", 0)
    assert with_ranks < 0.8 * error()


def test_a_wider_spread_along_a_few_hidden_axes_is_counted(rng):
    variances = np.r_[[2.6] * 4, np.ones(24)]
    mixing = variances[:, None] ** 0.5 * stats.ortho_group.rvs(28, random_state=rng)
    estimates = [divergence(x @ mixing, y).estimate for x, y in rng.normal(size=(8, 2, 300, 28))]
    truth = (variances - 1 - np.log(variances)).sum() / 2
    assert np.mean(estimates) == pytest.approx(truth, rel=0.2)


def test_a_higher_closed_form_does_not_lower_the_interval(rng):
    x, y = rng.normal(size=(2, 500, 3))
    fit = divergence(x + 100, y)
    assert 2 < fit.interval[0] < 1000 < fit.estimate


def test_reverse_kl_is_kl_with_the_samples_swapped(rng):
    x, y = rng.normal(size=(2, 1000, 3))
    reverse = divergence(y, 3 * x, f="reverse_kl")
    assert reverse.estimate == pytest.approx(divergence(3 * x, y).estimate, rel=0.02)


@pytest.mark.parametrize("wild", [12, 1e3, 1e300])
def test_a_wild_row_in_x_does_not_reach_the_closed_forms(rng, wild):
    x, y = rng.normal(size=(2, 500, 3))
    spoilt = np.r_[x[1:] + 0.5, [[wild, 0, 0]]]
    assert divergence(spoilt, y).estimate == pytest.approx(
        divergence(x + 0.5, y).estimate, abs=0.06
    )


def test_a_column_that_others_determine_changes_little(rng):
    x, y = rng.normal(size=(2, 1000, 3)) * [[[3]], [[1]]]
    redundant = divergence(*(np.c_[z, z[:, 0] - z[:, 1]] for z in (x, y)))
    assert redundant.estimate == pytest.approx(divergence(x, y).estimate, rel=0.1)


def test_a_total_that_is_rounded_differently_is_no_difference(rng):
    x, y = (np.c_[z, z.sum(axis=1)] for z in rng.normal(size=(2, 1000, 8)))
    assert divergence(x.round(2), y.round(3)).estimate < 0.05
