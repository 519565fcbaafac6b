"""Array idioms without the fixed costs of `np.r_` and `np.isin`, which add up on one sentence."""

import numpy as np


def running_totals(counts: np.ndarray) -> np.ndarray:
    """Return the sum of the first i counts, for i from 0 to n. The result has shape (n + 1,)."""
    totals = np.zeros(len(counts) + 1, np.int64)
    counts.cumsum(out=totals[1:])
    return totals


def is_among(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Return for each value whether a sorted array has it."""
    if not len(ordered):
        return np.zeros(values.shape, bool)
    return ordered.take(ordered.searchsorted(values), mode="clip") == values


def log_softmax(scores: np.ndarray) -> np.ndarray:
    """Return the log-softmax of each row, without the slow import of `scipy.special`."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def starts_of_runs(values: np.ndarray) -> np.ndarray:
    """Return for each value whether it differs from the one before it."""
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return is_first
