"""The parsed documents and candidate pairs that components are fitted on."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..doc import storage
from ..doc.candidates import Pairs
from ..doc.schema import Schema
from ..features.extractor import are_parsed
from ..features.pair_syntax import distance_penalty
from ..features.vector_table import forgetting_vectors
from ..formats.skipped import Skipped
from ..util.words import count
from .parsing import Resources

CAPPED = "pairs more than `max_distance` mentions apart"


@dataclass(frozen=True)
class Corpus:
    """Holds parsed Docs and their candidate pairs. A pair is known by its row in `pairs`.

    docs: the labeled Docs, then the dev Docs, then the unlabeled Docs.
    pairs: in the order of their Docs. A pair that the user listed has its head first.
    name: what messages call the corpus, such as its files.
    origins: where each Doc was read, for messages.
    skipped: what has been left out so far, by cause. Whatever leaves something out adds to it.
    """

    docs: Sequence[Doc]
    pairs: Pairs
    n_labeled: int = 0
    n_dev: int = 0
    schema: Schema = field(default_factory=Schema)
    name: str = ""
    origins: Sequence[str] = ()
    skipped: Skipped = field(default_factory=Skipped)
    resources: Resources = field(default_factory=Resources)

    @property
    def n_annotated(self) -> int:
        """Return the number of labeled and dev Docs, which come before the unlabeled ones."""
        return self.n_labeled + self.n_dev

    @property
    def labeled_docs(self) -> Sequence[Doc]:
        return self.docs[: self.n_labeled]

    @property
    def dev_docs(self) -> Sequence[Doc]:
        return self.docs[self.n_labeled : self.n_annotated]

    @property
    def unlabeled_docs(self) -> Sequence[Doc]:
        return self.docs[self.n_annotated :]

    @cached_property
    def ordered_pairs(self) -> Pairs:
        """Return the same rows as `pairs`, each with its earlier mention first."""
        return self.pairs.in_text_order()

    @cached_property
    def pairs_to_fit(self) -> Pairs:
        """Return `ordered_pairs`, in which the answers about running text do not count as given.

        An answer to `suggest` is a partial record that lists its pair. Where the rest of the corpus
        is mostly running text, such a pair was taken from running text too.
        """
        pairs = self.ordered_pairs
        is_partial = np.array([bool(storage.get_state(doc, "partial")) for doc in self.docs], bool)
        is_listed = pairs.given & ~is_partial[pairs.doc_index]
        is_running_text = (~pairs.given).sum() > is_listed.sum()
        return replace(pairs, given=is_listed) if is_running_text else pairs

    @cached_property
    def is_dev(self) -> np.ndarray:
        """Return a boolean for each pair: whether it is in a dev Doc."""
        index = self.pairs.doc_index
        return (index >= self.n_labeled) & (index < self.n_annotated)

    @property
    def training_rows(self) -> list[int]:
        """Return the rows of the pairs that are not in a dev Doc."""
        return np.flatnonzero(~self.is_dev).tolist()

    @cached_property
    def distance_penalty(self) -> np.ndarray:
        """Return the log-odds against a relation that each pair's distance alone gives."""
        return distance_penalty(self.ordered_pairs, are_parsed(self.docs))

    @property
    def counts(self) -> str:
        """Return the size of the corpus, as a phrase for messages."""
        return (
            f"{count(len(self.docs), 'document')} with {count(len(self.pairs.mentions), 'mention')}"
            f" and {count(len(self.pairs), 'candidate pair')}"
        )

    def origin(self, index: int) -> str:
        """Return where the Doc at this position was read, or else its id."""
        if self.origins:
            return self.origins[index]
        return str(storage.get_state(self.docs[index], "id"))

    def rows_by_bounds(self, index: int) -> dict[tuple[int, ...], tuple[int, bool]]:
        """Index the pairs of the Doc at this position by their token offsets, both ways round.

        A key is (head.start, head.end, tail.start, tail.end). Its value is the pair's row, and
        whether the head is the earlier mention.
        """
        pairs, rows = self.ordered_pairs, self.rows_of(index)
        found: dict[tuple[int, ...], tuple[int, bool]] = {}
        for row, (first, second) in zip(rows, pairs.bounds[pairs.ends[rows]].tolist(), strict=True):
            found[*first, *second], found[*second, *first] = (row, True), (row, False)
        return found

    def rows_of(self, index: int) -> range:
        """Return the rows of the pairs in the Doc at this position."""
        return range(self._first_rows[index], self._first_rows[index + 1])

    @cached_property
    def _first_rows(self) -> list[int]:
        return np.searchsorted(self.pairs.doc_index, np.arange(len(self.docs) + 1)).tolist()


@contextmanager
def forgetting_strings(nlp: Language) -> Iterator[None]:
    """Let the vocabulary forget the block's words, so that a saved pipeline gives none away."""
    zone = nullcontext() if nlp.vocab.in_memory_zone else nlp.memory_zone()  # type: ignore[attr-defined]
    with zone, forgetting_vectors(nlp.vocab):
        yield
