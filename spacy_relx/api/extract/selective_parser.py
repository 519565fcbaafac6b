"""`extract --fast`: finding the mentions first, and parsing only where two could be related."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import DependencyParser, EntityRecognizer, EntityRuler, SpanRuler
from spacy.tokens import Doc, Span
from thinc.api import Model

from ...corpus.parsing import is_plain
from ...corpus.running import by_length, characters, run_components, words_and_spaces
from ...doc import storage
from ...doc.candidates import MENTIONS, PLAIN_CHUNK, Pairs, get_candidates, set_candidates
from ...doc.sentences import sentence_starts
from ...errors import ConfigError, warn
from ...features.token_table import Slots
from ...linking.anaphors import FIRST_WORDS
from ...mentions.spans import in_text_order
from ...pipeline.candidates import RelationCandidates
from ...pipeline.cleaner import around_base
from ...pipeline.feature_based import FeatureBasedComponent
from ...pipeline.lookup import components_of
from ...pipeline.ruler import RelationRuler
from ...pipeline.supervised import SupervisedComponent
from ...pipeline.writer import RelationWriter

_PARSE: list[int | str] = ["DEP", "HEAD", "TAG", "POS", "MORPH", "LEMMA"]


class SelectiveParser:
    """Runs like the pipeline itself, but leaves most sentences with no tags and a flat parse."""

    def __init__(self, nlp: Language) -> None:
        self.nlp, self.candidates = nlp, RelationCandidates.of(nlp)
        pipes = [pipe for _, pipe in nlp.pipeline]
        self.cleaners, base, ours = around_base(pipes)
        finders = EntityRecognizer | EntityRuler | SpanRuler
        self.finders = [pipe for pipe in base if isinstance(pipe, finders)]
        self.parsers = [pipe for pipe in base if pipe not in self.finders]
        n_early = ours.index(self.candidates) + 1 if self.candidates in ours else len(self.cleaners)
        self.pairers, self.deciders = ours[:n_early], ours[n_early:]
        self._check()

    def __call__(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        for batch in by_length(docs, characters):
            with _multiplying_in_numpy([*self.finders, *self.parsers]):
                parsed = self._partly_parsed(batch)
            paired = map(_keep_pairs, run_components(self.pairers, parsed))
            yield from map(_keep_relations, run_components(self.deciders, paired))

    def _partly_parsed(self, docs: Sequence[Doc]) -> list[Doc]:
        """Return the cleaned Docs with their entities, and a parse of the passages that need it."""
        cleaned = list(run_components([*self.cleaners, *self.finders], docs))
        has_pairs = [storage.get_pairs(doc) is not None for doc in docs]
        chosen = list(map(self._passages, cleaned, has_pairs))
        passages = [_unparsed_copy(passage) for own in chosen for passage in own]
        parsed = run_components(self.parsers, passages)
        for doc, own in zip(cleaned, chosen, strict=True):
            _write_parse(doc, [(passage, next(parsed)) for passage in own])
        return cleaned

    def _passages(self, doc: Doc, has_given_pairs: bool) -> list[Span]:
        """Return the runs of sentences that hold a usable pair, or its pronoun's antecedent."""
        if has_given_pairs or not len(doc):
            return [doc[:]] if len(doc) else []
        mentions = self.candidates.finder.given_or_found(doc)
        # A component that adds mentions after the parse says beforehand which those might be.
        for pipe in (each for each in self.pairers if hasattr(each, "possible_mentions")):
            mentions = [*pipe.possible_mentions(doc, mentions), *mentions]
        pairs = Pairs.from_candidates(
            [doc], [self.candidates.pair_up(doc, in_text_order(mentions))]
        )
        if not len(pairs):
            return []
        type_pairs, index = pairs.type_pairs()
        ends = pairs.ends[np.array([self._is_usable(*each) for each in type_pairs])[index]]
        starts = sentence_starts(doc)
        first, last = (
            np.searchsorted(starts, tokens, side="right") - 1
            for tokens in (pairs.bounds[ends, 0].min(axis=1), pairs.bounds[ends, 1].max(axis=1) - 1)
        )
        refers_back = np.array([mention[0].lower_ in FIRST_WORDS for mention in pairs.mentions])
        first = np.maximum(first - refers_back[ends].any(axis=1), 0)
        is_needed = np.zeros(len(starts) + 2, bool)
        is_needed[1 + Slots.ranges(first, last + 1).tokens] = True
        edges = np.append(starts, len(doc))[np.flatnonzero(np.diff(is_needed))]
        return [doc[start:end] for start, end in edges.reshape(-1, 2).tolist() if start < end]

    def _is_usable(self, one: str, other: str) -> bool:
        """Return whether two types can be related. For a learner, its labels must have done so."""
        return any(
            not isinstance(writer, FeatureBasedComponent) or writer.state.prior.has_seen(one, other)
            for writer in components_of(self.nlp, RelationWriter)
            if getattr(writer, "state", True)
        )

    def _check(self) -> None:
        """Raise if the pipeline cannot find its mentions before it parses."""
        names = {id(pipe): name for name, pipe in self.nlp.pipeline}
        listening = {
            name for pipe in self.parsers for name in getattr(pipe, "listening_components", ())
        }
        if not any(isinstance(pipe, DependencyParser) for pipe in self.parsers):
            raise ConfigError("--fast saves on parsing, and this pipeline has no parser.")
        needs_parse = self.candidates.finder.source.needs_parse
        if needs_parse or listening & {names[id(p)] for p in self.finders}:
            raise ConfigError(
                "--fast needs mentions that are found without a parse: not noun chunks, nor those "
                "of a source with `needs_parse`, or of a recognizer on the parser's encoder."
            )
        if any(learner.finds_mentions for learner in components_of(self.nlp, SupervisedComponent)):
            raise ConfigError("--fast needs the mentions first, and this network finds its own.")
        if unknown := [p for p in self.parsers if not is_plain(p)]:
            cause = f"--fast cannot tell whether {names[id(unknown[0])]} needs the whole parse."
            raise ConfigError(cause)
        try:
            list(run_components(self.finders, [self.nlp.make_doc("It runs.")]))
        except ValueError as error:
            raise ConfigError(f"--fast finds the mentions before any tags. {error}") from None
        rules = (rule for ruler in components_of(self.nlp, RelationRuler) for rule in ruler.rules)
        if needy := {r.label for r in rules if r.regex or PLAIN_CHUNK in r.named_types}:
            warn(f"With --fast, {sorted(needy)} are found only in sentences with two mentions.")


