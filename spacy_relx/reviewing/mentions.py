"""Lets a user fix a mention: change its extent or its type, or remove it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from spacy.tokens import Span

from ..doc.char_ranges import CharRange, overlaps
from ..errors import InputError
from ..util.words import one_line
from .fixes import MentionFixes
from .normalized_text import unwrapped
from .pair_ids import PairId, subject_of, with_members_moved
from .store import ANSWER, CLUSTER, DRAW, MENTION, NAME, SKIP, VERDICT, EntryKey
from .workspace import MAX_NAME, Workspace, clean_input

#: Entries to write in one change. The value None removes an entry.
Writes = Iterator[tuple[EntryKey, Any]]


class MentionEditor:
    """Records fixes to mentions. This is `ReviewSession.mentions`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store

    def fix(
        self,
        pair: str,
        side: int,
        label: str | None,
        bounds: CharRange | None = None,
        everywhere: bool = False,
    ) -> dict[str, Any]:
        """Change one mention of a pair. `pair` in the result is the pair's new id, if it has one.

        All that was decided about the mention's pairs goes with it, unless it moves onto other
        words: an answer about one name says nothing of another.

        side: 0 for the pair's first mention, 1 for its second.
        label: the mention's type, or None to remove it.
        bounds: its new character offsets. By default they stay.
        everywhere: also change or remove all other mentions that have the same words and type.
        """
        if side not in (0, 1):
            raise InputError(f"A pair has the sides 0 and 1, not {side!r}.")
        label = label and clean_input(label)[:MAX_NAME]
        with self._store.lock:
            pair_id, *spans = self._workspace.pair(pair)
            span, was, other = spans[side], pair_id.mentions[side], pair_id.mentions[1 - side]
            start, end = bounds or was
            if not (0 <= start < end <= len(span.doc.text) and span.doc.char_span(start, end)):
                raise InputError("A mention must begin and end with a word.")
            now = None if label is None else {"start": start, "end": end, "label": label}
            extents = [*self._earlier_extents(pair_id.digest, was), was]
            values = dict(_fix_entries(pair_id.digest, extents, now))
            # Earlier extents count too. Otherwise a name could creep onto other words in two
            # steps, first wider and then narrower, and take its answers along.
            related = (each for each in extents if overlaps(each, was))
            if now and all(overlaps(each, (start, end)) for each in related):
                values.update(self._moved_decisions(pair_id.digest, was, now))
            if everywhere:
                values.update(self._name_entries(span, label))
            self._require_pairs(values)
            done = self._workspace.write(values)
        new = PairId.of(pair_id.digest, (start, end), other)[0]
        return {**done, "pair": str(new) if new in self._workspace.catalog else None}

    def _require_pairs(self, values: dict[EntryKey, Any]) -> None:
        """Refuse a change that removes the last pair, as the project could not be opened again."""
        texts = self._workspace.texts
        after = texts.fixed(MentionFixes(self._store.with_values(values)))
        if not any(len(found.pairs) for found in islice(after, texts.n_current)):
            raise InputError("That would leave no pair to review.")

    def _earlier_extents(self, digest: str, bounds: CharRange) -> Iterator[CharRange]:
        """Yield the bounds of the mentions that earlier fixes turned into this one."""
        for _, fix in self._store[MENTION].values():
            if fix["digest"] == digest and fix["is"] and _bounds(fix["is"]) == bounds:
                yield fix["was"][0], fix["was"][1]

    def _name_entries(self, span: Span, label: str | None) -> Writes:
        """Yield the entries that give a name this type in all documents, over any earlier fix."""
        text = one_line(span.text)
        earlier = (
            fix["was"]
            for _, fix in self._store[NAME].values()
            if (unwrapped(fix["text"]), fix["is"]) == (unwrapped(span.text), span.label_)
        )
        for was in (*earlier, span.label_):
            yield (NAME, f"{was} {text}"), {"text": span.text, "was": was, "is": label}

    def _moved_decisions(self, digest: str, was: CharRange, now: dict[str, Any]) -> Writes:
        """Yield the values that move all entries about the mention's pairs to its new bounds."""
        store, moves, swapped = self._store, {}, set()
        for pair_id in self._pairs_of(digest, was):
            side, subject = pair_id.mentions.index(was), str(pair_id)
            if (other := pair_id.mentions[1 - side]) == _bounds(now):
                continue
            moved, is_first = PairId.of(digest, _bounds(now), other)
            target, is_swapped = str(moved), is_first == bool(side)
            if moved != pair_id and (target in store[ANSWER] or target in store[VERDICT]):
                continue
            moves[subject] = target
            if is_swapped:
                swapped.add(subject)
            values = {kind: store.value(kind, subject) for kind in (ANSWER, VERDICT, SKIP)}
            if answer := values[ANSWER]:
                values[ANSWER] = _retyped(answer, side, now["label"], is_swapped)
            if verdicts := values[VERDICT]:
                values[VERDICT] = [_retyped(v, side, now["label"], is_swapped) for v in verdicts]
            for kind in filter(values.get, values):
                yield (kind, subject), None
                yield (kind, target), values[kind]
            if store[VERDICT] and moved != pair_id:
                yield (DRAW, target), store.value(DRAW, subject) or subject
        for id, (_, cluster) in store[CLUSTER].items():
            if (changed := with_members_moved(cluster, moves, swapped)) != cluster:
                yield (CLUSTER, id), changed

    def _pairs_of(self, digest: str, mention: CharRange) -> list[PairId]:
        """Return the mention's pairs: the candidates, and any others that were decided."""
        catalog, store = self._workspace.catalog, self._store
        pair_ids = {
            catalog.pair_id(row)
            for index in catalog.texts.indices[digest]
            for row in catalog.rows_of(index)
        }
        pair_ids.update(map(PairId.parse, (*store[ANSWER], *store[VERDICT])))
        return sorted(p for p in pair_ids if p.digest == digest and mention in p.mentions)


def _fix_entries(digest: str, extents: list[CharRange], now: dict[str, Any] | None) -> Writes:
    """Yield an entry for each extent that the mention has had, and for the one that it gets."""
    for bounds in (*extents, *([_bounds(now)] if now else ())):
        yield (MENTION, subject_of(digest, bounds)), {"digest": digest, "was": bounds, "is": now}


def _retyped(decision: dict[str, Any], side: int, label: str, is_swapped: bool) -> dict[str, Any]:
    """Return an answer or verdict with a new type for one mention.

    is_turned: whether the two mentions have changed their order in the text.
    """
    types = [*decision.get("types", (None, None))]
    types[side] = label
    if not is_swapped:
        return {**decision, "types": types}
    forward = not (decision["label"] and decision["forward"])
    return {**decision, "forward": forward, "types": types[::-1]}


def _bounds(span: dict[str, Any]) -> CharRange:
    return span["start"], span["end"]
