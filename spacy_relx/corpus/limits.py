"""The limit on methods that compare every pair with every other."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from spacy.tokens import Doc

from ..doc import storage
from ..doc.candidates import Pairs
from ..errors import TrainingError
from ..mentions.generator import CandidateGenerator
from .running import by_length

# Their similarities take 0.6 GB, and a support vector machine makes a copy twice that size.
MAX_QUADRATIC_PAIRS = 12_000


@dataclass(frozen=True)
class PairLimit:
    """Refuses a corpus that has too many pairs for a method that compares them all.

    component: the name of the learner that has the limit.
    default: the learner to recommend instead.
    max_unlabeled: how many unlabeled pairs are compared at most. None is all of them.
    count: returns how many of some pairs are sure to be compared, given whether they are parsed.
    """

    component: str
    default: str
    max_unlabeled: int | None = None
    count: Callable[[Pairs, bool], int] = lambda pairs, _: len(pairs)

    def check(self, n_pairs: int, where: str) -> None:
        """Raise a TrainingError if this many pairs are too many."""
        if n_pairs > MAX_QUADRATIC_PAIRS:
            raise TrainingError(
                f"With these settings {self.component} compares every pair with every other, so it "
                f"takes at most {MAX_QUADRATIC_PAIRS:,} pairs, and there are {n_pairs:,} or more. "
                f"Give it less text{' or a lower `max_unlabeled`' * bool(self.max_unlabeled)}, or "
                f"leave out --config: the default learner, {self.default} "
                "with its default settings, has no such limit.",
                where,
            )

    def watch(
        self,
        docs: Iterable[Doc],
        candidates: CandidateGenerator,
        n_labeled: int,
        where: str,
        is_parsed: bool,
    ) -> Iterator[Doc]:
        """Yield the Docs, and raise as soon as they have had too many pairs.

        Only mentions that come with a Doc, or that no labels will change, can be counted so early.

        n_labeled: how many of the Docs, from the first, are labeled.
        """
        totals = [0, 0]
        for batch in by_length(enumerate(docs), lambda item: len(item[1].text)):
            for is_unlabeled in (False, True):
                known = [
                    doc
                    for position, doc in batch
                    if (position >= n_labeled) == is_unlabeled
                    and (storage.GIVEN_MENTIONS in doc.spans or (is_parsed and not n_labeled))
                    and (is_unlabeled or not storage.get_state(doc, "partial"))
                ]
                pairs = Pairs.from_candidates(known, [candidates.find(doc) for doc in known])
                totals[is_unlabeled] += self.count(pairs, is_parsed)
            most = totals[1] if self.max_unlabeled is None else self.max_unlabeled
            self.check(totals[0] + min(totals[1], most), where)
            yield from (doc for _, doc in batch)
