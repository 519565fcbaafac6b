"""Defines the feature groups that compare pairs by a kernel.

Each group turns a pair into a structure, such as a tree or a sequence, and names the kernel in
`learn.kernels` that compares two of those.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..config.ranges import Count, CountOrZero, Fraction
from ..doc.wordnet import WORDNET_POS, sense
from .batch import PairBatch
from .instances import Argument, Instance, Parse, Phrase, instances
from .positional import mention_level
from .registry import feature_group
from .trees import Tree, dependency_tree, enclosed_tree, feature_table, hashed, tree_table

if TYPE_CHECKING:
    from ..learn.kernels import KernelRows

_COARSE = {"PROPN": "NOUN", "PRON": "NOUN", "AUX": "VERB"}
# A dependency subtree may hold this many words on either side of the pair.
TREE_WINDOW = 6


@feature_group("shallow_tree", needs=["tagger", "parser"], role="wording", kernel="compiled")
def shallow_tree(batch: PairBatch, decay: Fraction = 0.5, contiguous: bool = False) -> "KernelRows":
    """Compare the shallow parse trees that link the mentions (Zelenko et al., 2003).

    The leaves are the two mentions and the chunks between them.

    decay: the factor by which each further child in a matching sequence counts less.
    contiguous: whether a matching sequence of children must have no gaps.
    """

    def structure(pair: Instance) -> np.ndarray:
        parse = pair.parse

        def describe(node: Any, _: Tree) -> list[str]:
            if isinstance(node, Argument):
                return [f"{node.role} {node.type}", "mention", *_token_features(parse, node.head)]
            head, label = node if isinstance(node, Phrase) else (node, _coarse_pos(parse, node))
            return [label, label, *_token_features(parse, head)]

        heads = [token for token in pair.between if parse.chunks[token].head == token]
        return tree_table(enclosed_tree(pair, heads), describe)

    return _kernel_rows("matching_trees", [decay, 0 if contiguous else decay], batch, structure)


@feature_group("dependency_tree", needs=["tagger", "parser"], role="wording", kernel="compiled")
def dependency_subtree(
    batch: PairBatch, decay: Fraction = 0.5, contiguous: bool = True
) -> "KernelRows":
    """Compare the smallest dependency subtrees over both mentions (Culotta and Sorensen, 2004).

    The settings are those of `shallow_tree`.
    """

    def structure(pair: Instance) -> np.ndarray:
        parse = pair.parse
        roles = {argument.head: f"{argument.role} {argument.type}" for argument in pair.arguments}

        def describe(token: int, _: Tree) -> list[str]:
            if token < 0:
                return ["TOP", "TOP", *_token_features(parse, token), "", ""]
            key = f"{_coarse_pos(parse, token)} {roles.get(token, '')}"
            senses = sense(parse.lemmas[token], WORDNET_POS.get(parse.pos[token], ""))
            chunk, hypernym = parse.chunks[token].label, "".join(senses[2:3])
            return [key, key, *_token_features(parse, token), chunk, hypernym]

        return tree_table(dependency_tree(pair, TREE_WINDOW), describe)

    return _kernel_rows("matching_trees", [decay, 0 if contiguous else decay], batch, structure)


@feature_group("enclosed_tree", needs=["tagger", "parser"], role="wording", kernel="compiled")
def path_enclosed_tree(batch: PairBatch, decay: Fraction = 0.4) -> "KernelRows":
    """Count the fragments that two path-enclosed constituent trees share (Zhang et al., 2006).

    decay: the factor by which each further production makes a fragment count less.
    """

    def structure(pair: Instance) -> np.ndarray:
        parse = pair.parse

        def name(node: Any) -> str:
            if isinstance(node, Argument):
                return f"{node.role}-{node.type}"
            return node.label if isinstance(node, Phrase) else parse.tags[node]

        def production(node: Any, children: Tree) -> list[str]:
            word = parse.words[node if isinstance(node, int) else node.head]
            return [f"{name(node)} → {' '.join(map(name, children)) or word}"]

        return tree_table(enclosed_tree(pair, pair.between), production)

    return _kernel_rows("subset_trees", [decay], batch, structure)


@feature_group("shortest_path", needs=["tagger", "parser"], role="wording", kernel="compiled")
def shortest_path(batch: PairBatch, max_words: Count = 10, normalize: bool = True) -> "KernelRows":
    """Compare the words and directions along the dependency paths (Bunescu and Mooney, 2005).

    max_words: a longer path matches nothing.
    """
    ups = iter(np.split(batch.arcs[1], np.cumsum(batch.paths.length)[:-1]))
    is_joined = iter(batch.paths.top >= 0)

    def structure(pair: Instance) -> np.ndarray:
        parse, arrows = pair.parse, next(ups).tolist()
        if not next(is_joined) or len(pair.path) + 2 > max_words:
            return feature_table([], 4)

        def word(token: int, entity: str) -> list[str]:
            mark = "not " * any(parse.deps[child] == "neg" for child in parse.children[token])
            plain = (parse.words[token], parse.tags[token], _coarse_pos(parse, token))
            return [*(mark + feature for feature in plain), entity]

        words = [word(token, parse.entities[token]) for token in pair.path]
        words.append(word(pair.second.head, pair.second.type))
        rows = [word(pair.first.head, pair.first.type)]
        for is_up, reached in zip(arrows, words, strict=False):  # no arrow if they share a head
            rows += [["→" if is_up else "←", "", "", ""], reached]
        return feature_table(rows, 4)

    return _kernel_rows("path_product", [], batch, structure, normalize)


def _subsequence_group(part: Literal["before", "between", "after"]) -> None:
    """Register a subsequence kernel for the words between the mentions, and maybe on one side."""

    @feature_group(f"subsequences_{part}", needs=["tagger"], role="wording", kernel="compiled")
    def subsequences(
        batch: PairBatch, decay: Fraction = 0.75, max_length: Count = 4, window: CountOrZero = 4
    ) -> "KernelRows":
        """Count the word subsequences that two contexts share (Bunescu and Mooney, 2006).

        decay: the factor by which each word of a gap makes a subsequence count less.
        max_length: the most words in a subsequence.
        window: the number of words before or after the pair.
        """

        def structure(pair: Instance) -> np.ndarray:
            def words(tokens: list[int]) -> list[list[str]]:
                return [
                    [*_token_features(pair.parse, t)[:2], _coarse_pos(pair.parse, t)]
                    for t in tokens
                ]

            left, right = (
                [[pair.parse.words[a.head], f"{a.role} {a.type}", a.role]]
                for a in pair.in_text_order
            )
            before = words(pair.before(window)[::-1]) if part == "before" else []
            after = words(pair.after(window)) if part == "after" else []
            return feature_table(before + left + words(pair.between) + right + after, 3)

        return _kernel_rows("subsequences", [decay, max_length], batch, structure)


_subsequence_group("before")
_subsequence_group("between")
_subsequence_group("after")


@feature_group("entity_kernel", needs=["tagger"], role="arguments", kernel="bag")
def entity_kernel(batch: PairBatch, squared: bool = True) -> "KernelRows":
    """Count the features that two pairs' arguments share, K (Zhang et al., 2006).

    squared: use (K + 1)² instead.
    """

    def structure(pair: Instance) -> np.ndarray:
        return _bag(squared=list(_entity_features(pair)))

    return _kernel_rows("polynomial", [1, 2, 1] if squared else [0, 1, 0], batch, structure)


@feature_group("syntax_levels", needs=["tagger", "parser"], role="wording", kernel="bag")
def syntax_levels(batch: PairBatch) -> "KernelRows":
    """Combine five kernels as ψ1 + ... + ψ5 + (ψ1 + ψ3)² / 4 (Zhao and Grishman, 2005).

    They compare the arguments (ψ1), the bigrams between them (ψ2), the sequence of chunk heads
    (ψ3), the dependency path (ψ4) and each argument's own dependencies (ψ5).
    """

    def structure(pair: Instance) -> np.ndarray:
        parse, (left, right) = pair.parse, pair.in_text_order

        def marked(mark: str, token: int) -> list[str]:
            return [
                f"{mark} {n} {value}" for n, value in enumerate(_token_features(parse, token)[:3])
            ]

        def arc(mark: str, child: int, other: int) -> list[str]:
            return [f"{mark} {parse.deps[child]}", *marked(mark, other)]

        arguments = [
            *_entity_features(pair),
            *(f for a in pair.arguments for f in marked(a.role, a.head)),
        ]
        span = [
            _token_features(parse, token)[:3] for token in (left.head, *pair.between, right.head)
        ]
        ngrams = [f"span {n} {value}" for token in span for n, value in enumerate(token)]
        ngrams += [f"span {n} {a[n]} {b[n]}" for a, b in pairwise(span) for n in range(3)]
        heads = [token for token in pair.between if parse.chunks[token].head == token]
        links = [f for n, token in enumerate(heads) for f in marked(f"link {n}", token)]
        arcs = []
        for a, b in pairwise([pair.first.head, *pair.path, pair.second.head]):
            arcs += arc("down", b, b) if parse.heads[b] == a else arc("up", a, b)
        for argument in pair.arguments:
            arcs += arc(f"{argument.role} up", argument.head, parse.heads[argument.head])
            for child in parse.children[argument.head][:TREE_WINDOW]:
                arcs += arc(f"{argument.role} down", child, child)
        return _bag(squared=arguments + links, plain=ngrams + arcs)

    return _kernel_rows("polynomial", [0, 1, 0.25], batch, structure)


def _kernel_rows(
    name: str, parameters: list[float], batch: PairBatch, structure: Any, normalize: bool = True
) -> "KernelRows":
    """Return the structure of each pair in a batch, with the kernel that compares them.

    structure: returns the table of hashes for one `Instance`.
    """
    from ..learn.kernels import Kernel, KernelRows  # not at import: it needs SciPy

    kernel = Kernel(name, list(map(float, parameters)))
    return KernelRows.of(kernel, list(map(structure, instances(batch))), normalize)


def _token_features(parse: Parse, token: int) -> list[str]:
    """Return a token's word, tag, lemma and entity type. They are empty for the root, -1."""
    if token < 0:
        return ["", "", "", ""]
    return [parse.words[token], parse.tags[token], parse.lemmas[token], parse.entities[token]]


def _coarse_pos(parse: Parse, token: int) -> str:
    return _COARSE.get(parse.pos[token], parse.pos[token])


def _entity_features(pair: Instance) -> Iterator[str]:
    """Yield each argument's head, type and level, and its entity label for ACE's subtype."""
    for role, _, head, type in pair.arguments:
        yield from (f"{role} head {pair.parse.words[head]}", f"{role} type {type}")
        yield from (
            f"{role} subtype {pair.parse.entities[head]}",
            f"{role} {mention_level(pair, head)}",
        )


def _bag(squared: list[str], plain: list[str] | None = None) -> np.ndarray:
    """Return a set of features as sorted rows of a hash, and 1 if it enters the quadratic term."""
    rows = [(hashed(f), flag) for flag, part in enumerate((plain or [], squared)) for f in part]
    return np.array(sorted(rows), np.uint32)
