"""Giving each relation that was found in a sentence to the pairs that it is really about."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.hidden import Visible
from ..doc.sentences import sentence_starts, within
from ..doc.statements import statements
from .brackets import bracket_objections
from .objection import Objection
from .parallels import Pair, Parallel, is_out_of_order, parallels
from .parties import party_objections

# A check is off if it would reject over these shares of one relation's labels, or of all labels.
MAX_REJECTED, MAX_REJECTED_OF_ALL = 0.1, 0.02


class _Context(NamedTuple):
    """The sentence of a pair, or its sentences, with what is the same for all their pairs."""

    sentence: Span
    mentions: Sequence[Span]
    parallels: list[Parallel]


class Attribution:
    """Checks the pairs of one Doc against its parse. It takes and returns spans of the original."""

    def __init__(self, visible: Visible, mentions: Iterable[Span]) -> None:
        self._visible, self._doc = visible, visible.doc
        self._mentions = sorted(map(visible.inward, mentions), key=lambda span: span.start)
        self._edges = [*sentence_starts(self._doc).tolist(), len(self._doc)]
        self._contexts: dict[tuple[int, int], _Context] = {}

    def objections(self, head: Span, tail: Span) -> Iterator[Objection]:
        """Yield the reasons to think that the sentence's words are about someone else."""
        head, tail = self._visible.inward(head), self._visible.inward(tail)
        mentions = self._context(head, tail).mentions
        yield from bracket_objections(head, tail, mentions)
        yield from bracket_objections(tail, head, mentions)
        yield from party_objections(head, tail, mentions)

    def true_pairs(self, head: Span, tail: Span, counts: Callable[[Objection], bool]) -> list[Pair]:
        """Return the pairs to which a relation that was found for these two really belongs.

        Mostly that is the pair itself. Of several, the first is the one whose clause is complete.

        counts: says whether an objection is reason enough to drop this relation.
        """
        inward, outward = self._visible.inward, self._visible.outward
        pairs = [(outward(a), outward(b)) for a, b in self._in_parallel(inward(head), inward(tail))]
        return [] if pairs and any(map(counts, self.objections(*pairs[0]))) else pairs

    def _in_parallel(self, head: Span, tail: Span) -> list[Pair]:
        """Return the pair itself, or those that parallel lists or clauses put in its place."""
        context = self._context(head, tail)
        for parallel in context.parallels:
            if (pairs := parallel.pairs_like(head, tail)) is not None:
                return pairs
        return [] if is_out_of_order(head, tail, context.sentence) else [(head, tail)]

    def _context(self, head: Span, tail: Span) -> _Context:
        first, last = sorted(bisect_right(self._edges, span.start) for span in (head, tail))
        if (first, last) not in self._contexts:
            sentence = self._doc[self._edges[first - 1] : self._edges[last]]
            mentions = within(self._mentions, sentence)
            self._contexts[first, last] = _Context(
                sentence, mentions, parallels(sentence, mentions)
            )
        return self._contexts[first, last]


def exemptions(labeled: Sequence[Doc]) -> dict[str, list[str]]:
    """Return for each relation the checks that its labeled examples often fail.

    A user who labels "Mira's son works for Quillon" as a tie between Mira and Quillon means it. And
    where labels often record what a sentence only implies, few of them show that for all relations.
    """
    totals: Counter[str] = Counter()
    failures: Counter[tuple[str, str]] = Counter()
    for doc in labeled:
        stated = [(each.label, pairs) for each, pairs in statements(doc) if each.label and pairs]
        if not stated:
            continue
        attribution = Attribution(Visible(doc), doc.spans.get(storage.GIVEN_MENTIONS, ()))
        for label, pairs in stated:
            # A fact is lost only to a check that rejects every place where it may be stated.
            checks = ({each.check for each in attribution.objections(*pair)} for pair in pairs)
            totals[label] += 1
            failures.update((label, check) for check in set.intersection(*checks))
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
