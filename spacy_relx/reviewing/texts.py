"""The documents of a review: parsed once, and then with their mentions as the user fixed them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..doc.candidates import Candidates, get_candidates
from ..doc.sentences import sentence_starts
from ..errors import InputError
from ..formats.docs import record_to_doc
from ..formats.pieces import pieces_of
from ..formats.record import FAILURE, PREDICTED, QUESTION, Record
from ..pipeline.candidates import RelationCandidates
from ..pipeline.common.writer import RelationWriter
from ..pipeline.parsing import Resources, process
from ..pipeline.preparing.corpus import CAPPED
from ..progress import track
from .fixes import Fixes
from .places import Place, bounds_of, digest_of
from .store import Store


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
        self.candidates = RelationCandidates.of(nlp)
        skipped["relations that came with the input"] += sum(len(r.labels) for r in corpus)
        self.corpus = [_unanswered(record) for record in corpus]
        self.records: list[Record] = []
        self.pieces = []
        for own in (pieces_of(record, nlp.max_length) for record in self.corpus):
            self.pieces.append(range(len(self.records), len(self.records) + len(own)))
            self.records += own
        self.n_current, fixes = len(self.records), Fixes(store.entries)
        self.digests = [digest_of(record.text) for record in self.records]
        current = set(self.digests)
        for digest, data in store.documents().items():
            if digest not in current and digest in fixes.texts:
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
            first, second = (self.docs[index].char_span(*bounds) for bounds in place.mentions)
            if first and second and first != second:
                return index, first, second
        raise InputError(f"There is no pair {place}.")

    def fixed(self, fixes: Fixes) -> Iterator[Candidates]:
        """Each Doc's candidates: the very ones that were found, unless a fix touches them."""
        for doc, found, digest in zip(self.docs, self.found, self.digests, strict=True):
            if digest in fixes.texts:
                copies = (self.found[index] for index in self.indices[digest])
                known = {bounds_of(span) for copy in copies for span in copy.mentions}
                yield fixes.apply(doc, digest, found, self.candidates, known)
            elif fixes.types:
                yield fixes.apply(doc, digest, found, self.candidates, ())
            else:
                yield found

    def _parsed(self, nlp: Language, fixes: Fixes, resources: Resources) -> list[Doc]:
        pipes = [pipe for _, pipe in nlp.pipeline if not isinstance(pipe, RelationWriter)]
        docs = []
        blank = (
            record_to_doc(nlp, record, fixes.cuts(digest))
            for record, digest in zip(self.records, self.digests, strict=True)
        )
        done = process(nlp, pipes, blank, resources)
        for doc in track(done, "Parsing", "docs", len(self.records)):
            doc.tensor = np.zeros((0,), np.float32)
            docs.append(doc)
        return docs


def _unanswered(record: Record) -> Record:
    """With its id written out, so that it is cited alike in whatever file it lands."""
    plain = record.without("relations", "partial", PREDICTED, FAILURE, QUESTION)
    return replace(plain, data={**plain.data, "id": record.id})
