"""The documents of a review: parsed once, and then with their mentions as the user fixed them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.candidates import Candidates, get_candidates
from ..doc.sentences import sentence_starts
from ..errors import InputError
from ..formats.docs import record_to_doc
from ..formats.pieces import pieces_of
from ..formats.record import FAILURE, PREDICTED, QUESTION, Record
from ..pipeline.candidates import RelationCandidates
from ..pipeline.corpus import CAPPED
from ..pipeline.mentions import in_text_order, preferring, retyped
from ..pipeline.parsing import Resources, parse
from ..pipeline.running import base_pipes, run_components
from ..pipeline.writer import RelationWriter
from ..progress import track
from .places import Bounds, Place, digest_of
from .store import ANSWER, MENTION, NAME, Store


@dataclass
class Fixes:
    """Of one text's mentions.

    answered: the type of each that an answer refers to, which the pipeline may no longer find.
    changed: what each has become, as a record's span; or None if it is no mention.
    """

    answered: dict[Bounds, str] = field(default_factory=dict)
    changed: dict[Bounds, dict[str, Any] | None] = field(default_factory=dict)

    @classmethod
    def in_store(cls, store: Store) -> dict[str, "Fixes"]:
        fixes: dict[str, Fixes] = defaultdict(cls)
        for subject, (_, answer) in store[ANSWER].items():
            place = Place.read(subject)
            fixes[place.digest].answered.update(zip(place[1:], answer["types"], strict=True))
        for _, fix in store[MENTION].values():
            fixes[fix["digest"]].changed[*fix["was"]] = fix["is"]
        return dict(fixes)

    @property
    def cuts(self) -> list[int]:
        moved = ((span["start"], span["end"]) for span in self.changed.values() if span)
        return [edge for bounds in (*self.answered, *moved) for edge in bounds]


class Texts:
    """corpus: the records as they were read. pieces: the Docs of each, as a long one has several.

    The other lists have an item for each Doc. Those from `n_current` on are no longer in the
    corpus, and are kept for their answers.
    """

    def __init__(
        self,
        nlp: Language,
        corpus: Sequence[Record],
        store: Store,
        resources: Resources,
        skipped: Counter[str],
    ) -> None:
        self.candidates, self._store = RelationCandidates.of(nlp), store
        skipped["relations that came with the input"] += sum(len(r.labels) for r in corpus)
        self.corpus = [_unanswered(record) for record in corpus]
        self.records: list[Record] = []
        self.pieces = []
        for own in (pieces_of(record, nlp.max_length) for record in self.corpus):
            self.pieces.append(range(len(self.records), len(self.records) + len(own)))
            self.records += own
        self.n_current, fixes = len(self.records), Fixes.in_store(store)
        self.digests = [digest_of(record.text) for record in self.records]
        current = set(self.digests)
        for digest, data in store.documents().items():
            if digest not in current and digest in fixes:
                self.records.append(Record(data, str(store.path)))
                self.digests.append(digest)
        self.indices: dict[str, list[int]] = {}
        for index, digest in enumerate(self.digests):
            self.indices.setdefault(digest, []).append(index)
        self.docs = self._parsed(nlp, fixes, resources)
        self.starts = list(map(sentence_starts, self.docs))
        self.found = list(map(get_candidates, self.docs))
        skipped[CAPPED] += sum(each.n_capped for each in self.found)

    def locate(self, place: Place) -> tuple[int, Span, Span]:
        """The Doc's position, and the pair's words with no types."""
        for index in self.indices.get(place.digest, ()):
            first, second = (self.docs[index].char_span(*bounds) for bounds in place[1:])
            if first and second and first != second:
                return index, first, second
        raise InputError(f"There is no pair {place}.")

    def fixed(self) -> list[Candidates]:
        """Each Doc's candidates now: the very ones that were found, unless a fix touches them."""
        fixes = Fixes.in_store(self._store)
        names = {(fix["text"], fix["was"]): fix["is"] for _, fix in self._store[NAME].values()}
        return [
            self._fixed(doc, found, fixes.get(digest, Fixes()), names)
            if names or digest in fixes
            else found
            for doc, found, digest in zip(self.docs, self.found, self.digests, strict=True)
        ]

    def _parsed(self, nlp: Language, fixes: Mapping[str, Fixes], resources: Resources) -> list[Doc]:
        pipes = [pipe for _, pipe in nlp.pipeline if not isinstance(pipe, RelationWriter)]
        base, docs = base_pipes(pipes), []
        blank = (
            record_to_doc(nlp, record, fixes.get(digest, Fixes()).cuts)
            for record, digest in zip(self.records, self.digests, strict=True)
        )
        done = run_components(pipes[len(base) :], parse(nlp, base, blank, resources))
        for doc in track(done, "Parsing", "docs", len(self.records)):
            doc.tensor = np.zeros((0,), np.float32)
            docs.append(doc)
        return docs

    def _fixed(
        self, doc: Doc, found: Candidates, fixes: Fixes, names: Mapping[tuple[str, str], str | None]
    ) -> Candidates:
        present = {bounds_of(span): span for span in found.mentions}
        lost = _spans(doc, ((b, t) for b, t in fixes.answered.items() if b not in present))
        present = {bounds_of(span): span for span in (*found.mentions, *lost)}
        now: dict[Bounds, Span | None] = {}
        for bounds, span in present.items():
            type_ = names.get((span.text, span.label_), span.label_) if names else span.label_
            now[bounds] = None if type_ is None else retyped(span, type_)
        for bounds, fix in fixes.changed.items():
            moved = _spans(doc, [((fix["start"], fix["end"]), fix["label"])] if fix else [])
            now[bounds] = moved[0] if moved else None
        if not lost and now == present:
            return found
        own = {*fixes.changed, *fixes.answered}
        chosen, others = (
            [s for b, s in now.items() if s and (b in own) == is_own] for is_own in (1, 0)
        )
        if not found.given:
            return self.candidates.pair_up(doc, in_text_order(preferring(chosen, others)))
        mentions = in_text_order([*chosen, *others])
        position = {bounds_of(span): number for number, span in enumerate(mentions)}
        ends = ([now[bounds_of(found.mentions[end])] for end in pair] for pair in found.pairs)
        pairs = [
            [position[bounds_of(a)], position[bounds_of(b)]] for a, b in ends if a and b and a != b
        ]
        return replace(found, mentions=mentions, pairs=np.array(pairs, int).reshape(-1, 2))


def bounds_of(span: Span) -> Bounds:
    return span.start_char, span.end_char


def with_mentions(record: Record, found: Candidates) -> dict[str, Any]:
    """The record's data, with these candidates in place of any that it has."""
    data = {**record.data, "spans": list(map(storage.span_fields, found.mentions))}
    return {**data, "pairs": found.pairs.tolist()} if found.given else data


def _spans(doc: Doc, typed: Iterable[tuple[Bounds, str]]) -> list[Span]:
    return [span for bounds, type_ in typed if (span := doc.char_span(*bounds, label=type_))]


def _unanswered(record: Record) -> Record:
    """With its id written out, so that it is cited alike in whatever file it lands."""
    plain = record.without("relations", "partial", PREDICTED, FAILURE, QUESTION)
    return replace(plain, data={**plain.data, "id": record.id})
