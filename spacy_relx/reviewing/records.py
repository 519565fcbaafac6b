"""A review as records: to train on, to extract from, and with the user's word over the model's."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from spacy.tokens import Span

from ..doc import storage
from ..doc.candidates import Candidates
from ..doc.hidden import Visible
from ..doc.sentences import sentences_around
from ..formats.citations import SENTENCE
from ..formats.pieces import joined
from ..formats.record import Record
from .audit import Finding, read_verdicts
from .cards import modality
from .catalog import Catalog
from .letters import unwrapped
from .places import Claim
from .workspace import ANSWERED, Workspace

REVIEW = "review"

#: A claim by its words and not its place: the pair in its sentence, the label, and the direction.
Statement = tuple[tuple[str, ...], str | None, bool]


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


def reviewed_records(workspace: Workspace, findings: Iterable[Finding]) -> Iterator[Record]:
    """Yield the corpus with these findings, less those judged wrong, and all that was accepted."""
    catalog, texts, schema = workspace.catalog, workspace.texts, workspace.schema
    symmetric, entries = schema.symmetric, workspace.store.entries
    judged = read_verdicts(entries, symmetric)
    refused = [claim for claim, is_right in judged.items() if not is_right]
    refused += (claim for claim in workspace.answers() if not claim.label)
    # A copy of a document may have been edited, or a new one may repeat a sentence.
    wrong = {_statement(catalog, c) for c in refused if catalog.row(c.place) is not None}
    reported: dict[Claim, tuple[float, str | None]] = {
        claim: (round(score, 4), mood)
        for claim, score, mood in findings
        if claim not in judged and not (wrong and _is_among(catalog, claim, wrong))
    }
    accepted = [claim for claim in workspace.answers() if claim.label]
    accepted += (claim for claim, is_right in read_verdicts(entries).items() if is_right)
    reported |= {claim: (1.0, None) for claim in accepted if catalog.admits(schema, claim)}
    relations, visible = defaultdict(list), cache(Visible)
    for claim, (score, mood) in reported.items():
        for row in catalog.rows(claim.place):
            head, tail = catalog.pairs.spans(row)[:: 1 if claim.forward else -1]
            sentence = _sentence(catalog, row)
            fields = {
                "label": claim.label,
                "score": score,
                "source": REVIEW,
                "modality": mood or modality(visible(head.doc), head, tail, claim.label),
                SENTENCE: [sentence.start_char, sentence.end_char],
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


def _sentence(catalog: Catalog, row: int) -> Span:
    first, second = catalog.pairs.spans(row)
    pair = first.doc[first.start : max(first.end, second.end)]
    return sentences_around(pair, catalog.texts.starts[catalog.doc_index[row]])


def _statement(catalog: Catalog, claim: Claim) -> Statement:
    row = catalog.row(claim.place)
    assert row is not None
    (first, second), sentence = catalog.pairs.spans(row), _sentence(catalog, row)
    names = (unwrapped(storage.full_name(span)) for span in (first, second))
    before = unwrapped(first.doc[sentence.start : first.start].text)
    between = unwrapped(first.doc[first.start : second.start].text)
    return (*names, before, between, unwrapped(sentence.text)), claim.label, claim.forward


def _is_among(catalog: Catalog, claim: Claim, wrong: Collection[Statement]) -> bool:
    """Whether the same words were judged not to state this, or to state no relation at all."""
    words, *_ = statement = _statement(catalog, claim)
    return statement in wrong or (words, None, True) in wrong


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
