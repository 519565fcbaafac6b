"""Finding a Doc's mentions: those of a source, with the user's terms, names and types."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.pipeline import EntityRecognizer
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..doc import storage
from ..doc.candidates import PLAIN_CHUNK, anchor_mentions, entity_numbers
from ..doc.hidden import without_hidden
from ..errors import warn
from ..names.gazetteer import Gazetteer
from .remembering import remembered
from .revising import Reviser
from .sources import EntityMentions, MentionSource
from .spans import UNTYPED, apart_from, in_gaps, in_text_order, preferring, retyped
from .tagging import MentionTagger
from .type_mapping import Comparison, Coverage, TypeMapping, learn_type_mapping

#: A pipeline that finds less than this share of its training mentions warns about raw text.
MIN_COVERAGE = 0.1
MENTION_ADVICE = (
    "Label more documents with all their mentions, force learning them with --train-ner, list the "
    "names with --terms, try --mentions chunks, or give the mentions with each document."
)


def has_all_mentions(doc: Doc) -> bool:
    """Return whether a labeled Doc marks every mention, so that any other span is unwanted."""
    return not any(storage.get_state(doc, key) for key in ("partial", "pairs"))


class MentionFinder:
    """Turns what a `MentionSource` proposes into mentions with the user's types.

    terms: names that are mentions wherever they occur.
    table_names: the names in seeds and known facts. Unlike terms, they give way to longer mentions.
    reviser: mends the edges and the types of a recognizer's entities.
    type_mapping: what the source's types are called in the labels.
    tagger: finds the mentions as the labels mark them, if the recognizer fell short of that.
    coverage: how many of the labeled mentions it finds by itself. With a tagger, they are those
        that were held out from a first one, and `base_coverage` counts how many it finds without.
    """

    def __init__(self, nlp: Language, source: MentionSource) -> None:
        self.nlp, self.source, self.reviser = nlp, source, Reviser(nlp)
        self.terms, self.table_names = Gazetteer(), Gazetteer()
        self.type_mapping, self.coverage, self.base_coverage = TypeMapping(), Coverage(), Coverage()
        self.tagger: MentionTagger | None = None

    def proposed(self, doc: Doc) -> Iterable[Span]:
        """Return the source's mentions, revised if they are a recognizer's entities."""
        found = self.source(doc)
        return self.reviser(doc, found) if isinstance(self.source, EntityMentions) else found

    def base_mentions(self, doc: Doc) -> tuple[list[Span], list[Span]]:
        """Return the proposed mentions as they are, and with the user's types and edges."""
        mapping, spans = self.type_mapping, list(self.proposed(doc))
        return spans, mapping.apply(spans) if self.source.is_predicted else mapping.rename(spans)

    def find(self, doc: Doc) -> list[Span]:
        """Return the mentions that it finds by itself in a parsed Doc, in text order."""
        mapping, spans = self.type_mapping, list(self._remembered(doc))
        if names := self.table_names.find(doc):
            proper_types = {mapping.types.get(name, name) for name in self.base_types}
            spans = preferring(in_gaps(names, spans, proper_types), spans)
        return self.with_terms(doc, spans)

    def confidences(self, doc: Doc, mentions: Sequence[Span]) -> np.ndarray | None:
        """Return the probability that each found mention's entity is one, or None if all are sure.

        An entity is as likely as its likeliest mention. The user's own names are beyond doubt.
        """
        if self.tagger is None:
            return None
        listed = (*self.terms.find(doc), *self.table_names.find(doc))
        found = self._remembered(doc) | dict.fromkeys(listed, 1.0)
        by_bounds = {(span.start, span.end): value for span, value in found.items()}
        entities, best = entity_numbers(mentions), np.zeros(len(mentions), np.float32)
        np.maximum.at(best, entities, [by_bounds.get((m.start, m.end), 0) for m in mentions])
        return np.where(best, best.clip(max=1), 1)[entities]

    def _remembered(self, doc: Doc) -> dict[Span, float]:
        if not isinstance(self.source, EntityMentions):
            return self._predicted(doc)
        state = self.type_mapping, self.tagger, self.reviser.overruled, self.reviser.is_enabled
        return remembered(self._predicted, doc, state)

    def _predicted(self, doc: Doc) -> dict[Span, float]:
        """Return the tagger's mentions and the source's in the gaps, with their probabilities.

        So no name is lost that the labels did not teach. The user's own entities come before both.
        """
        proposed, mapped = self.base_mentions(doc)
        if (tagger := self.tagger) is None:
            return dict.fromkeys(mapped, 1.0)
        own = self.type_mapping.apply(self.reviser.users_own(doc, doc.ents))
        tagged = tagger.find(doc, proposed, mapped)
        found = dict.fromkeys(own, 1.0) | {span: tagged[span] for span in apart_from(own, tagged)}
        found |= dict.fromkeys(apart_from(list(found), mapped), 0.0)
        for span in filter(found.__contains__, mapped):
            least = tagger.trust_in_base if span.label_ in tagger.types else 1.0
            found[span] = max(found[span], least)
        return found

    def write_entities(self, doc: Doc) -> None:
        """Replace `doc.ents` with the mentions that it finds."""
        doc.set_ents(filter_spans(retyped(span, span.label_ or UNTYPED) for span in self.find(doc)))

    def given_or_found(self, doc: Doc) -> list[Span]:
        """Return the mentions that were given with a Doc, or else those that it finds."""
        self.anchor(doc)
        if storage.GIVEN_MENTIONS in doc.spans:
            return self.type_mapping.rename(doc.spans[storage.GIVEN_MENTIONS])
        return self.find(doc)

    def own_mentions(self, doc: Doc) -> list[Span] | None:
        """Return the mentions that a user's Doc comes with, or None if it comes with none."""
        self.anchor(doc)
        if storage.GIVEN_MENTIONS in doc.spans:
            return list(doc.spans[storage.GIVEN_MENTIONS])
        return self.with_terms(doc, self.source(doc)) if self.source.is_stored_in(doc) else None

    def with_terms(self, doc: Doc, mentions: Iterable[Span]) -> list[Span]:
        """Return the mentions and the Doc's terms in text order. A term wins an overlap.

        A name within a mark, such as the credit "(Reuters)", is no mention, whoever found it.
        """
        terms = self.type_mapping.rename(self.terms.find(doc))
        found = preferring(terms, self.terms.without_refused(doc, mentions))
        return in_text_order(without_hidden(doc, found))

    def may_add_to(self, doc: Doc) -> bool:
        """Return whether other components may add to a Doc's mentions, as to predicted ones.

        Facts are about entities, so they hold for the pronouns that are added too.
        """
        is_open = storage.GIVEN_MENTIONS not in doc.spans or storage.get_state(doc, "facts")
        return bool(self.source.is_predicted and is_open)

    def anchor(self, doc: Doc) -> None:
        """Keep the span groups that hold mentions in place when tokens are merged or split."""
        anchor_mentions(doc, self.source.spans_key)

    @property
    def base_types(self) -> list[str]:
        """Return the mention types that the pipeline's recognizers and the source can find."""
        pipes = (pipe for _, pipe in self.nlp.components if isinstance(pipe, EntityRecognizer))
        return [label for each in (*pipes, self.source) for label in each.labels]

    def set_table_names(
        self, names: Iterable[tuple[str, str]], renamed: Mapping[str, str] | None = None
    ) -> None:
        """Make the names of a table into mentions, where the source finds none.

        names: each with its mention type.
        renamed: what to call some of the base types, unless labels have settled that.
        """
        names, renamed, mapping = list(names), dict(renamed or {}), self.type_mapping
        if not mapping.types and any(base != own for base, own in renamed.items()):
            kept = [*self.base_types, PLAIN_CHUNK, *self.terms.labels, *renamed.values()]
            mapping = replace(mapping, types={name: name for name in kept} | renamed)
        if mapping.types:
            types = {label: label for _, label in names} | mapping.types
            dropped = [name for name in mapping.dropped if name not in types]
            mapping = replace(mapping, types=types, dropped=dropped)
        self.table_names, self.type_mapping = Gazetteer(names, needs_article=False), mapping

    def fit(
        self, labeled: Sequence[Doc], schema_types: Collection[str], keep_types: Collection[str]
    ) -> None:
        """Fit the source on parsed Docs, and learn the user's types from what it then finds.

        keep_types: the mention types to keep even if the labels do not use them.
        """
        docs = [doc for doc in labeled if storage.GIVEN_MENTIONS in doc.spans]
        marked = [list(doc.spans[storage.GIVEN_MENTIONS]) for doc in docs]
        if not any(marked):
            return
        self._check_span_group(docs[0])
        self.source.fit(docs, marked)
        self.reviser.fit(docs, marked)
        comparisons = [
            Comparison(own, self.with_terms(doc, self.proposed(doc)), has_all_mentions(doc))
            for doc, own in zip(docs, marked, strict=True)
        ]
        self.type_mapping = learn_type_mapping(
            comparisons, schema_types, self.base_types, keep_types, self.source.is_predicted
        )
        self.coverage = self.coverage_of(docs)

    def reset(self) -> None:
        """Forget the names and types that came from labels and tables. The terms stay."""
        self.table_names, self.reviser.overruled = Gazetteer(), []
        self.type_mapping, self.coverage, self.base_coverage = TypeMapping(), Coverage(), Coverage()
        self.tagger = None

    def coverage_of(self, docs: Iterable[Doc]) -> Coverage:
        """Count the given mentions of parsed Docs, and those of them that it finds too."""
        marked, found, own_types = Counter[str](), Counter[str](), self.type_mapping.types
        for doc in docs:
            types = {(span.start, span.end): span.label_ for span in self.find(doc)}
            for span in doc.spans.get(storage.GIVEN_MENTIONS, ()):
                marked[span.label_] += 1
                found[span.label_] += types.get((span.start, span.end)) == own_types[span.label_]
        return Coverage(dict(marked), dict(found))

    def warn_of_too_few(self, doc: Doc) -> None:
        """Warn if the setup explains why a Doc has too few mentions for a pair."""
        self._check_span_group(doc)
        if (share := self.coverage.share) is not None and share < MIN_COVERAGE:
            warn(
                f"This pipeline finds only {share:.0%} of the mentions that it was trained on, "
                f"so it finds few relations in raw text. {MENTION_ADVICE}"
            )

    def warn_of_unknown_types(self, mentions: Iterable[Span]) -> None:
        """Warn of each mention type that the labels neither had nor left out."""
        if known := self.type_mapping.types:
            for name in {span.label_ for span in mentions} - {*known, *self.type_mapping.dropped}:
                warn(
                    f"The labels had no mention of type {name!r}, so its relations will be missed. "
                    f"They had {list(self.coverage.marked)}."
                )

    def _check_span_group(self, doc: Doc) -> None:
        if (key := self.source.spans_key) is not None and key not in doc.spans:
            warn(
                "Mentions come from neither 'ents' nor 'chunks' but from "
                f"`doc.spans[{key!r}]`, which nothing has set."
            )
