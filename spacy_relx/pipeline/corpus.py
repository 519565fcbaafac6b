"""The text that components are fitted on: read, copied, parsed and paired."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..doc import storage
from ..doc.candidates import Pairs, get_candidates
from ..errors import InputError, TrainingError
from ..formats.docs import record_to_doc
from ..formats.record import Record
from ..formats.sources import Item, Reader, Source, describe
from ..labeling.labels import Labels
from ..progress import track
from .candidates import RelationCandidates
from .mentions import in_text_order, preferring, retyped
from .running import run_components

# Docs that come with entities are processed a second time without, to compare. These are enough.
MAX_REPROCESSED_TOKENS = 20_000
CAPPED = "pairs more than `max_distance` mentions apart"


@dataclass
class Corpus:
    """Processed Docs: the labeled ones, then the dev ones, then the unlabeled ones.

    weak_labels: labels from sources other than the Docs' own relations.
    """

    docs: list[Doc]
    n_labeled: int
    n_dev: int
    pairs: Pairs
    name: str
    skipped: Counter[str]
    weak_labels: list[Labels] = field(default_factory=list)

    @property
    def is_dev(self) -> np.ndarray:
        """For each pair, whether it is in a dev Doc."""
        index = self.pairs.doc_index
        return (index >= self.n_labeled) & (index < self.n_labeled + self.n_dev)

    @property
    def counts(self) -> str:
        return (
            f"{len(self.docs):,} documents with {len(self.pairs.mentions):,} mentions "
            f"and {len(self.pairs):,} candidate pairs"
        )


@contextmanager
def load_corpus(
    candidates: RelationCandidates,
    labeled: Source | None,
    unlabeled: Source | None,
    dev: Source | None = None,
    *,
    reader: Reader | None = None,
    skip: Collection[str] | None = None,
    keep_types: Collection[str] = (),
) -> Iterator[Corpus]:
    """Process copies of the documents, and teach `candidates` the user's mentions.

    The Docs are valid only inside the block, after which the vocabulary forgets their strings.

    skip: the components not to run; by default the disabled ones.
    keep_types: mention types to keep even if the labeled text does not use them.
    """
    nlp, reader = candidates.nlp, reader or Reader()
    name = " and ".join(describe(source) for source in (labeled, unlabeled) if describe(source))
    taught, untaught = split_labeled(reader.read(labeled))
    held, unheld = split_labeled(reader.read(dev))
    if dev is not None and not held:
        raise TrainingError("The dev data has no labeled document.", describe(dev))
    others = [*untaught, *unheld, *reader.read(unlabeled)]
    for item in (*taught, *held):
        _check_labels(item, candidates)
    skip = nlp.disabled if skip is None else skip
    before = takewhile(lambda named: named[1] is not candidates, nlp.components)
    upstream = [component for component_name, component in before if component_name not in skip]

    candidates.forget_style()
    with forgetting_strings(nlp):
        docs = [adopt(candidates, item) for item in (*taught, *held, *others)]
        for doc in docs[len(taught) + len(held) :]:
            storage.clear_relations(doc)
        is_aided = [_is_aided(doc, candidates) for doc in docs[: len(taught)]]
        docs = _process(upstream, docs, "Parsing")
        for doc in docs[: len(taught) + len(held)]:
            _add_arguments(doc, candidates)
        candidates.learn_mentions(_beside_unaided(docs, is_aided, upstream), keep_types)
        for doc in docs:
            if n_capped := get_candidates(candidates(doc)).n_capped:
                reader.skipped[CAPPED] += n_capped
        yield Corpus(docs, len(taught), len(held), Pairs.of(docs), name, reader.skipped)


def forgetting_strings(nlp: Language) -> AbstractContextManager[Any]:
    """So that a saved pipeline's vocabulary gives away nothing of the corpus."""
    return nullcontext() if nlp.vocab.in_memory_zone else nlp.memory_zone()  # type: ignore[attr-defined]


def split_labeled(items: Iterable[Item]) -> tuple[list[Item], list[Item]]:
    items = list(items)
    return [i for i in items if i.is_labeled], [i for i in items if not i.is_labeled]


def adopt(candidates: RelationCandidates, item: Item) -> Doc:
    """A Doc of our own, in which any mentions that came with the item are marked as given."""
    nlp = candidates.nlp
    if isinstance(item, Record):
        return record_to_doc(nlp, item)
    doc = Doc(nlp.vocab).from_bytes(item.doc.to_bytes(exclude=["user_data", "tensor"]))
    doc.user_data = dict(item.doc.user_data)
    storage.set_state(doc, "id", item.id)
    if (own := candidates.own_mentions(doc)) is not None:
        doc.spans[storage.GIVEN_MENTIONS] = in_text_order([*own, *_arguments(doc)])
    return doc


def _process(components: Sequence[Any], docs: list[Doc], stage: str) -> list[Doc]:
    processed = []
    for doc in track(run_components(components, docs), stage, "docs", len(docs)):
        doc.tensor = np.zeros((0,), np.float32)  # most of a Doc's memory, and of no use now
        processed.append(doc)
    return processed


def _is_aided(doc: Doc, candidates: RelationCandidates) -> bool:
    """Whether a Doc comes with what the pipeline would otherwise have to find."""
    return doc.has_annotation("ENT_IOB") or candidates.mentions in doc.spans


def _beside_unaided(
    docs: list[Doc], is_aided: list[bool], upstream: Sequence[Any]
) -> list[tuple[Doc, Doc]]:
    marked = [
        (d, a) for d, a in zip(docs, is_aided, strict=False) if storage.GIVEN_MENTIONS in d.spans
    ]
    plain = [doc for doc, aided in marked if not aided]
    aided = [doc for doc, aided in marked if aided]
    aided = aided[:: sum(map(len, aided)) // MAX_REPROCESSED_TOKENS + 1]
    bare = [Doc(d.vocab, [t.text for t in d], [bool(t.whitespace_) for t in d]) for d in aided]
    return [
        *zip(plain, plain, strict=True),
        *zip(aided, run_components(upstream, bare), strict=True),
    ]


def _arguments(doc: Doc) -> list[Any]:
    return [span for r in storage.get_relations(doc) for span in (r.head, r.tail)]


def _add_arguments(doc: Doc, candidates: RelationCandidates) -> None:
    """Give a labeled Doc that has relations but no mentions the pipeline's, and its arguments."""
    if storage.GIVEN_MENTIONS in doc.spans or not (arguments := _arguments(doc)):
        return
    found = candidates.find_mentions(doc)
    types = {span.end: span.label_ for span in found}
    typed = [span if span.label else retyped(span, types.get(span.end, "")) for span in arguments]
    doc.spans[storage.GIVEN_MENTIONS] = in_text_order(preferring(typed, found))


def _check_labels(item: Item, candidates: RelationCandidates) -> None:
    if not (schema := candidates.state.schema):
        return
    for label in item.labels:
        if label not in schema:
            cause = f"The label {label!r} is not in the schema, which has {list(schema)}."
            raise InputError(cause, item.origin)
