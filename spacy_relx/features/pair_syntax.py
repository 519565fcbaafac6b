"""Derives from syntax alone whether a pair may be related, which way, and by what phrase."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
from spacy.strings import get_string_id

from ..doc.candidates import Pairs
from ..learn.entity_pairs import EntityPairs
from ..names.normalizing import visible
from ..syntax.labels import POSSESSIVES
from .batch import MAX_DIRECT_GAP, PairBatch
from .space import in_batches
from .terms import Terms
from .token_table import Slots, TokenTable, is_one_of

HEAD, TAIL, GAP = "X", "Y", "…"
MAX_PHRASE_WORDS = 6
PASSAGE_CONTEXT = 5
# Labels of the English pipelines, of Universal Dependencies, and of the German TIGER scheme.
_SUBJECTS, _OBJECTS = ("nsubj", "csubj", "sb"), ("dobj", "obj", "attr", "oa")
_ROLES_BY_RANK = (_OBJECTS, POSSESSIVES, _SUBJECTS)
_CLAUSE_LINKS = ("advcl", "ccomp", "conj", "dep", "parataxis")


@dataclass(frozen=True)
class SyntaxFilter:
    """Selects the pairs that are worth clustering, and chooses the head of each.

    Pairs that a user gave are all kept, with their first mention as the head.

    max_path_length: the most arcs between the arguments or, with no parser, half the most words.
    value_types: the types of dates and amounts, which can only be tails.
    ignored_types: the types of mentions that are never arguments.
    """

    max_path_length: int
    value_types: list[str]
    ignored_types: list[str]

    def select(self, pairs: Pairs, is_parsed: bool) -> tuple[list[int], Pairs]:
        """Return the rows of the pairs that may be related, and those pairs with the head first."""
        is_linked, oriented = self._analyze(pairs, is_parsed)
        return (rows := np.flatnonzero(is_linked)).tolist(), oriented[rows]

    def oriented(self, pairs: Pairs, is_parsed: bool) -> Pairs:
        """Return all the pairs, each with its head first."""
        return self._analyze(pairs, is_parsed)[1]

    def _analyze(self, pairs: Pairs, is_parsed: bool) -> tuple[np.ndarray, Pairs]:
        """Return whether each pair may be related, and all pairs with the head first."""
        keep, swap = [np.empty(0, bool)], [np.empty(0, bool)]
        for batch in in_batches(pairs):
            is_value = is_one_of(batch.types, self.value_types)
            is_ignored = is_one_of(batch.types, self.ignored_types).any(axis=1)
            is_usable = ~(is_ignored | is_value.all(axis=1) | batch.in_one_list)
            if is_parsed:
                is_linked = _in_one_clause(batch) & (batch.paths.length <= self.max_path_length)
                # A name that stands directly beside a date is a dateline or a caption.
                is_linked &= (batch.paths.length > 1) | ~is_value.any(axis=1)
                prominence = _prominence(batch)
            else:
                start, end = batch.gap
                is_next = batch.mention_distance == 1
                is_linked = is_next & (end - start <= 2 * self.max_path_length)
                prominence = np.zeros((len(batch), 2))
            prominence[is_value] = -1
            keep.append(batch.pairs.given | (is_usable & is_linked))
            swap.append(~batch.pairs.given & (prominence[:, 1] > prominence[:, 0]))
        return np.concatenate(keep), pairs.swapped(np.concatenate(swap))


def distance_penalty(pairs: Pairs, is_parsed: bool, table: TokenTable | None = None) -> np.ndarray:
    """Return the log-odds against a relation that distance alone gives, up to a constant.

    It grows with the mentions and words between the two, with the length of their dependency path,
    and if they are in one list or in different clauses. The coefficients are about the same in news
    and in scientific abstracts, so a learner need not spend its few labels on finding them.
    """
    penalties = [np.empty(0)]
    for batch in in_batches(pairs, table=table):
        start, end = batch.gap
        penalty = 1.1 * np.log(batch.mention_distance) + 0.35 * np.log1p(end - start)
        penalty += 2.5 * batch.in_one_list
        if is_parsed:
            penalty += np.log(np.maximum(batch.paths.length, 1)) + 1.1 * ~_in_one_clause(batch)
        penalties.append(penalty)
    return np.concatenate(penalties)


def passage_keys(pairs: Pairs) -> np.ndarray:
    """Return a hash that is equal for pairs with the same types and positions in the same words.

    The words are those of the pair and between, and `PASSAGE_CONTEXT` more on either side.
    """
    keys = []
    for batch in in_batches(pairs):
        start = np.maximum(batch.starts.min(axis=1) - PASSAGE_CONTEXT, batch.doc_bounds[:, 0])
        end = np.minimum(batch.ends.max(axis=1) + PASSAGE_CONTEXT, batch.doc_bounds[:, 1])
        words = batch["ORTH"]
        # A passage is hashed by the sum of its words, and that sum weighted by their positions.
        plain = _range_sums(words, start, end)
        weighted = _range_sums(words * np.arange(len(words), dtype=np.uint64), start, end)
        offsets = (np.hstack([batch.starts, batch.ends]) - start[:, None]).astype(np.uint64)
        parts = plain, weighted - plain * start.astype(np.uint64), *offsets.T, *batch.types.T
        keys.append(Terms.of("passage", np.arange(len(batch)), *parts).keys("passage"))
    return np.concatenate(keys)


def _range_sums(values: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return the sum of each range of unsigned values, modulo 2**64."""
    sums = np.cumsum(np.r_[np.uint64(0), values])
    return sums[end] - sums[start]


