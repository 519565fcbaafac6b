"""The feature groups that look beyond a pair, at its sentences and at its whole document."""

import numpy as np

from ..syntax.labels import NOMINAL_SUBJECTS
from .batch import PairBatch
from .groups import SIDES, by_side, thresholds
from .registry import feature_group
from .terms import Terms
from .token_table import Slots

# A sentence is described by at most this many of its first tokens.
MAX_SENTENCE = 60
# An entity is described by at most this many of the first nouns that are said of it.
MAX_NOUNS = 12


@feature_group("salience")
def salience(batch: PairBatch) -> list[Terms]:
    """Say how early and how often each entity is mentioned, and how it ranks within its type."""
    table = batch.table
    entities, n_sentences = table.entities, table.sentence_edges.size
    occurrences = np.unique(entities * n_sentences + table.sentence_of(table.mention_starts))
    # These arrays have a row for each entity, in the order of their first mentions.
    first = np.unique(entities, return_index=True)[1]
    counts = np.bincount(occurrences // n_sentences)
    docs = table.mention_docs[first]
    types = np.unique(table.mention_types[first], return_inverse=True)[1]
    # A kind is a type within one Doc.
    _, earliest, kinds, n_alike = np.unique(
        docs * len(first) + types, return_index=True, return_inverse=True, return_counts=True
    )
    commonest = np.lexsort((-counts, kinds))[n_alike.cumsum() - n_alike]
    opening = table.sentence_of(table.doc_edges[docs])
    flags = {
        "opens the document": docs.searchsorted(docs) == np.arange(len(first)),
        "in the first sentence": table.sentence_of(table.mention_starts[first]) == opening,
        "earliest of its type": earliest[kinds] == np.arange(len(first)),
        "commonest of its type": commonest[kinds] == np.arange(len(first)),
    }
    terms = []
    for side, own in zip(SIDES, entities[table.own(batch.pairs.ends)].T, strict=True):
        holds = np.array([flag[own] for flag in flags.values()])
        names = [f"{side} {negation}{name}" for negation in ("", "not ") for name in flags]
        terms += [
            Terms.flags(names, np.concatenate([holds, ~holds])),
            thresholds(f"sentences with the {side}", counts[own], (1, 2, 4)),
            thresholds(f"entities like the {side}", n_alike[kinds[own]], (1, 3)),
        ]
    return terms


@feature_group("surroundings")
def surroundings(batch: PairBatch) -> list[Terms]:
    """Return the words on both sides of each argument. A mention is replaced by its type."""
    table = batch.table
    words = np.append(batch["LOWER"], np.uint64(0))
    words[table.mention_tokens.tokens] = table.mention_types[table.mention_tokens.rows]
    start, end = batch.doc_bounds.T[..., None]

    def at(positions: np.ndarray) -> np.ndarray:
        return words[np.where((positions >= start) & (positions < end), positions, -1)]

    before = [at(batch.starts - distance) for distance in (1, 2, 3)]
    after = [at(batch.ends + distance) for distance in (0, 1)]
    return [
        by_side("follows", before[0]),
        by_side("follows both", before[1], before[0]),
        by_side("precedes", after[0]),
        by_side("precedes both", *after),
        *(by_side("soon follows", word) for word in before[1:]),
        by_side("soon precedes", after[1]),
    ]


@feature_group("argument_shapes", role="arguments")
def argument_shapes(batch: PairBatch) -> list[Terms]:
    """Return each argument's shape, its last word, and the type that the recognizer gave it."""
    first, last = batch.starts, batch.ends - 1
    shapes = (
        np.where(first + n <= last, batch["SHAPE"][last.clip(max=first + n)], 0) for n in range(4)
    )
    return [
        by_side("shape", *shapes),
        by_side("last word", batch["LOWER"][last]),
        by_side("recognized as", batch["ENT_TYPE"][batch.roots]),
    ]


@feature_group("sentence_vector", needs=["vectors"], role="wording")
def sentence_vector(batch: PairBatch) -> np.ndarray:
    """Return the mean vector of the content words in the later argument's sentence."""
    return _sentence_vectors(batch, batch.starts.max(axis=1))


@feature_group("opening_vector", needs=["vectors"], dimensions=32)
def opening_vector(batch: PairBatch) -> np.ndarray:
    """Return the mean vector of the content words in the first sentence, which gives the topic."""
    return _sentence_vectors(batch, batch.doc_bounds[:, 0])


@feature_group("description_vector", needs=["vectors", "parser"], role="arguments")
def description_vector(batch: PairBatch) -> np.ndarray:
    """Return the mean vector of the nouns that the document uses for the first argument's entity.

    They are titles, appositions and predicates: "Chancellor Voss", "Voss is a Danish chemist".
    """
    table, heads = batch.table, batch.heads
    tokens = np.arange(len(heads))
    subjects, subject_of = np.flatnonzero(batch.has("DEP", *NOMINAL_SUBJECTS)), tokens.copy()
    subject_of[heads[subjects]] = subjects
    described = np.where(batch.has("DEP", "appos", "compound", "nmod", "conj"), heads, tokens)
    described = np.where(batch.has("DEP", "attr"), subject_of[heads], described)
    appositions = np.flatnonzero(batch.has("DEP", "appos") & batch.in_mention)
    described[heads[appositions]] = appositions
    # A modifier of such a noun, or the next in a list of them, describes the entity too.
    described = np.where(batch.in_mention[described], described, described[described])

    entity_at = np.full(len(heads), -1)
    entity_at[table.mention_tokens.tokens] = table.entities[table.mention_tokens.rows]
    nouns = np.flatnonzero((entity_at[described] >= 0) & ~batch.in_mention)
    nouns = nouns[entity_at[described[nouns]].argsort(kind="stable")]
    wanted, index = np.unique(
        table.entities[table.own(batch.pairs.ends[:, 0])], return_inverse=True
    )
    starts, ends = entity_at[described[nouns]].searchsorted([wanted, wanted + 1])
    slots = Slots.ranges(starts, np.minimum(ends, starts + MAX_NOUNS))
    return table.mean_vectors(Slots(slots.rows, nouns[slots.tokens]), len(wanted))[index]


def _sentence_vectors(batch: PairBatch, tokens: np.ndarray) -> np.ndarray:
    """Return the mean vector of the content words in each of these tokens' sentences."""
    table = batch.table
    sentences, index = np.unique(table.sentence_of(tokens), return_inverse=True)
    starts, ends = table.sentence_edges[sentences], table.sentence_edges[sentences + 1]
    slots = Slots.ranges(starts, np.minimum(ends, starts + MAX_SENTENCE))
    return table.mean_vectors(slots.where(batch.is_content[slots.tokens]), len(sentences))[index]
