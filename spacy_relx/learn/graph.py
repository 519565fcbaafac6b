"""The sparse neighbour graph, and spreading values over it."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, cg

from ..progress import track
from .vectors import Vectors

# Similarities held at once while searching: 16 MB, however large the corpus.
BLOCK_CELLS = 4_000_000


def nearest(vectors: Vectors, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of `rows`, its `count` nearest other rows and their similarities, in any order."""
    count = min(count, len(vectors) - 1)
    neighbors = np.empty((len(rows), count), np.int64)
    similarities = np.empty((len(rows), count), np.float32)
    by_column = replace(vectors, sparse=vectors.sparse.tocsc())  # its transpose costs nothing
    step = max(BLOCK_CELLS // len(vectors), 128)
    for start in track(range(0, len(rows) if count else 0, step), "Finding neighbours", "blocks"):
        block = slice(start, start + step)
        products = vectors[rows[block]].similarity(by_column)
        products[np.arange(len(products)), rows[block]] = -np.inf
        neighbors[block] = np.argpartition(products, -count, axis=1)[:, -count:]
        similarities[block] = np.take_along_axis(products, neighbors[block], axis=1)
    return neighbors, similarities


def neighbor_graph(neighbors: np.ndarray, similarities: np.ndarray, power: float = 3) -> csr_array:
    """The symmetric affinity matrix of each row's neighbours."""
    size, count = neighbors.shape
    weights = np.maximum(similarities, 0).ravel() ** power
    graph = csr_array(
        (weights, (np.repeat(np.arange(size), count), neighbors.ravel())), (size, size)
    )
    graph = graph.maximum(graph.T)
    graph.eliminate_zeros()
    return graph


def normalize(graph: csr_array) -> csr_array:
    """D^-½ A D^-½. A node with no edges keeps an empty row."""
    scale = diags_array(1 / np.sqrt(np.maximum(graph.sum(axis=1), 1e-12)))
    return csr_array(scale @ graph @ scale)


def spread(normalized: csr_array, seeds: np.ndarray, alpha: float) -> np.ndarray:
    """Label spreading (Zhou et al., 2004): (1 - α)(I - αS)⁻¹ seeds, to within 0.1%.

    Nodes that no seed reaches stay at zero.
    """
    values = seeds
    for _ in range(int(np.ceil(np.log(1e-3) / np.log(alpha))) if alpha else 0):
        values = alpha * (normalized @ values) + (1 - alpha) * seeds
    return values


def clamp(graph: csr_array | np.ndarray, seeds: np.ndarray, is_seed: np.ndarray) -> np.ndarray:
    """Label propagation (Zhu and Ghahramani, 2002): the limit of Y ← TY with the seeds held fixed.

    T is the graph normalised by columns, then by rows. Nodes that no seed reaches stay at zero.
    """
    inverse = 1 / np.maximum(graph.sum(axis=0), 1e-12)
    # Scaled like this the system is symmetric, so conjugate gradients reach the limit quickly.
    root = np.sqrt(np.maximum(inverse * (graph @ inverse), 1e-24))
    free = ~is_seed * inverse / root

    def step(values: np.ndarray) -> np.ndarray:
        return values - free * (graph @ (free * values).astype(graph.dtype))

    system = LinearOperator(graph.shape, step, dtype=float)
    values = seeds * is_seed[:, None]
    pulls = free[:, None] * (graph @ (inverse[:, None] * values).astype(graph.dtype))
    solved = [cg(system, pull.astype(float), rtol=1e-5)[0] for pull in pulls.T]
    return values + (np.column_stack(solved) / root[:, None]).clip(0)
