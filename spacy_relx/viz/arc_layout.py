"""Lays out the picture of a passage: its words, the boxes of its mentions, and the arcs.

The words are wrapped first. Then each line stacks its boxes in tiers and its arcs in lanes, and
takes the height that they need. Sizes are in pixels. Within a line, y is 0 at the baseline and
grows downward.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, count

import numpy as np
from spacy.tokens import Span

from ..formats.citations import GAP
from .text_metrics import cut_to_width, printable, text_width

WORD_SIZE, TAG_SIZE, LABEL_SIZE = 16, 10, 12
_SPACE, _PADDING = 4.5, 4
# The distance between the ends of two arcs on one box, and between two lanes of arcs.
_END_GAP, _LANE_HEIGHT = 12, 23
# How much further a box reaches up, and down, than the one that it encloses.
_TIER_RISE, _TIER_DROP = 6, 15
# The room beside the text, for the arcs that leave the line.
_GUTTER = 14
# A longer word, in pixels, is cut into parts. A longer name, in characters, is shortened in labels.
_LONGEST_WORD, _LONGEST_NAME = 200, 24
# What it costs to break a line within a word or a mention. Each arc that it would cut adds 1.
_COST_IN_WORD, _COST_IN_MENTION = 100, 1000


@dataclass(eq=False)
class DrawnMention:
    """Holds a mention to draw. Its `tag` is the text under its words, such as its type."""

    span: Span
    tag: str
    tooltip: str


@dataclass(eq=False)
class DrawnRelation:
    """Holds a relation to draw between two mentions."""

    head: DrawnMention
    tail: DrawnMention
    label: str
    modality: str
    symmetric: bool
    tooltip: str


@dataclass
class Word:
    """Holds the size and position of a token, or of a part of a very long one.

    space: the width of the white space after it.
    before, after: the room for the edges of the boxes around it.
    break_cost: the cost of breaking the line after it.
    """

    token: int
    text: str
    width: float
    space: float = 0
    before: float = 0
    after: float = 0
    break_cost: int = 0
    ends_paragraph: bool = False
    x: float = 0

    @property
    def advance(self) -> float:
        return self.before + self.width + self.after + self.space


@dataclass
class Box:
    """Holds the rectangle around the part of a mention that is on one line."""

    mention: DrawnMention
    line: int
    left: float
    right: float
    top: float
    bottom: float


@dataclass
class ArcEnd:
    """Holds the point where an arc meets a box or, with no y, leaves the line."""

    x: float
    y: float | None = None
    has_arrow: bool = False


@dataclass
class Arc:
    """Holds the part of a relation's arc that is on one line. `y` is the height of its lane."""

    relation: DrawnRelation
    label: str
    left: ArcEnd
    right: ArcEnd
    label_x: float = 0
    y: float = 0


@dataclass
class TextLine:
    """Holds one line of the picture: its words, and the boxes and arcs that it carries."""

    words: list[Word]
    boxes: list[Box] = field(default_factory=list)
    arcs: list[Arc] = field(default_factory=list)

    @property
    def top(self) -> float:
        return min([-18, *(box.top - 4 for box in self.boxes), *(arc.y - 22 for arc in self.arcs)])

    @property
    def bottom(self) -> float:
        return max([8, *(box.bottom + 4 for box in self.boxes)]) + 8 * self.words[-1].ends_paragraph

    @property
    def width(self) -> float:
        last = self.words[-1]
        edges = [last.x + last.width + last.after + _GUTTER, *(box.right for box in self.boxes)]
        for arc in self.arcs:
            edges += [arc.right.x, arc.label_x + text_width(arc.label, LABEL_SIZE) / 2]
        return max(edges)


class _Levels:
    """Gives each stretch of a line the lowest level on which it touches no earlier one."""

    def __init__(self) -> None:
        self._taken: list[tuple[float, float, int]] = []

    def take(self, left: float, right: float) -> int:
        blocked = {level for start, end, level in self._taken if start < right and left < end}
        level = next(level for level in count() if level not in blocked)
        self._taken.append((left, right, level))
        return level


