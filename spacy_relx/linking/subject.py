"""Finding the subject of a text: what it opens by defining, as a biography does."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Span, Token

# The name is among so many mentions and tokens, and the verb within so many tokens of the name.
MAX_MENTIONS, MAX_START, MAX_GAP = 4, 20, 100
_COPULAS = ("is", "was", "are", "were")
_BEFORE_PREDICATES = ("a", "an", "the", "one", "best", "born", "founded", "established")


class Subject(NamedTuple):
    """Holds the first mention of a text's subject, and the "is" or "was" that defines it."""

    mention: Span
    copula: Token


def find_subject(mentions: Sequence[Span]) -> Subject | None:
    """Return the name that a text opens with, as in "Mira Voss (born 1970) is a chemist".

    It needs no parse, which often goes wrong in such a sentence. The mentions are in text order.
    """
    for mention in mentions[:MAX_MENTIONS]:
        if mention.start > MAX_START:
            break
        if (copula := _copula_after(mention)) is not None and _opens_its_line(mention):
            return Subject(mention, copula)
    return None


def _opens_its_line(mention: Span) -> bool:
    """Return whether only titles stand before a name, as in "The Canadian chemist Mira Voss"."""
    for token in reversed(list(mention.doc[: mention.start])):
        if "\n" in token.text:
            break
        if token.text[0] in "(,.:;" or (token.is_stop and token.lower_ != "the"):
            return False
    return True


def _copula_after(mention: Span) -> Token | None:
    """Return the verb that defines a name. Only brackets and other names may come between."""
    is_aside, last = False, mention[-1]
    # A quotation mark after a part of a title, as in "The Two Vosses", is not the name's own.
    is_quoted = mention.start > 0 and mention[0].nbor(-1).is_quote
    doc, end = mention.doc, mention.end
    end += doc[end : end + 1].text in ("?", "!")  # as in the title of an album
    for token in _outside_brackets(doc[end : end + MAX_GAP]):
        if token.lower_ in _COPULAS and last.lower_ not in ("who", "which", "that"):
            following = doc[token.i + 1 : token.i + 2].text
            return token if following in _BEFORE_PREDICATES else None
        is_aside = is_aside or token.text in (",", "or")
        if token.text in ".!?" or not (is_aside or (is_quoted and token.is_quote)):
            return None
        last = token
    return None


def _outside_brackets(span: Span) -> Iterator[Token]:
    depth = 0
    for token in span:
        was_inside = depth > 0
        depth = max(depth + token.text.count("(") - token.text.count(")"), 0)
        if not (depth or was_inside or token.is_space or ")" in token.text):
            yield token
