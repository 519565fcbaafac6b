"""Making amounts and dates whole, where an English recognizer has cut, fused or missed them.

Each token is reduced to one letter that names its kind, and amounts and dates are regular
expressions over those letters.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc, Span

from ..doc.copying import like
from ..doc.hidden import is_hidden

MONEY, DATE = "MONEY", "DATE"
#: The types of spaCy's English recognizers that are no names.
NUMERIC_TYPES = frozenset((MONEY, DATE, "CARDINAL", "ORDINAL", "PERCENT", "QUANTITY", "TIME"))

_SIGN = r"[A-Z]{0,3}[$£€¥₹₩₽]|USD|EUR|GBP|JPY|CHF|CNY|RMB|INR|AUD|CAD|Rs\.?"
_SCALE = r"(?:[mb]n?|tr?n|k|[MBK]|(?:m|b|tr)illion|thousand|crore|lakh)"
_NUMBER = rf"\d+(?:[.,]\d+)*{_SCALE}?"
# A token has the letter of the first pattern that it matches, or else "w".
_KINDS = {
    "y": r"(?:c\.)?(?:1\d|20)\d\d",  # a year
    "d": r"(?:0?[1-9]|[12]\d|3[01])(?:st|nd|rd|th|–\d\d?)?",  # a day of the month
    "t": r"\d\d",  # another number of two digits
    "n": _NUMBER,
    "s": rf"{_SCALE}|m\.",
    "S": _SIGN,
    "A": rf"(?:{_SIGN}){_NUMBER}",  # a sign and a number in one token
    "c": r"(?:dollar|euro|rupee|ro?uble|peso|franc|dinar|shekel)s?|yen|yuan|kron[aeo]r?|rand",
    "M": r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|"
    r"Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?",
    "h": r"[-–—−]",
    "u": r"to|until|till|through|and",
    "o": r"of",
    "i": r"[Ii]n|[Ss]ince|born|died",
    "z": r"seasons?",
    "m": r",",
    "p": r"\W+",  # other punctuation
    "C": r"[A-Z].*",
}
_KIND = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))

# "£328m", "$5-10m" and "5m Swiss francs"; and in a group, a plain "3.5m".
_AMOUNT = re.compile(r"(?:S[ydtn]|A)s?(?:h[dtn]s)?|[ydtn]s?C?c|([ydtn]s)")
# In a group, a date that names its month. Else a year, "2004-03-15", or a season such as "1995-96".
_DATE = re.compile(
    r"((?:(?:dh)?do?M|Md(?:hd)?)m?(?:y|n(?=[hp]))|M[mo]?y|(?<!S)dM|Md(?!s))"
    r"|(?<!S)y(?:hdhd|hy(?=z)|h[dt](?!o?M))?(?![sc])"
)


def whole_amounts(doc: Doc, mentions: Sequence[Span]) -> list[Span]:
    """Return the mentions, with each amount of money as one that has its currency and scale."""
    reading, found = _Reading(doc, mentions), []
    matches = [(match, *reading.bounds(match)) for match in _AMOUNT.finditer(reading.kinds)]
    last_end = 0
    for (match, start, end), following in zip(matches, [*matches, None][1:], strict=True):
        own = reading.mention_at(start)
        if match[1]:
            if own is not None and own.end < end and own.label_ in NUMERIC_TYPES:
                found.append(like(own, doc, own.start, end))
        else:
            # "more than $5m" keeps its words, but "between $5m and $6m" is two amounts.
            if own is not None and own.label_ == MONEY and own.start >= last_end:
                start = own.start if following is None or own.end <= following[1] else start
            found.append(Span(doc, start, end, MONEY))
        last_end = end
    return reading.with_added(found)


def whole_dates(doc: Doc, mentions: Sequence[Span]) -> list[Span]:
    """Return the mentions, with each date as one, and each end of a range of dates as its own."""
    reading, found = _Reading(doc, mentions), []
    kinds = reading.kinds
    for run in _ranges(kinds):
        bounds = list(map(reading.bounds, run))
        start, end = bounds[0][0], bounds[-1][1]
        own = reading.mention_at(start) or reading.mention_at(end - 1)
        label = own.label_ if own else ""
        if own and label == DATE and len(run) == 1 and own.start <= start and end <= own.end:
            continue  # "late 2004" says more than "2004"
        # A bare year could be any number: "1500 soldiers", "1500-2000 metres".
        is_set_off = kinds[run[-1].end() : run[-1].end() + 1] in "hmp" and (
            len(run) > 1 or not label
        )
        is_compound = end - start > 1 and len(run) == 1
        follows_cue = kinds.endswith("i", 0, run[0].start()) and not label
        if label == DATE or is_set_off or is_compound or follows_cue or any(m[1] for m in run):
            found += [Span(doc, *each, DATE) for each in bounds]
    return reading.with_added(found)


def _ranges(kinds: str) -> Iterator[list[re.Match[str]]]:
    """Yield the dates in runs, within which a dash or a word such as "to" joins them."""
    run: list[re.Match[str]] = []
    for match in _DATE.finditer(kinds):
        if run and kinds[run[-1].end() : match.start()] not in ("h", "u"):
            yield run
            run = []
        run.append(match)
    if run:
        yield run


class _Reading:
    """Holds the kind of each visible token of a Doc, and the mention that covers each token."""

    def __init__(self, doc: Doc, mentions: Sequence[Span]) -> None:
        self.mentions, visible = mentions, np.flatnonzero(~is_hidden(doc))
        words = map(doc.vocab.strings.__getitem__, doc.to_array(ORTH)[visible].tolist())
        self.kinds, self._positions = "".join(map(_kind_of, words)), visible.tolist()
        self._covering = {i: span for span in mentions for i in range(span.start, span.end)}

    def bounds(self, match: re.Match[str]) -> tuple[int, int]:
        """Return the tokens of the Doc that a match in `kinds` stands for."""
        return self._positions[match.start()], self._positions[match.end() - 1] + 1

    def mention_at(self, index: int) -> Span | None:
        return self._covering.get(index)

    def with_added(self, added: Sequence[Span]) -> list[Span]:
        """Return the mentions and the added ones, in text order and with no overlap.

        An added one replaces the numbers that it overlaps. It gives way to a name that has further
        words, as in "September 11 Memorial".
        """
        dropped, kept = set[int](), []
        for span in added:
            rivals = list(filter(None, map(self.mention_at, range(span.start, span.end))))
            longer = (each for each in rivals if each.start < span.start or each.end > span.end)
            if all(each.label_ in NUMERIC_TYPES for each in longer):
                dropped.update(each.start for each in rivals)
                kept.append(span)
        kept += [span for span in self.mentions if span.start not in dropped]
        return sorted(kept, key=lambda span: span.start)


@lru_cache(50_000)
def _kind_of(word: str) -> str:
    match = _KIND.fullmatch(word)
    return match.lastgroup or "w" if match else "w"
