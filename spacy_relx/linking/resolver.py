"""The interface of the registered part that resolves mentions to entities."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..doc import storage
from ..util.words import one_line

#: The categories of mention types. Each has its own conventions for names and pronouns.
PERSON, ORGANIZATION, OTHER = "person", "organization", "other"


class Entity(NamedTuple):
    """The mentions of one thing in a Doc.

    name: its full name, or None if each mention goes by its own text.
    mentions: any that the resolver was not given, such as pronouns, are added to the Doc's.
    """

    name: str | None
    mentions: Sequence[Span]


@dataclass(frozen=True)
class LinkOptions:
    """The linker's settings, as they apply to one Doc.

    categories: PERSON or ORGANIZATION, by mention type in lower case.
    may_add: whether mentions may be added. They may not where the user gave them.
    pronouns: whether pronouns are to be resolved.
    min_confidence: the least confidence at which a pronoun or a description is resolved.
    descriptions: whether "the company" is to be resolved, and "it" beyond its own clause.
    variants: whether a name's variants are to be linked, such as its plural or a birth name.
    favor_subject: whether a text's subject has the first claim to pronouns and short names.
    missed_names: whether to look for short names that the mentions lack. There is no need where
        the mention finder has weighed each name's type, or has learned to find names.
    """

    categories: Mapping[str, str]
    may_add: bool
    pronouns: bool
    min_confidence: float
    descriptions: bool = True
    variants: bool = True
    favor_subject: bool = True
    missed_names: bool = True

    def category(self, mention: Span) -> str:
        """Return PERSON, ORGANIZATION or OTHER."""
        return self.categories.get(mention.label_.casefold(), OTHER)


class Resolver:
    """Groups the mentions of a Doc into entities. A subclass needs only `__call__`."""

    def __call__(
        self, doc: Doc, mentions: Sequence[Span], options: LinkOptions
    ) -> Iterable[Entity]:
        """Return the entities. A mention that is in none keeps its own text as its name.

        mentions: in text order.
        """
        raise NotImplementedError

    def possible_mentions(
        self, doc: Doc, mentions: Sequence[Span], options: LinkOptions
    ) -> list[Span]:
        """Return the spans that it might add, going by a Doc that is not parsed yet.

        `extract --fast` parses only the sentences in which these or the mentions make a pair.
        """
        return []


def categories_of(
    person_types: Iterable[str],
    organization_types: Iterable[str],
    renamed: Mapping[str, str] | None = None,
) -> dict[str, str]:
    """Map each mention type, in lower case, to its category.

    renamed: the user's names for the pipeline's types. Each has the category of the original.
    """
    listed = {name.casefold(): ORGANIZATION for name in organization_types}
    listed |= {name.casefold(): PERSON for name in person_types}
    pairs = ((base.casefold(), own.casefold()) for base, own in (renamed or {}).items())
    return {own: listed[base] for base, own in pairs if base in listed} | listed


def link(
    resolver: Resolver, doc: Doc, mentions: Sequence[Span], options: LinkOptions
) -> list[Span]:
    """Store each mention's full name on the Doc, and return the mentions that the resolver added.

    Where all of an entity's mentions read like its name, none needs it. A name that is already
    stored, such as the user's own, stands.
    """
    known, added = {(span.start, span.end, span.label) for span in mentions}, []
    for name, own in resolver(doc, mentions, options):
        added += [span for span in own if (span.start, span.end, span.label) not in known]
        if name is not None and any(one_line(span.text) != name for span in own):
            for span in own:
                storage.set_entity(span, storage.get_entity(span) or name)
    return sorted(added, key=lambda span: span.start)
