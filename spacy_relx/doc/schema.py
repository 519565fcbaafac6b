"""The relation types of a task, and the argument types that each allows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ..errors import InputError
from ..util.words import one_line

_ARGUMENTS = ("head", "tail")
# The preposition before a qualifier's slot goes with it: "for {price}", "as a {post}".
_PREPOSITIONS = "as|at|by|for|from|in|of|on|since|to|until|with|worth"
_QUALIFIER_SLOT = r"(?:\s*\b({})(?: an?| the)?)?\s*\{{{}\}}"


@dataclass(frozen=True)
class QualifierType:
    """Holds what is known of one role of a relation. Empty `types` allow every type.

    marker: the preposition that introduces it in the relation's claim, if any does.
    """

    types: tuple[str, ...] = ()
    marker: str = ""


@dataclass(frozen=True)
class RelationType:
    """Holds what a schema says of one relation. An empty `head` or `tail` allows every type."""

    head: tuple[str, ...] = ()
    tail: tuple[str, ...] = ()
    symmetric: bool = False
    description: str = ""
    examples: tuple[str, ...] = ()
    claim: str = ""
    plan: str = ""
    qualifiers: dict[str, QualifierType] = field(default_factory=dict, hash=False)

    def allows(self, head_type: str, tail_type: str) -> bool:
        return self.fits(head_type, tail_type) or (
            self.symmetric and self.fits(tail_type, head_type)
        )

    def fits(self, head_type: str, tail_type: str) -> bool:
        """Return whether the types are those of the head and the tail, in this order."""
        return (not self.head or head_type in self.head) and (
            not self.tail or tail_type in self.tail
        )


_MARKED = re.compile(r"(.*?)(?:\[([^\[\]|]*[^\[\]|\s])\s*\|(head|tail)\]|$)", re.DOTALL)


class Schema(Mapping[str, RelationType]):
    """Maps each label to its `RelationType`. An empty schema allows everything.

    symmetric: further labels that are symmetric, which need not be among the types.
    """

    def __init__(
        self,
        types: Mapping[str, Any] | None = None,
        *,
        symmetric: Iterable[str] = (),
        where: object = None,
    ) -> None:
        if not isinstance(types, Mapping | None):
            raise InputError(
                "A schema maps each relation's name to its settings, such as "
                "`works_for: {head: [PERSON], tail: [ORG]}`.",
                where,
            )
        self._types = {
            str(label): _relation_type(str(label), settings, where)
            for label, settings in (types or {}).items()
        }
        self.further_symmetric = list(symmetric)
        own = (label for label, relation in self.items() if relation.symmetric)
        self.symmetric = frozenset((*self.further_symmetric, *own))

    def __getitem__(self, label: str) -> RelationType:
        return self._types[label]

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    @property
    def mention_types(self) -> frozenset[str]:
        return frozenset(name for each in self.values() for name in each.head + each.tail)

    @property
    def qualifier_types(self) -> frozenset[str]:
        roles = (role for each in self.values() for role in each.qualifiers.values())
        return frozenset(name for role in roles for name in role.types)

    def check_label(self, label: str, where: object) -> None:
        """Raise if a label is not one of the schema's relations."""
        if self and label not in self:
            cause = f"The label {label!r} is not in the schema, which has {list(self)}."
            raise InputError(cause, where)

    def allows(self, label: str, head_type: str, tail_type: str) -> bool:
        return label not in self._types or self._types[label].allows(head_type, tail_type)

    def lists(self, label: str) -> bool:
        """Return whether it names the types of both arguments of this relation."""
        return label in self and bool(self[label].head and self[label].tail)

    def allows_pair(self, one_type: str, other_type: str) -> bool:
        """Return whether any relation can hold between these types, in either direction."""
        return not self._types or any(
            relation.allows(one_type, other_type) or relation.allows(other_type, one_type)
            for relation in self.values()
        )


