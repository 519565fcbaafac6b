"""A Doc's candidate pairs, and a table of the pairs of many Docs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from spacy.tokens import Doc, Span

from ..errors import ModelError
from .retokenizing import anchor_groups, set_group
from .storage import GIVEN_MENTIONS, full_name

#: The span group of the mentions that were paired. Its `attrs` hold the pairs.
MENTIONS = "relx_mentions"
#: The mentions that the linker adds: pronouns, and short names that the recognizer missed.
LINKED = "relx_linked"
#: The type of a noun chunk that is no name. In a rule, it stands for any chunk.
PLAIN_CHUNK = "NP"


@dataclass(frozen=True)
class Candidates:
    """Holds the pairs of one Doc that are worth a decision.

    mentions: in text order.
    pairs: (n, 2) indices into `mentions`; in text order, unless they were given.
    given: whether the user listed the pairs, each with its head first.
    n_capped: how many more pairs there would have been without the cap.
    confidences: the probability that each mention's entity was rightly found, unless all are sure.
    """

    mentions: Sequence[Span]
    pairs: np.ndarray
    given: bool = False
    n_capped: int = 0
    confidences: np.ndarray | None = None


def set_candidates(doc: Doc, candidates: Candidates) -> None:
    """Store a Doc's candidates on it."""
    attrs = {
        "pairs": candidates.pairs.astype("<i4").tobytes(),
        "given": candidates.given,
        "n_capped": candidates.n_capped,
        "n_tokens": len(doc),
    }
    if candidates.confidences is not None:
        attrs["confidences"] = candidates.confidences.astype("<f4").tobytes()
    set_group(doc, MENTIONS, candidates.mentions, **attrs)
    anchor_mentions(doc)


def anchor_mentions(doc: Doc, spans_key: str | None = None) -> None:
    """Keep our span groups, and the user's `spans_key`, right when tokens are merged or split."""
    anchor_groups(doc, (GIVEN_MENTIONS, LINKED, MENTIONS, *filter(None, [spans_key])))


def get_candidates(doc: Doc) -> Candidates:
    """Return the candidates that are stored on a Doc."""
    anchor_mentions(doc)
    group = doc.spans.get(MENTIONS)
    if group is None or "pairs" not in group.attrs:
        raise ModelError(
            "This Doc has no candidate pairs, or was joined from others after they got theirs. "
            "Run it through the pipeline, with `relation_candidates` enabled."
        )
    mentions, pairs = list(group), np.frombuffer(group.attrs["pairs"], "<i4").reshape(-1, 2)
    if group.attrs["n_tokens"] != len(doc):  # two mentions may now be one token
        bounds = np.array([(mention.start, mention.end) for mention in mentions]).reshape(-1, 2)
        pairs = pairs[(bounds[pairs[:, 0]] != bounds[pairs[:, 1]]).any(axis=1)]
    stored = group.attrs.get("confidences")
    confidences = None if stored is None else np.frombuffer(stored, "<f4")
    return Candidates(mentions, pairs, group.attrs["given"], group.attrs["n_capped"], confidences)


def entity_numbers(mentions: Sequence[Span]) -> list[int]:
    """Return for each of a Doc's mentions the position of its entity's first mention."""
    first: dict[str, int] = {}
    return [first.setdefault(full_name(span).casefold(), n) for n, span in enumerate(mentions)]


