"""The text that components are fitted on: read, copied, parsed and paired."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from spacy.language import Language
from spacy.pipeline import DependencyParser
from spacy.tokens import Doc

from ..doc import storage
from ..doc.candidates import Pairs, get_candidates
from ..doc.foreign import FOREIGN, foreign_sentences
from ..doc.retokenizing import set_group
from ..doc.schema import Schema
from ..errors import InputError, TrainingError, warn
from ..features.vector_table import forgetting_vectors
from ..formats.pieces import in_pieces
from ..formats.record import QUESTION, Record
from ..formats.sources import Item, Reader, Source, describe
from ..labeling.labels import Labels
from ..mentions.spans import in_text_order, preferring, retyped
from ..pipeline.candidates import RelationCandidates
from ..pipeline.linker import MentionLinker
from ..pipeline.writer import parsing_pipes
from ..util.progress import track
from ..util.words import count
from .copying import copy_item
from .limits import PairLimit
from .parsing import Resources, process
from .running import run_components

if TYPE_CHECKING:
    from ..labeling.tables import TableLabeler, Tables

CAPPED = "pairs more than `max_distance` mentions apart"


@dataclass
class Corpus:
    """Processed Docs: the labeled ones, then the dev ones, then the unlabeled ones.

    weak_labels: labels from sources other than the Docs' own relations.
    origins: where each Doc was read, for messages.
    sources: once a learner is fitted, `Labels.counts` of what it was taught.
    """

    docs: list[Doc]
    n_labeled: int
    n_dev: int
    pairs: Pairs
    name: str
    skipped: Counter[str]
    weak_labels: list[Labels] = field(default_factory=list)
    resources: Resources = field(default_factory=Resources)
    tables: "TableLabeler | None" = None
    sources: dict[str, Counter[str | None]] = field(default_factory=dict)
    origins: Sequence[str] = ()

    @property
    def is_dev(self) -> np.ndarray:
        """For each pair, whether it is in a dev Doc."""
        index = self.pairs.doc_index
        return (index >= self.n_labeled) & (index < self.n_labeled + self.n_dev)

    @property
    def counts(self) -> str:
        return (
            f"{count(len(self.docs), 'document')} with {count(len(self.pairs.mentions), 'mention')}"
            f" and {count(len(self.pairs), 'candidate pair')}"
        )


@contextmanager
def load_corpus(
    candidates: RelationCandidates,
    labeled: Source | None,
    unlabeled: Source | None,
    dev: Source | None = None,
    *,
    reader: Reader,
    skip: Collection[str],
    resources: Resources,
    keep_types: Collection[str] = (),
    limits: Sequence[PairLimit] = (),
    tables: "Tables | None" = None,
) -> Iterator[Corpus]:
    """Process copies of the documents, and teach `candidates` the user's mentions.

    The Docs are valid only inside the block, after which the vocabulary forgets their strings.

    skip: the components not to run.
    keep_types: mention types to keep even if the labeled text does not use them.
    limits: checked along the way, so that too large a corpus is refused before it is parsed.
    tables: seeds and known facts, whose names become mentions.
    """
    taught, held, others = (
        in_pieces(items, candidates.nlp.max_length)
        for items in _read(reader, labeled, dev, unlabeled)
    )
    _check_labels([*taught, *held], candidates.schema)
    upstream = parsing_pipes(candidates.nlp, [candidates], skip)
    # A linker waits until the user's mentions are known.
    linkers = [pipe for pipe in upstream if isinstance(pipe, MentionLinker)]
    upstream = [pipe for pipe in upstream if pipe not in linkers]
    reparses = any(isinstance(component, DependencyParser) for component in upstream)
    name = " and ".join(filter(None, map(describe, (labeled, unlabeled))))
    if taught:
        candidates.reset()
    labeler = tables.read(candidates, [*taught, *others], reader.skipped) if tables else None
    if labeler:
        candidates.finder.set_table_names(())
    with forgetting_strings(candidates.nlp):
        items, docs = [*taught, *held, *others], []
        copies: Iterable[Doc] = (
            copy_item(candidates.finder, item, keep_parse=not reparses) for item in items
        )
        for limit in limits:
            copies = list(limit.watch(copies, candidates, len(taught) + len(held), name, False))
        parsed = process(candidates.nlp, upstream, copies, resources)
        for limit in limits:
            parsed = limit.watch(parsed, candidates, len(taught) + len(held), name, True)
        for doc in track(parsed, "Parsing", "docs", len(items)):
            doc.tensor = np.zeros((0,), np.float32)  # most of a Doc's memory, and of no use now
            candidates.finder.anchor(doc)
            docs.append(doc)
        for doc in docs[: len(taught) + len(held)]:
            _add_arguments(doc, candidates)
        for doc in docs[len(taught) + len(held) :]:
            storage.clear_relations(doc)
        candidates.fit(docs[: len(taught)], keep_types)
        if labeler:
            labeler.add_mentions(docs)
        found = [get_candidates(candidates(doc)) for doc in run_components(linkers, docs)]
        for item, doc, each in zip(items, docs, found, strict=True):
            reader.skipped.add(CAPPED, item.origin, each.n_capped)
            reader.skipped.add(FOREIGN, item.origin, len(foreign_sentences(doc)))
        pairs = Pairs.from_candidates(docs, found)
        _check_types(pairs, candidates.schema)
        yield Corpus(
            docs,
            len(taught),
            len(held),
            pairs,
            name,
            reader.skipped,
            resources=resources,
            tables=labeler,
            origins=[item.origin for item in items],
        )


@contextmanager
def forgetting_strings(nlp: Language) -> Iterator[None]:
    """Let the vocabulary forget the block's words, so that a saved pipeline gives none away."""
    zone = nullcontext() if nlp.vocab.in_memory_zone else nlp.memory_zone()  # type: ignore[attr-defined]
    with zone, forgetting_vectors(nlp.vocab):
        yield


