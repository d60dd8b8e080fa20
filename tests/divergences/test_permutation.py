import numpy as np
import pytest
from scipy import stats

from varest import two_sample_test
from varest.divergences import permutation


@pytest.mark.parametrize("block_rows", [8000, 15])
def test_p_values_are_uniform_when_nothing_differs(rng, monkeypatch, block_rows):
    monkeypatch.setattr(permutation, "SELECTION_ROWS", block_rows)
    draws = rng.standard_t(3, (200, 50, 2))
    pvalues = np.array(
        [two_sample_test(z[:20], z[20:], permutations=39, rng=rng).pvalue for z in draws]
    )
    assert stats.kstest(pvalues - rng.random(200) / 40, "uniform").pvalue > 0.01


def test_ties_do_not_raise_false_alarms(rng):
    assert (
        np.mean(
            [
                two_sample_test(*flips, permutations=99).pvalue <= 0.05
                for flips in rng.random((200, 2, 15)) < 0.3
            ]
        )
        <= 0.05
    )
    assert two_sample_test(np.ones(20), np.ones(30)).pvalue == 1


def test_copied_rows_do_not_raise_false_alarms(rng):
    pvalues = [
        two_sample_test(rng.choice(x, 200), rng.choice(y, 200), permutations=99).pvalue
        for x, y in rng.normal(size=(40, 2, 200, 2))
    ]
    assert np.mean(pvalues) > 0.35


def test_it_finds_differences_of_several_kinds(rng):
    x, y = rng.normal(size=(2, 200, 8))
    for changed in (
        x + 0.3,
        x * np.r_[2, np.ones(7)],
        np.c_[x[:, :7], 0.8 * x[:, 0] + 0.6 * x[:, 7]],
    ):
        assert two_sample_test(changed, y).pvalue == 0.001
    assert (
        two_sample_test(rng.choice(list("aabc"), 400), rng.choice(list("abcc"), 400)).pvalue
        == 0.001
    )


def test_many_permutations_and_a_repeatable_answer(base):
    assert two_sample_test(*base, permutations=2499).pvalue == 1 / 2500
    assert two_sample_test(base[1][:150], base[1][150:]) == two_sample_test(
        base[1][:150], base[1][150:]
    )
