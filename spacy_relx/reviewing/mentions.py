"""Fixing a mention: its extent, its type, or that it is none."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from spacy.tokens import Span

from ..errors import InputError
from ..util.words import one_line
from .fixes import Fixes
from .letters import unwrapped
from .places import Bounds, Place, overlap, subject_of, with_members_moved
from .store import ANSWER, CLUSTER, DRAW, MENTION, NAME, SKIP, VERDICT, Key
from .workspace import MAX_NAME, Workspace, tidy

Values = Iterator[tuple[Key, Any]]


class Mentions:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._store = workspace, workspace.store

    def fix(
        self,
        pair: str,
        side: int,
        label: str | None,
        bounds: Bounds | None = None,
        everywhere: bool = False,
    ) -> dict[str, Any]:
        """Change the pair's first (0) or second (1) mention.

        All that was decided about its pairs goes with it, unless it moves onto other words: an
        answer about one name says nothing of another.

        `pair` in the result is what the pair has become, if it still is one.

        label: its type, or None if it is no mention at all.
        everywhere: give that type to all mentions that have the same words and type too.
        """
        if side not in (0, 1):
            raise InputError(f"A pair has the sides 0 and 1, not {side!r}.")
        label = label and tidy(label)[:MAX_NAME]
        with self._store.lock:
            place, *spans = self._workspace.pair(pair)
            span, was, other = spans[side], place.mentions[side], place.mentions[1 - side]
            start, end = bounds or was
            if not (0 <= start < end <= len(span.doc.text) and span.doc.char_span(start, end)):
                raise InputError("A mention must begin and end with a word.")
            now = None if label is None else {"start": start, "end": end, "label": label}
            extents = [*self._earlier_extents(place.digest, was), was]
            values = dict(_here(place.digest, extents, now))
            # Else a name could creep onto other words in two steps: first wider, then narrower.
            if now and all(overlap(each, (start, end)) for each in extents if overlap(each, was)):
                values.update(self._moved(place.digest, was, now))
            if everywhere:
                values.update(self._everywhere(span, label))
            self._require_pairs(values)
            done = self._workspace.write(values)
        new = Place.of(place.digest, (start, end), other)[0]
        return {**done, "pair": None if self._workspace.catalog.row(new) is None else str(new)}

    def _require_pairs(self, values: dict[Key, Any]) -> None:
        """With none left, the project could not be opened again."""
        texts = self._workspace.texts
        after = texts.fixed(Fixes(self._store.with_values(values)))
        if not any(len(found.pairs) for found in islice(after, texts.n_current)):
            raise InputError("That would leave no pair to review.")

    def _earlier_extents(self, digest: str, bounds: Bounds) -> Iterator[Bounds]:
        """Yield the bounds of the mentions that earlier fixes turned into this one."""
        for _, fix in self._store[MENTION].values():
            if fix["digest"] == digest and fix["is"] and _bounds(fix["is"]) == bounds:
                yield fix["was"][0], fix["was"][1]

    def _everywhere(self, span: Span, label: str | None) -> Values:
        text = one_line(span.text)
        earlier = (
            fix["was"]
            for _, fix in self._store[NAME].values()
            if (unwrapped(fix["text"]), fix["is"]) == (unwrapped(span.text), span.label_)
        )
        for was in (*earlier, span.label_):
            yield (NAME, f"{was} {text}"), {"text": span.text, "was": was, "is": label}

    def _moved(self, digest: str, was: Bounds, now: dict[str, Any]) -> Values:
        """Yield the values that move all entries about the mention's pairs to its new bounds."""
        store, moves, turned = self._store, {}, set()
        for place in self._pairs_of(digest, was):
            side, subject = place.mentions.index(was), str(place)
            if (other := place.mentions[1 - side]) == _bounds(now):
                continue
            moved, is_first = Place.of(digest, _bounds(now), other)
            target, is_turned = str(moved), is_first == bool(side)
            if moved != place and (target in store[ANSWER] or target in store[VERDICT]):
                continue
            moves[subject] = target
            turned.update([subject] * is_turned)
            values = {kind: store.value(kind, subject) for kind in (ANSWER, VERDICT, SKIP)}
            if answer := values[ANSWER]:
                values[ANSWER] = _retyped(answer, side, now["label"], is_turned)
            if verdicts := values[VERDICT]:
                values[VERDICT] = [_retyped(v, side, now["label"], is_turned) for v in verdicts]
            for kind in filter(values.get, values):
                yield (kind, subject), None
                yield (kind, target), values[kind]
            if store[VERDICT] and moved != place:
                yield (DRAW, target), store.value(DRAW, subject) or subject
        for id, (_, cluster) in store[CLUSTER].items():
            if (changed := with_members_moved(cluster, moves, turned)) != cluster:
                yield (CLUSTER, id), changed

    def _pairs_of(self, digest: str, mention: Bounds) -> list[Place]:
        """Return the mention's pairs: the candidates, and any others that were decided."""
        catalog, store = self._workspace.catalog, self._store
        places = {
            catalog.place(row)
            for index in catalog.texts.indices[digest]
            for row in catalog.rows_of(index)
        }
        places.update(map(Place.read, (*store[ANSWER], *store[VERDICT])))
        return sorted(p for p in places if p.digest == digest and mention in p.mentions)


def _here(digest: str, extents: list[Bounds], now: dict[str, Any] | None) -> Values:
    """Yield an entry for each extent that the mention has had, and for the one that it gets."""
    for bounds in (*extents, *([_bounds(now)] if now else ())):
        yield (MENTION, subject_of(digest, bounds)), {"digest": digest, "was": bounds, "is": now}


def _retyped(decision: dict[str, Any], side: int, label: str, is_turned: bool) -> dict[str, Any]:
    """Return an answer or verdict with a new type for one mention.

    is_turned: whether the two mentions have changed their order in the text.
    """
    types = [*decision.get("types", (None, None))]
    types[side] = label
    if not is_turned:
        return {**decision, "types": types}
    forward = not (decision["label"] and decision["forward"])
    return {**decision, "forward": forward, "types": types[::-1]}


def _bounds(span: dict[str, Any]) -> Bounds:
    return span["start"], span["end"]
