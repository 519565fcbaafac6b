"""Finds what is wrong with labeled data, or would make its scores too good."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product, starmap

import numpy as np
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.candidates import get_candidates
from ..doc.char_ranges import char_range
from ..doc.label_set import LabelSet
from ..doc.schema import Schema
from ..doc.sentences import sentence_starts, sentences_around
from ..util.words import one_line
from .relations import PairKey, judged_pairs, pair_key

FEW_EXAMPLES = 5

#: For each of two mentions: the text of its sentence, and its character offsets in that.
PairInSentence = tuple[tuple[str, int, int], tuple[str, int, int]]


@dataclass
class Findings:
    """Collects the problems in labeled data: for each kind of problem, a line for each case."""

    cases: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, kind: str, where: object, case: str) -> None:
        """Note one case, which is shown after the file and record that `where` names, if any."""
        self.cases[kind].append(f"{where}: {case}" if where else case)


@dataclass
class Split:
    """Counts the training or the test documents, and notes their problems in `findings`.

    answers: the labels of each judged pair, and the record that first gave them.
    facts: the record that first states each head, label and tail.
    """

    findings: Findings
    schema: Schema
    n_documents: int = 0
    n_labeled: int = 0
    n_pairs: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    types: Counter[str] = field(default_factory=Counter)
    answers: dict[PairInSentence, tuple[frozenset[str], str]] = field(default_factory=dict)
    facts: dict[tuple[str, ...], str] = field(default_factory=dict)

    def add(self, gold: Doc, processed: Doc, origin: str) -> None:
        """Count and check one labeled document.

        processed: the same document with a parse and candidates, but without its relations.
        origin: the file and record that it came from.
        """
        self.n_labeled += 1
        found, starts = get_candidates(processed), sentence_starts(processed)
        self.n_pairs += len(found.pairs)
        self.types.update(mention.label_ for mention in found.mentions)
        pairs = [(found.mentions[i], found.mentions[j]) for i, j in found.pairs.tolist()]
        proposed = {pair_key(*pair) for pair in pairs}
        judged, gold_labels = judged_pairs(gold), defaultdict[PairKey, set[str]](set)
        for relation in storage.get_relations(gold):
            head, tail, label = relation.head, relation.tail, relation.label
            key = pair_key(head, tail)
            if label is None:
                gold_labels[key].add("unrelated")
                continue
            is_reversed = tail.start < head.start and label not in self.schema.symmetric
            gold_labels[key].add(f"{label} (reversed)" if is_reversed else label)
            self.labels[label] += 1
            case = f"{one_line(head.text)!r} {label} {one_line(tail.text)!r}"
            self.facts.setdefault((head.text.casefold(), label, tail.text.casefold()), origin)
            if not self.schema.allows(label, head.label_, tail.label_):
                self.findings.add("Relations between types that the schema forbids", origin, case)
            elif key not in proposed:
                cause = _why_missed(relation.span, starts, found.given)
                self.findings.add(f"Relations that are no candidate: {cause}", origin, case)
        # Which pairs of mentions state a fact is unknown, so those pairs have no answer.
        unknown = self._add_facts(gold, proposed, origin)
        for pair in pairs:
            key = pair_key(*pair)
            if key in gold_labels or (key not in unknown and (judged is None or key in judged)):
                answer = frozenset(gold_labels.get(key, ["unrelated"]))
                self._note_answer(pair, starts, answer, origin)

    def _add_facts(self, gold: Doc, proposed: set[PairKey], origin: str) -> set[PairKey]:
        """Count and check a document's facts, and return the candidates that may state one."""
        facts, mentions = storage.get_facts(gold) or (), defaultdict(list)
        for span in gold.spans.get(storage.GIVEN_MENTIONS, ()) if facts else ():
            mentions[storage.full_name(span)].append(span)
        unrelated = {pair_key(fact.head, fact.tail) for fact in facts if fact.label is None}
        stating: set[PairKey] = set()
        for fact in facts:
            if (label := fact.label) is None:
                continue
            head, tail = storage.full_name(fact.head), storage.full_name(fact.tail)
            self.labels[label] += 1
            self.facts.setdefault((head.casefold(), label, tail.casefold()), origin)
            pairs = list(product(mentions[head], mentions[tail]))
            stating |= (own := proposed.intersection(starmap(pair_key, pairs)))
            case = f"{one_line(head)!r} {label} {one_line(tail)!r}"
            if pair_key(fact.head, fact.tail) in unrelated:
                self.findings.add("Contradictions: a pair is both related and not", origin, case)
            if not any(self.schema.allows(label, one.label_, other.label_) for one, other in pairs):
                self.findings.add("Facts between types that the schema forbids", origin, case)
            elif not own:
                self.findings.add("Facts whose entities are in no candidate pair", origin, case)
        return stating

    def _note_answer(
        self, pair: tuple[Span, Span], starts: np.ndarray, answer: frozenset[str], origin: str
    ) -> None:
        """Remember a pair's labels, and report any conflict among them or with an earlier copy."""
        first, second = sorted(pair, key=char_range)
        key = _in_sentence(first, starts), _in_sentence(second, starts)
        earlier, where = self.answers.setdefault(key, (answer, origin))
        shown = f"{one_line(first.text)!r} and {one_line(second.text)!r} are {_listed(answer)}"
        if answer != earlier:
            case = f"{shown}, but {_listed(earlier)} in {where}"
            self.findings.add("Contradictions: one sentence with two answers", origin, case)
        elif "unrelated" in answer and len(answer) > 1:
            self.findings.add("Contradictions: a pair is both related and not", origin, shown)


