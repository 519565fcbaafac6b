"""Making mentions of the names in a table of facts, where the pipeline finds none."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from spacy.tokens import Doc

from ..doc import storage
from ..formats.facts import Fact
from ..labeling.alignment import Facts, Role
from ..labeling.names import Names
from .candidates import RelationCandidates
from .mentions import PLAIN_CHUNK, in_gaps
from .terms import TermIndex

MAX_NAMES = 100_000
TOO_MANY = f"names in the table beyond the {MAX_NAMES:,} that a pipeline keeps"
# Two roles that share this much of their names, as a disease does with itself, have one type.
SHARED = 0.3


def teach_names(
    candidates: RelationCandidates,
    docs: Sequence[Doc],
    facts: Facts,
    read_again: Callable[[], Iterable[Fact]],
    names: Names,
    skipped: Counter[str],
) -> None:
    """A role that the pipeline mostly finds gains the names that it missed. Any other gains all.

    docs: processed. Those that come with their mentions get no more.
    """
    if not (raw := [doc for doc in docs if storage.GIVEN_MENTIONS not in doc.spans]):
        return
    is_shouted = all(name.isupper() for own in facts.roles.values() for name in own.values())

    def spellings(name: str) -> Iterator[str]:
        return (
            (each.lower() if is_shouted else each).replace("_", " ")
            for each in names.spellings(name)
        )

    known = [name for own in facts.roles.values() for name in own.values()]
    index = TermIndex((spelling, PLAIN_CHUNK) for name in known for spelling in spellings(name))
    # For each name, the types that it was found with. The empty one counts where it was missed.
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for doc in raw:
        mentions = [span for span in candidates.find_mentions(doc) if span.label_ != PLAIN_CHUNK]
        for span in mentions:
            seen[names.key(span.text)][span.label_] += 1
        for span in in_gaps(index.find(doc), mentions, ()):
            seen[names.key(span.text)][""] += 1

    types, unknown = _types(facts, seen, candidates)
    terms = {
        spelling: types[role]
        for role, own in reversed(facts.roles.items())
        for key, name in own.items()
        if role in unknown or seen[key][""]
        for spelling in spellings(name)
    }
    rest = (
        (spelling, types[role])
        for fact in (read_again() if unknown else ())
        for side, name in enumerate((fact.head, fact.tail))
        if (role := (fact.relation or "", side)) in unknown and fact.holds
        for spelling in spellings(name)
    )
    for spelling, name in rest:
        if len(terms) < MAX_NAMES:
            terms.setdefault(spelling, name)
        else:
            skipped[TOO_MANY] += spelling not in terms
    candidates.add_table_names(terms.items())


def _types(
    facts: Facts, seen: dict[str, Counter[str]], candidates: RelationCandidates
) -> tuple[dict[Role, str], set[Role]]:
    """The type of each role's mentions, and the roles for which the pipeline has none."""
    types: dict[Role, str] = {}
    unknown: set[Role] = set()
    for role, own in facts.roles.items():
        relation, side = role
        votes = Counter(seen[key].most_common(1)[0][0] for key in own if seen[key])
        kind = candidates.schema.get(relation)
        stated = [
            *dict(facts.types[role].most_common()),
            *((kind.head, kind.tail)[side] if kind else ()),
        ]
        usual = max(filter(None, votes), key=votes.__getitem__, default="")
        is_found = 2 * votes[""] < votes.total() and 5 * votes[usual] >= 2 * votes.total()
        if usual and (usual in stated if stated else is_found):
            types[role] = usual
            continue
        alike = (
            types[each]
            for each in types
            if len(own.keys() & facts.roles[each].keys())
            >= SHARED * min(len(own), len(facts.roles[each]))
        )
        types[role] = next(iter(stated), "") or next(
            alike, f"{relation}_{('head', 'tail')[side]}".upper()
        )
        unknown |= {role} if votes and types[role] not in candidates.base_types else set()
    return types, unknown
