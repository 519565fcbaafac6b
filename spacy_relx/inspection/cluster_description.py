"""Gives each cluster its phrases, its label and its examples."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import starmap

import numpy as np

from ..config.settings.clusterer import Naming
from ..doc.candidates import Pairs
from ..features.pair_syntax import GAP, HEAD, TAIL, link_words
from .cluster import N_EXAMPLES, N_PHRASES, Cluster
from .examples import ExampleMaker, PairExample

MIN_PHRASE_SHARE = 0.05
MIN_KEYWORD_SHARE, SECOND_WORD_SHARE = 0.1, 0.5
N_TYPES = 5
_MARKS = {"(": "bracket", ",": "comma", ":": "colon", "-": "dash", GAP: "near"}


@dataclass(frozen=True)
class Members:
    """The pairs of a corpus, with the clusters that they were assigned to.

    phrases, support, ids, scores: for each pair, its phrase, its weight as evidence of a relation,
        its cluster, and its membership of that. A score of 0 means that it is in no cluster.
    """

    pairs: Pairs
    phrases: list[str]
    support: np.ndarray
    ids: np.ndarray
    scores: np.ndarray


def describe(
    members: Members, naming: Naming, value_types: Collection[str], stop_words: Collection[str]
) -> list[Cluster]:
    """Return a `Cluster` for each id that has members.

    naming: whether a label is made from the best phrase, or from keywords, and how.
    value_types: mention types such as DATE. Clusters with such a tail choose their labels last.
    """
    type_pairs, type_pair_of = members.pairs.type_pairs()
    best_first = np.argsort(-members.scores, kind="stable")
    rows_of: dict[int, list[int]] = defaultdict(list)
    for row in best_first[members.scores[best_first] > 0].tolist():
        rows_of[int(members.ids[row])].append(row)
    types = {
        id: Counter(type_pairs[k] for k in type_pair_of[rows]).most_common(N_TYPES)
        for id, rows in rows_of.items()
    }
    overall, clusters = Counter(members.phrases), list[Cluster]()
    keywords = {} if naming == "phrases" else _keywords(members.pairs, rows_of, naming)
    # "acquired" should name the cluster of who bought whom, rather than that of when.
    for id in sorted(rows_of, key=lambda id: (types[id][0][0][1] in value_types, id)):
        rows = rows_of[id]
        counts = _distinctive_phrases(
            [members.phrases[r] for r in rows], members.support[rows], overall
        )
        taken = {cluster.label for cluster in clusters}
        phrase = f"{HEAD} {keywords[id]} {TAIL}" if keywords.get(id) else next(iter(counts))
        label = _make_label(phrase, types[id][0][0], stop_words, taken)
        type_counts = {" → ".join(pair): count for pair, count in types[id]}
        examples = _typical_examples(members, rows, counts)
        clusters.append(Cluster(id, label, len(rows), counts, type_counts, examples))
    return clusters


def _keywords(pairs: Pairs, rows_of: dict[int, list[int]], naming: Naming) -> dict[int, str]:
    """Return each cluster's best word, if it has one, and the second if that is nearly as good."""
    words = link_words(pairs, "top" if naming == "root_word" else "between")
    found = [Counter(word for row in rows for word in words[row]) for rows in rows_of.values()]
    if not (vocabulary := sorted(set().union(*found))):
        return {}
    counts = np.array([[each[word] for word in vocabulary] for each in found])
    score = dcm_scores if naming == "dcm" else common_word_scores
    sizes = np.array([len(rows) for rows in rows_of.values()])
    scores = score(counts, sizes) * (counts >= MIN_KEYWORD_SHARE * sizes[:, None])
    return {
        id: " ".join(
            vocabulary[word]
            for word in np.argsort(-row, kind="stable")[:2]
            if row[word] > SECOND_WORD_SHARE * row.max()
        )
        for id, row in zip(rows_of, scores, strict=True)
    }


def dcm_scores(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Score words that are frequent in one cluster and rare in others (DCM; Fung et al., 2002).

    counts: (clusters, words), how many of a cluster's members have each word.
    sizes: (clusters,), their numbers of members.
    """
    within = np.log2(counts + 1) / np.log2(sizes[:, None] + 1)
    if len(sizes) < 2:
        return within
    across = np.log(len(sizes) * within.max(axis=0) / within.sum(axis=0)) / np.log(len(sizes))
    return within**2 * across**2 / np.maximum(np.hypot(within, across), 1e-12)


def common_word_scores(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Score words by how often two members of a cluster both have them (Hasegawa et al., 2004).

    The arguments are those of `dcm_scores`.
    """
    return counts * (counts - 1) / np.maximum(sizes * (sizes - 1), 1)[:, None]


def _distinctive_phrases(
    inside: Sequence[str], support: Iterable[float], overall: Counter[str]
) -> dict[str, int]:
    """Return the counts of the phrases with most support in a cluster that are rare outside it."""
    counts, phrase_scores = Counter(inside), defaultdict[str, float](float)
    for phrase, weight in zip(inside, support, strict=True):
        phrase_scores[phrase] += weight * (counts[phrase] / overall[phrase]) ** 0.25
    ranked = sorted(
        counts, key=lambda phrase: (-round(phrase_scores[phrase], 6), len(phrase), phrase)
    )
    min_count = max(2, MIN_PHRASE_SHARE * max(counts.values()))
    shown = [p for rank, p in enumerate(ranked) if counts[p] >= min_count or rank == 0]
    shown = shown if max(counts.values()) > 1 else ranked[: N_PHRASES // 2]
    return {phrase: counts[phrase] for phrase in shown[:N_PHRASES]}


def _make_label(
    phrase: str, types: tuple[str, str], stop_words: Collection[str], taken: Collection[str]
) -> str:
    """Make a new label such as "president_of" from a phrase, with types if its words say little."""
    tokens = re.findall(r"\w+", phrase)
    words = [token for token in tokens if token not in (HEAD, TAIL)]
    if not words:
        words = [next((name for mark, name in _MARKS.items() if mark in phrase), "beside")]
        tokens.insert(1, words[0])
    names = {HEAD: types[0] or HEAD, TAIL: types[1] or TAIL}
    typed = "_".join(names.get(token, token) for token in tokens)
    is_informative = any(
        word in phrase and word not in stop_words and len(word) > 1 for word in words
    )
    options = (
        ["_".join(word for word in words if word != "s"), typed] if is_informative else [typed]
    )
    numbered = (f"{typed}_{number}" for number in range(2, len(taken) + 3))
    return next(label for label in (*options, *numbered) if label not in taken)


def _typical_examples(
    members: Members, rows: list[int], counts: dict[str, int]
) -> list[PairExample]:
    """Choose the best members, in proportion to their phrases' counts, each pair of names once."""
    seen: Counter[str] = Counter()
    order: dict[tuple[str, str], tuple[float, int, int]] = {}
    for rank, row in enumerate(rows):
        (head, tail), phrase = members.pairs.spans(row), members.phrases[row]
        if (head.text, tail.text) not in order:
            seen[phrase] += 1
            order[head.text, tail.text] = (-counts.get(phrase, 0) / seen[phrase], rank, row)
    chosen = [members.pairs.spans(row) for *_, row in sorted(order.values())[:N_EXAMPLES]]
    return list(starmap(ExampleMaker(), chosen))
