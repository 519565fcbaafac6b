"""The user's decisions that are kept but no longer apply, each with the reason."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..formats.citations import shown
from ..viz.pieces import marked_pieces
from .audit import read_verdicts
from .cards import SHORT_CONTEXT
from .places import Bounds, Claim, Place
from .store import CLUSTER, MENTION, VERDICT
from .workspace import TEACHING, Workspace

CHANGED = "Its sentence was changed, or is no longer in the documents."
STILL_TEACHES = "The answer still teaches, but gives no fact."
NO_PAIR = "One of its names was removed, or moved onto other words."
FORBIDDEN = "The schema does not allow it."
EMPTY = "None of its pairs is in the documents any more."


class Lapse(NamedTuple):
    """A decision that no longer applies.

    kind: "answer", "verdict", "fix" or "cluster".
    spans: where in the text with this digest the decision was made, the head first.
    """

    kind: str
    decision: str
    cause: str
    digest: str
    spans: tuple[Bounds, ...]


def lapses(workspace: Workspace) -> list[Lapse]:
    """Return the decisions that have no effect on the facts of the current documents."""

    def find(_: object) -> list[Lapse]:
        return [*_claims(workspace), *_fixes(workspace), *_clusters(workspace)]

    return workspace.kept("lapses", workspace.store.revision(*TEACHING, VERDICT), find)


def described(workspace: Workspace, lapse: Lapse) -> dict[str, Any]:
    """Return a lapse as plain data, with its words as they were, if that text is still known."""
    record, pieces = workspace.texts.record(lapse.digest), []
    if record:
        head, tail = (range(*lapse.spans[index]) for index in (0, -1))
        pieces = marked_pieces(record.text, head, tail, SHORT_CONTEXT)
    return {
        "kind": lapse.kind,
        "decision": lapse.decision,
        "cause": lapse.cause,
        "document": shown(record.id) if record else "",
        "pieces": pieces,
    }


def _claims(workspace: Workspace) -> Iterator[Lapse]:
    catalog, schema = workspace.catalog, workspace.schema
    decisions = [("answer", claim, claim.label or "unrelated") for claim in workspace.answers()]
    for claim, is_right in read_verdicts(workspace.store.entries).items():
        decisions.append(("verdict", claim, f"{claim.label} is {'right' if is_right else 'wrong'}"))
    for kind, claim, decision in decisions:
        place, row = claim.place, catalog.row(claim.place)
        is_usable = row is not None and catalog.admits(schema, claim)
        if place.digest not in workspace.texts.current:
            cause = f"{CHANGED} {STILL_TEACHES}" if is_usable and kind == "answer" else CHANGED
        elif is_usable:
            continue
        else:
            cause = FORBIDDEN if row is not None or _has_mentions(workspace, place) else NO_PAIR
        yield Lapse(kind, decision, cause, place.digest, _head_first(claim))


def _has_mentions(workspace: Workspace, place: Place) -> bool:
    found = (workspace.catalog.found[index] for index in workspace.texts.indices[place.digest])
    bounds = {(span.start_char, span.end_char) for own in found for span in own.mentions}
    return bounds >= set(place.mentions)


def _head_first(claim: Claim) -> tuple[Bounds, ...]:
    return claim.place.mentions[:: 1 if claim.forward else -1]


def _fixes(workspace: Workspace) -> Iterator[Lapse]:
    found: dict[Lapse, None] = {}
    for _, fix in workspace.store[MENTION].values():
        if fix["digest"] not in workspace.texts.current:
            now = fix["is"]
            start, end = (now["start"], now["end"]) if now else fix["was"]
            decision = f"a name of the type {now['label']}" if now else "not a name"
            # A fix has an entry for each extent that its mention ever had, and counts once.
            found[Lapse("fix", decision, CHANGED, fix["digest"], ((start, end),))] = None
    yield from found


def _clusters(workspace: Workspace) -> Iterator[Lapse]:
    catalog, schema, current = workspace.catalog, workspace.schema, workspace.texts.current

    def claims(cluster: dict[str, Any]) -> Iterator[Claim]:
        return (Claim(Place.read(each), cluster["name"], way) for each, way in cluster["members"])

    def present(cluster: dict[str, Any]) -> Iterator[Claim]:
        in_corpus = (claim for claim in claims(cluster) if claim.place.digest in current)
        return (claim for claim in in_corpus if catalog.row(claim.place) is not None)

    for _, cluster in workspace.store[CLUSTER].values():
        if not cluster["is_edited"] or any(catalog.admits(schema, c) for c in present(cluster)):
            continue
        decision = "discarded" if cluster["is_discarded"] else cluster["name"] or "edited"
        cause, example = FORBIDDEN if any(present(cluster)) else EMPTY, next(claims(cluster))
        yield Lapse("cluster", decision, cause, example.place.digest, _head_first(example))
