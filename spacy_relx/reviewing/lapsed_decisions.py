"""Finds the user's decisions that are kept but no longer apply, each with the reason."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..doc.char_ranges import CharRange, char_range
from ..formats.citations import Citer, quote, shown
from ..viz.highlighting import marked_pieces
from .audit import read_verdicts
from .cards import SHORT_CONTEXT
from .pair_ids import PairClaim, PairId, cluster_claims
from .store import CLUSTER, MENTION, PASSAGE, VERDICT
from .workspace import TRAINING_KINDS, Workspace

CHANGED = "Its sentence was changed, or is no longer in the documents."
STILL_TRAINS = "The model still learns from the answer, but it gives no fact."
NO_PAIR = "One of its names was removed, or moved onto other words."
FORBIDDEN = "The schema does not allow it."
REWRITTEN = (
    "Its document was changed, so its passages are drawn anew. Its verdicts follow their sentences."
)
EMPTY = "None of its pairs is in the documents any more."


class LapsedDecision(NamedTuple):
    """Holds a decision that no longer applies.

    kind: "answer", "verdict", "fix", "cluster" or "passage".
    decision, cause: what was decided, and why it has no effect, in words for the page.
    spans: where in the text with this digest the decision was made, the head first.
    """

    kind: str
    decision: str
    cause: str
    digest: str
    spans: tuple[CharRange, ...]


def lapsed_decisions(workspace: Workspace) -> list[LapsedDecision]:
    """Return the decisions that have no effect on the facts of the current documents."""

    def find() -> list[LapsedDecision]:
        finders = _lapsed_claims, _lapsed_fixes, _lapsed_clusters, _lapsed_passages
        return [each for finder in finders for each in finder(workspace)]

    return workspace.cached("lapses", workspace.store.revision(*TRAINING_KINDS, VERDICT), find)


def describe_lapsed(workspace: Workspace, lapsed: LapsedDecision) -> dict[str, Any]:
    """Return a decision as plain data, with its words as they were, if that text is still known."""
    record, pieces = workspace.texts.record(lapsed.digest), []
    if record:
        cited = Citer(record).pair(lapsed.spans[0], lapsed.spans[-1])
        pieces = marked_pieces(quote(record.text, cited), cited.marks, SHORT_CONTEXT)
    return {
        "kind": lapsed.kind,
        "decision": lapsed.decision,
        "cause": lapsed.cause,
        "document": shown(record.id) if record else "",
        "pieces": pieces,
    }


def _lapsed_claims(workspace: Workspace) -> Iterator[LapsedDecision]:
    """Yield the answers and verdicts whose text has changed, or whose pair cannot be used."""
    catalog, schema = workspace.catalog, workspace.schema
    decisions = [("answer", claim, claim.label or "unrelated") for claim in workspace.answers()]
    for claim, is_right in read_verdicts(workspace.store.entries).items():
        decisions.append(("verdict", claim, f"{claim.label} is {'right' if is_right else 'wrong'}"))
    for kind, claim, decision in decisions:
        pair_id, row = claim.pair_id, catalog.row(claim.pair_id)
        is_usable = row is not None and catalog.admits(schema, claim)
        if pair_id.digest not in workspace.texts.current:
            cause = f"{CHANGED} {STILL_TRAINS}" if is_usable and kind == "answer" else CHANGED
        elif is_usable:
            continue
        else:
            cause = FORBIDDEN if row is not None or _has_mentions(workspace, pair_id) else NO_PAIR
        yield LapsedDecision(kind, decision, cause, pair_id.digest, _head_first(claim))


def _has_mentions(workspace: Workspace, pair_id: PairId) -> bool:
    found = (workspace.catalog.found[index] for index in workspace.texts.indices[pair_id.digest])
    bounds = {char_range(span) for own in found for span in own.mentions}
    return bounds >= set(pair_id.mentions)


def _head_first(claim: PairClaim) -> tuple[CharRange, ...]:
    return claim.pair_id.mentions[:: 1 if claim.forward else -1]


def _lapsed_fixes(workspace: Workspace) -> Iterator[LapsedDecision]:
    """Yield the fixes to mentions in texts that have left the corpus."""
    found: dict[LapsedDecision, None] = {}
    for _, fix in workspace.store[MENTION].values():
        if fix["digest"] not in workspace.texts.current:
            now = fix["is"]
            start, end = (now["start"], now["end"]) if now else fix["was"]
            decision = f"a name of the type {now['label']}" if now else "not a name"
            # A fix has an entry for each extent that its mention ever had, and counts once.
            found[LapsedDecision("fix", decision, CHANGED, fix["digest"], ((start, end),))] = None
    yield from found


def _lapsed_clusters(workspace: Workspace) -> Iterator[LapsedDecision]:
    """Yield the edited clusters of which no member is both in the corpus and allowed."""
    catalog, schema, current = workspace.catalog, workspace.schema, workspace.texts.current

    def present(cluster: dict[str, Any]) -> Iterator[PairClaim]:
        in_corpus = (claim for claim in cluster_claims(cluster) if claim.pair_id.digest in current)
        return (claim for claim in in_corpus if claim.pair_id in catalog)

    for _, cluster in workspace.store[CLUSTER].values():
        if not cluster["is_edited"] or any(catalog.admits(schema, c) for c in present(cluster)):
            continue
        decision = "discarded" if cluster["is_discarded"] else (cluster["name"] or "edited")
        cause = FORBIDDEN if any(present(cluster)) else EMPTY
        first = next(cluster_claims(cluster))
        yield LapsedDecision("cluster", decision, cause, first.pair_id.digest, _head_first(first))


def _lapsed_passages(workspace: Workspace) -> Iterator[LapsedDecision]:
    """Yield the passages that were read for recall, in texts that have left the corpus."""
    for digest, _, bounds in (subject.partition(".") for subject in workspace.store[PASSAGE]):
        if digest not in workspace.texts.current:
            start, end = map(int, bounds.split("-"))
            yield LapsedDecision("passage", "read in full", REWRITTEN, digest, ((start, end),))
