"""Finding a list of names in text."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

import numpy as np
from spacy.attrs import NORM
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from ..doc.hidden import BLOCK_BREAK_ID, HIDDEN, HIDDEN_ID, visible_text
from .matching import look_up
from .normalizing import APOSTROPHES, CUT_WORD, HYPHENS, skeleton, without_article

#: The label of a term that is never a mention, whatever a recognizer says.
NOT_A_NAME = "NOT_A_NAME"
#: A name of up to so many capitals may also spell an ordinary word, as AIDS does.
MAX_SHORT_ACRONYM = 4
# Running text may part the words of a name with these marks only if the listed name does too.
_BREAKS = tuple(
    re.compile(pattern)
    for pattern in (
        r"\.(?<!\b[^\W\d]\.)(?=.)",
        ",",
        "!",
        r"[(\[]",
        r"[)\]]",
        '["“”„«»]',
        f"[{APOSTROPHES}]",
        f"[—―]|--|\\s[{HYPHENS}]\\s",
    )
)
_BLANK_LINE = re.compile(r"\n\s*\n|\u2029")
# No skeleton has a space, so no name reaches across a token that is given this one.
_IN_NO_NAME = " "
_SIGNS = ("+", "#", "−")
_token_skeleton = lru_cache(2**16)(skeleton)


class Gazetteer:
    """Finds the runs of whole tokens that spell one of its names. The longest wins an overlap.

    names: each with its mention type.
    ids: the id of each name that has one.
    needs_article: whether the "the" that a name begins with must be in the text too.

    Names are compared as text, because tokenizing a long list, as spaCy's PhraseMatcher needs,
    would take many seconds whenever the model is loaded.
    """

    def __init__(
        self,
        names: Iterable[tuple[str, str]] = (),
        ids: Mapping[str, str] | None = None,
        *,
        needs_article: bool = True,
    ) -> None:
        self.names, self.ids, self._needs_article = list(names), dict(ids or {}), needs_article

    @property
    def labels(self) -> list[str]:
        """Return the mention types of its names."""
        return list(dict.fromkeys(label for _, label in self.names if label != NOT_A_NAME))

    def find(self, doc: Doc) -> list[Span]:
        """Return the names in a Doc, in text order, each with its mention type."""
        matches = self._matches(doc) if self.names else ()
        return filter_spans(span for span in matches if span.label_ != NOT_A_NAME)

    def without_refused(self, doc: Doc, mentions: Iterable[Span]) -> Iterable[Span]:
        """Return the mentions, less those whose words are listed as `NOT_A_NAME`."""
        if not self._refuses_any:
            return mentions
        refused = {(s.start, s.end) for s in self._matches(doc) if s.label_ == NOT_A_NAME}
        return [span for span in mentions if (span.start, span.end) not in refused]

    @cached_property
    def _refuses_any(self) -> bool:
        return any(label == NOT_A_NAME for _, label in self.names)

    @cached_property
    def _entries(self) -> dict[str, list[tuple[str, str]]]:
        """Index the names by their skeleton. This waits for the first use, so loading is quick."""
        entries = defaultdict(list)
        for name, label in self.names:
            name = (name if self._needs_article else without_article(name)).strip()
            entries[skeleton(name)].append((name, label))
        return dict(entries)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self._entries)

    def _matches(self, doc: Doc) -> Iterator[Span]:
        norms = doc.to_array(NORM)
        pieces = [_token_skeleton(token.text) for token in doc]
        for index in np.flatnonzero(norms == HIDDEN_ID).tolist():
            pieces[index] = ""
        for index in np.flatnonzero(norms == BLOCK_BREAK_ID).tolist():
            pieces[index] = _IN_NO_NAME
        for start in (index for index, piece in enumerate(pieces) if piece):
            key = ""
            for end in range(start + 1, len(doc) + 1):
                place = bisect_left(self._sorted, key := key + pieces[end - 1])
                if place == len(self._sorted) or not self._sorted[place].startswith(key):
                    break
                if pieces[end - 1] and key in self._entries:
                    yield from _checked(doc, start, end, self._entries[key], self.ids)


def _is_short_acronym(name: str) -> bool:
    """Return whether a name is found only in capitals, so that "AIDS" does not find "aids"."""
    return name.isupper() and sum(map(str.isalnum, name)) <= MAX_SHORT_ACRONYM


def _checked(
    doc: Doc, start: int, end: int, entries: list[tuple[str, str]], ids: Mapping[str, str]
) -> Iterator[Span]:
    """Yield the match, if it is one, with and without the marks at its edges, as in "Yahoo!"."""
    starts, ends = {start}, {end}
    for name in (name.lower() for name, _ in entries):
        if start and not name[0].isalnum() and name.startswith(_two_tokens(doc, start - 1)):
            starts.add(start - 1)
        if end < len(doc) and not name[-1].isalnum() and name.endswith(_two_tokens(doc, end - 1)):
            ends.add(end + 1)
    for span in (doc[first:last] for first in starts for last in ends):
        text = span.text
        # Without the citation mark in "Halden[1] Bank".
        if len(span) > 2 and any(t.norm_ == HIDDEN and not t.is_space for t in span):
            text = visible_text(span)
        label = look_up(text, (entry for entry in entries if _may_spell(text, entry[0])))
        if label is not None and not (_BLANK_LINE.search(text) or _is_part_of_a_word(span)):
            own = ((name, ids[name]) for name, each in entries if each == label and name in ids)
            yield Span(doc, span.start, span.end, label, kb_id=look_up(text, own) or "")


def _two_tokens(doc: Doc, start: int) -> str:
    return doc[start : start + 2].text.lower()


def _may_spell(text: str, name: str) -> bool:
    """Return False for ordinary words that happen to have a name's letters: "she'll" for Shell."""
    if _is_short_acronym(name) and not text.replace(" and ", "").isupper():
        return False
    return text.replace(" ", "").isalnum() or all(
        mark.search(name) for mark in _BREAKS if mark.search(text)
    )


def _is_part_of_a_word(span: Span) -> bool:
    """Return whether a sign follows, as in "CD4+", or a line's end has cut off the word's start."""
    doc, start, end = span.doc, span.start, span.end
    if end < len(doc) and doc[end].text in _SIGNS and not span[-1].whitespace_:
        is_joining = not doc[end].whitespace_ and doc[end + 1 : end + 2].text[:1].isalnum()
        return not is_joining
    is_after_line = start > 1 and doc[start - 1].is_space and span[0].is_lower
    return is_after_line and bool(CUT_WORD.search(doc[max(start - 3, 0) : start + 1].text))
