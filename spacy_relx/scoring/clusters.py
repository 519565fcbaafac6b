"""Scores discovered clusters against gold relations."""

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
from .relations import judged_pairs, pair_key

#: A gold label, and whether its head is the head that the clusterer chose.
DirectedLabel = tuple[str, bool]


def b_cubed(classes: Sequence[Hashable], clusters: Sequence[Hashable | None]) -> dict[str, float]:
    """Return the B³ precision, recall and F1 of a clustering (Bagga and Baldwin, 1998).

    classes, clusters: the gold class and the cluster of each item. An item with the cluster None
        counts as a cluster of one.
    """
    clusters = [object() if cluster is None else cluster for cluster in clusters]
    cells = Counter(zip(classes, clusters, strict=True))
    class_sizes, cluster_sizes, size = Counter(classes), Counter(clusters), max(len(classes), 1)
    precision = sum(n * n / cluster_sizes[cluster] for (_, cluster), n in cells.items()) / size
    recall = sum(n * n / class_sizes[name] for (name, _), n in cells.items()) / size
    f1 = 2 * precision * recall / (precision + recall) if cells else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}


def one_to_one(classes: Sequence[str], clusters: Sequence[str | None]) -> dict[str, float]:
    """Return the precision, recall and F1 of the best matching of classes to clusters.

    As in Chen et al. (2006), each class gets at most one cluster, so that the total overlap is
    greatest. Precision and recall are means over the classes, and a class with no cluster scores 0.
    """
    cells = Counter(zip(classes, clusters, strict=True))
    class_sizes, cluster_sizes = Counter(classes), Counter(c for c in clusters if c is not None)
    overlap = np.array([cells[name, c] for name in class_sizes for c in cluster_sizes])
    overlap = overlap.reshape(len(class_sizes), len(cluster_sizes))
    rows, columns = linear_sum_assignment(overlap, maximize=True)
    matched, n_classes = overlap[rows, columns], max(len(class_sizes), 1)
    precision = float(np.sum(matched / np.array([*cluster_sizes.values()])[columns])) / n_classes
    recall = float(np.sum(matched / np.array([*class_sizes.values()])[rows])) / n_classes
    f1 = 2 * precision * recall / (precision + recall) if precision else 0.0
    return {"precision": precision, "recall": recall, "f1": f1}


@dataclass
class ClusterScorer:
    """Scores clusters by B³, by one-to-one matching, and by the F1 of their majority labels.

    symmetric: the labels whose direction does not count.
    classes, clusters: the label and the cluster of each gold relation so far.
    votes: for each cluster, how often its pairs have each gold label. None is unrelated.
    """

    symmetric: Collection[str] = ()
    classes: list[str] = field(default_factory=list)
    clusters: list[str | None] = field(default_factory=list)
    votes: dict[str, Counter[DirectedLabel | None]] = field(
        default_factory=lambda: defaultdict(Counter)
    )

    def add(self, gold: Doc, relations: Iterable[Relation]) -> None:
        """Count one document. The label of each of the `relations` is the name of its cluster."""
        found = {pair_key(r.head, r.tail): r for r in relations}
        judged, related = judged_pairs(gold), set()
        for truth in storage.get_relations(gold):
            if truth.label is None:
                continue
            related.add(pair := pair_key(truth.head, truth.tail))
            self.classes.append(truth.label)
            self.clusters.append(found[pair].label if pair in found else None)
            if pair in found:
                is_same_head = char_range(found[pair].head) == char_range(truth.head)
                agrees = is_same_head or truth.label in self.symmetric
                self.votes[str(found[pair].label)][truth.label, agrees] += 1
        for pair in found.keys() - related:
            if judged is None or pair in judged:
                self.votes[str(found[pair].label)][None] += 1

    def majorities(self) -> dict[str | None, DirectedLabel]:
        """Return each cluster's commonest gold label, unless "unrelated" is commoner."""
        commonest = {cluster: votes.most_common(1)[0][0] for cluster, votes in self.votes.items()}
        return {cluster: label for cluster, label in commonest.items() if label}

    def scores(self) -> dict[str, Any]:
        """Return the scores of all the documents that were added."""
        majorities = [(self.votes[str(name)], label) for name, label in self.majorities().items()]
        right = sum(votes[label] for votes, label in majorities)
        named = sum(votes.total() for votes, _ in majorities)
        return {
            "n_clusters": len(self.votes),
            "b_cubed": b_cubed(self.classes, self.clusters),
            "one_to_one": one_to_one(self.classes, self.clusters),
            "majority_f1": 2 * right / max(named + len(self.classes), 1),
        }
