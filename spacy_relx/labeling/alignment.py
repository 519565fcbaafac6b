"""Distant supervision: a fact labels the pairs whose two mentions spell its two names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from ..corpus.corpus import Corpus
from ..formats.facts import KnownFact
from .labels import Label
from .names import Names, Vocabulary

# Only so many of a table's rows are kept, to name those that match nothing.
MAX_FIRST_ROWS = 1000

#: The keys of two names, such as a fact's head and tail.
NamePair = tuple[str, str]
#: A relation, and 0 for its head or 1 for its tail.
Role = tuple[str, int]


def unordered(names: NamePair) -> NamePair:
    """Return two names in alphabetical order."""
    return min(names), max(names)


def both_ways(names: NamePair) -> tuple[NamePair, NamePair]:
    """Return two names as they are, and then the other way round."""
    return names, (names[1], names[0])


@dataclass
class Facts:
    """Holds the part of a table that a corpus may mention, which is all that is kept in memory.

    relations: for a head and a tail, the probability of each relation. None is "unrelated".
    roles: for each role, the names that fill it, by their keys.
    types: for each role, how often the table gives it each mention type.
    n_rows: how many rows the whole table has for each relation.
    first_rows: the start of the whole table.
    """

    relations: dict[NamePair, dict[str | None, float]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    roles: dict[Role, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    types: dict[Role, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    n_rows: Counter[str | None] = field(default_factory=Counter)
    first_rows: list[KnownFact] = field(default_factory=list)

    @classmethod
    def within(cls, rows: Iterable[KnownFact], vocabulary: Vocabulary) -> "Facts":
        """Stream a table, and keep the names and facts that a corpus's vocabulary allows."""
        facts, key = cls(), lru_cache(2**16)(vocabulary.key_if_held)
        for fact in rows:
            head, relation, tail, holds, *types = fact
            facts.n_rows[relation] += 1
            if len(facts.first_rows) < MAX_FIRST_ROWS:
                facts.first_rows.append(fact)
            keys = key(head), key(tail)
            if all(keys):
                stated = facts.relations[keys]
                stated[relation] = min(stated.get(relation, 1.0), holds)  # a denial wins
            for side, own in enumerate(keys):
                if own and relation and holds:
                    facts.roles[relation, side].setdefault(own, (head, tail)[side])
                    if types[side]:
                        facts.types[relation, side][types[side]] += 1
        return facts

    def between(self, names: NamePair) -> list[tuple[str, str | None, float]]:
        """Return the head, relation and probability of what is said of two names, in any order."""
        stated = [
            (head, relation, probability)
            for head, tail in both_ways(names)
            for relation, probability in self.relations.get((head, tail), {}).items()
        ]
        if any(relation and probability for _, relation, probability in stated):
            return [each for each in stated if each[1]]  # a relation overrules "unrelated"
        return stated


@dataclass(frozen=True)
class NamedPairs:
    """Holds the names of a corpus's pairs.

    keys: for each pair, the keys of its earlier and its later mention.
    """

    corpus: Corpus
    keys: Sequence[NamePair]

    @classmethod
    def of(cls, corpus: Corpus, names: Names) -> "NamedPairs":
        pairs = corpus.ordered_pairs
        keys = [names.key(mention.text) for mention in pairs.mentions]
        return cls(corpus, [(keys[first], keys[second]) for first, second in pairs.ends.tolist()])

    @cached_property
    def bags(self) -> dict[NamePair, list[int]]:
        """Return the training rows of each two different names, which are in alphabetical order."""
        bags = defaultdict(list)
        for row in self.corpus.training_rows:
            first, second = self.keys[row]
            if first != second:
                bags[unordered((first, second))].append(row)
        return dict(bags)

    def labels(self, facts: Facts, distance_decay: float) -> list[Label]:
        """Give each fact's label to every mention of its two names.

        distance_decay: a relation's probability is multiplied by exp(-distance_decay * d), where d
            is how far the pair's distance penalty exceeds the least in its bag.
        """
        cells = []
        for number, (names, rows) in enumerate(self.bags.items()):
            if not (stated := facts.between(names)):
                continue
            penalties = self.corpus.distance_penalty[rows]
            for row, excess in zip(rows, penalties - penalties.min(), strict=True):
                closeness, bag = float(np.exp(-distance_decay * excess)), self._bag(number, row)
                for head, relation, holds in stated:
                    probability = holds * (closeness if relation else 1.0)
                    forward = self.keys[row][0] == head
                    cells.append(Label(row, relation, forward, probability, bag=bag))
        return cells

    def sample_unrelated(
        self, facts: Facts, n_bags: int, random: np.random.Generator
    ) -> list[Label]:
        """Label as unrelated the mentions of some random pairs of names that the facts lack."""
        absent = [
            (number, rows)
            for number, (names, rows) in enumerate(self.bags.items())
            if not facts.between(names)
        ]
        chosen = (absent[index] for index in random.permutation(len(absent))[:n_bags])
        return [Label(row, None, bag=self._bag(n, row)) for n, rows in chosen for row in rows]

    def _bag(self, number: int, row: int) -> int:
        """Return `Label.bag` for a pair in the bag at this position of `bags`."""
        first, second = self.keys[row]
        return 2 * number + (first > second)