def phrases(pairs: Pairs, is_parsed: bool) -> list[str]:
    """Return the phrase that links each pair, such as "X president of Y" or "Y's X".

    If it has a verb, its words are in path order, so "on Y, X died" gives "X died on Y" too.
    """
    return [phrase for batch in in_batches(pairs) for phrase in _phrases(batch, is_parsed)]


def evidence_weights(pairs: Pairs, pair_phrases: list[str]) -> np.ndarray:
    """Return how much each pair counts as evidence of a relation, from 0 to 1.

    The pairs that repeat two names share a weight of one, and so do the items of a list.
    """
    names = [tuple(span.text for span in pairs.spans(row)) for row in range(len(pairs))]
    # In a list, one mention is linked to several others by the same words.
    heads, tails = (list(zip(ends, pair_phrases, strict=True)) for ends in pairs.ends.T.tolist())
    repeats, links = Counter(names), Counter(heads + tails)
    list_sizes = np.maximum([links[head] for head in heads], [links[tail] for tail in tails])
    return 1 / (list_sizes * [repeats[pair] for pair in names])


def entity_pairs(pairs: Pairs) -> EntityPairs:
    """Return a hash of each pair's two entities, and whether the text has them in hash order.

    Mentions with the same words and type, in any letter case, count as one entity. Models store
    these hashes, so a looser normal form would need a new format version.
    """
    names = np.array(
        [
            [get_string_id(f"{s.label_} {visible(s.text).casefold()}") for s in pairs.spans(row)]
            for row in range(len(pairs))
        ],
        np.uint64,
    )
    keys = Terms("entities", np.arange(len(pairs)), np.sort(names, axis=1)).keys("")
    is_forward = (names[:, 0] <= names[:, 1]) == (pairs.ends[:, 0] < pairs.ends[:, 1])
    return EntityPairs(keys, np.where(is_forward, 1, -1))


def link_words(pairs: Pairs, where: Literal["between", "top"]) -> list[set[str]]:
    """Return the lemmas of each pair's content words: between the two, or at their path's top."""
    found: list[set[str]] = []
    for batch in in_batches(pairs):
        top = Slots.one_each(batch.paths.top).where(batch.paths.top >= 0)
        slots = top if where == "top" else batch.between
        slots = slots.where(batch.is_content[slots.tokens])
        words = [set[str]() for _ in range(len(batch))]
        for row, key in zip(slots.rows.tolist(), batch.lemmas[slots.tokens].tolist(), strict=True):
            words[row].add(batch.text(key))
        found += words
    return found


