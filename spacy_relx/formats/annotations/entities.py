"""Names the entities of a corpus that knows them by ids, and spells its facts with those names."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from itertools import chain, count
from typing import Any

from ..record import SELF_LINKS
from ..record_facts import plain_name


class Entities:
    """Holds which spans mention each entity of a draft, and the facts between the entities.

    facts: each head's id, label and tail's id. It is None in a format whose labels link mentions.
    """

    def __init__(self) -> None:
        self.facts: list[tuple[Hashable, str, Hashable]] | None = None
        self._mentions: dict[Hashable, dict[Hashable, str | None]] = defaultdict(dict)

    def __contains__(self, entity: Hashable) -> bool:
        return entity in self._mentions

    def add_mention(self, entity: Hashable, span_key: Hashable, name: str | None = None) -> None:
        """Note that a span mentions an entity. name: what it says of it, if not its whole text."""
        self._mentions[entity][span_key] = name

    def name(self, spans: Mapping[Hashable, dict[str, Any]], text: str) -> dict[Hashable, str]:
        """Write an `entity` on the spans, and return the name of each entity that has a span.

        A name is the longest mention that no earlier entity is named by, since facts tell entities
        apart only by name. If there is none, it is the longest with a number: "Paris (2)".
        """
        names: dict[Hashable, str] = {}
        taken: set[str] = set()
        for entity, mentions in self._mentions.items():
            own = [(spans[key], said) for key, said in mentions.items() if key in spans]
            texts = (plain_name(said or text[span["start"] : span["end"]]) for span, said in own)
            if choices := sorted(texts, key=len, reverse=True):
                numbered = (f"{choices[0]} ({number})" for number in count(2))
                name = next(each for each in chain(choices, numbered) if each not in taken)
                taken.add(name)
                names[entity] = name
                for span, _ in own:
                    span["entity"] = name
        return names

    def named_facts(
        self, names: Mapping[Hashable, str], lost: Counter[str]
    ) -> list[dict[str, str]]:
        """Return the facts as a record has them, and count in `lost` those that it cannot hold."""
        kept = {}
        for fact in self.facts or ():
            head, label, tail = fact
            if head not in names or tail not in names:
                lost["facts about an entity that has no mention"] += 1
            elif head == tail:
                lost[SELF_LINKS] += 1
            elif fact in kept:
                lost["facts that repeat another"] += 1
            else:
                kept[fact] = {"head": names[head], "label": label, "tail": names[tail]}
        return list(kept.values())
