"""Decides which characters of a text are its prose, and which are only layout."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..util.arrays import running_totals
from .hyphens import Hyphens
from .layout import blocks
from .marks import dateline_credit, marks
from .punctuation import space

#: What becomes of a character: it is read as it is, read as a space, or left out.
KEPT, SPACED, DROPPED = 0, 1, 2

_LINE_BREAK = re.compile("[\n\r\v\f\x85\u2028](?:\\s|>(?!\\d))*")
_HYPHENS = ("-", "\xad", "–", "—")
# Enough characters to hold the word on either side of a line break.
_WORD_REACH = 40


@dataclass(frozen=True)
class Prose:
    """Holds a text, and what becomes of each of its characters when it is read as prose.

    block_starts: the offset at which each block begins.
    fates: for each character, `KEPT`, `SPACED` or `DROPPED`.
    """

    text: str
    block_starts: np.ndarray
    fates: np.ndarray

    def count(self, fate: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return how many characters have this fate in each of some ranges."""
        totals = running_totals(self.fates == fate)
        return totals[ends] - totals[starts]


def is_plain_prose(text: str) -> bool:
    """Return whether a text is a single line from which `read_prose` would leave nothing out."""
    is_one_line = text.isprintable() and "  " not in text and blocks(text) == [(0, len(text))]
    return is_one_line and dateline_credit(text) is None and not any(marks(text))


def read_prose(text: str, is_given: np.ndarray, is_word: Callable[[str], bool]) -> Prose:
    """Find a text's blocks, join their lines, and leave out their marks.

    is_given: for each character, whether it is in a mention that the user gave. These all stay.
    is_word: looks a word up, to tell a compound from a word that a line break has split.
    """
    found = [part for block in blocks(text) for part in _without_credit(text, *block, is_given)]
    fates = np.full(len(text), SPACED, np.uint8)
    for start, end in found:
        fates[start:end] = KEPT
    _join_lines(text, found, fates, is_given, is_word)
    for start, end in found:
        for first, last in ((start + a, start + b) for a, b in marks(text[start:end])):
            if not is_given[first:last].any():
                is_apart = text[first] in "([<" or text[first - 1 : first].isspace()
                fates[first:last] = (
                    SPACED if is_apart and text[last : last + 1].isalnum() else DROPPED
                )
    is_space = np.char.isspace(np.frombuffer(text.encode("utf-32-le", "replace"), "<U1"))
    fates[is_space & (fates == KEPT)] = SPACED
    fates[is_given & ~is_space & (fates == SPACED)] = KEPT
    return Prose(text, np.array([start for start, _ in found], np.int64), fates)


def _without_credit(text: str, start: int, end: int, is_given: np.ndarray) -> list[tuple[int, int]]:
    """Split a block such as "OSLO (Reuters) - Brantex grew." into its dateline and its text."""
    credit = dateline_credit(text[start:end])
    if credit is None or is_given[start + credit[0] : start + credit[1]].any():
        return [(start, end)]
    return [(a, b) for a, b in ((start, start + credit[0]), (start + credit[1], end)) if a < b]


def _join_lines(
    text: str,
    found: list[tuple[int, int]],
    fates: np.ndarray,
    is_given: np.ndarray,
    is_word: Callable[[str], bool],
) -> None:
    """Make each line break within a block a space, or drop it where it splits a word."""
    hyphens = None
    for start, end in found:
        for line_break in _LINE_BREAK.finditer(text, start, end):
            first, last = line_break.span()
            line = text[max(first - _WORD_REACH, start) : first]
            following = text[last : last + _WORD_REACH]
            if line.rstrip().endswith(_HYPHENS):
                hyphens = hyphens or Hyphens(text.splitlines(), is_word)
                joined = hyphens.leading_into(line.rstrip(), following)
            else:
                joined = line + space(line, following)
            cut = first - len(line) + len(joined)
            # The edge of a given mention must not end up inside a word.
            around = is_given[cut - 1 : last + 1]
            if joined.endswith(" ") or around.any() != around.all():
                fates[first:last] = SPACED
            else:
                fates[cut:last] = DROPPED
