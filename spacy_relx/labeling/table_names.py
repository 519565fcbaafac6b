"""Making mentions of the names in a table of facts, where the pipeline finds none."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Doc, Span

from ..doc import storage
from ..doc.candidates import PLAIN_CHUNK
from ..formats.facts import KnownFact
from ..formats.skipped import Skipped
from ..mentions.finder import MentionFinder
from ..mentions.generator import CandidateGenerator
from ..mentions.spans import in_gaps
from ..names.gazetteer import Gazetteer
from .alignment import Facts, Role
from .names import Names

MAX_NAMES = 100_000
TOO_MANY = f"names in the table beyond the {MAX_NAMES:,} that a pipeline keeps"
# The share of a role's names that must have one of the pipeline's types for it to be the role's:
# where the user names no type, and where the user calls it something else.
MIN_TYPE_SHARE, MIN_RENAMING_SHARE = 0.4, 0.7
# Two roles that share this much of their names, as a disease does with itself, have one type.
MIN_ROLE_OVERLAP = 0.3


@dataclass
class _Occurrences:
    """Counts how often one name is found with each type, and how often it is missed."""

    types: Counter[str] = field(default_factory=Counter)
    n_missed: int = 0
    in_capitals: bool = False


def add_table_names(
    candidates: CandidateGenerator,
    docs: Sequence[Doc],
    tables: Iterable[Facts],
    rows: Iterable[KnownFact],
    names: Names,
    skipped: Skipped,
) -> None:
    """Give the mention finder those of the tables' names that it needs.

    A role is the head or the tail of one relation. If the pipeline finds the role's type, only the
    names that it missed in the Docs are added. If not, all the role's names are.

    docs: parsed Docs. Those that come with their mentions are not looked at.
    rows: the rows of all the tables, which are read only if they are needed.
    """
    finder = candidates.finder
    roles: dict[Role, dict[str, str]] = defaultdict(dict)
    stated = _stated_types(candidates, docs, tables := list(tables))
    for role, own in (item for facts in tables for item in facts.roles.items()):
        roles[role] |= own
    known = [name for own in roles.values() for name in own.values()]
    if not (raw := [doc for doc in docs if storage.GIVEN_MENTIONS not in doc.spans]):
        return
    seen, all_capitals = _occurrences(finder, raw, known, names), all(map(str.isupper, known))
    types, renamed, unrecognized = _role_types(roles, stated, seen, finder.base_types)

    def entries(name: str, role: Role) -> Iterator[tuple[str, str]]:
        occurrences = seen.get(names.key(name))
        keeps_case = not all_capitals or (occurrences and occurrences.in_capitals)
        return (
            (each if keeps_case else each.lower(), types[role]) for each in names.spellings(name)
        )

    terms: dict[str, str] = {}
    for role, own in roles.items():
        for key, name in own.items():
            if role in unrecognized or (key in seen and seen[key].n_missed):
                for spelling, label in entries(name, role):
                    terms.setdefault(spelling, label)
    n_beyond, beyond = 0, ""
    for fact in (fact for fact in rows if fact.holds) if unrecognized else ():
        for side, name in enumerate((fact.head, fact.tail)):
            role = fact.relation or "", side
            for spelling, label in entries(name, role) if role in unrecognized else ():
                if len(terms) < MAX_NAMES:
                    terms.setdefault(spelling, label)
                elif spelling not in terms:
                    n_beyond, beyond = n_beyond + 1, beyond or spelling
    skipped.add(TOO_MANY, f"from {beyond!r} on", n_beyond)
    finder.set_table_names(terms.items(), renamed)


def index_of(known: Iterable[str], names: Names) -> Gazetteer:
    """Index a table's names and aliases. Its acronyms may be ordinary words in capitals."""
    spellings = [each for name in known for each in names.spellings(name)]
    spellings += [each.lower() for each in spellings if each.isupper()]
    return Gazetteer(((each, PLAIN_CHUNK) for each in spellings), needs_article=False)


