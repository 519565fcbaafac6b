"""Moves a review's decisions into the current versions of its documents, when it is opened.

The database keeps a copy of every text. A decision whose sentence stands unchanged in a text that
is new since the last start moves there, with its history, so that it can still be undone. Any other
stays with the old copy, and applies again if its sentence comes back.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any

from spacy.tokens import Doc

from ..doc.candidates import get_candidates
from ..doc.char_ranges import CharRange
from ..doc.sentences import sentence_starts
from ..formats.pieces import pieces_of
from ..formats.record import Record
from .pair_ids import PairId, subject_of, with_members_moved
from .store import (
    ANSWER,
    CLUSTER,
    DRAW,
    MENTION,
    SETTING,
    SKIP,
    VERDICT,
    Entries,
    EntryKey,
    LogRow,
    Store,
)
from .text_alignment import Anchor, TextVersion, align

ParseRecords = Callable[[Sequence[Record]], Iterable[Doc]]

# A pair is either answered or audited, so its answers and verdicts move as one.
_MOVED_TOGETHER = ((ANSWER, VERDICT), (SKIP,))


def relocate_decisions(
    store: Store, current: Mapping[str, Record], parse: ParseRecords, max_length: int
) -> dict[str, Record]:
    """Bring the store up to date with the current texts, which are given by digest.

    Returns the texts that have left the corpus and that a decision still refers to.

    max_length: the most characters that `parse` takes at once.
    """
    # Release 0.1.0 stored a record's "facts" as it did any key, and they must not become labels.
    old = {
        digest: Record({key: data[key] for key in data if key != "facts"}, str(store.path))
        for digest, data in store.documents().items()
        if digest not in current
    }
    seen = set(store.value(SETTING, "texts") or ())
    if seen == current.keys():
        return old
    new = {digest: record for digest, record in current.items() if digest not in seen}
    anchors = set(_anchors(store.entries))
    # Once an audit has begun, every pair must keep its place in the order, judged or not.
    needed = old.keys() if store[VERDICT] else {anchor.digest for anchor in anchors}
    sources = {digest: record for digest, record in old.items() if digest in needed}
    aligned: dict[Anchor, Anchor] = {}
    if sources and new:
        # Undoing a fix brings back the one before it, so overwritten fixes move too.
        anchors.update(_fix_anchor(row.value) for row in store.history() if row.kind == MENTION)
        aligned = _align_anchors(anchors, sources, new, parse, max_length)
    pairs = {
        subject_of(one.digest, *one.spans): subject_of(other.digest, *other.spans)
        for one, other in aligned.items()
    }
    with store.transaction():
        draws = _draw_entries(store, pairs)
        store.rewrite(_moved_rows(store, pairs, aligned))
        store.write(
            {**draws, **_merged_decisions(store, pairs), (SETTING, "texts"): sorted(current)}
        )
        referred = decided_texts(store.entries)
        store.add_documents({digest: record.data for digest, record in new.items()})
        store.delete_documents(old.keys() - referred)
    return {digest: record for digest, record in old.items() if digest in referred}


def decided_texts(entries: Entries) -> set[str]:
    """Return the digests of the texts that the current decisions are about."""
    return {anchor.digest for anchor in _anchors(entries)}


def _anchors(entries: Entries) -> Iterator[Anchor]:
    """Yield the spans that the current decisions are about."""
    subjects = [subject for kind in (ANSWER, VERDICT, SKIP) for subject in entries.get(kind, {})]
    for _, cluster in entries.get(CLUSTER, {}).values():
        subjects += (subject for subject, _ in cluster["members"] if cluster["is_edited"])
    yield from map(_pair_anchor, subjects)
    yield from (_fix_anchor(fix) for _, fix in entries.get(MENTION, {}).values())


def _pair_anchor(subject: str) -> Anchor:
    pair_id = PairId.parse(subject)
    return Anchor(pair_id.digest, pair_id.mentions)


def _fix_anchor(fix: dict[str, Any]) -> Anchor:
    spans: list[CharRange] = [(fix["was"][0], fix["was"][1])]
    if now := fix["is"]:
        spans.append((now["start"], now["end"]))
    return Anchor(fix["digest"], tuple(spans))


def _align_anchors(
    anchors: Collection[Anchor],
    old: Mapping[str, Record],
    new: Mapping[str, Record],
    parse: ParseRecords,
    max_length: int,
) -> dict[Anchor, Anchor]:
    """Find the anchors, and with them every candidate pair of the old texts, in the new texts."""
    wanted = {anchor for anchor in anchors if anchor.digest in old}
    starts: dict[str, list[int]] = defaultdict(list)
    # A stored text may be longer than `max_length` allows now.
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
            pair_ids = (PairId.of(digest, mentions[a], mentions[b])[0] for a, b in found.pairs)
            wanted.update(Anchor(digest, pair_id.mentions) for pair_id in pair_ids)
    sources, targets = (
        {
            digest: TextVersion(record.id, record.text, starts[digest])
            for digest, record in own.items()
        }
        for own in (old, new)
    )
    return align(sorted(wanted), sources, targets)


def _draw_entries(store: Store, pairs: Mapping[str, str]) -> dict[EntryKey, Any]:
    """Return the entries by which moved pairs keep their place in the audit's order."""
    if not store[VERDICT]:
        return {}
    # If two versions of a pair move to one place, the one that was judged last is drawn there.
    ordered = sorted(pairs, key=lambda subject: store.version(VERDICT, subject))
    values: dict[EntryKey, Any] = {
        (DRAW, subject): None for subject in pairs if subject in store[DRAW]
    }
    for subject in ordered:
        if pairs[subject] not in store[VERDICT]:
            values[DRAW, pairs[subject]] = store.value(DRAW, subject) or subject
    return values


