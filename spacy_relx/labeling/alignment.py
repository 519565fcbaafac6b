"""Labels from a table of facts, on the pairs whose two mentions are a fact's two names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from ..doc.candidates import Pairs
from ..features.extractor import are_parsed
from ..features.reading import distance_penalty
from ..formats.facts import KnownFact
from .labels import Label
from .names import Names, Vocabulary

# Of a table's first rows, those that match nothing are named.
MAX_REMEMBERED = 1000

#: The keys of a head and a tail.
Link = tuple[str, str]
#: A relation, and 0 for its head or 1 for its tail.
Role = tuple[str, int]


def unordered(link: Link) -> Link:
    return min(link), max(link)


@dataclass
class Facts:
    """The part of a table that a corpus may speak of, which is all that is kept in memory.

    links: for two names, each relation between them (None for unrelated), and its chance.
    roles: the names that fill each, by their keys. types: for a role, those that the table gives.
    """

    links: dict[Link, dict[str | None, float]] = field(default_factory=lambda: defaultdict(dict))
    roles: dict[Role, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    types: dict[Role, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    n_rows: Counter[str | None] = field(default_factory=Counter)
    first_rows: list[KnownFact] = field(default_factory=list)

    @classmethod
    def within(cls, rows: Iterable[KnownFact], vocabulary: Vocabulary) -> "Facts":
        facts, key = cls(), lru_cache(2**16)(vocabulary.key_if_held)
        for fact in rows:
            head, relation, tail, holds, *types = fact
            facts.n_rows[relation] += 1
            if len(facts.first_rows) < MAX_REMEMBERED:
                facts.first_rows.append(fact)
            keys = key(head), key(tail)
            if all(keys):
                said = facts.links[keys[0], keys[1]]
                said[relation] = min(said.get(relation, 1.0), holds)
            for side, own in enumerate(keys):
                if own and relation and holds:
                    facts.roles[relation, side].setdefault(own, (head, tail)[side])
                    if types[side]:
                        facts.types[relation, side][types[side]] += 1
        return facts


@dataclass(frozen=True)
class NamedPairs:
    """Pairs in text order, with the keys of each one's two names."""

    pairs: Pairs
    links: Sequence[Link]

    @classmethod
    def of(cls, pairs: Pairs, names: Names) -> "NamedPairs":
        keys = [names.key(mention.text) for mention in pairs.mentions]
        return cls(pairs, [(keys[one], keys[other]) for one, other in pairs.ends.tolist()])

    @cached_property
    def distance_penalty(self) -> np.ndarray:
        return distance_penalty(self.pairs, are_parsed(self.pairs.docs))

    def bags(self, rows: Iterable[int]) -> dict[Link, list[int]]:
        """The mentions of each two different names, which are in alphabetical order."""
        bags = defaultdict(list)
        for row in rows:
            if (link := self.links[row])[0] != link[1]:
                bags[unordered(link)].append(row)
        return bags


def from_facts(
    named: NamedPairs, bags: Mapping[Link, Sequence[int]], facts: Facts, source: str, doubt: float
) -> list[Label]:
    """Each mention of a fact's two names gets its label.

    doubt: how much less a mention counts for being more remote than the nearest of its bag.
    """
    cells = []
    for bag, (link, rows) in enumerate(bags.items()):
        said = [
            (head, relation, holds)
            for head, tail in (link, link[::-1])
            for relation, holds in facts.links.get((head, tail), {}).items()
        ]
        if any(relation and holds for _, relation, holds in said):
            said = [each for each in said if each[1]]  # a relation overrules "unrelated"
        nearest = named.distance_penalty[rows].min() if said else 0
        for row in rows if said else ():
            chance = float(np.exp(-doubt * (named.distance_penalty[row] - nearest)))
            is_turned = named.links[row] != link
            for head, relation, holds in said:
                probability = holds * (chance if relation else 1.0)
                forward = named.links[row][0] == head
                cells.append(
                    Label(row, relation, forward, probability, 1.0, source, 2 * bag + is_turned)
                )
    return cells


def from_absence(
    named: NamedPairs,
    bags: Mapping[Link, Sequence[int]],
    facts: Facts,
    count: int,
    random: np.random.Generator,
) -> list[Label]:
    """Takes this many random pairs of names that the table lacks as unrelated, as the papers do."""
    lacking = [
        (bag, link, rows)
        for bag, (link, rows) in enumerate(bags.items())
        if link not in facts.links and link[::-1] not in facts.links
    ]
    return [
        Label(row, None, source="absence", bag=2 * bag + (named.links[row] != link))
        for bag, link, rows in (lacking[n] for n in random.permutation(len(lacking))[:count])
        for row in rows
    ]
