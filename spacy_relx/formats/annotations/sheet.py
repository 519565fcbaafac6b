"""A record as annotation programs can show it, and the count of what they cannot hold."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from ..record import FIELDS, PREDICTED, Record
from ..skipped import Skipped
from . import labels

_SPAN_KEYS = ("start", "end", "label")
_RELATION_KEYS = ("head", "tail", "label", "modality")
PREDICTION_KEYS = ("score", "source", "rule", "cluster")


@dataclass(frozen=True)
class Sheet:
    """Every span and relation has a label that is a name.

    own: the id, the user's keys, and "partial" if the other pairs are not known to be unrelated.
    is_reviewed: whether it holds people's labels, and not a model's or none.
    """

    record: Record
    own: dict[str, Any]
    spans: list[dict[str, Any]]
    relations: list[dict[str, Any]]
    is_reviewed: bool
    lost: Counter[str]

    @property
    def text(self) -> str:
        return self.record.text

    def quote(self, span: dict[str, Any]) -> str:
        return self.text[span["start"] : span["end"]]

    def count_all_but(self, *held: str) -> None:
        """Count the further keys of spans and relations, but for those that the format holds."""
        count_keys(self.spans, (*_SPAN_KEYS, *held), "spans", self.lost)
        count_keys(self.relations, (*_RELATION_KEYS, *held), "relations", self.lost)

    def count_if_unlabeled(self) -> None:
        """For formats in which a document with spans and no relations says that it has none."""
        if self.spans and not self.record.is_labeled:
            self.lost["marks that a document is unlabeled, which the format cannot hold"] += 1


def sheets(records: Iterable[Record], skipped: Skipped) -> Iterator[Sheet]:
    """Yield each record's sheet, and then count in `skipped` what its writer has left out."""
    for record in records:
        lost = Counter[str]()
        own = {key: value for key, value in record.data.items() if key not in (*FIELDS, PREDICTED)}
        if record.id is not None:
            own = {"id": record.id, **own}
        if record.data.get("partial") or record.has("pairs"):
            own["partial"] = True
        spans = [{**s, "label": s.get("label") or labels.UNTYPED} for s in record.items("spans")]
        relations = [_spelled(r, lost) for r in (*record.items("relations"), *_unrelated(record))]
        if record.has("pairs"):
            lost["lists of the only pairs to judge, which the format cannot hold"] += 1
        is_reviewed = record.is_labeled and not _is_predicted(record)
        yield Sheet(record, own, spans, relations, is_reviewed, lost)
        skipped.add_all(lost, record.origin)


def count_keys(
    items: Iterable[dict[str, Any]], held: Collection[str], owners: str, lost: Counter[str]
) -> None:
    keys = (key for item in items for key in item if key not in held and item[key] is not None)
    lost.update(f'"{key}" of {owners}, which the format cannot hold' for key in keys)


def _is_predicted(record: Record) -> bool:
    has_source = any(relation.get("source") for relation in record.items("relations"))
    return has_source or bool(record.data.get(PREDICTED))


def _spelled(relation: dict[str, Any], lost: Counter[str]) -> dict[str, Any]:
    if relation.get("modality") == "unknown":
        lost['the modality "unknown", which the format cannot hold'] += 1
    fields = {key: value for key, value in relation.items() if key != "modality"}
    return {**fields, "label": labels.spell(relation)}


def _unrelated(record: Record) -> list[dict[str, Any]]:
    """The listed pairs that are unrelated because no relation names them."""
    if not record.is_labeled or record.data.get("partial") or _is_predicted(record):
        return []
    answered = {frozenset((r["head"], r["tail"])) for r in record.items("relations")}
    pairs = (pair for pair in record.items("pairs") if frozenset(pair) not in answered)
    return [{"head": head, "tail": tail, "label": None} for head, tail in pairs]