def _merged_decisions(store: Store, pairs: Mapping[str, str]) -> dict[EntryKey, Any]:
    """Return the entries that join the decisions made on two versions of one pair.

    Release 0.1.0 asked about a pair again after any edit to its document. The later decision wins.
    """
    values: dict[EntryKey, Any] = {}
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
    store: Store, pairs: Mapping[str, str], aligned: Mapping[Anchor, Anchor]
) -> Iterator[LogRow]:
    """Yield the rows of the log that change. No decision moves onto another one.

    pairs: the new id of each pair that was found again, by its old one.
    """
    histories: dict[EntryKey, list[LogRow]] = defaultdict(list)
    for row in store.history() if aligned else ():
        if row.kind == CLUSTER and row.value:
            if (cluster := with_members_moved(row.value, pairs)) != row.value:
                yield row._replace(value=cluster)
        else:
            histories[row.kind, row.subject].append(row)
    for kinds in _MOVED_TOGETHER:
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
    yield from _moved_fixes(store, histories, aligned)


def _moved_fixes(
    store: Store, histories: Mapping[EntryKey, list[LogRow]], aligned: Mapping[Anchor, Anchor]
) -> Iterator[LogRow]:
    """Yield the log's rows for each fix that moves. Of two with one target, the newer moves."""
    taken = {subject for kind, subject in histories if kind == MENTION}
    for subject, (_, current_fix) in sorted(store[MENTION].items(), key=lambda e: -e[1].version):
        if not (moved := aligned.get(_fix_anchor(current_fix))):
            continue
        if (target := subject_of(moved.digest, moved.spans[0])) in taken:
            continue
        taken.add(target)
        for row in histories[MENTION, subject]:
            # An earlier state of the fix that cannot be found again takes the current one's value.
            is_aligned = (anchor := _fix_anchor(row.value)) in aligned
            fix, (digest, spans) = (
                (row.value, aligned[anchor]) if is_aligned else (current_fix, moved)
            )
            now = fix["is"] and {**fix["is"], "start": spans[-1][0], "end": spans[-1][1]}
            yield row._replace(subject=target, value={"digest": digest, "was": spans[0], "is": now})
