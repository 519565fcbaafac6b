"""The `mention_linker` component."""

import os
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..config.settings.mentions import LinkerSettings
from ..doc.candidates import LINKED
from ..doc.retokenizing import set_group
from ..errors import ConfigError
from ..linking.resolver import LinkOptions, Resolver, categories_of, link
from ..mentions.finder import MentionFinder
from ..mentions.revising import TYPES
from ..mentions.sources import EntityMentions
from ..mentions.spans import in_text_order
from ..util.serialization import to_files
from .candidates import RelationCandidates
from .stored import Stored, Upgrade


class MentionLinker(Stored, Pipe):
    """Runs a `Resolver`, which gives each mention its entity's name, as `span._.relx_entity`.

    The mentions that the resolver adds, such as pronouns, go into `doc.spans["relx_linked"]`.
    It learns nothing, and saves only the version of its format.
    """

    state = state_type = None
    upgrades = (Upgrade(pins={"descriptions": False, "variants": False, "favor_subject": False}),)

    def __init__(self, nlp: Language, name: str, settings: LinkerSettings) -> None:
        if not isinstance(settings.resolver, Resolver):
            cause = (
                "`resolver` must be a block whose `@misc` function returns a spacy_relx.Resolver"
            )
            raise ConfigError(f"{cause}, not {settings.resolver!r}.", name)
        self.nlp, self.name, self.settings, self.resolver = nlp, name, settings, settings.resolver

    def __call__(self, doc: Doc) -> Doc:
        finder = self._finder
        mentions, may_add = finder.given_or_found(doc), finder.may_add_to(doc)
        added = link(self.resolver, doc, in_text_order(mentions), self._options(finder, may_add))
        if may_add:
            set_group(doc, LINKED, added)
        return doc

    def link(self, doc: Doc, mentions: Sequence[Span]) -> None:
        """Give full names to the mentions that a later component found, in text order."""
        link(self.resolver, doc, mentions, self._options(self._finder, may_add=False))

    def possible_mentions(self, doc: Doc, mentions: Sequence[Span]) -> list[Span]:
        """Return the spans that it might add to these mentions once the Doc is parsed."""
        if not (finder := self._finder).may_add_to(doc):
            return []
        return self.resolver.possible_mentions(doc, mentions, self._options(finder, may_add=True))

    @property
    def _finder(self) -> MentionFinder:
        """Return the finder of the `relation_candidates` after it, or else one for the entities."""
        pipes = [pipe for _, pipe in self.nlp._components]  # the public list is slow to make
        candidates = next((pipe for pipe in pipes if isinstance(pipe, RelationCandidates)), None)
        if candidates is None:
            return RelationCandidates.of(self.nlp).finder
        if self in pipes[pipes.index(candidates) :]:
            raise ConfigError(f'Add it with `before="{candidates.name}"`.', self.name)
        return candidates.finder

    def _options(self, finder: MentionFinder, may_add: bool) -> LinkOptions:
        settings, renamed = self.settings, finder.type_mapping.types
        categories = categories_of(settings.person_types, settings.organization_types, renamed)
        weighs_types = (
            isinstance(finder.source, EntityMentions) and TYPES in finder.reviser.in_force
        )
        return LinkOptions(
            categories,
            may_add,
            pronouns=settings.pronouns,
            min_confidence=settings.min_confidence,
            descriptions=settings.descriptions,
            variants=settings.variants,
            favor_subject=settings.favor_subject,
            missed_names=finder.tagger is None and not weighs_types,
        )

    @classmethod
    def _read_files(cls, folder: str | os.PathLike[str]) -> dict[str, bytes]:
        """Return the saved files. In the first version of the format, nothing was saved."""
        if not Path(folder).exists():
            return to_files(None, format_version=1, choices={})
        return super()._read_files(folder)
