"""Bounds the share of right items in a population by a random sample of it."""

import math
from bisect import bisect_left

import numpy as np
from scipy.stats import beta, hypergeom, norm, t

CONFIDENCE = 0.95
#: Nobody checks more items than this.
MAX_SAMPLE = 1000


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


def sample_size(share: float, target: float, population: int, at_least: int = 1) -> int | None:
    """Return the size at which a sample with this share of right items confirms a target share.

    That is where `exact_interval` begins at the target or above. None means that no size does.
    """
    sizes = np.arange(max(at_least, 1), min(population, MAX_SAMPLE) + 1)
    too_few = math.ceil(target * population - 1e-9) - 1
    chances = hypergeom.sf(np.floor(share * sizes + 1e-9) - 1, population, too_few, sizes)
    return next(iter(sizes[chances <= (1 - CONFIDENCE) / 2].tolist()), None)


def cluster_interval(
    n_right: np.ndarray, n_items: np.ndarray, population: int
) -> tuple[float, float]:
    """Return the 95% confidence interval for a share, from a random sample of clusters of items.

    Items of one cluster, such as the facts of a passage, tend to be alike, and so count as fewer
    independent ones. This is the interval of Korn and Graubard (1998).

    n_right, n_items: (clusters,), the counts in each cluster of the sample.
    population: the number of clusters that the sample was drawn from, without replacement.
    """
    total, n_clusters, n_filled = int(n_items.sum()), len(n_items), np.count_nonzero(n_items)
    if total and n_clusters == population:
        return (float(n_right.sum() / total),) * 2
    if n_filled < 2:
        return 0.0, 1.0
    share, tail = float(n_right.sum() / total), (1 - CONFIDENCE) / 2
    variance = ((n_right - share * n_items) ** 2).sum() / total**2 * n_clusters / (n_clusters - 1)
    size = min(share * (1 - share) / variance, total) if variance else n_filled
    size *= (norm.ppf(tail) / t.ppf(tail, n_filled - 1)) ** 2 / (1 - n_clusters / population)
    right, wrong = share * size, (1 - share) * size
    low = beta.ppf(tail, right, wrong + 1) if right else 0
    return float(low), float(beta.isf(tail, right + 1, wrong) if wrong else 1)
