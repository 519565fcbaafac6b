"""Fixing a mention: its extent, its type, or that it is none."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from spacy.tokens import Span

from ..errors import InputError
from .fixes import Fixes
from .places import Bounds, Place, subject_of
from .store import ANSWER, MENTION, NAME, Key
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
        """Change the pair's first (0) or second (1) mention. Its answers go with it.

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
            values = dict(self._here(place.digest, was, now))
            if now:
                values.update(self._answers(place.digest, was, now))
            if everywhere:
                values.update(self._everywhere(span, label))
            self._require_pairs(values)
            done = self._workspace.write(values, digest=place.digest)
        new = Place.of(place.digest, (start, end), other)[0]
        return {**done, "pair": None if self._workspace.catalog.row(new) is None else str(new)}

    def _require_pairs(self, values: dict[Key, Any]) -> None:
        """With none left, the project could not be opened again."""
        texts = self._workspace.texts
        after = texts.fixed(Fixes(self._store.with_values(values)))
        if not any(len(found.pairs) for found in islice(after, texts.n_current)):
            raise InputError("That would leave no pair to review.")

    def _here(self, digest: str, was: Bounds, now: dict[str, Any] | None) -> Values:
        """For the mention, for those that earlier fixes turned into it, and for what it becomes."""
        earlier = (
            fix["was"]
            for _, fix in self._store[MENTION].values()
            if fix["digest"] == digest and fix["is"] and _bounds(fix["is"]) == was
        )
        for bounds in (*earlier, was, _bounds(now) if now else was):
            yield (
                (MENTION, subject_of(digest, bounds)),
                {"digest": digest, "was": bounds, "is": now},
            )

    def _everywhere(self, span: Span, label: str | None) -> Values:
        earlier = (
            fix["was"]
            for _, fix in self._store[NAME].values()
            if (fix["text"], fix["is"]) == (span.text, span.label_)
        )
        for was in (*earlier, span.label_):
            yield (NAME, f"{was} {span.text}"), {"text": span.text, "was": was, "is": label}

    def _answers(self, digest: str, was: Bounds, now: dict[str, Any]) -> Values:
        answers = self._store[ANSWER]
        for subject, (_, answer) in answers.items():
            place = Place.read(subject)
            if place.digest != digest or was not in place.mentions:
                continue
            ends, types = [*place.mentions], [*answer["types"]]
            side = ends.index(was)
            ends[side], types[side] = _bounds(now), now["label"]
            moved, is_in_order = Place.of(digest, *ends)
            if ends[0] == ends[1] or (moved != place and str(moved) in answers):
                continue
            value = {**answer, "types": types}
            if not is_in_order:
                forward = not (answer["label"] and answer["forward"])
                value |= {"forward": forward, "types": types[::-1]}
            yield (ANSWER, subject), None
            yield (ANSWER, str(moved)), value


def _bounds(span: dict[str, Any]) -> Bounds:
    return span["start"], span["end"]
