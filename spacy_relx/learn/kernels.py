"""Kernels: similarities between structures, such as trees, that have no short list of features."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy.sparse import block_diag, csr_array

BAG_KERNELS = ("polynomial", "jensen_shannon")


@dataclass(frozen=True)
class Structures:
    """Many trees, sequences or sets, concatenated: item i is `nodes[offsets[i] : offsets[i + 1]]`.

    nodes: (total rows, columns), hashes. The kernel decides what the rows and columns mean.
    offsets: (items + 1,).
    """

    nodes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def distinct(cls, items: Sequence[np.ndarray]) -> tuple["Structures", np.ndarray]:
        """Return the distinct items, shortest first, and each given item's index among them."""
        keys = [(len(item), item.tobytes()) for item in items]
        unique = sorted(dict(zip(keys, items, strict=True)).items(), key=lambda each: each[0])
        position = {key: number for number, (key, _) in enumerate(unique)}
        nodes = np.concatenate([item for _, item in unique] or [np.empty((0, 1), np.uint32)])
        offsets = np.cumsum([0, *(length for length, _ in position)])
        return cls(nodes, offsets), np.array([position[key] for key in keys], np.int64)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, rows: np.ndarray) -> "Structures":
        lengths = np.diff(self.offsets)[rows]
        offsets = np.r_[0, np.cumsum(lengths)]
        taken = np.arange(offsets[-1]) + np.repeat(self.offsets[rows] - offsets[:-1], lengths)
        return Structures(self.nodes[taken], offsets)

    def split(self) -> list[np.ndarray]:
        return np.split(self.nodes, self.offsets[1:-1]) if len(self) else []


@dataclass(frozen=True)
class Kernel:
    """A kernel function with its parameters.

    name: one of `BAG_KERNELS`, or a function in `kernel_loops`, which takes the `parameters`.
    """

    name: str
    parameters: list[float]

    def __call__(self, one: Structures, other: Structures) -> np.ndarray:
        """Return the kernel matrix, (len(one), len(other))."""
        values = np.zeros((len(one), len(other)))
        if not values.size:
            return values
        if self.name in BAG_KERNELS:
            return self._bag_kernel(one, other)
        from . import kernel_loops  # it needs Numba, which is an extra

        loop = getattr(kernel_loops, self.name)
        for item, row in zip(one.split(), values, strict=True):
            loop(item, other.nodes, other.offsets, row, *self.parameters)
        return values

    def diagonal(self, items: Structures) -> np.ndarray:
        """Return each item's kernel value with itself."""
        step = 256 if self.name in BAG_KERNELS else 1
        cuts = range(0, len(items), step)
        blocks = (items[rows] for rows in np.split(np.arange(len(items)), cuts))
        return np.concatenate([np.diag(self(block, block)) for block in blocks])

    def _bag_kernel(self, one: Structures, other: Structures) -> np.ndarray:
        """Compute a kernel between sets of features.

        A set has a row for each feature: its hash and, for "polynomial", whether it enters the
        quadratic term.
        """
        hashes, columns = np.unique(np.r_[one.nodes[:, 0], other.nodes[:, 0]], return_inverse=True)

        def indicators(bags: Structures, columns: np.ndarray) -> csr_array:
            ones = np.ones(len(columns), np.float32)
            return csr_array((ones, columns, bags.offsets), (len(bags), len(hashes)))

        left = indicators(one, columns[: len(one.nodes)])
        right = indicators(other, columns[len(one.nodes) :])
        shared = _products(left, right)
        if self.name == "jensen_shannon":
            return shared * _jensen_shannon_weights(np.diff(one.offsets), np.diff(other.offsets))
        constant, linear, quadratic = self.parameters
        left.data = one.nodes[:, 1].astype(np.float32)
        return constant + linear * shared + quadratic * _products(left, right) ** 2


@dataclass(frozen=True)
class KernelRows:
    """Vectors in a kernel's feature space. Row r is the sum over i of `mix[r, i]` times item i.

    norms: (items,), the length of each item in that space.
    mix: (rows, items).
    """

    kernel: Kernel
    items: Structures
    norms: np.ndarray
    mix: csr_array

    @classmethod
    def of(cls, kernel: Kernel, rows: Sequence[np.ndarray], normalize: bool = True) -> "KernelRows":
        """Make a row of each structure, at unit length if `normalize` is set."""
        items, position = Structures.distinct(rows)
        norms = np.sqrt(kernel.diagonal(items))
        scales = np.divide(1, norms**normalize, out=np.zeros(len(items)), where=norms > 0)
        mix = csr_array(
            (scales[position], position, np.arange(len(rows) + 1)), (len(rows), len(items))
        )
        return cls(kernel, items, norms, mix)

    @classmethod
    def concatenate(cls, parts: Sequence["KernelRows"]) -> "KernelRows":
        items, position = Structures.distinct([item for p in parts for item in p.items.split()])
        norms = np.empty(len(items))
        norms[position] = np.concatenate([part.norms for part in parts])
        mix = csr_array(block_diag([part.mix for part in parts], format="csr"))
        mix = csr_array((mix.data, position[mix.indices], mix.indptr), (mix.shape[0], len(items)))
        return cls(parts[0].kernel, items, norms, mix)

    def __getitem__(self, rows: np.ndarray | slice) -> "KernelRows":
        mix = self.mix[rows]
        used = np.unique(mix.indices)
        return KernelRows(self.kernel, self.items[used], self.norms[used], mix[:, used])

    def similarity(self, other: "KernelRows") -> np.ndarray:
        return self.mix @ (other.mix @ self.kernel(other.items, self.items)).T

    def lengths(self) -> np.ndarray:
        lengths = abs(self.mix) @ self.norms
        for row in np.flatnonzero(np.diff(self.mix.indptr) > 1):
            total = self[row : row + 1]
            lengths[row] = np.sqrt(max(total.similarity(total)[0, 0], 0))
        return lengths

    def scaled(self, factor: float) -> "KernelRows":
        return replace(self, mix=self.mix * factor)


def _products(left: csr_array, right: csr_array) -> np.ndarray:
    """Return left @ right.T. Nearly any two sets share something, so one factor is made dense."""
    products = np.empty((left.shape[0], right.shape[0]), np.float32)
    for start in range(0, left.shape[0], 128):
        block = left[start : start + 128]
        used = np.unique(block.indices[block.data != 0])
        products[start : start + 128] = (right[:, used] @ block[:, used].T.toarray(order="C")).T
    return products


def _jensen_shannon_weights(sizes: np.ndarray, other_sizes: np.ndarray) -> np.ndarray:
    """Return what one shared feature adds to 1 - JS for sets of these sizes, (sizes, other sizes).

    JS is the Jensen-Shannon divergence, in bits, between uniform distributions over the two sets.
    """
    shares = 1 / np.arange(max(sizes.max(), other_sizes.max()) + 1).clip(1)
    q, r = shares[:, None], shares[None]
    xlogy = scipy.special.xlogy
    weights = (xlogy(q + r, q + r) - xlogy(q, q) - xlogy(r, r)) / (2 * np.log(2))
    return weights.astype(np.float32)[sizes][:, other_sizes]
