"""Turns a review into records: to train on, to extract from, and to make facts of."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from spacy.tokens import Span

from ..doc import storage
from ..doc.candidates import Candidates
from ..doc.char_ranges import char_range
from ..doc.citing import DocCiter
from ..doc.hidden import Visible
from ..doc.relation import Relation
from ..doc.sentences import sentences_around
from ..formats.citations import sentence_fields
from ..formats.pieces import joined
from ..formats.record import Record
from ..pipeline.qualifier import RelationQualifier
from ..util.words import one_line
from .aliases import entity_name
from .audit import Prediction, read_verdicts
from .cards import modality
from .catalog import Catalog
from .normalized_text import unwrapped
from .pair_ids import PairClaim
from .store import Entries
from .workspace import ANSWERED, Workspace

REVIEW = "review"

#: A claim by its words, wherever they stand: the pair in the sentence that states it, the label
#: and the direction.
Statement = tuple[tuple[str, ...], str | None, bool]


def training_records(workspace: Workspace, catalog: Catalog) -> Iterator[dict[str, Any]]:
    """Yield every document as a partial record. Those with no label are the unlabeled text."""
    texts, symmetric = workspace.texts, workspace.schema.symmetric
    relations = defaultdict(list)
    for label in workspace.labels(catalog):
        fields: dict[str, Any] = {"label": label.name}
        if label.name in symmetric:
            fields["symmetric"] = True
        if label.source != ANSWERED:
            fields |= {"source": label.source, "weight": label.weight}
        relations[catalog.doc_index[label.pair]].append(
            _relation(catalog, label.pair, label.forward, fields)
        )
    for index, record in enumerate(texts.records):
        if index in relations:
            own = _with_mentions(record, catalog.found[index])
            yield {**own, "relations": relations[index], "partial": True}
        elif index < texts.n_current:
            yield {**_with_fixes(catalog, index), "partial": True}


def corpus_records(catalog: Catalog) -> Iterator[dict[str, Any]]:
    """Yield the current documents, with their fixed mentions, for the model to extract from."""
    return (_with_fixes(catalog, index) for index in range(catalog.texts.n_current))


def reviewed_records(
    workspace: Workspace, predictions: Sequence[Prediction], threshold: float = 0.0
) -> Iterator[Record]:
    """Yield the records with the accepted claims, and the predictions that reach a threshold.

    Those that the user has rejected are left out.
    """
    catalog, texts, schema = workspace.catalog, workspace.texts, workspace.schema
    symmetric, entries = schema.symmetric, workspace.store.entries
    judged = read_verdicts(entries, symmetric)
    rejected = [claim for claim, is_right in judged.items() if not is_right]
    rejected += (claim for claim in workspace.answers() if not claim.label)
    # A copy of a document may have been edited, or a new one may repeat a sentence.
    wrong = {_statement(catalog, c) for c in rejected if c.pair_id in catalog}
    reported: dict[PairClaim, tuple[float, str | None]] = {
        claim: (round(score, 4), stated_modality)
        for claim, score, stated_modality in predictions
        if score >= threshold
        and claim not in judged
        and not (wrong and _was_rejected(catalog, claim, wrong))
    }
    accepted = [claim for claim in workspace.answers() if claim.label]
    accepted += (claim for claim, is_right in read_verdicts(entries).items() if is_right)
    modalities = {each.claim: each.modality for each in predictions}
    reported |= {
        claim: (1.0, modalities.get(claim)) for claim in accepted if catalog.admits(schema, claim)
    }
    relations, visible = defaultdict(list), cache(Visible)
    citer = cache(lambda index: DocCiter(texts.docs[index], catalog.found[index].mentions))
    for claim, (score, stated_modality) in reported.items():
        for row in catalog.rows(claim.pair_id):
            head, tail = catalog.pairs.spans(row)[:: 1 if claim.forward else -1]
            fields = {
                "label": claim.label,
                "score": score,
                "source": REVIEW,
                "modality": stated_modality or modality(visible(head.doc), head, tail, claim.label),
                **sentence_fields(citer(catalog.doc_index[row])(head, tail)),
                "symmetric": claim.label in symmetric,
            }
            relations[catalog.doc_index[row]].append(_relation(catalog, row, claim.forward, fields))
    for record, indices in zip(texts.corpus, texts.pieces, strict=True):
        if not any(index in relations for index in indices):
            continue
        pieces = []
        for index in indices:
            data = _with_mentions(texts.records[index], catalog.found[index])
            data["relations"] = relations[index]
            _add_qualifiers(data, catalog.found[index].mentions, workspace.qualifier)
            _unlink_split_names(data, entries)
            pieces.append(replace(texts.records[index], data=data))
        yield joined(record, pieces)


def _add_qualifiers(
    data: dict[str, Any], mentions: Sequence[Span], qualifier: RelationQualifier
) -> None:
    """Give the relations of a record's data their qualifiers, which become further spans."""
    relations = [
        Relation(mentions[r["head"]], mentions[r["tail"]], r["label"]) for r in data["relations"]
    ]
    for fields, relation in zip(data["relations"], qualifier.qualified(relations), strict=True):
        for role, span in relation.qualifiers.items():
            fields.setdefault("qualifiers", {})[role] = len(data["spans"])
            data["spans"].append(storage.span_fields(span))


