"""Scores of predicted relations against gold ones, and where the missed ones were lost."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from ..doc import storage
from ..doc.candidates import MENTIONS, get_candidates
from ..doc.char_ranges import CharRange, char_range
from ..doc.relation import Relation

SpanTriple = tuple[CharRange, CharRange, str]
STAGES = ("mention", "candidate", "decision")


@dataclass
class RelationScorer:
    """Compares Docs by character offsets. Label, direction and both spans must be right.

    A gold relation that was never a candidate is a miss. Where the gold Doc is partial or lists
    its pairs, predictions on other pairs cannot be judged, and are left out.
    """

    symmetric: Collection[str] = ()
    per_label: dict[str, PRFScore] = field(default_factory=dict)
    per_type: dict[str, PRFScore] = field(default_factory=dict)
    detection: PRFScore = field(default_factory=PRFScore)
    classified_right: int = 0
    missed: list[dict[str, Any]] = field(default_factory=list)

    def add(self, gold: Doc, predicted: Doc, relations: Iterable[Relation]) -> None:
        gold_relations = storage.get_relations(gold)
        wanted, found = self._triples(gold_relations), self._triples(relations)
        if (judged := judged_pairs(gold)) is not None:
            found = {triple for triple in found if frozenset(triple[:2]) in judged}
        _score_labels(self.per_label, found, wanted)
        _score_labels(self.per_type, _by_type(found), _by_type(wanted))
        self.detection.score_set(_pairs(found), _pairs(wanted))
        self.classified_right += len(_pairs(found & wanted))
        self.missed += _trace(sorted(wanted - found), found, gold, predicted)

    def scores(self) -> dict[str, Any]:
        total = sum(self.per_label.values(), PRFScore())
        in_gold = [score for score in self.per_label.values() if score.tp + score.fn]
        lost = Counter(miss["lost_at"] for miss in self.missed)
        n_gold = total.tp + total.fn
        scores = {
            "micro": _prf(total),
            "macro_f1": _share(sum(score.fscore for score in in_gold), len(in_gold)),
            "per_label": {label: _prf(self.per_label[label]) for label in sorted(self.per_label)},
            "detection": _prf(self.detection),
            "classification_accuracy": _share(self.classified_right, self.detection.tp),
            "candidate_recall": _share(n_gold - lost["mention"] - lost["candidate"], n_gold),
            "lost": {stage: lost[stage] for stage in STAGES},
            "missed": self.missed,
        }
        if self.per_type.keys() != self.per_label.keys():
            scores["per_type"] = {name: _prf(self.per_type[name]) for name in sorted(self.per_type)}
            scores["type_micro"] = _prf(sum(self.per_type.values(), PRFScore()))
        return scores

    def _triples(self, relations: Iterable[Relation]) -> set[SpanTriple]:
        triples = set()
        for relation in relations:
            head, tail = char_range(relation.head), char_range(relation.tail)
            if relation.label in self.symmetric:
                head, tail = sorted([head, tail])
            if relation.label is not None:
                triples.add((head, tail, relation.label))
        return triples


def judged_pairs(gold: Doc) -> set[frozenset[CharRange]] | None:
    """The pairs that a gold Doc has an answer for, or None if it has one for all."""
    listed = storage.get_pairs(gold)
    if storage.get_state(gold, "partial"):
        listed = ()
    if listed is None:
        return None
    labeled = [(relation.head, relation.tail) for relation in storage.get_relations(gold)]
    return {frozenset(map(char_range, pair)) for pair in (*listed, *labeled)}


def _trace(
    missed: list[SpanTriple], found: set[SpanTriple], gold: Doc, predicted: Doc
) -> list[dict[str, Any]]:
    """Say of each missed relation whether the mention, the candidate or the decision was lost."""
    if not missed:
        return []
    ranges: list[CharRange] = []
    proposed = set()
    if MENTIONS in predicted.spans:
        candidates = get_candidates(predicted)
        ranges = [char_range(mention) for mention in candidates.mentions]
        proposed = {frozenset((ranges[i], ranges[j])) for i, j in candidates.pairs.tolist()}
    instead = defaultdict(list)
    for head, tail, label in sorted(found):
        instead[head, tail].append(label)
        instead[tail, head].append(f"{label} (reversed)")
    text, document, mentions, traced = gold.text, storage.get_state(gold, "id"), set(ranges), []
    for head, tail, label in missed:
        pair = frozenset((head, tail))
        stage = "decision" if pair in proposed else "candidate" if pair <= mentions else "mention"
        traced.append(
            {
                "id": document,
                "head": {"start": head[0], "end": head[1], "text": text[slice(*head)]},
                "tail": {"start": tail[0], "end": tail[1], "text": text[slice(*tail)]},
                "label": label,
                "lost_at": stage,
                "predicted": instead[head, tail],
            }
        )
    return traced


def _score_labels(
    scores: dict[str, PRFScore], found: set[SpanTriple], wanted: set[SpanTriple]
) -> None:
    for label in {triple[2] for triple in wanted | found}:
        scores.setdefault(label, PRFScore()).score_set(
            {triple for triple in found if triple[2] == label},
            {triple for triple in wanted if triple[2] == label},
        )


def _by_type(triples: set[SpanTriple]) -> set[SpanTriple]:
    """A label such as ACE's "ORG-AFF.Employment" is a type and a subtype."""
    return {(head, tail, label.partition(".")[0]) for head, tail, label in triples}


def _pairs(triples: set[SpanTriple]) -> set[frozenset[CharRange]]:
    return {frozenset(triple[:2]) for triple in triples}


def _prf(score: PRFScore) -> dict[str, float]:
    n_gold, n_predicted = score.tp + score.fn, score.tp + score.fp
    return {
        "precision": _share(score.tp, n_predicted),
        "recall": _share(score.tp, n_gold),
        "f1": _share(2 * score.tp, n_gold + n_predicted),
        "gold": n_gold,
        "predicted": n_predicted,
    }


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
