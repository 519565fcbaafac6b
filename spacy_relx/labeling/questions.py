"""Reads what a user asks for, such as "acquired: [ORG] bought [ORG]", into a schema."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..doc.schema import RelationType, Schema
from ..errors import InputError
from ..rules.paths import HEAD, TAIL
from ..rules.templates import SLOT, read_slot, without_qualifiers
from ..util.words import one_line

EVERYDAY_SCHEMA = Path(__file__).parent / "data" / "everyday.yml"
# A recognizer finds these better than a description would, and the linker knows its types.
_SYNONYMS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("organization", "organisation", "company", "firm"), ("ORG",)),
    **dict.fromkeys(("place", "location"), ("GPE", "LOC", "FAC")),
    **dict.fromkeys(("amount", "price", "sum"), ("MONEY",)),
    "percentage": ("PERCENT",),
}
_ROLES = (HEAD, TAIL)
_NAME = re.compile(r"\s*(\w[\w -]*?)\s*:")


def read_questions(sentences: Iterable[str]) -> Schema:
    """Return a schema with a relation for each sentence."""
    relations: dict[str, RelationType] = {}
    for sentence in sentences:
        name, relation = _read_question(sentence)
        if name in relations:
            cause = f'Two relations are called {name!r}. Begin each with its name, as in "owns: ".'
            raise InputError(cause, sentence)
        relations[name] = relation
    return Schema(relations)


def type_spellings(known: Collection[str]) -> dict[str, tuple[str, ...]]:
    """Return the words that a user may type for a pipeline's types, each with those it means."""
    spellings = {word: names for word, names in _SYNONYMS.items() if set(names) <= set(known)}
    return spellings | {key: (name,) for name in known for key in (name.casefold(), name)}


def with_known_types(schema: Schema, known: Collection[str]) -> Schema:
    """Spell a schema's types as the pipeline does, where it has them. Others are descriptions."""
    spellings = type_spellings(known)

    def spelled(names: Iterable[str]) -> tuple[str, ...]:
        found = (spellings.get(n) or spellings.setdefault(n.casefold(), (n,)) for n in names)
        return tuple(dict.fromkeys(chain.from_iterable(found)))

    def respelled(relation: RelationType) -> RelationType:
        roles = {k: replace(v, types=spelled(v.types)) for k, v in relation.qualifiers.items()}
        head, tail = spelled(relation.head), spelled(relation.tail)
        return replace(relation, head=head, tail=tail, qualifiers=roles)

    return Schema({label: respelled(each) for label, each in schema.items()})


def _read_question(sentence: str) -> tuple[str, RelationType]:
    """Return the name and the relation of an optional "name:", and then a claim with slots."""
    named = _NAME.match(sentence)
    try:
        template, qualifiers = without_qualifiers(sentence[named.end() if named else 0 :])
        pieces = SLOT.split(template)
        words, slots = pieces[0::2], [read_slot(slot) for slot in pieces[1::2]]
    except InputError as error:
        raise InputError(error.cause, sentence) from None
    roles = [role or "" for _, role in slots]
    for role in (role for role in _ROLES if role not in roles and "" in roles):
        roles[roles.index("")] = role
    if sorted(roles) != sorted(_ROLES) or set("[]") & set("".join(words)):
        raise InputError(
            'It needs one slot for the head and one for the tail, as in "[ORG] bought [ORG]". '
            'Any further slot needs a role, as in "for [MONEY|price]".',
            sentence,
        )
    if not (own := re.findall(r"[^\W_]+", " ".join(words))):
        raise InputError("It has no word that says how the two are related.", sentence)
    claim = one_line(f"{words[0]}{{{roles[0]}}}{words[1]}{{{roles[1]}}}{words[2]}")
    head, tail = (slots[roles.index(role)][0] for role in _ROLES)
    relation = RelationType(head, tail, claim=claim.rstrip(" ,.?") + ".", qualifiers=qualifiers)
    return named[1] if named else "_".join(own).lower(), relation