def _in_one_clause(batch: PairBatch) -> np.ndarray:
    """Return whether each pair's dependency path stays within one clause.

    It does not if it passes through another mention, joins the items of a list, or joins two
    adjuncts of one verb.
    """
    paths, (labels, up), (start, end) = batch.paths, batch.arcs, batch.gap
    inner, is_core = paths.inner, is_one_of(labels, _SUBJECTS + _OBJECTS)
    turns_at_verb = (
        up[inner] & ~up[inner + 1] & batch.has("POS", "VERB", "AUX")[batch.on_path.tokens]
    )
    is_linked = (paths.top >= 0) & ((paths.length > 1) | (end - start <= MAX_DIRECT_GAP))
    is_linked[paths.rows[is_one_of(labels, _CLAUSE_LINKS)]] = False
    is_linked[paths.rows[inner][turns_at_verb & ~is_core[inner] & ~is_core[inner + 1]]] = False
    is_linked[batch.linking_words.rows[batch.in_mention[batch.linking_words.tokens]]] = False
    return is_linked


def _prominence(batch: PairBatch) -> np.ndarray:
    """Rank the two arguments of each pair as its head: (n_pairs, 2), the higher the likelier.

    A subject ranks first, then an argument that governs the other, a possessor, and an object.
    """
    (labels, up), length = batch.arcs, batch.paths.length
    rank = np.zeros(len(labels))
    for level, names in enumerate(_ROLES_BY_RANK, 1):
        rank[is_one_of(labels, names)] = level
    prominence = np.zeros((len(batch), 2))
    rows, last = np.flatnonzero(length), np.cumsum(length) - 1
    first_arcs, last_arcs = (last - length + 1)[rows], last[rows]
    governor_rank = len(_ROLES_BY_RANK) - 0.5
    prominence[rows, 0] = np.where(up[first_arcs], rank[first_arcs], governor_rank)
    prominence[rows, 1] = np.where(up[last_arcs], governor_rank, rank[last_arcs])
    return prominence


def _phrases(batch: PairBatch, is_parsed: bool) -> list[str]:
    slots = batch.linking_words if is_parsed else batch.between
    edges = np.searchsorted(slots.rows, np.arange(len(batch) + 1))
    is_verb, is_possessive = batch.has("POS", "VERB"), np.append(batch.has("TAG", "POS"), False)
    results = []
    for row, (start, end) in enumerate(zip(*batch.gap, strict=True)):
        tokens = slots.tokens[edges[row] : edges[row + 1]][:MAX_PHRASE_WORDS]
        if is_parsed and batch.paths.length[row] > 1 and is_verb[tokens].any():
            words = [HEAD, *(_word(batch, token) for token in tokens), TAIL]
        else:
            markers = (batch.roots[row] + 1)[is_possessive[batch.roots[row] + 1]]
            placed = {float(token): _word(batch, token) for token in (*tokens, *markers)}
            if not placed and end > start:
                placed[start] = GAP
            # The fractions put an argument after a word at its position, and the head first.
            placed |= {batch.starts[row, 0] + 0.1: HEAD, batch.starts[row, 1] + 0.2: TAIL}
            words = [word for _, word in sorted(placed.items())]
        phrase = " ".join(filter(None, words))
        results.append(phrase.replace(" ,", ",").replace(" '", "'").replace("( Y", "(Y)"))
    return results


def _word(batch: PairBatch, token: int) -> str:
    """Return a token's text, or a gap if it is in a mention, since phrases are kept in models."""
    text = batch.text(int(batch["LOWER"][token])).replace("’", "'").strip()
    return GAP if batch.in_mention[token] and text != "'s" else text
