"""Making a corpus of the user's documents, which are read, copied, parsed and paired."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from spacy.pipeline import DependencyParser
from spacy.tokens import Doc

from ..corpus.copying import copy_item
from ..corpus.corpus import CAPPED, Corpus, forgetting_strings
from ..corpus.fingerprint import code_digest
from ..corpus.fit_cache import FitCache
from ..corpus.limits import PairLimit
from ..corpus.parsing import Resources, process
from ..corpus.running import run_components
from ..corpus.spilling import held_lightly
from ..doc import storage
from ..doc.candidates import Pairs, get_candidates
from ..doc.foreign import FOREIGN, foreign_sentences
from ..doc.label_set import LabelSet
from ..doc.retokenizing import set_group
from ..doc.schema import Schema
from ..errors import TrainingError, warn
from ..formats.pieces import in_pieces
from ..formats.record import QUESTION, Record
from ..formats.skipped import Skipped
from ..formats.sources import Item, Reader, Source, describe
from ..labeling.source import LabelSource
from ..mentions.finder import MentionFinder
from ..mentions.generator import CandidateGenerator
from ..mentions.spans import in_text_order, preferring, retyped
from ..pipeline.cleaner import around_base, is_ours, is_text_pipe
from ..pipeline.writer import parsing_pipes
from ..util.progress import track
from ..util.words import count
from .mention_tagger import learn_mentions, retype_as_found


@dataclass(frozen=True)
class Documents:
    """Holds the user's documents as they were read, each short enough to parse.

    name: what messages call them, such as their files.
    skipped: what the reader has left out.
    """

    labeled: Sequence[Item]
    dev: Sequence[Item]
    unlabeled: Sequence[Item]
    name: str
    skipped: Skipped

    @property
    def items(self) -> list[Item]:
        """Return all the documents, in the order that a `Corpus` has them."""
        return [*self.labeled, *self.dev, *self.unlabeled]

    @property
    def n_annotated(self) -> int:
        return len(self.labeled) + len(self.dev)


def read_documents(
    candidates: CandidateGenerator,
    reader: Reader,
    labeled: Source | None,
    unlabeled: Source | None,
    dev: Source | None = None,
) -> Documents:
    """Read the documents and check their labels. Any that has no labels counts as unlabeled."""
    for_training, for_dev = list(reader.read(labeled)), list(reader.read(dev))
    if dev is not None and not any(item.labels for item in for_dev):
        raise TrainingError("The dev data has no relation to calibrate on.", describe(dev))
    plain = [item for item in (*for_training, *for_dev) if not item.is_labeled]
    for_training = [item for item in for_training if item.is_labeled]
    for_dev = [item for item in for_dev if item.is_labeled]
    if for_training and (unexpected := [item for item in plain if not _is_marked_unknown(item)]):
        warn(
            f"Used as unlabeled: {count(len(unexpected), 'document')} given as labeled but with no "
            f'"relations" or "facts". The first is {unexpected[0].origin}.'
        )
    # A format that is named for the labels says nothing of the text beside them.
    plain += (reader if labeled is None else replace(reader, format=None)).read(unlabeled)
    _check_labels([*for_training, *for_dev], candidates.schema)
    max_length = candidates.nlp.max_length
    return Documents(
        in_pieces(for_training, max_length),
        in_pieces(for_dev, max_length),
        in_pieces(plain, max_length),
        " and ".join(filter(None, map(describe, (labeled, unlabeled)))),
        reader.skipped,
    )


@contextmanager
def load_corpus(
    candidates: CandidateGenerator,
    documents: Documents,
    resources: Resources,
    *,
    skip: Collection[str] | None = None,
    limits: Sequence[PairLimit] = (),
    keep_types: Collection[str] = (),
    sources: Sequence[LabelSource] = (),
    needs_mentions: bool = True,
    can_pool: bool = False,
) -> Iterator[Corpus]:
    """Parse and pair copies of the documents, and fit `candidates` on the labeled mentions.

    The Docs are valid only inside the block, after which the vocabulary forgets their strings.

    skip: the components not to run. By default, those that are disabled.
    limits: are checked along the way, so that too large a corpus is refused before it is parsed.
    keep_types: the mention types to keep even if the labeled documents lack them.
    sources: the sources of labels, which may need more mention types and add mentions.
    needs_mentions: whether `candidates` will have to find the mentions in raw text.
    can_pool: whether the learners can pool the evidence of a document. If so, and there are facts
        among the labels, mentions are paired across sentences.
    """
    nlp = candidates.nlp
    pipes = parsing_pipes(nlp, [candidates], nlp.disabled if skip is None else skip)
    # Components such as the linker need the user's mention types, which are learned from the parse.
    later = [pipe for pipe in pipes if is_ours(pipe) and not is_text_pipe(pipe)]
    parsers = [pipe for pipe in pipes if pipe not in later]
    keep_types = {*keep_types, *(name for source in sources for name in source.mention_types)}
    if documents.labeled:
        candidates.reset()
    with forgetting_strings(nlp):
        docs = _parse(candidates, documents, parsers, resources, limits)
        labeled, unlabeled = docs[: len(documents.labeled)], docs[documents.n_annotated :]
        candidates.fit(labeled, keep_types)
        taggers = FitCache(code_digest() if resources.cache else None)
        if needs_mentions and (choice := candidates.settings.learn_mentions) != "never":
            is_forced = choice == "always"
            learn_mentions(candidates.finder, labeled, unlabeled, keep_types, is_forced, taggers)
        if can_pool and any(storage.get_facts(doc) for doc in labeled):
            candidates.is_document_level = True
            # A schema rules pairs out by their types, so a tagger's slip would cost a label.
            if not candidates.schema.mention_types:
                retype_as_found(candidates.finder, labeled, taggers)
        for source in sources:
            source.add_mentions(docs, candidates)
        pairs = _pair(candidates, documents, docs, later)
        yield Corpus(
            docs,
            pairs,
            len(documents.labeled),
            len(documents.dev),
            candidates.schema,
            documents.name,
            [item.origin for item in documents.items],
            documents.skipped,
            resources,
        )


def _parse(
    candidates: CandidateGenerator,
    documents: Documents,
    pipes: Sequence[Any],
    resources: Resources,
    limits: Sequence[PairLimit],
) -> list[Doc]:
    """Return parsed copies of the documents, of which only the annotated ones have relations."""
    finder, items, n_annotated = candidates.finder, documents.items, documents.n_annotated
    keep_parse = not any(isinstance(pipe, DependencyParser) for pipe in pipes)
    copies: Iterable[Doc] = (copy_item(finder, item, keep_parse) for item in items)
    for limit in limits:
        copies = list(limit.watch(copies, candidates, n_annotated, documents.name, False))
    parsed = process(candidates.nlp, around_base(pipes), copies, resources)
    for limit in limits:
        parsed = limit.watch(parsed, candidates, n_annotated, documents.name, True)
    docs = held_lightly(track(parsed, "Parsing", "docs", len(items)))
    for doc in docs:
        finder.anchor(doc)
    for doc in docs[:n_annotated]:
        _give_mentions(doc, finder)
    for doc in docs[n_annotated:]:
        storage.clear_relations(doc)
    return docs


def _pair(
    candidates: CandidateGenerator, documents: Documents, docs: Sequence[Doc], pipes: Sequence[Any]
) -> Pairs:
    """Run the remaining pipes, and return the Docs' candidate pairs. Report what is left out."""
    found = [get_candidates(candidates(doc)) for doc in run_components(pipes, docs)]
    for item, doc, own in zip(documents.items, docs, found, strict=True):
        documents.skipped.add(CAPPED, item.origin, own.n_capped)
        documents.skipped.add(FOREIGN, item.origin, len(foreign_sentences(doc)))
    pairs = Pairs.from_candidates(docs, found)
    present = {mention.label_ for mention in pairs.mentions} if candidates.schema else set()
    if absent := candidates.schema.mention_types - present:
        warn(f"No mention has the schema's types {sorted(absent)}. They have {sorted(present)}.")
    return pairs


def _give_mentions(doc: Doc, finder: MentionFinder) -> None:
    """Give a labeled Doc that has relations but no mentions the pipeline's, and its arguments."""
    if storage.GIVEN_MENTIONS in doc.spans or not (arguments := storage.get_arguments(doc)):
        return
    found = finder.find(doc)
    types = {span.end: span.label_ for span in found}
    typed = [span if span.label else retyped(span, types.get(span.end, "")) for span in arguments]
    set_group(doc, storage.GIVEN_MENTIONS, in_text_order(preferring(typed, found)))


def _is_marked_unknown(item: Item) -> bool:
    """Return whether a record lacks labels on purpose: it is partial, and is no question."""
    return isinstance(item, Record) and bool(item.data.get("partial")) and QUESTION not in item.data


def _check_labels(items: Sequence[Item], schema: Schema) -> None:
    """Raise for a label that is not in the schema or, with no schema, has two spellings."""
    spellings = LabelSet()
    for item in items:
        for label in item.labels:
            schema.check_label(label, item.origin)
            if not schema:
                spellings.add(label)
                spellings.check(label, item.origin)
