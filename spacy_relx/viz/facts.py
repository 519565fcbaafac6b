"""Writes the page of facts: a table, a graph and the sentences, in one self-contained file."""

from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from ..aggregation.fact import Citation, Entity, Fact
from ..formats.skipped import Skipped
from .highlighting import marked_pieces
from .plain_words import STATUSES, details_of, label_in_words, period_of, time_of, type_in_words
from .rendering import type_colors, write_template

MAX_FACTS = 20_000
MAX_CITATIONS = 20
MAX_SPELLINGS = 100
# Past the best supported facts fewer are cited, or the file could run to hundreds of megabytes.
N_LEADING_FACTS, MAX_LATER_CITATIONS = 2_000, 3
CONTEXT_CHARACTERS = 300
_UNCITED = (
    f"citations beyond the page's limit of {MAX_CITATIONS} a fact "
    f"({MAX_LATER_CITATIONS} after the first {N_LEADING_FACTS:,} facts)"
)


def write_facts_page(path: Path, facts: Iterable[Fact], total: int) -> Skipped:
    """Write the page, and return the counts of the facts and citations that did not fit on it.

    facts: the best supported first.
    total: how many there are.
    """
    entities: dict[Entity, int] = {}
    sources: dict[tuple[Any, ...], int] = {}

    def cite(citation: Citation) -> list[Any]:
        source = (
            citation.title,
            citation.file,
            citation.page,
            citation.date,
            citation.id,
            citation.url,
        )
        pieces = marked_pieces(citation.quoted, citation.marks, CONTEXT_CHARACTERS)
        return [pieces, sources.setdefault(source, len(sources))]

    rows, skipped = [], Skipped()
    beyond = f"facts beyond the page's limit of {MAX_FACTS:,}"
    skipped.add(beyond, "the least supported", max(total - MAX_FACTS, 0))
    for rank, fact in enumerate(islice(facts, MAX_FACTS)):
        cited = fact.citations[: MAX_CITATIONS if rank < N_LEADING_FACTS else MAX_LATER_CITATIONS]
        skipped.add(_UNCITED, fact.summary, len(fact.citations) - len(cited))
        rows.append(
            {
                "head": entities.setdefault(fact.head, len(entities)),
                "tail": entities.setdefault(fact.tail, len(entities)),
                "relation": fact.relation,
                "label": label_in_words(fact),
                "support": fact.support,
                "score": round(float(fact.score), 4),
                "modality": fact.modality,
                "status": STATUSES[fact.modality],
                "time": time_of(fact),
                "when": period_of(fact),
                "details": details_of(fact),
                "symmetric": fact.symmetric,
                "contradictedBy": fact.contradicted_by,
                "citations": [cite(citation) for citation in cited],
                "uncited": len(fact.citations) - len(cited),
            }
        )
    colors = type_colors({type_in_words(entity.type) for entity in entities})
    data = {
        "facts": rows,
        "entities": [_shown(entity, colors) for entity in entities],
        "sources": list(sources),
    }
    further = [key for key in ("when", "details") if any(row[key] for row in rows)]
    write_template(path, "facts.html", data=data, further_columns=further, skipped=skipped)
    return skipped


def _shown(entity: Entity, colors: Mapping[str, str]) -> dict[str, Any]:
    type = type_in_words(entity.type)
    known = {"kbId": entity.kb_id, "spellings": entity.spellings[:MAX_SPELLINGS]}
    return {"name": entity.name, "type": type, "color": colors[type], **known}
