"""Finding quotations: in straight, curly, double or single marks, or after a colon."""

import re
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np
from spacy.attrs import IS_ALPHA, ORTH
from spacy.tokens import Doc, Token

_MARK = re.compile(
    r"""(?P<paragraph>\n\s*\n)
    | (?P<double>``|''|["“”„«»])
    | (?<![^\s(\[:"“—])(?P<opening>['‘`])(?=[^\W\d])
    | (?<=\S)(?P<closing>['’])(?!\w)
    | (?P<colon>:)(?=\s+[A-Z]|\s*\n)""",
    re.VERBOSE,
)
_MAY_HOLD_MARK = re.compile(r"""^(?!['’]s$).*["“”„«»'‘’`:\n]""")
_SAYING = ("said", "says", "wrote", "writes", "added", "adds", "asked", "replied", "told")
# The most tokens of the name before a colon in a transcript.
_MAX_LABEL = 4


class Quotations:
    """Finds the outermost quotations of a Doc.

    One that is never closed ends with its paragraph, as each paragraph of a long quotation does.
    """

    def __init__(self, doc: Doc) -> None:
        self._edges: list[int] = []
        self._opener: str | None = None
        self._paragraph = 0
        # An apostrophe, as in "the workers' union", closes a quotation only if nothing else does.
        self._possible_end: int | None = None
        for token, mark in _marks(doc):
            self._read(token, mark)
        self._close(len(doc), is_marked=False)

    def around(self, index: int) -> range | None:
        """Return the tokens of the quotation that holds a token, if one does."""
        place = bisect_right(self._edges, index)
        return range(self._edges[place - 1], self._edges[place]) if place % 2 else None

    def _read(self, token: Token, mark: re.Match[str]) -> None:
        kind, index = mark.lastgroup, token.i
        if kind == "paragraph":
            if not (self._opener == "colon" and self._edges[-1] == index - 1):
                self._close(index, is_marked=False)
            self._paragraph = index
        elif kind == "colon":
            if self._opener in (None, kind) and _introduces_speech(token):
                self._close(index - 1)
                self._open(kind, index)
        elif self._opener is None or (self._opener == "colon" and self._edges[-1] >= index - 2):
            if self._opener and kind != "closing":  # Marks say better than a colon where it ends.
                self._opener = None
                self._edges.pop()
            if kind == "opening" or (kind == "double" and self._opens(mark)):
                self._open(kind, index)
            elif kind == "double":  # It ends a quotation that began in an earlier paragraph.
                self._open(kind, self._paragraph)
                self._close(index + 1)
        elif kind == self._opener == "double" and not self._opens(mark):
            self._close(index + 1)
        elif kind == "closing" and self._opener == "opening":
            if mark.string[mark.start() - 1].isalpha():
                self._possible_end = self._possible_end or index + 1
            else:
                self._close(index + 1)
        elif kind == self._opener == "opening" and self._possible_end:
            self._close(index, is_marked=False)
            self._open(kind, index)

    def _open(self, kind: str | None, start: int) -> None:
        self._opener = kind
        self._edges.append(max([start, *self._edges[-1:]]))

    def _close(self, end: int, is_marked: bool = True) -> None:
        if self._opener is not None:
            self._edges.append(end if is_marked else self._possible_end or end)
        self._opener = self._possible_end = None

    def _opens(self, mark: re.Match[str]) -> bool:
        """Return whether a double quotation mark opens a quotation.

        Marks that have a space on both sides, or on neither, open and close in turn.
        """
        if mark[0] in ("``", "„", "«", "''", "”", "»"):
            return mark[0] in ("``", "„", "«")
        before = mark.string[mark.start() - 1].strip()
        after = mark.string[mark.end() : mark.end() + 1].strip()
        return self._opener is None if bool(before) == bool(after) else bool(after)


def _marks(doc: Doc) -> Iterator[tuple[Token, re.Match[str]]]:
    """Yield each mark with its token. Only the few tokens that may hold one are read as text."""
    is_word, orth = doc.to_array([IS_ALPHA, ORTH]).T
    others, strings = np.flatnonzero(is_word == 0), doc.vocab.strings
    keys = orth[others].tolist()
    marked = {key for key in set(keys) if _MAY_HOLD_MARK.match(strings[key])}
    for index in (index for index, key in zip(others.tolist(), keys, strict=True) if key in marked):
        token = doc[index]
        before = doc[index - 1].text_with_ws[-1] if index else " "
        after = token.whitespace_ + (doc[index + 1].text[0] if index + 1 < len(doc) else "")
        for mark in _MARK.finditer(before + token.text + after, 1):
            if mark.start() <= len(token):
                yield token, mark


def _introduces_speech(colon: Token) -> bool:
    """Return whether a colon introduces speech, as in "Voss said: She left" or "Voss: No"."""
    for distance in range(1, _MAX_LABEL + 2):
        if distance > colon.i:
            return distance > 1
        word = colon.nbor(-distance)
        if word.lower_ in _SAYING:
            return True
        if not word.text[0].isupper():
            return distance > 1 and ("\n" in word.text or word.text in ".!?")
    return False
