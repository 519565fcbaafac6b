"""Turns the words that a user has selected in a document into mentions, and into a pair of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from spacy.tokens import Span

from ..doc.char_ranges import CharRange, char_range, overlaps
from ..doc.storage import full_name
from ..errors import InputError
from .pair_ids import PairId
from .workspace import MAX_NAME, Workspace, clean_input

MAX_NAME_TOKENS = 30


class SelectedPair(NamedTuple):
    """Holds two runs of words, which need not be mentions or a candidate pair yet.

    forward: whether the head is the first of the two.
    types: of the first and of the second.
    lost_at: "name" if either is no mention, "pair" if the two are no candidate, and else None.
    """

    pair_id: PairId
    forward: bool
    types: tuple[str, str]
    lost_at: str | None

    @property
    def directed_types(self) -> tuple[str, str]:
        """Return the types of the head and of the tail."""
        return self.types if self.forward else self.types[::-1]

    def decision(self, label: str | None) -> dict[str, Any]:
        """Return the answer or the verdict that gives the pair this label."""
        fields = {"label": label, "forward": self.forward or not label, "types": list(self.types)}
        return fields | ({"lost_at": self.lost_at} if self.lost_at else {})


def selected_words(workspace: Workspace, document: str, bounds: CharRange) -> Span:
    """Return the mention with these characters, or else their words as a span without a type."""
    index = workspace.texts.index_of(document)
    doc, (start, end) = workspace.texts.docs[index], bounds
    mentions = (each for each in workspace.catalog.found[index].mentions)
    if known := next((each for each in mentions if char_range(each) == (start, end)), None):
        return known
    span = doc.char_span(start, end) if 0 <= start < end <= len(doc.text) else None
    if not span or span[0].is_space or span[-1].is_space:
        raise InputError("A mention must begin and end with a word.")
    if len(span) > MAX_NAME_TOKENS:
        raise InputError(f"A name has at most {MAX_NAME_TOKENS} words.")
    return span


def is_mention(workspace: Workspace, document: str, span: Span) -> bool:
    """Return whether some words of a document are a mention."""
    mentions = workspace.catalog.found[workspace.texts.index_of(document)].mentions
    return char_range(span) in map(char_range, mentions)


def select_pair(
    workspace: Workspace,
    document: str,
    head: CharRange,
    tail: CharRange,
    types: Sequence[str | None] = (None, None),
) -> SelectedPair:
    """Return the pair of two runs of words in one document, or raise an InputError.

    types: of the head and of the tail. Only words that are no mention yet need one.
    """
    spans = [selected_words(workspace, document, bounds) for bounds in (head, tail)]
    is_new = [not is_mention(workspace, document, span) for span in spans]
    pair_id, forward = PairId.of(document, *map(char_range, spans))
    if pair_id.first == pair_id.second or (any(is_new) and overlaps(*pair_id.mentions)):
        raise InputError("A fact needs two different names.")
    labels = [
        clean_input(given or "")[:MAX_NAME] if new else span.label_
        for span, new, given in zip(spans, is_new, types, strict=True)
    ]
    if untyped := [s for s, new, own in zip(spans, is_new, labels, strict=True) if new and not own]:
        raise InputError(f"“{untyped[0].text}” is no name yet. Say which type it has.")
    lost_at = "name" if any(is_new) else None if pair_id in workspace.catalog else "pair"
    first, second = labels if forward else labels[::-1]
    return SelectedPair(pair_id, forward, (first, second), lost_at or workspace.lost_at(pair_id))


def candidate_pair(workspace: Workspace, pair: str, forward: bool) -> SelectedPair:
    """Return the candidate pair with this id, or raise if it is one no longer."""
    pair_id, first, second = workspace.pair(pair)
    types = first.label_, second.label_
    return SelectedPair(pair_id, bool(forward), types, workspace.lost_at(pair_id))


def entity_key(span: Span) -> str:
    """Return what the mentions of one entity in a document share."""
    return full_name(span).casefold()
