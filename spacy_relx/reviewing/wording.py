"""Reads the sentences and rules that a user types, whose types may be in the page's own words."""

import re
from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter

from ..doc.schema import RelationType
from ..errors import InputError
from ..labeling.questions import read_questions, type_spellings
from ..qualifiers.titles import TITLE_TYPES
from ..rules.templates import SLOT
from ..viz.plain_words import type_in_words

_RELATION_TYPE = TypeAdapter(RelationType)


def with_type_names(text: str, known: Collection[str]) -> str:
    """Turn "[person] joined [organization]" into "[PERSON] joined [ORG]".

    known: the pipeline's mention types.
    """
    names = {type_in_words(name): (name,) for name in known} | type_spellings(known)

    def spelled(word: re.Match[str]) -> str:
        typed = word[0].strip()
        return ",".join(names.get(typed) or names.get(typed.casefold(), (typed,)))

    def slot(match: re.Match[str]) -> str:
        types, bar, role = match[1].partition("|")
        return f"[{re.sub('[^,]+', spelled, types)}{bar}{role}]"

    return SLOT.sub(slot, text)


def read_sentence(sentence: str, known: Collection[str]) -> tuple[str, RelationType]:
    """Return the name and the relation of a sentence as `ask` takes it, or raise an InputError."""
    ((name, relation),) = (schema := read_questions([with_type_names(sentence, known)])).items()
    qualifying = {each for each in schema.qualifier_types if each.casefold() not in TITLE_TYPES}
    if unknown := sorted((schema.mention_types | qualifying) - set(known)):
        words = ", ".join(sorted(set(map(type_in_words, known))))
        raise InputError(
            f"No name has the type “{unknown[0]}”. Use one of these: {words}. For a type of your "
            "own, mark one of its names under Read first."
        )
    return name, relation


def stored_relation(relation: RelationType) -> dict[str, Any]:
    """Return a relation that has a claim as the database holds it."""
    wording = _RELATION_TYPE.dump_python(relation, mode="json", exclude={"examples"})
    return {key: wording.pop(key) for key in ("description", "symmetric")} | {"wording": wording}


def relation_type(stored: dict[str, Any]) -> RelationType:
    """Return the relation that `stored_relation` was given, or one with no claim and no types."""
    relation = _RELATION_TYPE.validate_python(stored.get("wording", {}))
    return replace(relation, description=stored["description"], symmetric=stored["symmetric"])


def schema_entry(relation: RelationType) -> dict[str, Any]:
    """Return a relation as a schema file holds it."""
    roles = relation.qualifiers
    slots = "".join(f" {each.marker} {{{role}}}" for role, each in roles.items() if each.marker)
    fields = asdict(relation) | {
        "claim": f"{relation.claim.removesuffix('.')}{slots}." if slots else relation.claim,
        "qualifiers": {role: list(each.types) or ["*"] for role, each in roles.items()},
    }
    return {k: list(v) if isinstance(v, tuple) else v for k, v in fields.items() if v}
