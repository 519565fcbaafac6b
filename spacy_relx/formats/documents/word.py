"""Reads Word files, by walking their XML, since python-docx's paragraphs leave much of it out."""

import re
from collections.abc import Iterator
from datetime import date
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from ...util import extras
from ..ooxml import as_transitional
from .content import Content, Unreadable
from .prose import paragraphs_of, running_text, superscript

MAX_GROWTH_MB = 100
_OLE = b"\xd0\xcf\x11\xe0"  # the container of encrypted files, and of Word 97's
_TEMPLATE_DATE = date(2013, 12, 23)  # on every file that python-docx makes
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_PICTURES = re.compile("[\\uf000-\\uf0ff]")  # the codes of fonts such as Wingdings
# Tracked deletions, the copy of a text box for old programs, readings over kanji, and styles.
_HIDDEN = {"del", "moveFrom", "Fallback", "rt", "pPr"}
# Hidden and struck text, the prompt in an empty content control, and a table of contents.
_IS_HIDDEN = (
    "(w:rPr/w:vanish | w:rPr/w:strike | w:rPr/w:dstrike | w:sdtPr/w:showingPlcHdr)"
    "[not(@w:val='0' or @w:val='false' or @w:val='off')]"
    " | w:pPr/w:pStyle[starts-with(@w:val, 'TOC')]"
)
# What the Symbol font draws, from each of these codes on, in the place of Latin letters.
_SYMBOL_GLYPHS = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_"
    "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF1: "⟩∫",
}
# Word stores a code either as it is, or moved into Unicode's private use area.
_SYMBOLS = {
    area + code: glyph
    for first, glyphs in _SYMBOL_GLYPHS.items()
    for code, glyph in enumerate(glyphs, first)
    for area in (0, 0xF000)
}


def read_word(data: bytes) -> Content:
    docx = extras.require("docx")
    from lxml.etree import XPath

    if data.startswith(_OLE):
        raise Unreadable("Word files that are locked, or in the old .doc format")
    with ZipFile(BytesIO(data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > len(data) + MAX_GROWTH_MB * 2**20:
            raise Unreadable(f"Word files that grow by over {MAX_GROWTH_MB} MB when unpacked")
    document = docx.Document(as_transitional(BytesIO(data)))
    notes = [
        docx.oxml.parse_xml(link.target_part.blob)
        for link in document.part.rels.values()
        if link.reltype.endswith(("/footnotes", "/endnotes"))
    ]
    roots = [document.element, *notes]
    if any(root.getroottree().docinfo.doctype for root in roots):
        raise Unreadable("Word files that declare XML entities")
    is_hidden = XPath(_IS_HIDDEN, namespaces=docx.oxml.ns.nsmap)
    paragraphs = [text for root in roots for text in _paragraphs(root, [], is_hidden)]
    text = running_text(_PICTURES.sub(" ", paragraph) for paragraph in paragraphs)
    created = document.core_properties.created
    day = created.date().isoformat() if created and created.date() != _TEMPLATE_DATE else None
    chunks = document.element.findall(".//{*}altChunk")
    left_out = [("files embedded in Word files", "")] * len(chunks)
    n_pictures = sum(len(_PICTURES.findall(each)) for each in paragraphs)
    left_out += [("symbols of picture fonts in Word files", "")] * n_pictures
    return Content(text, document.core_properties.title, day, left_out=left_out)


def _paragraphs(element: Any, pieces: list[str], is_hidden: Any) -> Iterator[str]:
    """Yield the paragraphs in an element. Text outside them is added to the caller's `pieces`."""
    for child in element.iterchildren("{*}*"):
        tag = child.tag.rpartition("}")[2]
        if tag == "t":
            position = element.find("{*}rPr/{*}vertAlign")
            is_superscript = position is not None and "superscript" in position.values()
            text = _as_drawn(
                child.text or "", _attribute(element.find("{*}rPr/{*}rFonts"), "ascii")
            )
            pieces.append(superscript("".join(pieces[-3:]), text) if is_superscript else text)
        elif tag in ("sym", "symEx"):
            character = chr(int(_attribute(child, "char") or "20", 16))
            pieces.append(_as_drawn(character, _attribute(child, "font")))
        elif tag in _CHARACTERS:
            pieces.append(_CHARACTERS[tag])
        elif tag in _HIDDEN or not len(child) or is_hidden(child):
            continue
        elif tag == "p":
            own: list[str] = []
            boxes = list(_paragraphs(child, own, is_hidden))
            yield from paragraphs_of(re.sub(" +", " ", "".join(own)))
            yield from boxes
        else:
            yield from _paragraphs(child, pieces, is_hidden)


def _as_drawn(text: str, font: str) -> str:
    """Return the characters that a reader sees where the text is set in this font."""
    return text.translate(_SYMBOLS) if font.lower() in ("symbol", "symbolmt") else text


def _attribute(element: Any, name: str) -> str:
    """Return an attribute in any namespace, or "" if it or the element is missing."""
    items = () if element is None else element.items()
    return next((value for key, value in items if key.rpartition("}")[2] == name), "")
