"""Estimates the width of text without a font. The SVG then stretches each text to that width."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache

from ..util.words import one_line

# The widths are in ems, and close to Arial's and Helvetica's, so the stretching does not show.
_WIDTHS = {
    character: width
    for width, characters in {
        0.22: "ijl'‘’|",
        0.28: " ftI.,:;!/\\[]·\u05d5\u05d9\u05df\u0627\u0644",
        0.34: 'r-()"“”*{}',
        0.5: "cksvxyzJ",
        0.6: "FLTZ",
        0.72: "wCDHNRU",
        0.78: "GOQ",
        0.84: "mM%",
        1.0: "W@—…→↔",
    }.items()
    for character in characters
}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Return a text on one line, with U+FFFD for each character that XML forbids."""
    return _NOT_IN_XML.sub("\ufffd", one_line(text))


def text_width(text: str, size: float) -> float:
    """Return the width of a text in pixels, at this font size."""
    # Emoji that are joined by U+200D are drawn as one.
    return size * sum(map(_character_width, re.sub("\u200d[\u2600-\U0001faff]", "", text)))


def cut_to_width(text: str, size: float, limit: float) -> Iterator[str]:
    """Yield a text in parts that are each at most `limit` pixels wide."""
    start, used = 0, 0.0
    for index, character in enumerate(text):
        if (used := used + text_width(character, size)) > limit:
            yield text[start:index]
            start, used = index, text_width(character, size)
    if text:
        yield text[start:]


def reads_leftward(text: str) -> bool:
    """Return whether most letters of a text are of a right-to-left script."""
    directions = Counter(map(unicodedata.bidirectional, text))
    return directions["R"] + directions["AL"] > directions["L"]


@cache
def _character_width(character: str) -> float:
    category = unicodedata.category(character)
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    if category in ("Mn", "Me", "Cf") or is_skin_tone:
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if category == "So" else 1
    plain = unicodedata.normalize("NFD", character)[0]
    return _WIDTHS.get(plain, {"Lu": 0.67, "So": 0.9}.get(category, 0.56))
