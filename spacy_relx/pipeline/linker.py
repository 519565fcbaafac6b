"""The `mention_linker` component."""

from collections import defaultdict
from collections.abc import Sequence

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.candidates import LINKED
from ..errors import ConfigError
from ..linking.missed_names import missed_names
from ..linking.name import OTHER, kinds_of
from ..linking.pronouns import resolve_pronouns
from ..linking.short_names import link_names
from ..linking.spelling import Spelling
from .candidates import RelationCandidates
from .checks import check_ranges
from .mentions import in_text_order


class MentionLinker(Pipe):
    """Gives each mention the full name of what it refers to, as `span._.relx_entity`.

    In parsed English whose mentions are not given, it adds pronouns and missed short names.

    person_types, organization_types: in any letter case, as the recognizer or the labels have them.
    min_confidence: the share of a pronoun's salience that one person must have.
    """

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        person_types: Sequence[str],
        organization_types: Sequence[str],
        pronouns: bool,
        min_confidence: float,
    ) -> None:
        check_ranges(name, min_confidence=min_confidence)
        self.nlp, self.name = nlp, name
        self.kinds = kinds_of(person_types, organization_types)
        self.pronouns, self.min_confidence = pronouns, min_confidence

    def __call__(self, doc: Doc) -> Doc:
        candidates = RelationCandidates.of(self.nlp)
        pipes = [pipe for _, pipe in self.nlp.components]
        if self in pipes and candidates in pipes[: pipes.index(self)]:
            raise ConfigError(f'Add it with `before="{candidates.name}"`.', self.name)
        mentions = in_text_order(candidates.unlinked_mentions(doc))
        kinds = defaultdict(lambda: OTHER, self.kinds)
        for base, own in candidates.state.style.types.items():
            if base.casefold() in self.kinds:
                kinds[own.casefold()] = self.kinds[base.casefold()]
        may_add = doc.lang_ == "en" and doc.has_annotation("DEP") and candidates.guesses(doc)
        added = []
        if may_add:
            added = list(missed_names(mentions, [kinds[m.label_.casefold()] for m in mentions]))
            mentions = in_text_order([*added, *mentions])
        names = link_names(mentions, [kinds[m.label_.casefold()] for m in mentions])
        linked = list(zip(mentions, names, strict=True))
        if may_add and self.pronouns:
            for token, name in resolve_pronouns(doc, mentions, names, self.min_confidence):
                added.append(Span(doc, token.i, token.i + 1, name.mentions[0].label))
                linked.append((added[-1], name))
        _write_names(linked)
        if may_add:
            doc.spans[LINKED] = added
        return doc


def _write_names(linked: Sequence[tuple[Span, Spelling]]) -> None:
    """Where all mentions read alike, none needs a name. One that the user gave stands."""
    groups: dict[Spelling, list[Span]] = defaultdict(list)
    for mention, name in linked:
        groups[name].append(mention)
    for name, mentions in groups.items():
        full = storage.get_entity(name.mentions[0]) or name.text
        if any(mention.text.split() != full.split() for mention in mentions):
            for mention in mentions:
                storage.set_entity(mention, storage.get_entity(mention) or full)
