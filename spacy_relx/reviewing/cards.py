"""Describes a pair in its sentences as plain data, which the page shows as a card."""

from typing import Any

from spacy.tokens import Span

from ..doc import storage
from ..doc.citing import DocCiter
from ..doc.hidden import Visible
from ..doc.relation import Relation
from ..formats.citations import Citer, quote, shown
from ..formats.record import Record
from ..modality import modality_of
from ..names import normalizing
from ..util.words import one_line
from ..viz.highlighting import marked_pieces
from .pair_ids import PairId
from .store import ANSWER
from .workspace import Workspace

SHORT_CONTEXT, LONG_CONTEXT = 110, 400
N_TOKENS_BEFORE = 40


def card(
    workspace: Workspace,
    pair_id: PairId,
    forward: bool = True,
    is_long: bool = False,
    guess: str | None = None,
) -> dict[str, Any]:
    """Return a pair's mentions, cited sentences, document and stored answer.

    The sentences are under "pieces", as `marked_pieces` cuts them.

    forward: whether to mark the first mention as the head.
    is_long: give more of them, the words before them, and the tokens for fixing a mention.
    guess: a relation to show the pair with, and whose qualifiers to give.
    """
    texts, catalog = workspace.texts, workspace.catalog
    if (row := catalog.row(pair_id)) is None:
        index, first, second = texts.locate(pair_id)
    else:
        index, (first, second) = int(catalog.doc_index[row]), catalog.pairs.spans(row)
    doc, record = texts.docs[index], texts.records[index]
    cite = DocCiter(doc, catalog.found[index].mentions)
    head, tail = (first, second) if forward else (second, first)
    cited = cite(head, tail)
    passages = quote(record.text, cited)
    answer = workspace.store[ANSWER].get(str(pair_id))
    data = {
        "pair": str(pair_id),
        "forward": forward,
        "mentions": [mention_fields(first), mention_fields(second)],
        "pieces": marked_pieces(passages, cited.marks, LONG_CONTEXT if is_long else SHORT_CONTEXT),
        "document": title_of(record),
        "answer": answer and {key: answer.value[key] for key in ("label", "forward")},
        "version": answer.version if answer else 0,
        "guess": guess,
        "qualifiers": _qualifiers(workspace, head, tail, guess),
    }
    if is_long:
        spans = [cite.span((passage.start, passage.end)) for passage in passages]
        before = doc[max(spans[0].start - N_TOKENS_BEFORE, 0) : spans[0].start]
        data["before"] = "… " * bool(before.start) + one_line(before.text)
        # A token's last item is the number of its passage. No mention may reach across a gap.
        data["tokens"] = [
            [token.text, token.idx, token.idx + len(token), number]
            for number, span in enumerate(spans)
            for token in span
            if not token.is_space
        ]
    return data


def modality(visible: Visible, head: Span, tail: Span, label: str | None) -> str:
    """Return a claim's modality as `extract` reads it: in the Doc without its hidden tokens."""
    return modality_of(visible.inward(head), visible.inward(tail), label or "")


def title_of(record: Record) -> str:
    return Citer(record).source(0)["title"] or shown(record.id)


def _qualifiers(workspace: Workspace, head: Span, tail: Span, label: str | None) -> dict[str, str]:
    if label is None:
        return {}
    (relation,) = workspace.qualifier.qualified([Relation(head, tail, label)])
    return {role: one_line(span.text) for role, span in relation.qualifiers.items()}


def mention_fields(span: Span) -> dict[str, Any]:
    """Return a mention as plain data, with its entity's full name if that is not its text."""
    text, entity = map(normalizing.visible, (span.text, storage.full_name(span)))
    return {**storage.span_fields(span), "text": text, "entity": entity if entity != text else None}
