"""Decides which sentences a relation cites: the one rule for Docs, records, tables and pages.

A relation cites the sentence of each argument, and nothing between the two. The later argument's
sentence is the one that states it. An argument such as "she" or "the company" adds the sentence
that names its entity, without which a reader could not check the fact.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from spacy.lang.en import STOP_WORDS
from spacy.tokens import Doc, Span

from ..util.words import folded
from . import storage
from .candidates import MENTIONS, anchor_mentions
from .char_ranges import CharRange, char_range, merged
from .relation import Relation
from .sentences import sentence_starts, sentences_around

_WORD = re.compile(r"\w+")

#: The characters of a mention that is to be highlighted, and its role: "head" or "tail".
Mark = tuple[CharRange, str]


class Mention(NamedTuple):
    """Holds a mention's characters and text, and the name of its entity, which may be that text."""

    bounds: CharRange
    text: str
    entity: str


class Cited(NamedTuple):
    """Holds what a relation cites, as characters of its document.

    sentences: those that it rests on, in text order.
    marks: the head, the tail, and then the mention that names either, if it is not a name itself.
    """

    sentences: list[CharRange]
    marks: list[Mark]

    @property
    def sentence(self) -> CharRange:
        """Return the sentence that states the relation, which is that of its later argument."""
        (later, _), _ = max(self.marks[:2])
        return self.sentence_at(later)

    @property
    def position(self) -> int:
        """Return where the first argument in the stating sentence starts, which gives the page."""
        first, _ = self.sentence
        return min(start for (start, _), _ in self.marks[:2] if start >= first)

    def sentence_at(self, offset: int) -> CharRange:
        """Return the cited sentence in which a mark starts."""
        return self.sentences[bisect_left(self.sentences, (offset + 1,)) - 1]


class Namings:
    """Finds where a document names the entity of a pronoun or of a description.

    mentions: returns the document's mentions. Most relations are between names, and never need it.
    """

    def __init__(self, mentions: Callable[[], Iterable[Mention]]) -> None:
        self._mentions = mentions

    def of(self, mention: Mention) -> CharRange | None:
        """Return the nearest earlier mention by name, or else the next. A name needs neither."""
        if is_name(mention.text, mention.entity) or not (named := self._named.get(mention.entity)):
            return None
        return named[max(bisect_left(named, mention.bounds) - 1, 0)]

    @cached_property
    def _named(self) -> dict[str, list[CharRange]]:
        named = defaultdict(list)
        for bounds, text, entity in sorted(self._mentions()):
            if is_name(text, entity):
                named[entity].append(bounds)
        return named


def is_name(text: str, entity: str) -> bool:
    """Return whether a mention gives its entity's name: whole, in part, or by its initials.

    The words decide, since a record does not say which of its mentions a linker added. "Ms Voss"
    names Mira Voss, but "the university" does not name the University of Halden. Nor does "CY"
    tell a reader that cyclophosphamide is meant.
    """
    if text == entity:
        return True
    own, full = _words(text), _words(entity)
    if "".join(own).removeprefix("the") == "".join(full).removeprefix("the"):
        return True
    if text.isupper() and len(text) > 1 and "".join(own) in _initials(full):
        return True
    return not (set(own).isdisjoint(full) or text[0].islower() or own[0] in STOP_WORDS)


def cite(
    head: Mention, tail: Mention, namings: Namings, sentence_at: Callable[[CharRange], CharRange]
) -> Cited:
    """Return what a relation between two mentions cites.

    sentence_at: widens some characters to the whole sentences that they touch.
    """
    marks = [(head.bounds, "head"), (tail.bounds, "tail")]
    for argument, role in ((head, "head"), (tail, "tail")):
        if naming := namings.of(argument):
            marks.append((naming, role))
    return Cited(merged(sentence_at(bounds) for bounds, _ in marks), marks)


class DocCiter:
    """Cites the relations of one Doc.

    mentions: those among which to look for names. By default they are the Doc's own.
    """

    def __init__(self, doc: Doc, mentions: Iterable[Span] | None = None) -> None:
        self._doc, self._starts = doc, sentence_starts(doc)
        self._namings = Namings(
            lambda: map(_mention, mentions_of(doc) if mentions is None else mentions)
        )

    def __call__(self, head: Span, tail: Span) -> Cited:
        return cite(_mention(head), _mention(tail), self._namings, self._sentence_at)

    def span(self, bounds: CharRange) -> Span:
        """Return the tokens that some characters of the Doc touch."""
        span = self._doc.char_span(*bounds, alignment_mode="expand")
        assert span is not None
        return span

    def _sentence_at(self, bounds: CharRange) -> CharRange:
        return char_range(sentences_around(self.span(bounds), self._starts))


def cited_sentences(doc: Doc, relation: Relation) -> tuple[Span, ...]:
    """Return the sentences that a relation of this Doc rests on, in text order."""
    citer = DocCiter(doc)
    return tuple(map(citer.span, citer(relation.head, relation.tail).sentences))


def found_mentions(doc: Doc) -> Iterable[Span]:
    """Return the mentions that were paired, or else those that were given, or else the entities."""
    anchor_mentions(doc)
    return doc.spans.get(MENTIONS, doc.spans.get(storage.GIVEN_MENTIONS, doc.ents))


def mentions_of(doc: Doc) -> list[Span]:
    """Return the `found_mentions`, and any further arguments of the Doc's relations."""
    spans = (*found_mentions(doc), *storage.get_arguments(doc))
    return list({(span.start, span.end, span.label): span for span in spans}.values())


def _mention(span: Span) -> Mention:
    return Mention(char_range(span), text := span.text, storage.get_entity(span) or text)


def _initials(words: list[str]) -> tuple[str, str]:
    """Return the first letters of a name's words, with and without those such as "of"."""
    initials = "".join(word[0] for word in words)
    return initials, "".join(word[0] for word in words if word not in STOP_WORDS)


@lru_cache(10_000)
def _words(text: str) -> list[str]:
    return _WORD.findall(folded(text))
