"""Where the words, the mentions' boxes and the arcs go.

The words are wrapped first. Then each line stacks its boxes in tiers and its arcs in lanes, and
takes the height that they need. Within a line, y counts from the baseline.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from spacy.tokens import Span

from .text_metrics import cut_to_width, printable, text_width

WORD_SIZE, TAG_SIZE, LABEL_SIZE = 16, 10, 12
_SPACE, _PADDING, _PORT_GAP, _LANE_HEIGHT, _TIER_RISE, _TIER_DROP = 4.5, 4, 12, 23, 6, 15
# The room beside the text, for the arcs that leave the line.
_GUTTER = 14
_LONGEST_WORD, _LONGEST_NAME = 200, 24
# What it costs to break a line at such a place. Each arc that the break would cut adds 1.
_WITHIN_WORD, _WITHIN_MENTION = 100, 1000


@dataclass(eq=False)
class DrawnMention:
    span: Span
    tag: str
    tooltip: str


@dataclass(eq=False)
class DrawnRelation:
    head: DrawnMention
    tail: DrawnMention
    label: str
    modality: str
    symmetric: bool
    tooltip: str


@dataclass
class Word:
    """A token, or a part of a very long one. before, after: the room for the boxes around it."""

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
    """The part of a mention that is on one line."""

    mention: DrawnMention
    line: int
    left: float
    right: float
    top: float
    bottom: float


@dataclass
class End:
    """Where an arc meets a box or, with no y, leaves the line."""

    x: float
    y: float | None = None
    has_arrow: bool = False


@dataclass
class Arc:
    """The part of a link that is on one line."""

    relation: DrawnRelation
    label: str
    left: End
    right: End
    label_x: float = 0
    y: float = 0


@dataclass
class TextLine:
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
    passage: Span,
    mentions: Sequence[DrawnMention],
    relations: Sequence[DrawnRelation],
    width: float,
) -> list[TextLine]:
    mentions = sorted(mentions, key=lambda mention: (len(mention.span), mention.span.start))
    words = _words(passage, mentions)
    tokens = [word.token for word in words]
    places = {
        mention: range(
            bisect_left(tokens, mention.span.start), bisect_left(tokens, mention.span.end)
        )
        for mention in mentions
    }
    _make_room(words, places, relations)
    lines = [TextLine(row) for row in _wrap(words, width - 2 * _GUTTER)]
    _add_arcs(lines, _add_boxes(lines, places), relations, width)
    for line in lines:
        _stack_arcs(line, width)
    return lines


def _words(passage: Span, mentions: Sequence[DrawnMention]) -> list[Word]:
    # A mention of white space alone needs something to put its box around.
    blanks = {mention.span.start for mention in mentions if mention.span.text.isspace()}
    words: list[Word] = []
    for token in passage:
        text = "␣" if token.i in blanks else printable(token.text)
        for part in cut_to_width(text, WORD_SIZE, _LONGEST_WORD):
            words.append(Word(token.i, part, text_width(part, WORD_SIZE), break_cost=_WITHIN_WORD))
        if words and (token.whitespace_ or token.is_space):
            words[-1].space, words[-1].break_cost = _SPACE, 0
            words[-1].ends_paragraph |= "\n" in token.text
    return words


def _make_room(
    words: list[Word], places: dict[DrawnMention, range], relations: Sequence[DrawnRelation]
) -> None:
    """Widen each mention to hold its tag and its arcs' ends, and mark what belongs on one line."""
    n_ends: dict[DrawnMention, int] = defaultdict(int)
    for relation in relations:
        n_ends[relation.head] += 1
        n_ends[relation.tail] += 1
        first, last = sorted(places[mention].start for mention in (relation.head, relation.tail))
        for word in words[first:last]:
            word.break_cost += 1
    for mention, place in places.items():
        own = words[place.start : place.stop]
        needed = max(text_width(mention.tag, TAG_SIZE), _PORT_GAP * n_ends[mention])
        missing = max(needed - sum(word.advance for word in own) + own[-1].space, 0)
        own[0].before += _PADDING + missing / 2
        own[-1].after += _PADDING + missing / 2
        for word in own[:-1]:
            word.break_cost += _WITHIN_MENTION
            word.ends_paragraph = False


