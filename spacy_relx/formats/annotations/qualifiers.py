"""Spells qualifiers for annotation tools, in which an arc can only join two spans.

A qualifier is an arc with a label such as "acquired|price", from the head or the tail to its span.
It holds for all of that argument's relations with that label.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

Relations = list[dict[str, Any]]
_BAR = "|"


def as_arcs(relations: Relations, lost: Counter[str]) -> Relations:
    """Return an arc for each qualifier, from an argument that it would not mislead about."""
    arcs, by_argument = {}, _by_argument(relations)
    for relation in (each for each in relations if each["label"]):
        for role, span in (relation.get("qualifiers") or {}).items():
            ends = [
                end
                for end in (relation["tail"], relation["head"])
                if end != span and _all_have(by_argument[relation["label"], end], role, span)
            ]
            if ends:
                label = f"{relation['label']}{_BAR}{role}"
                arcs[ends[0], span, label] = {"head": ends[0], "tail": span, "label": label}
            else:
                lost["qualifiers of a relation that shares both its arguments with others"] += 1
    return list(arcs.values())


def from_arcs(arcs: Relations) -> Relations:
    """Return the relations among some arcs, with the other arcs as their qualifiers."""
    relations, by_argument = [], _by_argument(arcs)
    for arc in arcs:
        label, _, role = (arc["label"] or "").rpartition(_BAR)
        qualified = by_argument.get((label, arc["head"]), ()) if role else ()
        for relation in qualified:
            relation.setdefault("qualifiers", {})[role] = arc["tail"]
        relations += [] if qualified else [arc]
    return relations


def _by_argument(relations: Relations) -> dict[tuple[str, int], Relations]:
    found = defaultdict(list)
    for relation in relations:
        for end in ("head", "tail"):
            found[relation["label"], relation[end]].append(relation)
    return found


def _all_have(relations: Sequence[dict[str, Any]], role: str, span: int) -> bool:
    return all((each.get("qualifiers") or {}).get(role) == span for each in relations)
