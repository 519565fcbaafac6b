"""A batch of pairs as arrays over its tokens: what every feature group reads."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Span

from ..doc.candidates import Pairs
from ..syntax.labels import IN_THE_ACTIVE
from ..syntax.paths import DependencyPaths, shortest_paths
from .token_table import Slots, TokenTable

# Pairs further apart than this keep the words nearest each argument, so cost per pair is bounded.
MAX_BETWEEN = 40
MAX_DIRECT_GAP = 3
#: The five parts of an instance, after Chen et al. (2006).
PARTS = ("before", "first", "between", "second", "after")
_PART_OF_RANGE = np.array([0, 1, 2, 2, 3, 4])
# `TokenTable` gives these labels to tokens, so the vocabulary may lack them.
_ACTIVE_LABELS = {get_string_id(label): label for label in IN_THE_ACTIVE.values()}

Range = tuple[np.ndarray, np.ndarray]


class PairBatch:
    """Holds the token attributes of some Docs, laid end to end, and each pair's place among them.

    A pair has a first and a second argument. The learner reads it both ways and discovery puts
    the head first, so the first argument is the later one in the text where `reversed` is set.

    table: that of these pairs, or of a set that they were taken from. By default one is made.
    """

    #: Set while the groups that need it run.
    encoder: Any = None

    def __init__(self, pairs: Pairs, table: TokenTable | None = None) -> None:
        self.pairs, self.table = pairs, table or TokenTable(pairs)
        self.docs, self.vocab = self.table.docs, self.table.docs[0].vocab
        bounds = self.table.bounds(pairs.ends)
        #: (n, 2) each: where the first and the second argument start, and where they end.
        self.starts, self.ends = bounds[..., 0], bounds[..., 1]
        self.types = pairs.types[pairs.ends]
        self.reversed = pairs.ends[:, 0] > pairs.ends[:, 1]
        self._strings = dict(_ACTIVE_LABELS)
        self._parts: dict[int, tuple[Slots, np.ndarray]] = {}

    def __len__(self) -> int:
        return len(self.pairs)

    def spans(self) -> Iterator[tuple[Span, Span]]:
        """Yield the arguments as Spans: the easy, slower way to write a feature group."""
        return (self.pairs.spans(row) for row in range(len(self)))

    def __getitem__(self, attribute: str) -> np.ndarray:
        """Return one `Doc.to_array` attribute, such as "LOWER", for every token."""
        return self.table[attribute]

    def intern(self, text: str) -> int:
        """Return the id of a string, without adding it to the pipeline's vocabulary."""
        key = get_string_id(text)
        self._strings[key] = text
        return key

    def text(self, key: int) -> str:
        """Return the string that has this id."""
        return self._strings.get(key) or self.vocab.strings[key]

    def mapped(self, keys: np.ndarray, template: str) -> np.ndarray:
        """Return string ids with a format applied to each, such as "↑{}"."""
        distinct = sorted(set(keys.ravel().tolist()))
        mapped = [self.intern(template.format(self.text(key))) for key in distinct]
        return np.array(mapped, np.uint64)[np.array(distinct, np.uint64).searchsorted(keys)]

    def has(self, attribute: str, *values: str) -> np.ndarray:
        """Return for every token whether the attribute is one of these strings."""
        return self.table.has(attribute, *values)

    @cached_property
    def lemmas(self) -> np.ndarray:
        """Return the lemmas, or lower-cased words for names and where there is no lemmatizer."""
        plain = (self["LEMMA"] == 0) | self.has("POS", "PROPN")
        return np.where(plain, self["LOWER"], self["LEMMA"])

    @property
    def heads(self) -> np.ndarray:
        """Return each token's head, with passives turned active."""
        return self.table.active_parse[0]

    @property
    def deps(self) -> np.ndarray:
        """Return each token's dependency label, with passives turned active."""
        return self.table.active_parse[1]

    @cached_property
    def doc_bounds(self) -> np.ndarray:
        """Return the start and the end of each pair's Doc, with shape (n, 2)."""
        return self.table.doc_bounds(self.pairs.doc_index)

    @cached_property
    def roots(self) -> np.ndarray:
        """Return each argument's highest token in the parse, with shape (n, 2)."""
        return self.table.roots(self.pairs.ends)

    @cached_property
    def paths(self) -> DependencyPaths:
        """Return each pair's dependency path, from the first argument to the second."""
        return shortest_paths(self.heads, self.roots, self.table.first_conjuncts)

    @cached_property
    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the label of each arc of `paths`, and whether it goes up.

        A noun with a relative clause or a participle counts as that verb's subject or object, so
        "A, which bought B" has the arcs of "A bought B" too.
        """
        roles, child = self.table.noun_roles, self.paths.child
        is_turned = roles[child] != 0
        return np.where(is_turned, roles[child], self.deps[child]), self.paths.up ^ is_turned

    @cached_property
    def directed_arcs(self) -> np.ndarray:
        """Return each arc of `paths` as one string id, such as that of "↑nsubj"."""
        labels, up = self.arcs
        return np.where(up, self.mapped(labels, "↑{}"), self.mapped(labels, "↓{}"))

    @cached_property
    def on_path(self) -> Slots:
        """Return the tokens that each path passes through, without its two ends."""
        paths = self.paths
        reached = np.where(paths.up, self.heads[paths.child], paths.child)
        return Slots(paths.rows[paths.inner], reached[paths.inner])

    @cached_property
    def linking_words(self) -> Slots:
        """Return the words on the path or, if it is a single arc, the few between the arguments."""
        start, end = self.gap
        is_direct = (self.paths.length <= 1) & (end - start <= MAX_DIRECT_GAP)
        extra = self.between.where(is_direct[self.between.rows])
        rows = np.concatenate([self.on_path.rows, extra.rows])
        order = rows.argsort(kind="stable")
        return Slots(rows[order], np.concatenate([self.on_path.tokens, extra.tokens])[order])

    @cached_property
    def keywords(self) -> Slots:
        """Return the nouns, verbs and adjectives among the linking words, or else all of these."""
        words = self.linking_words
        is_content = self.has("POS", "NOUN", "PROPN", "VERB", "ADJ")[words.tokens]
        return words.where(is_content | (words.where(is_content).count(len(self)) == 0)[words.rows])

    @property
    def in_mention(self) -> np.ndarray:
        """Return for every token whether a mention covers it."""
        return self.table.in_mention

    @cached_property
    def is_content(self) -> np.ndarray:
        """Return for every token whether it is a word, but neither a stop word nor in a mention."""
        return (self["IS_ALPHA"] > self["IS_STOP"]) & ~self.in_mention

    @property
    def in_one_list(self) -> np.ndarray:
        """Return whether both arguments are items of "A, B and C". Parsers misread long lists."""
        return self.table.in_one_list(self.pairs.ends)

    @cached_property
    def gap(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the range of tokens between the arguments, which is empty if they overlap."""
        start = np.minimum(*self.ends.T)
        return start, np.maximum(np.maximum(*self.starts.T), start)

    @cached_property
    def mention_distance(self) -> np.ndarray:
        """Return how many mentions apart the arguments are: 1 if there is none between them."""
        return np.abs(np.subtract(*self.pairs.ends.T))

    @cached_property
    def between(self) -> Slots:
        """Return the words between the arguments, or the `MAX_BETWEEN` that are nearest them."""
        return self._words(*self._halves_between)[0]

    def argument(self, side: int) -> Slots:
        """Return the words of the first (0) or second (1) argument."""
        return self._words((self.starts[:, side], self.ends[:, side]))[0]

    def before(self, window: int) -> Slots:
        """Return up to `window` words before the pair."""
        return self._words(self._range_before(window))[0]

    def after(self, window: int) -> Slots:
        """Return up to `window` words after the pair."""
        return self._words(self._range_after(window))[0]

    def parts(self, window: int) -> tuple[Slots, np.ndarray]:
        """Return the words of all five parts, and the position in `PARTS` of each word's part."""
        if window not in self._parts:
            first, second = zip(self.starts.T, self.ends.T, strict=True)
            before, after = self._range_before(window), self._range_after(window)
            words, number = self._words(before, first, *self._halves_between, second, after)
            self._parts[window] = words, _PART_OF_RANGE[number]
        return self._parts[window]

    def token_vectors(self, tokens: np.ndarray) -> np.ndarray:
        """Return each token's vector from a transformer base, or else its static one."""
        vectors, row_of = self.table.vectors
        return vectors[row_of[tokens]]

    def mean_vectors(self, slots: Slots) -> np.ndarray:
        """Return for each pair the mean of these tokens' vectors."""
        return self.table.mean_vectors(slots, len(self))

    @cached_property
    def _halves_between(self) -> tuple[Range, Range]:
        """Return the two ranges that `between` reads: one next to each argument."""
        start, end = self.gap
        near_left = np.minimum(start + MAX_BETWEEN // 2, end)
        return (start, near_left), (np.maximum(end - MAX_BETWEEN // 2, near_left), end)

    def _range_before(self, window: int) -> Range:
        end = np.minimum(*self.starts.T)
        return np.maximum(end - window, self.doc_bounds[:, 0]), end

    def _range_after(self, window: int) -> Range:
        start = np.maximum(*self.ends.T)
        return start, np.minimum(start + window, self.doc_bounds[:, 1])

    def _words(self, *ranges: Range) -> tuple[Slots, np.ndarray]:
        """Return each pair's words in some ranges of tokens, and which range each word is in."""
        slots = Slots.ranges(*np.array(ranges).transpose(1, 2, 0).reshape(2, -1))
        is_word = self.table.is_word[slots.tokens]
        rows, number = np.divmod(slots.rows[is_word], len(ranges))
        return Slots(rows, slots.tokens[is_word]), number
