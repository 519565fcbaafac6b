"""Reads what a record knows of a span beside its name: its normal form, its id and its aliases."""

from functools import cached_property
from typing import Any

from ..doc.citing import is_name
from ..doc.storage import NO_KB_ID
from ..formats.citations import shown
from ..formats.record import Record, text_under
from ..formats.record_facts import entity_name
from ..values import normal_form
from ..values.dates import document_date
from .fact import Qualifier

MAX_QUALIFIER_CHARACTERS = 500


class Details:
    """Answers for the spans of one record."""

    def __init__(self, record: Record) -> None:
        self._record, self._spans = record, record.items("spans")

    def qualifiers(self, relation: dict[str, Any]) -> tuple[Qualifier, ...]:
        """Return a relation's qualifiers, each under its entity's full name."""
        spans = {role: self._spans[n] for role, n in (relation.get("qualifiers") or {}).items()}
        return tuple(
            Qualifier(
                shown(role), self._name(span)[:MAX_QUALIFIER_CHARACTERS], self.value(span, relation)
            )
            for role, span in spans.items()
        )

    def value(self, span: dict[str, Any], relation: dict[str, Any]) -> str:
        """Return a span's normal form, or "". One that it lacks is worked out, as for annotations.

        The modality "unknown" marks text that is not English, whose numbers read differently.
        """
        if (given := text_under(span, "value")) or relation.get("modality") == "unknown":
            return shown(given)
        text = self._record.text[span["start"] : span["end"]]
        return normal_form(text, span.get("label") or "", self._today) or ""

    def kb_id(self, span: dict[str, Any]) -> str:
        """Return a span's own id, or else the one that other mentions of its entity have."""
        if not self._ids:
            return ""
        others = self._ids.get(self._name(span), ())
        return _own_id(span) or (next(iter(others)) if len(others) == 1 else "")

    @property
    def short_names(self) -> list[tuple[str, str]]:
        """Return each full name with the other names that the text has for it, such as "FEMA"."""
        text, linked = self._record.text, (span for span in self._spans if span.get("entity"))
        pairs = {(self._name(span), shown(text[span["start"] : span["end"]])) for span in linked}
        return [(full, own) for full, own in pairs if own.isupper() or is_name(own, full)]

    def _name(self, span: dict[str, Any]) -> str:
        return shown(entity_name(span, self._record.text))

    @cached_property
    def _today(self) -> Any:
        return document_date(self._record.date)

    @cached_property
    def _ids(self) -> dict[str, set[str]]:
        ids: dict[str, set[str]] = {}
        for span in self._spans:
            if "kb_id" in span and (own := _own_id(span)):
                ids.setdefault(self._name(span), set()).add(own)
        return ids


def _own_id(span: dict[str, Any]) -> str:
    return "" if (given := shown(text_under(span, "kb_id"))) == NO_KB_ID else given
