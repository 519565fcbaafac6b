"""Reads PDF files."""

import re
from contextlib import closing
from typing import Any

from ...doc.hyphens import Hyphens
from ...util import extras
from .content import Content, Unreadable
from .pdf_lines import PdfLine, page_lines
from .pdf_margins import without_margins
from .pdf_paragraphs import paragraphs
from .prose import BREAK, without_marker

_DATE = re.compile(r"(?:D:)?((?:199|20\d)\d)(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")
_STAMP_LENGTH = 100  # A scan may carry this much text, such as the scanner's name.


def read_pdf(data: bytes) -> Content:
    pdfium = extras.require("pypdfium2")
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Unreadable("locked PDF files, which need a password") from None
        raise
    pages, scans, left_out = [], [], []
    with closing(document):
        title, created = map(document.get_metadata_value, ("Title", "CreationDate"))
        for number in range(len(document)):
            try:
                with closing(document[number]) as page:
                    pages.append(page_lines(page, number))
                    if _is_scan(page, pages[-1]):
                        scans.append(number)
            except pdfium.PdfiumError:
                pages[number:] = [[]]
                left_out.append(("damaged PDF pages", f", page {number + 1}"))
    if scans and not any(pages[number] for number in set(range(len(pages))) - set(scans)):
        raise Unreadable("scanned PDF files, which need OCR")
    left_out += [("scanned PDF pages, which need OCR", f", page {n + 1}") for n in scans]
    text, starts = _assemble(paragraphs(without_margins(pages)), len(pages))
    date = _DATE.match(created)
    return Content(text, title, "-".join(date.groups()) if date else None, None, starts, left_out)


def _is_scan(page: Any, lines: list[PdfLine]) -> bool:
    """Return whether a page shows something, but has almost no text."""
    if sum(len(line.text) for line in lines) > _STAMP_LENGTH:
        return False
    if not lines and page.get_textpage().get_text_range().strip():
        return True  # Its fonts do not say which letters they draw.
    images = page.get_objects([extras.require("pypdfium2").raw.FPDF_PAGEOBJ_IMAGE])
    min_area = page.get_width() * page.get_height() / 2 if lines else 0
    bounds = (image.get_bounds() for image in images)
    return any((right - left) * (top - bottom) > min_area for left, bottom, right, top in bounds)


def _assemble(paragraphs: list[list[PdfLine]], page_count: int) -> tuple[str, list[int]]:
    """Return the text, and the offset at which each page begins in it."""
    hyphens = Hyphens([line.text for paragraph in paragraphs for line in paragraph])
    pieces: list[str] = []
    starts: list[int] = []
    length = 0
    for paragraph in paragraphs:
        for line, following in zip(paragraph, [*paragraph[1:], None], strict=True):
            starts += [length] * (line.page + 1 - len(starts))
            words = without_marker(line.text) if line is paragraph[0] else line.text
            if following:
                pieces.append(hyphens.leading_into(words, following.text))
            else:
                pieces.append(words.removesuffix("\xad") + BREAK)
            length += len(pieces[-1])
    text = "".join(pieces).removesuffix(BREAK)
    return text, starts + [len(text)] * (page_count - len(starts))
