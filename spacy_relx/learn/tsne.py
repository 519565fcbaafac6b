"""Lays pairs out in two dimensions, for a map of the clusters."""

import numpy as np

from .vectors import Vectors

MIN_POINTS = 6


def plane_coordinates(vectors: Vectors, seed: int) -> np.ndarray:
    """Return t-SNE coordinates in the unit square, (rows, 2). It is quadratic, so pass a sample."""
    from sklearn.manifold import TSNE

    if len(vectors) < MIN_POINTS:
        angles = np.linspace(0, 2 * np.pi, len(vectors), endpoint=False)
        return 0.5 + 0.3 * np.column_stack([np.cos(angles), np.sin(angles)])
    similarities = vectors.similarity(vectors)
    lengths = np.diag(similarities)
    distances = np.sqrt((lengths[:, None] + lengths - 2 * similarities).clip(0))
    perplexity = min(30, len(vectors) / 5)
    layout = TSNE(perplexity=perplexity, metric="precomputed", init="random", random_state=seed)
    points = layout.fit_transform(distances)
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