def _wrap(words: list[Word], width: float) -> Iterator[list[Word]]:
    """Break each line at the cheapest place in its last third."""
    start = 0
    while start < len(words):
        x, costs = 0.0, dict[int, int]()
        for index in range(start, len(words)):
            word = words[index]
            word.x = _GUTTER + x + word.before
            if (x := x + word.advance) > width and costs:
                break
            is_last = word.ends_paragraph or index == len(words) - 1
            costs[index + 1] = (
                -1 if is_last else word.break_cost + _WITHIN_WORD * (x < width * 2 / 3)
            )
            if is_last:
                break
        end = min(reversed(costs), key=costs.__getitem__)
        yield words[start:end]
        start = end


def _add_boxes(lines: list[TextLine], places: dict[DrawnMention, range]) -> dict[DrawnMention, Box]:
    """Shorter mentions come first, and so lie within longer ones. Returns the first box of each."""
    numbered = [(number, word) for number, line in enumerate(lines) for word in line.words]
    tiers = [_Levels() for _ in lines]
    first: dict[DrawnMention, Box] = {}
    for mention, place in places.items():
        own = numbered[place.start : place.stop]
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
    """An arc between two lines is drawn on just those, and each half names the other's mention."""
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
            left, right = (end, End(width)) if own < other else (End(0), end)
            lines[own].arcs.append(Arc(relation, label, left, right))


def _ends(
    lines: list[TextLine], boxes: dict[DrawnMention, Box], relations: Sequence[DrawnRelation]
) -> dict[tuple[DrawnRelation, str], End]:
    """Spread the ends along the top of each box, in the order in which their arcs nest."""
    meeting = defaultdict(list)
    for number, relation in enumerate(relations):
        for role, own, other in (
            ("head", relation.head, relation.tail),
            ("tail", relation.tail, relation.head),
        ):
            goes_on = other.span.start > own.span.start
            order = goes_on, -other.span.start, -number if goes_on else number
            meeting[own].append((order, relation, role))
    ends = {}
    for mention, arriving in meeting.items():
        box = boxes[mention]
        left, right = _landing(box, lines[box.line].boxes, _PORT_GAP * len(arriving))
        step = (right - left) / len(arriving)
        for index, (_, relation, role) in enumerate(sorted(arriving, key=lambda each: each[0])):
            x = left + step * (index + 0.5)
            ends[relation, role] = End(x, box.top, has_arrow=role == "tail" or relation.symmetric)
    return ends


def _landing(box: Box, others: Sequence[Box], needed: float) -> tuple[float, float]:
    """The widest stretch of a box with no other within it, or else the whole box."""
    gaps, left = [], box.left
    for start, end in sorted((other.left, other.right) for other in others if other.top > box.top):
        gaps.append((left, min(start, box.right)))
        left = max(left, end)
    left, right = max([*gaps, (left, box.right)], key=lambda gap: gap[1] - gap[0])
    return (left, right) if right - left >= needed else (box.left, box.right)


def _stack_arcs(line: TextLine, width: float) -> None:
    """Short arcs go lowest. A label slides along its arc to where the fewest higher ones rise."""
    line.arcs.sort(key=lambda arc: arc.right.x - arc.left.x)
    legs = np.array([(arc.left.x, arc.right.x) for arc in line.arcs])
    floor, lanes = min((box.top for box in line.boxes), default=0) - 15, _Levels()
    for index, arc in enumerate(line.arcs):
        half = text_width(arc.label, LABEL_SIZE) / 2 + _PADDING
        shares = np.array(sorted(np.linspace(0, 1, 21), key=lambda share: abs(share - 0.5)))
        options = (arc.left.x + shares * (arc.right.x - arc.left.x)).clip(max=width - half)
        options = options.clip(min=half)
        crossed = (abs(options[:, None] - legs[index + 1 :].ravel()) < half).sum(axis=1)
        arc.label_x = x = float(options[crossed.argmin()])
        lane = lanes.take(min(arc.left.x, x - half), max(arc.right.x, x + half))
        arc.y = floor - lane * _LANE_HEIGHT


def _name(mention: DrawnMention) -> str:
    name = printable(mention.span.text)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