def lay_out(
    passages: Sequence[Span],
    mentions: Sequence[DrawnMention],
    relations: Sequence[DrawnRelation],
    width: float,
) -> list[TextLine]:
    """Wrap passages to this width, and return the lines with everything on them in position.

    passages: of one Doc, in text order. A mark stands for the gap between each two.
    """
    mentions = sorted(mentions, key=lambda mention: (len(mention.span), mention.span.start))
    words = _words(passages[0], mentions)
    for passage in passages[1:]:
        words[-1].space, words[-1].break_cost, mark = _SPACE, 0, GAP.strip()
        words.append(Word(passage.start - 1, mark, text_width(mark, WORD_SIZE), _SPACE))
        words += _words(passage, mentions)
    tokens = [word.token for word in words]
    word_ranges = {
        mention: range(
            bisect_left(tokens, mention.span.start), bisect_left(tokens, mention.span.end)
        )
        for mention in mentions
    }
    _make_room(words, word_ranges, relations)
    lines = [TextLine(row) for row in _wrap(words, width - 2 * _GUTTER)]
    _add_arcs(lines, _add_boxes(lines, word_ranges), relations, width)
    for line in lines:
        _stack_arcs(line, width)
    return lines


def _words(passage: Span, mentions: Sequence[DrawnMention]) -> list[Word]:
    """Return the passage's tokens as measured words."""
    # A mention of white space alone needs something to put its box around.
    blanks = {mention.span.start for mention in mentions if mention.span.text.isspace()}
    words: list[Word] = []
    for token in passage:
        text = "␣" if token.i in blanks else printable(token.text)
        for part in cut_to_width(text, WORD_SIZE, _LONGEST_WORD):
            words.append(Word(token.i, part, text_width(part, WORD_SIZE), break_cost=_COST_IN_WORD))
        if words and (token.whitespace_ or token.is_space):
            words[-1].space, words[-1].break_cost = _SPACE, 0
            words[-1].ends_paragraph |= "\n" in token.text
    return words


def _make_room(
    words: list[Word], word_ranges: dict[DrawnMention, range], relations: Sequence[DrawnRelation]
) -> None:
    """Widen each mention to hold its tag and its arcs' ends, and mark what belongs on one line."""
    n_ends: dict[DrawnMention, int] = defaultdict(int)
    arcs_opened = [0] * len(words)
    for relation in relations:
        n_ends[relation.head] += 1
        n_ends[relation.tail] += 1
        first, last = sorted(
            word_ranges[mention].start for mention in (relation.head, relation.tail)
        )
        arcs_opened[first] += 1
        arcs_opened[last] -= 1
    for word, n_arcs in zip(words, accumulate(arcs_opened), strict=True):
        word.break_cost += n_arcs
    for mention, word_range in word_ranges.items():
        own = words[word_range.start : word_range.stop]
        needed = max(text_width(mention.tag, TAG_SIZE), _END_GAP * n_ends[mention])
        missing = max(needed - sum(word.advance for word in own) + own[-1].space, 0)
        own[0].before += _PADDING + missing / 2
        own[-1].after += _PADDING + missing / 2
        for word in own[:-1]:
            word.break_cost += _COST_IN_MENTION
            word.ends_paragraph = False


def _wrap(words: list[Word], width: float) -> Iterator[list[Word]]:
    """Yield the words of each line, breaking it at the cheapest place in its last third."""
    start = 0
    while start < len(words):
        x, costs = 0.0, dict[int, int]()
        for index in range(start, len(words)):
            word = words[index]
            word.x = _GUTTER + x + word.before
            if (x := x + word.advance) > width and costs:
                break
            is_last = word.ends_paragraph or index == len(words) - 1
            if is_last:
                costs[index + 1] = -1
                break
            is_early = x < width * 2 / 3
            costs[index + 1] = word.break_cost + _COST_IN_WORD * is_early
        end = min(reversed(costs), key=costs.__getitem__)
        yield words[start:end]
        start = end


def _add_boxes(
    lines: list[TextLine], word_ranges: dict[DrawnMention, range]
) -> dict[DrawnMention, Box]:
    """Give each mention a box on each line that it touches, and return its first box.

    word_ranges: the shorter mentions first, so that their boxes lie within those of longer ones.
    """
    numbered = [(number, word) for number, line in enumerate(lines) for word in line.words]
    tiers = [_Levels() for _ in lines]
    first: dict[DrawnMention, Box] = {}
    for mention, word_range in word_ranges.items():
        own = numbered[word_range.start : word_range.stop]
        for number in range(own[0][0], own[-1][0] + 1):
            part = [word for line, word in own if line == number]
            left, right = part[0].x - part[0].before, part[-1].x + part[-1].width + part[-1].after
            right = max(right, left + text_width(mention.tag, TAG_SIZE) + _PADDING)
            tier = tiers[number].take(left + 0.1, right)
            box = Box(mention, number, left, right, -17 - tier * _TIER_RISE, 19 + tier * _TIER_DROP)
            lines[number].boxes.append(box)
            first.setdefault(mention, box)
    return first


