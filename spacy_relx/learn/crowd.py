"""Unlabeled pairs that are too many to hold as vectors, as further nodes of the graph.

Each is described once. What stays in memory is a guess at its outcome and a code in the index; its
sketch waits on disk until all are in the index, and it can look for its neighbours.
"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..util.progress import track
from .graph import mirrored_graph
from .label_powerset import LabelPowerset
from .neighbors import TRAINING_ROWS, Index, Sketch
from .projections import Projection
from .ridge import LandmarkModel
from .vectors import Vectors


@dataclass(frozen=True)
class Guesser:
    """Turns vectors into their sketches, and into their pairs' closeness to each outcome."""

    views: list[Projection]
    sketch: Sketch
    regression: LandmarkModel
    outcomes: LabelPowerset

    def __call__(self, vectors: Vectors) -> tuple[np.ndarray, np.ndarray]:
        for view in self.views:
            vectors = view.extend(vectors)
        outputs, _ = self.regression.predict(vectors)
        return self.sketch(vectors).astype(np.float16), self.outcomes.decision_function(outputs)


@dataclass(frozen=True)
class Crowd:
    """describe: gives, block by block, what a guesser makes of the pairs, and their log prior."""

    size: int
    describe: Callable[[Guesser], Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]]

    def join(
        self, core: Vectors, guesser: Guesser, n_neighbors: int, sharpness: float
    ) -> tuple[csr_array, np.ndarray]:
        """The graph of the core's pairs followed by these, and the logits of these."""
        own = guesser.sketch(core)
        index = Index(own[:: len(own) // (3 * TRAINING_ROWS) + 1], len(own) + 2 * self.size)
        index.add(own)
        with tempfile.TemporaryFile() as file:
            np.save(file, own[0::2].astype(np.float16))
            logits = []
            for sketches, closeness, log_prior in self.describe(guesser):
                index.add(sketches.astype(np.float32))
                np.save(file, sketches[0::2])
                logits.append((sharpness * closeness + log_prior).astype(np.float32))
            file.seek(0)
            neighbors = np.empty((len(own) // 2 + self.size, n_neighbors + 1), np.int32)
            similarities, start = np.empty(neighbors.shape, np.float32), 0
            for _ in track(range(1 + len(logits)), "Finding neighbours", "blocks"):
                block = slice(start, start := start + len(queries := np.load(file)))
                found = index.search(queries.astype(np.float32), n_neighbors + 1)
                neighbors[block], similarities[block] = found
        similarities[neighbors == 2 * np.arange(len(neighbors))[:, None]] = 0
        return mirrored_graph(neighbors, similarities.clip(max=1)), np.concatenate(logits)
