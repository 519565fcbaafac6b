"""A batch of pairs as arrays over its tokens: what every feature group reads."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from spacy.attrs import ORTH
from spacy.strings import get_string_id
from spacy.tokens import Span
from spacy.vocab import Vocab
from thinc.util import to_numpy

from ..doc.candidates import Pairs
from ..doc.hidden import BLOCK_BREAK_ID
from ..syntax.paths import Paths, shortest_paths, token_depths
from .token_table import Slots, TokenTable

# Pairs further apart than this keep the words nearest each argument, so cost per pair is bounded.
MAX_BETWEEN = 40
MAX_DIRECT_GAP = 3


def word_vectors(vocab: Vocab, words: np.ndarray) -> np.ndarray:
    """The static vectors of these string ids, at unit length. A word that has none gets zeros."""
    table = vocab.vectors
    if table.mode == "default" and table.attr == ORTH:
        rows = to_numpy(table.find(keys=words.tolist()))
        vectors = to_numpy(table.data[rows]) * (rows >= 0)[:, None]
    else:
        found = [to_numpy(vocab.get_vector(key)) for key in words.tolist()]
        vectors = np.array(found, np.float32).reshape(len(words), vocab.vectors_length)
    return vectors / np.sqrt(np.vecdot(vectors, vectors)).clip(1e-9)[:, None]


class PairBatch:
    """Token attributes of the Docs laid end to end, and each pair's place among them.

    A pair has a first and a second argument. The learner reads it both ways and discovery puts
    the head first, so the first argument is the later one in the text where `reversed` is set.

    table: that of these pairs, or of a set that they were taken from. By default one is made.
    """

    #: Set while the groups that need it run.
    encoder: Any = None

    def __init__(self, pairs: Pairs, table: TokenTable | None = None) -> None:
        self.pairs, self.table = pairs, table or TokenTable(pairs)
        self.docs, self.vocab = self.table.docs, self.table.docs[0].vocab
        #: (n, 2): each pair's Doc, as a range of tokens.
        self.doc_bounds = self.table.doc_bounds(pairs.doc_index)
        #: (n, 2) each: where the first and the second argument start, and where they end.
        self.starts, self.ends = np.moveaxis(self.table.bounds(pairs.ends), 2, 0)
        self.types = pairs.types[pairs.ends]
        self.reversed = pairs.ends[:, 0] > pairs.ends[:, 1]
        # `TokenTable` gives these labels to tokens, so the vocabulary may lack them.
        self._strings = {get_string_id(label): label for label in ("nsubj", "dobj", "obj")}

    def __len__(self) -> int:
        return len(self.pairs)

    def spans(self) -> Iterator[tuple[Span, Span]]:
        """The arguments as Spans: the easy, slower way to write a feature group."""
        return (self.pairs.spans(row) for row in range(len(self)))

    def __getitem__(self, attribute: str) -> np.ndarray:
        """One `Doc.to_array` attribute, such as "LOWER", for every token."""
        return self.table[attribute]

    def intern(self, text: str) -> int:
        """The id of a string, without adding it to the pipeline's vocabulary."""
        key = get_string_id(text)
        self._strings[key] = text
        return key

    def text(self, key: int) -> str:
        return self._strings.get(key) or self.vocab.strings[key]

    def mapped(self, keys: np.ndarray, template: str) -> np.ndarray:
        """String ids with a format applied to each, such as "↑{}"."""
        unique, inverse = np.unique(keys, return_inverse=True)
        mapped = [self.intern(template.format(self.text(key))) for key in unique.tolist()]
        return np.array(mapped, np.uint64)[inverse].reshape(keys.shape)

    def has(self, attribute: str, *values: str) -> np.ndarray:
        """For every token, whether the attribute is one of these strings."""
        return self.table.has(attribute, *values)

    @cached_property
    def lemmas(self) -> np.ndarray:
        """Lemmas, or lower-cased words for names and where there is no lemmatizer."""
        plain = (self["LEMMA"] == 0) | self.has("POS", "PROPN")
        return np.where(plain, self["LOWER"], self["LEMMA"])

    @property
    def heads(self) -> np.ndarray:
        """Each token's head, with passives turned active."""
        return self.table.active_parse[0]

    @property
    def deps(self) -> np.ndarray:
        """Each token's dependency label, with passives turned active."""
        return self.table.active_parse[1]

    @cached_property
    def roots(self) -> np.ndarray:
        """(n, 2): each argument's highest token in the parse; the last one, among equals."""
        inside = Slots.ranges(self.starts.ravel(), self.ends.ravel())
        filler = (self["IS_PUNCT"] | self["IS_SPACE"])[inside.tokens]
        depth = token_depths(self.heads)[inside.tokens]
        order = np.lexsort((-inside.tokens, depth, filler, inside.rows))
        firsts = np.searchsorted(inside.rows, np.arange(self.starts.size))
        return inside.tokens[order[firsts]].reshape(-1, 2)

    @cached_property
    def paths(self) -> Paths:
        return shortest_paths(self.heads, self.roots, self.has("DEP", "conj"))

    @cached_property
    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        """The label of each arc of `paths`, and whether it goes up.

        A noun with a relative clause or a participle counts as that verb's subject or object, so
        "A, which bought B" has the arcs of "A bought B" too.
        """
        roles, child = self.table.noun_roles, self.paths.child
        is_turned = roles[child] != 0
        return np.where(is_turned, roles[child], self.deps[child]), self.paths.up ^ is_turned

    @cached_property
    def on_path(self) -> Slots:
        """The tokens that each path passes through, without its two ends."""
        paths = self.paths
        reached = np.where(paths.up, self.heads[paths.child], paths.child)
        return Slots(paths.rows[paths.inner], reached[paths.inner])

    @cached_property
    def linking_words(self) -> Slots:
        """The words on the path or, where it is a single arc, the few between the arguments."""
        start, end = self.gap
        is_direct = (self.paths.length <= 1) & (end - start <= MAX_DIRECT_GAP)
        extra = self.between.where(is_direct[self.between.rows])
        rows = np.r_[self.on_path.rows, extra.rows]
        order = np.argsort(rows, kind="stable")
        return Slots(rows[order], np.r_[self.on_path.tokens, extra.tokens][order])

    @cached_property
    def keywords(self) -> Slots:
        """The nouns, verbs and adjectives among the linking words; all of them if there is none."""
        words = self.linking_words
        is_content = self.has("POS", "NOUN", "PROPN", "VERB", "ADJ")[words.tokens]
        return words.where(is_content | (words.where(is_content).count(len(self)) == 0)[words.rows])

    @property
    def in_mention(self) -> np.ndarray:
        """For every token, whether a mention covers it."""
        return self.table.in_mention

    @property
    def in_one_list(self) -> np.ndarray:
        """For each pair, whether both are items of "A, B and C". Parsers misread long lists."""
        return self.table.in_one_list(self.pairs.ends)

    @cached_property
    def gap(self) -> tuple[np.ndarray, np.ndarray]:
        """The range of tokens between the arguments; empty where they touch or overlap."""
        start = self.ends.min(axis=1)
        return start, np.maximum(self.starts.max(axis=1), start)

    @cached_property
    def between(self) -> Slots:
        start, end = self.gap
        near_left = np.minimum(start + MAX_BETWEEN // 2, end)
        near_right = np.maximum(end - MAX_BETWEEN // 2, near_left)
        halves = Slots.ranges(
            np.column_stack([start, near_right]).ravel(), np.column_stack([near_left, end]).ravel()
        )
        return self._words(Slots(halves.rows // 2, halves.tokens))

    def argument(self, side: int) -> Slots:
        """The words of the first (0) or second (1) argument."""
        return self._words(Slots.ranges(self.starts[:, side], self.ends[:, side]))

    def before(self, window: int) -> Slots:
        end = self.starts.min(axis=1)
        return self._words(Slots.ranges(np.maximum(end - window, self.doc_bounds[:, 0]), end))

    def after(self, window: int) -> Slots:
        start = self.ends.max(axis=1)
        return self._words(Slots.ranges(start, np.minimum(start + window, self.doc_bounds[:, 1])))

    def mean_vectors(self, slots: Slots) -> np.ndarray:
        """For each pair, the mean of these tokens' static vectors, each at unit length."""
        from scipy.sparse import csr_array  # not at import: every spaCy pipeline imports this file

        words, word = np.unique(self["ORTH"][slots.tokens], return_inverse=True)
        vectors = word_vectors(self.vocab, words)
        counts = slots.count(len(self))
        shares, edges = (1 / counts[slots.rows]).astype(np.float32), np.r_[0, np.cumsum(counts)]
        return csr_array((shares, word, edges), (len(self), len(words))) @ vectors

    def _words(self, slots: Slots) -> Slots:
        is_layout = self["NORM"][slots.tokens] == BLOCK_BREAK_ID
        return slots.where((self["IS_SPACE"][slots.tokens] == 0) & ~is_layout)
