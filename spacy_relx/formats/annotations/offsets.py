"""Converts a tool's offsets to characters, finding from its quotes how the tool counted."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from ...doc.punctuation import is_unspaced
from ...errors import InputError
from ...util.words import count

Bounds = tuple[int, int]
Quote = tuple[int, int, str]
#: One way of counting. It maps a tool's offsets to characters, or to None if they lie outside.
Counting = Callable[[Bounds], Bounds | None]


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def locate(
    text: str, spans: Sequence[Bounds], quotes: Sequence[Quote], hints: Sequence[Quote], utf16: bool
) -> tuple[list[Bounds], bool]:
    """Return the spans in characters of the text, and whether their offsets had to be repaired.

    One way of counting must explain a whole document: all its quotes, and as many of its hints as
    any other way does. With neither, the format's own way is used unless another cuts fewer words.
    """
    faults, ranked = [], []
    for attempt, counting in enumerate(_countings(text, utf16, bool(quotes))):
        if fault := next(_faults(text, spans, quotes, counting), None):
            faults.append(fault)
            continue
        found = [bounds for span in spans if (bounds := counting(span))]
        if quotes or hints:
            places = ((counting((start, end)) or (0, 0), hint) for start, end, hint in hints)
            flaws = [sum(not resembles(text[slice(*at)], hint) for at, hint in places)]
        else:
            cuts = [edge for bounds in found for edge in _cuts(text, *bounds)]
            # In a script without spaces, nearly every right span seems to cut a word too.
            flaws = [bool(cuts), sum(not is_unspaced(edge) for edge in cuts)]
        ranked.append((flaws, attempt, found))
        if not any(flaws):
            break
    if not ranked:
        raise InputError(faults[0])
    _, attempt, found = min(ranked)
    return found, attempt > 0


def resembles(text: str, hint: str) -> bool:
    """Return whether two strings differ only in case, accents, spaces or punctuation."""
    one, other = (unicodedata.normalize("NFKD", each).casefold() for each in (text, hint))
    return [*filter(str.isalnum, one)] == [*filter(str.isalnum, other)]


def _countings(text: str, utf16: bool, is_quoted: bool) -> Iterator[Counting]:
    """Yield the ways in which the offsets may have been counted, the format's own first.

    They differ in the width of an emoji, of a line end, and of a byte order mark. A file's line
    ends and mark often change after it was annotated.
    """
    emoji = [1]
    if utf16_length(text) > len(text):
        emoji = [2, 1] if utf16 else [1, 2]
    line_ends: list[dict[str, int]] = [{}]
    if "\r" in text:
        line_ends.append({"\r": 0})
    elif is_quoted:
        line_ends.append({"\n": 2})
    for bom, widths, wide in product([0, 1] if is_quoted else [0], line_ends, emoji):
        places: Sequence[int] = range(len(text) + 1)
        if bom or widths or wide > 1:
            units = (widths.get(each, wide if each > "\uffff" else 1) for each in text)
            places = [0] * bom + [i for i, n in enumerate(units) for _ in range(n)] + [len(text)]
        yield _counting(text, places, "\r" in widths)


def _counting(text: str, places: Sequence[int], skips_returns: bool) -> Counting:
    def convert(bounds: Bounds) -> Bounds | None:
        if not 0 <= bounds[0] <= bounds[1] < len(places):
            return None
        start, end = places[bounds[0]], places[bounds[1]]
        return start, end - (skips_returns and text[start:end].endswith("\r"))

    return convert


def _faults(
    text: str, spans: Sequence[Bounds], quotes: Sequence[Quote], counting: Counting
) -> Iterator[str]:
    """Yield a message for each span or quote that this way of counting does not explain."""
    for start, end, quote in (*((start, end, None) for start, end in spans), *quotes):
        name = f"The span from {start} to {end}"
        if not (bounds := counting((start, end))):
            yield f"{name} does not lie in the text, which has {count(len(text), 'character')}."
        elif quote and (found := text[slice(*bounds)]).split() != quote.split():
            yield f"{name} should be {quote[:70]!r}, but the text has {found[:70]!r} there."


def _cuts(text: str, start: int, end: int) -> Iterator[str]:
    """Yield the span's first and last characters, if they are spaces or lie inside a word."""
    for edge, inner in ((start, text[start:end][:1]), (end, text[start:end][-1:])):
        if inner.isspace() or (0 < edge < len(text) and text[edge - 1 : edge + 1].isalnum()):
            yield inner
