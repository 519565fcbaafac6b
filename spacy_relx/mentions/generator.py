"""Candidate generation: from a parsed Doc to the pairs of mentions that a learner decides on."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
from spacy.attrs import IS_ALPHA
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..config.settings.mentions import CandidatesSettings
from ..doc import storage
from ..doc.candidates import LINKED, Candidates, set_candidates
from ..doc.foreign import foreign_sentences, is_native, mark_foreign
from ..doc.hidden import is_hidden, visible_text
from ..doc.schema import Schema
from ..errors import warn
from .finder import MentionFinder
from .pairing import given_pairs, nearby_pairs, with_salient_pairs, without_misleading_pronouns
from .spans import in_text_order


class CandidateGenerator:
    """Finds a Doc's mentions, and the pairs of them that are worth a decision.

    is_multilingual: whether so much of the labeled text was in another language than the
        pipeline's that `check_language` does not apply.
    is_document_level: whether the learners were given the facts of whole documents, and so can
        judge pairs with a salient entity of another sentence.
    """

    def __init__(self, finder: MentionFinder, settings: CandidatesSettings) -> None:
        self.finder, self.settings = finder, settings
        self.schema, self.is_multilingual, self.is_document_level = Schema(), False, False

    @property
    def nlp(self) -> Language:
        return self.finder.nlp

    @nlp.setter
    def nlp(self, nlp: Language) -> None:
        self.finder.nlp = self.finder.reviser.nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        """Find a Doc's candidates, and store them on it."""
        found = self.find(doc)
        _name_interrupted(doc, found.mentions)
        # Given no mentions, this only clears the marks that another pipeline may have left.
        mark_foreign(doc, found.mentions if self._expects_one_language(doc) else ())
        found = _without_foreign(doc, found)
        if storage.GIVEN_MENTIONS not in doc.spans and not found.given:
            found = replace(found, confidences=self.finder.confidences(doc, found.mentions))
        set_candidates(doc, found)
        self.finder.warn_of_unknown_types(found.mentions)
        if found.n_capped:
            warn(
                "A long list of names was capped: each mention is paired with only the next "
                f"{self.settings.max_distance} (`max_distance` of relation_candidates)."
            )
        return doc

    def find(self, doc: Doc, more: Iterable[Span] = ()) -> Candidates:
        """Return a Doc's candidates without storing them.

        more: further mentions to pair.
        """
        mentions = self.finder.given_or_found(doc)
        given = storage.get_pairs(doc)
        is_found = storage.GIVEN_MENTIONS not in doc.spans
        if is_found and len(mentions) < 2 and len(doc) and given is None:
            self.finder.warn_of_too_few(doc)
        if is_found or self.finder.may_add_to(doc):
            mentions = [*doc.spans.get(LINKED, ()), *mentions]
        arguments = [*(span for pair in given or () for span in pair), *more]
        mentions = in_text_order([*mentions, *self.finder.type_mapping.rename(arguments)])
        return self.pair_up(doc, mentions) if given is None else given_pairs(mentions, given)

    def pair_up(self, doc: Doc, mentions: Sequence[Span]) -> Candidates:
        """Return the candidates among these mentions, which are in text order."""
        settings = self.settings
        nearby = nearby_pairs(
            doc, mentions, self.schema, settings.sentence_window, settings.max_distance
        )
        if self.is_document_level:
            return with_salient_pairs(doc, nearby, self.schema, settings.n_salient)
        return without_misleading_pronouns(nearby) if doc.spans.get(LINKED) else nearby

    def fit(self, labeled: Sequence[Doc], keep_types: Collection[str] = ()) -> None:
        """Learn the user's mentions from parsed Docs, and which relations are symmetric.

        keep_types: the mention types to keep even if the labels do not use them.
        """
        self.finder.fit(labeled, self.schema.mention_types, keep_types)
        votes: Counter[str] = Counter()
        for doc in labeled:
            for relation in storage.get_links(doc):
                votes[relation.label or ""] += 1 if relation.symmetric else -1
        if symmetric := sorted(filter(None, +votes)):
            self.schema = Schema(self.schema, symmetric=symmetric)

    def reset(self) -> None:
        """Forget what labels and tables have contributed. The schema and the terms stay."""
        self.finder.reset()
        self.schema, self.is_multilingual = Schema(self.schema), False
        self.is_document_level = False

    def _expects_one_language(self, doc: Doc) -> bool:
        """Return whether to check the language. Labels and given pairs may be in any."""
        if not self.settings.check_language or self.is_multilingual:
            return False
        return not any(storage.get_state(doc, key) for key in ("labeled", "facts", "pairs"))


def _name_interrupted(doc: Doc, mentions: Sequence[Span]) -> None:
    """Give its plain name to each mention that has a line break or a citation mark inside."""
    if not any(hidden := is_hidden(doc).tolist()):
        return
    # A mention's text is slow to make, and one that has only letters is sure to be printable.
    is_alpha = doc.to_array(IS_ALPHA).tolist()
    for mention in mentions:
        tokens = slice(mention.start, mention.end)
        is_plain = not any(hidden[tokens]) and (all(is_alpha[tokens]) or mention.text.isprintable())
        if not is_plain and storage.get_entity(mention) is None:
            storage.set_entity(mention, visible_text(mention))


def _without_foreign(doc: Doc, found: Candidates) -> Candidates:
    """Drop the pairs in the sentences that are marked as being in another language."""
    if not foreign_sentences(doc):
        return found
    is_usable = np.array(is_native(found.mentions), bool)
    return replace(found, pairs=found.pairs[is_usable[found.pairs].all(axis=1)])
