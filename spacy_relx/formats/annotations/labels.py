"""Spells in a label what annotation tools have no field for, and reads it back."""

import re
from typing import Any

from ..record import is_unrelated

NO_RELATION = "no_relation"
UNTYPED = "UNTYPED"
_QUALIFIED = re.compile(r"(.+)--(negated|uncertain|former)", re.DOTALL)


def spell(relation: dict[str, Any]) -> str:
    """Return the label with its modality, as in "works_for--negated"."""
    if relation["label"] is None:
        return NO_RELATION
    qualified = f"{relation['label']}--{relation.get('modality')}"
    return qualified if _QUALIFIED.fullmatch(qualified) else relation["label"]


def parse(label: str) -> dict[str, Any]:
    """Return a relation's label, and its modality if the label spells one."""
    if is_unrelated(label):
        return {"label": None}
    qualified = _QUALIFIED.fullmatch(label)
    return {"label": qualified[1], "modality": qualified[2]} if qualified else {"label": label}
