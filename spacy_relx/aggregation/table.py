"""Groups relations into facts, and computes their support, score and contradictions."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from ..doc.relation import END, MODALITIES, START
from ..formats.detail_columns import column_of
from ..util.extras import require
from .episodes import episode_numbers, merged
from .evidence import LOOPS, Evidence
from .fact import Fact
from .graphs import to_networkx
from .rows import columns_of, row_of

if TYPE_CHECKING:
    from networkx import MultiDiGraph
    from pandas import DataFrame

_ASSERTED, _NEGATED, _FORMER = map(MODALITIES.index, ("asserted", "negated", "former"))
_NAMED_DOCUMENTS, _FACTS_AT_ONCE = 20, 10_000


class FactTable:
    """Holds the facts, best supported first, and reads their citations from disk when needed.

    n_relations: how many relations went in.
    skipped: what was left out, by cause.
    columns: those of its rows.
    """

    def __init__(self, evidence: Evidence, min_support: int = 1) -> None:
        self._evidence, self.skipped = evidence, evidence.skipped
        head, tail, self._entities = evidence.spellings.merge(
            evidence["head"], evidence["tail"], evidence["document"]
        )
        self._labels = list(evidence.labels)
        self._symmetric = np.array([name in evidence.symmetric for name in self._labels], bool)
        keys = self._with_episodes(self._fact_keys(head, tail))
        self.n_relations = len(keys)

        # One sort brings each fact's rows together, and within them each sentence's, best first.
        # Of equal scores, the best is the one that takes the fewest sentences to check.
        sentence, score, n_cited = evidence["sentence"], evidence["score"], evidence["n_cited"]
        rows = np.lexsort((n_cited, -score, sentence, *keys.T[::-1]))
        opens_fact = _differs(keys[rows])
        opens_sentence = opens_fact | _differs(sentence[rows, None])
        fact = np.cumsum(opens_fact) - 1
        self._keys, self._edges = (
            keys[rows[opens_fact]],
            np.flatnonzero(np.r_[opens_fact, 1]),
        )
        self._rows = rows[np.lexsort((rows, n_cited[rows], ~opens_sentence, -score[rows], fact))]
        self._support = np.bincount(fact[opens_sentence])
        self._score = self._scores(fact[opens_sentence], rows[opens_sentence])
        self._contradicted_by = self._contradictions()

        order = np.lexsort((self._rows[self._edges[:-1]], -self._score, -self._support))
        is_loop = self._keys[order, 0] == self._keys[order, 2]
        self._skip(LOOPS, self._rows[np.isin(fact, order[is_loop])])
        order = order[~is_loop]
        self._order = order[self._support[order] >= min_support]
        weak = order[self._support[order] < min_support]
        self._skip("facts with too little support", self._rows[self._edges[weak]])
        self.add_columns(())

    def __len__(self) -> int:
        return len(self._order)

    def __iter__(self) -> Iterator[Fact]:
        symmetric = self._symmetric.tolist()
        # Reading NumPy's arrays one value at a time is slow.
        for first in range(0, len(self), _FACTS_AT_ONCE):
            batch = self._order[first : first + _FACTS_AT_ONCE]
            columns = self._keys, self._support, self._score, self._contradicted_by, self._edges
            for key, support, score, against, start, end in zip(
                *(each[batch].tolist() for each in (*columns, self._edges[1:])), strict=True
            ):
                head, relation, tail, _, modality = key
                rows = self._rows[start:end].tolist()
                citations = list(dict.fromkeys(map(self._evidence.citation, rows)))
                yield Fact(
                    self._entities[head],
                    self._labels[relation],
                    self._entities[tail],
                    support,
                    score,
                    MODALITIES[modality],
                    symmetric[relation],
                    against,
                    citations,
                    *merged(each for citation in citations for each in citation.qualifiers),
                )

    @property
    def counts(self) -> Counter[tuple[str, str]]:
        """Count the facts by relation and modality."""
        pairs, counts = np.unique(self._keys[self._order, 1::3], axis=0, return_counts=True)
        named = ((self._labels[relation], MODALITIES[modality]) for relation, modality in pairs)
        return Counter(dict(zip(named, counts.tolist(), strict=True)))

    @property
    def n_contradicted(self) -> int:
        """Count the facts that one sentence asserts and another denies."""
        is_asserted = self._keys[self._order, -1] == _ASSERTED
        return int(np.count_nonzero(self._contradicted_by[self._order][is_asserted]))

    def add_columns(self, roles: Iterable[str]) -> None:
        """Give these qualifiers their columns, whether or not any fact has them."""
        self._evidence.detail_columns.update(map(column_of, roles))
        self.columns = columns_of(self._evidence.detail_columns, self._entities)

    def to_pandas(self) -> "DataFrame":
        """Return a DataFrame with one row a fact."""
        return (
            require("pandas")
            .DataFrame(map(row_of, self), columns=list(self.columns))
            .astype({"page": "Int64"})
        )

    def to_networkx(self) -> "MultiDiGraph":
        """Return a graph with a node for each entity and an edge for each fact."""
        return to_networkx(self, self.skipped)

    def _skip(self, cause: str, rows: np.ndarray) -> None:
        """Count these relations, and name the documents of the first few."""
        for row in rows[:_NAMED_DOCUMENTS].tolist():
            self.skipped.add(cause, self._evidence.citation(row).id)
        self.skipped[cause] += len(rows[_NAMED_DOCUMENTS:])

    def _fact_keys(self, head: np.ndarray, tail: np.ndarray) -> np.ndarray:
        """Return the key of each relation's fact, (n, 4): head, label, tail and modality."""
        evidence = self._evidence
        # A symmetric relation takes the direction in which it first occurs.
        symmetric = np.flatnonzero(self._symmetric[evidence["relation"]])
        ends = np.column_stack([head[symmetric], tail[symmetric]])
        _, first, same = np.unique(np.sort(ends), axis=0, return_index=True, return_inverse=True)
        head[symmetric], tail[symmetric] = ends[first[same.ravel()]].T
        return np.column_stack([head, evidence["relation"], tail, evidence["modality"]])

    def _with_episodes(self, keys: np.ndarray) -> np.ndarray:
        """Put the number of each relation's episode into its key, before the modality."""
        evidence, keys = self._evidence, np.insert(keys, 3, 0, axis=1)
        rows = np.lexsort(keys[:, :3].T)
        edges = np.flatnonzero(np.r_[_differs(keys[rows, :3]), 1])
        n_qualified = np.diff(np.r_[0, np.cumsum(evidence["is_qualified"][rows])][edges])
        for group in np.flatnonzero(n_qualified > 1).tolist():
            own = rows[edges[group] : edges[group + 1]]
            mentions = [evidence.citation(row).qualifiers for row in own.tolist()]
            keys[own, 3] = episodes = np.array(episode_numbers(mentions))
            # "Joined in 2001" and "left in 2005" tell of one stint, which is over.
            has_start, has_end = (
                np.array([any(each.role == role for each in mention) for mention in mentions])
                for role in (START, END)
            )
            is_over = np.isin(episodes, episodes[has_end & (keys[own, 4] == _FORMER)])
            keys[own[is_over & has_start & (keys[own, 4] == _ASSERTED)], 4] = _FORMER
        return keys

    def _scores(self, facts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return each fact's noisy-or, 1 - prod(1 - score), over its best score in each document.

        The sentences of one document are not independent evidence. A learner that pools them gives
        each the score of them all, which would otherwise count several times.

        facts, rows: the number of the fact and the row of the evidence, for each distinct sentence.
        """
        document, score = self._evidence["document"][rows], self._evidence["score"][rows]
        order = np.lexsort((-score, document, facts))
        best = order[_differs(facts[order, None]) | _differs(document[order, None])]
        all_wrong = np.ones(len(self._support))
        np.multiply.at(all_wrong, facts[best], 1 - score[best])
        return (1 - all_wrong).round(4)

    def _contradictions(self) -> np.ndarray:
        """Return, for each fact, the support of the fact that contradicts it, or 0."""
        # The keys are sorted by modality last, so a denial follows the assertion that it denies.
        keys, against = self._keys, np.zeros_like(self._support)
        follows = ~_differs(keys[:, :-1]) & (np.roll(keys[:, -1], 1) == _ASSERTED)
        denials = np.flatnonzero(follows & (keys[:, -1] == _NEGATED))
        against[denials], against[denials - 1] = self._support[denials - 1], self._support[denials]
        return against


def _differs(rows: np.ndarray) -> np.ndarray:
    """Return, for each row, whether it differs from the one before."""
    return np.r_[np.ones(min(len(rows), 1), bool), (rows[1:] != rows[:-1]).any(axis=1)]
