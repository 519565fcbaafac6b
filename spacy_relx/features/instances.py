"""Pairs one at a time, over plain lists: for features that are walks rather than array lookups.

spaCy's parsers give dependencies only. Chunks and constituents are read off those, by projecting
a phrase over each head.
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

# Bounds on the cost of one pair, however long its sentence or its mentions.
MAX_DEPTH, MAX_MENTION_WORDS = 24, 12
# Labels of the English pipelines and of Universal Dependencies.
_IN_CHUNK = frozenset(
    (
        *(*AUXILIARIES, *POSSESSIVES, "neg", "prt"),
        *("amod", "compound", "det", "fixed", "flat", "nummod", "predet", "quantmod"),
    )
)
_BEFORE_VERB = frozenset((*AUXILIARIES, "neg"))
_PHRASES = {
    **dict.fromkeys(("NOUN", "PROPN", "PRON", "NUM"), "NP"),
    **dict.fromkeys(("VERB", "AUX"), "VP"),
    "ADP": "PP",
    "ADJ": "ADJP",
    "ADV": "ADVP",
}


class Phrase(NamedTuple):
    head: int
    label: str


class Parse:
    """The tokens of a batch. Unlike the batch's own paths, this is the parse as it came."""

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
        children: list[list[int]] = [[] for _ in self.heads]
        for token, head in enumerate(self.heads):
            if head != token and self.words[token].strip():
                children[head].append(token)
        return children

    def climb(self, token: int) -> list[int]:
        """The token, its head, and so on up."""
        chain = [token]
        while (head := self.heads[chain[-1]]) != chain[-1] and len(chain) < MAX_DEPTH:
            chain.append(head)
        return chain

    @cached_property
    def chunks(self) -> list[Phrase]:
        """For each token, the flat phrase that it is in. The label "O" is no phrase."""
        heads = (
            next((t for t in self.climb(token) if self.deps[t] not in _IN_CHUNK), token)
            if dep in _IN_CHUNK
            else token
            for token, dep in enumerate(self.deps)
        )
        return [Phrase(head, _PHRASES.get(self.pos[head], "O")) for head in heads]

    def chunks_of(self, tokens: Iterable[int]) -> list[Phrase]:
        return [chunk for chunk, _ in groupby(self.chunks[token] for token in tokens)]

    def constituents(self, token: int) -> list[Phrase]:
        """The phrases that hold a token, from the smallest up. A clause is an S over a VP."""
        phrases, below = [], token
        for head in self.climb(token):
            label = _PHRASES.get(self.pos[head], "XP")
            is_clause = head in self._clauses
            if not is_clause or below >= head or self.deps[below] in _BEFORE_VERB:
                is_lone = not self.children[head] and (
                    label == "XP" or self.deps[head] in _IN_CHUNK
                )
                phrases += [] if is_lone else [Phrase(head, label)]
            phrases += [Phrase(head, "S")] if is_clause else []
            below = head
        return phrases

    @cached_property
    def _clauses(self) -> set[int]:
        return {head for head, dep in zip(self.heads, self.deps, strict=True) if dep in SUBJECTS}


class Argument(NamedTuple):
    """role: "first" or "second"."""

    role: str
    tokens: tuple[int, ...]
    head: int
    type: str


@dataclass(frozen=True)
class Instance:
    """bounds: the tokens of the pair's Doc. path: those on the batch's path, without its ends."""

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
        """From the nearest word outwards, like `after`."""
        start = min(argument.tokens[0] for argument in self.arguments)
        return self._words(range(start - 1, start - 1 - window, -1))

    def after(self, window: int) -> list[int]:
        end = max(argument.tokens[-1] for argument in self.arguments) + 1
        return self._words(range(end, end + window))

    def _words(self, tokens: range) -> list[int]:
        return [t for t in tokens if t in self.bounds and self.parse.words[t].strip()]


_instances: WeakKeyDictionary[PairBatch, list[Instance]] = WeakKeyDictionary()


def instances(batch: PairBatch) -> list[Instance]:
    """Made once for all the groups that read a batch."""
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


def meeting(one: list[Any], other: list[Any]) -> tuple[list[Any], Any, list[Any]]:
    """Of two chains upwards: the way up, the lowest node that they share or None, the way down."""
    top = next((node for node in one if node in other), None)
    if top is None:
        return one, None, other[::-1]
    return one[: one.index(top)], top, other[: other.index(top)][::-1]


def _arguments(batch: PairBatch, side: int) -> Iterator[Argument]:
    places = np.column_stack([batch.starts[:, side], batch.ends[:, side], batch.roots[:, side]])
    for (start, end, head), key in zip(places.tolist(), batch.types[:, side].tolist(), strict=True):
        tokens = list(range(start, end)[: MAX_MENTION_WORDS - 1])
        tokens += [end - 1] if tokens[-1] < end - 1 else []
        yield Argument(("first", "second")[side], tuple(tokens), head, batch.text(key))


def _lists(slots: Slots, size: int) -> list[list[int]]:
    return [part.tolist() for part in np.split(slots.tokens, np.cumsum(slots.count(size))[:-1])]
