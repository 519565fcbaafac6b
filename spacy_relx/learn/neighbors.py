"""Finds each row's nearest neighbours: exactly for few rows, and through an index for many.

The index holds short sketches of the vectors, in cells and quantised (Jégou et al., 2011).
"""

import sys
import weakref
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from subprocess import PIPE, Popen
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..errors import WorkerError
from ..util.progress import track
from . import index_process
from .graph import mirrored_graph
from .vectors import BLOCK_ROWS, Vectors

# Similarities held at once while searching: 16 MB, however large the corpus.
BLOCK_CELLS = 4_000_000
# Exact search takes about three seconds for so many similarities.
MAX_EXACT_CELLS = 200_000_000
SKETCH_WIDTH = 256
TRAINING_ROWS = 20_000
# The index proposes this many rows beyond those wanted, and the vectors themselves decide.
EXTRA_CANDIDATES = 30


def pair_graph(vectors: Vectors, n_neighbors: int) -> csr_array:
    """Return the normalised graph of vectors that have two rows a pair, one each way round."""
    return mirrored_graph(*nearest(vectors, np.arange(0, len(vectors), 2), n_neighbors))


def nearest(vectors: Vectors, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `count` nearest other rows to each of `rows`, and their similarities.

    Both arrays are (rows, count), in no particular order.
    """
    count = min(count, len(vectors) - 1)
    neighbors = np.empty((len(rows), count), np.int32)
    similarities = np.empty((len(rows), count), np.float32)
    is_exact = vectors.kernels or len(vectors) * len(rows) <= MAX_EXACT_CELLS
    blocks = _all_rows(vectors, rows) if is_exact else _likely_rows(vectors, rows, count)
    for block, candidates, products in track(
        blocks if count else (), "Finding neighbours", "blocks"
    ):
        products[candidates == rows[block, None]] = -np.inf
        best = np.argpartition(products, -count, axis=1)[:, -count:]
        neighbors[block] = np.take_along_axis(candidates, best, axis=1)
        similarities[block] = np.take_along_axis(products, best, axis=1)
    return neighbors, similarities


@dataclass(frozen=True)
class Sketch:
    """A linear map that roughly keeps dot products.

    axes: the principal ones of the dense columns. hashing: adds each sparse column, with a random
    sign, to one of the remaining dimensions (Weinberger et al., 2009).
    """

    axes: np.ndarray
    hashing: csr_array

    @classmethod
    def fit(cls, vectors: Vectors) -> "Sketch":
        random, n_sparse = np.random.default_rng(0), vectors.sparse.shape[1]
        some = vectors.dense[:: len(vectors) // TRAINING_ROWS + 1]
        width = min(some.shape[1], SKETCH_WIDTH // 2 if n_sparse else SKETCH_WIDTH)
        axes = np.linalg.eigh(some.T @ some)[1][:, ::-1][:, :width]
        # Spread over all dimensions, which are each quantised alike.
        turn = np.linalg.qr(random.standard_normal((width, width)))[0]
        signs = random.choice(np.array([-1, 1], np.float32), n_sparse)
        places = np.arange(n_sparse), random.integers(max(SKETCH_WIDTH - width, 1), size=n_sparse)
        hashing = csr_array((signs, places), (n_sparse, SKETCH_WIDTH - width))
        return cls((axes @ turn).astype(np.float32), hashing)

    def __call__(self, vectors: Vectors) -> np.ndarray:
        parts = vectors.dense @ self.axes, (vectors.sparse @ self.hashing).toarray()
        return np.hstack(parts, dtype=np.float32)


class Index:
    """An approximate index of about 70 bytes a row, in a process that ends when this is dropped.

    sample: sketches like those that will be added.
    """

    def __init__(self, sample: np.ndarray, n_rows: int) -> None:
        # -P keeps the script's folder off the import path, where our modules could hide others.
        command = [sys.executable, "-P", index_process.__file__]
        self._process: Any = Popen(command, stdin=PIPE, stdout=PIPE)
        weakref.finalize(self, _end, self._process)
        self._ask(sample=sample, n_cells=max(min(int(np.sqrt(n_rows)), len(sample) // 40), 1))

    def add(self, sketches: np.ndarray) -> None:
        self._ask(sketches=sketches)

    def search(self, sketches: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the nearest rows and their rough similarities, both (sketches, count).

        The nearest comes first. A missing one is row 0, at -inf.
        """
        found = self._ask(sketches=sketches, count=count)
        return found["rows"].clip(0), np.where(found["rows"] < 0, -np.inf, found["similarities"])

    def _ask(self, **arrays: Any) -> dict[str, np.ndarray]:
        try:
            index_process.send(self._process.stdin, **arrays)
            return index_process.receive(self._process.stdout)
        except (EOFError, OSError):
            raise WorkerError(
                f"The process that finds neighbours ended with status {self._process.wait()}. If "
                "it ran out of memory, try less unlabeled text."
            ) from None


def _end(process: Popen[bytes]) -> None:
    with suppress(OSError), process:  # leaving the block closes the pipes, and waits
        process.kill()


#: A slice of the query rows, their candidate neighbours, and their similarities to those.
Block = tuple[slice, np.ndarray, np.ndarray]


def _all_rows(vectors: Vectors, rows: np.ndarray) -> Iterator[Block]:
    by_column = replace(vectors, sparse=vectors.sparse.tocsc())  # its transpose costs nothing
    step = max(BLOCK_CELLS // len(vectors), 128)
    for start in range(0, len(rows), step):
        products = vectors[rows[(block := slice(start, start + step))]].similarity(by_column)
        yield block, np.broadcast_to(np.arange(len(vectors)), products.shape), products


def _likely_rows(vectors: Vectors, rows: np.ndarray, count: int) -> Iterator[Block]:
    sketch = Sketch.fit(vectors)
    index = Index(sketch(vectors[:: len(vectors) // TRAINING_ROWS + 1]), len(vectors))
    for some in vectors.blocks(16 * BLOCK_ROWS):
        index.add(sketch(some))
    for start in range(0, len(rows), 4 * BLOCK_ROWS):
        queries = vectors[rows[(block := slice(start, start + 4 * BLOCK_ROWS))]]
        candidates, rough = index.search(sketch(queries), count + EXTRA_CANDIDATES)
        products = np.column_stack([queries.rowwise(vectors[each]) for each in candidates.T])
        yield block, candidates, np.where(np.isinf(rough), rough, products)
