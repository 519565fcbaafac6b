"""Logistic regression with an offset: it learns only how far the labels depart from a prior."""

import numpy as np
import scipy
from scipy.sparse import csr_array


def fit_weights(
    features: csr_array, offsets: np.ndarray, is_right: np.ndarray, penalty: float
) -> np.ndarray:
    """Return the most probable weights, where the log-odds are `offsets + features @ weights`.

    features: (instances, features).
    penalty: the precision of a Gaussian prior on the weights.
    """

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = offsets + features @ weights
        value = (
            np.logaddexp(0, logits) - is_right * logits
        ).sum() + penalty * weights @ weights / 2
        return value, features.T @ (scipy.special.expit(logits) - is_right) + penalty * weights

    # SciPy imports these parts when they are first used, which predicting never does.
    return scipy.optimize.minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
