"""The tokens of some Docs, laid end to end as arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from spacy.attrs import NORM
from spacy.strings import get_string_id

from ..doc.candidates import Pairs
from ..doc.hidden import HIDDEN_ID


def is_one_of(keys: np.ndarray, strings: Iterable[str]) -> np.ndarray:
    """Return for each string id whether it is that of one of the strings."""
    wanted = np.array([get_string_id(string) for string in strings], np.uint64)
    # NumPy's default would first scan the hashes for a range that fits a lookup table.
    return np.isin(keys, wanted, kind="sort")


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


class TokenTable:
    """What is known of each token in the Docs of some pairs, computed when it is first needed.

    Batches of any of those pairs can share one table, so that the Docs are read only once.

    keep_hidden: whether the line breaks and citation marks within sentences count as tokens. By
        default they do not, so that a pair is described alike however its text was laid out.
    """

    def __init__(self, pairs: Pairs, keep_hidden: bool = False) -> None:
        self._pairs, used = pairs, np.unique(pairs.doc_index)
        self.docs = [pairs.docs[index] for index in used.tolist()]
        self._used, self._firsts = used, np.cumsum([0, *map(len, self.docs)])
        is_kept = keep_hidden | (np.concatenate([d.to_array(NORM) for d in self.docs]) != HIDDEN_ID)
        is_kept[self._bounds_among_all(pairs.ends)[..., 0]] = True  # an argument needs a token
        self._kept = np.flatnonzero(is_kept)
        #: From a position in the Docs laid end to end, to the position among the tokens kept.
        self._position = np.r_[0, np.cumsum(is_kept)]
        self._columns: dict[str, np.ndarray] = {}

    def __getitem__(self, attribute: str) -> np.ndarray:
        """Return one `Doc.to_array` attribute, such as "LOWER", for every token."""
        if attribute not in self._columns:
            column = np.concatenate([d.to_array(attribute) for d in self.docs])[self._kept]
            if attribute == "HEAD":
                heads = self._position[self._kept + column.astype(np.int64)]
                column = (heads - np.arange(len(heads))).astype(np.uint64)
            self._columns[attribute] = column
        return self._columns[attribute]

    def has(self, attribute: str, *values: str) -> np.ndarray:
        """Return for every token whether the attribute is one of these strings."""
        return is_one_of(self[attribute], values)

    def bounds(self, mentions: np.ndarray) -> np.ndarray:
        """Return the start and the end of each mention, given by its index, along a new axis."""
        return self._position[self._bounds_among_all(mentions)]

    def doc_bounds(self, doc_index: np.ndarray) -> np.ndarray:
        """Return the start and the end of each Doc, given by its index in the pairs' Docs."""
        position = np.searchsorted(self._used, doc_index)
        return self._position[self._firsts[np.column_stack([position, position + 1])]]

    @cached_property
    def active_parse(self) -> tuple[np.ndarray, np.ndarray]:
        """The heads and labels of the parse in which "B was bought by A" reads as "A bought B"."""
        offsets, deps = self["HEAD"].astype(np.int64), self["DEP"].copy()
        heads = np.arange(len(offsets)) + offsets
        agents = self.has("DEP", "pobj") & self.has("DEP", "agent")[heads]
        deps[agents | self.has("DEP", "obl:agent")] = get_string_id("nsubj")
        deps[self.has("DEP", "nsubjpass")] = get_string_id("dobj")
        deps[self.has("DEP", "nsubj:pass")] = get_string_id("obj")
        return np.where(agents, heads[heads], heads), deps

    @cached_property
    def noun_roles(self) -> np.ndarray:
        """For each relative clause or participle, the label that its noun has in it, or else 0."""
        heads, deps = self.active_parse
        roles, participles = np.zeros(len(deps), np.uint64), self.has("DEP", "acl")
        roles[participles & self.has("TAG", "VBG")] = get_string_id("nsubj")
        roles[participles & self.has("TAG", "VBN", "VBD")] = get_string_id("dobj")
        pronouns = self.has("TAG", "WDT", "WP") & is_one_of(deps, ["nsubj", "dobj"])
        pronouns &= self.has("DEP", "relcl")[heads]
        roles[heads[pronouns]] = deps[pronouns]
        return roles

    @cached_property
    def in_mention(self) -> np.ndarray:
        """For every token, whether a mention covers it."""
        covered = np.zeros(len(self._kept), bool)
        covered[Slots.ranges(*self.bounds(self._mentions).T).tokens] = True
        return covered

    def in_one_list(self, mentions: np.ndarray) -> np.ndarray:
        """Return for each row of two mentions whether both are items of "A, B and C"."""
        run, is_list = self._runs
        first, second = run[np.searchsorted(self._mentions, mentions)].T
        return (first == second) & is_list[first]

    @cached_property
    def _runs(self) -> tuple[np.ndarray, np.ndarray]:
        """Each mention's run of mentions with one type, and for each run whether it is a list."""
        starts, ends = self.bounds(self._mentions).T
        types, doc_of = self._pairs.types[self._mentions], self._pairs.doc_of[self._mentions]
        marks = np.r_[0, np.cumsum(self.has("ORTH", ",", ";") | self.has("POS", "CCONJ", "DET"))]
        conjunctions = np.r_[0, np.cumsum(self.has("POS", "CCONJ"))]
        after, before = ends[:-1], starts[1:]
        continues = (after < before) & (marks[before] - marks[after] == before - after)
        continues &= (types[:-1] == types[1:]) & (np.diff(doc_of) == 0)
        run = np.r_[0, np.cumsum(~continues)]
        is_joined = np.r_[False, continues & (conjunctions[before] > conjunctions[after])]
        return run, (np.bincount(run, is_joined) > 0) & (np.bincount(run) > 2)

    @cached_property
    def _mentions(self) -> np.ndarray:
        """The index of every mention in the table's Docs."""
        edges = np.searchsorted(self._pairs.doc_of, [self._used, self._used + 1])
        return Slots.ranges(*edges).tokens

    def _bounds_among_all(self, mentions: np.ndarray) -> np.ndarray:
        position = np.searchsorted(self._used, self._pairs.doc_of[mentions])
        return self._pairs.bounds[mentions] + self._firsts[position][..., None]
