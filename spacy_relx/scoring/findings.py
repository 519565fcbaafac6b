"""What is wrong with labeled data, or would make its scores too good."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.candidates import get_candidates
from ..doc.char_ranges import char_range
from ..doc.label_set import LabelSet
from ..doc.schema import Schema
from ..doc.sentences import sentence_starts, sentences_around
from ..util.words import one_line
from .relations import judged_pairs

FEW_EXAMPLES = 5

#: A sentence, and where two mentions stand in it.
PairInSentence = tuple[str, tuple[int, ...]]


@dataclass
class Findings:
    """By kind, a line for each case, which begins with where it is."""

    cases: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, kind: str, where: object, case: str) -> None:
        self.cases[kind].append(f"{where}: {case}" if where else case)


@dataclass
class Split:
    """The counts of the training or the test documents, and what they say, for comparing."""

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
        """processed: the same document with a parse and candidates, but without its relations."""
        self.n_labeled += 1
        found, starts = get_candidates(processed), sentence_starts(processed)
        self.n_pairs += len(found.pairs)
        self.types.update(mention.label_ for mention in found.mentions)
        pairs = [(found.mentions[i], found.mentions[j]) for i, j in found.pairs.tolist()]
        proposed = {frozenset(map(char_range, pair)) for pair in pairs}
        judged, said = judged_pairs(gold), defaultdict[frozenset, set[str]](set)
        for relation in storage.get_relations(gold):
            head, tail, label = relation.head, relation.tail, relation.label
            key = frozenset(map(char_range, (head, tail)))
            is_turned = tail.start < head.start and label not in self.schema.symmetric
            said[key].add("unrelated" if label is None else label + " (reversed)" * is_turned)
            if label is None:
                continue
            self.labels[label] += 1
            shown = f"{one_line(head.text)!r} {label} {one_line(tail.text)!r}"
            self.facts.setdefault((head.text.casefold(), label, tail.text.casefold()), origin)
            if not self.schema.allows(label, head.label_, tail.label_):
                self.findings.add("Relations between types that the schema forbids", origin, shown)
            elif key not in proposed:
                cause = _why_missed(relation.span, starts, found.given)
                self.findings.add(f"Relations that are no candidate: {cause}", origin, shown)
        for pair in pairs:
            if (key := frozenset(map(char_range, pair))) in said or judged is None or key in judged:
                self._note_answer(pair, starts, frozenset(said.get(key, ["unrelated"])), origin)

    def _note_answer(
        self, pair: tuple[Span, Span], starts: np.ndarray, answer: frozenset[str], origin: str
    ) -> None:
        first, second = sorted(pair, key=char_range)
        sentence = sentences_around(first.doc[first.start : max(first.end, second.end)], starts)
        offsets = tuple(
            at - sentence.start_char for at in (*char_range(first), *char_range(second))
        )
        earlier, where = self.answers.setdefault((sentence.text.strip(), offsets), (answer, origin))
        shown = f"{one_line(first.text)!r} and {one_line(second.text)!r} are {_listed(answer)}"
        if answer != earlier:
            case = f"{shown}, but {_listed(earlier)} in {where}"
            self.findings.add("Contradictions: one sentence with two answers", origin, case)
        elif "unrelated" in answer and len(answer) > 1:
            self.findings.add("Contradictions: a pair is both related and not", origin, shown)


def compare_labels(train: Split, test: Split | None) -> Iterator[tuple[str, str]]:
    """Kinds of finding, each with a case."""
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
    """A model is right more often on what it has seen than it will be on new text."""
    seen, tested = (
        {one_line(text).casefold(): origin for (text, _), (_, origin) in split.answers.items()}
        for split in (train, test)
    )
    for sentence, origin in tested.items():
        if sentence in seen:
            yield (
                "Test sentences that are in the training data",
                f"{origin}: as in {seen[sentence]}",
            )
    for fact, origin in test.facts.items():
        if fact in train.facts:
            yield (
                "Test facts whose names have that label in training",
                f"{origin}: {', '.join(fact)}",
            )


def _why_missed(span: Span, starts: np.ndarray, is_given: bool) -> str:
    if is_given:
        return 'not among the "pairs"'
    if ((span.start < starts) & (starts < span.end)).any():
        return "across a sentence break (see `sentence_window`)"
    return "too many mentions between (see `max_distance`)"


def _listed(answer: frozenset[str]) -> str:
    return " and ".join(sorted(answer))