def unfound(index: Gazetteer, doc: Doc, mentions: Iterable[Span]) -> list[Span]:
    """Return the indexed names in a Doc that are neither a mention nor part of one."""
    return in_gaps(index.find(doc), mentions, ())


def _occurrences(
    finder: MentionFinder, docs: Sequence[Doc], known: Sequence[str], names: Names
) -> dict[str, _Occurrences]:
    index, seen = index_of(known, names), defaultdict[str, _Occurrences](_Occurrences)
    for doc in docs:
        mentions = [span for span in finder.find(doc) if span.label_ != PLAIN_CHUNK]
        for span in (*mentions, *unfound(index, doc, mentions)):
            occurrences = seen[names.key(span.text)]
            occurrences.in_capitals |= span.text.isupper()
            if span.label_ == PLAIN_CHUNK:
                occurrences.n_missed += 1
            else:
                occurrences.types[span.label_] += 1
    return dict(seen)


def _stated_types(
    candidates: CandidateGenerator, docs: Sequence[Doc], tables: Sequence[Facts]
) -> dict[Role, list[str]]:
    """Return the types that the schema, the labels and the tables give each role."""
    stated: dict[Role, list[str]] = defaultdict(list)
    for label, allowed in candidates.schema.items():
        stated[label, 0], stated[label, 1] = list(allowed.head), list(allowed.tail)
    labeled = Counter(
        ((relation.label, side), span.label_)
        for doc in docs
        for relation in storage.get_links(doc)
        for side, span in enumerate((relation.head, relation.tail))
        if relation.label and span.label_
    )
    own = {name.casefold(): name for name in candidates.finder.base_types}
    in_tables = (
        (role, own.get(name.casefold(), name))
        for facts in tables
        for role, names in facts.types.items()
        for name, _ in names.most_common()
    )
    for role, name in (*dict(labeled.most_common()), *in_tables):
        stated[role].append(candidates.finder.type_mapping.types.get(name, name))
    return stated


def _role_types(
    roles: Mapping[Role, Mapping[str, str]],
    stated: Mapping[Role, Sequence[str]],
    seen: Mapping[str, _Occurrences],
    base_types: Collection[str],
) -> tuple[dict[Role, str], dict[str, str], set[Role]]:
    """Choose each role's mention type.

    Also return the user's names for the pipeline's types, and the roles whose type it cannot find.
    """
    types: dict[Role, str] = {}
    other_names, unrecognized = defaultdict(set), set()
    for role in sorted(roles, key=lambda role: not stated[role]):
        met = [seen[key] for key in roles[role] if key in seen]
        votes = Counter(s.types.most_common(1)[0][0] for s in met if s.types.total() > s.n_missed)
        commonest, n_votes = (*votes.most_common(1), ("", 0))[0]
        share = n_votes / max(len(met), 1)
        if commonest in stated[role] or (not stated[role] and share >= MIN_TYPE_SHARE):
            types[role] = commonest
        else:
            alike = (
                types[other]
                for other in types
                if _overlap(roles[role], roles[other]) >= MIN_ROLE_OVERLAP
            )
            invented = f"{role[0]}_{('head', 'tail')[role[1]]}".upper()
            types[role] = (*stated[role], *alike, invented)[0]
            if (met or stated[role]) and types[role] not in base_types:
                unrecognized.add(role)
        if share >= MIN_RENAMING_SHARE:
            other_names[commonest].add(types[role])
    # Where one of the pipeline's types has two names, the text cannot tell them apart.
    renamed = {base: min(own) if len(own) == 1 else base for base, own in other_names.items()}
    merged = {name: renamed[base] for base, own in other_names.items() for name in own}
    return {role: merged.get(name, name) for role, name in types.items()}, renamed, unrecognized


def _overlap(one: Mapping[str, str], other: Mapping[str, str]) -> float:
    return len(one.keys() & other.keys()) / min(len(one), len(other))
