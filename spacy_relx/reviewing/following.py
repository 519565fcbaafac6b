"""Moving a review's decisions into the current versions of its documents, when it is opened.

The database keeps a copy of every text. A decision whose sentence stands unchanged in a text that
is new since the last start moves there, with its history, so that it can still be undone. Any
other stays with the old copy, and applies again if its sentence comes back.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any

from spacy.tokens import Doc

from ..doc.candidates import get_candidates
from ..doc.sentences import sentence_starts
from ..formats.pieces import pieces_of
from ..formats.record import Record
from .places import Bounds, Place, subject_of, with_members_moved
from .store import (
    ANSWER,
    CLUSTER,
    DRAW,
    MENTION,
    SETTING,
    SKIP,
    VERDICT,
    Entries,
    Key,
    Row,
    Store,
)
from .tracing import Anchor, Version, trace

Parse = Callable[[Sequence[Record]], Iterable[Doc]]

# A pair is either taught or audited, so its answers and verdicts move as one.
_TOGETHER = ((ANSWER, VERDICT), (SKIP,))


def follow(
    store: Store, current: Mapping[str, Record], parse: Parse, max_length: int
) -> dict[str, Record]:
    """Bring the store up to date with the current texts, which are given by digest.

    Returns the texts that have left the corpus and that a decision still refers to.

    max_length: the most characters that `parse` takes at once.
    """
    stored = store.documents()
    old = {d: Record(data, str(store.path)) for d, data in stored.items() if d not in current}
    seen = set(store.value(SETTING, "texts") or ())
    if seen == current.keys():
        return old
    new = {digest: record for digest, record in current.items() if digest not in seen}
    anchors = set(_anchors(store.entries))
    # Once an audit has begun, every pair must keep its place in the order, judged or not.
    needed = old.keys() if store[VERDICT] else {anchor.digest for anchor in anchors}
    sources = {digest: record for digest, record in old.items() if digest in needed}
    traced: dict[Anchor, Anchor] = {}
    if sources and new:
        # Undoing a fix brings back the one before it, so those that no longer stand move too.
        anchors.update(_fix_anchor(row.value) for row in store.history() if row.kind == MENTION)
        traced = _traced(anchors, sources, new, parse, max_length)
    pairs = {
        subject_of(one.digest, *one.spans): subject_of(other.digest, *other.spans)
        for one, other in traced.items()
    }
    with store.transaction():
        draws = _draws(store, pairs)
        store.rewrite(_moved_rows(store, pairs, traced))
        store.write({**draws, **_repeated(store, pairs), (SETTING, "texts"): sorted(current)})
        referred = {anchor.digest for anchor in _anchors(store.entries)}
        store.keep({digest: record.data for digest, record in new.items()})
        store.forget(old.keys() - referred)
    return {digest: record for digest, record in old.items() if digest in referred}


def _anchors(entries: Entries) -> Iterator[Anchor]:
    subjects = [subject for kind in (ANSWER, VERDICT, SKIP) for subject in entries.get(kind, {})]
    for _, cluster in entries.get(CLUSTER, {}).values():
        subjects += (subject for subject, _ in cluster["members"] if cluster["is_edited"])
    yield from map(_pair_anchor, subjects)
    yield from (_fix_anchor(fix) for _, fix in entries.get(MENTION, {}).values())


def _pair_anchor(subject: str) -> Anchor:
    place = Place.read(subject)
    return Anchor(place.digest, place.mentions)


def _fix_anchor(fix: dict[str, Any]) -> Anchor:
    spans: list[Bounds] = [(fix["was"][0], fix["was"][1])]
    if now := fix["is"]:
        spans.append((now["start"], now["end"]))
    return Anchor(fix["digest"], tuple(spans))


def _traced(
    anchors: Collection[Anchor],
    old: Mapping[str, Record],
    new: Mapping[str, Record],
    parse: Parse,
    max_length: int,
) -> dict[Anchor, Anchor]:
    """Trace the anchors, and with them every candidate pair of the old texts."""
    wanted = {anchor for anchor in anchors if anchor.digest in old}
    starts: dict[str, list[int]] = defaultdict(list)
    # An earlier release took longer texts whole.
    pieces = [
        (digest, piece)
        for digest, record in (*old.items(), *new.items())
        for piece in pieces_of(replace(record, offset=0), max_length)
    ]
    for (digest, piece), doc in zip(pieces, parse([piece for _, piece in pieces]), strict=True):
        firsts = (doc[index] for index in sentence_starts(doc).tolist() if index < len(doc))
        starts[digest] += (piece.offset + token.idx for token in firsts)
        if digest in old:
            found, shift = get_candidates(doc), piece.offset
            mentions = [(span.start_char + shift, span.end_char + shift) for span in found.mentions]
            places = (Place.of(digest, mentions[a], mentions[b])[0] for a, b in found.pairs)
            wanted.update(Anchor(digest, place.mentions) for place in places)
    sources, targets = (
        {digest: Version(record.id, record.text, starts[digest]) for digest, record in own.items()}
        for own in (old, new)
    )
    return trace(sorted(wanted), sources, targets)


def _draws(store: Store, pairs: Mapping[str, str]) -> dict[Key, Any]:
    """Return the entries by which moved pairs keep their place in the audit's order."""
    if not store[VERDICT]:
        return {}
    # If two versions of a pair move to one place, the one that was judged last is drawn there.
    ordered = sorted(pairs, key=lambda subject: store.version(VERDICT, subject))
    values: dict[Key, Any] = {(DRAW, subject): None for subject in pairs if subject in store[DRAW]}
    for subject in ordered:
        if pairs[subject] not in store[VERDICT]:
            values[DRAW, pairs[subject]] = store.value(DRAW, subject) or subject
    return values


