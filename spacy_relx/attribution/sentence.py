"""Giving each relation that was found in a sentence to the pairs that it is really about."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.hidden import Visible
from ..doc.sentences import sentence_starts, sentences_around
from ..rules.matching import within
from .brackets import bracket_objections
from .objection import Objection
from .parallels import Pair, Parallel, is_out_of_order, parallels
from .parties import party_objections

# A check is off if it would reject over these shares of one relation's labels, or of all labels.
MAX_REJECTED, MAX_REJECTED_OF_ALL = 0.1, 0.02


class Attribution:
    """Answers questions about the pairs of one Doc. All spans are those of `visible.doc`."""

    def __init__(self, visible: Visible, mentions: Iterable[Span]) -> None:
        self._doc = visible.doc
        self._mentions = sorted(map(visible.inward, mentions), key=lambda span: span.start)
        self._parallels: dict[tuple[int, int], list[Parallel]] = {}

    def objections(self, head: Span, tail: Span) -> Iterator[Objection]:
        """Yield the reasons to think that the sentence's words are about someone else."""
        mentions = within(self._mentions, self._sentence(head, tail))
        yield from bracket_objections(head, tail, mentions)
        yield from bracket_objections(tail, head, mentions)
        yield from party_objections(head, tail, mentions)

    def true_pairs(self, head: Span, tail: Span, counts: Callable[[Objection], bool]) -> list[Pair]:
        """Return the pairs to which a relation that was found for these two really belongs.

        Mostly that is the pair itself. Of several, the first is the one with the full wording.
        counts: whether an objection is reason enough to drop this relation.
        """
        sentence = self._sentence(head, tail)
        if (key := (sentence.start, sentence.end)) not in self._parallels:
            self._parallels[key] = parallels(sentence, within(self._mentions, sentence))
        found = (parallel.pairs_like(head, tail) for parallel in self._parallels[key])
        pairs = next((pairs for pairs in found if pairs is not None), None)
        if pairs is None:
            pairs = [] if is_out_of_order(head, tail, sentence) else [(head, tail)]
        return [] if pairs and any(map(counts, self.objections(*pairs[0]))) else pairs

    def _sentence(self, head: Span, tail: Span) -> Span:
        both = self._doc[min(head.start, tail.start) : max(head.end, tail.end)]
        return sentences_around(both, self._starts)

    @cached_property
    def _starts(self) -> np.ndarray:
        return sentence_starts(self._doc)


def exemptions(labeled: Sequence[Doc]) -> dict[str, list[str]]:
    """Return for each relation the checks that its labeled examples often fail.

    A user who labels "Mira's son works for Quillon" as a tie between Mira and Quillon means it. And
    where labels often record what a sentence only implies, few of them show that for all relations.
    """
    totals: Counter[str] = Counter()
    failures: Counter[tuple[str, str]] = Counter()
    for doc in labeled:
        relations = [relation for relation in storage.get_relations(doc) if relation.label]
        if not relations:
            continue
        visible = Visible(doc)
        attribution = Attribution(visible, doc.spans.get(storage.GIVEN_MENTIONS, ()))
        for relation in relations:
            label, ends = str(relation.label), map(visible.inward, (relation.head, relation.tail))
            totals[label] += 1
            failures.update({(label, each.check) for each in attribution.objections(*ends)})
    overall = Counter(check for _, check in failures.elements())
    exempt = {
        label: sorted(
            check
            for check, n_failed in overall.items()
            if n_failed > MAX_REJECTED_OF_ALL * totals.total()
            or failures[label, check] > MAX_REJECTED * n_labels
        )
        for label, n_labels in sorted(totals.items())
    }
    return {label: checks for label, checks in exempt.items() if checks}