@contextmanager
def _multiplying_in_numpy(pipes: Iterable[Any]) -> Iterator[None]:
    """Have the pipes' networks use NumPy's BLAS, which knows more processors than Thinc's BLIS.

    Sums then differ in their last digits, so only `--fast` does this.
    """
    models = (getattr(pipe, "model", None) for pipe in pipes)
    backends = {node.ops for model in models if isinstance(model, Model) for node in model.walk()}
    changed: list[Any] = [ops for ops in backends if getattr(ops, "use_blis", False)]
    for ops in changed:
        ops.use_blis = False
    try:
        yield
    finally:
        for ops in changed:
            ops.use_blis = True


def _write_parse(doc: Doc, passages: Sequence[tuple[Span, Doc]]) -> None:
    """Copy the passages' parses. In any other sentence, each token hangs on the first."""
    if not len(doc):
        return
    starts, positions = sentence_starts(doc), np.arange(len(doc))
    offsets = starts[np.searchsorted(starts, positions, side="right") - 1] - positions
    root, other = (np.uint64(doc.vocab.strings.add(label)) for label in ("ROOT", "dep"))
    columns: Any = np.zeros((len(doc), len(_PARSE)), np.uint64)
    columns[:, 0], columns[:, 1] = np.where(offsets, other, root), offsets.astype(np.uint64)
    for passage, parsed in passages:
        columns[passage.start : passage.end] = parsed.to_array(_PARSE)
    doc.from_array(_PARSE, columns)


def _unparsed_copy(passage: Span) -> Doc:
    """Copy the tokens, and the sentence starts that are already settled."""
    starts: list[Any] = [token.is_sent_start or None for token in passage]
    return Doc(passage.vocab, *words_and_spaces(passage), sent_starts=starts)


def _is_parsed(span: Span) -> bool:
    return bool(span[0].tag or span[0].pos or span.root.dep_ not in ("ROOT", "dep"))


def _keep_pairs(doc: Doc) -> Doc:
    """Drop the candidate pairs outside the parsed passages."""
    if MENTIONS in doc.spans:
        found = get_candidates(doc)
        is_usable = np.array(list(map(_is_parsed, found.mentions)), bool)
        set_candidates(doc, replace(found, pairs=found.pairs[is_usable[found.pairs].all(axis=1)]))
    return doc


def _keep_relations(doc: Doc) -> Doc:
    """Drop the relations outside the parsed passages, where a rule would miss a denial."""
    found = storage.get_relations(doc)
    if len(kept := [each for each in found if _is_parsed(each.head)]) < len(found):
        storage.set_relations(doc, kept)
    return doc
