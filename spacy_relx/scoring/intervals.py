"""Bounds the share of right items in a population by a random sample of it."""

from bisect import bisect_left

from scipy.stats import hypergeom

CONFIDENCE = 0.95


def exact_interval(n_right: int, n_checked: int, population: int) -> tuple[float, float]:
    """Return the exact 95% confidence interval for the share of right items in a population.

    This is the interval of Clopper and Pearson (1934), for sampling without replacement. It holds
    the true share at least 95% of the time, and shrinks to it as all items are checked.
    """
    if not n_checked:
        return 0.0, 1.0
    tail = (1 - CONFIDENCE) / 2
    # The numbers of right items in the whole population that the sample leaves possible.
    totals = range(n_right, population - (n_checked - n_right) + 1)

    def is_high_enough(total: int) -> bool:
        return hypergeom.sf(n_right - 1, population, total, n_checked) > tail

    def is_too_high(total: int) -> bool:
        return hypergeom.cdf(n_right, population, total, n_checked) <= tail

    low = totals[bisect_left(totals, True, key=is_high_enough)]
    high = totals[bisect_left(totals, True, key=is_too_high) - 1]
    return low / population, high / population
