"""What spaCy's Examples say of their mentions, and what they leave open."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ...doc import storage
from ...doc.candidates import Pairs
from ..candidates import RelationCandidates


def are_complete(examples: Sequence[Example]) -> np.ndarray:
    """For each, whether a word that is in none of its mentions is known to be none."""
    return np.array([_is_complete(each.reference) for each in examples], bool)


def are_settled(labeled: Pairs, candidates: RelationCandidates) -> np.ndarray:
    """For each mention, whether every pair that it could be in is among these."""
    edges = np.searchsorted(labeled.doc_of, np.arange(len(labeled.docs) + 1)).tolist()
    possible = [
        start + candidates.pair_up(doc, list(labeled.mentions[start:end])).pairs
        for doc, (start, end) in zip(labeled.docs, pairwise(edges), strict=True)
    ]
    n_possible, n_labeled = (
        np.bincount(ends.ravel(), minlength=len(labeled.mentions))
        for ends in (np.vstack(possible), labeled.ends)
    )
    return n_labeled >= n_possible


def _is_complete(doc: Doc) -> bool:
    is_limited = storage.get_state(doc, "partial") or storage.get_state(doc, "pairs")
    return bool(storage.get_state(doc, "all_mentions")) or (
        storage.is_labeled(doc) and not is_limited
    )
