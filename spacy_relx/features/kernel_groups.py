"""Feature groups whose cosine is a normalised kernel. Each gives a structure for each pair."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..config.ranges import Count, CountOrZero, Fraction
from ..doc.wordnet import WORDNET_POS, sense
from .batch import PairBatch
from .instances import Argument, Instance, Parse, Phrase, instances
from .positional import level
from .registry import feature_group
from .trees import Tree, dependency_tree, enclosed_tree, hashed, table, tree_table

if TYPE_CHECKING:
    from ..learn.kernels import KernelRows

_COARSE = {"PROPN": "NOUN", "PRON": "NOUN", "AUX": "VERB"}
# Words outside the pair that a dependency subtree may hold.
TREE_WINDOW = 6


@feature_group("shallow_tree", needs=["tagger", "parser"], role="wording", kernel="compiled")
def shallow_tree(batch: PairBatch, decay: Fraction = 0.5, contiguous: bool = False) -> "KernelRows":
    """Zelenko et al. (2003): the phrases from one mention to the other, down to their chunks."""

    def item(pair: Instance) -> np.ndarray:
        parse = pair.parse

        def describe(node: Any, _: Tree) -> list[str]:
            if isinstance(node, Argument):
                return [f"{node.role} {node.type}", "mention", *_token(parse, node.head)]
            head, label = node if isinstance(node, Phrase) else (node, _coarse(parse, node))
            return [label, label, *_token(parse, head)]

        heads = [token for token in pair.between if parse.chunks[token].head == token]
        return tree_table(enclosed_tree(pair, heads), describe)

    return _rows("matching_trees", [decay, 0 if contiguous else decay], batch, item)


@feature_group("dependency_tree", needs=["tagger", "parser"], role="wording", kernel="compiled")
def dependency_subtree(
    batch: PairBatch, decay: Fraction = 0.5, contiguous: bool = True
) -> "KernelRows":
    """Culotta and Sorensen (2004): the smallest dependency subtree that holds both mentions."""

    def item(pair: Instance) -> np.ndarray:
        parse = pair.parse
        roles = {argument.head: f"{argument.role} {argument.type}" for argument in pair.arguments}

        def describe(token: int, _: Tree) -> list[str]:
            if token < 0:
                return ["TOP", "TOP", *_token(parse, token), "", ""]
            key, chunk = (
                f"{_coarse(parse, token)} {roles.get(token, '')}",
                parse.chunks[token].label,
            )
            above = sense(parse.lemmas[token], WORDNET_POS.get(parse.pos[token], ""))[2:3]
            return [
                key,
                key,
                *_token(parse, token),
                chunk,
                "".join(above),
            ]

        return tree_table(dependency_tree(pair, TREE_WINDOW), describe)

    return _rows("matching_trees", [decay, 0 if contiguous else decay], batch, item)


@feature_group("enclosed_tree", needs=["tagger", "parser"], role="wording", kernel="compiled")
def path_enclosed_tree(batch: PairBatch, decay: Fraction = 0.4) -> "KernelRows":
    """Zhang et al. (2006): all fragments of the constituents from one mention to the other."""

    def item(pair: Instance) -> np.ndarray:
        parse = pair.parse

        def name(node: Any) -> str:
            if isinstance(node, Argument):
                return f"{node.role}-{node.type}"
            return node.label if isinstance(node, Phrase) else parse.tags[node]

        def production(node: Any, children: Tree) -> list[str]:
            word = parse.words[node if isinstance(node, int) else node.head]
            return [f"{name(node)} → {' '.join(map(name, children)) or word}"]

        return tree_table(enclosed_tree(pair, pair.between), production)

    return _rows("subset_trees", [decay], batch, item)


@feature_group("shortest_path", needs=["tagger", "parser"], role="wording", kernel="compiled")
def shortest_path(batch: PairBatch, max_words: Count = 10, normalize: bool = True) -> "KernelRows":
    """Bunescu and Mooney (2005): the words of the dependency path, and the arrows between them."""
    ups = iter(np.split(batch.arcs[1], np.cumsum(batch.paths.length)[:-1]))
    is_joined = iter(batch.paths.top >= 0)

    def item(pair: Instance) -> np.ndarray:
        parse, arrows = pair.parse, next(ups).tolist()
        if not next(is_joined) or len(pair.path) + 2 > max_words:
            return table([], 4)

        def word(token: int, entity: str) -> list[str]:
            mark = "not " * any(parse.deps[child] == "neg" for child in parse.children[token])
            plain = (parse.words[token], parse.tags[token], _coarse(parse, token))
            return [*(mark + feature for feature in plain), entity]

        words = [word(token, parse.entities[token]) for token in pair.path]
        words.append(word(pair.second.head, pair.second.type))
        rows = [word(pair.first.head, pair.first.type)]
        for is_up, reached in zip(arrows, words, strict=False):  # no arrow if they share a head
            rows += [["→" if is_up else "←", "", "", ""], reached]
        return table(rows, 4)

    return _rows("path_product", [], batch, item, normalize)


def _subsequence_group(part: Literal["before", "between", "after"]) -> None:
    @feature_group(f"subsequences_{part}", needs=["tagger"], role="wording", kernel="compiled")
    def subsequences(
        batch: PairBatch, decay: Fraction = 0.75, max_length: Count = 4, window: CountOrZero = 4
    ) -> "KernelRows":
        """Bunescu and Mooney (2006): from one mention to the other, and on to one side."""

        def item(pair: Instance) -> np.ndarray:
            def words(tokens: list[int]) -> list[list[str]]:
                return [[*_token(pair.parse, t)[:2], _coarse(pair.parse, t)] for t in tokens]

            left, right = (
                [[pair.parse.words[a.head], f"{a.role} {a.type}", a.role]]
                for a in pair.in_text_order
            )
            before = words(pair.before(window)[::-1]) if part == "before" else []
            after = words(pair.after(window)) if part == "after" else []
            return table(before + left + words(pair.between) + right + after, 3)

        return _rows("subsequences", [decay, max_length], batch, item)


_subsequence_group("before")
_subsequence_group("between")
_subsequence_group("after")


@feature_group("entity_kernel", needs=["tagger"], role="arguments", kernel="bag")
def entity_kernel(batch: PairBatch, squared: bool = True) -> "KernelRows":
    """Zhang et al. (2006): K counts the arguments' equal features. Squared, it is (K + 1)²."""

    def item(pair: Instance) -> np.ndarray:
        return _bag(squared=list(_entity_features(pair)))

    return _rows("polynomial", [1, 2, 1] if squared else [0, 1, 0], batch, item)


