"""Writes facts as graphs: GraphML, Turtle and Neo4j's import files.

In each, a negated, uncertain or former fact has another type of edge than the plain fact, so that a
query which forgets the modality does not find it.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ..doc.relation import PLAIN
from ..errors import OutputError
from ..formats.csvfile import write_rows
from ..formats.detail_columns import CONFLICTS, ENTITY_COLUMNS, qualifier_cells
from ..formats.files import NEO4J_MARKER
from ..formats.skipped import Skipped
from ..util.extras import require
from .fact import Entity, Fact
from .rows import Facts, flat_row

if TYPE_CHECKING:
    from networkx import MultiDiGraph

# networkx holds the whole graph, at about 3 kB a fact.
MAX_GRAPHML_FACTS = 300_000
NEO4J_NODES, NEO4J_EDGES = "nodes.csv", "relationships.csv"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NODE_COLUMNS = ("head", "tail", "head_type", "tail_type", *ENTITY_COLUMNS)
_NEO4J_TYPES = {str: "string", int: "int", float: "float", bool: "boolean"}
_PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "relx": "urn:relx:",
}


def to_networkx(facts: Iterable[Fact], skipped: Skipped) -> "MultiDiGraph":
    """Build a graph with a node for each entity and an edge for each fact."""
    graph = require("networkx").MultiDiGraph()
    for number, fact in enumerate(facts):
        for entity in (fact.head, fact.tail):
            known = {"label": entity.name, "type": entity.type, **_known_of(entity)}
            graph.add_node(entity.number, **_for_xml(known))
        fields = {"label": fact.label, **_edge_fields(fact, skipped)}
        graph.add_edges_from([(fact.head.number, fact.tail.number, number, _for_xml(fields))])
    return graph


def write_graphml(path: Path, facts: Facts, skipped: Skipped) -> None:
    """Write the graph of the facts as GraphML, unless it is too large to hold in memory."""
    if len(facts) > MAX_GRAPHML_FACTS:
        raise OutputError(
            f"GraphML is written for up to {MAX_GRAPHML_FACTS:,} facts, and there are "
            f"{len(facts):,}. Raise --min-support, or use .neo4j or .ttl.",
            path.name,
        )
    require("networkx").write_graphml(to_networkx(facts, skipped), path)


def write_neo4j(folder: Path, facts: Facts, skipped: Skipped) -> None:
    """Write the two CSV files that `neo4j-admin database import` reads."""
    entities: dict[Entity, None] = {}
    fields = {key: kind for key, kind in facts.columns.items() if key not in _NODE_COLUMNS}
    typed = {key: f"{key}:{_NEO4J_TYPES[kind]}" for key, kind in fields.items()}

    def edges() -> Iterator[dict[str, Any]]:
        for fact in facts:
            entities.update(dict.fromkeys((fact.head, fact.tail)))
            row = {
                typed[key]: str(value).lower() if isinstance(value, bool) else value
                for key, value in flat_row(fact, skipped).items()
                if key in typed
            }
            name = fact.relation if fact.modality in PLAIN else f"{fact.modality}_{fact.relation}"
            ends = {":START_ID": fact.head.number, ":END_ID": fact.tail.number}
            yield {**ends, ":TYPE": name, **row}

    write_rows(folder / NEO4J_EDGES, (":START_ID", ":END_ID", ":TYPE", *typed.values()), edges())
    nodes = (
        {
            "id:ID": each.number,
            "name": each.name,
            ":LABEL": ";".join(filter(None, ["Entity", each.type])),
        }
        | _known_of(each)
        for each in entities
    )
    known = [key for key in ("value", "kb_id") if f"head_{key}" in facts.columns]
    (folder / NEO4J_MARKER).touch()
    write_rows(folder / NEO4J_NODES, ("id:ID", "name", ":LABEL", *known), nodes)


def write_turtle(path: Path, facts: Iterable[Fact], skipped: Skipped) -> None:
    """Write each fact as an rdf:Statement, and a plain one as a triple too."""
    literal, named = require("rdflib").Literal, set[int]()

    def properties(values: dict[str, Any]) -> str:
        present = {key: value for key, value in values.items() if value not in ("", None)}
        return " ; ".join(f"{_predicate(k)} {literal(value).n3()}" for k, value in present.items())

    def citation(fields: dict[str, Any]) -> str:
        lists = {name: fields.pop(f"{name}s") for name in ("passage", "qualifier")}
        parts = [f"relx:{name} [ {properties(each)} ]" for name in lists for each in lists[name]]
        return f"relx:citation [ {' ; '.join([properties(fields), *parts])} ]"

    def statements(fact: Fact) -> Iterator[str]:
        head, tail = map(_entity_iri, (fact.head, fact.tail))
        for iri, entity in ((head, fact.head), (tail, fact.tail)):
            if entity.number not in named:
                named.add(entity.number)
                rdf_type = _iri("type", entity.type) if entity.type else "relx:Entity"
                yield f"{iri} a {rdf_type} ; rdfs:label {literal(entity.name).n3()}"
                if known := properties(_known_of(entity)):
                    yield f"{iri} {known}"
        relation = _iri("relation", fact.relation)
        if fact.modality in PLAIN:
            yield f"{head} {relation} {tail}"
        keys = ("modality", "support", "score", "contradicted_by", "symmetric")
        details = qualifier_cells(fact.qualifiers) | {CONFLICTS: "; ".join(fact.conflicts)}
        parts = (
            "[] a rdf:Statement",
            f"rdf:subject {head} ; rdf:predicate {relation} ; rdf:object {tail}",
            properties({key: getattr(fact, key) for key in keys} | details),
            *(citation(each.as_dict()) for each in fact.citations),
        )
        yield " ;\n    ".join(parts)

    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"@prefix {name}: <{iri}> .\n" for name, iri in _PREFIXES.items())
        file.writelines(f"\n{text} .\n" for fact in facts for text in statements(fact))


def _entity_iri(entity: Entity) -> str:
    """Return an entity's IRI. Its scope keeps two men called "Hale" apart in joined exports."""
    apart = filter(None, [entity.scope, entity.kb_id, entity.value])
    return _iri("entity", entity.type, entity.name, *apart)


def _known_of(entity: Entity) -> dict[str, str]:
    return {"value": entity.value, "kb_id": entity.kb_id}


def _predicate(key: str) -> str:
    return f"relx:{key}" if key.isascii() and key.isidentifier() else _iri(key)


def _iri(*parts: str) -> str:
    return f"<{_PREFIXES['relx']}{':'.join(quote(part, safe='') for part in parts)}>"


def _edge_fields(fact: Fact, skipped: Skipped) -> dict[str, Any]:
    """Return an edge's attributes, with `id` renamed, since GraphML reserves that for the edge."""
    row = flat_row(fact, skipped)
    kept = {key: value for key, value in row.items() if key not in (*_NODE_COLUMNS, "id")}
    return {**kept, "document": row["id"]}


def _for_xml(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value
        for key, value in fields.items()
        if value not in ("", None)
    }
