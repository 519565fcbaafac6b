"""Presents a batch's pairs one at a time, for features that walk the parse in plain Python.

spaCy's parsers give dependencies only. Chunks and constituents are derived from those, by
projecting a phrase over each head.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, wraps
from itertools import groupby
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..syntax.labels import AUXILIARIES, POSSESSIVES, SUBJECTS
from .batch import PairBatch
from .token_table import Slots

# These bound the cost of one pair, however long its sentence or its mentions.
MAX_DEPTH, MAX_MENTION_WORDS = 24, 12
# A word with one of these dependency labels is in the chunk of its head.
_IN_CHUNK = frozenset(
    (
        *(*AUXILIARIES, *POSSESSIVES, "neg", "prt"),
        *("amod", "compound", "det", "fixed", "flat", "nummod", "predet", "quantmod"),
    )
)
# A word with one of these is in the verb phrase, although it stands before the verb.
_BEFORE_VERB = frozenset((*AUXILIARIES, "neg"))
_PHRASES = {
    **dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM"), "NP"),
    **dict.fromkeys(("VERB", "AUX"), "VP"),
    "ADP": "PP",
    "ADJ": "ADJP",
    "ADV": "ADVP",
}


class Phrase(NamedTuple):
    """Identifies a chunk or a constituent by its head token and its label, such as "NP"."""

    head: int
    label: str


class Parse:
    """Holds the tokens of a batch as lists of strings, with the parser's own heads and labels.

    Unlike in the batch's paths, passives are not turned active here.
    """

    def __init__(self, batch: PairBatch) -> None:
        def strings(keys: np.ndarray) -> list[str]:
            unique, inverse = np.unique(keys, return_inverse=True)
            return np.array([batch.text(key) for key in unique.tolist()], object)[inverse].tolist()

        self.words, self.lemmas = strings(batch["LOWER"]), strings(batch.lemmas)
        self.tags = strings(np.where(batch["TAG"] == 0, batch["POS"], batch["TAG"]))
        self.pos, self.deps = strings(batch["POS"]), strings(batch["DEP"])
        self.entities = strings(batch["ENT_TYPE"])
        self.heads: list[int] = (np.arange(len(self.words)) + batch["HEAD"].astype(int)).tolist()

    @cached_property
    def children(self) -> list[list[int]]:
        """Return the dependents of each token, without white space."""
        children: list[list[int]] = [[] for _ in self.heads]
        for token, head in enumerate(self.heads):
            if head != token and self.words[token].strip():
                children[head].append(token)
        return children

    def path_to_root(self, token: int) -> list[int]:
        """Return a token, its head, and so on up, but no more than `MAX_DEPTH` tokens."""
        chain = [token]
        while (head := self.heads[chain[-1]]) != chain[-1] and len(chain) < MAX_DEPTH:
            chain.append(head)
        return chain

    @cached_property
    def chunks(self) -> list[Phrase]:
        """Return the flat phrase that each token is in. The label "O" means that it is in none."""
        heads = map(self._chunk_head, range(len(self.deps)))
        return [Phrase(head, _PHRASES.get(self.pos[head], "O")) for head in heads]

    def _chunk_head(self, token: int) -> int:
        if self.deps[token] not in _IN_CHUNK:
            return token
        return next((t for t in self.path_to_root(token) if self.deps[t] not in _IN_CHUNK), token)

    def chunks_of(self, tokens: Iterable[int]) -> list[Phrase]:
        """Return the chunks that these consecutive tokens are in."""
        return [chunk for chunk, _ in groupby(self.chunks[token] for token in tokens)]

    def constituents(self, token: int) -> list[Phrase]:
        """Return the phrases that hold a token, the smallest first. A clause is an S over a VP."""
        phrases, below = [], token
        for head in self.path_to_root(token):
            label = _PHRASES.get(self.pos[head], "XP")
            is_clause = head in self._clauses
            # What stands before the verb, such as the subject, is in the S but not in the VP.
            is_outside = is_clause and below < head and self.deps[below] not in _BEFORE_VERB
            is_lone = not self.children[head] and (label == "XP" or self.deps[head] in _IN_CHUNK)
            if not (is_outside or is_lone):
                phrases.append(Phrase(head, label))
            if is_clause:
                phrases.append(Phrase(head, "S"))
            below = head
        return phrases

    @cached_property
    def _clauses(self) -> set[int]:
        """Return the tokens that have a subject."""
        return {head for head, dep in zip(self.heads, self.deps, strict=True) if dep in SUBJECTS}


class Argument(NamedTuple):
    """Holds one mention of a pair. Its `role` is "first" or "second"."""

    role: str
    tokens: tuple[int, ...]
    head: int
    type: str


@dataclass(frozen=True)
class Instance:
    """Holds one pair, with its tokens given as indices into `parse`.

    between: the words between the arguments.
    path: the tokens on the batch's dependency path, without its two ends.
    bounds: the tokens of the pair's Doc.
    """

    parse: Parse
    first: Argument
    second: Argument
    between: list[int]
    path: list[int]
    n_mentions_between: int
    bounds: range

    @property
    def arguments(self) -> tuple[Argument, Argument]:
        return self.first, self.second

    @property
    def in_text_order(self) -> list[Argument]:
        return sorted(self.arguments, key=lambda argument: argument.tokens)

    @property
    def types(self) -> str:
        return f"{self.first.type} {self.second.type}"

    def before(self, window: int) -> list[int]:
        """Return the words among the `window` tokens before the pair, the nearest first."""
        start = min(argument.tokens[0] for argument in self.arguments)
        return self._words(range(start - 1, start - 1 - window, -1))

    def after(self, window: int) -> list[int]:
        """Return the words among the `window` tokens after the pair, the nearest first."""
        end = max(argument.tokens[-1] for argument in self.arguments) + 1
        return self._words(range(end, end + window))

    def _words(self, tokens: range) -> list[int]:
        return [t for t in tokens if t in self.bounds and self.parse.words[t].strip()]


_instances: WeakKeyDictionary[PairBatch, list[Instance]] = WeakKeyDictionary()


def instances(batch: PairBatch) -> list[Instance]:
    """Return the pairs of a batch. They are made once for all the groups that read it."""
    if batch not in _instances:
        parse, n_between = Parse(batch), (np.ptp(batch.pairs.ends, axis=1) - 1).tolist()
        firsts, seconds = (_arguments(batch, side) for side in (0, 1))
        between, path = (_lists(slots, len(batch)) for slots in (batch.between, batch.on_path))
        bounds = [range(*each) for each in batch.doc_bounds.tolist()]
        columns = zip(firsts, seconds, between, path, n_between, bounds, strict=True)
        _instances[batch] = [Instance(parse, *row) for row in columns]
    return _instances[batch]


def each_pair(describe: Callable[..., Iterable[str]]) -> Callable[..., list[list[str]]]:
    """Make a feature group of a function that gives the features of one `Instance`."""

    @wraps(describe)
    def group(batch: PairBatch, **settings: Any) -> list[list[str]]:
        return [list(describe(pair, **settings)) for pair in instances(batch)]

    return group


def split_at_ancestor(one: list[Any], other: list[Any]) -> tuple[list[Any], Any, list[Any]]:
    """Split the route between two nodes into the way up, their lowest shared node, the way down.

    The shared node is None if there is none.

    one, other: each node with its ancestors, from the bottom up.
    """
    top = next((node for node in one if node in other), None)
    if top is None:
        return one, None, other[::-1]
    return one[: one.index(top)], top, other[: other.index(top)][::-1]


def _arguments(batch: PairBatch, side: int) -> Iterator[Argument]:
    """Yield each pair's first (0) or second (1) argument, with a long one cut before its end."""
    offsets = np.column_stack([batch.starts[:, side], batch.ends[:, side], batch.roots[:, side]])
    for (start, end, head), key in zip(
        offsets.tolist(), batch.types[:, side].tolist(), strict=True
    ):
        tokens = list(range(start, end)[: MAX_MENTION_WORDS - 1])
        if tokens[-1] < end - 1:
            tokens.append(end - 1)
        yield Argument(("first", "second")[side], tuple(tokens), head, batch.text(key))


def _lists(slots: Slots, size: int) -> list[list[int]]:
    return [part.tolist() for part in np.split(slots.tokens, np.cumsum(slots.count(size))[:-1])]
