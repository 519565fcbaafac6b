"""What syntax alone says of a pair: whether it may be related, which way, and in what words."""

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
_ROLES = (_OBJECTS, POSSESSIVES, _SUBJECTS)
_CLAUSE_LINKS = ("advcl", "ccomp", "conj", "dep", "parataxis")


@dataclass(frozen=True)
class Syntax:
    """Reads pairs for discovery. Pairs that a user gave are all kept, with their first as head.

    max_path_length: in arcs; or, with no parser, half the words between the arguments.
    value_types: dates and amounts, which can only be tails.
    ignored_types: mentions that are never arguments.
    """

    max_path_length: int
    value_types: list[str]
    ignored_types: list[str]

    def select(self, pairs: Pairs, is_parsed: bool) -> tuple[list[int], Pairs]:
        """The rows of the pairs that may be related, and those pairs, each head first."""
        is_linked, oriented = self._read(pairs, is_parsed)
        return (rows := np.flatnonzero(is_linked)).tolist(), oriented[rows]

    def oriented(self, pairs: Pairs, is_parsed: bool) -> Pairs:
        """All of them, each head first."""
        return self._read(pairs, is_parsed)[1]

    def _read(self, pairs: Pairs, is_parsed: bool) -> tuple[np.ndarray, Pairs]:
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
    """The log-odds against a relation that distance alone gives, up to a constant.

    The coefficients are about the same in news and in scientific abstracts, so a learner need not
    spend its few labels on finding them.
    """
    odds = [np.empty(0)]
    for batch in in_batches(pairs, table=table):
        start, end = batch.gap
        against = 1.1 * np.log(batch.mention_distance) + 0.35 * np.log1p(end - start)
        against += 2.5 * batch.in_one_list
        if is_parsed:
            against += np.log(np.maximum(batch.paths.length, 1)) + 1.1 * ~_in_one_clause(batch)
        odds.append(against)
    return np.concatenate(odds)


def passage_keys(pairs: Pairs) -> np.ndarray:
    """Equal for pairs of the same types at the same places in the same words."""
    keys = []
    for batch in in_batches(pairs):
        start = np.maximum(batch.starts.min(axis=1) - PASSAGE_CONTEXT, batch.doc_bounds[:, 0])
        end = np.minimum(batch.ends.max(axis=1) + PASSAGE_CONTEXT, batch.doc_bounds[:, 1])
        words = batch["ORTH"]
        # Running sums give the sum of a passage's words, and that weighted by their positions.
        plain, weighted = (
            (sums := np.cumsum(np.r_[np.uint64(0), each]))[end] - sums[start]
            for each in (words, words * np.arange(len(words), dtype=np.uint64))
        )
        places = (np.hstack([batch.starts, batch.ends]) - start[:, None]).astype(np.uint64)
        parts = plain, weighted - plain * start.astype(np.uint64), places, batch.types
        keys.append(Terms.of("passage", np.arange(len(batch)), *parts).keys("passage"))
    return np.concatenate(keys)


def phrases(pairs: Pairs, is_parsed: bool) -> list[str]:
    """Each pair's linking words, such as "X president of Y" or "Y's X".

    Through a verb they are in path order, so that "on Y, X died" is "X died on Y" too.
    """
    return [phrase for batch in in_batches(pairs) for phrase in _phrases(batch, is_parsed)]


def support(pairs: Pairs, wordings: list[str]) -> np.ndarray:
    """How much each pair counts as evidence of a relation.

    Repeats of two names share a count of one, and so do the items of a list.
    """
    names = [tuple(span.text for span in pairs.spans(row)) for row in range(len(pairs))]
    # In a list, one mention is linked to several others by the same words.
    heads, tails = (list(zip(ends, wordings, strict=True)) for ends in pairs.ends.T.tolist())
    repeats, links = Counter(names), Counter(heads + tails)
    list_sizes = np.maximum([links[head] for head in heads], [links[tail] for tail in tails])
    return 1 / (list_sizes * [repeats[pair] for pair in names])


def entity_pairs(pairs: Pairs) -> EntityPairs:
    """Mentions with the same words and type, in any letter case, count as one entity.

    Models store these hashes, so a looser normal form would need a new format version.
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
    """Each pair's content words: between the two, or at the top of their path."""
    found: list[set[str]] = []
    for batch in in_batches(pairs):
        top = Slots.one_each(batch.paths.top).where(batch.paths.top >= 0)
        slots = top if where == "top" else batch.between
        is_telling = (batch["IS_ALPHA"] > batch["IS_STOP"]) & ~batch.in_mention
        slots, words = (
            slots.where(is_telling[slots.tokens]),
            [set[str]() for _ in range(len(batch))],
        )
        for row, key in zip(slots.rows.tolist(), batch.lemmas[slots.tokens].tolist(), strict=True):
            words[row].add(batch.text(key))
        found += words
    return found


def _in_one_clause(batch: PairBatch) -> np.ndarray:
    """Not through another mention, nor as items of a list, nor as two circumstances of one verb."""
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
    """(n, 2): a subject ranks first, then an argument that governs the other, then the rest."""
    (labels, up), length = batch.arcs, batch.paths.length
    rank = np.zeros(len(labels))
    for level, names in enumerate(_ROLES, 1):
        rank[is_one_of(labels, names)] = level
    prominence = np.zeros((len(batch), 2))
    rows, last = np.flatnonzero(length), np.cumsum(length) - 1
    for side, arc in enumerate(((last - length + 1)[rows], last[rows])):
        prominence[rows, side] = np.where(up[arc] == bool(side), len(_ROLES) - 0.5, rank[arc])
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
            placed |= {batch.starts[row, 0] + 0.1: HEAD, batch.starts[row, 1] + 0.2: TAIL}
            words = [word for _, word in sorted(placed.items())]
        phrase = " ".join(filter(None, words))
        results.append(phrase.replace(" ,", ",").replace(" '", "'").replace("( Y", "(Y)"))
    return results


def _word(batch: PairBatch, token: int) -> str:
    """A phrase is kept with the model, so another mention in it shows only as a gap."""
    text = batch.text(int(batch["LOWER"][token])).replace("’", "'").strip()
    return GAP if batch.in_mention[token] and text != "'s" else text
