"""A labeled document as entities and the facts between them, which are looked up by name."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import product

from ..doc.char_ranges import CharRange
from ..formats.record import Record
from ..util.words import folded

#: The head's name, the label and the tail's name.
NamedFact = tuple[str, str, str]
#: The modalities with which a text does not state a fact.
NOT_STATED = ("negated", "uncertain")
_PERSON_TYPES = ("per", "person")
_ARTICLE_OR_POSSESSIVE = re.compile(r"^the\s+|\s*['’]s$")


def name_key(name: str) -> str:
    """Return a name without case, accents, punctuation, a leading "the" and a possessive."""
    return "".join(
        filter(str.isalnum, folded(_ARTICLE_OR_POSSESSIVE.sub("", name.strip().lower())))
    )


class LabeledFacts:
    """Holds what a labeled record states: its `facts`, and those of its `relations`.

    linked: a pipeline's names for its mentions. In a record without `facts`, nobody was asked which
        mentions are one entity, so a span with no `entity` takes its name from here.
    facts: in the form that `ordered` gives them.
    types: the types of each entity's mentions.
    short_names: the keys of the one-word names of people whose full name has more.
    """

    def __init__(
        self, record: Record, symmetric: Collection[str], linked: Mapping[CharRange, str]
    ) -> None:
        spans, names = record.items("spans"), record.names
        if record.facts is None:
            names = [
                name if span.get("entity") else linked.get((span["start"], span["end"]), name)
                for span, name in zip(spans, names, strict=True)
            ]
        self.types: dict[str, set[str]] = defaultdict(set)
        self.short_names: set[str] = set()
        self._entities: dict[str, dict[str, None]] = defaultdict(dict)
        for span, name in zip(spans, names, strict=True):
            text, mention_type = record.text[span["start"] : span["end"]], span.get("label") or ""
            self.types[name].add(mention_type)
            self._entities[name_key(name)][name] = self._entities[name_key(text)][name] = None
            if mention_type.lower() in _PERSON_TYPES and " " in name and " " not in text:
                self.short_names.add(name_key(text))

        links = [(f["head"], f, f["tail"]) for f in record.facts or ()]
        links += [(names[r["head"]], r, names[r["tail"]]) for r in record.items("relations")]
        self._symmetric = {*symmetric, *(e["label"] for _, e, _ in links if e.get("symmetric"))}
        self.facts = {
            self.ordered((head, link["label"].strip(), tail))
            for head, link, tail in links
            if link["label"] and link.get("modality") not in NOT_STATED and head != tail
        }
        is_partial = record.data.get("partial")
        self._judges_all = not (is_partial or record.has("pairs"))
        self._judged = {frozenset((head, tail)) for head, _, tail in links}
        for head, tail in () if is_partial else record.items("pairs"):
            self._judged.add(frozenset((names[head], names[tail])))

    def entities(self, name: str) -> list[str]:
        """Return the entities that have this name, or a mention with it, in the spans' order."""
        return list(self._entities.get(name_key(name), ()))

    def ordered(self, fact: NamedFact) -> NamedFact:
        """Return the fact, with its names in alphabetical order if its label is symmetric."""
        head, label, tail = fact
        return (tail, label, head) if label in self._symmetric and tail < head else fact

    def resolved(self, fact: NamedFact) -> NamedFact:
        """Return a found fact between the record's entities. Of namesakes, prefer a right one."""
        head, label, tail = fact
        heads, tails = (self.entities(name) or [name_key(name)] for name in (head, tail))
        readings = [self.ordered((one, label, other)) for one, other in product(heads, tails)]
        return next((each for each in readings if each in self.facts), readings[0])

    def judges(self, fact: NamedFact) -> bool:
        """Return whether the labels can tell if a resolved fact is right. Partial ones may not."""
        return self._judges_all or frozenset((fact[0], fact[2])) in self._judged