def _add_arcs(
    lines: list[TextLine],
    boxes: dict[DrawnMention, Box],
    relations: Sequence[DrawnRelation],
    width: float,
) -> None:
    """Add each relation's arc to the line, or the two lines, that its mentions are on.

    An arc between two lines is drawn as two halves, each of which names the far mention.
    """
    ends = _ends(lines, boxes, relations)
    for relation in relations:
        head, tail = ends[relation, "head"], ends[relation, "tail"]
        head_line, tail_line = boxes[relation.head].line, boxes[relation.tail].line
        if head_line == tail_line:
            left, right = sorted([head, tail], key=lambda end: end.x)
            lines[head_line].arcs.append(Arc(relation, relation.label, left, right))
            continue
        sign = "↔" if relation.symmetric else "→"
        for own, other, end, label in (
            (head_line, tail_line, head, f"{relation.label} {sign} {_name(relation.tail)}"),
            (tail_line, head_line, tail, f"{_name(relation.head)} {sign} {relation.label}"),
        ):
            left, right = (end, ArcEnd(width)) if own < other else (ArcEnd(0), end)
            lines[own].arcs.append(Arc(relation, label, left, right))


def _ends(
    lines: list[TextLine], boxes: dict[DrawnMention, Box], relations: Sequence[DrawnRelation]
) -> dict[tuple[DrawnRelation, str], ArcEnd]:
    """Spread the ends along the top of each box, in the order in which their arcs nest."""
    ends_at = defaultdict(list)
    for number, relation in enumerate(relations):
        for role, own, other in (
            ("head", relation.head, relation.tail),
            ("tail", relation.tail, relation.head),
        ):
            goes_right = other.span.start > own.span.start
            # From left to right: arcs that leave leftward, the shortest first, and then those
            # that leave rightward, the longest first. In that order they do not cross.
            order = goes_right, -other.span.start, -number if goes_right else number
            ends_at[own].append((order, relation, role))
    ends = {}
    for mention, arriving in ends_at.items():
        box = boxes[mention]
        left, right = _free_stretch(box, lines[box.line].boxes, _END_GAP * len(arriving))
        step = (right - left) / len(arriving)
        for index, (_, relation, role) in enumerate(sorted(arriving, key=lambda each: each[0])):
            x = left + step * (index + 0.5)
            ends[relation, role] = ArcEnd(
                x, box.top, has_arrow=role == "tail" or relation.symmetric
            )
    return ends


def _free_stretch(box: Box, others: Sequence[Box], needed: float) -> tuple[float, float]:
    """Return the widest stretch of a box with no box inside, or all of it if that is too narrow."""
    gaps, left = [], box.left
    for start, end in sorted((other.left, other.right) for other in others if other.top > box.top):
        gaps.append((left, min(start, box.right)))
        left = max(left, end)
    left, right = max([*gaps, (left, box.right)], key=lambda gap: gap[1] - gap[0])
    return (left, right) if right - left >= needed else (box.left, box.right)


def _stack_arcs(line: TextLine, width: float) -> None:
    """Put the arcs of a line in lanes, the shortest lowest, and position their labels.

    A label slides along its arc to where the fewest higher arcs pass through it.
    """
    line.arcs.sort(key=lambda arc: arc.right.x - arc.left.x)
    end_xs = np.array([(arc.left.x, arc.right.x) for arc in line.arcs])
    floor, lanes = min((box.top for box in line.boxes), default=0) - 15, _Levels()
    for index, arc in enumerate(line.arcs):
        half = text_width(arc.label, LABEL_SIZE) / 2 + _PADDING
        shares = np.array(sorted(np.linspace(0, 1, 21), key=lambda share: abs(share - 0.5)))
        options = (arc.left.x + shares * (arc.right.x - arc.left.x)).clip(max=width - half)
        options = options.clip(min=half)
        crossed = (abs(options[:, None] - end_xs[index + 1 :].ravel()) < half).sum(axis=1)
        arc.label_x = x = float(options[crossed.argmin()])
        lane = lanes.take(min(arc.left.x, x - half), max(arc.right.x, x + half))
        arc.y = floor - lane * _LANE_HEIGHT


def _name(mention: DrawnMention) -> str:
    name = printable(mention.span.text)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
