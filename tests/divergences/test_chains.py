"""Columns that follow each other in a chain, along curves or from level to level."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import rel_entr, softmax

from varest import divergence
from varest.divergences.auto.categories import _dependence
from varest.divergences.auto.structure.chains import find_chain
from varest.divergences.auto.structure.relations import find_residuals


def cascade(noise):
    """One-to-one, so it changes no divergence. Each column follows the two before it."""
    z = noise.copy()
    for k in range(2, z.shape[1]):
        z[:, k] = 1.5 * np.tanh(z[:, k - 1]) + np.cos(1.3 * z[:, k - 2]) + 0.6 * noise[:, k]
    return z


def chain_of(table):
    z = stats.zscore(table).T.astype(np.float32)
    return z, find_chain(z, np.repeat(np.arange(len(z))[:, None], 2, axis=1))


def test_the_chain_has_the_true_parents_and_innovations(rng):
    noise = rng.normal(size=(1500, 8))
    z, chain = chain_of(cascade(noise))
    assert {link.target: link.lines for link in chain} == {k: [k - 2, k - 1] for k in range(2, 8)}
    assert min(np.corrcoef(link(z), noise[:, link.target])[0, 1] for link in chain) > 0.97


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 7), st.integers(30, 300))
def test_no_column_is_its_own_ancestor(seed, columns, rows):
    rng = np.random.default_rng(seed)
    _, chain = chain_of(np.sin(rng.normal(size=(rows, 2)) @ rng.normal(size=(2, columns))))
    graph = np.zeros((columns, columns))
    for link in chain:
        graph[link.target, link.lines] = 1
    assert not np.linalg.matrix_power(graph, columns).any()


def test_shifted_innovations_against_theory_in_any_order(rng):
    shift = np.resize([0.35, -0.35], 12)
    draws = [(cascade(x + shift), cascade(y)) for x, y in rng.normal(size=(4, 2, 1500, 12))]
    fits = [divergence(x, y) for x, y in draws]
    assert np.mean([fit.estimate for fit in fits]) == pytest.approx(shift @ shift / 2, rel=0.1)
    assert all(fit.terms[0] == "shift of innovations: all columns" for fit in fits)
    order = rng.permutation(12)
    reordered = divergence(*(z[:, order] for z in draws[0]))
    assert reordered.estimate == pytest.approx(fits[0].estimate, abs=0.005)


def test_a_residual_leaves_out_a_product_of_two_columns(rng):
    noise, rows = rng.normal(size=(1000, 4)), [0, 1, 2, 3]
    last = noise[:, 0] + noise[:, 1] * noise[:, 2] + 0.3 * noise[:, 3]
    z = stats.zscore(np.c_[noise[:, :3], last]).T.astype(np.float32)
    best = find_residuals(z, rows, rows, np.arange(4))[0]
    assert np.corrcoef(best(z), noise[:, 3])[0, 1] > 0.99


def test_a_lost_interaction_against_theory(rng):
    draws = rng.normal(size=(6, 2, 1000, 6))
    draws[..., -1] += draws[..., :3].sum(axis=-1) / 2
    draws[:, 1, :, -1] += draws[:, 1, :, 0] * draws[:, 1, :, 4]
    assert np.mean([divergence(x, y).estimate for x, y in draws]) == pytest.approx(0.5, rel=0.15)


def test_less_noise_around_a_pure_product_against_theory(rng):
    x, y = rng.normal(size=(2, 1000, 4))
    for z, noise in ((x, 0.05), (y, 0.15)):
        z[:, 2] = z[:, 0] * z[:, 1] + noise * z[:, 2]
    assert divergence(x, y).estimate == pytest.approx(np.log(3) + 1 / 18 - 1 / 2, rel=0.25)


def test_dependence_is_pearsons(rng):
    first = rng.integers(1, 4, 500)
    second = first + rng.integers(0, 3, 500)
    test = stats.chi2_contingency(stats.contingency.crosstab(first, second).count)
    expected = (test.statistic - test.dof) / (2 * test.dof) ** 0.5
    assert _dependence(first, second) == pytest.approx(expected)


def test_changed_transitions_against_theory(rng):
    steps, levels, rows = 7, 5, 1500
    before, change = rng.normal(0, 0.8, (2, steps, levels, levels))
    p, q = softmax(before + 0.6 * change, axis=2), softmax(before, axis=2)

    def paths(transitions):
        states = [rng.integers(levels, size=rows)]
        for chances in transitions:
            states.append(rng.multinomial(1, chances[states[-1]]).argmax(axis=1))
        return pd.DataFrame(np.transpose(states)).astype("category")

    truth, shares = 0, np.full(levels, 1 / levels)
    for step in range(steps):
        truth, shares = truth + shares @ rel_entr(p[step], q[step]).sum(axis=1), shares @ p[step]
    fit = divergence(paths(p), paths(q))
    assert fit.estimate == pytest.approx(truth, rel=0.2)
    assert "linked cells: all columns" in fit.terms
