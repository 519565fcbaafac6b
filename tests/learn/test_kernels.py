"""Each kernel against a direct, slow transcription of its definition."""

from functools import cache
from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import jensenshannon

from spacy_relx.features.trees import tree_table
from spacy_relx.learn.kernels import Kernel, KernelRows, Structures
from spacy_relx.learn.vectors import Vectors

tokens = st.tuples(*[st.integers(0, 2)] * 3)
sequences = st.lists(st.lists(tokens, min_size=1, max_size=6).map(tuple), min_size=1, max_size=5)
labels = st.tuples(st.sampled_from("AB"), st.sampled_from(["x", "y", ""]), st.sampled_from("pq"))
trees = st.recursive(
    st.tuples(labels, st.just(())),
    lambda below: st.tuples(labels, st.lists(below, max_size=4).map(tuple)),
    max_leaves=9,
)
forests = st.lists(trees, min_size=1, max_size=4)


def as_table(tree, describe):
    def nested(nodes):
        return {(number, node): nested(node[1]) for number, node in enumerate(nodes)}

    return tree_table(nested([tree]), lambda node, _: describe(node[1]))


def agrees(kernel, items, tables, slow):
    structures, position = Structures.distinct([np.array(each, np.uint32) for each in tables])
    fast = kernel(structures, structures)[np.ix_(position, position)]
    expected = [[slow(x, y) for y in items] for x in items]
    np.testing.assert_allclose(fast, expected, rtol=1e-4, atol=1e-6)
    np.testing.assert_allclose(kernel.diagonal(structures)[position], np.diag(fast), rtol=1e-5)


def common(x, y):
    return sum(a == b and bool(a) for a, b in zip(x, y, strict=True))


@given(sequences)
def test_the_shortest_path_kernel(items):
    def slow(x, y):
        return prod(map(common, x, y)) if len(x) == len(y) else 0

    agrees(Kernel("path_product", []), items, items, slow)


def slow_subsequences(s, t, decay=0.75):
    @cache
    def k1(i, s, t):
        if i == 0 or not s or not t:
            return float(i == 0)
        return decay * k1(i, s[:-1], t) + k2(i, s, t)

    @cache
    def k2(i, s, t):
        if not t:
            return 0
        return decay * k2(i, s, t[:-1]) + decay**2 * common(s[-1], t[-1]) * k1(
            i - 1, s[:-1], t[:-1]
        )

    def k(n, s):
        if not s:
            return 0
        ends = (common(s[-1], t[j]) * k1(n - 1, s[:-1], t[:j]) for j in range(len(t)))
        return k(n, s[:-1]) + decay**2 * sum(ends)

    return sum(k(n, s) for n in range(1, 5))


@given(sequences)
def test_the_subsequence_kernel(items):
    agrees(Kernel("subsequences", [0.75, 4.0]), items, items, slow_subsequences)


def test_the_subsequence_kernel_on_more_items_than_it_takes_at_once():
    random = np.random.default_rng(0)
    items = [tuple(map(tuple, random.integers(4, size=(1 + n % 4, 3)))) for n in range(90)]
    agrees(Kernel("subsequences", [0.75, 4.0]), items, items, slow_subsequences)


@pytest.mark.parametrize("contiguous", [False, True])
@given(items=forests)
def test_the_matching_tree_kernel(contiguous, items):
    def runs(children, length):
        every = combinations(range(len(children)), length)
        return [run for run in every if not contiguous or run[-1] - run[0] + 1 == length]

    def slow(x, y):
        (label, children), (its_label, its_children) = x, y
        if label[0] != its_label[0]:
            return 0
        total = common(label[1:], its_label[1:])
        for length in range(1, len(children) + 1):
            for a, b in product(runs(children, length), runs(its_children, length)):
                pairs = [(children[i], its_children[j]) for i, j in zip(a, b, strict=True)]
                if all(one[0][0] == other[0][0] for one, other in pairs):
                    spread = a[-1] - a[0] + 1 + b[-1] - b[0] + 1
                    total += 0.5**spread * sum(slow(*pair) for pair in pairs)
        return total

    tables = [as_table(tree, lambda node: node[0]) for tree in items]
    agrees(Kernel("matching_trees", [0.5, 0.0 if contiguous else 0.5]), items, tables, slow)


@given(forests)
def test_the_convolution_tree_kernel(items):
    def production(node):
        return f"{node[0][0]} {[child[0][0] for child in node[1]] or node[0][2]}"

    def nodes(tree):
        return [tree, *(node for child in tree[1] for node in nodes(child))]

    def delta(x, y):
        if production(x) != production(y):
            return 0
        return 0.4 * prod(1 + delta(a, b) for a, b in zip(x[1], y[1], strict=True))

    def slow(x, y):
        return sum(delta(a, b) for a in nodes(x) for b in nodes(y))

    tables = [as_table(tree, lambda node: [production(node)]) for tree in items]
    agrees(Kernel("subset_trees", [0.4]), items, tables, slow)


@given(st.lists(st.lists(st.integers(1, 6), min_size=1, max_size=6), min_size=1, max_size=4))
def test_the_polynomial_kernel_counts_repeats(bags):
    def slow(x, y):
        matches = [a for a in x for b in y if a == b]
        return 1 + 2 * len(matches) + 0.25 * sum(a % 2 for a in matches) ** 2

    tables = [[(feature, feature % 2) for feature in bag] for bag in bags]
    agrees(Kernel("polynomial", [1, 2, 0.25]), bags, tables, slow)


@given(st.lists(st.sets(st.integers(0, 7), min_size=1), min_size=1, max_size=4))
def test_jensen_shannon_is_scipys(sets):
    def slow(x, y):
        return 1 - jensenshannon(*([float(n in each) for n in range(8)] for each in (x, y)), 2) ** 2

    agrees(Kernel("jensen_shannon", []), sets, [[[n] for n in each] for each in sets], slow)


def test_vectors_with_a_kernel_behave_as_vectors():
    random = np.random.default_rng(0)
    items = [random.integers(1, 3, size=(1 + n % 2, 2)).astype(np.uint32) for n in range(300)]
    rows = KernelRows.of(Kernel("subsequences", [0.75, 2.0]), items)
    vectors = Vectors(np.zeros((300, 0), "f4"), csr_array((300, 0), dtype="f4"), [rows])
    gram, weights = vectors.similarity(vectors), random.random(300)
    np.testing.assert_allclose(np.diag(gram), 1, rtol=1e-5)
    np.testing.assert_allclose(vectors.gram(), gram, rtol=1e-5)
    joined = Vectors.concatenate([vectors[:7], vectors[7:]])
    np.testing.assert_allclose(joined.similarity(vectors[3:9]), gram[:, 3:9], rtol=1e-5)
    total = vectors.total(weights)
    np.testing.assert_allclose(total.similarity(vectors)[0], weights @ gram, rtol=1e-4)
    np.testing.assert_allclose(total.lengths() ** 2, weights @ gram @ weights, rtol=1e-4)
    assert len(vectors.distinct()[0]) == len({item.tobytes() for item in items})
    assert not vectors.without(np.array([True])).similarity(vectors).any()