@dataclass(frozen=True)
class Pairs:
    """Holds the candidate pairs of many Docs, as arrays.

    Per mention: `mentions`, `doc_of` (an index into `docs`), `bounds` (token start and end
    within its Doc), `types` (string ids), `entities` (a number that the mentions of one entity
    in one Doc share) and `confidences`. Per pair: `ends` (two indices into `mentions`) and `given`.
    """

    docs: Sequence[Doc]
    mentions: Sequence[Span]
    doc_of: np.ndarray
    bounds: np.ndarray
    types: np.ndarray
    entities: np.ndarray
    confidences: np.ndarray
    ends: np.ndarray
    given: np.ndarray

    @classmethod
    def of(cls, docs: Sequence[Doc]) -> "Pairs":
        """Gather the candidates that are stored on these Docs."""
        return cls.from_candidates(docs, [get_candidates(doc) for doc in docs])

    @classmethod
    def from_candidates(cls, docs: Sequence[Doc], found: Sequence[Candidates]) -> "Pairs":
        """Gather the candidates that were found for each of these Docs."""
        mentions = [mention for each in found for mention in each.mentions]
        counts = [len(each.mentions) for each in found]
        offsets = list(accumulate(counts, initial=0))[:-1]
        ends = [each.pairs + np.int64(offset) for each, offset in zip(found, offsets, strict=True)]
        entities = [number for each in found for number in entity_numbers(each.mentions)]
        confidences = np.ones(len(mentions), np.float32)
        for each, offset in zip(found, offsets, strict=True):
            if each.confidences is not None:
                confidences[offset : offset + len(each.mentions)] = each.confidences
        return cls(
            docs=docs,
            mentions=mentions,
            doc_of=np.arange(len(docs)).repeat(counts),
            bounds=np.array([(m.start, m.end) for m in mentions], np.int64).reshape(-1, 2),
            types=np.array([m.label for m in mentions], np.uint64),
            entities=np.array(entities, np.int64) + np.array(offsets, np.int64).repeat(counts),
            confidences=confidences,
            ends=np.concatenate([np.empty((0, 2), np.int64), *ends]),
            given=np.array([each.given for each in found], bool).repeat([len(e) for e in ends]),
        )

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, rows: np.ndarray | slice) -> "Pairs":
        return self._with(self.ends[rows], self.given[rows])

    @property
    def doc_index(self) -> np.ndarray:
        """Return the position in `docs` of each pair's Doc."""
        return self.doc_of[self.ends[:, 0]]

    @property
    def entity_pairs(self) -> np.ndarray:
        """Return a number that is equal for the pairs of the same two entities, in either order."""
        one, other = self.entities[self.ends].T
        return (np.minimum(one, other) << 32) + np.maximum(one, other)

    @property
    def pair_confidences(self) -> np.ndarray:
        """Return the probability that both mentions of each pair were rightly found."""
        return self.confidences[self.ends].prod(axis=1)

    @property
    def are_mostly_given(self) -> bool:
        """Return whether the user listed most of the pairs, which else count as running text."""
        return bool(self.given.mean() > 0.5)

    def spans(self, row: int) -> tuple[Span, Span]:
        first, second = self.ends[row]
        return self.mentions[first], self.mentions[second]

    def used_docs(self) -> list[Doc]:
        """Return the Docs that have at least one of these pairs, in order."""
        return [self.docs[index] for index in np.unique(self.doc_index).tolist()]

    def type_pairs(self) -> tuple[list[tuple[str, str]], np.ndarray]:
        """Return the distinct pairs of argument types, and each pair's position among them."""
        types = sorted(set(self.types.tolist()))
        first, second = np.array(types, np.uint64).searchsorted(self.types[self.ends]).T
        codes, strings = first * len(types) + second, self.docs[0].vocab.strings
        distinct = np.bincount(codes).nonzero()[0]
        numbers = (divmod(code, len(types)) for code in distinct.tolist())
        names = [(strings[types[one]], strings[types[other]]) for one, other in numbers]
        return names, distinct.searchsorted(codes)

    def swapped(self, where: np.ndarray | bool = True) -> "Pairs":
        """Return the same pairs, with the two arguments changing places in the chosen rows."""
        swap = np.asarray(where).reshape(-1, 1)
        return self._with(np.where(swap, self.ends[:, ::-1], self.ends), self.given)

    def in_text_order(self) -> "Pairs":
        """Return the same pairs, each with its earlier argument first."""
        return self.swapped(self.ends[:, 0] > self.ends[:, 1])

    def both_ways(self) -> "Pairs":
        """Return each pair twice: row 2i in text order, and row 2i + 1 the other way round."""
        ends = self.in_text_order().ends
        twice = np.concatenate([ends, ends[:, ::-1]], axis=1).reshape(-1, 2)
        return self._with(twice, self.given.repeat(2))

    def compacted(self) -> "Pairs":
        """Return the same pairs, without the Docs before the first pair's and after the last's."""
        first, last = self.doc_index.min(), self.doc_index.max() + 1
        kept = slice(*np.searchsorted(self.doc_of, [first, last]).tolist())
        mentions = (
            self.mentions[kept],
            self.doc_of[kept] - first,
            self.bounds[kept],
            self.types[kept],
            self.entities[kept],
            self.confidences[kept],
        )
        return Pairs(self.docs[first:last], *mentions, self.ends - kept.start, self.given)

    def batches(self, size: int) -> Iterator["Pairs"]:
        for start in range(0, len(self), size):
            yield self[start : start + size]

    def _with(self, ends: np.ndarray, given: np.ndarray) -> "Pairs":
        mentions = self.mentions, self.doc_of, self.bounds, self.types, self.entities
        return Pairs(self.docs, *mentions, self.confidences, ends, given)
