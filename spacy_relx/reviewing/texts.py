"""Parses each document of a review once, and gives their candidates as the user has fixed them."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..corpus.corpus import CAPPED
from ..corpus.fingerprint import is_transformer, parse_fingerprint
from ..corpus.parsing import Resources, process
from ..corpus.spilling import held_lightly
from ..doc.candidates import Candidates, get_candidates
from ..doc.char_ranges import char_range
from ..doc.sentences import sentence_starts
from ..errors import InputError, WorkerError
from ..formats.docs import record_to_doc
from ..formats.pieces import pieces_of
from ..formats.record import FAILURE, PREDICTED, QUESTION, Record
from ..formats.skipped import Skipped
from ..pipeline.candidates import RelationCandidates
from ..pipeline.cleaner import around_base
from ..pipeline.judging import RelationJudge
from ..pipeline.lookup import components_of
from ..pipeline.qualifier import RelationQualifier
from ..pipeline.writer import RelationWriter
from ..util.progress import track
from .fixes import MentionFixes
from .pair_ids import PairId, digest_of
from .relocation import decided_texts, relocate_decisions
from .store import ANSWER, VERDICT, Store

#: Holds the facts that came with a record. Under this key they stay in the database and in the
#: exported answers, but no model is trained on them.
INPUT_FACTS = "relx_input_facts"
#: So much is parsed before the page of a draft opens.
FIRST_CHARACTERS = 5000
_UNREAD = Candidates([], np.zeros((0, 2), int))


class Texts:
    """Holds the parsed documents of a review.

    corpus: the records as they were read.
    pieces: the indices of each record's Docs. A long record has several.
    current: the record of each text that is in the corpus, by digest.
    indices: the indices of the Docs that have a text, by digest.

    `records`, `digests`, `docs`, `starts` (of sentences) and `found` (candidates) have an item for
    each Doc. The Docs from `n_current` on have left the corpus. Their answers are still trained on,
    and what was judged wrong in them stays out of the facts. A Doc is empty until it is `read`.

    candidates: pairs the mentions. Beside a judge it has no schema, so that a relation can be added
        at any time.
    """

    def __init__(
        self,
        nlp: Language,
        corpus: Sequence[Record],
        store: Store,
        resources: Resources,
        skipped: Skipped,
    ) -> None:
        self.candidates, self._skipped = _pairing(nlp), skipped
        self.corpus = [_without_relations(record) for record in corpus]
        self.records: list[Record] = []
        self.pieces = []
        for own in (pieces_of(record, nlp.max_length) for record in self.corpus):
            self.pieces.append(range(len(self.records), len(self.records) + len(own)))
            self.records += own
        self.n_current = len(self.records)
        self.digests = [digest_of(record.text) for record in self.records]
        self.current = dict(zip(self.digests, self.records, strict=True))
        #: spaCy's pipes, and its vocabulary, must not be written to by two threads.
        self.parsing = threading.Lock()
        self._stages, self._store = around_base(_reading_pipes(nlp, self.candidates)), store
        self._resources, self._is_open = resources, True
        if resources.cache and any(map(is_transformer, self._stages[1])):
            self._resources = replace(resources, salt=parse_fingerprint(nlp, self._stages[1]))
        self._former = relocate_decisions(store, self.current, self._parse, nlp.max_length)
        decided = {PairId.parse(pair).digest for pair in (*store[ANSWER], *store[VERDICT])}
        for digest in sorted(self._former.keys() & decided):
            self.records.append(self._former[digest])
            self.digests.append(digest)
        self.indices: dict[str, list[int]] = {}
        for index, digest in enumerate(self.digests):
            self.indices.setdefault(digest, []).append(index)
        empty = nlp.make_doc("")
        self.docs = [empty] * len(self.records)
        self.starts = [sentence_starts(empty)] * len(self.records)
        self.found, self.n_read = [_UNREAD] * len(self.records), 0

    @property
    def is_read(self) -> bool:
        return self.n_read == len(self.records)

    def read(self, indices: Iterable[int]) -> None:
        """Parse those of these Docs that are still empty. One thread at a time may call this."""
        if not (unread := sorted({n for n in indices if self.found[n] is _UNREAD})):
            return
        fixes, docs, found = MentionFixes(self._store.entries), list(self.docs), list(self.found)
        cuts = (fixes.cuts(self.digests[index]) for index in unread)
        parsed = self._parse([self.records[index] for index in unread], cuts)
        starts = list(self.starts)
        for index, doc in zip(unread, parsed, strict=True):
            docs[index], starts[index], found[index] = (
                doc,
                sentence_starts(doc),
                get_candidates(doc),
            )
            self._skipped.add(CAPPED, self.records[index].id, found[index].n_capped)
        # Other threads read these in the opposite order, and so never see candidates without a Doc.
        self.docs, self.starts, self.found = docs, starts, found
        self.n_read += len(unread)

    def read_more(self) -> None:
        """Parse about as much again as has been parsed, so that a corpus takes few turns."""
        lengths = np.array([len(record.text) for record in self.records])
        is_unread = np.array([each is _UNREAD for each in self.found])
        wanted, unread = max(lengths[~is_unread].sum(), FIRST_CHARACTERS), is_unread.nonzero()[0]
        self.read(unread[: lengths[unread].cumsum().searchsorted(wanted) + 1].tolist())

    def read_decided(self) -> None:
        """Parse the Docs that any decision is about."""
        self.read(
            n for each in decided_texts(self._store.entries) for n in self.indices.get(each, ())
        )

    def close(self) -> None:
        """Make any parsing that is under way fail soon."""
        self._is_open = False

    def listed(self) -> list[int]:
        """Return the indices of the corpus's Docs that have been read, less copies of a text."""
        firsts = (index for index, *_ in self.indices.values() if index < self.n_current)
        return [index for index in firsts if self.found[index] is not _UNREAD]

    def index_of(self, digest: str) -> int:
        """Return the index of the Doc with this text, or raise an InputError."""
        index = self.indices[digest][0] if digest in self.indices else None
        if index is None or self.found[index] is _UNREAD:
            raise InputError(f"There is no document {digest[:80]!r}, or it has not been read yet.")
        return index

    def record(self, digest: str) -> Record | None:
        """Return a text of the corpus, or a former one that a decision refers to."""
        return self.current.get(digest) or self._former.get(digest)

    def locate(self, pair_id: PairId) -> tuple[int, Span, Span]:
        """Return the index of a pair's Doc and its untyped spans, even if it is no candidate."""
        for index in self.indices.get(pair_id.digest, ()):
            first, second = (self.docs[index].char_span(*bounds) for bounds in pair_id.mentions)
            if first and second and first != second:
                return index, first, second
        raise InputError(f"There is no pair {pair_id}.")

    def fixed(self, fixes: MentionFixes) -> Iterator[Candidates]:
        """Yield each Doc's candidates: the very object in `found`, unless a fix changes them."""
        all_found, docs = self.found, self.docs
        for index, (found, digest) in enumerate(zip(all_found, self.digests, strict=True)):
            marked = fixes.marked_in(docs[index], self.records[index].text)
            if found is _UNREAD or not (digest in fixes.texts or fixes.types or marked):
                yield found
                continue
            copies = (all_found[each] for each in self.indices[digest] if digest in fixes.texts)
            known = {char_range(span) for copy in copies for span in copy.mentions}
            yield fixes.apply(docs[index], digest, found, self.candidates, known, marked)

    def _parse(
        self, records: Sequence[Record], cuts: Iterable[Iterable[int]] | None = None
    ) -> list[Doc]:
        """Return each record's Doc, with its candidates.

        cuts: for each record, the offsets at which a token must end.
        """
        nlp = self.candidates.nlp
        blank = map(record_to_doc, repeat(nlp), records, cuts or repeat(()))
        parsed = self._in_turns(process(nlp, self._stages, blank, self._resources))
        return held_lightly(track(parsed, "Parsing", "docs", len(records)))

    def _in_turns(self, docs: Iterator[Doc]) -> Iterator[Doc]:
        """Yield the Docs, and between them let other threads use the pipeline."""
        while self._is_open:
            with self.parsing:
                doc = next(docs, None)
            if doc is None:
                return
            yield doc
            time.sleep(0)  # a lock is not handed on unless its holder gives way
        raise WorkerError("The review has stopped.")


def _pairing(nlp: Language) -> RelationCandidates:
    own = RelationCandidates.of(nlp)
    if not components_of(nlp, RelationJudge):
        return own
    unlimited = RelationCandidates(nlp, own.name, own.settings)
    unlimited.finder, unlimited.is_document_level = own.finder, True
    return unlimited


def _reading_pipes(nlp: Language, pairing: RelationCandidates) -> list[Any]:
    """Return the components that find the candidates, with `pairing` as the one that pairs them."""
    pipes = (pairing if isinstance(p, RelationCandidates) else p for _, p in nlp.pipeline)
    return [pipe for pipe in pipes if not isinstance(pipe, RelationWriter | RelationQualifier)]


def _without_relations(record: Record) -> Record:
    """Return a record without labels, and with an explicit id so that exports cite it alike."""
    plain = record.unlabeled().without("partial", PREDICTED, FAILURE, QUESTION)
    kept = {} if record.facts is None else {INPUT_FACTS: record.facts}
    return replace(plain, data={**plain.data, "id": record.id, **kept})
