"""Running text: clean characters, lines joined, and a blank line between paragraphs."""

import re
import unicodedata
from collections.abc import Iterable

from ...words import one_line

BREAK = "\n\n"
#: The bullet or number with which an item of a list begins.
BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢►✓\uf000-\uf0ff]|[-*+](?=\s|$)")
NUMBERING = re.compile(r"(\(?(\d{1,2}|[a-z]|[ivx]{2,4})\)|(\d{1,2}|[a-z])\.|\[\d+\])(?=\s|$)")

# Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese. Korean has spaces.
_UNSPACED = re.compile(
    "[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff00-\uff9f\U00020000-\U0003ffff]"
)
_WRAP_WIDTHS = (58, 100)  # the columns between which programs wrap plain text
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”’»)\]」』]*(\[\d+\])*$")
_INVISIBLE = re.compile(
    "[\0-\b\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u2060\ud800-\udfff\ufeff\ufffe]"
)
# Ligatures, and the radicals that PDF files give for the Chinese characters that look the same.
_PLAIN = {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6))
} | {0x2010: "-", 0x2011: "-"}
_NOTE_MARK = re.compile(r"[\d*†‡][\d*†‡,–-]*(?=\s*$)")
_BEFORE_NOTE = re.compile(r"([^\W\d]{3}|[.,;:!?\"'”’»])$")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def raised(before: str, text: str) -> str:
    """Superscript as plain text. A number after a word marks a note; in km² or 10⁶ it does not."""
    if mark := _BEFORE_NOTE.search(before[-3:]) and _NOTE_MARK.match(text):
        return text[mark.end() :]
    return text.translate(_SUPERSCRIPTS)


def tidy(text: str) -> str:
    """Text on one line, in the characters that one would type."""
    text = _INVISIBLE.sub("", text).translate(_PLAIN)
    return unicodedata.normalize("NFC", one_line(text))


def running_text(paragraphs: Iterable[str]) -> str:
    """Paragraphs as one text, without those that are only a rule or an ornament."""
    return BREAK.join(text for text in map(unwrap, paragraphs) if any(map(str.isalnum, text)))


def unwrap(paragraph: str) -> str:
    """A paragraph's lines as one."""
    lines = [line for line in map(tidy, paragraph.splitlines()) if line]
    return "".join(a + space(a, b) for a, b in zip(lines, [*lines[1:], ""], strict=False))


def space(before: str, after: str) -> str:
    """What takes the place of the break between two lines."""
    return "" if not after or (is_unspaced(before[-1:]) and is_unspaced(after[0])) else " "


def is_unspaced(character: str) -> bool:
    return bool(_UNSPACED.match(character))


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-30:]))


def runs_on(before: str, after: str) -> bool:
    """Whether the wording alone shows that a sentence goes on in the next line."""
    return after[:1].islower() and not ends_sentence(before) and not NUMBERING.match(after)


def starts_item(before: str, after: str) -> bool:
    """Whether a line begins an item of a list. A number may also just end a sentence."""
    is_numbered = NUMBERING.match(after) and (before[-1:] in ".:;" or NUMBERING.match(before))
    return bool(is_numbered or BULLET.match(after))


def split_at_breaks(text: str) -> list[str]:
    """The paragraphs in lines that someone broke by hand, or that a mail program wrapped."""
    paragraphs: list[list[str]] = []
    last = ""
    for line in map(tidy, text.splitlines()):
        if not (last and line and _is_wrapped(last, line)):
            paragraphs.append([])
        paragraphs[-1].append(last := line)
    return ["\n".join(lines) for lines in paragraphs]


def _is_wrapped(line: str, following: str) -> bool:
    if starts_item(line, following) or not any(map(str.isalnum, line)):
        return False
    width = len(line) + len(_UNSPACED.findall(line))
    lead = 2 if is_unspaced(following[0]) else len(following.split()[0])
    is_full = width <= _WRAP_WIDTHS[1] and width + lead >= _WRAP_WIDTHS[0]
    return is_full or line.endswith(",") or runs_on(line, following)
