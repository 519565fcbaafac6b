"""The tokens of some Docs, laid end to end as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from spacy.attrs import IDS
from spacy.strings import get_string_id
from thinc.api import NumpyOps

from ..doc.candidates import Pairs
from ..doc.hidden import BLOCK_BREAK_ID, HIDDEN_ID
from ..doc.sentences import sentence_starts
from ..doc.token_vectors import get_token_vectors, has_token_vectors
from ..syntax.labels import AGENT_PREPOSITION, IN_THE_ACTIVE, OBJECT, SUBJECT
from ..syntax.paths import first_conjuncts, token_depths
from ..util.arrays import is_among, running_totals
from .vector_table import word_vectors

# The attributes that the default groups read are fetched in one pass over each Doc.
_USUAL = (
    *("ORTH", "LOWER", "NORM", "LEMMA", "POS", "TAG", "DEP", "HEAD"),
    *("IS_SPACE", "IS_PUNCT", "IS_ALPHA", "IS_STOP"),
)
_USUAL_IDS = [IDS[name] for name in _USUAL]
_OPS = NumpyOps()


def is_one_of(keys: np.ndarray, strings: Iterable[str]) -> np.ndarray:
    """Return for each string id whether it is that of one of the strings."""
    wanted = _sorted_ids(*strings)
    return keys == wanted if len(wanted) == 1 else is_among(keys, wanted)


@lru_cache(maxsize=256)
def _sorted_ids(*strings: str) -> np.ndarray:
    return np.array(sorted(map(get_string_id, strings)), np.uint64)


@dataclass(frozen=True)
class Slots:
    """Holds some tokens of each pair: `tokens[i]` belongs to pair `rows[i]`. Rows are in order."""

    rows: np.ndarray
    tokens: np.ndarray

    @classmethod
    def ranges(cls, starts: np.ndarray, ends: np.ndarray) -> "Slots":
        """Give each pair the tokens from its start up to its end."""
        lengths = np.maximum(ends - starts, 0)
        rows = np.arange(len(starts)).repeat(lengths)
        return cls(rows, np.arange(len(rows)) + (ends - lengths.cumsum())[rows])

    @classmethod
    def one_each(cls, tokens: np.ndarray) -> "Slots":
        return cls(np.arange(len(tokens)), tokens)

    def where(self, keep: np.ndarray) -> "Slots":
        return Slots(self.rows[keep], self.tokens[keep])

    def count(self, n_pairs: int) -> np.ndarray:
        """Return how many tokens each pair has."""
        return np.bincount(self.rows, minlength=n_pairs)

    def padded(self, values: np.ndarray, n_pairs: int) -> np.ndarray:
        """Return the values of each pair's tokens in one row, padded with zeros."""
        columns = np.arange(len(self.rows)) - self.rows.searchsorted(self.rows)
        table = np.zeros((n_pairs, columns.max(initial=0) + 1), values.dtype)
        table[self.rows, columns] = values[self.tokens]
        return table