def compare_labels(train: Split, test: Split | None) -> Iterator[tuple[str, str]]:
    """Yield the problems with the set of labels, each as its kind and its case."""
    labels = train.labels + (test.labels if test else Counter())
    spellings = LabelSet()
    for label, _ in labels.most_common():
        if (usual := spellings.add(label)) != label:
            yield "Labels with two spellings", f"{label!r} and {usual!r}"
        if train.schema and label not in train.schema:
            yield "Labels that the schema lacks", label
        if train.labels[label] < FEW_EXAMPLES:
            kind = f"Labels with fewer than {FEW_EXAMPLES} training examples"
            yield kind, f"{label} has {train.labels[label]}"


def overlap(train: Split, test: Split) -> Iterator[tuple[str, str]]:
    """Yield the test sentences and facts that are in the training data, as kinds and cases.

    A model is right more often on what it has seen than it will be on new text.
    """
    seen = _sentences(train)
    for sentence, origin in _sentences(test).items():
        if sentence in seen:
            case = f"{origin}: as in {seen[sentence]}"
            yield "Test sentences that are in the training data", case
    for fact, origin in test.facts.items():
        if fact in train.facts:
            case = f"{origin}: {', '.join(fact)}"
            yield "Test facts whose names have that label in training", case


def _sentences(split: Split) -> dict[str, str]:
    """Return the record of each sentence that ends a judged pair, by its case-folded text."""
    answers = split.answers.items()
    return {one_line(text).casefold(): origin for (_, (text, _, _)), (_, origin) in answers}


def _in_sentence(mention: Span, starts: np.ndarray) -> tuple[str, int, int]:
    sentence, (start, end) = sentences_around(mention, starts), char_range(mention)
    return sentence.text.strip(), start - sentence.start_char, end - sentence.start_char


def _why_missed(span: Span, starts: np.ndarray, is_given: bool) -> str:
    """Return why a relation that covers this span is not among the candidates."""
    if is_given:
        return 'not among the "pairs"'
    if ((span.start < starts) & (starts < span.end)).any():
        return "across a sentence break (see `sentence_window`)"
    return "too many mentions between (see `max_distance`)"


def _listed(answer: frozenset[str]) -> str:
    return " and ".join(sorted(answer))
