"""Repairing mentions that a recognizer has given half a bracket or stray punctuation."""

import re
from collections.abc import Iterable, Iterator

from spacy.attrs import IS_ALPHA
from spacy.tokens import Doc, Span, Token

from ..doc.copying import like
from ..doc.hidden import HIDDEN
from ..names.matching import MAX_ACRONYM, abbreviates

_CLOSERS = {"(": ")", "[": "]", "{": "}", "（": "）", "「": "」", "『": "』", "《": "》"}
_DOUBLE_QUOTES = ('"', "“", "”", "„", "«", "»", "``", "''")
_SINGLE_QUOTES = ("'", "‘", "’", "`")
_PAIRED = frozenset((*_CLOSERS, *_CLOSERS.values(), *_DOUBLE_QUOTES, *_SINGLE_QUOTES))
# spaCy counts the first as punctuation and the second as none, but "5%" and "C#" are names.
_SIGNS, _ORNAMENTS = frozenset("%‰#@§′"), frozenset("|~=<>^")
# Most mentions have nothing to repair, which their text shows more quickly than their tokens.
_IS_TIDY = re.compile(r"[$£€]?[^\W_](?:[\w .,&-]*(?:[^\W_]|%))?")


def tidied(mentions: Iterable[Span]) -> list[Span]:
    """Return the mentions, each repaired. Most are plain words, which need no closer look."""
    if not (mentions := list(mentions)):
        return []
    is_alpha, parts = mentions[0].doc.to_array(IS_ALPHA).tolist(), []
    for mention in mentions:
        parts += [mention] if all(is_alpha[mention.start : mention.end]) else repaired(mention)
    return parts


def repaired(mention: Span) -> list[Span]:
    """Return the mention with balanced brackets and quotes, and no punctuation at its edges.

    One that is only punctuation is dropped. A name and its abbreviation in brackets become two.
    """
    if _IS_TIDY.fullmatch(mention.text):
        return [mention]
    return list(_repaired(mention, mention.start, mention.end))


def _repaired(mention: Span, start: int, end: int) -> Iterator[Span]:
    doc = mention.doc
    while start < end:
        partners = _partners(doc, start, end)
        last = end - 1
        if partners.get(start) == last and start < last:
            start, end = start + 1, last
        elif partners.get(start) is None and _is_stray(doc[start], at_end=False):
            start += 1
        elif partners.get(last) is None and _is_stray(doc[last], at_end=True):
            end -= 1
        else:
            break
    else:
        return
    unmatched = [index for index, partner in partners.items() if partner is None]
    mark = min(unmatched) if unmatched else partners.get(last)
    if mark is not None and _is_abbreviation(doc[start:mark], doc[mark + 1 : end]):
        yield from _repaired(mention, start, mark)
        yield from _repaired(mention, mark + 1, end)
    elif mark is None or not unmatched:
        yield like(mention, doc, start, end)
    elif _is_completed_by_next(doc, start, mark, end):
        yield from _repaired(mention, start, end + 1)
    elif _opens(doc[mark]) or mark - start >= last - mark:
        yield from _repaired(mention, start, mark)
    else:
        yield from _repaired(mention, mark + 1, end)


def _partners(doc: Doc, start: int, end: int) -> dict[int, int | None]:
    """Map each bracket and quote to its partner, or to None. A citation mark's do not count."""
    partners: dict[int, int | None] = {}
    opened: list[Token] = []
    for token in (t for t in doc[start:end] if t.text in _PAIRED and t.norm_ != HIDDEN):
        if opened and _closes(token, opened[-1]):
            opener = opened.pop().i
            partners[opener], partners[token.i] = token.i, opener
        elif _opens(token):
            opened.append(token)
            partners[token.i] = None
        elif token.text not in _SINGLE_QUOTES:  # That one is an apostrophe: "Workers' Party".
            partners[token.i] = None
    return partners


def _opens(token: Token) -> bool:
    """Return whether a bracket or a quotation mark opens.

    Quotation marks differ by language, so one opens if it clings to the word after it.
    """
    if token.text in _CLOSERS or token.text in _CLOSERS.values():
        return token.text in _CLOSERS
    follows_word = token.i > 0 and token.nbor(-1).text_with_ws[-1].isalnum()
    return not (token.whitespace_ or follows_word)


def _closes(token: Token, opener: Token) -> bool:
    if opener.text in _CLOSERS:
        return token.text == _CLOSERS[opener.text]
    return token.text in (_DOUBLE_QUOTES if opener.text in _DOUBLE_QUOTES else _SINGLE_QUOTES)


def _is_stray(token: Token, at_end: bool) -> bool:
    """Return whether a token at the start or the end of a mention is no part of the name."""
    if token.text in _SIGNS or (at_end and token.tag_ == "POS" and token.nbor(-1).text[-1] == "s"):
        return False
    if not (token.is_punct or token.is_space or token.text in _ORNAMENTS):
        return token.text in _PAIRED
    following = token.doc[token.i + 1 : token.i + 2].text
    if at_end:  # "Yahoo! said"
        return not (token.text == "!" and following.islower())
    return not (token.text in "-−." and following[:1].isdigit() and not token.whitespace_)


def _is_abbreviation(before: Span, after: Span) -> bool:
    """Return whether one of the two is an acronym of the other."""
    short, full = sorted((before.text, after.text.rstrip(")]")), key=len)
    short = short.strip("".join(_PAIRED))
    is_acronym = short.isupper() and 1 < len(short) <= MAX_ACRONYM
    return is_acronym and " " in full and abbreviates(short, full)


def _is_completed_by_next(doc: Doc, start: int, mark: int, end: int) -> bool:
    """Return whether the next token closes a part of the name, as in 'Oren "Red"' and "f(x)"."""
    is_aside = doc[mark].text in _CLOSERS and doc[mark - 1].whitespace_
    return end < len(doc) and not is_aside and _partners(doc, start, end + 1)[mark] == end