def _repeated(store: Store, pairs: Mapping[str, str]) -> dict[Key, Any]:
    """Return the entries that join the decisions made on two versions of one pair.

    Release 0.1.0 asked about a pair again after any edit to its document. The later word stands.
    """
    values: dict[Key, Any] = {}
    for kind in (ANSWER, VERDICT):
        versions = defaultdict(list)
        for subject in store[kind].keys() & pairs.keys():
            if pairs[subject] in store[kind]:
                versions[pairs[subject]].append(store[kind][subject])
                values[kind, subject] = None
        for target, earlier in versions.items():
            ordered = [
                value for _, value in sorted([*earlier, store[kind][target]], key=itemgetter(0))
            ]
            # Of a pair's verdicts on one claim, the last counts.
            joined = ordered[-1] if kind == ANSWER else list(chain.from_iterable(ordered))
            if joined != store.value(kind, target):
                values[kind, target] = joined
    return values


def _moved_rows(
    store: Store, pairs: Mapping[str, str], traced: Mapping[Anchor, Anchor]
) -> Iterator[Row]:
    """Return the rows of the log that change. No decision moves onto another one."""
    histories: dict[Key, list[Row]] = defaultdict(list)
    for row in store.history() if traced else ():
        if row.kind == CLUSTER and row.value:
            if (cluster := with_members_moved(row.value, pairs)) != row.value:
                yield row._replace(value=cluster)
        else:
            histories[row.kind, row.subject].append(row)
    for kinds in _TOGETHER:
        rows = {
            subject: [row for kind in kinds for row in histories.get((kind, subject), ())]
            for subject in (*pairs, *pairs.values())
        }
        taken = {subject for subject in pairs.values() if rows[subject]}
        movers = [subject for subject in pairs if rows[subject]]
        for subject in sorted(movers, key=lambda each: -max(row.change for row in rows[each])):
            if (target := pairs[subject]) not in taken:
                taken.add(target)
                yield from (row._replace(subject=target) for row in rows[subject])
    yield from _moved_fixes(store, histories, traced)


def _moved_fixes(
    store: Store, histories: Mapping[Key, list[Row]], traced: Mapping[Anchor, Anchor]
) -> Iterator[Row]:
    taken = {subject for kind, subject in histories if kind == MENTION}
    for subject, (_, standing) in sorted(store[MENTION].items(), key=lambda e: -e[1].version):
        if not (moved := traced.get(_fix_anchor(standing))):
            continue
        if (target := subject_of(moved.digest, moved.spans[0])) in taken:
            continue
        taken.add(target)
        for row in histories[MENTION, subject]:
            is_traced = (anchor := _fix_anchor(row.value)) in traced
            fix, (digest, spans) = (row.value, traced[anchor]) if is_traced else (standing, moved)
            now = fix["is"] and {**fix["is"], "start": spans[-1][0], "end": spans[-1][1]}
            yield row._replace(subject=target, value={"digest": digest, "was": spans[0], "is": now})
