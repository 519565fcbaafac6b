"""Scores predicted relations against gold ones, and finds the stage at which each miss was lost."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..doc import storage
from ..doc.candidates import MENTIONS, get_candidates
from ..doc.char_ranges import CharRange, char_range, overlaps
from ..doc.relation import Relation
from ..doc.schema import Schema
from ..formats.docs import doc_to_data
from ..formats.record import Record
from .documents import DocumentScorer, Found
from .measures import prf, share

#: A relation's head, tail and label.
SpanTriple = tuple[CharRange, CharRange, str]
#: Two mentions, in no order.
PairKey = frozenset[CharRange]
#: The stages of the pipeline at which a gold relation can be lost.
STAGES = ("mention", "candidate", "decision")
_SPACY_NAMES = {"p": "precision", "r": "recall", "f": "f1"}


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
    per_role: dict[str, PRFScore] = field(default_factory=dict)
    labeled_roles: set[str] = field(default_factory=set)

    def add(self, gold: Doc, predicted: Doc, relations: Iterable[Relation]) -> None:
        """Count one document.

        predicted: the Doc with the mentions and candidates, which explain the misses.
        relations: the predicted relations to score.
        """
        gold_relations = storage.get_relations(gold)
        by_triple = self._by_triple(gold_relations), self._by_triple(relations)
        self._score_qualifiers(*by_triple)
        expected, found = map(set, by_triple)
        if (judged := judged_pairs(gold)) is not None:
            found = {triple for triple in found if frozenset(triple[:2]) in judged}
        _score_labels(self.per_label, found, expected)
        _score_labels(self.per_type, _by_type(found), _by_type(expected))
        self.detection.score_set(_pairs(found), _pairs(expected))
        self.classified_right += len(_pairs(found & expected))
        self.missed += _explain_misses(sorted(expected - found), found, gold, predicted)

    def scores(self) -> dict[str, Any]:
        """Return the scores of all the documents that were added.

        "detection" ignores labels and directions, and "classification_accuracy" is the share of the
        detected pairs that have them right. "per_type" and "type_micro" ignore subtypes, and are
        there only if some label has one. "qualifiers" scores each role that the labels have, on
        the relations that were found.
        """
        total = sum(self.per_label.values(), PRFScore())
        in_gold = [score for score in self.per_label.values() if score.tp + score.fn]
        lost = Counter(miss["lost_at"] for miss in self.missed)
        n_gold = total.tp + total.fn
        scores = {
            "micro": prf(total),
            "macro_f1": share(sum(score.fscore for score in in_gold), len(in_gold)),
            "per_label": {label: prf(self.per_label[label]) for label in sorted(self.per_label)},
            "detection": prf(self.detection),
            "classification_accuracy": share(self.classified_right, self.detection.tp),
            "candidate_recall": share(n_gold - lost["mention"] - lost["candidate"], n_gold),
            "lost": {stage: lost[stage] for stage in STAGES},
            "missed": self.missed,
        }
        if self.per_type.keys() != self.per_label.keys():
            scores["per_type"] = {name: prf(self.per_type[name]) for name in sorted(self.per_type)}
            scores["type_micro"] = prf(sum(self.per_type.values(), PRFScore()))
        if roles := sorted(self.labeled_roles):
            scores["qualifiers"] = {
                role: prf(self.per_role.get(role, PRFScore())) for role in roles
            }
        return scores

    def _by_triple(self, relations: Iterable[Relation]) -> dict[SpanTriple, Relation]:
        triples = {}
        for relation in relations:
            head, tail = char_range(relation.head), char_range(relation.tail)
            if relation.label in self.symmetric:
                head, tail = sorted([head, tail])
            if relation.label is not None:
                triples[head, tail, relation.label] = relation
        return triples

    def _score_qualifiers(
        self, gold: dict[SpanTriple, Relation], found: dict[SpanTriple, Relation]
    ) -> None:
        """Count a qualifier as right if it overlaps the labeled one, as "$5m" does "5m"."""
        self.labeled_roles.update(role for each in gold.values() for role in each.qualifiers)
        for triple in gold.keys() & found.keys():
            expected, own = gold[triple].qualifiers, found[triple].qualifiers
            for role in {*expected, *own}:
                spans = [char_range(each[role]) for each in (expected, own) if role in each]
                is_right = len(spans) == 2 and overlaps(*spans)
                self.per_role[role] = self.per_role.get(role, PRFScore()) + PRFScore(
                    tp=is_right,
                    fp=role in own and not is_right,
                    fn=role in expected and not is_right,
                )


def score_docs(
    gold: Sequence[Doc],
    predicted: Sequence[Doc],
    relations: Iterable[Iterable[Relation]],
    symmetric: Collection[str],
) -> dict[str, Any]:
    """Score each Doc's relations by their mentions, or as facts if any gold Doc has facts."""
    by_mention, by_fact = RelationScorer(symmetric), DocumentScorer(Schema(symmetric=symmetric))
    has_facts = any(map(storage.get_facts, gold))
    for truth, doc, found in zip(gold, predicted, relations, strict=True):
        if has_facts:
            record = Record(doc_to_data(truth, truth.spans.get(storage.GIVEN_MENTIONS)))
            by_fact.add(record, Found().add(doc, found))
        else:
            by_mention.add(truth, doc, found)
    return (by_fact if has_facts else by_mention).scores()


