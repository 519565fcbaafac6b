"""Has the judge choose a relation for each pair that the user has listed, and so knows to have one.

Such pairs often have no types that would rule relations out. So a quick model of sentence
similarity makes a shortlist for each, and has a vote beside the judge.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..doc.schema import RelationType, read_example
from ..encoder.sentence_models import embed_sentences
from ..util.progress import track
from ..util.words import words_of
from .judge import Claims, Judge, greatest
from .labels import Label

#: How many of a pair's claims are judged.
SHORTLIST = 6
#: The tokens on either side of a pair that belong to its passage.
CONTEXT_TOKENS = 3
#: What counts beside the z-score of a passage's similarity: that of its tail, and of its verdict.
TAIL_WEIGHT, VERDICT_WEIGHT = 0.5, 4.0
#: What a claim gains by having its head where the user listed it.
AS_LISTED = 2.0


def likeliest_relations(
    judge: Judge, claims: Claims, is_as_listed: np.ndarray, sentence_model: str
) -> list[Label]:
    """Return a label for each pair that the claims are about."""
    if not len(claims):
        return []
    values = _resemblance(claims, judge.relations, sentence_model) + AS_LISTED * is_as_listed
    order = np.lexsort((-values, claims.rows))
    ranks = np.arange(len(order)) - claims.rows.searchsorted(claims.rows)
    claims, values = claims[order[ranks < SHORTLIST]], values[order[ranks < SHORTLIST]]
    # The best of several weak claims is wanted, so none may be refused unread.
    judge = replace(judge, settings=replace(judge.settings, first_model=None))
    cases = track(judge.cases(claims), "Judging a sample", "claims")
    verdicts = np.concatenate([judge.verdicts([case]) for case in cases])
    values += VERDICT_WEIGHT * _z_scores(verdicts, claims.labels)
    odds = np.exp(values - greatest(values, claims.rows))
    shares = odds / np.bincount(claims.rows, odds)[claims.rows]
    return claims[odds == 1].as_labels(shares[odds == 1])


def _resemblance(claims: Claims, relations: Mapping[str, RelationType], model: str) -> np.ndarray:
    """Return how like its relation's description or examples each claim's passage and tail are."""
    passages, tails = [], []
    for head, tail in map(claims.pairs.spans, range(len(claims))):
        start = max(min(head.start, tail.start) - CONTEXT_TOKENS, 0)
        passages.append(head.doc[start : max(head.end, tail.end) + CONTEXT_TOKENS].text)
        tails.append(tail.text)
    wordings = [
        (label, text)
        for label, each in relations.items()
        for text in (
            f"{words_of(label)}: {each.description}".rstrip(": "),
            *(read_example(example)[0] for example in each.examples),
        )
    ]
    labels, texts = zip(*wordings, strict=True)
    vectors = embed_sentences(model, [*texts, *passages, *tails])
    similarities = (vectors[len(texts) :] @ vectors[: len(texts)].T).reshape(2, len(claims), -1)
    of_passages, of_tails = similarities.max(2, initial=-1, where=claims.labels[:, None] == labels)
    return _z_scores(of_passages, claims.labels) + TAIL_WEIGHT * _z_scores(of_tails, claims.labels)


def _z_scores(values: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Standardize the values of each relation, so that it does not matter how it was worded."""
    groups = np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(groups)
    centred = values - (np.bincount(groups, values) / sizes)[groups]
    return centred / np.sqrt(np.bincount(groups, centred**2) / sizes + 1e-9)[groups]
