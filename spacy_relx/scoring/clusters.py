"""Scores of discovered clusters against gold relations."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc

from ..doc import storage
from ..doc.relation import Relation
from .relations import judged_pairs, place

Answer = tuple[str, bool]  # a label, and whether its head is the discovered head


def b_cubed(classes: Sequence[Hashable], clusters: Sequence[Hashable | None]) -> dict[str, float]:
    """B³ (Bagga and Baldwin, 1998). An item with no cluster is a cluster of one."""
    clusters = [object() if cluster is None else cluster for cluster in clusters]
    cells = Counter(zip(classes, clusters, strict=True))
    class_sizes, cluster_sizes, size = Counter(classes), Counter(clusters), max(len(classes), 1)
    precision = sum(n * n / cluster_sizes[cluster] for (_, cluster), n in cells.items()) / size
    recall = sum(n * n / class_sizes[name] for (name, _), n in cells.items()) / size
    f1 = 2 * precision * recall / (precision + recall) if cells else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}


@dataclass
class ClusterScorer:
    """B³ over the gold relations, and the F1 if each cluster took its majority's name."""

    symmetric: Collection[str] = ()
    classes: list[str] = field(default_factory=list)
    clusters: list[str | None] = field(default_factory=list)
    votes: dict[str, Counter[Answer | None]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, gold: Doc, relations: Iterable[Relation]) -> None:
        found = {frozenset((place(r.head), place(r.tail))): r for r in relations}
        judged, related = judged_pairs(gold), set()
        for truth in storage.get_relations(gold):
            if truth.label is None:
                continue
            related.add(pair := frozenset((place(truth.head), place(truth.tail))))
            self.classes.append(truth.label)
            self.clusters.append(found[pair].label if pair in found else None)
            if pair in found:
                agrees = truth.label in self.symmetric or place(found[pair].head) == place(
                    truth.head
                )
                self.votes[str(found[pair].label)][truth.label, agrees] += 1
        for pair in found.keys() - related:
            if judged is None or pair in judged:
                self.votes[str(found[pair].label)][None] += 1

    def scores(self) -> dict[str, Any]:
        right = named = 0
        for votes in self.votes.values():
            majority, count = votes.most_common(1)[0]
            if majority is not None:
                right, named = right + count, named + votes.total()
        return {
            "n_clusters": len(self.votes),
            "b_cubed": b_cubed(self.classes, self.clusters),
            "majority_f1": 2 * right / max(named + len(self.classes), 1),
        }
