"""Fits a kernel ridge regression whose size does not grow with the data.

The kernel is approximated through landmarks (Williams and Seeger, 2001). Landmarks know nothing
of the rare words that they do not contain, so a linear term over the sparse columns is fitted
beside them, which recovers nearly all that the exact kernel gives.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from .vectors import BLOCK_ROWS, Vectors

KERNEL_OFFSET = 0.25
SPARSE_STEPS = 5


def kernel(similarities: np.ndarray) -> np.ndarray:
    """Apply a quadratic kernel, so that features count in pairs: these types with this verb."""
    values = similarities + KERNEL_OFFSET
    values *= values
    values /= (1 + KERNEL_OFFSET) ** 2
    return values


@dataclass(frozen=True)
class LandmarkModel:
    """A fitted regression: f(x) = kernel(x, landmarks) @ dual + x.sparse @ linear.

    dual: (landmarks, targets).
    linear: (sparse columns, targets).
    """

    landmarks: Vectors
    dual: np.ndarray
    linear: np.ndarray

    def predict(
        self, vectors: Vectors, near: np.ndarray | bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the outputs, (rows, targets), and each row's similarity to its nearest landmark.

        near: a mask of the landmarks that count for the second.
        """
        outputs, nearness = [np.empty((0, self.dual.shape[1]), np.float32)], [np.empty(0)]
        for block in vectors.blocks():
            similarities = block.similarity(self.landmarks)
            nearness.append((similarities * near).max(axis=1, initial=0))  # `where` is far slower
            outputs.append(kernel(similarities) @ self.dual + block.sparse @ self.linear)
        return np.concatenate(outputs), np.concatenate(nearness)


class LandmarkBasis:
    """A set of rows as Nyström features, on which many regressions can be solved cheaply.

    features: (rows, landmarks), whose dot products approximate the kernel.
    """

    def __init__(self, vectors: Vectors, landmarks: np.ndarray) -> None:
        self.landmarks = vectors[landmarks]
        self.sparse = vectors.sparse
        gram = kernel(self.landmarks.similarity(self.landmarks))
        gram[np.diag_indices_from(gram)] += 2e-3  # landmarks may be as good as equal
        self._root = scipy.linalg.cholesky(gram, lower=True, overwrite_a=True)
        self.features = np.empty((len(vectors), len(landmarks)), np.float32)
        for start in range(0, len(vectors), BLOCK_ROWS):
            block = kernel(vectors[start : start + BLOCK_ROWS].similarity(self.landmarks))
            self.features[start : start + BLOCK_ROWS] = scipy.linalg.solve_triangular(
                self._root, block.T, lower=True, overwrite_b=True, check_finite=False
            ).T

    def outputs(self, coefficients: np.ndarray) -> np.ndarray:
        """Return the fitted values of every row, (rows, targets)."""
        split = len(self.landmarks)
        return self.features @ coefficients[:split] + self.sparse @ coefficients[split:]

    def model(self, coefficients: np.ndarray) -> LandmarkModel:
        """Return the regression in a form that takes new rows."""
        split = len(self.landmarks)
        dual = scipy.linalg.solve_triangular(
            self._root, coefficients[:split], lower=True, trans="T"
        )
        return LandmarkModel(self.landmarks, dual, coefficients[split:])


class Ridge:
    """A weighted ridge regression on a basis, which is factored once for any targets."""

    def __init__(self, basis: LandmarkBasis, weights: np.ndarray, penalty: float) -> None:
        self._rows = np.flatnonzero(weights)
        self._weights = weights[self._rows, None].astype(np.float32)
        # The linear term makes up for rows that are not landmarks, so it fades as they become few.
        beyond = max(1 - len(basis.landmarks) / max(len(self._rows), 1), 0)
        self._sparse_penalty = penalty / beyond if beyond else None
        # Copying pays for a few rows. Most rows are used in place, to save memory.
        if 3 * len(self._rows) > len(weights):
            self._rows, self._weights = np.arange(len(weights)), weights[:, None].astype(np.float32)
            self._features, self._sparse = basis.features, basis.sparse
        else:
            self._features, self._sparse = basis.features[self._rows], basis.sparse[self._rows]
        gram = penalty * np.eye(len(basis.landmarks), dtype=np.float32)
        for start in range(0, len(self._rows), 4 * BLOCK_ROWS):
            block = slice(start, start + 4 * BLOCK_ROWS)
            used = self._weights[block, 0] > 0
            scaled = self._features[block][used] * np.sqrt(self._weights[block][used])
            gram += scaled.T @ scaled
        self._factor = scipy.linalg.cho_factor(gram, overwrite_a=True, check_finite=False)

    def solve(self, targets: np.ndarray, steps: int = SPARSE_STEPS) -> np.ndarray:
        """Return the coefficients, (landmarks + sparse columns, targets), for (rows, targets).

        The landmark part is eliminated exactly, and conjugate gradients solve for the rest.
        """
        targets, sparse = targets[self._rows].astype(np.float32), self._sparse
        linear = np.zeros((sparse.shape[1], targets.shape[1]), np.float32)
        if self._sparse_penalty is None:
            return np.vstack([self._landmark_part(targets), linear])
        diagonal = (sparse * sparse).T @ self._weights + self._sparse_penalty
        residual = sparse.T @ self._unexplained(targets)
        direction = residual / diagonal
        size = (residual * direction).sum(axis=0)
        for _ in range(steps):
            moved = sparse.T @ self._unexplained(sparse @ direction)
            moved += self._sparse_penalty * direction
            length = size / np.maximum((direction * moved).sum(axis=0), 1e-20)
            linear += length * direction
            residual -= length * moved
            previous, size = size, (residual**2 / diagonal).sum(axis=0)
            direction = residual / diagonal + size / np.maximum(previous, 1e-20) * direction
        return np.vstack([self._landmark_part(targets - sparse @ linear), linear])

    def _landmark_part(self, targets: np.ndarray) -> np.ndarray:
        moments = ((self._weights * targets).T @ self._features).T
        return scipy.linalg.cho_solve(self._factor, moments, check_finite=False)

    def _unexplained(self, targets: np.ndarray) -> np.ndarray:
        return self._weights * (targets - self._features @ self._landmark_part(targets))
