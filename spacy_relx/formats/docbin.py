"""Reads and writes spaCy's DocBin files."""

import functools
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.util import filter_spans
from spacy.vocab import Vocab

from ..doc.relation_fields import RELATION_FIELDS
from ..doc.storage import GIVEN_MENTIONS, full_name, is_labeled
from ..errors import InputError
from .annotations.outgoing import count_keys
from .docs import DocItem, record_to_doc
from .record import FIELDS, PREDICTED, Record
from .skipped import Skipped


def read_docbin(path: Path, name: str) -> Iterator[DocItem]:
    try:
        docs = DocBin(store_user_data=True).from_disk(path)
    except (OSError, ValueError, KeyError, TypeError, zlib.error):
        raise InputError("The file is not a spaCy DocBin, or is damaged.", path) from None
    for number, doc in enumerate(docs.get_docs(Vocab()), 1):
        yield DocItem(doc, f"{path}, document {number}", f"{name}:{number}", is_labeled(doc))


def write_docbin(path: Path, records: Iterable[Record], skipped: Skipped) -> None:
    """Write records as a DocBin. Typed mentions that do not overlap also become `doc.ents`."""
    docs = DocBin(store_user_data=True)
    for record in records:
        lost = Counter[str]()
        held = (*FIELDS, PREDICTED) if record.facts is None else (*FIELDS, PREDICTED, "facts")
        count_keys([record.data], held, "documents", lost)
        if record.data.get(PREDICTED) and not record.items("relations"):
            lost["marks that a model found no relation, which the format cannot hold"] += 1
        count_keys(record.items("spans"), ("start", "end", "label", "entity"), "spans", lost)
        count_keys(record.items("relations"), RELATION_FIELDS, "relations", lost)
        count_keys(record.facts or (), ("head", "label", "tail", "symmetric"), "facts", lost)
        doc = tokenized(record)
        if record.facts is not None:
            mentions = zip(doc.spans.get(GIVEN_MENTIONS, ()), record.names, strict=True)
            cause = "further entities of one mention, which the format cannot hold"
            lost[cause] += sum(full_name(span) != name for span, name in mentions)
        skipped.add_all(lost, record.origin)
        if typed := [span for span in doc.spans.get(GIVEN_MENTIONS, ()) if span.label]:
            doc.set_ents(filter_spans(typed))
        docs.add(doc)
    docs.to_disk(path)


def tokenized(record: Record) -> Doc:
    """Make a Doc from a record with the English tokenizer, for use without a pipeline."""
    return record_to_doc(_tokenizer(), record)


@functools.cache
def _tokenizer() -> Language:
    nlp = spacy.blank("en")
    nlp.max_length = sys.maxsize  # the limit guards a parser's memory
    return nlp
