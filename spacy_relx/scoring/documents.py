"""Scores the distinct facts of whole documents, and finds the stage at which each miss was lost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc

from ..doc.candidates import MENTIONS, get_candidates
from ..doc.char_ranges import CharRange
from ..doc.relation import Relation
from ..doc.schema import Schema
from ..doc.storage import full_name
from ..formats.record import Record
from .labeled_facts import NOT_STATED, LabeledFacts, NamedFact, name_key
from .measures import prf, share

#: The stages of the pipeline at which a gold fact can be lost.
STAGES = ("name", "type", "pair", "decision")
#: A label with fewer gold facts has too noisy a score to count in the macro-average.
MACRO_MIN_FACTS = 10

#: A mention's full name and its type.
Mention = tuple[str, str]


@dataclass
class Found:
    """Holds what a pipeline made of one document, by the names that a table of facts would show.

    mentions: by their places in the text.
    recognized: the base pipeline's entities, which need not have become mentions.
    pairs: the candidates, each in text order.
    """

    facts: set[NamedFact] = field(default_factory=set)
    mentions: dict[CharRange, Mention] = field(default_factory=dict)
    recognized: set[Mention] = field(default_factory=set)
    pairs: set[tuple[Mention, Mention]] = field(default_factory=set)

    def add(self, doc: Doc, relations: Iterable[Relation], offset: int = 0) -> "Found":
        """Take in a processed Doc, which is the document or the piece of it at `offset`."""
        relations = [r for r in relations if r.modality not in NOT_STATED]
        self.facts |= {
            (full_name(r.head), r.label, full_name(r.tail)) for r in relations if r.label
        }
        self.recognized |= {(span.text, span.label_) for span in doc.ents}
        if MENTIONS in doc.spans:
            candidates = get_candidates(doc)
            mentions = [(full_name(span), span.label_) for span in candidates.mentions]
            for span, mention in zip(candidates.mentions, mentions, strict=True):
                self.mentions[span.start_char + offset, span.end_char + offset] = mention
            self.pairs |= {(mentions[i], mentions[j]) for i, j in candidates.pairs.tolist()}
        return self


@dataclass
class DocumentScorer:
    """Compares facts by the names of their entities, wherever in the document they were found.

    A fact counts once in each document. A name is right if it is any of its entity's names.

    own_types: what the pipeline calls each mention type that it keeps, if it was taught types.
    """

    schema: Schema = field(default_factory=Schema)
    own_types: Mapping[str, str] = field(default_factory=dict)
    per_label: dict[str, PRFScore] = field(default_factory=lambda: defaultdict(PRFScore))
    missed: list[dict[str, Any]] = field(default_factory=list)
    n_candidates: int = 0
    n_right_rows: int = 0
    n_short_rows: int = 0

    def add(self, record: Record, found: Found) -> None:
        """Count one labeled document."""
        linked = {place: name for place, (name, _) in found.mentions.items()}
        gold = LabeledFacts(record, self.schema.symmetric, linked)
        # The rows of a table: one for each fact under each pair of names that it was found with.
        rows = {
            gold.ordered((name_key(head), label, name_key(tail))): gold.resolved(
                (head, label, tail)
            )
            for head, label, tail in found.facts
        }
        facts = set(filter(gold.judges, rows.values()))
        for label in {label for _, label, _ in facts | gold.facts}:
            own = ({fact for fact in each if fact[1] == label} for each in (facts, gold.facts))
            self.per_label[label].score_set(*own)
        right = [(head, tail) for (head, _, tail), fact in rows.items() if fact in gold.facts]
        self.n_right_rows += len(right)
        self.n_short_rows += sum(not gold.short_names.isdisjoint(names) for names in right)

        reach = _Reach(gold, found, self.schema, self.own_types)
        self.n_candidates += sum(fact in facts or reach.is_candidate(fact) for fact in gold.facts)
        for fact in sorted(gold.facts - facts):
            fields = dict(zip(("head", "label", "tail"), fact, strict=True))
            self.missed.append({"id": record.id, **fields, "lost_at": reach.stage_of_loss(fact)})

    def scores(self) -> dict[str, Any]:
        """Return the scores of all the documents that were added.

        "macro_f1" is over the labels with `MACRO_MIN_FACTS`, or over all if none has so many.
        "repeats" and "short_names" are shares of the right rows: those that give another's fact
        under other names, and those that call a person by one word although the document has more.
        """
        total = sum(self.per_label.values(), PRFScore())
        per_label = {label: prf(self.per_label[label]) for label in sorted(self.per_label)}
        in_gold = [each for each in per_label.values() if each["gold"]]
        common = [each for each in in_gold if each["gold"] >= MACRO_MIN_FACTS] or in_gold
        lost = Counter(miss["lost_at"] for miss in self.missed)
        return {
            "micro": prf(total),
            "macro_f1": share(sum(each["f1"] for each in common), len(common)),
            "per_label": per_label,
            "repeats": share(self.n_right_rows - total.tp, self.n_right_rows),
            "short_names": share(self.n_short_rows, self.n_right_rows),
            "candidate_recall": share(self.n_candidates, total.tp + total.fn),
            "lost": {stage: lost[stage] for stage in STAGES},
            "missed": self.missed,
        }


class _Reach:
    """Tells how far a pipeline got with each gold entity, and with each pair of them."""

    def __init__(
        self, gold: LabeledFacts, found: Found, schema: Schema, own_types: Mapping[str, str]
    ) -> None:
        self._gold, self._schema, self._own_types = gold, schema, own_types
        mentions = set(found.mentions.values())
        mentions |= {each for each in found.recognized if own_types and each[1] not in own_types}
        entities = {name: gold.entities(name) for name, _ in mentions}
        self._types: dict[str, set[str]] = defaultdict(set)
        for name, mention_type in mentions:
            for entity in entities[name]:
                self._types[entity].add(mention_type)
        self._paired_types: dict[tuple[str, str], set[tuple[str, str]]] = defaultdict(set)
        for (first, first_type), (second, second_type) in found.pairs:
            for one, other in product(entities[first], entities[second]):
                self._paired_types[one, other].add((first_type, second_type))
                self._paired_types[other, one].add((second_type, first_type))

    def is_candidate(self, fact: NamedFact) -> bool:
        """Return whether a candidate links the fact's entities, with types that may have it."""
        head, label, tail = fact
        return any(self._schema.allows(label, *types) for types in self._paired_types[head, tail])

    def stage_of_loss(self, fact: NamedFact) -> str:
        """Return the first of the `STAGES` at which something went wrong for a missed fact."""
        head, label, tail = fact
        if not (self._types[head] and self._types[tail]):
            return "name"
        type_pairs = product(self._right_types(head), self._right_types(tail))
        if not any(self._schema.allows(label, *types) for types in type_pairs):
            return "type"
        return "decision" if self.is_candidate(fact) else "pair"

    def _right_types(self, entity: str) -> set[str]:
        """Return the entity's found types that are its gold ones, if the pipeline knows those."""
        known = {self._own_types.get(name) for name in self._gold.types[entity]} - {None}
        return self._types[entity] & known if known else self._types[entity]
