import numpy as np
import pytest
from scipy import stats

from evaluation.scoring.paired import difference, holm, mcnemar, sign_flip_test


@pytest.mark.parametrize(("lost", "gained"), [(8, 0), (0, 6), (3, 9), (40, 61), (1, 2), (5, 5)])
def test_mcnemar_equals_the_exact_binomial_test(lost, gained):
    assert mcnemar(lost, gained) == pytest.approx(stats.binomtest(lost, lost + gained).pvalue)


def test_hit_rates_get_the_exact_p_value():
    result = difference([1] * 91 + [0] * 7, [0] * 9 + [1] * 83 + [0] * 6)
    assert result.p_value == pytest.approx(stats.binomtest(1, 10).pvalue)
    assert result.interval[0] < result.change == pytest.approx(-8 / 98)
    assert result.change < result.interval[1] < 0


def test_identical_runs_do_not_differ_but_keep_an_interval():
    result = difference([1, 0.5, 0] * 7, [1, 0.5, 0] * 7)
    assert (result.p_value, result.change) == (1.0, 0)
    assert result.interval[0] < 0 < result.interval[1]


@pytest.mark.parametrize("seed", range(5))
def test_sign_flips_agree_with_full_enumeration(seed):
    ranks = np.random.default_rng(seed).integers(1, 6, size=(2, 11))
    changes = 1 / ranks[0] - 1 / ranks[1]
    exact = stats.permutation_test((changes,), np.sum, permutation_type="samples").pvalue
    assert sign_flip_test(list(changes)) == pytest.approx(exact, abs=0.015)


def test_sign_flips_agree_with_the_normal_limit_on_many_questions():
    changes = [0.5] * 530 + [-0.5] * 470 + [1] * 100 + [-1] * 90
    limit = 2 * stats.norm.sf(sum(changes) / np.linalg.norm(changes))
    assert sign_flip_test(changes) == pytest.approx(limit, abs=0.01)


def test_the_p_value_depends_on_neither_order_nor_direction():
    changes = [0.5, -0.25, 1, 0.5, -1 / 3, 0.75, 0, 0.1] * 3
    assert sign_flip_test(changes) == sign_flip_test([-change for change in reversed(changes)])


def test_holm_steps_down_and_keeps_the_order_given():
    assert holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([]) == []
