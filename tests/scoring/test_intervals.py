import numpy as np
import pytest
from scipy.stats import beta, hypergeom

from spacy_relx.scoring.intervals import exact_interval


@pytest.mark.parametrize(("n_right", "n"), [(0, 10), (1, 10), (45, 50), (50, 100), (30, 30)])
def test_in_a_large_population_it_is_clopper_and_pearsons(n_right, n):
    low = beta.ppf(0.025, n_right, n - n_right + 1) if n_right else 0
    high = beta.ppf(0.975, n_right + 1, n - n_right) if n_right < n else 1
    assert exact_interval(n_right, n, 100_000) == pytest.approx((low, high), abs=2e-4)


@pytest.mark.parametrize(("n", "population"), [(1, 5), (10, 12), (20, 60), (40, 300)])
def test_it_holds_any_true_share_at_least_95_times_in_100(n, population):
    counts = np.arange(n + 1)
    low, high = np.array([exact_interval(int(count), n, population) for count in counts]).T
    for total in range(population + 1):
        holds = (low <= total / population) & (total / population <= high)
        assert hypergeom.pmf(counts, population, total, n)[holds].sum() >= 0.95 - 1e-9


def test_with_none_or_all_checked():
    assert exact_interval(0, 0, 0) == exact_interval(0, 0, 50) == (0, 1)
    assert exact_interval(7, 10, 10) == (0.7, 0.7)
