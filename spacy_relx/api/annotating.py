"""Runs a pipeline on records."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.parsing import IN_PROCESS, Resources, process
from ..formats.docs import record_to_doc
from ..formats.pieces import in_pieces
from ..formats.record import Record
from ..formats.sources import Item
from ..pipeline.cleaner import around_base
from ..pipeline.lookup import components_of
from ..pipeline.verifier import RelationVerifier
from ..pipeline.writer import RelationWriter


def as_records(nlp: Language, items: Iterable[Item]) -> Iterator[Record]:
    """Yield each item as a record. A Doc's spans are the mentions that it comes with."""
    candidates = components_of(nlp, RelationWriter)[0].candidates
    for item in items:
        yield (
            item
            if isinstance(item, Record)
            else item.to_record(candidates.finder.own_mentions(item.doc))
        )


def as_short_records(nlp: Language, items: Iterable[Item]) -> list[Record]:
    """Return the items as records, with any that is too long for the pipeline cut in pieces."""
    return in_pieces(as_records(nlp, items), nlp.max_length)


def annotate(
    nlp: Language, records: Iterable[Record], skip: Any = (), resources: Resources = IN_PROCESS
) -> Iterator[Doc]:
    """Yield each record as a processed Doc, with the pipeline's relations in place of its own.

    skip: a class of components not to run.
    """
    pipes = [pipe for _, pipe in nlp.pipeline if not isinstance(pipe, skip)]
    docs = (record_to_doc(nlp, record.unlabeled()) for record in records)
    return process(nlp, around_base(pipes), docs, resources)


@contextmanager
def with_threshold(nlp: Language, threshold: float | None) -> Iterator[float | None]:
    """Set the learners' threshold within a `with` block, and yield the threshold in force."""
    learners = components_of(nlp, RelationWriter)
    before = [learner.choices for learner in learners]
    try:
        for learner in learners if threshold is not None else ():
            learner.threshold = threshold
        # A verifier has the last word on the relations of the others.
        deciding = components_of(nlp, RelationVerifier) or learners
        yield max(each.threshold_in_force for each in deciding)
    finally:
        for learner, choices in zip(learners, before, strict=True):
            learner.choices = choices
