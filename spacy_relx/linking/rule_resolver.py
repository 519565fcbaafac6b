"""The default resolver, which goes by the form of names and by the grammar around pronouns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from spacy.attrs import ORTH
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.hidden import Visible
from ..mentions.spans import in_text_order
from .anaphors import possible_anaphors
from .missed_names import missed_names
from .name import read_name
from .pronouns import resolve_pronouns, tokens_with
from .resolver import OTHER, PERSON, Entity, LinkOptions, Resolver
from .short_names import link_names
from .spelling import Spelling
from .subject import find_subject
from .things import Things


class RuleResolver(Resolver):
    """Links short names, acronyms and aliases to the one full name that fits them.

    In parsed English it also adds pronouns, and descriptions such as "the company".
    """

    def __call__(
        self, doc: Doc, mentions: Sequence[Span], options: LinkOptions
    ) -> Iterator[Entity]:
        if not mentions:
            return
        # The rules look at a name's neighbours, which line breaks and citation marks must not hide.
        visible = Visible(doc)
        if visible.doc is not doc:
            mentions = in_text_order(map(visible.inward, mentions))
        stored = {m: name for m in mentions if (name := storage.get_entity(visible.outward(m)))}
        for spelling, own in _group(visible.doc, mentions, stored, options).items():
            first = visible.outward(spelling.mentions[0])
            is_alone = own == spelling.mentions[:1] and not spelling.name.title
            if is_alone and first.text.isprintable():
                yield Entity(None, [first])
            else:
                name = storage.get_entity(first) or spelling.text
                yield Entity(name, list(map(visible.outward, own)))

    def possible_mentions(
        self, doc: Doc, mentions: Sequence[Span], options: LinkOptions
    ) -> list[Span]:
        """Return the pronouns and descriptions, and the lone words that may be short names."""
        if doc.lang_ != "en":
            return []
        labels: dict[str, int] = {}
        for mention in mentions:
            category = options.category(mention)
            if category != OTHER and len(mention) > 1:
                labels[mention[-1 if category == PERSON else 0].text] = mention.label
            if category == PERSON and options.pronouns:
                labels |= dict.fromkeys(("he", "He", "him", "she", "She"), mention.label)
        inside = {
            index for each in mentions if len(each) > 1 for index in range(each.start, each.end)
        }
        lone = (token for token in tokens_with(doc, ORTH, labels) if token.i not in inside)
        found = [Span(doc, token.i, token.i + 1, labels[token.text]) for token in lone]
        return (
            [*found, *possible_anaphors(doc, mentions, options)] if options.descriptions else found
        )


def _group(
    doc: Doc, mentions: Sequence[Span], stored: Mapping[Span, str], options: LinkOptions
) -> dict[Spelling, list[Span]]:
    """Return the mentions of each entity, with the added ones, under its fullest spelling.

    stored: the names that some mentions already have.
    """
    categories = list(map(options.category, mentions))
    may_add = options.may_add and doc.lang_ == "en" and doc.has_annotation("DEP")
    if may_add and options.missed_names and (missed := list(missed_names(mentions, categories))):
        mentions = in_text_order([*missed, *mentions])
        categories = list(map(options.category, mentions))
    subject = find_subject(mentions) if options.favor_subject else None
    names = link_names(mentions, categories, subject, options.variants)
    if stored and may_add:
        names = _as_stored(mentions, names, stored)
    groups: dict[Spelling, list[Span]] = defaultdict(list)
    for mention, name in zip(mentions, names, strict=True):
        groups[name].append(mention)
    added: list[tuple[Span, Spelling]] = []
    if may_add and options.pronouns:
        resolved = resolve_pronouns(doc, mentions, names, subject, options.min_confidence)
        added = [(doc[token.i : token.i + 1], name) for token, name in resolved]
    if may_add and options.descriptions:
        named = [*zip(mentions, names, strict=True), *added]
        added += Things(doc, named, subject, options).resolve()
    for span, name in added:
        groups[name].append(Span(doc, span.start, span.end, name.mentions[0].label))
    return groups


def _as_stored(
    mentions: Sequence[Span], names: Sequence[Spelling], stored: Mapping[Span, str]
) -> list[Spelling]:
    """Regroup the mentions by the names that they were given, so that pronouns take those too."""
    entities: dict[str, Spelling] = {}
    for mention, spelling in zip(mentions, names, strict=True):
        if name := stored.get(mention):
            if name not in entities:
                entities[name] = Spelling(read_name(name, spelling.category), spelling.category)
            entities[name].mentions.append(mention)
    return [
        entities.get(stored.get(mention) or stored.get(spelling.mentions[0], ""), spelling)
        for mention, spelling in zip(mentions, names, strict=True)
    ]
