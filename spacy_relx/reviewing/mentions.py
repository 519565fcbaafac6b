"""Lets a user mark a mention, change its extent or its type, or remove it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from spacy.tokens import Span

from ..doc.char_ranges import CharRange, char_range, overlaps
from ..errors import InputError
from ..util.words import one_line
from ..viz.plain_words import type_in_words
from .fixes import MentionFixes
from .normalized_text import unwrapped
from .pair_ids import PairId, subject_of, with_members_moved
from .selection import is_mention, selected_words
from .store import ANSWER, CLUSTER, DRAW, MENTION, NAME, SKIP, VERDICT, EntryKey, StoredEntry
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
        everywhere: do the same to all other mentions that have the same words and type.
        """
        if side not in (0, 1):
            raise InputError(f"A pair has the sides 0 and 1, not {side!r}.")
        with self._store.lock:
            pair_id, *spans = self._workspace.pair(pair)
            done = self._change(pair_id.digest, spans[side], label, bounds, everywhere)
        now, other = bounds or pair_id.mentions[side], pair_id.mentions[1 - side]
        new = PairId.of(pair_id.digest, (now[0], now[1]), other)[0]
        return {**done, "pair": str(new) if new in self._workspace.catalog else None}

    def mark(
        self, document: str, bounds: CharRange, label: str | None, everywhere: bool = False
    ) -> dict[str, Any]:
        """Make any words of a document a mention of this type, or with None make them none.

        everywhere: do the same wherever those words stand. The exported pipeline then does so too.
        """
        with self._store.lock:
            span = selected_words(self._workspace, document, bounds)
            return self._change(document, span, label, None, everywhere)

    def count(self, document: str, bounds: CharRange) -> dict[str, int]:
        """Count the places, and the documents, that fixing these words everywhere would change."""
        return self._count(document, selected_words(self._workspace, document, bounds))

    def _count(self, digest: str, span: Span) -> dict[str, int]:
        workspace, name = self._workspace, unwrapped(span.text)
        texts, found = workspace.texts, workspace.catalog.found
        if is_mention(workspace, digest, span):
            counts = [
                sum(
                    m.label_ == span.label_ and unwrapped(m.text) == name for m in found[n].mentions
                )
                for n in texts.listed()
            ]
        else:
            fixes = MentionFixes({NAME: {name: StoredEntry(0, _name_fix(name, None, "NAME"))}})
            counts = [
                len(fixes.marked_in(texts.docs[n], texts.records[n].text)) for n in texts.listed()
            ]
        return {"n_mentions": max(sum(counts), 1), "n_documents": max(sum(map(bool, counts)), 1)}

    def _change(
        self, digest: str, span: Span, label: str | None, bounds: CharRange | None, everywhere: bool
    ) -> dict[str, Any]:
        """Write the change to one run of words. `n_mentions` in the result counts its places."""
        if label is not None and not (label := clean_input(label)[:MAX_NAME]) and span.label_:
            raise InputError("Say which type the name has.")
        was, (start, end) = char_range(span), bounds or char_range(span)
        words = (
            span if (start, end) == was else selected_words(self._workspace, digest, (start, end))
        )
        label = label and self._type_named(label)
        now = None if label is None else {"start": start, "end": end, "label": label}
        extents = [*self._earlier_extents(digest, was), was]
        values = dict(_fix_entries(digest, extents, now))
        # Earlier extents count too. Otherwise a name could creep onto other words in two steps,
        # first wider and then narrower, and take its answers along.
        related = (each for each in extents if overlaps(each, was))
        if now and all(overlaps(each, (start, end)) for each in related):
            values.update(self._moved_decisions(digest, was, now))
        n_mentions = self._count(digest, words)["n_mentions"] if everywhere else 1
        if everywhere:
            values.update(self._name_entries(digest, span, words, label))
        self._require_pairs(values)
        return {**self._workspace.write(values), "n_mentions": n_mentions}

    def _type_named(self, label: str) -> str:
        """Return the type that the page calls so, or else a new one."""
        types = sorted(self._workspace.mention_types, key=lambda name: name != label)
        return next((name for name in types if label in (name, type_in_words(name))), label)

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

    def _name_entries(self, digest: str, span: Span, words: Span, label: str | None) -> Writes:
        """Yield the entries that repeat a fix in all documents.

        span, words: the mention as it was, and the words that it has now.
        """
        was_mention = is_mention(self._workspace, digest, span)
        is_narrowed = words != span and span.start <= words.start and words.end <= span.end
        if was_mention:
            yield from self._retyped_everywhere(span, None if is_narrowed else label)
        if label and (words != span or not was_mention):
            yield (NAME, f" {one_line(words.text)}"), _name_fix(words.text, None, label)

    def _retyped_everywhere(self, span: Span, label: str | None) -> Writes:
        """Yield the entries that give a name this type in all documents, over any earlier fix."""
        earlier = (
            fix["was"]
            for _, fix in self._store[NAME].values()
            if (unwrapped(fix["text"]), fix["is"]) == (unwrapped(span.text), span.label_)
        )
        for was in (*earlier, span.label_):
            yield (NAME, f"{was or ''} {one_line(span.text)}"), _name_fix(span.text, was, label)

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


def _name_fix(text: str, was: str | None, label: str | None) -> dict[str, Any]:
    return {"text": text, "was": was, "is": label}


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
