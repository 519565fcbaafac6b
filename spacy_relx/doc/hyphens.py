"""Telling the hyphen that splits a word at a line's end from the hyphen of a compound."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from .punctuation import space

_WORD = re.compile(r"\w+(?:-\w+)*")
# English halves that seldom are mere syllables.
_FIRST = re.compile(r"all|cross|full|half|high|long|low|non|self|short|then|three|two|vice|well")
_SECOND = re.compile(
    r"based|backed|born|chair\w*|chief|found\w+|author\w*|known|owned|owners?|president|related"
    r"|husband|wife|time|year|old"
)
_CONJUNCTIONS = ("and", "or", "und", "oder")


class Hyphens:
    """Joins a document's lines, going by how it spells its words elsewhere.

    is_word: looks a word up in a dictionary, for the words that the document uses only once.
    """

    def __init__(
        self, lines: Sequence[str], is_word: Callable[[str], bool] = lambda word: False
    ) -> None:
        self._is_word = is_word
        self._words: set[str] = set()
        self._compounds: set[tuple[str, str]] = set()
        is_split = False
        for line in lines:
            words = _WORD.findall(line.lower())[is_split:]
            is_split = line.endswith(("-", "\xad"))
            for word in words[:-1] if is_split else words:
                self._words.update(word.split("-"))
                self._compounds.update(pairwise(word.split("-")))
        # Where hardly a line ends in a hyphen, the program did not split words.
        self._splits_words = sum(line.endswith("-") for line in lines) > 0.03 * len(lines)

    def leading_into(self, line: str, following: str) -> str:
        """Return a line with the ending that it needs for the following one to be appended."""
        if line.endswith("\xad"):
            return line[:-1]
        before, after = _WORD.findall(line), _WORD.match(following)
        if not (before and after and line.endswith(f"{before[-1]}-")):
            is_closed_dash = line[-1] in "–—" and line[-2:-1] != " "
            return line if is_closed_dash else line + space(line, following)
        if after[0] in _CONJUNCTIONS and before[-1].lower() + after[0] not in self._words:
            return f"{line} "  # As in "pre- and post-war".
        return line if self._is_compound(before[-1], after[0]) else line[:-1]

    def _is_compound(self, before: str, after: str) -> bool:
        first, second = before.rpartition("-")[2].lower(), after.partition("-")[0].lower()
        if (first, second) in self._compounds:
            return True
        if first + second in self._words:
            return False
        if not (first + second).isalpha() or before[-1].isupper() != after[0].isupper():
            return True
        if (
            len(first) == 1
            or ("-" in before and first in self._words)
            or (_FIRST.fullmatch(first) and len(second) > 3)
            or _SECOND.fullmatch(second)
            or (not self._splits_words and len(second) > 3 and self._is_word(second))
        ):
            return True
        if self._is_word(first + second):
            return False
        halves = [half for half in (first, second) if len(half) > 3]
        n_used = sum(half in self._words for half in halves)
        n_known = sum(map(self._is_word, halves)) if before.islower() else 0
        return n_known == 2 or n_used >= (2 if self._splits_words else 1)
