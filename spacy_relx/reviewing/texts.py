"""The documents of a review: parsed once, and then with their mentions as the user fixed them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..corpus.corpus import CAPPED
from ..corpus.parsing import Resources, process
from ..doc.candidates import Candidates, get_candidates
from ..doc.sentences import sentence_starts
from ..errors import InputError
from ..formats.docs import record_to_doc
from ..formats.pieces import pieces_of
from ..formats.record import FAILURE, PREDICTED, QUESTION, Record
from ..formats.skipped import Skipped
from ..pipeline.candidates import RelationCandidates
from ..pipeline.writer import RelationWriter
from ..util.progress import track
from .fixes import Fixes
from .following import follow
from .places import Place, bounds_of, digest_of
from .store import ANSWER, VERDICT, Store


class Texts:
    """corpus: the records as they were read. pieces: the Docs of each, as a long one has several.

    The other lists have an item for each Doc. Those from `n_current` on are no longer in the
    corpus. Their answers still teach, and what was judged wrong in them stays out of the facts.

    current: by digest, the record of each text that is in the corpus.
    """

    def __init__(
        self,
        nlp: Language,
        corpus: Sequence[Record],
        store: Store,
        resources: Resources,
        skipped: Skipped,
    ) -> None:
        self.candidates = RelationCandidates.of(nlp)
        for record in corpus:
            skipped.add("relations that came with the input", record.id, len(record.labels))
        self.corpus = [_unanswered(record) for record in corpus]
        self.records: list[Record] = []
        self.pieces = []
        for own in (pieces_of(record, nlp.max_length) for record in self.corpus):
            self.pieces.append(range(len(self.records), len(self.records) + len(own)))
            self.records += own
        self.n_current = len(self.records)
        self.digests = [digest_of(record.text) for record in self.records]
        self.current = dict(zip(self.digests, self.records, strict=True))
        parse = partial(_parsed, nlp, resources=resources)
        self._former = follow(store, self.current, parse, nlp.max_length)
        fixes = Fixes(store.entries)
        decided = {Place.read(pair).digest for pair in (*store[ANSWER], *store[VERDICT])}
        for digest in sorted(self._former.keys() & decided):
            self.records.append(self._former[digest])
            self.digests.append(digest)
        self.indices: dict[str, list[int]] = {}
        for index, digest in enumerate(self.digests):
            self.indices.setdefault(digest, []).append(index)
        self.docs = list(_parsed(nlp, self.records, resources, map(fixes.cuts, self.digests)))
        self.starts = list(map(sentence_starts, self.docs))
        self.found = list(map(get_candidates, self.docs))
        for record, found in zip(self.records, self.found, strict=True):
            skipped.add(CAPPED, record.id, found.n_capped)

    def record(self, digest: str) -> Record | None:
        """Return a text of the corpus, or a former one that a decision refers to."""
        return self.current.get(digest) or self._former.get(digest)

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


def _parsed(
    nlp: Language,
    records: Sequence[Record],
    resources: Resources,
    cuts: Iterable[Iterable[int]] | None = None,
) -> Iterator[Doc]:
    """Yield each record's Doc, with its candidates.

    cuts: for each record, the offsets at which a token must end.
    """
    pipes = [pipe for _, pipe in nlp.pipeline if not isinstance(pipe, RelationWriter)]
    blank = map(record_to_doc, repeat(nlp), records, cuts or repeat(()))
    for doc in track(process(nlp, pipes, blank, resources), "Parsing", "docs", len(records)):
        doc.tensor = np.zeros((0,), np.float32)
        yield doc


def _unanswered(record: Record) -> Record:
    """With its id written out, so that it is cited alike in whatever file it lands."""
    plain = record.without("relations", "partial", PREDICTED, FAILURE, QUESTION)
    return replace(plain, data={**plain.data, "id": record.id})
