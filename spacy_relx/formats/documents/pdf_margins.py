"""Removes a PDF's page headers, footers and numbers.

Neither repetition nor a place at the page's edge is enough to tell them: body text has both.
"""

import re
from collections import Counter
from collections.abc import Iterator

from ...doc.punctuation import ends_sentence
from .pdf_lines import PdfLine, usual_size

_PAGE_NUMBER = re.compile(r"(page |p\. ?)?[-–— ]*(\d{1,3}|[ivx]{1,5})[-–— ]*((/|of) ?\d+)?", re.I)
_NUMBER = re.compile(r"\b\d{1,5}\b")
# As shares of a page's height: where headers and footers may be, and where little else is.
_MARGIN, _RIM = 0.22, 0.065
_MAX_ROWS = 3

_Row = list[PdfLine]


def without_margins(pages: list[list[PdfLine]]) -> list[PdfLine]:
    """Return the lines of all pages, without headers, footers and page numbers."""
    body_size = usual_size(line for page in pages for line in page)
    found = [
        (row, _signatures(row, is_set_off), is_set_off)
        for page in pages
        for row, is_set_off in _edge_rows(page)
        if not _is_body(row, body_size)
    ]
    seen = Counter(signature for _, signatures, _ in found for signature in signatures)
    dropped: set[PdfLine] = set()
    for row, signatures, is_set_off in found:
        min_repeats = (2 if len(pages) < 7 else 3) if is_set_off else max(3, len(pages) // 3)
        # A very short file has no pages to compare.
        is_obvious = len(pages) < 3 and is_set_off and _is_obvious_margin(row, body_size)
        if is_obvious or any(seen[signature] >= min_repeats for signature in signatures):
            dropped.update(row)
    return [line for page in pages for line in page if line not in dropped]


def _edge_rows(page: list[PdfLine]) -> Iterator[tuple[_Row, bool]]:
    """Yield the rows in the top and bottom margins, and whether white space sets each off."""
    rows: list[_Row] = []
    for line in sorted(page, key=lambda line: line.depth):
        if not rows or line.depth - rows[-1][0].depth > line.size / 2:
            rows.append([])
        rows[-1].append(line)
    is_upper = [row[0].depth < row[0].page_height / 2 for row in rows]
    for inward, count in ((rows, sum(is_upper)), (rows[::-1], len(rows) - sum(is_upper))):
        edge = [row for row in inward[: min(count, _MAX_ROWS)] if _from_edge(row[0]) < _MARGIN]
        gaps = [
            abs(inner[0].depth - row[0].depth) > 1.7 * row[0].size
            for row, inner in zip(edge, inward[1:], strict=False)
        ]
        yield from ((row, any(gaps[index:])) for index, row in enumerate(edge))


def _is_body(row: _Row, body_size: float) -> bool:
    """Return whether a row is a heading, or prose in the font size of the body."""
    line = max(row, key=lambda line: len(line.text))
    is_prose = sum(map(str.islower, line.text.split())) >= 7 or (
        ends_sentence(line.text) and not line.text.isupper()
    )
    return _from_edge(line) > _RIM and line.size > body_size * (0.95 if is_prose else 1.25)


def _signatures(row: _Row, is_set_off: bool) -> set[tuple[object, ...]]:
    """Return keys that a header shares across pages: its position, with its words or numbering."""
    place, page = round(_from_edge(row[0]) * 100), row[0].page
    text = " ".join(line.text for line in row)
    # Beside a page number that stands apart, the title of the current section may change.
    apart = [line.text for line in (row[0], row[-1]) if line.text.isdecimal()]
    signatures: set[tuple[object, ...]] = {(place, int(number[:9]) - page) for number in apart}
    if is_set_off:
        words = _NUMBER.sub("", text)
        signatures |= {(place, int(number) - page, words) for number in _NUMBER.findall(text)}
        signatures.add((place, "" if _PAGE_NUMBER.fullmatch(text) else text))
    return signatures


def _is_obvious_margin(row: _Row, body_size: float) -> bool:
    """Return whether a row is a page number, or small print that has one or is at the very edge."""
    text = " ".join(line.text for line in row)
    is_small = all(line.size < 0.95 * body_size for line in row) and not ends_sentence(text)
    is_numbered = re.search(rf"\bpage {row[0].page + 1}\b", text, re.IGNORECASE)
    return bool(
        _PAGE_NUMBER.fullmatch(text) or (is_small and (is_numbered or _from_edge(row[0]) < _RIM))
    )


def _from_edge(line: PdfLine) -> float:
    return min(line.depth, line.page_height - line.depth) / line.page_height
