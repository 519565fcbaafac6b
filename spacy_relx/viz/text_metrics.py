"""The width of text, with no font at hand. The SVG then fits each text to the width given here."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache

from ..util.words import one_line

# In ems, and close to Arial and Helvetica, so that the fitting does not show.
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
    """On one line, and without the characters that XML forbids."""
    return _NOT_IN_XML.sub("\ufffd", one_line(text))


def text_width(text: str, size: float) -> float:
    # Emoji that are joined by U+200D are drawn as one.
    return size * sum(map(_character_width, re.sub("\u200d[\u2600-\U0001faff]", "", text)))


def cut_to_width(text: str, size: float, limit: float) -> Iterator[str]:
    start, used = 0, 0.0
    for index, character in enumerate(text):
        if (used := used + text_width(character, size)) > limit:
            yield text[start:index]
            start, used = index, text_width(character, size)
    if text:
        yield text[start:]


def reads_leftward(text: str) -> bool:
    directions = Counter(map(unicodedata.bidirectional, text))
    return directions["R"] + directions["AL"] > directions["L"]


@cache
def _character_width(character: str) -> float:
    kind = unicodedata.category(character)
    if kind in ("Mn", "Me", "Cf") or "\U0001f3fb" <= character <= "\U0001f3ff":  # or a skin tone
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.25 if kind == "So" else 1
    plain = unicodedata.normalize("NFD", character)[0]
    return _WIDTHS.get(plain, {"Lu": 0.67, "So": 0.9}.get(kind, 0.56))