class TokenTable:
    """Holds what is known of each token in the Docs of some pairs, computed when first needed.

    Batches of any of those pairs can share one table, so that the Docs are read only once.

    keep_hidden: whether the line breaks and citation marks within sentences count as tokens. By
        default they do not, so that a pair is described alike however its text was laid out.

    The Docs' mentions are numbered anew within the table: see `own`. `mention_docs`,
    `mention_types`, `mention_starts` and `entities` have a row for each.
    """

    def __init__(self, pairs: Pairs, keep_hidden: bool = False) -> None:
        self._used = used = np.array(sorted(set(pairs.doc_index.tolist())), np.int64)
        self.docs = [pairs.docs[index] for index in used.tolist()]
        firsts = running_totals(np.array([len(doc) for doc in self.docs]))
        homes = Slots.ranges(pairs.doc_of.searchsorted(used), pairs.doc_of.searchsorted(used + 1))
        self._mentions, self.mention_docs = homes.tokens, homes.rows
        self.mention_types = pairs.types[self._mentions]
        self._entities, self._firsts = pairs.entities, firsts
        bounds = pairs.bounds[self._mentions] + firsts[self.mention_docs, None]

        columns = np.concatenate([doc.to_array(_USUAL_IDS) for doc in self.docs]).T
        is_kept = keep_hidden | (columns[_USUAL.index("NORM")] != HIDDEN_ID)
        is_kept[bounds[self.own(pairs.ends), 0]] = True  # an argument needs a token
        self._kept = is_kept.nonzero()[0]
        # From a position in the Docs laid end to end, to the position among the tokens kept.
        position = running_totals(is_kept)
        self._bounds, self.doc_edges = position[bounds], position[firsts]
        self._columns = dict(zip(_USUAL, columns.take(self._kept, axis=1), strict=True))
        self._heads = position[self._kept + self["HEAD"].astype(np.int64)]
        self._columns["HEAD"] = (self._heads - np.arange(len(self._kept))).astype(np.uint64)

    def __getitem__(self, attribute: str) -> np.ndarray:
        """Return one `Doc.to_array` attribute, such as "LOWER", for every token."""
        if attribute not in self._columns:
            column = np.concatenate([doc.to_array(attribute) for doc in self.docs])
            self._columns[attribute] = column[self._kept]
        return self._columns[attribute]

    def has(self, attribute: str, *values: str) -> np.ndarray:
        """Return for every token whether the attribute is one of these strings."""
        return is_one_of(self[attribute], values)

    def bounds(self, mentions: np.ndarray) -> np.ndarray:
        """Return the start and the end of each mention, given by its index, along a new axis."""
        return self._bounds[self.own(mentions)]

    def roots(self, mentions: np.ndarray) -> np.ndarray:
        """Return each mention's highest token in the parse; the last one, among equals."""
        return self._roots[self.own(mentions)]

    def doc_bounds(self, doc_index: np.ndarray) -> np.ndarray:
        """Return the start and the end of each Doc, given by its index in the pairs' Docs."""
        return self.doc_edges[self._used.searchsorted(doc_index)[:, None] + np.arange(2)]

    def in_one_list(self, mentions: np.ndarray) -> np.ndarray:
        """Return for each row of two mentions whether both are items of "A, B and C"."""
        run, is_list = self._runs
        first, second = run[self.own(mentions).T]
        return (first == second) & is_list[first]

    @cached_property
    def is_word(self) -> np.ndarray:
        """Return for every token whether it is neither white space nor a break between blocks."""
        return (self["IS_SPACE"] == 0) & (self["NORM"] != BLOCK_BREAK_ID)

    @cached_property
    def in_mention(self) -> np.ndarray:
        """Return for every token whether a mention covers it."""
        covered = np.zeros(len(self._kept), bool)
        covered[self.mention_tokens.tokens] = True
        return covered

    @cached_property
    def vectors(self) -> tuple[np.ndarray, np.ndarray]:
        """Return a table of vectors whose row 0 is zeros, and each token's row in it.

        They are those of a transformer base, or else the words' static vectors at unit length.
        """
        if has_token_vectors(self.docs[0]):
            found: list[Any] = [get_token_vectors(doc) for doc in self.docs]
            # The middle layer knows more of a word's meaning than the last, which is tuned to tags.
            middle = [each[:, : each.shape[1] // 2] for each in found]
            vectors = np.concatenate([np.zeros_like(middle[0][:1]), *middle], dtype=np.float32)
            return vectors, self._kept.astype(np.int32) + 1
        words = np.array(sorted({0, *self["ORTH"].tolist()}), np.uint64)
        vectors = word_vectors(self.docs[0].vocab, words)
        vectors[0] = 0
        return vectors, words.searchsorted(self["ORTH"]).astype(np.int32)

    @cached_property
    def active_parse(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the heads and labels of a parse in which "B was bought by A" is "A bought B"."""
        heads, deps = self._heads, self["DEP"].copy()
        agents = self.has("DEP", "pobj") & self.has("DEP", AGENT_PREPOSITION)[heads]
        deps[agents] = get_string_id(SUBJECT)
        for passive, active in IN_THE_ACTIVE.items():
            deps[self.has("DEP", passive)] = get_string_id(active)
        return np.where(agents, heads[heads], heads), deps

    @cached_property
    def first_conjuncts(self) -> np.ndarray:
        """Return for every token the first item of the list that it is in, or else itself."""
        return first_conjuncts(self.active_parse[0], self.has("DEP", "conj"))

    @cached_property
    def noun_roles(self) -> np.ndarray:
        """Return for each relative clause or participle the label that its noun has in it, or 0."""
        heads, deps = self.active_parse
        roles, participles = np.zeros(len(deps), np.uint64), self.has("DEP", "acl")
        roles[participles & self.has("TAG", "VBG")] = get_string_id(SUBJECT)
        roles[participles & self.has("TAG", "VBN", "VBD")] = get_string_id(OBJECT)
        pronouns = self.has("TAG", "WDT", "WP") & is_one_of(deps, (SUBJECT, OBJECT))
        pronouns &= self.has("DEP", "relcl")[heads]
        roles[heads[pronouns]] = deps[pronouns]
        return roles

    def own(self, mentions: np.ndarray) -> np.ndarray:
        """Return the table's number for each mention, given by its index in the pairs."""
        return self._mentions.searchsorted(mentions)

    @property
    def mention_starts(self) -> np.ndarray:
        return self._bounds[:, 0]

    @cached_property
    def entities(self) -> np.ndarray:
        """Return the number of each mention's entity. They are counted in order of appearance."""
        return np.unique(self._entities[self._mentions], return_inverse=True)[1]

    @cached_property
    def sentence_edges(self) -> np.ndarray:
        """Return where each sentence starts, and where the last one ends."""
        starts = [sentence_starts(d) + at for d, at in zip(self.docs, self._firsts, strict=False)]
        return self._kept.searchsorted(np.concatenate([*starts, self._firsts[-1:]]))

    def sentence_of(self, tokens: np.ndarray) -> np.ndarray:
        """Return the number of each of these tokens' sentences."""
        return self.sentence_edges[1:-1].searchsorted(tokens, side="right")

    def sentences_of_mentions(self, mentions: np.ndarray) -> np.ndarray:
        """Return the number of the sentence that each mention, given by its index, starts in."""
        return self.sentence_of(self.bounds(mentions)[..., 0])

    def mean_vectors(self, slots: Slots, n_rows: int) -> np.ndarray:
        """Return for each row of the slots the mean of its tokens' `vectors`."""
        vectors, row_of = self.vectors
        totals = _OPS.gather_add(vectors, slots.padded(row_of, n_rows))
        return np.divide(totals, np.maximum(slots.count(n_rows), 1)[:, None], dtype=np.float32)

    @cached_property
    def mention_tokens(self) -> Slots:
        """Return the tokens of each mention."""
        return Slots.ranges(self._bounds[:, 0], self._bounds[:, 1])

    @cached_property
    def _roots(self) -> np.ndarray:
        inside = self.mention_tokens
        filler = (self["IS_PUNCT"] | self["IS_SPACE"])[inside.tokens]
        depth = token_depths(self.active_parse[0])[inside.tokens]
        order = np.lexsort((-inside.tokens, depth, filler, inside.rows))
        firsts = inside.rows.searchsorted(np.arange(len(self._mentions)))
        # A mention that is wholly hidden has no token, but then it is no argument either.
        return inside.tokens[order.take(firsts, mode="clip")]

    @cached_property
    def _runs(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each mention's run of mentions with one type, and whether each run is a list."""
        marks = running_totals(self.has("ORTH", ",", ";") | self.has("POS", "CCONJ", "DET"))
        conjunctions = running_totals(self.has("POS", "CCONJ"))
        after, before = self._bounds[:-1, 1], self._bounds[1:, 0]
        continues = (after < before) & (marks[before] - marks[after] == before - after)
        continues &= (self.mention_types[:-1] == self.mention_types[1:]) & (
            self.mention_docs[:-1] == self.mention_docs[1:]
        )
        run = running_totals(~continues)
        is_list = np.zeros(len(run), bool)
        is_list[run[1:][continues & (conjunctions[before] > conjunctions[after])]] = True
        return run, is_list & (np.bincount(run, minlength=len(run)) > 2)
