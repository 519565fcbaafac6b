"""Does a worker's part of `extract`: turns a shard of records into a part of the output."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...corpus.corpus import CAPPED, forgetting_strings
from ...corpus.fingerprint import parse_fingerprint
from ...corpus.parsing import Resources, process
from ...doc import storage
from ...doc.candidates import get_candidates
from ...doc.foreign import FOREIGN, foreign_sentences
from ...encoder.entailment import keeping_verdicts
from ...errors import RelxError, recording_warnings
from ...formats.docs import record_to_doc, with_predictions
from ...formats.jsonl import format_lines
from ...formats.pieces import joined, pieces_of
from ...formats.record import FAILURE, Record
from ...formats.relation_table import relation_rows
from ...pipeline.cleaner import around_base
from .selective_parser import SelectiveParser

# New words are remembered, since that speeds up the tokenizer, until there are so many.
MAX_NEW_STRINGS = 100_000
FAILED = "documents that the pipeline failed on"


@dataclass
class Summary:
    """Holds the counts of a shard, in a form that JSON can store.

    skipped: each cause, place and number.
    """

    n_documents: int = 0
    n_mentions: int = 0
    n_pairs: int = 0
    relations: Counter[str] = field(default_factory=Counter)
    skipped: list[tuple[str, str, int]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def count(self, doc: Doc, origin: str) -> None:
        candidates = get_candidates(doc)
        self.n_mentions += len(candidates.mentions)
        self.n_pairs += len(candidates.pairs)
        skipped = {CAPPED: candidates.n_capped, FOREIGN: len(foreign_sentences(doc))}
        self.skipped += [(cause, origin, n) for cause, n in skipped.items() if n]
        self.relations.update(str(relation.label) for relation in storage.get_relations(doc))


class ShardExtractor:
    """Turns a shard into JSON lines: records, or with `as_rows` one table row for each relation."""

    def __init__(self, nlp: Language, as_rows: bool, fast: bool, cache: bool) -> None:
        self.nlp, self.as_rows, self.cache = nlp, as_rows, cache
        stages = around_base([pipe for _, pipe in nlp.pipeline])
        resources = Resources(cache, salt=parse_fingerprint(nlp, stages[1]) if cache else None)
        whole = partial(process, nlp, stages, resources=resources)
        self._run: Callable[[Iterable[Doc]], Iterator[Doc]] = (
            SelectiveParser(nlp) if fast else whole
        )
        self._most_strings = len(nlp.vocab.strings) + MAX_NEW_STRINGS

    def __call__(self, records: Sequence[Record]) -> tuple[bytes, Summary]:
        is_full = len(self.nlp.vocab.strings) > self._most_strings
        with (
            recording_warnings() as messages,
            keeping_verdicts(self.cache),
            forgetting_strings(self.nlp) if is_full else nullcontext(),
        ):
            values, summary = self._despite_failures(records)
        summary.warnings = messages
        return format_lines(values), summary

    def _despite_failures(self, records: Sequence[Record]) -> tuple[list[Any], Summary]:
        """Extract from the records. After a failure, try each half, to find the one at fault."""
        try:
            return self._extract(records)
        except Exception as error:
            if isinstance(error, RelxError) and error.where not in [r.origin for r in records]:
                raise  # the fault is the pipeline's, and would come up for every document
            cause = error.cause if isinstance(error, RelxError) else repr(error)
        if len(records) == 1:
            kept = {**records[0].unlabeled().data, FAILURE: cause}
            summary = Summary(n_documents=1, skipped=[(FAILED, f"{records[0].origin}: {cause}", 1)])
            return [] if self.as_rows else [kept], summary
        half = len(records) // 2
        (one, first), (other, second) = map(
            self._despite_failures, (records[:half], records[half:])
        )
        return one + other, first + second

    def _extract(self, records: Sequence[Record]) -> tuple[list[Any], Summary]:
        nlp, values, summary = self.nlp, list[Any](), Summary(len(records))
        parts = [pieces_of(record.unlabeled(), nlp.max_length) for record in records]
        docs = self._run(record_to_doc(nlp, piece) for own in parts for piece in own)
        for record, pieces in zip(records, parts, strict=True):
            answered = []
            for piece, doc in zip(pieces, docs, strict=False):
                summary.count(doc, record.origin)
                if self.as_rows:
                    values += relation_rows(piece, doc)
                else:
                    answered.append(with_predictions(piece if len(pieces) > 1 else record, doc))
            values += [joined(record, answered).data] if answered else []
        return values, summary
