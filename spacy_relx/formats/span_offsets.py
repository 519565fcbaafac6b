"""Detects that a record's offsets do not count characters, from the words that its spans cut."""

import re
from collections.abc import Callable, Iterator

from ..errors import InputError, warn
from .record import Record

_TOKEN = re.compile(r"\w+|\S")
_FEW_TOKENS = 3


def check_offsets(record: Record, source: object) -> None:
    """Refuse a record whose spans mostly cut words, if another way of counting explains them.

    A span may lie inside a word, so without such an explanation there is only a warning. A span
    whose own "text" is what its offsets cover is meant as it stands.
    source: what the warning names, once for all its records.
    """
    text, spans = record.text, record.items("spans")
    bounds = [(s["start"], s["end"]) for s in spans if s.get("text") != text[s["start"] : s["end"]]]
    cut = [pair for pair in bounds if _cuts(text, pair[0]) or _cuts(text, pair[1])]
    # One cut word out of two is common, as in "German|s", unless the spans are as short as indices.
    are_short = all(end - start <= _FEW_TOKENS for start, end in bounds)
    if len(spans) < 2 or 2 * len(cut) + are_short <= len(spans):
        return
    if cause := next(_explanations(text, bounds), None):
        start, end = cut[0]
        raise InputError(
            f"The offsets seem to {cause}: the span from {start} to {end} is "
            f'{text[start:end]!r:.70}. "start" and "end" must count characters from 0, with the '
            'end exclusive. If a part of a word is meant, give the span its "text".',
            record.origin,
        )
    warn(
        f"{source}: In some records most spans start or end inside a word. Check that their "
        "offsets count characters."
    )


def _explanations(text: str, bounds: list[tuple[int, int]]) -> Iterator[str]:
    """Yield each way of counting under which the offsets would cover whole words."""

    def fits(convert: Callable[[int, int], tuple[int, int]]) -> bool:
        return all(_is_whole(text, *convert(*each)) for each in bounds)

    def characters(offset: int, encoding: str, width: int) -> int:
        return len(text.encode(encoding)[: offset * width].decode(encoding, "ignore"))

    if fits(lambda start, end: (start, end + 1)):
        yield "include the end"
    if fits(lambda start, end: (start - 1, end - 1)) or fits(lambda start, end: (start - 1, end)):
        yield "count from 1"
    if fits(lambda start, end: (characters(start, "utf-8", 1), characters(end, "utf-8", 1))):
        yield "count bytes"
    if fits(lambda a, b: (characters(a, "utf-16-le", 2), characters(b, "utf-16-le", 2))):
        yield "count an emoji as two"
    if max(end for _, end in bounds) <= len(_TOKEN.findall(text)):
        yield "count tokens"


def _is_whole(text: str, start: int, end: int) -> bool:
    is_trimmed = 0 <= start < end <= len(text) and text[start:end] == text[start:end].strip()
    return is_trimmed and not (_in_word(text, start) or _in_word(text, end))


def _cuts(text: str, offset: int) -> bool:
    """Return whether the offset cuts a word. A capital may begin a name, as in "antiTNF"."""
    return _in_word(text, offset) and not (text[offset - 1].islower() and text[offset].isupper())


def _in_word(text: str, offset: int) -> bool:
    """Return whether the offset lies between two digits, or two letters that have a case."""
    pair = text[offset - 1 : offset + 1] if offset else ""
    # The other scripts have no spaces, or join particles to names, so a right span cuts words too.
    return len(pair) == 2 and (pair.isdecimal() or all(c.lower() != c.upper() for c in pair))
