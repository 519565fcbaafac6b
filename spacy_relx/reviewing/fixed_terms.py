"""Turns the names that a user has fixed everywhere into terms, which a saved pipeline applies."""

from collections import defaultdict
from pathlib import Path

from ..formats.tables import write_rows
from ..names.gazetteer import NOT_A_NAME
from .normalized_text import unwrapped
from .store import NAME
from .workspace import Workspace

TERMS = "terms.csv"


def terms_with_fixes(workspace: Workspace) -> list[tuple[str, str]]:
    """Return the pipeline's own terms, and a term for each fixed name, each with its label.

    A term has one label wherever it stands. So a name that still has several types, as Washington
    may, gives none.
    """
    fixed = {unwrapped(fix["text"]) for _, fix in workspace.store[NAME].values()}
    types = defaultdict(set)
    for mention in workspace.catalog.pairs.mentions if fixed else ():
        types[unwrapped(mention.text)].add(mention.label_)
    wanted = {unwrapped(fix["text"]): fix["is"] for _, fix in workspace.store[NAME].values()}
    labels = {text: types[text] or {wanted[text] or NOT_A_NAME} for text in sorted(fixed)}
    taught = {text: label for text, (label, *others) in labels.items() if label and not others}
    own = workspace.texts.candidates.finder.terms.names
    return [*((term, label) for term, label in own if term not in taught), *taught.items()]


def write_terms(workspace: Workspace, path: Path) -> bool:
    """Write the `terms_with_fixes` as a table, and return whether the fixes made a difference."""
    terms, own = terms_with_fixes(workspace), workspace.texts.candidates.finder.terms
    rows = ({"term": term, "label": label, "kb_id": own.ids.get(term)} for term, label in terms)
    write_rows(path, ("term", "label", "kb_id"), rows)
    return terms != own.names
