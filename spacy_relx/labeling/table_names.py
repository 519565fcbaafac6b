"""Making mentions of the names in a table of facts, where the pipeline finds none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.candidates import PLAIN_CHUNK
from ..formats.facts import KnownFact
from ..formats.skipped import Skipped
from ..mentions.spans import in_gaps
from ..names.gazetteer import Gazetteer
from ..pipeline.candidates import RelationCandidates
from .alignment import Facts, Role
from .names import Names

MAX_NAMES = 100_000
TOO_MANY = f"names in the table beyond the {MAX_NAMES:,} that a pipeline keeps"
# The share of a role's names that must have one of the pipeline's types for it to be the role's:
# where the user names no type, and where the user calls it something else.
USUAL_SHARE, RENAMING_SHARE = 0.4, 0.7
# Two roles that share this much of their names, as a disease does with itself, have one type.
SHARED = 0.3


@dataclass
class _Sightings:
    """How one name occurs in the text."""

    types: Counter[str] = field(default_factory=Counter)
    n_missed: int = 0
    in_capitals: bool = False


def teach_names(
    candidates: RelationCandidates,
    docs: Sequence[Doc],
    tables: Iterable[Facts],
    rows: Iterable[KnownFact],
    names: Names,
    skipped: Skipped,
) -> None:
    """A role of the pipeline's own types gains the names that it missed. Any other gains all.

    docs: processed. Those that come with their mentions get no more.
    rows: those of all the tables, which are read only if they are needed.
    """
    roles: dict[Role, dict[str, str]] = defaultdict(dict)
    stated = _stated_types(candidates, docs, tables := list(tables))
    for role, own in (item for facts in tables for item in facts.roles.items()):
        roles[role] |= own
    known = [name for own in roles.values() for name in own.values()]
    if not (raw := [doc for doc in docs if storage.GIVEN_MENTIONS not in doc.spans]):
        return
    seen, is_shouted = _sightings(candidates, raw, known, names), all(map(str.isupper, known))
    types, renamed, foreign = _types(roles, stated, seen, candidates)

    def entries(name: str, role: Role) -> Iterator[tuple[str, str]]:
        sightings = seen.get(names.key(name))
        keeps_case = not is_shouted or (sightings and sightings.in_capitals)
        return (
            (each if keeps_case else each.lower(), types[role]) for each in names.spellings(name)
        )

    terms: dict[str, str] = {}
    for role, own in roles.items():
        for key, name in own.items():
            if role in foreign or (key in seen and seen[key].n_missed):
                for spelling, label in entries(name, role):
                    terms.setdefault(spelling, label)
    n_beyond, beyond = 0, ""
    for fact in (fact for fact in rows if fact.holds) if foreign else ():
        for side, name in enumerate((fact.head, fact.tail)):
            role = fact.relation or "", side
            for spelling, label in entries(name, role) if role in foreign else ():
                if len(terms) < MAX_NAMES:
                    terms.setdefault(spelling, label)
                elif spelling not in terms:
                    n_beyond, beyond = n_beyond + 1, beyond or spelling
    skipped.add(TOO_MANY, f"from {beyond!r} on", n_beyond)
    candidates.set_table_names(terms.items(), renamed)


def index_of(known: Iterable[str], names: Names) -> Gazetteer:
    """Index a table's names and aliases. Its acronyms may be ordinary words in capitals."""
    spellings = [each for name in known for each in names.spellings(name)]
    spellings += [each.lower() for each in spellings if each.isupper()]
    return Gazetteer(((each, PLAIN_CHUNK) for each in spellings), needs_article=False)


def unfound(index: Gazetteer, doc: Doc, mentions: Iterable[Span]) -> list[Span]:
    """The names that are neither a mention nor part of one."""
    return in_gaps(index.find(doc), mentions, ())


def _sightings(
    candidates: RelationCandidates, docs: Sequence[Doc], known: Sequence[str], names: Names
) -> dict[str, _Sightings]:
    index, seen = index_of(known, names), defaultdict[str, _Sightings](_Sightings)
    for doc in docs:
        mentions = [span for span in candidates.find_mentions(doc) if span.label_ != PLAIN_CHUNK]
        for span in (*mentions, *unfound(index, doc, mentions)):
            sightings = seen[names.key(span.text)]
            sightings.in_capitals |= span.text.isupper()
            if span.label_ == PLAIN_CHUNK:
                sightings.n_missed += 1
            else:
                sightings.types[span.label_] += 1
    return dict(seen)


def _stated_types(
    candidates: RelationCandidates, docs: Sequence[Doc], tables: Sequence[Facts]
) -> dict[Role, list[str]]:
    """What the user calls each role's mentions: in the schema, the labels and the tables."""
    stated: dict[Role, list[str]] = defaultdict(list)
    for relation, kind in candidates.schema.items():
        stated[relation, 0], stated[relation, 1] = list(kind.head), list(kind.tail)
    labeled = Counter(
        ((relation.label, side), span.label_)
        for doc in docs
        for relation in storage.get_relations(doc)
        for side, span in enumerate((relation.head, relation.tail))
        if relation.label and span.label_
    )
    own = {name.casefold(): name for name in candidates.base_types}
    in_tables = (
        (role, own.get(name.casefold(), name))
        for facts in tables
        for role, names in facts.types.items()
        for name, _ in names.most_common()
    )
    for role, name in (*dict(labeled.most_common()), *in_tables):
        stated[role].append(candidates.state.style.types.get(name, name))
    return stated


def _types(
    roles: Mapping[Role, Mapping[str, str]],
    stated: Mapping[Role, Sequence[str]],
    seen: Mapping[str, _Sightings],
    candidates: RelationCandidates,
) -> tuple[dict[Role, str], dict[str, str], set[Role]]:
    """Each role's type; the pipeline's types that the user calls otherwise; and the roles whose
    names it cannot be left to find.
    """
    types: dict[Role, str] = {}
    other_names, foreign = defaultdict(set), set()
    for role in sorted(roles, key=lambda role: not stated[role]):
        met = [seen[key] for key in roles[role] if key in seen]
        votes = Counter(s.types.most_common(1)[0][0] for s in met if s.types.total() > s.n_missed)
        usual, n_votes = (*votes.most_common(1), ("", 0))[0]
        share = n_votes / max(len(met), 1)
        if usual in stated[role] or (not stated[role] and share >= USUAL_SHARE):
            types[role] = usual
        else:
            alike = (
                types[other] for other in types if _overlap(roles[role], roles[other]) >= SHARED
            )
            invented = f"{role[0]}_{('head', 'tail')[role[1]]}".upper()
            types[role] = (*stated[role], *alike, invented)[0]
            if (met or stated[role]) and types[role] not in candidates.base_types:
                foreign.add(role)
        if share >= RENAMING_SHARE:
            other_names[usual].add(types[role])
    # Where one of the pipeline's types has two names, the text cannot tell them apart.
    renamed = {base: min(own) if len(own) == 1 else base for base, own in other_names.items()}
    merged = {name: renamed[base] for base, own in other_names.items() for name in own}
    return {role: merged.get(name, name) for role, name in types.items()}, renamed, foreign


def _overlap(one: Mapping[str, str], other: Mapping[str, str]) -> float:
    return len(one.keys() & other.keys()) / min(len(one), len(other))
