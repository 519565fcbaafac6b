"""A batch of pairs as arrays over its tokens: what every feature group reads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from spacy.attrs import NORM, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Span
from spacy.vocab import Vocab
from thinc.util import to_numpy

from ..doc.candidates import Pairs
from ..doc.hidden import BLOCK_BREAK_ID, HIDDEN_ID
from .paths import Paths, shortest_paths, token_depths

# Pairs further apart than this keep the words nearest each argument, so cost per pair is bounded.
MAX_BETWEEN = 40
MAX_DIRECT_GAP = 3


def is_one_of(keys: np.ndarray, strings: Iterable[str]) -> np.ndarray:
    return np.isin(keys, np.array([get_string_id(string) for string in strings], np.uint64))


def word_vectors(vocab: Vocab, words: np.ndarray) -> np.ndarray:
    """The static vectors of these string ids, at unit length. A word that has none gets zeros."""
    table = vocab.vectors
    if table.mode == "default" and table.attr == ORTH:
        rows = to_numpy(table.find(keys=words.tolist()))
        vectors = to_numpy(table.data[rows]) * (rows >= 0)[:, None]
    else:
        found = [to_numpy(vocab.get_vector(key)) for key in words.tolist()]
        vectors = np.array(found, np.float32).reshape(len(words), vocab.vectors_length)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


@dataclass(frozen=True)
class Slots:
    """Some tokens of each pair: `tokens[i]` belongs to pair `rows[i]`, in order."""

    rows: np.ndarray
    tokens: np.ndarray

    @classmethod
    def ranges(cls, starts: np.ndarray, ends: np.ndarray) -> "Slots":
        lengths = np.maximum(ends - starts, 0)
        rows = np.repeat(np.arange(len(starts)), lengths)
        return cls(rows, np.arange(len(rows)) + (starts - np.cumsum(lengths) + lengths)[rows])

    @classmethod
    def one_each(cls, tokens: np.ndarray) -> "Slots":
        return cls(np.arange(len(tokens)), tokens)

    def where(self, keep: np.ndarray) -> "Slots":
        return Slots(self.rows[keep], self.tokens[keep])

    def count(self, n_pairs: int) -> np.ndarray:
        return np.bincount(self.rows, minlength=n_pairs)


class PairBatch:
    """Token attributes of the Docs laid end to end, and each pair's place among them.

    A pair has a first and a second argument. The learner reads it both ways and discovery puts
    the head first, so the first argument is the later one in the text where `reversed` is set.

    keep_hidden: whether the line breaks and citation marks within sentences count as tokens. By
        default they do not, so that a pair is described alike however its text was laid out.
    """

    #: Set while the groups that need it run.
    encoder: Any = None

    def __init__(self, pairs: Pairs, keep_hidden: bool = False) -> None:
        self.pairs = pairs
        self._used, position = np.unique(pairs.doc_index, return_inverse=True)
        self.docs = [pairs.docs[index] for index in self._used.tolist()]
        self.vocab = self.docs[0].vocab
        self._firsts = firsts = np.cumsum([0, *map(len, self.docs)])
        bounds = pairs.bounds[pairs.ends] + firsts[position, None, None]
        is_kept = keep_hidden | (np.concatenate([d.to_array(NORM) for d in self.docs]) != HIDDEN_ID)
        is_kept[bounds[..., 0]] = True  # an argument needs a token
        self._kept = np.flatnonzero(is_kept)
        #: From a position in the Docs laid end to end, to the position among the tokens kept.
        self._position = np.r_[0, np.cumsum(is_kept)]
        self._edges = edges = self._position[firsts]
        #: (n, 2): each pair's Doc, as a range of tokens.
        self.doc_bounds = np.column_stack([edges[position], edges[position + 1]])
        #: (n, 2) each: where the first and the second argument start, and where they end.
        self.starts, self.ends = np.moveaxis(self._position[bounds], 2, 0)
        self.types = pairs.types[pairs.ends]
        self.reversed = pairs.ends[:, 0] > pairs.ends[:, 1]
        self._columns: dict[str, np.ndarray] = {}
        self._strings: dict[int, str] = {}

    def __len__(self) -> int:
        return len(self.pairs)

    def spans(self) -> Iterator[tuple[Span, Span]]:
        """The arguments as Spans: the easy, slower way to write a feature group."""
        return (self.pairs.spans(row) for row in range(len(self)))

    def __getitem__(self, attribute: str) -> np.ndarray:
        """One `Doc.to_array` attribute, such as "LOWER", for every token."""
        if attribute not in self._columns:
            column = np.concatenate([d.to_array(attribute) for d in self.docs])[self._kept]
            if attribute == "HEAD":
                heads = self._position[self._kept + column.astype(np.int64)]
                column = (heads - np.arange(len(heads))).astype(np.uint64)
            self._columns[attribute] = column
        return self._columns[attribute]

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
        return is_one_of(self[attribute], values)

    @cached_property
    def lemmas(self) -> np.ndarray:
        """Lemmas, or lower-cased words for names and where there is no lemmatizer."""
        plain = (self["LEMMA"] == 0) | self.has("POS", "PROPN")
        return np.where(plain, self["LOWER"], self["LEMMA"])

    @property
    def heads(self) -> np.ndarray:
        """Each token's head, with passives turned active."""
        return self._active_parse[0]

    @property
    def deps(self) -> np.ndarray:
        """Each token's dependency label, with passives turned active."""
        return self._active_parse[1]

    @cached_property
    def _active_parse(self) -> tuple[np.ndarray, np.ndarray]:
        """The parse in which "B was bought by A" has the path of "A bought B"."""
        offsets, deps = self["HEAD"].astype(np.int64), self["DEP"].copy()
        heads = np.arange(len(offsets)) + offsets
        agents = self.has("DEP", "pobj") & self.has("DEP", "agent")[heads]
        deps[agents | self.has("DEP", "obl:agent")] = self.intern("nsubj")
        deps[self.has("DEP", "nsubjpass")] = self.intern("dobj")
        deps[self.has("DEP", "nsubj:pass")] = self.intern("obj")
        return np.where(agents, heads[heads], heads), deps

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
        subject, object_ = self.intern("nsubj"), self.intern("dobj")
        roles = np.zeros(len(self.deps), np.uint64)
        participles = self.has("DEP", "acl")
        roles[participles & self.has("TAG", "VBG")] = subject
        roles[participles & self.has("TAG", "VBN", "VBD")] = object_
        pronouns = self.has("TAG", "WDT", "WP") & is_one_of(self.deps, ["nsubj", "dobj"])
        pronouns &= self.has("DEP", "relcl")[self.heads]
        roles[self.heads[pronouns]] = self.deps[pronouns]
        child = self.paths.child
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

    @cached_property
    def in_mention(self) -> np.ndarray:
        """For every token, whether a mention covers it."""
        _, starts, ends = self._all_mentions
        covered = np.zeros(self._edges[-1], bool)
        covered[Slots.ranges(starts, ends).tokens] = True
        return covered

    @cached_property
    def in_one_list(self) -> np.ndarray:
        """For each pair, whether both are items of "A, B and C". Parsers misread long lists."""
        mentions, starts, ends = self._all_mentions
        marks = np.r_[0, np.cumsum(self.has("ORTH", ",", ";") | self.has("POS", "CCONJ", "DET"))]
        conjunctions = np.r_[0, np.cumsum(self.has("POS", "CCONJ"))]
        after, before, types = ends[:-1], starts[1:], self.pairs.types[mentions]
        continues = (after < before) & (marks[before] - marks[after] == before - after)
        continues &= (types[:-1] == types[1:]) & (np.diff(self.pairs.doc_of[mentions]) == 0)
        run = np.r_[0, np.cumsum(~continues)]
        is_joined = np.r_[False, continues & (conjunctions[before] > conjunctions[after])]
        is_list = (np.bincount(run, is_joined) > 0) & (np.bincount(run) > 2)
        first, second = run[np.searchsorted(mentions, self.pairs.ends)].T
        return (first == second) & is_list[first]

    @cached_property
    def _all_mentions(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Every mention of the batch's Docs: its index in `pairs`, its start and its end."""
        found = Slots.ranges(*np.searchsorted(self.pairs.doc_of, [self._used, self._used + 1]))
        bounds = self.pairs.bounds[found.tokens] + self._firsts[found.rows, None]
        starts, ends = self._position[bounds].T
        return found.tokens, starts, ends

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
        shares = (1 / slots.count(len(self))[slots.rows]).astype(np.float32)
        return csr_array((shares, (slots.rows, word)), (len(self), len(words))) @ vectors

    def _words(self, slots: Slots) -> Slots:
        is_layout = self["NORM"][slots.tokens] == BLOCK_BREAK_ID
        return slots.where((self["IS_SPACE"][slots.tokens] == 0) & ~is_layout)
