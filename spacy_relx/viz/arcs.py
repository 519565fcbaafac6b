"""Draws a Doc's relations as labeled arcs between its mentions."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from math import ceil
from pathlib import Path
from typing import Literal

from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.citing import DocCiter, found_mentions
from ..doc.relation import Relation, display_label
from ..doc.relation_fields import fields_of
from ..errors import ConfigError, InputError, OutputError
from ..formats.citations import quote
from ..formats.outputs import Output
from .arc_layout import LABEL_SIZE, TAG_SIZE, WORD_SIZE, DrawnMention, DrawnRelation, lay_out
from .rendering import fill_template, type_colors
from .text_metrics import printable, reads_leftward, text_width

FORMATS = ("html", "svg")
MIN_WIDTH = 300
#: In place of a modality, this gives a qualifier's arc its own look.
QUALIFIER = "qualifier"
_MARGIN = 10
_TOOLTIP_FIELDS = ("modality", "score", "source", "rule")


class Picture(str):
    """Holds markup as a string that a notebook shows as a picture."""

    def _repr_html_(self) -> str:
        return str(self)


class _ShownPicture(str):
    """Holds markup that the notebook has already shown."""

    def _ipython_display_(self) -> None:
        """Show nothing, or the picture would appear again as the last value of its cell."""


def render(
    docs: Doc | Span | Relation | Iterable[Doc | Span | Relation],
    *,
    format: Literal["html", "svg"] = "html",
    output: str | os.PathLike[str] | None = None,
    jupyter: bool | None = None,
    width: int = 900,
) -> str:
    """Draw the relations of Docs or Spans as arcs between their mentions, and return the markup.

    docs: may also be relations. Each is drawn alone, in the sentences that it cites.
    format: "html" returns an HTML fragment, and "svg" an image.
    output: a file to write as well: a whole page or an image, by its extension.
    jupyter: by default, a notebook shows the result if it is the last value of a cell. True shows
        it at once, as a loop needs; False returns a plain string.
    width: where the text wraps, in pixels.
    """
    if format not in FORMATS:
        raise ConfigError(f"Unknown format {format!r}. Use one of {FORMATS}.")
    if not isinstance(width, int) or width < MIN_WIDTH:
        raise ConfigError(f"`width` must be {MIN_WIDTH} or more whole pixels, not {width!r}.")
    svg = _draw(_items(docs), width)
    if output is not None:
        _write(Path(output), svg)
    markup = svg if format == "svg" else fill_template("arcs.html", svg=svg, is_page=False)
    if jupyter:
        _display(Picture(markup))
        return _ShownPicture(markup)
    return Picture(markup) if jupyter is None else markup


def _items(docs: object) -> list[Span | Relation]:
    """Return the argument of `render` as a list of Spans and Relations, or raise an InputError."""
    if isinstance(docs, Doc | Span | str) or not isinstance(docs, Iterable):
        return _items([docs])
    items = []
    for each in docs:
        if not isinstance(each, Doc | Span | Relation):
            raise InputError(
                f"`render` draws Docs, Spans and Relations, not a {type(each).__name__}. "
                "Pass what the pipeline returns: `render(nlp(text))`."
            )
        items.append(each if isinstance(each, Relation) else each[:])
    return items


def _draw(items: Sequence[Span | Relation], width: int) -> str:
    """Return one SVG image of the items, each below the last."""
    relations, citer = cache(storage.get_relations), cache(lambda doc: (DocCiter(doc), doc.text))
    blocks, types = [], set()
    for item in items:
        if isinstance(item, Relation):
            cite, text = citer(item.head.doc)
            quoted = quote(text, cite(item.head, item.tail))
            passages = [cite.span((each.start, each.end)) for each in quoted]
            mentions, drawn = _contents(passages, [item])
        else:
            mentions, drawn = _contents(passages := [item], relations(item.doc))
        types |= {mention.span.label_ for mention in mentions}
        if lines := lay_out(passages, mentions, drawn, width - 2 * _MARGIN):
            blocks.append((lines, reads_leftward(passages[0].text)))
    widest = max((line.width for lines, _ in blocks for line in lines), default=0)
    return fill_template(
        "arcs.svg",
        blocks=blocks,
        colors=type_colors(types),
        width=ceil(widest) + 2 * _MARGIN,
        margin=_MARGIN,
        sizes=(WORD_SIZE, TAG_SIZE, LABEL_SIZE),
        text_width=text_width,
    )


def _contents(
    passages: Sequence[Span], relations: Sequence[Relation]
) -> tuple[list[DrawnMention], list[DrawnRelation]]:
    """Return the mentions and the relations that lie wholly in these passages of one Doc."""

    def is_within(span: Span) -> bool:
        return any(each.start <= span.start < span.end <= each.end for each in passages)

    found = found_mentions(passages[0].doc)
    related = [
        r for r in relations if r.label is not None and is_within(r.head) and is_within(r.tail)
    ]
    same_words: dict[tuple[int, int], list[Span]] = {}
    ends = (span for r in related for span in (r.head, r.tail, *r.qualifiers.values()))
    for span in filter(is_within, (*found, *ends)):
        same_words.setdefault((span.start, span.end), []).append(span)
    mentions = {bounds: _drawn_mention(spans) for bounds, spans in same_words.items()}
    drawn = []
    for relation in related:
        head, tail = (mentions[span.start, span.end] for span in (relation.head, relation.tail))
        drawn.append(arc := _drawn_relation(relation, head, tail))
        for role, span in relation.qualifiers.items():
            if (box := mentions.get((span.start, span.end))) and box not in (head, tail):
                nearer = min(head, tail, key=lambda each: abs(each.span.start - span.start))
                drawn.append(
                    DrawnRelation(nearer, box, printable(role), QUALIFIER, False, arc.tooltip)
                )
    return list(mentions.values()), drawn


def _drawn_mention(spans: Sequence[Span]) -> DrawnMention:
    """Return one box for spans that have the same words, whatever their types."""
    span, known = spans[0], storage.get_value(spans[0]) or storage.get_entity(spans[0])
    types = "/".join(dict.fromkeys(each.label_ for each in spans if each.label_))
    tag = printable(" · ".join(filter(None, [types, "" if known == span.text else known])))
    return DrawnMention(span, tag, f"{printable(span.text)}\n{tag}".strip())


def _drawn_relation(relation: Relation, head: DrawnMention, tail: DrawnMention) -> DrawnRelation:
    label = printable(display_label(str(relation.label), relation.modality))
    fields = fields_of(relation) | {"score": f"{relation.score:.2f}"}
    lines = [f"{head.span.text} {relation.label} {tail.span.text}"]
    lines += (f"{name}: {fields[name]}" for name in _TOOLTIP_FIELDS if fields.get(name))
    lines += (f"{role}: {span.text}" for role, span in relation.qualifiers.items())
    tooltip = "\n".join(map(printable, lines))
    return DrawnRelation(head, tail, label, relation.modality, relation.symmetric, tooltip)


def _write(path: Path, svg: str) -> None:
    if (format := path.suffix.lower()[1:]) not in FORMATS:
        raise OutputError("Name a file that ends in .html or .svg.", path)
    whole = svg if format == "svg" else fill_template("arcs.html", svg=svg, is_page=True)
    with Output(path, "render").writing() as scratch:
        scratch.write_text(whole + "\n", encoding="utf-8")


def _display(picture: Picture) -> None:
    try:
        from IPython.display import display
    except ImportError:
        raise ConfigError("`jupyter=True` needs a notebook. Elsewhere, use `output`.") from None
    display(picture)
