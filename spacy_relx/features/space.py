"""The vector space that one learner was fitted in.

By default each group is normalised on its own and scaled by the root of its weight, so that the dot
product of two pairs is the weighted mean of their groups' cosines.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from spacy.tokens import Doc

from ..config.settings.featurizer import Weighting
from ..doc.candidates import Pairs
from ..doc.token_vectors import has_token_vectors
from ..errors import ConfigError
from ..learn.feature_selection import select_features
from ..learn.kernels import Kernel, KernelRows
from ..learn.vectors import Vectors
from ..util.progress import track
from .batch import PairBatch
from .extractor import Block, Extractor
from .registry import FeatureGroup, Role, get_group
from .terms import distinct_terms
from .token_table import TokenTable

BATCH_PAIRS = 4096
MAX_TERMS = 100_000
# Terms on more than this share of the pairs are quicker to multiply as dense columns.
DENSE_SHARE = 0.03
MAX_DENSE_TERMS = 256
# The mean of a few pairs says more about them than about the language, so it is shrunk to zero.
MEAN_SHRINKAGE = 4
SPREAD_SHRINKAGE = 0.1
SELECTION_SAMPLE = 1000


@dataclass(frozen=True)
class Projection:
    """Centres a dense group and keeps its principal directions."""

    mean: np.ndarray
    scale: np.ndarray
    axes: np.ndarray

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        centered = (rows - self.mean) * self.scale
        # Rows are scaled to unit length after the projection, where they are far shorter.
        factors = rows.any(axis=1) / np.maximum(np.sqrt(np.vecdot(centered, centered)), 1e-9)
        return centered @ self.axes * factors[:, None]


@dataclass(frozen=True)
class FeatureSpace:
    """Turns the features of pairs into vectors, with the terms and weights of the training pairs.

    Columns are the dense groups' dimensions, the terms from the commonest, then the kernels.

    keys: the terms' hashes, sorted. `ranks`, `idf` and `owners` (the group's position in
        `weights`) are in the same order.
    unseen_idf: that of any other term. It is 0 once some terms are left out on purpose.
    """

    weights: dict[str, float]
    weighting: Weighting
    fingerprint: str
    projections: dict[str, Projection]
    keys: np.ndarray
    ranks: np.ndarray
    idf: np.ndarray
    owners: np.ndarray
    unseen_idf: float
    n_dense_terms: int

    @classmethod
    def fit(
        cls, extractor: Extractor, weights: Mapping[str, float], weighting: Weighting, pairs: Pairs
    ) -> "FeatureSpace":
        """Count the terms of the pairs, and find the principal directions of each dense group."""
        moments: dict[str, _Moments] = {}
        found = [np.empty((3, 0), np.uint64)]
        owner_of = {group.name: number for number, group in enumerate(extractor.groups)}
        counted = replace(extractor, groups=[g for g in extractor.groups if not g.kernel])
        for batch in in_batches(pairs, "Collecting features"):
            for name, block in (blocks := counted(batch)).items():
                if isinstance(block, np.ndarray):
                    moments.setdefault(name, _Moments(block.shape[1])).add(block)
            _, keys, groups = distinct_terms(list(blocks), list(blocks.values()))
            keys, first, counts = np.unique(keys, return_index=True, return_counts=True)
            owners = np.array([owner_of[name] for name in blocks])[groups[first]]
            found.append(np.array([keys, counts, owners], np.uint64))
        if weighting.similarity == "jensen_shannon" and (moments or counted != extractor):
            others = [name for name in owner_of if name in moments or get_group(name).kernel]
            raise ConfigError(f"Jensen-Shannon compares sets of features. Turn off {others}.")
        all_keys, all_counts, all_owners = np.hstack(found)
        keys, first, index = np.unique(all_keys, return_index=True, return_inverse=True)
        counts = np.bincount(index, all_counts.astype(float))
        ranks = np.argsort(np.argsort(-counts, kind="stable"))
        kept = (ranks < MAX_TERMS) & (counts >= weighting.min_count)
        idf = (1 + np.log((1 + len(pairs)) / (1 + np.r_[counts, 0]))) ** weighting.idf_power
        n_common = np.sum(counts[kept] > DENSE_SHARE * len(pairs))
        total = sum(weights[group.name] for group in extractor.groups)
        doc = pairs.spans(0)[0].doc
        space = cls(
            weights={group.name: weights[group.name] / total for group in extractor.groups},
            weighting=weighting,
            fingerprint=next(extractor.fingerprints(doc)),
            projections={
                name: each.projection(get_group(name), doc) for name, each in moments.items()
            },
            keys=keys[kept],
            ranks=ranks[kept].astype(np.int32),
            idf=idf[:-1][kept].astype(np.float32),
            owners=all_owners[first][kept].astype(np.int16),
            unseen_idf=float(idf[-1]) if weighting.min_count == 1 else 0.0,
            n_dense_terms=min(int(n_common), MAX_DENSE_TERMS),
        )
        return space._selected(extractor, pairs) if weighting.select and kept.any() else space

    def transform(
        self,
        extractor: Extractor,
        pairs: Pairs,
        stage: str | None = None,
        table: TokenTable | None = None,
    ) -> Vectors:
        """Return the vectors of at least one pair. For `stage` and `table`, see `in_batches`."""
        batches = in_batches(pairs, stage, table)
        parts = [self._vectors(extractor(batch), len(batch)) for batch in batches]
        if self.weighting.similarity == "jensen_shannon":
            parts = list(map(_as_distributions, parts))
        return Vectors.concatenate(parts)

    @property
    def is_parsed(self) -> bool:
        """Return whether the pairs of this space come with a parse."""
        return any("parser" in get_group(name).needs for name in self.weights)

    def has_role(self, role: Role) -> np.ndarray:
        """Return for each column whether its group has this role."""
        if self.weighting.similarity == "jensen_shannon":
            return np.array([role == "structure"])
        return np.array([get_group(name).role == role for name in self.weights])[
            self._column_owners
        ]

    def describe(self, extractor: Extractor, pair: Pairs) -> list[tuple[str, str, np.ndarray]]:
        """Return the group, a readable name and the columns of each known feature of one pair."""
        if self.weighting.similarity == "jensen_shannon":
            return []  # its one column is the whole distribution
        batch, described = PairBatch(pair), {}
        for owner, (name, block) in enumerate(extractor(batch).items()):
            if not isinstance(block, list):
                described[name, name] = np.flatnonzero(self._column_owners == owner)
                continue
            for terms in block:
                position, known = self._look_up(terms.keys(name))
                for index in np.flatnonzero(known).tolist():
                    column = self._n_dimensions + self.ranks[position[index : index + 1]]
                    described[name, terms.describe(index, batch)] = column
        return [(group, text, columns) for (group, text), columns in described.items()]

    @property
    def _n_dimensions(self) -> int:
        return sum(projection.axes.shape[1] for projection in self.projections.values())

    @cached_property
    def _column_owners(self) -> np.ndarray:
        names = list(self.weights)
        dense = [
            np.full(p.axes.shape[1], names.index(name)) for name, p in self.projections.items()
        ]
        kernels = np.flatnonzero([get_group(name).kernel is not None for name in names])
        return np.concatenate([*dense, self.owners[np.argsort(self.ranks)], kernels])

    def _selected(self, extractor: Extractor, pairs: Pairs) -> "FeatureSpace":
        """Return the space with only the terms that `select_features` chooses on a sample."""
        some = pairs[:: len(pairs) // SELECTION_SAMPLE + 1]
        vectors = self._vectors(extractor(PairBatch(some)), len(some))
        is_chosen = select_features(vectors.explicit()[:, self._n_dimensions :])
        kept = is_chosen[self.ranks]
        return replace(
            self,
            keys=self.keys[kept],
            ranks=(np.cumsum(is_chosen, dtype=np.int32) - 1)[self.ranks[kept]],
            idf=self.idf[kept],
            owners=self.owners[kept],
            unseen_idf=0.0,
            n_dense_terms=int(is_chosen[: self.n_dense_terms].sum()),
        )

    def _look_up(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each key's position among the known terms, and whether it is there."""
        position = self.keys.searchsorted(keys)
        known = position < len(self.keys)
        known[known] = self.keys[position[known]] == keys[known]
        return position, known

    def _vectors(self, blocks: dict[str, Block], size: int) -> Vectors:
        scales = np.sqrt([self.weights[name] for name in blocks]).astype(np.float32)
        dense, kernels = [], []
        for (name, block), scale in zip(blocks.items(), scales, strict=True):
            if isinstance(block, KernelRows):
                kernels.append(block.scaled(float(scale)))
            elif isinstance(block, np.ndarray):
                dense.append(scale * self.projections[name](block))
        common, rare = self._as_matrices(*self._weighted_terms(blocks, scales), size)
        vectors = Vectors(np.concatenate([*dense, common], axis=1), rare, kernels)
        return vectors if self.weighting.normalize == "groups" else vectors.unit()

    def _weighted_terms(
        self, blocks: dict[str, Block], scales: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the value, the pair and the rank of each known term, given each group's scale."""
        rows, keys, groups = distinct_terms(list(blocks), list(blocks.values()))
        position, known = self._look_up(keys)
        position = position[known]
        # Unseen terms count in the length, so that an unfamiliar pair is far from everything.
        values = np.full(len(keys), self.unseen_idf, np.float32)
        values[known] = self.idf[position]
        if self.weighting.normalize == "groups":
            cells = rows * len(blocks) + groups
            values /= np.maximum(np.sqrt(np.bincount(cells, values**2)), 1e-9)[cells]
        return (scales[groups] * values)[known], rows[known], self.ranks[position]

    def _as_matrices(
        self, values: np.ndarray, rows: np.ndarray, ranks: np.ndarray, size: int
    ) -> tuple[np.ndarray, csr_array]:
        """Return the commonest terms as a dense matrix, and the others as a sparse one."""
        is_common = ranks < self.n_dense_terms
        common = np.zeros((size, self.n_dense_terms), np.float32)
        common[rows[is_common], ranks[is_common]] = values[is_common]
        order = (rows * len(self.keys) + ranks).argsort()
        rare = order[~is_common[order]]
        edges = rows[rare].searchsorted(np.arange(size + 1)).astype(np.int32)
        entries = values[rare], ranks[rare] - self.n_dense_terms, edges
        return common, csr_array(entries, (size, len(self.keys) - self.n_dense_terms))


class _Moments:
    """Sums what the mean and the covariance of a dense group are computed from."""

    def __init__(self, width: int) -> None:
        self.count, self.total, self.products = 0, np.zeros(width), np.zeros((width, width))

    def add(self, rows: np.ndarray) -> None:
        self.count += int(rows.any(axis=1).sum())
        self.total += rows.sum(axis=0)
        self.products += rows.T @ rows

    def projection(self, group: FeatureGroup, doc: Doc) -> Projection:
        mean = self.total / (self.count + MEAN_SHRINKAGE)
        cross = np.outer(mean, self.total)
        scatter = self.products - cross - cross.T + self.count * np.outer(mean, mean)
        scale = np.ones(len(mean))
        # A few of a transformer's dimensions are far larger than the rest.
        if "encoder" in group.needs or ("vectors" in group.needs and has_token_vectors(doc)):
            scale /= np.sqrt(
                np.diag(scatter) + SPREAD_SHRINKAGE * np.median(np.diag(scatter)) + 1e-9
            )
        axes = np.linalg.eigh(scatter * np.outer(scale, scale))[1][:, ::-1][:, : group.dimensions]
        return Projection(*(np.ascontiguousarray(a, np.float32) for a in (mean, scale, axes)))


def in_batches(
    pairs: Pairs, stage: str | None = None, table: TokenTable | None = None
) -> Iterable[PairBatch]:
    """Split the pairs into batches of bounded size.

    stage: the name under which to show progress.
    table: the tokens of the pairs' Docs, if they have been read already.
    """
    batches = (PairBatch(some, table) for some in pairs.batches(BATCH_PAIRS))
    return track(batches, stage, "batches", -(-len(pairs) // BATCH_PAIRS)) if stage else batches


def _as_distributions(vectors: Vectors) -> Vectors:
    """Return each pair as the set of its features, to be compared by Jensen-Shannon divergence."""
    matrix = vectors.explicit().sorted_indices()
    bags = np.split(matrix.indices.astype(np.uint32)[:, None], matrix.indptr[1:-1])
    rows = KernelRows.of(Kernel("jensen_shannon", []), bags)
    return Vectors(vectors.dense[:, :0], vectors.sparse[:, :0], [rows])
