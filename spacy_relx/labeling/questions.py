"""Reads what a user asks for, such as "acquired: [ORG] bought [ORG]", into a schema."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from ..doc.schema import RelationType, Schema
from ..errors import InputError, warn
from ..rules.paths import HEAD, TAIL
from ..rules.templates import SLOT, read_slot
from ..util.words import one_line
from .claims import ROLE_SLOT

EVERYDAY_SCHEMA = Path(__file__).parent / "data" / "everyday.yml"
# A recognizer finds these better than a description would, and the linker knows its types.
_SYNONYMS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("organization", "organisation", "company", "firm"), ("ORG",)),
    **dict.fromkeys(("place", "location"), ("GPE", "LOC", "FAC")),
}
_ROLES = (HEAD, TAIL)
_NAME = re.compile(r"\s*(\w[\w -]*?)\s*:")
_PREPOSITION_AT_END = re.compile(r"\s*\b(?:as|at|by|for|from|in|on|since|to|until|with)\s*$")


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


def with_known_types(schema: Schema, known: Collection[str]) -> Schema:
    """Spell a schema's types as the pipeline does, where it has them. Others are descriptions."""
    spellings = {word: names for word, names in _SYNONYMS.items() if set(names) <= set(known)}
    spellings |= {key: (name,) for name in known for key in (name.casefold(), name)}

    def spelled(names: Iterable[str]) -> tuple[str, ...]:
        found = (spellings.get(n) or spellings.setdefault(n.casefold(), (n,)) for n in names)
        return tuple(dict.fromkeys(chain.from_iterable(found)))

    return Schema(
        {
            k: replace(each, head=spelled(each.head), tail=spelled(each.tail))
            for k, each in schema.items()
        }
    )


def _read_question(sentence: str) -> tuple[str, RelationType]:
    """Return the name and the relation of an optional "name:", and then a claim with slots."""
    named = _NAME.match(sentence)
    pieces = SLOT.split(sentence[named.end() if named else 0 :])
    words, slots = pieces[0::2], [_read_slot(slot) for slot in pieces[1::2]]
    roles = [role for _, role in slots]
    for role in (role for role in _ROLES if role not in roles and "" in roles):
        roles[roles.index("")] = role
    has_both = all(roles.count(role) == 1 for role in _ROLES) and "" not in roles
    if not has_both or set("[]") & set("".join(words)):
        raise InputError(
            'It needs one slot for the head and one for the tail, as in "[ORG] bought [ORG]". '
            'Any further slot needs a role, as in "for [MONEY|price]".',
            sentence,
        )
    claim = words[0]
    for role, following in zip(roles, words[1:], strict=True):
        if role in _ROLES:
            claim += f"{{{role}}}{following}"
        else:
            warn(f"Only heads and tails are found, so the table will have no {role!r}.")
            claim = _PREPOSITION_AT_END.sub("", claim) + following
    if not (own := re.findall(r"[^\W_]+", ROLE_SLOT.sub(" ", claim))):
        raise InputError("It has no word that says how the two are related.", sentence)
    head, tail = (slots[roles.index(role)][0] for role in _ROLES)
    relation = RelationType(head, tail, claim=one_line(claim).rstrip(" .?") + ".")
    return named[1] if named else "_".join(own).lower(), relation


def _read_slot(slot: str) -> tuple[tuple[str, ...], str]:
    """Return a slot's types and its role, which may be that of a qualifier, or empty."""
    types, role = read_slot(slot)
    if role is None and "|" in slot and types[-1:] and types[-1].islower():
        return types[:-1], types[-1]
    return types, role or ""