@feature_group("syntax_levels", needs=["tagger", "parser"], role="wording", kernel="bag")
def syntax_levels(batch: PairBatch) -> "KernelRows":
    """Zhao and Grishman (2005): ψ1 + ... + ψ5 + (ψ1 + ψ3)² / 4."""

    def item(pair: Instance) -> np.ndarray:
        parse, (left, right) = pair.parse, pair.in_text_order

        def marked(mark: str, token: int) -> list[str]:
            return [f"{mark} {n} {value}" for n, value in enumerate(_token(parse, token)[:3])]

        def arc(mark: str, child: int, other: int) -> list[str]:
            return [f"{mark} {parse.deps[child]}", *marked(mark, other)]

        arguments = [
            *_entity_features(pair),
            *(f for a in pair.arguments for f in marked(a.role, a.head)),
        ]
        span = [_token(parse, token)[:3] for token in (left.head, *pair.between, right.head)]
        ngrams = [f"span {n} {value}" for token in span for n, value in enumerate(token)]
        ngrams += [f"span {n} {a[n]} {b[n]}" for a, b in pairwise(span) for n in range(3)]
        heads = [token for token in pair.between if parse.chunks[token].head == token]
        links = [f for place, token in enumerate(heads) for f in marked(f"link {place}", token)]
        arcs = []
        for a, b in pairwise([pair.first.head, *pair.path, pair.second.head]):
            arcs += arc("down", b, b) if parse.heads[b] == a else arc("up", a, b)
        for argument in pair.arguments:
            arcs += arc(f"{argument.role} up", argument.head, parse.heads[argument.head])
            for child in parse.children[argument.head][:TREE_WINDOW]:
                arcs += arc(f"{argument.role} down", child, child)
        return _bag(squared=arguments + links, plain=ngrams + arcs)

    return _rows("polynomial", [0, 1, 0.25], batch, item)


def _rows(
    name: str, parameters: list[float], batch: PairBatch, item: Any, normalize: bool = True
) -> "KernelRows":
    from ..learn.kernels import Kernel, KernelRows  # not at import: it needs SciPy

    kernel = Kernel(name, list(map(float, parameters)))
    return KernelRows.of(kernel, list(map(item, instances(batch))), normalize)


def _token(parse: Parse, token: int) -> list[str]:
    if token < 0:
        return ["", "", "", ""]
    return [parse.words[token], parse.tags[token], parse.lemmas[token], parse.entities[token]]


def _coarse(parse: Parse, token: int) -> str:
    return _COARSE.get(parse.pos[token], parse.pos[token])


def _entity_features(pair: Instance) -> Iterator[str]:
    """The recognizer's type stands in for ACE's subtype."""
    for role, _, head, type in pair.arguments:
        yield from (f"{role} head {pair.parse.words[head]}", f"{role} type {type}")
        yield from (f"{role} subtype {pair.parse.entities[head]}", f"{role} {level(pair, head)}")


def _bag(squared: list[str], plain: list[str] | None = None) -> np.ndarray:
    rows = [(hashed(f), flag) for flag, part in enumerate((plain or [], squared)) for f in part]
    return np.array(sorted(rows), np.uint32)
