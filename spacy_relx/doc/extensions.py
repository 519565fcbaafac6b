"""Registers the `Doc._` attributes, and handles a clash with another library's `relations`."""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import ExtensionClashError, InputError
from . import storage
from .candidates import get_candidates
from .citing import cited_sentences
from .relation import Relation
from .relation_fields import fields_of, map_spans

_REMEDY = (
    "GLiREL and zshot use `Doc._.relations` too. To run both, call "
    "`spacy_relx.rename_extension('relx')` before you import the other library, "
    "and read spacy-relx's relations from `doc._.relx`."
)
_name = "relations"


def register_extensions() -> None:
    """Register the extensions of Doc and Span.

    This runs on import, so it must neither raise nor overwrite another library's extension.
    """
    if not Doc.has_extension(_name):
        Doc.set_extension(_name, getter=storage.get_relations, setter=_assign_relations)
    Doc.set_extension("relx_json", getter=_as_json, force=True)
    Doc.set_extension("relx_candidates", getter=_candidate_spans, force=True)
    Doc.set_extension("relx_sentences", method=cited_sentences, force=True)
    Doc.set_extension("relx_pairs", getter=storage.get_pairs, setter=storage.set_pairs, force=True)
    Doc.set_extension("relx_facts", getter=storage.get_facts, setter=_assign_facts, force=True)
    Doc.set_extension("relx_partial", getter=_is_partial, setter=_set_partial, force=True)
    Doc.set_extension("relx_id", getter=_get_id, setter=_set_id, force=True)
    Doc.set_extension("relx_date", getter=_get_date, setter=_set_date, force=True)
    Span.set_extension(
        storage.VALUE, getter=storage.get_value, setter=storage.set_value, force=True
    )
    Span.set_extension(
        storage.ENTITY, getter=storage.get_entity, setter=storage.set_entity, force=True
    )


def rename_extension(name: str) -> None:
    """Serve relations as `doc._.<name>`, and leave `Doc._.relations` to another library."""
    global _name
    if Doc.has_extension(name) and not _is_ours(name):
        raise ExtensionClashError(f"`Doc._.{name}` is taken too. Choose another name.")
    if _is_ours(_name):
        Doc.remove_extension(_name)
    _name = name
    register_extensions()


def check_extension() -> None:
    """Raise an error if another library has taken over the extension that serves relations."""
    if not Doc.has_extension(_name):
        register_extensions()
    if not _is_ours(_name):
        raise ExtensionClashError(f"Another library has registered `Doc._.{_name}`. {_REMEDY}")


def _is_ours(name: str) -> bool:
    return Doc.has_extension(name) and Doc.get_extension(name)[2] is storage.get_relations


def _assign_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    if not isinstance(relations, Iterable):
        raise InputError(f"`Doc._.{_name}` takes a list of Relation objects, not {relations!r}.")
    relations = list(relations)
    for relation in relations:
        if not isinstance(relation, Relation):
            raise ExtensionClashError(
                f"`Doc._.{_name}` belongs to spacy-relx and takes `spacy_relx.Relation` objects, "
                f"not {type(relation).__name__}. {_REMEDY}"
            )
    storage.set_relations(doc, relations)


def _assign_facts(doc: Doc, facts: Iterable[Relation] | None) -> None:
    links: list[Any] = list(facts) if isinstance(facts, Iterable) else [facts]
    if facts is not None and not all(isinstance(link, Relation) for link in links):
        raise InputError("`Doc._.relx_facts` takes a list of `spacy_relx.Relation` objects.")
    storage.set_facts(doc, None if facts is None else links)


def _as_json(doc: Doc) -> list[dict[str, Any]]:
    relations = map(fields_of, storage.get_relations(doc))
    return [map_spans(fields, storage.span_fields) for fields in relations]


def _candidate_spans(doc: Doc) -> tuple[Any, ...]:
    found = get_candidates(doc)
    return tuple((found.mentions[i], found.mentions[j]) for i, j in found.pairs.tolist())


def _is_partial(doc: Doc) -> bool:
    return bool(storage.get_state(doc, "partial"))


def _set_partial(doc: Doc, partial: bool) -> None:
    storage.set_state(doc, "partial", bool(partial))


def _get_id(doc: Doc) -> str | int | None:
    return storage.get_state(doc, "id")


def _set_id(doc: Doc, value: str | int | None) -> None:
    storage.set_state(doc, "id", value)


def _get_date(doc: Doc) -> str | None:
    return storage.get_state(doc, "date")


def _set_date(doc: Doc, value: object) -> None:
    storage.set_state(doc, "date", None if value is None else str(value))