def _unlink_split_names(data: dict[str, Any], entries: Entries) -> None:
    """Give its own name back to each mention that the user has split from its entity."""
    for span in (each for each in data["spans"] if "entity" in each):
        text = one_line(data["text"][span["start"] : span["end"]])
        span["entity"] = entity_name(entries, text, span["entity"])


def _statement(catalog: Catalog, claim: PairClaim) -> Statement:
    """Return a claim by its words, so that it can be recognized in another document."""
    row = catalog.row(claim.pair_id)
    assert row is not None
    first, second = catalog.pairs.spans(row)
    sentence = sentences_around(second, catalog.texts.starts[catalog.doc_index[row]])
    names = (unwrapped(storage.full_name(span)) for span in (first, second))
    before = unwrapped(first.doc[sentence.start : first.start].text)
    between = unwrapped(first.doc[max(first.start, sentence.start) : second.start].text)
    return (*names, before, between, unwrapped(sentence.text)), claim.label, claim.forward


def _was_rejected(catalog: Catalog, claim: PairClaim, wrong: Collection[Statement]) -> bool:
    """Return whether the same words were judged not to state this, or to state no relation."""
    words, *_ = statement = _statement(catalog, claim)
    return statement in wrong or (words, None, True) in wrong


def _with_mentions(record: Record, found: Candidates) -> dict[str, Any]:
    """Return a record's data, with these candidates in place of any that it has.

    A span that it came with keeps the user's own keys.
    """
    given = {(span["start"], span["end"]): span for span in record.items("spans")}
    spans = [given.get(char_range(each), {}) | storage.span_fields(each) for each in found.mentions]
    data = {**record.data, "spans": spans}
    return {**data, "pairs": found.pairs.tolist()} if found.given else data


def _with_fixes(catalog: Catalog, index: int) -> dict[str, Any]:
    """Return a record's data, with its mentions written out if the user has changed any."""
    record, found = catalog.texts.records[index], catalog.found[index]
    return record.data if found is catalog.texts.found[index] else _with_mentions(record, found)


def _relation(catalog: Catalog, row: int, forward: bool, fields: dict[str, Any]) -> dict[str, Any]:
    """Return a relation as records hold it, with its mentions numbered within their Doc."""
    first = catalog.pairs.doc_of.searchsorted(catalog.doc_index[row])
    head, tail = (catalog.pairs.ends[row] - first).tolist()[:: 1 if forward else -1]
    return {"head": head, "tail": tail, **fields}
