"""What a random sample says of the share of right ones in all."""

from bisect import bisect_left

from scipy.stats import hypergeom

CONFIDENCE = 0.95


def exact_interval(n_right: int, n_checked: int, population: int) -> tuple[float, float]:
    """Clopper and Pearson's (1934), for drawing without replacement.

    It holds the true share at least 95% of the time, and shrinks to it as all are checked.
    """
    if not n_checked:
        return 0.0, 1.0
    tail, totals = (1 - CONFIDENCE) / 2, range(n_right, population - (n_checked - n_right) + 1)
    low = bisect_left(
        totals,
        True,
        key=lambda total: hypergeom.sf(n_right - 1, population, total, n_checked) > tail,
    )
    high = bisect_left(
        totals, True, key=lambda total: hypergeom.cdf(n_right, population, total, n_checked) <= tail
    )
    return totals[low] / population, totals[high - 1] / population
