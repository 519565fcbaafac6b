"""The dynamic programs of the tree and sequence kernels, compiled with Numba.

Each compares the item `x` with all the items in `nodes` and `offsets`, which are laid out as in
`Structures`, and writes a value for each into `out`.

Two rows share a feature where they have the same hash in the same column; 0 is no feature. A tree
has a row for each node, parents before children: FIRST_CHILD, N_CHILDREN, KEY, then features.
"""

import numpy as np

from ..util.extras import require

compiled = require("numba").njit(cache=True, nogil=True, fastmath=True)

FIRST_CHILD, N_CHILDREN, KEY, FEATURES = range(4)
# Sequences are compared this many at a time, so that the processor's vector units do the work.
LANES = 64


@compiled
def path_product(x: np.ndarray, nodes: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    """Compute the shortest-path kernel (Bunescu and Mooney, 2005).

    It is the product of the numbers of features shared at each position, or 0 if lengths differ.
    """
    for item in range(len(out)):
        start = offsets[item]
        if len(x) and offsets[item + 1] - start == len(x):
            product = 1.0
            for i in range(len(x)):
                product *= _shared(x, i, nodes, start + i, 0)
                if not product:
                    break
            out[item] = product


@compiled
def subset_trees(
    x: np.ndarray, nodes: np.ndarray, offsets: np.ndarray, out: np.ndarray, decay: float
) -> None:
    """Compute the subset-tree kernel, which counts common fragments (Collins and Duffy, 2001).

    A node's KEY is its production.
    """
    common = np.empty((len(x), np.diff(offsets).max()))
    for item in range(len(out)):
        y, total = nodes[offsets[item] : offsets[item + 1]], 0.0
        for i in range(len(x) - 1, -1, -1):
            for j in range(len(y) - 1, -1, -1):
                if x[i, KEY] == y[j, KEY] and x[i, N_CHILDREN] == y[j, N_CHILDREN]:
                    value = decay
                    for child in range(x[i, N_CHILDREN]):
                        a, b = x[i, FIRST_CHILD] + child, y[j, FIRST_CHILD] + child
                        if x[a, KEY] == y[b, KEY] and x[a, N_CHILDREN] == y[b, N_CHILDREN]:
                            value *= 1 + common[a, b]
                    common[i, j] = value
                    total += value
        out[item] = total


@compiled
def matching_trees(
    x: np.ndarray,
    nodes: np.ndarray,
    offsets: np.ndarray,
    out: np.ndarray,
    decay: float,
    gap_decay: float,
) -> None:
    """Compute the tree kernel of Zelenko et al. (2003).

    It counts shared features from the roots down, through subsequences of children whose KEYs
    agree. `gap_decay` is `decay` to allow gaps in those subsequences, and 0 to forbid them.
    """
    longest = np.diff(offsets).max()
    matched = np.empty((len(x) * longest, 3), np.int64)  # a node of each, and their first children
    values = np.empty(len(x) * longest)
    weights, sums = np.zeros((2, longest + 1))
    for item in range(len(out)):
        y = nodes[offsets[item] : offsets[item + 1]]
        if x[0, KEY] != y[0, KEY]:
            continue
        matched[0], n_matched, done = 0, 1, 0
        while done < n_matched:
            i, j = matched[done, 0], matched[done, 1]
            matched[done, 2] = n_matched
            for a in range(x[i, FIRST_CHILD], x[i, FIRST_CHILD] + x[i, N_CHILDREN]):
                for b in range(y[j, FIRST_CHILD], y[j, FIRST_CHILD] + y[j, N_CHILDREN]):
                    if x[a, KEY] == y[b, KEY]:
                        matched[n_matched, 0], matched[n_matched, 1] = a, b
                        n_matched += 1
            done += 1
        for pair in range(n_matched - 1, -1, -1):
            i, j, below = matched[pair, 0], matched[pair, 1], matched[pair, 2]
            total, width = float(_shared(x, i, y, j, FEATURES)), np.int64(y[j, N_CHILDREN])
            # The total weight and the weighted sum of the subsequences that end before each child.
            weights[: width + 1], sums[: width + 1] = 0, 0
            for a in range(x[i, FIRST_CHILD], x[i, FIRST_CHILD] + x[i, N_CHILDREN]):
                row_weight = row_sum = 0.0
                for b in range(width):
                    weight = weighted = 0.0
                    if x[a, KEY] == y[y[j, FIRST_CHILD] + b, KEY]:
                        weight = decay * decay * (1 + weights[b])
                        weighted = decay * decay * sums[b] + weight * values[below]
                        below += 1
                        total += weighted
                    weights[b] = gap_decay * weights[b] + row_weight
                    sums[b] = gap_decay * sums[b] + row_sum
                    row_weight = gap_decay * row_weight + weight
                    row_sum = gap_decay * row_sum + weighted
            values[pair] = total
        out[item] = values[0]


@compiled
def subsequences(
    x: np.ndarray,
    nodes: np.ndarray,
    offsets: np.ndarray,
    out: np.ndarray,
    decay: float,
    max_length: float,
) -> None:
    """Compute the subsequence kernel of Bunescu and Mooney (2006).

    It counts common subsequences of features, up to `max_length` long, and penalizes their gaps.
    """
    lengths, levels, decay32 = np.diff(offsets), int(max_length), np.float32(decay)
    y = np.empty((lengths.max(), x.shape[1], LANES), np.uint32)
    # K' and K'' of the paper, for each length but the longest.
    prefixes = np.empty((lengths.max(), levels, LANES), np.float32)
    running = np.empty((levels, LANES), np.float32)
    shared = np.empty(LANES, np.float32)
    ending = np.empty(LANES, np.float32)
    total = np.empty(LANES, np.float32)
    for first in range(0, len(out), LANES):
        count = min(LANES, len(out) - first)
        longest = lengths[first : first + count].max()
        y[:longest], prefixes[:longest], total[:] = 0, 0, 0
        prefixes[:longest, 0] = 1
        for lane in range(count):
            for j in range(lengths[first + lane]):
                for column in range(x.shape[1]):
                    y[j, column, lane] = nodes[offsets[first + lane] + j, column]
        for i in range(len(x)):
            running[:] = 0
            for j in range(longest):
                shared[:] = 0
                for column in range(x.shape[1]):
                    feature = x[i, column]
                    if feature:
                        for lane in range(LANES):
                            shared[lane] += np.float32(y[j, column, lane] == feature)
                for lane in range(LANES):
                    shared[lane] *= decay32 * decay32
                    ending[lane] = shared[lane]
                    total[lane] += shared[lane]
                for level in range(1, levels):
                    for lane in range(LANES):
                        before, along = prefixes[j, level, lane], running[level, lane]
                        prefixes[j, level, lane] = decay32 * before + along
                        running[level, lane] = decay32 * along + ending[lane]
                        ending[lane] = shared[lane] * before
                        total[lane] += ending[lane]
        for lane in range(count):
            out[first + lane] = total[lane]


@compiled
def _shared(x: np.ndarray, i: int, y: np.ndarray, j: int, first_column: int) -> int:
    count = 0
    for column in range(first_column, x.shape[1]):
        count += x[i, column] != 0 and x[i, column] == y[j, column]
    return count
