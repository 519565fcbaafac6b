"""The types of pattern that bootstrapping learns from the mentions of known pairs."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array, hstack
from spacy.tokens import Span

from ..config.ranges import CountOrZero, Fraction, NonNegative
from ..doc.candidates import Pairs
from ..doc.sentences import sentence_starts, sentences_around, within
from ..rules.paths import path_between
from ..rules.rule_set import MAX_SENTENCE_TOKENS
from ..rules.templates import lowercase_tokens, write_template
from ..syntax.graph import Graph


@dataclass(frozen=True)
class Pattern:
    """Holds a pattern and what it matches.

    rules: what comes nearest to it in a rule file, without the label.
    rows: the directed pairs that it matches.
    strengths: how well it matches each, from 0 to 1.
    """

    rules: Sequence[dict[str, Any]]
    rows: np.ndarray
    strengths: np.ndarray

    @classmethod
    def exact(cls, rule: dict[str, Any], rows: Sequence[int]) -> "Pattern":
        """Return a pattern that matches these rows fully."""
        return cls([rule], np.array(rows), np.ones(len(rows)))


class DirectedPairs:
    """Holds each pair twice: row 2i has the earlier mention as its head, and 2i + 1 the later."""

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs

    def __len__(self) -> int:
        return 2 * len(self.pairs)

    @cached_property
    def types(self) -> list[tuple[str, str]]:
        """Return the types of each pair's earlier and later mention."""
        type_pairs, index = self.pairs.type_pairs()
        return [type_pairs[number] for number in index.tolist()]

    @cached_property
    def sentences(self) -> list[Span]:
        """Return the sentence, or run of sentences, that each pair stands in."""
        found, doc, starts = [], None, np.empty(0)
        for first, second in map(self.pairs.spans, range(len(self.pairs))):
            doc, starts = first.doc, starts if first.doc is doc else sentence_starts(first.doc)
            found.append(sentences_around(doc[first.start : max(first.end, second.end)], starts))
        return found

    def contexts(self, window: int) -> list[list[list[str]]]:
        """Return each pair's words before, between and after its mentions, within its sentence."""
        found = []
        for row, sentence in enumerate(self.sentences):
            (first, second), doc = self.pairs.spans(row), sentence.doc
            before = doc[max(first.start - window, sentence.start) : first.start]
            after = doc[second.end : min(second.end + window, sentence.end)]
            found.append(
                [
                    lowercase_tokens(part).split()
                    for part in (before, doc[first.end : second.start], after)
                ]
            )
        return found

    def template(self, row: int, parts: Sequence[Sequence[str]]) -> dict[str, Any] | None:
        """Write the words around a directed pair as a rule, if a template can express them."""
        text = write_template(
            [" ".join(part) for part in parts], self.types[row // 2], row % 2 == 0
        )
        return {"pattern": text} if text else None


class Inducer(Protocol):
    """Finds patterns in one corpus, which it has indexed."""

    def __call__(self, known: Sequence[int]) -> Iterator[Pattern]:
        """Yield the patterns of these directed pairs."""


@dataclass(frozen=True)
class PathPatterns:
    """Takes as a pattern the dependency path between two mentions, with their types."""

    def inducer(self, directed: DirectedPairs) -> Inducer:
        pairs, keys, graph = directed.pairs, [], None
        by_doc = defaultdict(list)
        for mention in pairs.mentions:
            by_doc[id(mention.doc)].append(mention)
        for row, sentence in enumerate(directed.sentences):
            if graph is None or graph.sentence != sentence:
                graph = Graph(sentence, within(by_doc[id(sentence.doc)], sentence))
            for head, tail in (spans := pairs.spans(row), spans[::-1]):
                is_short = len(sentence) <= MAX_SENTENCE_TOKENS
                path = path_between(graph, head.root.i, tail.root.i) if is_short else None
                is_list = path is None or "conj" in path.replace(">", " ").replace("<", " ").split()
                keys.append(None if is_list else (path, head.label_, tail.label_))
        alike = _grouped(keys)

        def induce(known: Sequence[int]) -> Iterator[Pattern]:
            for key in filter(None, dict.fromkeys(keys[row] for row in known)):
                rule = {"path": key[0], "head": [key[1]], "tail": [key[2]]}
                yield Pattern.exact(rule, alike[key])

        return induce


@dataclass(frozen=True)
class Dipre:
    """Takes as a pattern the exact words between two mentions, as DIPRE does (Brin 1998).

    The words before and after that all its known mentions share are part of it.

    window: how many words before and after to look at.
    specificity: a pattern is kept if its mentions times its characters are more than this.
    """

    window: CountOrZero = 2
    specificity: NonNegative = 8.0

    def inducer(self, directed: DirectedPairs) -> Inducer:
        contexts = directed.contexts(self.window)
        keys = [
            (row % 2, directed.types[row // 2], *contexts[row // 2][1])
            for row in range(len(directed))
        ]
        alike = _grouped(keys)

        def induce(known: Sequence[int]) -> Iterator[Pattern]:
            for key, positions in _grouped([keys[row] for row in known]).items():
                rows = [known[position] for position in positions]
                before = _common_start([contexts[row // 2][0][::-1] for row in rows])[::-1]
                after = _common_start([contexts[row // 2][2] for row in rows])
                parts = before, contexts[rows[0] // 2][1], after
                # The paper multiplies the three lengths, which one empty part makes 0.
                specificity = np.prod([len(" ".join(part)) + 1 for part in parts]) * len(rows)
                if specificity > self.specificity and (rule := directed.template(rows[0], parts)):
                    matching = [
                        row
                        for row in alike[key]
                        if contexts[row // 2][0][::-1][: len(before)] == before[::-1]
                        and contexts[row // 2][2][: len(after)] == after
                    ]
                    yield Pattern.exact(rule, matching)

        return induce


@dataclass(frozen=True)
class Snowball:
    """Takes as a pattern the centroid of a cluster of contexts (Agichtein and Gravano 2000).

    A context is three bags of words: those before, between and after the two mentions.

    window: how many words before and after to look at.
    between_weight: the weight of the words between. The other two bags share the rest.
    min_match: the similarity that a context needs to join a cluster, or to match it.
    """

    window: CountOrZero = 2
    between_weight: Fraction = 0.6
    min_match: Fraction = 0.6

    def inducer(self, directed: DirectedPairs) -> Inducer:
        from sklearn.feature_extraction import DictVectorizer
        from sklearn.preprocessing import normalize

        contexts = directed.contexts(self.window)
        weights = np.array([0.5, 0, 0.5]) * (1 - self.between_weight) + [0, self.between_weight, 0]
        # A word counts only between the same types in the same order, so all else matches 0.
        parts = [
            normalize(
                DictVectorizer().fit_transform(
                    Counter(
                        f"{row % 2} {directed.types[row // 2]} {word}"
                        for word in contexts[row // 2][part] or [""]
                    )
                    for row in range(len(directed))
                )
            )
            for part in range(3)
        ]
        vectors = csr_array(hstack(parts, format="csr"))
        part_of = np.repeat(range(3), [part.shape[1] for part in parts])

        def centroid(rows: Sequence[int]) -> csr_array:
            """Return a centroid whose product with a context is a weighted mean of 3 cosines."""
            total = csr_array(np.ones((1, len(rows)))) @ vectors[rows]
            lengths = np.sqrt(np.bincount(part_of[total.indices], total.data**2, 3))
            total.data *= (weights / lengths)[part_of[total.indices]]
            return total

        def induce(known: Sequence[int]) -> Iterator[Pattern]:
            clusters: list[list[int]] = []
            own, matches = vectors[list(known)], np.zeros((0, len(known)))
            for position, row in enumerate(known):
                if not clusters or matches[:, position].max() < self.min_match:
                    clusters, matches = [*clusters, []], np.vstack([matches, np.ones(len(known))])
                best = int(matches[:, position].argmax())
                clusters[best].append(row)
                matches[best] = (centroid(clusters[best]) @ own.T).toarray()
            for rows in clusters:
                strengths = (vectors @ centroid(rows).T).toarray().ravel().clip(max=1)
                phrases = {(*contexts[row // 2][1],): row for row in rows}
                rules = [directed.template(row, ([], words, [])) for words, row in phrases.items()]
                matching = np.flatnonzero(strengths >= self.min_match - 1e-9)
                yield Pattern(list(filter(None, rules)), matching, strengths[matching])

        return induce


PATTERN_TYPES: dict[str, type[PathPatterns | Dipre | Snowball]] = {
    "paths": PathPatterns,
    "dipre": Dipre,
    "snowball": Snowball,
}


def _grouped(keys: Sequence[Hashable]) -> dict[Hashable, list[int]]:
    """Return the positions at which each key occurs."""
    groups = defaultdict(list)
    for position, key in enumerate(keys):
        groups[key].append(position)
    return groups


def _common_start(lists: Sequence[Sequence[str]]) -> list[str]:
    """Return the words that all the lists begin with."""
    return [
        words[0]
        for words in takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))
    ]
