"""Parses the documents of a review once, and gives their candidates as the user has fixed them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..corpus.corpus import CAPPED
from ..corpus.parsing import Resources, process
from ..corpus.spilling import held_lightly
from ..doc.candidates import Candidates, get_candidates
from ..doc.char_ranges import char_range
from ..doc.sentences import sentence_starts
from ..errors import InputError
from ..formats.docs import record_to_doc
from ..formats.pieces import pieces_of
from ..formats.record import FAILURE, PREDICTED, QUESTION, Record
from ..formats.skipped import Skipped
from ..pipeline.candidates import RelationCandidates
from ..pipeline.cleaner import around_base
from ..pipeline.qualifier import RelationQualifier
from ..pipeline.writer import RelationWriter
from ..util.progress import track
from .fixes import MentionFixes
from .pair_ids import PairId, digest_of
from .relocation import relocate_decisions
from .store import ANSWER, VERDICT, Store

#: Holds the facts that came with a record. Under this key they stay in the database and in the
#: exported answers, but no model is trained on them.
INPUT_FACTS = "relx_input_facts"


class Texts:
    """Holds the parsed documents of a review.

    corpus: the records as they were read.
    pieces: the indices of each record's Docs. A long record has several.
    current: the record of each text that is in the corpus, by digest.
    indices: the indices of the Docs that have a text, by digest.

    `records`, `digests`, `docs`, `starts` (of sentences) and `found` (candidates) have an item for
    each Doc. The Docs from `n_current` on have left the corpus. Their answers are still trained on,
    and what was judged wrong in them stays out of the facts.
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
        self.corpus = [_without_relations(record) for record in corpus]
        self.records: list[Record] = []
        self.pieces = []
        for own in (pieces_of(record, nlp.max_length) for record in self.corpus):
            self.pieces.append(range(len(self.records), len(self.records) + len(own)))
            self.records += own
        self.n_current = len(self.records)
        self.digests = [digest_of(record.text) for record in self.records]
        self.current = dict(zip(self.digests, self.records, strict=True))
        parse = partial(_parse, nlp, resources=resources)
        self._former = relocate_decisions(store, self.current, parse, nlp.max_length)
        fixes = MentionFixes(store.entries)
        decided = {PairId.parse(pair).digest for pair in (*store[ANSWER], *store[VERDICT])}
        for digest in sorted(self._former.keys() & decided):
            self.records.append(self._former[digest])
            self.digests.append(digest)
        self.indices: dict[str, list[int]] = {}
        for index, digest in enumerate(self.digests):
            self.indices.setdefault(digest, []).append(index)
        self.docs = list(_parse(nlp, self.records, resources, map(fixes.cuts, self.digests)))
        self.starts = list(map(sentence_starts, self.docs))
        self.found = list(map(get_candidates, self.docs))
        for record, found in zip(self.records, self.found, strict=True):
            skipped.add(CAPPED, record.id, found.n_capped)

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
        for doc, found, digest in zip(self.docs, self.found, self.digests, strict=True):
            if digest in fixes.texts:
                copies = (self.found[index] for index in self.indices[digest])
                known = {char_range(span) for copy in copies for span in copy.mentions}
                yield fixes.apply(doc, digest, found, self.candidates, known)
            elif fixes.types:
                yield fixes.apply(doc, digest, found, self.candidates, ())
            else:
                yield found


def _parse(
    nlp: Language,
    records: Sequence[Record],
    resources: Resources,
    cuts: Iterable[Iterable[int]] | None = None,
) -> Iterator[Doc]:
    """Yield each record's Doc, with its candidates.

    cuts: for each record, the offsets at which a token must end.
    """
    pipes = [
        pipe for _, pipe in nlp.pipeline if not isinstance(pipe, RelationWriter | RelationQualifier)
    ]
    blank = map(record_to_doc, repeat(nlp), records, cuts or repeat(()))
    parsed = process(nlp, around_base(pipes), blank, resources)
    yield from held_lightly(track(parsed, "Parsing", "docs", len(records)))


def _without_relations(record: Record) -> Record:
    """Return a record without labels, and with an explicit id so that exports cite it alike."""
    plain = record.unlabeled().without("partial", PREDICTED, FAILURE, QUESTION)
    kept = {} if record.facts is None else {INPUT_FACTS: record.facts}
    return replace(plain, data={**plain.data, "id": record.id, **kept})