def read_example(marked: str) -> tuple[str, tuple[int, int], tuple[int, int]]:
    """Return the text of "[Mira|head] joined [Quillon|tail].", and the offsets of both names."""
    text, spans = "", []
    for before, name, role in _MARKED.findall(marked):
        text += before
        spans += [(role, (len(text), len(text) + len(name)))] * bool(role)
        text += name
    if sorted(role for role, _ in spans) != ["head", "tail"]:
        raise InputError(f"The example {marked!r} must mark one [name|head] and one [name|tail].")
    return text, dict(spans)["head"], dict(spans)["tail"]


def read_qualifiers(declared: Any) -> dict[str, QualifierType]:
    """Read a mapping such as {"price": ["MONEY"]}, as a schema or a rule has it."""
    if not isinstance(declared, Mapping):
        raise InputError("qualifiers must map each role to its types, as in `{price: [MONEY]}`.")
    check_roles(declared)
    found = {}
    for role, names in declared.items():
        names = names.split(",") if isinstance(names, str) else names
        if not (
            names and isinstance(names, list | tuple) and all(isinstance(n, str) for n in names)
        ):
            raise InputError(f"The qualifier {role!r} must list its types, such as [MONEY].")
        found[role.strip()] = QualifierType(() if "*" in names else tuple(map(str.strip, names)))
    return found


def check_roles(roles: Iterable[Any]) -> None:
    """Raise unless these can be the roles of one relation's qualifiers."""
    taken = set(_ARGUMENTS)
    for role in roles:
        if not (isinstance(role, str) and role.strip()):
            raise InputError(f"A qualifier's role must be a name, not {role!r}.")
        if role.strip().casefold() in taken:
            raise InputError(f"The role {role!r} is declared twice.")
        taken.add(role.strip().casefold())


def without_qualifier_slots(
    sentence: str, qualifiers: Mapping[str, QualifierType]
) -> tuple[str, dict[str, QualifierType]]:
    """Take phrases such as "for {price}" out of a sentence, and note each one's preposition."""
    marked = dict(qualifiers)
    for role in qualifiers:
        slot = re.compile(_QUALIFIER_SLOT.format(_PREPOSITIONS, re.escape(role)), re.IGNORECASE)
        if match := slot.search(sentence):
            marked[role] = replace(marked[role], marker=(match[1] or "").lower())
            sentence = one_line(slot.sub("", sentence)).lstrip(", ")
    return sentence, marked


def _relation_type(label: str, settings: Any, where: object) -> RelationType:
    if isinstance(settings, RelationType):
        return settings
    known = [each.name for each in fields(RelationType)]
    if not isinstance(settings, Mapping | None):
        raise InputError(f"Relation {label!r} must map some of {known} to values.", where)
    values: dict[str, Any] = {}
    for key, value in (settings or {}).items():
        if key not in known:
            raise InputError(f"Relation {label!r} has the unknown key {key!r}. Use {known}.", where)
        if value is None:
            continue
        if key == "qualifiers":
            try:
                values[key] = read_qualifiers(value)
            except InputError as error:
                raise InputError(f"Relation {label!r}: {error.cause}", where) from None
            continue
        expected = type(getattr(RelationType, key))
        if key in ("head", "tail") and isinstance(value, str):
            value = [name.strip() for name in value.split(",")]
        if expected is tuple:
            value = tuple(value) if isinstance(value, list | tuple) else (value,)
        if not isinstance(value, expected) or (
            expected is tuple and not all(isinstance(item, str) for item in value)
        ):
            form = {tuple: "a list of strings", bool: "true or false", str: "a string"}[expected]
            raise InputError(f"Relation {label!r}: {key} must be {form}.", where)
        values[key] = value
    for key in ("claim", "plan"):
        if (text := values.get(key)) and not ("{head}" in text and "{tail}" in text):
            cause = f"Relation {label!r}: its {key} must have {{head}} and {{tail}}."
            raise InputError(cause, where)
    if claim := values.get("claim"):
        claim, values["qualifiers"] = without_qualifier_slots(claim, values.get("qualifiers", {}))
        values["claim"] = claim
    return RelationType(**values)
