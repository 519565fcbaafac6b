"""Strips the layout from a text, so that two versions of it can be compared."""

import re
import unicodedata
from array import array
from bisect import bisect_left

from ..doc.char_ranges import CharRange
from ..doc.layout import blocks
from ..names.normalizing import SOFT_GAP, canonical

# Wrapping a line may add a hyphen to a word, or break the word at one that it has.
_HYPHEN = r"\u00ad\s*|(?<=[^\d\s])[-‐‑][\s>]*(?=[^\W\d_])"
# White space, invisible characters, Markdown's marks, bullets and numbered citation marks.
_LAYOUT = re.compile(
    rf"{_HYPHEN}|[\s\u200b-\u200f\u2060\ufeff*_#>`•]|(?<!\S)[-–—+](?!\S)|\[\d{{1,3}}\]"
)
_PLAIN_PUNCTUATION = str.maketrans("‘’“”„«»–—‐", '\'\'"""""---')


class NormalizedText:
    """Holds the characters of a text that do not depend on its layout, with their offsets.

    plain: those characters, decomposed, with plain quotation marks and dashes.
    """

    def __init__(self, text: str) -> None:
        self.text, self._offsets = text, array("q")
        parts, start = [], 0
        gaps = [found.span() for found in _LAYOUT.finditer(_without_list_markers(text))]
        for end, following in (*gaps, (len(text), 0)):
            if (run := text[start:end]).isascii():
                parts.append(run)
                self._offsets.extend(range(start, end))
            else:
                for offset, character in enumerate(run, start):
                    parts.append(decomposed := unicodedata.normalize("NFKD", character))
                    self._offsets.extend([offset] * len(decomposed))
            start = following
        self.plain = "".join(parts).translate(_PLAIN_PUNCTUATION)

    def position(self, offset: int) -> int:
        """Return the index in `plain` of the first character at or after an offset in the text."""
        return bisect_left(self._offsets, offset)

    def bounds_in(self, other: "NormalizedText", bounds: CharRange, shift: int) -> CharRange | None:
        """Return a span's offsets in another text, whose `plain` has it `shift` positions later.

        The result is None for a span that is all layout.
        """
        start, end = bounds
        first, last = self.position(start), self.position(end) - 1
        if last < first:
            return None
        new_start, new_end = other._offsets[first + shift], other._offsets[last + shift] + 1
        # A name such as "C#" begins or ends with a character that is otherwise layout.
        before = self.text[start : self._offsets[first]]
        after = self.text[self._offsets[last] + 1 : end]
        if other.text.endswith(before, 0, new_start):
            new_start -= len(before)
        if other.text.startswith(after, new_end):
            new_end += len(after)
        return new_start, new_end


def _without_list_markers(text: str) -> str:
    """Return the text with spaces for whatever stands before a block on its line, such as "2."."""
    parts, done = list[str](), 0
    for start, end in blocks(text):
        kept, line_break, marker = text[done:start].rpartition("\n")
        may_be_word = marker.strip()[-1:].isalnum()  # wrapping can put "3.5" first on a line
        parts += kept, line_break, marker if may_be_word else " " * len(marker), text[start:end]
        done = end
    return "".join(parts) + text[done:]


def unwrapped(name: str) -> str:
    """Return a form of a name that is the same wherever a line break falls in it."""
    return canonical(name).replace(SOFT_GAP, "")
