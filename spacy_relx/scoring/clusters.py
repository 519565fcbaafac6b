"""Scores of discovered clusters against gold relations."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from spacy.tokens import Doc

from ..doc import storage
from ..doc.char_ranges import char_range
from ..doc.relation import Relation
from .relations import judged_pairs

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


def one_to_one(classes: Sequence[str], clusters: Sequence[str | None]) -> dict[str, float]:
    """Chen et al. (2006): each class gets at most one cluster, so that the overlap is greatest.

    Precision and recall are means over the classes, and a class with no cluster scores 0.
    """
    cells = Counter(zip(classes, clusters, strict=True))
    sizes, found = Counter(classes), Counter(c for c in clusters if c is not None)
    overlap = np.array([[cells[name, c] for c in found] for name in sizes]).reshape(
        len(sizes), len(found)
    )
    rows, columns = linear_sum_assignment(overlap, maximize=True)
    precision, recall = (
        float(np.sum(overlap[rows, columns] / np.array([*totals.values()])[at]))
        / max(len(sizes), 1)
        for totals, at in ((found, columns), (sizes, rows))
    )
    f1 = 2 * precision * recall / (precision + recall) if precision else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}


@dataclass
class ClusterScorer:
    """B³ over the gold relations, and the F1 if each cluster took its majority's name."""

    symmetric: Collection[str] = ()
    classes: list[str] = field(default_factory=list)
    clusters: list[str | None] = field(default_factory=list)
    votes: dict[str, Counter[Answer | None]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, gold: Doc, relations: Iterable[Relation]) -> None:
        found = {frozenset((char_range(r.head), char_range(r.tail))): r for r in relations}
        judged, related = judged_pairs(gold), set()
        for truth in storage.get_relations(gold):
            if truth.label is None:
                continue
            related.add(pair := frozenset((char_range(truth.head), char_range(truth.tail))))
            self.classes.append(truth.label)
            self.clusters.append(found[pair].label if pair in found else None)
            if pair in found:
                agrees = truth.label in self.symmetric or char_range(
                    found[pair].head
                ) == char_range(truth.head)
                self.votes[str(found[pair].label)][truth.label, agrees] += 1
        for pair in found.keys() - related:
            if judged is None or pair in judged:
                self.votes[str(found[pair].label)][None] += 1

    def majorities(self) -> dict[str | None, Answer]:
        """Each cluster's commonest answer, unless that is "unrelated"."""
        commonest = {cluster: votes.most_common(1)[0][0] for cluster, votes in self.votes.items()}
        return {cluster: answer for cluster, answer in commonest.items() if answer}

    def scores(self) -> dict[str, Any]:
        majorities = [(self.votes[str(name)], answer) for name, answer in self.majorities().items()]
        right = sum(votes[answer] for votes, answer in majorities)
        named = sum(votes.total() for votes, _ in majorities)
        return {
            "n_clusters": len(self.votes),
            "b_cubed": b_cubed(self.classes, self.clusters),
            "one_to_one": one_to_one(self.classes, self.clusters),
            "majority_f1": 2 * right / max(named + len(self.classes), 1),
        }