def score_examples(
    examples: Iterable[Example], source: str, symmetric: Collection[str]
) -> dict[str, Any]:
    """Score one component's relations, in the form that `spacy train` and `nlp.evaluate` expect.

    spaCy predicts from raw text, so these scores are on predicted mentions.

    source: the name of the component.
    """
    labeled = [example for example in examples if storage.is_labeled(example.reference)]
    gold, predicted = [e.reference for e in labeled], [e.predicted for e in labeled]
    found = ([r for r in storage.get_relations(doc) if r.source == source] for doc in predicted)
    scores = score_docs(gold, predicted, found, symmetric)
    return {
        **{f"rel_micro_{short}": scores["micro"][key] for short, key in _SPACY_NAMES.items()},
        "rel_per_type": {
            label: {short: values[key] for short, key in _SPACY_NAMES.items()}
            for label, values in scores["per_label"].items()
        },
    }


def pair_key(one: Span, other: Span) -> PairKey:
    """Return what identifies a pair of mentions in either direction, and in any Doc of its text."""
    return frozenset((char_range(one), char_range(other)))


def judged_pairs(gold: Doc) -> set[PairKey] | None:
    """Return the pairs that a gold Doc has an answer for, or None if it has one for every pair."""
    listed = () if storage.get_state(gold, "partial") else storage.get_pairs(gold)
    if listed is None:
        return None
    labeled = [(relation.head, relation.tail) for relation in storage.get_relations(gold)]
    return {pair_key(*pair) for pair in (*listed, *labeled)}


def _explain_misses(
    missed: list[SpanTriple], found: set[SpanTriple], gold: Doc, predicted: Doc
) -> list[dict[str, Any]]:
    """Describe each missed relation, with the stage that lost it and what was predicted instead."""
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
    text, document, mentions, misses = gold.text, storage.get_state(gold, "id"), set(ranges), []
    for head, tail, label in missed:
        pair = frozenset((head, tail))
        stage = "decision" if pair in proposed else "candidate" if pair <= mentions else "mention"
        misses.append(
            {
                "id": document,
                "head": {"start": head[0], "end": head[1], "text": text[slice(*head)]},
                "tail": {"start": tail[0], "end": tail[1], "text": text[slice(*tail)]},
                "label": label,
                "lost_at": stage,
                "predicted": instead[head, tail],
            }
        )
    return misses


def _score_labels(
    scores: dict[str, PRFScore], found: set[SpanTriple], expected: set[SpanTriple]
) -> None:
    for label in {triple[2] for triple in expected | found}:
        scores.setdefault(label, PRFScore()).score_set(
            {triple for triple in found if triple[2] == label},
            {triple for triple in expected if triple[2] == label},
        )


def _by_type(triples: set[SpanTriple]) -> set[SpanTriple]:
    """Drop the subtype from each label, so that ACE's "ORG-AFF.Employment" becomes "ORG-AFF"."""
    return {(head, tail, label.partition(".")[0]) for head, tail, label in triples}


def _pairs(triples: set[SpanTriple]) -> set[PairKey]:
    return {frozenset(triple[:2]) for triple in triples}
