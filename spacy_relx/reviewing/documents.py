"""Shows whole documents, in which any two runs of words can be made a fact."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from ..doc.char_ranges import CharRange, char_range
from ..errors import InputError
from ..util.words import folded
from .answering import Answering
from .audit import Prediction, read_verdicts
from .cards import mention_fields, title_of
from .draft import Draft
from .pair_ids import PairClaim, PairId
from .selection import select_pair
from .store import ANSWER, VERDICT
from .texts import Texts
from .workspace import Workspace, clean_input

PAGE_SIZE = 50
#: A passage is the fewest sentences that have this many tokens, or what is left of its document.
PASSAGE_TOKENS = 40


class Documents:
    """Lists the documents, and adds the facts that a user marks. This is `ReviewSession.documents`.

    A document's id is the digest of its text. A long one is listed in several parts.
    """

    def __init__(self, workspace: Workspace, teach: Answering, draft: Draft) -> None:
        self._workspace, self._teach, self._draft = workspace, teach, draft

    def all(self, query: str = "", start: int = 0) -> dict[str, Any]:
        """Return the `total` number of documents that have these words, and a page of `hits`."""
        texts, wanted = self._workspace.texts, folded(clean_input(query))
        hits = [
            {"document": texts.digests[index], "title": title}
            for index in texts.listed()
            if wanted in folded(title := title_of(texts.records[index]))
            or wanted in self._folded_texts[index]
        ]
        return {"total": len(hits), "hits": hits[start : start + PAGE_SIZE]}

    def one(self, document: str) -> dict[str, Any]:
        """Return a document's tokens and mentions, with its answers and any drafted facts."""
        return document_view(self._workspace, document, self._draft.predictions())

    def add_fact(
        self,
        document: str,
        head: CharRange,
        tail: CharRange,
        label: str,
        types: Sequence[str | None] = (None, None),
        version: int = 0,
    ) -> dict[str, Any]:
        """Answer that two runs of words have a relation, wherever in the document they stand.

        head, tail: their characters. Words that are no mention become one.
        types: of the head and of the tail, for such words.
        version: that of the answer which this one replaces, or 0 if there is none.
        """
        workspace = self._workspace
        with workspace.store.lock:
            selection = select_pair(workspace, document, head, tail, types)
            if (
                selection.lost_at
                and workspace.texts.found[workspace.texts.index_of(document)].given
            ):
                raise InputError("This document came with its pairs, and can have no others.")
            return {**self._teach.record(selection, label, version), "pair": str(selection.pair_id)}

    @property
    def _folded_texts(self) -> list[str]:
        texts = (folded(record.text) for record in self._workspace.texts.records)
        return self._workspace.cached("folded texts", None, lambda: list(texts))


def document_view(
    workspace: Workspace, document: str, predictions: Iterable[Prediction]
) -> dict[str, Any]:
    """Return a document as the page shows it, with those of the predictions that are in it.

    A token is its text, its first and last character, and the space after it.
    """
    texts, index = workspace.texts, workspace.texts.index_of(document)
    return {
        "document": document,
        "title": title_of(texts.records[index]),
        "tokens": [[t.text, t.idx, t.idx + len(t), t.whitespace_] for t in texts.docs[index]],
        "passages": passages_in(texts, index),
        "mentions": list(map(mention_fields, workspace.catalog.found[index].mentions)),
        "facts": sorted(
            (_fact(workspace, *each) for each in _claims_in(workspace, document, predictions)),
            key=lambda fact: PairId.parse(fact["pair"]).mentions[::-1],
        ),
    }


def passages_in(texts: Texts, index: int) -> list[CharRange]:
    """Cut a Doc into runs of whole sentences, each short enough to read at a glance."""
    doc, starts, cuts = texts.docs[index], texts.starts[index].tolist(), [0]
    while (following := bisect_left(starts, cuts[-1] + PASSAGE_TOKENS)) < len(starts):
        cuts.append(starts[following])
    spans = (doc[start:end] for start, end in pairwise([*cuts, len(doc)]))
    return [char_range(span) for span in spans if span.text.strip()]


def _claims_in(
    workspace: Workspace, document: str, predictions: Iterable[Prediction]
) -> Iterator[tuple[PairClaim, str]]:
    """Yield each claim about a document with its state: "answered", "right", "wrong" or "found"."""
    entries, symmetric = workspace.store.entries, workspace.schema.symmetric
    judged = read_verdicts(entries, symmetric)
    states = {each.claim: "found" for each in predictions if each.claim not in judged}
    states |= {claim: "right" if ok else "wrong" for claim, ok in read_verdicts(entries).items()}
    states |= dict.fromkeys(workspace.answers(), "answered")
    for claim, state in states.items():
        is_shown = state != "found" or claim.pair_id in workspace.catalog
        if claim.pair_id.digest == document and is_shown:
            yield claim, state


def _fact(workspace: Workspace, claim: PairClaim, state: str) -> dict[str, Any]:
    pair, spans = str(claim.pair_id), workspace.texts.locate(claim.pair_id)[1:]
    head, tail = map(mention_fields, spans if claim.forward else spans[::-1])
    version = workspace.store.version(ANSWER if state == "answered" else VERDICT, pair)
    fields = {"pair": pair, "label": claim.label, "forward": claim.forward, "version": version}
    return {**fields, "head": head, "tail": tail, "state": state}
