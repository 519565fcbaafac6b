"""The blocks of a plain text: paragraphs, headings, list items, cells and lines that stand alone.

The hard part is the single line break, which either ends a block or only wraps a line of prose.
Some breaks give themselves away by their wording, as when the next line starts in lower case.
These show the width at which the text was wrapped, and the width then settles the other breaks.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from .punctuation import BULLET, NUMBERING, UNSPACED, ends_sentence, is_unspaced, runs_on

#: Where the text does not show its own width, these are the columns at which programs wrap.
USUAL_WIDTHS = (55, 120)
#: Nothing is wrapped more narrowly than this.
MIN_WIDTH = 20
#: Text that is copied from a page has lines of unequal lengths, by up to this factor.
RAGGEDNESS = 1.3

_LINE = re.compile("([^\n\r\v\f\x85\u2028]*)(?:\r{0,2}\n|[\r\v\f\x85\u2028]|$)")
_INDENT = re.compile(r"(?:[\s\ufeff]|>(?!\d))*")  # mail quotes lines with ">"
_MARKER = re.compile(
    rf"(?:(?:{BULLET.pattern}|{NUMBERING.pattern}|(?:[–—]|#{{1,6}}|[A-Z]\)|\[[ xX]\])(?=\s)"
    r"|(?:[-*]|\d{1,2}[.)])(?=[A-Z]\w)|(?:o|\d{1,2}(?:\.\d{1,2})+\.?)(?=\s+[A-Z]))\s*)+"
)
# "A." and "I." are more often initials, so they number a list only if "B." or "II." follows.
_CAPITAL_MARKER = re.compile(r"(?:[A-Z]|[IVX]{2,4})\.\s+")
_FIRST_CAPITALS = re.compile(r"\n[ \t]*(A|B|I|II)\.\s")
# Wrapping can put any of these at the start of a line: "aged\n45. He", "said\n- it is true".
_DOUBTFUL_MARKER = re.compile(r"[-–—+(\[\w]")
_CELL_BORDER = re.compile(
    r"(?:^|(?<!\s)\s++)[|•](?:\s+|$)|\u2029|(?<!\s)(?= {0,2}\t| {3})\s++(?![a-z])"
)
# No block ends in half a word, an open bracket or one of these words.
_OPEN_END = re.compile(r"(?:\w[-\xad]|\([^()]*|(?<!\S)(?:an?|the|its|and|or|&|of))$")
# A greeting or a heading may end like this, but is then shorter than the line after it.
_LIKELY_OPEN_END = re.compile(r"(?:,|(?<!\S)(?:by|at|in|to|for|from|with|was))$")
_SENTENCE_OPENER = re.compile(r"(?:The|A|An|He|She|It|They|We|In|On|This) [a-z\d]")
_ALPHANUMERIC = re.compile(r"[^\W_]")


@dataclass(frozen=True, slots=True)
class _Line:
    """A line that has words.

    start: the offset of `text`, which is the line without its indent.
    marker: the bullet, number or heading sign that `text` begins with, if any.
    width: the columns that the whole line takes.
    """

    text: str
    start: int
    indent: int
    marker: str
    width: int

    @property
    def lead(self) -> int:
        """Return the columns that its first word would have needed on the line before."""
        return 2 if is_unspaced(self.text[0]) else 1 + len(self.text.split(None, 1)[0])


def blocks(text: str) -> list[tuple[int, int]]:
    """Return the start and end of each block, without its list marker or outer white space."""
    paragraphs = list(_paragraphs(text))
    widths = _wrap_widths(paragraphs)
    found: list[tuple[int, int]] = []
    for lines in (block for paragraph in paragraphs for block in _split(paragraph, widths)):
        first, last = lines[0], lines[-1]
        start, end = first.start + len(first.marker), last.start + len(last.text)
        found += _cells(text, start, end) if len(lines) == 1 else [(start, end)]
    return found


def _paragraphs(text: str) -> Iterator[list[_Line]]:
    """Yield each run of lines between blank lines. A line of dashes or stars counts as blank."""
    lines: list[_Line] = []
    capitals = set(_FIRST_CAPITALS.findall(f"\n{text}"))
    has_capitals = capitals >= {"A", "B"} or capitals >= {"I", "II"}
    for found in _LINE.finditer(text):
        whole = found[1].rstrip()
        if _ALPHANUMERIC.search(whole):
            indent = _INDENT.match(whole).end()  # type: ignore[union-attr]
            marker = has_capitals and _CAPITAL_MARKER.match(whole, indent)
            marker = marker or _MARKER.match(whole, indent)
            sign = marker[0] if marker and marker.end() < len(whole) else ""
            width = len(whole) + (0 if whole.isascii() else len(UNSPACED.findall(whole)))
            lines.append(_Line(whole[indent:], found.start() + indent, indent, sign, width))
        elif lines:
            yield lines
            lines = []
    if lines:
        yield lines


def _wrap_widths(paragraphs: Sequence[Sequence[_Line]]) -> tuple[float, float] | None:
    """Estimate the least and the greatest width of a full line, from the lines that run on."""
    wraps = [pair for lines in paragraphs for pair in pairwise(lines) if _goes_on(*pair)]
    if not wraps:
        return None
    usual = median(line.width for line, _ in wraps)
    regular = [pair for pair in wraps if usual / RAGGEDNESS <= pair[0].width <= usual * RAGGEDNESS]
    longest = max((line.width for line, _ in regular), default=usual)
    overflows = (line.width + following.lead for line, following in regular)
    return min([longest, *overflows]), max(longest, usual * RAGGEDNESS)


def _goes_on(line: _Line, following: _Line) -> bool:
    """Return whether the words show that the sentence continues in the following line."""
    if following.marker or line.marker.startswith("#"):
        return False
    # Neither "eBay" nor the items of a list that is written in lower case continue anything.
    is_plain_word = following.text[: following.lead].islower()
    could_be_item = line.text[len(line.marker)].islower() and line.width < USUAL_WIDTHS[0]
    ending = line.text[-40:]
    is_long = line.width + following.lead >= max(following.width / RAGGEDNESS, MIN_WIDTH)
    return bool(
        (is_plain_word and not could_be_item and runs_on(line.text, following.text))
        or _OPEN_END.search(ending)
        or (is_long and _LIKELY_OPEN_END.search(ending))
    )


def _split(lines: Sequence[_Line], widths: tuple[float, float] | None) -> Iterator[list[_Line]]:
    """Yield the lines of each block of one paragraph."""
    # Of so many lines of prose, one would have run on, if the text has lower case at all.
    n_open = sum(not ends_sentence(line.text) for line in lines[:-1]) if widths is None else 0
    is_list = n_open > 3 and lines[0].text != lines[0].text.upper()
    runs = [[lines[0]]]
    for line, following in pairwise(lines):
        if not _continues(runs[-1][0], line, following, widths):
            runs.append([])
        runs[-1].append(following)
    for run in runs:
        # Lines that merely have the same length are a list, unless they add up to a sentence.
        is_sentence = not is_list and (ends_sentence(run[-1].text) or run[-1].text.endswith(":"))
        is_item = bool(run[0].marker) and run[-1].indent > run[0].indent
        if is_sentence or is_item or any(_goes_on(*pair) for pair in pairwise(run)):
            yield run
        else:
            yield from ([line] for line in run)


def _continues(
    first: _Line, line: _Line, following: _Line, widths: tuple[float, float] | None
) -> bool:
    """Return whether the following line belongs to the block that runs from `first` to `line`."""
    if first.marker.startswith("#") or "|" in (line.text[-1], following.text[0]):
        return False
    if following.marker:
        in_list = bool(first.marker) or line.text[-1] in ".:;"
        is_doubtful = bool(_DOUBTFUL_MARKER.match(following.marker)) and not in_list
        if widths is None and following.text[len(following.marker)].islower():
            widths = USUAL_WIDTHS
        return is_doubtful and widths is not None and _is_full(line, following, widths)
    if _goes_on(line, following) or (first.marker and following.indent > first.indent):
        return True
    if widths is not None:
        return _is_full(line, following, widths)
    # With no width to go by, the two lines must look like wrapped prose by themselves.
    words = line.text[len(line.marker) :].split()
    is_heading = not any(word.islower() and len(word) > 3 for word in words)
    if is_heading and not is_unspaced(line.text[-1]) and not line.text.isupper():
        return False
    least = max(following.width, 0 if words[-1].islower() else USUAL_WIDTHS[0])
    is_new_sentence = _SENTENCE_OPENER.match(following.text) and not ends_sentence(line.text)
    return not is_new_sentence and _is_full(line, following, (least, USUAL_WIDTHS[1]))


def _is_full(line: _Line, following: _Line, widths: tuple[float, float]) -> bool:
    """Return whether the following line's first word would not have fitted on this one."""
    return line.width + following.lead >= widths[0] and line.width <= widths[1]


def _cells(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Split a line of a table at its tabs, bars and wide gaps."""
    line, edges = text[start:end], [0]
    may_have_cells = any(sign in line for sign in ("\t", "|", "•", "   ", "\u2029"))  # a quick test
    for border in _CELL_BORDER.finditer(line) if may_have_cells else ():
        edges += border.span()
    for first, last in zip(edges[::2], [*edges[1::2], len(line)], strict=True):
        if cell := line[first:last].strip():
            first = line.index(cell, first)
            yield start + first, start + first + len(cell)
