"""A review as records: to train on, to extract from, and with the user's word over the model's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..doc import storage
from ..doc.candidates import Candidates
from ..formats.pieces import joined
from ..formats.record import Record
from ..rules.modality import modality_of
from .audit import Finding
from .catalog import Catalog
from .places import Claim
from .workspace import ANSWERED, Workspace

REVIEW = "review"


def training_records(workspace: Workspace, catalog: Catalog) -> Iterator[dict[str, Any]]:
    """Every document, as a partial record: those with no answer are the unlabeled text."""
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
            yield {**_as_fixed(catalog, index), "partial": True}


def corpus_records(catalog: Catalog) -> Iterator[dict[str, Any]]:
    """To extract from."""
    return (_as_fixed(catalog, index) for index in range(catalog.texts.n_current))


def reviewed_records(
    workspace: Workspace, findings: Iterable[Finding], verdicts: Mapping[Claim, bool]
) -> Iterator[Record]:
    """The corpus with these findings, less those judged wrong, and all that the user accepted."""
    catalog, texts, symmetric = workspace.catalog, workspace.texts, workspace.schema.symmetric
    scores = {each.claim: round(each.score, 4) for each in findings if each.claim not in verdicts}
    scores |= {claim: 1.0 for claim in workspace.answers() if claim.label}
    scores |= {claim: 1.0 for claim, is_right in verdicts.items() if is_right}
    relations = defaultdict(list)
    for claim, score in scores.items():
        for row in catalog.rows(claim.place):
            head, tail = catalog.pairs.spans(row)[:: 1 if claim.forward else -1]
            fields = {
                "label": claim.label,
                "score": score,
                "source": REVIEW,
                "modality": modality_of(head, tail, claim.label or ""),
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
            pieces.append(replace(texts.records[index], data=data))
        yield joined(record, pieces)


def _with_mentions(record: Record, found: Candidates) -> dict[str, Any]:
    """The record's data, with these candidates in place of any that it has."""
    data = {**record.data, "spans": list(map(storage.span_fields, found.mentions))}
    return {**data, "pairs": found.pairs.tolist()} if found.given else data


def _as_fixed(catalog: Catalog, index: int) -> dict[str, Any]:
    record, found = catalog.texts.records[index], catalog.found[index]
    return record.data if found is catalog.texts.found[index] else _with_mentions(record, found)


def _relation(catalog: Catalog, row: int, forward: bool, fields: dict[str, Any]) -> dict[str, Any]:
    first = catalog.pairs.doc_of.searchsorted(catalog.doc_index[row])
    head, tail = (catalog.pairs.ends[row] - first).tolist()[:: 1 if forward else -1]
    return {"head": head, "tail": tail, **fields}
