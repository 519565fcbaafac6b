"""Makes running text: with clean characters, joined lines, and blank lines between paragraphs."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise, starmap

from ...doc import layout
from ...doc.hyphens import Hyphens
from ...util.words import one_line

BREAK = "\n\n"
_INVISIBLE = re.compile(
    "\x1b\\[[\\d;]*m|"  # a terminal's colours
    "[\0-\b\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u2060\ud800-\udfff\ufeff\ufffe]"
)
# Ligatures, and the radicals that PDF files give for the Chinese characters that look the same.
_PLAIN = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6))
} | {0x2010: "-", 0x2011: "-"}
_BROKEN_WORD = re.compile(r"-[ \t]*[\r\n]")
_QUOTING = re.compile(r"\n(?:[ \t]*>(?!\d))+")
_NO_WORDS = Hyphens([])
_NOTE_MARK = re.compile(r"[\d*†‡][\d*†‡,–-]*(?=\s*$)")
_BEFORE_NOTE = re.compile(r"([^\W\d]{3}|[.,;:!?\"'”’»])$")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def superscript(before: str, text: str) -> str:
    """Return superscript as plain text, leaving out the mark of a footnote.

    A number after a word or a stop marks a footnote. The one in km² or 10⁶ does not.

    before: the text that precedes it.
    """
    if mark := _BEFORE_NOTE.search(before[-3:]) and _NOTE_MARK.match(text):
        return text[mark.end() :]
    return text.translate(_SUPERSCRIPTS)


def tidy(text: str) -> str:
    """Return the text on one line, without invisible characters and ligatures."""
    text = _INVISIBLE.sub("", text).translate(_PLAIN)
    return unicodedata.normalize("NFC", one_line(text))


def running_text(paragraphs: Iterable[str]) -> str:
    """Return the paragraphs as one text, without those that are only a rule or an ornament."""
    return BREAK.join(text for text in map(tidy, paragraphs) if any(map(str.isalnum, text)))


def paragraphs_of(text: str) -> list[str]:
    """Return the blocks of lines that were broken by hand or wrapped, each on one line."""
    hyphens = Hyphens(text.splitlines()) if _BROKEN_WORD.search(text) else _NO_WORDS
    found = (_QUOTING.sub("\n", text[start:end]) for start, end in layout.blocks(text))
    return [unwrap(block, hyphens) for block in found]


def unwrap(paragraph: str, hyphens: Hyphens = _NO_WORDS) -> str:
    """Join a paragraph's lines into one.

    hyphens: knows how the document spells its words, and so which hyphens to keep.
    """
    lines = [line for line in map(str.strip, paragraph.splitlines()) if line]
    return tidy("".join([*starmap(hyphens.leading_into, pairwise(lines)), *lines[-1:]]))


def without_marker(line: str) -> str:
    """Return the first line of a block without its bullet or number."""
    return line[next((start for start, _ in layout.blocks(line)), 0) :]
