"""A corpus's labels from all sources, as one table over its pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..doc import storage
from ..doc.candidates import Pairs
from ..errors import TrainingError
from ..labeling.annotations import CANDIDATE_RULE, NOT_CANDIDATES, from_annotations
from ..labeling.labels import Labels
from ..words import count
from .corpus import Corpus


@dataclass(frozen=True)
class Lesson:
    """Pairs in text order, and a row of each array for each. See `Labels.table`."""

    pairs: Pairs
    names: Sequence[str]
    yes: np.ndarray
    no: np.ndarray
    weights: np.ndarray
    is_dev: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Lesson":
        arrays = (array[rows] for array in (self.yes, self.no, self.weights, self.is_dev))
        return Lesson(self.pairs[rows], self.names, *arrays)


def lesson_from(corpus: Corpus) -> Lesson:
    pairs = corpus.pairs.in_text_order()
    # A partial record that lists a pair only points at one of the kind that the other text has.
    is_partial = np.array([bool(storage.get_state(doc, "partial")) for doc in corpus.docs], bool)
    points = is_partial[pairs.doc_index] & pairs.given
    if (~pairs.given).sum() > (pairs.given & ~points).sum():
        pairs = replace(pairs, given=pairs.given & ~points)
    labels = _labels(corpus, pairs)
    return Lesson(pairs, labels.names, *labels.table(len(pairs)), corpus.is_dev)


def _labels(corpus: Corpus, pairs: Pairs) -> Labels:
    """From all sources, with people's first. There must be a relation among them."""
    annotated = from_annotations(pairs, range(corpus.n_labeled + corpus.n_dev), corpus.skipped)
    cells, is_dev = Labels.combine([annotated, *corpus.weak_labels]).cells, corpus.is_dev
    if not (taught := {cell.name for cell in cells if cell.name and not is_dev[cell.pair]}):
        if lost := corpus.skipped[NOT_CANDIDATES]:
            cause = (
                f"Of {count(lost, 'labeled relation')}, none is a candidate pair. {CANDIDATE_RULE}"
            )
        else:
            cause = (
                f'There is no relation to learn from in {corpus.counts}. Records need "spans" and '
                '"relations", and a DocBin must be saved with `store_user_data=True`.'
            )
        raise TrainingError(cause, corpus.name)
    usable = [cell for cell in cells if cell.name is None or cell.name in taught]
    corpus.skipped["dev relations with a label that training lacks"] += len(cells) - len(usable)
    return Labels(usable)
