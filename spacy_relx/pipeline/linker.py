"""The `mention_linker` component."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..config.settings.mentions import LinkerSettings
from ..doc import storage
from ..doc.candidates import LINKED
from ..doc.hidden import Visible
from ..doc.retokenizing import set_group
from ..errors import ConfigError
from ..linking.missed_names import missed_names
from ..linking.name import OTHER, PERSON, kinds_of
from ..linking.pronouns import resolve_pronouns, tokens_with
from ..linking.short_names import link_names
from ..linking.spelling import Spelling
from ..mentions.spans import in_text_order
from ..util.words import one_line
from .candidates import RelationCandidates


class MentionLinker(Pipe):
    """Gives each mention the full name of what it refers to, as `span._.relx_entity`.

    In parsed English whose mentions are not given, it adds pronouns and missed short names.
    """

    def __init__(self, nlp: Language, name: str, settings: LinkerSettings) -> None:
        self.nlp, self.name, self.settings = nlp, name, settings
        self.kinds = kinds_of(settings.person_types, settings.organization_types)

    def __call__(self, doc: Doc) -> Doc:
        candidates = self._candidates
        # The rules look at a name's neighbours, which line breaks and citation marks must not hide.
        visible = Visible(doc)
        mentions, added = in_text_order(map(visible.inward, candidates.unlinked_mentions(doc))), []
        kinds, may_add = self._kinds_of(mentions), doc.has_annotation("DEP") and self._may_add(doc)
        if may_add and (added := list(missed_names(mentions, kinds))):
            mentions = in_text_order([*added, *mentions])
            kinds = self._kinds_of(mentions)
        names = link_names(mentions, kinds)
        linked = list(zip(mentions, names, strict=True))
        if may_add and self.settings.pronouns:
            for token, name in resolve_pronouns(
                visible.doc, mentions, names, self.settings.min_confidence
            ):
                added.append(Span(visible.doc, token.i, token.i + 1, name.mentions[0].label))
                linked.append((added[-1], name))
        _write_names(linked, visible.outward)
        if may_add:
            set_group(doc, LINKED, list(map(visible.outward, added)))
        return doc

    def link(self, mentions: Sequence[Span]) -> None:
        """Give full names to the mentions that a later pipe found, in text order. It adds none."""
        names = link_names(mentions, self._kinds_of(mentions))
        _write_names(list(zip(mentions, names, strict=True)), lambda span: span)

    def possible_mentions(self, doc: Doc, mentions: Sequence[Span]) -> list[Span]:
        """Before the parse: the words that it might add as a person or a firm."""
        labels: dict[str, int] = {}
        for mention, kind in zip(mentions, self._kinds_of(mentions), strict=True):
            if kind != OTHER and len(mention) > 1:
                labels[mention[-1 if kind == PERSON else 0].text] = mention.label
            if kind == PERSON and self.settings.pronouns:
                labels |= dict.fromkeys(("he", "He", "him", "she", "She"), mention.label)
        tokens = tokens_with(doc, "ORTH", labels) if self._may_add(doc) else []
        inside = {
            index for each in mentions if len(each) > 1 for index in range(each.start, each.end)
        }
        lone = (token for token in tokens if token.i not in inside)
        return [Span(doc, token.i, token.i + 1, labels[token.text]) for token in lone]

    @property
    def _candidates(self) -> RelationCandidates:
        candidates, pipes = RelationCandidates.of(self.nlp), [p for _, p in self.nlp.components]
        if self in pipes and candidates in pipes[: pipes.index(self)]:
            raise ConfigError(f'Add it with `before="{candidates.name}"`.', self.name)
        return candidates

    def _may_add(self, doc: Doc) -> bool:
        return doc.lang_ == "en" and self._candidates.guesses(doc)

    def _kinds_of(self, mentions: Sequence[Span]) -> list[str]:
        renamed = self._candidates.state.style.types.items()
        learned = {
            own.casefold(): kind
            for base, own in renamed
            if (kind := self.kinds.get(base.casefold()))
        }
        kinds = learned | self.kinds
        return [kinds.get(mention.label_.casefold(), OTHER) for mention in mentions]


def _write_names(linked: Sequence[tuple[Span, Spelling]], outward: Callable[[Span], Span]) -> None:
    """Store the full names. Where all mentions read alike, none needs one. The user's own stands.

    outward: gives the span of the user's Doc that a mention stands for.
    """
    groups: dict[Spelling, list[Span]] = defaultdict(list)
    for mention, name in linked:
        groups[name].append(mention)
    for name, own in groups.items():
        first = outward(name.mentions[0])
        if own == name.mentions[:1] and not name.name.title and first.text.isprintable():
            continue
        mentions = list(map(outward, own))
        full = storage.get_entity(first) or name.text
        if any(one_line(mention.text) != full for mention in mentions):
            for mention in mentions:
                storage.set_entity(mention, storage.get_entity(mention) or full)
