"""Extracts the lines of a PDF page, with their positions and font sizes."""

import math
import re
import sys
from collections.abc import Iterable, Iterator
from ctypes import c_double
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median_high, mode
from typing import Any, NamedTuple

from ...doc.punctuation import BULLET, NUMBERING, is_unspaced
from ...util import extras
from .prose import tidy

_LINE_END_HYPHEN = "\x02"  # PDFium puts this in place of both the hyphen and the line break.
_WORD = re.compile(r"[^\s\x02]+\x02?")
# In superscript, this marks a footnote, and would spoil the name or the full stop beside it.
_NOTE_MARK = re.compile(
    r"((?<=[^\W\d]{3})|(?<=[.,;:!?”’)]))\d{1,3}([,–]\d{1,3})*(?=\W*$)|^\d{1,3}(?=[^\W\d]{2})"
)
_SECTION_NUMBER = re.compile(r"\d{1,2}(\.\d+)*\.?")


@dataclass(slots=True, eq=False)
class PdfLine:
    """A line, or a cell of a table. Lengths are in points, with the text turned upright.

    depth: how far its baseline lies below the top of the page.
    size: its font size.
    first_word_width: shows whether the line before ended because this word did not fit.
    """

    text: str
    page: int
    page_height: float
    left: float
    right: float
    depth: float
    size: float
    first_word_width: float


class _Word(NamedTuple):
    text: str
    left: float
    right: float
    depth: float
    size: float
    page_height: float


def page_lines(page: Any, number: int) -> list[PdfLine]:
    """Return a page's lines in the order of drawing, which is nearly always that of reading."""
    lines: list[PdfLine] = []
    for row in _rows(_words(page)):
        # Wide gaps in a row as long as the line above only come of justifying it.
        above = lines[-1] if lines else None
        is_flush = above and abs(above.left - row[0].left) + abs(above.right - row[-1].right) < 1
        for words in [row] if is_flush else _cells(row):
            first, text = words[0], tidy(" ".join(word.text for word in words))
            if not text:
                continue
            if words[-1].text.endswith("\xad"):
                text += "\xad"
            size = median_high(word.size for word in words)
            depth = median_high(word.depth for word in words)
            left, right = min(word.left for word in words), max(word.right for word in words)
            first_word_width = size if is_unspaced(text[0]) else first.right - first.left
            lines.append(
                PdfLine(text, number, first.page_height, left, right, depth, size, first_word_width)
            )
    return lines


def usual_size(lines: Iterable[PdfLine]) -> float:
    """Return the font size of most of the text."""
    return median_high([line.size for line in lines for _ in line.text[::10]] or [0])


def _words(page: Any) -> Iterator[_Word]:
    raw = extras.require("pypdfium2").raw
    characters = _upright_characters(raw, page)
    codes = (raw.FPDFText_GetUnicode(characters.raw, i) for i in range(characters.count_chars()))
    text = "".join(chr(min(code, sys.maxunicode)) for code in codes)
    box_of = partial(_character_box, raw, characters.raw, page.get_bbox())
    for word in _WORD.finditer(text):
        letters, first, last = word[0], box_of(word.start()), box_of(word.end() - 1)
        base, mark = max(first, last, key=lambda end: end.size), _NOTE_MARK.search(letters)
        if mark and box_of(word.start() + mark.start()).depth < base.depth - base.size / 5:
            letters = letters[: mark.start()] + letters[mark.end() :]
        # PDFium gives a character beyond U+FFFF as two halves.
        letters = letters.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        yield base._replace(
            text=letters.replace(_LINE_END_HYPHEN, "-"),
            left=min(first.left, last.left),
            right=max(first.right, last.right),
        )


def _upright_characters(raw: Any, page: Any) -> Any:
    """Return the page's characters, after turning it upright: PDFium shuffles sideways lines."""
    characters, matrix, turns = page.get_textpage(), raw.FS_MATRIX(), []
    for index in range(0, characters.count_chars(), 25):
        raw.FPDFText_GetMatrix(characters.raw, index, matrix)
        turns.append(_quarter_turns(matrix))
    rotation = 90 * mode(turns or [0])
    if rotation == page.get_rotation():
        return characters
    page.set_rotation(rotation)
    return page.get_textpage()


def _quarter_turns(matrix: Any) -> int:
    return round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4


def _character_box(raw: Any, characters: Any, page_box: tuple[float, ...], index: int) -> _Word:
    """Return the position and size of one character, as a word with no text."""
    matrix, box, x, y = raw.FS_MATRIX(), raw.FS_RECTF(), c_double(), c_double()
    raw.FPDFText_GetMatrix(characters, index, matrix)
    raw.FPDFText_GetLooseCharBox(characters, index, box)
    raw.FPDFText_GetCharOrigin(characters, index, x, y)
    size = abs(raw.FPDFText_GetFontSize(characters, index)) * math.hypot(matrix.c, matrix.d)
    # Points are complex numbers, and this factor turns the page until the character is upright.
    turn = 1j ** -_quarter_turns(matrix)
    corners = (complex(box.left, box.bottom), complex(box.right, box.top))
    left, right = sorted((corner * turn).real for corner in corners)
    bottom, top = sorted((complex(*corner) * turn).imag for corner in (page_box[:2], page_box[2:]))
    depth = top - (complex(x.value, y.value) * turn).imag
    return _Word("", left, right, depth, size or 1, top - bottom)


def _rows(words: Iterable[_Word]) -> list[list[_Word]]:
    """Group words by their baseline. PDFium's own lines also break at superscripts."""
    rows: list[list[_Word]] = []
    for word in words:
        last = rows[-1][-1] if rows else None
        if last and abs(word.depth - last.depth) < 0.7 * max(word.size, last.size):
            rows[-1].append(word)
        else:
            rows.append([word])
    return rows


def _cells(row: list[_Word]) -> Iterator[list[_Word]]:
    """Split a row at the gaps that are too wide for spaces, even in justified text."""
    gaps = [max(b.left - a.right, a.left - b.right) / b.size for a, b in pairwise(row)]
    widest = min(max(1.0, 2.5 * min(gaps, default=0)), 3.0)
    is_item = any(marker.fullmatch(row[0].text) for marker in (BULLET, NUMBERING, _SECTION_NUMBER))
    cuts = [i for i, gap in enumerate(gaps, 1) if gap > (3.0 if is_item and i == 1 else widest)]
    return (row[start:end] for start, end in pairwise([0, *cuts, len(row)]))
