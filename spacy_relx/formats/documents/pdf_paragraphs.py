"""Groups a PDF's lines into paragraphs, by font size, spacing and where lines stop."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from statistics import median_low

from ...doc.punctuation import BULLET, NUMBERING, ends_sentence, runs_on
from .pdf_lines import PdfLine, usual_size

_NARROWEST_COLUMN, _USUAL_COLUMN = 10, 20  # in multiples of the font size
_MAX_NOTES = 20


def paragraphs(lines: list[PdfLine]) -> list[list[PdfLine]]:
    columns = _columns(lines)
    room = {line: free for column in columns for line, free in _room(column)}
    spacing, body_size = _usual_spacing(columns), usual_size(lines)
    found: list[list[PdfLine]] = []
    for column in columns:
        if column[0].size < 1.07 * body_size:
            _put_notes_first(found, column[0])
        for line in column:
            if found and _continues(found[-1][-1], line, room[found[-1][-1]], spacing):
                found[-1].append(line)
            else:
                found.append([line])
    return found


def _continues(last: PdfLine, line: PdfLine, room: float, spacing: float) -> bool:
    """Return whether a line continues the paragraph that ends with `last`.

    room: the width that `last` leaves free.
    spacing: the usual distance between lines, in multiples of the font size.
    """
    if not _is_same_size(last, line) or _starts_item(last.text, line.text):
        return False
    drop = (line.depth - last.depth) / line.size
    is_wide = _is_wide(last)
    if not _is_below(last, line):
        is_new_column = line.page > last.page or drop < -1
        if not (is_new_column and is_wide):
            return False
    elif drop > spacing * (1.15 if ends_sentence(last.text) else 1.4):
        return is_wide and runs_on(last.text, line.text) and not last.text.endswith(":")
    if runs_on(last.text, line.text) or last.text.endswith(("-", "\xad")):
        return True
    return is_wide and room < line.first_word_width + 1.5 * line.size


def _starts_item(before: str, after: str) -> bool:
    """Return whether a line begins an item of a list. A number may also just end a sentence."""
    is_numbered = NUMBERING.match(after) and (before[-1:] in ".:;" or NUMBERING.match(before))
    return bool(is_numbered or BULLET.match(after))


def _columns(lines: list[PdfLine]) -> list[list[PdfLine]]:
    """Split the lines into runs that stand one below the other."""
    columns: list[list[PdfLine]] = []
    for line in lines:
        if not columns or not _is_below(columns[-1][-1], line):
            columns.append([])
        columns[-1].append(line)
    return columns


def _room(column: list[PdfLine]) -> Iterator[tuple[PdfLine, float]]:
    """Yield each line with the width that it leaves free.

    Margins change within a page, so they are taken from the nearest lines that clearly wrap.
    """
    wraps = [i for i, (a, b) in enumerate(pairwise(column)) if runs_on(a.text, b.text)]
    widest = max(max(line.right, line.left + _USUAL_COLUMN * line.size) for line in column)
    for index, line in enumerate(column):
        after = bisect_left(wraps, index)
        margin = min(
            (column[i].right for i in wraps[max(after - 1, 0) : after + 1]), default=widest
        )
        yield line, margin - line.right


def _usual_spacing(columns: list[list[PdfLine]]) -> float:
    """Return the distance between the lines of one sentence, in multiples of the font size."""
    drops = [
        (b.depth - a.depth) / b.size
        for column in columns
        for a, b in pairwise(column)
        if _is_same_size(a, b) and len(a.text) > 20 and not ends_sentence(a.text)
    ]
    return min(median_low(drops or [1.3]), 2.5)


def _put_notes_first(found: list[list[PdfLine]], line: PdfLine) -> None:
    """Move footnotes out of the way of a sentence that may go on in a new column's first line."""
    for index in range(len(found) - 1, max(len(found) - _MAX_NOTES, 0) - 1, -1):
        first, last = found[index][0], found[index][-1]
        if last.size > 0.95 * line.size:
            is_open = _is_same_size(last, line) and _is_wide(last) and not ends_sentence(last.text)
            is_at_break = line.page > last.page or line.depth < last.depth
            # Pages must stay in order, for the notes to be cited by theirs.
            if is_open and is_at_break and first.page == found[-1][-1].page:
                found.append(found.pop(index))
            return


def _is_below(above: PdfLine, line: PdfLine) -> bool:
    overlaps = line.left < above.right + 4 * line.size and line.right > above.left - 4 * line.size
    return line.page == above.page and line.depth > above.depth + line.size / 2 and overlaps


def _is_wide(line: PdfLine) -> bool:
    return line.right - line.left > _NARROWEST_COLUMN * line.size


def _is_same_size(a: PdfLine, b: PdfLine) -> bool:
    return abs(a.size - b.size) < 0.07 * max(a.size, b.size)
