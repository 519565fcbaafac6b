"""Prepares records for annotation tools, and counts what a tool's format cannot hold."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ...errors import warn
from ..record import FIELDS, PREDICTED, Record
from ..skipped import Skipped
from . import labels, qualifiers

_SPAN_KEYS = ("start", "end", "label")
_RELATION_KEYS = ("head", "tail", "label", "modality")
PREDICTION_KEYS = ("score", "source", "rule", "cluster")


@dataclass(frozen=True)
class OutgoingRecord:
    """A record that is ready to be written for a tool: every span and relation has a label.

    metadata: the id, the user's keys, and "partial" if unlabeled pairs may still be related.
    is_reviewed: whether people labeled it, as opposed to a model or nobody.
    lost: counts, by reason, of what the format cannot hold. The writer adds to it.
    """

    original: Record
    metadata: dict[str, Any]
    spans: list[dict[str, Any]]
    relations: list[dict[str, Any]]
    is_reviewed: bool
    lost: Counter[str]

    @property
    def text(self) -> str:
        return self.original.text

    def text_of(self, span: dict[str, Any]) -> str:
        return self.text[span["start"] : span["end"]]

    def count_lost_fields(self, *held: str) -> None:
        """Count as lost the optional fields of spans and relations, except those in `held`."""
        count_keys(self.spans, (*_SPAN_KEYS, *held), "spans", self.lost)
        count_keys(self.relations, (*_RELATION_KEYS, *held), "relations", self.lost)

    def count_if_unlabeled(self) -> None:
        """Count as lost that the record is unlabeled, which some formats have no way to say."""
        if self.spans and not self.original.is_labeled:
            self.lost["marks that a document is unlabeled, which the format cannot hold"] += 1


def outgoing_records(records: Iterable[Record], skipped: Skipped) -> Iterator[OutgoingRecord]:
    """Yield each record ready for writing, and then add what its writer lost to `skipped`."""
    for given in records:
        record, lost = given.with_facts_placed(), Counter[str]()
        if given.facts:
            warn(
                "This format links mentions, and not entities. Each fact is written as a relation "
                "between the nearest two mentions of its entities, in a partial document."
            )
        metadata = {
            key: value for key, value in record.data.items() if key not in (*FIELDS, PREDICTED)
        }
        if record.id is not None:
            metadata = {"id": record.id, **metadata}
        if record.data.get("partial") or record.has("pairs"):
            metadata["partial"] = True
        spans = [{**s, "label": s.get("label") or labels.UNTYPED} for s in record.items("spans")]
        relations = [_spelled(r, lost) for r in (*record.items("relations"), *_unrelated(record))]
        relations += qualifiers.as_arcs(record.items("relations"), lost)
        if record.has("pairs"):
            lost["lists of the only pairs to judge, which the format cannot hold"] += 1
        is_reviewed = record.is_labeled and not _is_predicted(record)
        yield OutgoingRecord(record, metadata, spans, relations, is_reviewed, lost)
        skipped.add_all(lost, record.origin)


def count_keys(
    items: Iterable[dict[str, Any]], held: Collection[str], owners: str, lost: Counter[str]
) -> None:
    """Count in `lost` each key of the items that is not `held`. `owners` names the items."""
    keys = (key for item in items for key in item if key not in held and item[key] is not None)
    lost.update(f'"{key}" of {owners}, which the format cannot hold' for key in keys)


def _is_predicted(record: Record) -> bool:
    has_source = any(relation.get("source") for relation in record.items("relations"))
    return has_source or bool(record.data.get(PREDICTED))


def _spelled(relation: dict[str, Any], lost: Counter[str]) -> dict[str, Any]:
    if relation.get("modality") == "unknown":
        lost['the modality "unknown", which the format cannot hold'] += 1
    fields = {
        key: value for key, value in relation.items() if key not in ("modality", "qualifiers")
    }
    return {**fields, "label": labels.spell(relation)}


def _unrelated(record: Record) -> list[dict[str, Any]]:
    """Return a relation with no label for each listed pair that has no relation."""
    if not record.is_labeled or record.data.get("partial") or _is_predicted(record):
        return []
    answered = {frozenset((r["head"], r["tail"])) for r in record.items("relations")}
    pairs = (pair for pair in record.items("pairs") if frozenset(pair) not in answered)
    return [{"head": head, "tail": tail, "label": None} for head, tail in pairs]
