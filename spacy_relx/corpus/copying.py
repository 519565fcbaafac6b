"""Copying the user's documents, so that fitting never changes them."""

from typing import Any

from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.retokenizing import set_group
from ..errors import InputError
from ..formats.docs import record_to_doc
from ..formats.record import Record
from ..formats.sources import Item
from ..mentions.finder import MentionFinder
from ..mentions.spans import in_text_order
from .running import words_and_spaces


def copy_item(finder: MentionFinder, item: Item, keep_parse: bool = False) -> Doc:
    """Return a new Doc for a record or a Doc. Mentions that come with it are marked as given.

    Its entities are not copied, nor by default its parse: spaCy's recognizer and parser add any
    label that they meet on a Doc to their own, which would damage the base pipeline.
    """
    if isinstance(item, Record):
        return record_to_doc(finder.nlp, item)
    original = item.doc
    if storage.parts_disagree(original):
        raise InputError(
            "This Doc was joined from parts that differ in being labeled, partial or limited to "
            "given pairs. Pass the parts instead.",
            item.origin,
        )
    words, spaces = words_and_spaces(original)
    doc = Doc(finder.nlp.vocab, words, spaces, **_annotations(original, keep_parse))
    doc.user_data = dict(original.user_data)
    storage.set_state(doc, "id", item.id)
    if (own := finder.own_mentions(original)) is not None:
        moved = [Span(doc, span.start, span.end, span.label_) for span in own]
        set_group(doc, storage.GIVEN_MENTIONS, in_text_order([*moved, *storage.get_arguments(doc)]))
    return doc


def _annotations(doc: Doc, keep_parse: bool) -> dict[str, Any]:
    """Return the annotations to keep, as keyword arguments for a new Doc."""
    found: dict[str, Any] = {}
    if keep_parse:
        for argument, name in (
            ("tags", "tag"),
            ("pos", "pos"),
            ("lemmas", "lemma"),
            ("deps", "dep"),
        ):
            if doc.has_annotation(name.upper()):
                found[argument] = [getattr(token, f"{name}_") for token in doc]
    if "deps" in found:
        found["heads"] = [token.head.i for token in doc]
    elif not doc.has_annotation("DEP"):
        found["sent_starts"] = [token.is_sent_start for token in doc]
    return found if len(doc) else {}
