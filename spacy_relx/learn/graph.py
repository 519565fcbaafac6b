"""Builds the sparse neighbour graph, and spreads values over it."""

import numpy as np
import scipy
from scipy.sparse import csr_array


def neighbor_graph(neighbors: np.ndarray, similarities: np.ndarray, power: float = 3) -> csr_array:
    """Return the symmetric affinity matrix, (rows, rows), of each row's neighbours.

    neighbors, similarities: (rows, count). An edge weighs its similarity to the `power`.
    """
    size, count = neighbors.shape
    weights = np.maximum(similarities, 0).ravel() ** power
    starts = np.arange(size + 1, dtype=neighbors.dtype) * count
    graph = csr_array((weights, neighbors.flatten(), starts), (size, size))
    graph.sum_duplicates()
    graph = graph.maximum(graph.T)
    graph.eliminate_zeros()
    return graph


def mirrored_graph(neighbors: np.ndarray, similarities: np.ndarray) -> csr_array:
    """Return the normalised graph of rows that are pairs in both directions.

    neighbors, similarities: (pairs, count), of each pair's first row. The second row gets the same
        neighbours, each turned round.
    """
    both = np.stack([neighbors, neighbors ^ 1], axis=1).reshape(2 * len(neighbors), -1)
    return normalize(neighbor_graph(both, np.repeat(similarities, 2, axis=0)))


def normalize(graph: csr_array) -> csr_array:
    """Return D^-½ A D^-½, where D holds the degrees. A node with no edges keeps an empty row."""
    scale = 1 / np.sqrt(np.maximum(graph.sum(axis=1), 1e-12))
    weights = graph.data * scale[graph.indices]
    weights *= np.repeat(scale, np.diff(graph.indptr))
    return csr_array((weights, graph.indices, graph.indptr), graph.shape)


def spread(normalized: csr_array, seeds: np.ndarray, alpha: float) -> np.ndarray:
    """Spread labels (Zhou et al., 2004): return (1 - α)(I - αS)⁻¹ seeds, to within 0.1%.

    normalized: S, (nodes, nodes).
    seeds: (nodes, classes). Nodes that no seed reaches stay at zero.
    """
    values, pull = seeds, (1 - alpha) * seeds
    for _ in range(int(np.ceil(np.log(1e-3) / np.log(alpha))) if alpha else 0):
        values = normalized @ values
        values *= alpha
        values += pull
    return values


def clamp(graph: csr_array | np.ndarray, seeds: np.ndarray, is_seed: np.ndarray) -> np.ndarray:
    """Propagate labels with the seeds held fixed (Zhu and Ghahramani, 2002).

    The result, (nodes, classes), is the limit of Y ← TY, where T is the graph normalised by columns
    and then by rows. Nodes that no seed reaches stay at zero.
    """
    inverse = 1 / np.maximum(graph.sum(axis=0), 1e-12)
    # Scaled like this the system is symmetric, so conjugate gradients reach the limit quickly.
    root = np.sqrt(np.maximum(inverse * (graph @ inverse), 1e-24))
    free = ~is_seed * inverse / root

    def step(values: np.ndarray) -> np.ndarray:
        return values - free * (graph @ (free * values).astype(graph.dtype))

    system = scipy.sparse.linalg.LinearOperator(graph.shape, step, dtype=float)
    values = seeds * is_seed[:, None]
    pulls = free[:, None] * (graph @ (inverse[:, None] * values).astype(graph.dtype))
    solved = [scipy.sparse.linalg.cg(system, pull.astype(float), rtol=1e-5)[0] for pull in pulls.T]
    return values + (np.column_stack(solved) / root[:, None]).clip(0)