def _read(
    reader: Reader, labeled: Source | None, dev: Source | None, unlabeled: Source | None
) -> tuple[list[Item], list[Item], list[Item]]:
    """The labeled, the dev and the unlabeled documents."""
    offered, for_dev = list(reader.read(labeled)), list(reader.read(dev))
    if dev is not None and not any(item.labels for item in for_dev):
        raise TrainingError("The dev data has no relation to calibrate on.", describe(dev))
    taught, held = ([item for item in items if item.is_labeled] for items in (offered, for_dev))
    plain = [item for item in (*offered, *for_dev) if not item.is_labeled]
    if taught and (unasked := [item for item in plain if not _says_unknown(item)]):
        warn(
            f"Used as unlabeled: {count(len(unasked), 'document')} given as labeled but with no "
            f'"relations". The first is {unasked[0].origin}.'
        )
    # A format that is named for the labels says nothing of the text beside them.
    reader = reader if labeled is None else replace(reader, format=None)
    return taught, held, [*plain, *reader.read(unlabeled)]


def _says_unknown(item: Item) -> bool:
    """A partial record with no relations does, unless it is a question from `suggest`."""
    return isinstance(item, Record) and bool(item.data.get("partial")) and QUESTION not in item.data


def _add_arguments(doc: Doc, candidates: RelationCandidates) -> None:
    """Give a labeled Doc that has relations but no mentions the pipeline's, and its arguments."""
    if storage.GIVEN_MENTIONS in doc.spans or not (arguments := storage.get_arguments(doc)):
        return
    found = candidates.finder.find(doc)
    types = {span.end: span.label_ for span in found}
    typed = [span if span.label else retyped(span, types.get(span.end, "")) for span in arguments]
    set_group(doc, storage.GIVEN_MENTIONS, in_text_order(preferring(typed, found)))


def _check_labels(items: Sequence[Item], schema: Schema) -> None:
    """A slip of the keyboard would otherwise become a relation of its own."""
    spellings: dict[str, str] = {}
    for item in items:
        for label in item.labels:
            if schema and label not in schema:
                cause = f"The label {label!r} is not in the schema, which has {list(schema)}."
                raise InputError(cause, item.origin)
            if (first := spellings.setdefault(label.casefold(), label)) != label and not schema:
                cause = f"The label {label!r} is also spelled {first!r}. Use one spelling."
                raise InputError(cause, item.origin)


def _check_types(pairs: Pairs, schema: Schema) -> None:
    present = {mention.label_ for mention in pairs.mentions} if schema else set()
    if absent := schema.mention_types - present:
        warn(f"No mention has the schema's types {sorted(absent)}. They have {sorted(present)}.")
